"""Warnings about candidates and references that are written in plainly different ways."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter

import numpy as np

from secondpass._base.errors import warn
from secondpass._base.ragged import sizes_of
from secondpass._base.texts import Texts
from secondpass._base.types import Ints
from secondpass._metrics.options import MetricOptions

_SAMPLE_LISTS = 100
_SAMPLE_CHARACTERS = 400  # of each text
_LEAST_TEXTS = 5  # fewer than this can differ by chance

_MARKS = {
    "subword marks (@@ or ▁)": (re.compile("@@(?: |$)|▁"), "Join the subwords first"),
    "Moses escapes (such as &apos;)": (re.compile("&(?:apos|quot|amp|#91|#93|#124);"), "Unescape them first"),
}


def warn_of_mismatch(
    candidates: Texts, offsets: Ints, references: Texts, reference_offsets: Ints, options: MetricOptions
) -> None:
    """Judges by the first candidate and reference of some evenly spread lists."""
    n_lists = len(offsets) - 1
    if n_lists < _LEAST_TEXTS or not (offsets[:-1] < offsets[1:]).all():
        return
    step = -(-n_lists // _SAMPLE_LISTS)
    samples = {
        "candidates": [text[:_SAMPLE_CHARACTERS] for text in candidates.take(offsets[:-1:step])],
        "references": [text[:_SAMPLE_CHARACTERS] for text in references.take(reference_offsets[:-1:step])],
    }
    if not any(samples["candidates"]):
        return
    for marks, (pattern, cure) in _MARKS.items():
        marked = {side: sum(map(bool, map(pattern.search, texts))) for side, texts in samples.items()}
        if min(marked.values()) == 0 and max(marked.values()) >= _LEAST_TEXTS:
            side = "candidates" if marked["candidates"] else "references"
            warn(f"only the {side} have {marks}, which will count as errors. {cure}.")
            return
    if options.normalize is False and (differences := _differences(*samples.values())):
        warn(
            f"the candidates and the references differ in {' and '.join(differences)}, which will count as "
            "errors. To ignore both case and punctuation, use --normalize (in Python, normalize=True)."
        )


def hold_the_references(candidates: Texts, references: Texts) -> bool:
    """Whether they are much longer and have references within them, as worked solutions have answers."""
    if min(len(candidates), len(references)) < _LEAST_TEXTS:
        return False
    sample = "\n".join(candidates[:_SAMPLE_LISTS])
    if not any(reference in sample for reference in references[:_SAMPLE_LISTS]):
        return False
    return bool(np.median(sizes_of(candidates.ends)) > 2 * np.median(sizes_of(references.ends)) + 2)


def _differences(candidates: list[str], references: list[str]) -> list[str]:
    """What most texts of one side have, and next to none of the other."""
    ours, theirs = _habits(candidates), _habits(references)

    def one_sided(habit: str) -> bool:
        few, many = sorted((ours[habit], theirs[habit]))
        return few <= 0.02 * len(candidates) and many >= max(_LEAST_TEXTS, 0.5 * len(candidates))

    differs = {"case": one_sided("upper") or one_sided("lower"), "punctuation": one_sided("punctuation")}
    return [what for what in differs if differs[what]]


def _habits(texts: list[str]) -> Counter[str]:
    """How many of the texts have capitals, small letters, and marks other than those inside words."""
    marks = {char for char in set("".join(texts)) if unicodedata.category(char)[0] == "P"} - set("'’-")
    return Counter(
        upper=sum(text != text.lower() for text in texts),
        lower=sum(text != text.upper() for text in texts),
        punctuation=sum(not marks.isdisjoint(text) for text in texts),
    )
