"""Taking some of the lists, or some of their candidates."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from secondpass._base.ragged import offsets_of, sizes_of, take_lists
from secondpass._base.texts import Texts
from secondpass._base.types import Ints
from secondpass._lists.lists import Lists, Origin, SparseColumns, TextFields

T = TypeVar("T")


def select(lists: Lists, numbers: Ints) -> Lists:
    """The given lists, whole, in the given order."""
    return select_rows(lists, *take_lists(lists.offsets, numbers), numbers)


def select_rows(lists: Lists, rows: Ints, offsets: Ints, numbers: Ints | None = None) -> Lists:
    """The given candidates, cut at `offsets` into the lists `numbers` (by default, all of them)."""
    details = lists._details
    if numbers is None:
        numbers = np.arange(len(lists))
    sparse = details.sparse
    if sparse is not None:
        cells, row_offsets = take_lists(sparse.row_offsets, rows)
        sparse = SparseColumns(sparse.names, row_offsets, sparse.indices[cells], sparse.values[cells])
    return replace(
        lists,
        offsets=offsets,
        ids=_pick(lists.ids, numbers) or [],
        texts=None if lists.texts is None else lists.texts.take(rows),
        score=None if lists.score is None else lists.score[rows],
        features={name: values[rows] for name, values in lists.features.items()},
        labels=None if lists.labels is None else lists.labels[rows],
        sources=_pick(lists.sources, numbers),
        references=_pick(lists.references, numbers),
        _details=details._replace(
            sparse=sparse,
            origin=_pick_origin(details.origin, rows),
            reference_origin=_pick_origin(details.reference_origin, numbers),
            list_fields=_pick(details.list_fields, numbers),
            candidate_fields=_pick_fields(details.candidate_fields, rows),
            answers=None if details.answers is None else details.answers.take(rows),
            hotwords=_pick(details.hotwords, numbers),
            unrewarded=None if details.unrewarded is None else details.unrewarded[rows],
            cut_short=None if details.cut_short is None else details.cut_short[rows],
        ),
    )


def _pick(values: Sequence[T] | None, numbers: Ints) -> list[T] | None:
    return None if values is None else [values[number] for number in numbers.tolist()]


def _pick_fields(
    fields: Sequence[Mapping[str, Any]] | None, rows: Ints
) -> Sequence[Mapping[str, Any]] | None:
    if isinstance(fields, TextFields):
        return TextFields({name: texts.take(rows) for name, texts in fields.columns.items()})
    return _pick(fields, rows)


def _pick_origin(origin: Origin | None, items: Ints) -> Origin | None:
    return None if origin is None else Origin(origin.files, origin.file_numbers[items], origin.lines[items])


def fill_empty(lists: Lists) -> Lists:
    """The same lists, each empty one given one empty candidate: what it outputs, and is scored as.

    Metrics and features take lists in this form, and so need no special case.
    """
    empty = lists.offsets[:-1][sizes_of(lists.offsets) == 0]
    if not len(empty):
        return lists

    def zeros(values: Any) -> Any:
        return None if values is None else np.insert(values, empty, 0)

    def widened(offsets: Ints) -> Ints:
        return np.insert(offsets, empty, offsets[empty])

    sparse, origin, answers = lists._details.sparse, lists._details.origin, lists._details.answers
    return replace(
        lists,
        offsets=offsets_of(np.maximum(sizes_of(lists.offsets), 1)),
        texts=None if lists.texts is None else Texts(lists.texts.data, widened(lists.texts.ends)),
        score=zeros(lists.score),
        features={name: zeros(values) for name, values in lists.features.items()},
        labels=zeros(lists.labels),
        _details=lists._details._replace(
            sparse=sparse and sparse._replace(row_offsets=widened(sparse.row_offsets)),
            origin=origin and Origin(origin.files, zeros(origin.file_numbers), zeros(origin.lines)),
            candidate_fields=None,
            unrewarded=zeros(lists._details.unrewarded),
            cut_short=zeros(lists._details.cut_short),
            answers=None if answers is None else Texts(answers.data, widened(answers.ends)),
        ),
    )
