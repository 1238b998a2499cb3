"""Joining sets of lists, whose features may be split differently into dense and sparse."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, TypeVar

import numpy as np

from secondpass._base.errors import InputError
from secondpass._base.ragged import list_numbers, offsets_of, sizes_of
from secondpass._base.texts import Texts
from secondpass._base.types import Mask
from secondpass._lists.lists import Lists, Origin, SparseColumns, TextFields
from secondpass._lists.runs import require_same_runs
from secondpass._lists.systems import require_systems, warn_of_other_systems

T = TypeVar("T")


def join_sets(sets: Sequence[Lists]) -> Lists:
    """Train, dev and test lists as one. The first says which features are dense."""
    for lists in sets[1:]:
        require_same_runs(sets[0].features, lists, "the training set")
        if not lists._details.omits_zeros:
            require_systems(sets[0].features, lists, "the training set")
        warn_of_other_systems(sets[0].features, lists, "the training set")
    return join([with_dense(lists, list(sets[0].features)) for lists in sets])


def with_dense(lists: Lists, names: Sequence[str], *, absent_is_zero: bool = False) -> Lists:
    """The same features, with those in `names` dense and all others sparse.

    Some formats do not say which features are dense, so two files can be split differently. Pass one
    through this with the names of the other. A name that the lists lack is 0 if the format omits zeros,
    and is otherwise left out, for the caller to report.
    """
    if list(lists.features) == list(names):
        return lists
    n_rows = int(lists.offsets[-1])
    sparse = lists._details.sparse or SparseColumns(
        [], np.zeros(n_rows + 1, dtype=np.int64), np.empty(0, dtype=np.int64), np.empty(0)
    )
    present = set(names) if absent_is_zero or lists._details.omits_zeros else set(sparse.names)
    moved = {name: i for i, name in enumerate(n for n in names if n in present and n not in lists.features)}
    targets = np.array([moved.get(name, -1) for name in sparse.names], dtype=np.int64)
    rows, cell_targets = list_numbers(sparse.row_offsets), targets[sparse.indices]
    columns = np.zeros((len(moved) + 1, n_rows))  # the last row takes the cells that stay sparse
    columns[cell_targets, rows] = sparse.values
    features = {**dict(zip(moved, columns, strict=False)), **lists.features}

    stays = cell_targets < 0
    sparse_names = [name for name in sparse.names if name not in moved]
    cells = [(rows[stays], (np.cumsum(targets < 0) - 1)[sparse.indices[stays]], sparse.values[stays])]
    wanted = set(names)
    for name in (name for name in lists.features if name not in wanted):
        used = np.flatnonzero(features[name])
        cells.append((used, np.full(len(used), len(sparse_names)), features[name][used]))
        sparse_names.append(name)
    rows, indices, values = (np.concatenate(part) for part in zip(*cells, strict=True))
    order = np.argsort(rows, kind="stable")
    row_offsets = offsets_of(np.bincount(rows, minlength=n_rows))
    rest = SparseColumns(sparse_names, row_offsets, indices[order], values[order]) if sparse_names else None
    return replace(
        lists,
        features={name: features[name] for name in names if name in features},
        _details=lists._details._replace(sparse=rest),
    )


def join(parts: Sequence[Lists]) -> Lists:
    """The lists of all the parts, one after another. The parts must hold the same kinds of thing."""
    first = parts[0]
    if len(parts) == 1:
        return first
    for part in parts[1:]:
        if differing := differences(first, part):
            raise InputError(f"the sets of lists do not match: only some of them have {', '.join(differing)}")
    all_dense = all(part._details.sparse is None for part in parts)
    names = list(
        dict.fromkeys(name for part in (parts if all_dense else parts[:1]) for name in part.features)
    )
    parts = [with_dense(part, names) for part in parts]

    def each(get: Callable[[Lists], Any], combine: Callable[[list[Any]], T]) -> T | None:
        values = [get(part) for part in parts]
        return None if any(value is None for value in values) else combine(values)

    def chained(values: list[Any]) -> list[Any]:
        return list(chain.from_iterable(values))

    return replace(
        first,
        offsets=offsets_of(np.concatenate([sizes_of(part.offsets) for part in parts])),
        ids=chained([part.ids for part in parts]),
        texts=each(lambda part: part.texts, Texts.join),
        score=each(lambda part: part.score, np.concatenate),
        features={name: np.concatenate([part.features[name] for part in parts]) for name in names},
        labels=each(lambda part: part.labels, np.concatenate),
        sources=each(lambda part: part.sources, chained),
        references=each(lambda part: part.references, chained),
        _details=first._details._replace(
            sparse=_join_sparse(parts),
            origin=each(lambda part: part._details.origin, _join_origins),
            reference_origin=each(lambda part: part._details.reference_origin, _join_origins),
            list_fields=_join_fields([(part._details.list_fields, len(part)) for part in parts]),
            candidate_fields=_join_fields(
                [(part._details.candidate_fields, int(part.offsets[-1])) for part in parts]
            ),
            answers=_join_answers(parts),
            answers_named=any(part._details.answers_named for part in parts),
            hotwords=_join_hotwords(parts),
            gaps=any(part._details.gaps for part in parts),
            unrewarded=_join_masks(parts, [part._details.unrewarded for part in parts]),
            cut_short=_join_masks(parts, [part._details.cut_short for part in parts]),
        ),
    )


def differences(one: Lists, other: Lists) -> list[str]:
    """What only one of two sets of lists has, in words."""
    differing = _contents(one) ^ _contents(other)
    for having, lacking in ((one, other), (other, one)):
        names = having.features.keys() - lacking.features.keys()
        if names and not lacking._details.omits_zeros:
            names -= set(lacking._details.sparse.names if lacking._details.sparse else ())
            differing |= {f"the feature {name!r}" for name in names}
    return sorted(differing)


def _contents(lists: Lists) -> set[str]:
    contents = {
        name for name in ("texts", "labels", "sources", "references") if getattr(lists, name) is not None
    }
    if lists.score is not None:
        contents.add(f"a score of {lists.score_kind}")
    return contents


def _join_fields(
    parts: Sequence[tuple[Sequence[Mapping[str, Any]] | None, int]],
) -> Sequence[Mapping[str, Any]] | None:
    """Each part is its fields, if it has any, and its size."""
    if all(fields is None for fields, _ in parts):
        return None
    tables = [fields.columns for fields, _ in parts if isinstance(fields, TextFields)]
    if len(tables) == len(parts) and all(table.keys() == tables[0].keys() for table in tables):
        return TextFields({name: Texts.join([table[name] for table in tables]) for name in tables[0]})
    return [entry for fields, size in parts for entry in fields or [{}] * size]


def _join_answers(parts: Sequence[Lists]) -> Texts | None:
    if all(part._details.answers is None for part in parts):
        return None
    return Texts.join([part._details.answers or Texts.of([""] * int(part.offsets[-1])) for part in parts])


def _join_masks(parts: Sequence[Lists], masks: Sequence[Mask | None]) -> Mask | None:
    if all(mask is None for mask in masks):
        return None
    pairs = zip(parts, masks, strict=True)
    return np.concatenate(
        [np.zeros(part.offsets[-1], bool) if mask is None else mask for part, mask in pairs]
    )


def _join_hotwords(parts: Sequence[Lists]) -> Sequence[Sequence[str]] | None:
    if all(part._details.hotwords is None for part in parts):
        return None
    return [phrases for part in parts for phrases in part._details.hotwords or [()] * len(part)]


def _join_origins(origins: list[Origin]) -> Origin:
    starts = offsets_of([len(origin.files) for origin in origins])
    return Origin(
        [file for origin in origins for file in origin.files],
        np.concatenate([origin.file_numbers + start for origin, start in zip(origins, starts, strict=False)]),
        np.concatenate([origin.lines for origin in origins]),
    )


def _join_sparse(parts: Sequence[Lists]) -> SparseColumns | None:
    numbers: dict[str, int] = {}
    sizes, indices, values = [], [], []
    for part in parts:
        sparse = part._details.sparse
        if sparse is None:
            sizes.append(np.zeros(part.offsets[-1], dtype=np.int64))
            continue
        renumbered = np.array(
            [numbers.setdefault(name, len(numbers)) for name in sparse.names], dtype=np.int64
        )
        sizes.append(sizes_of(sparse.row_offsets))
        indices.append(renumbered[sparse.indices])
        values.append(sparse.values)
    if not values:
        return None
    return SparseColumns(
        list(numbers), offsets_of(np.concatenate(sizes)), np.concatenate(indices), np.concatenate(values)
    )
