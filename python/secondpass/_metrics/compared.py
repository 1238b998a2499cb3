"""The form in which candidates and references are compared: the answer picked out, then normalised."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np

from secondpass._base.errors import warn
from secondpass._base.ragged import offsets_of
from secondpass._base.texts import Texts
from secondpass._base.types import Ints
from secondpass._lists.access import references_of, texts_of
from secondpass._lists.alternations import with_closest_readings
from secondpass._lists.lists import Lists
from secondpass._metrics.answers.finding import last_matches, named_answers
from secondpass._metrics.normalizers import NORMALIZERS, through
from secondpass._metrics.options import MetricOptions

_THOUSANDS_COMMA = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_MANY_TEXTS = 30  # so few can all lack an answer by chance
_NO_ROWS = np.empty(0, dtype=np.int64)


class Candidates(NamedTuple):
    texts: Texts
    unanswered: Ints  # the rows in which no answer was found; their texts are empty


class References(NamedTuple):
    texts: Texts
    offsets: Ints


def compared_candidates(lists: Lists, options: MetricOptions, purpose: str) -> Candidates:
    field = named_answers(lists)
    texts = texts_of(lists, purpose) if field is None else field
    if options.answer is not None:
        answers = _answers(texts, options)
    elif field is not None:
        answers = [answer.strip() for answer in field]
    else:
        return Candidates(normalized(texts, options), _NO_ROWS)
    if options.answer is not None and len(answers) >= _MANY_TEXTS and not any(answers):
        warn(f"the answer pattern {options.answer!r} matches none of {len(answers):,} candidates")
    return Candidates(
        normalized(Texts.of(answers), options),
        np.array([row for row, answer in enumerate(answers) if not answer], dtype=np.int64),
    )


def with_readings(lists: Lists, options: MetricOptions) -> Lists:
    """The same candidates. Where references have alternations, each meets the reading closest to it."""
    return with_closest_readings(lists, lambda texts: normalized(Texts.of(texts), options))


def compared_references(lists: Lists, options: MetricOptions, purpose: str) -> References:
    references = references_of(lists, purpose)
    texts = list(chain.from_iterable(references))
    if options.answer is not None:
        texts = [
            answer or _tidied(text) for answer, text in zip(_answers(texts, options), texts, strict=True)
        ]
    return References(normalized(Texts.of(texts), options), offsets_of(list(map(len, references))))


def _answers(texts: Iterable[str], options: MetricOptions) -> list[str]:
    assert options.answer is not None
    return list(map(_tidied, last_matches(texts, options.answer, first_group_only=options.first_group_only)))


def _tidied(answer: str) -> str:
    return _THOUSANDS_COMMA.sub("", answer).strip()


def normalized(texts: Texts, options: MetricOptions) -> Texts:
    normalize = options.normalize
    if callable(normalize):
        return through(normalize, texts)
    return NORMALIZERS[options.normalizer](texts) if normalize else texts
