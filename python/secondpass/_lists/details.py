"""What readers know beyond the public fields of Lists. Outside this folder, it is reached only from here."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from secondpass._base.texts import Texts
from secondpass._base.types import Mask
from secondpass._lists.lists import Inference, Lists, Origin, SparseColumns


def sparse_of(lists: Lists) -> SparseColumns | None:
    return lists._details.sparse


def sparse_names(lists: Lists) -> Sequence[str]:
    return () if lists._details.sparse is None else lists._details.sparse.names


def origin_of(lists: Lists) -> Origin | None:
    return lists._details.origin


def reference_origin_of(lists: Lists) -> Origin | None:
    return lists._details.reference_origin


def list_fields_of(lists: Lists) -> Sequence[Mapping[str, Any]] | None:
    return lists._details.list_fields


def candidate_fields_of(lists: Lists) -> Sequence[Mapping[str, Any]] | None:
    return lists._details.candidate_fields


def from_a_parser(lists: Lists) -> bool:
    """Whether the lists were read in a format that holds parse trees and nothing else."""
    return lists._details.trees


def answers_of(lists: Lists) -> Texts | None:
    """Each candidate's answer, if a field held them. It is empty for a candidate that has none."""
    return lists._details.answers


def answers_were_named(lists: Lists) -> bool:
    """Whether the user named the field of the answers. If not, it was only found under its usual name."""
    return lists._details.answers_named


def hotwords_of(lists: Lists) -> Sequence[Sequence[str]] | None:
    """Each list's own phrases, if a field held them."""
    return lists._details.hotwords


def inference_of(lists: Lists) -> Inference | None:
    return lists._details.inference


def has_gaps(lists: Lists) -> bool:
    """Whether a reader has left NaN in place of missing rewards."""
    return lists._details.gaps


def unrewarded_of(lists: Lists) -> Mask | None:
    """The candidates whose reward was missing and has been filled in, if there may be any."""
    return lists._details.unrewarded


def cut_short_of(lists: Lists) -> Mask | None:
    """The candidates that were stopped before their end, if there may be any."""
    return lists._details.cut_short


def has_keyed_lines(lists: Lists) -> bool:
    """Whether the lists came from systems' files whose lines start with the ids."""
    return lists._details.keyed_lines


def with_details(lists: Lists, **changes: Any) -> Lists:
    """The same lists, with those fields of `Details` replaced."""
    return replace(lists, _details=lists._details._replace(**changes))
