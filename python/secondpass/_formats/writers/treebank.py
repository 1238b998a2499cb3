"""Writing chosen parses as training trees, for self-training."""

from __future__ import annotations

import math
import re
from typing import IO

from secondpass._base.errors import InputError
from secondpass._base.trees import tags_of
from secondpass._base.types import Ints
from secondpass._lists.access import log_score, looks_like_trees, texts_of
from secondpass._lists.lists import Lists

_ROOT = re.compile(r"\(\s*(?:(?:S1|TOP|ROOT)\s*)?(?=\()", re.ASCII)


def write_treebank(file: IO[bytes], lists: Lists, rows: Ints) -> int:
    """The trees in `rows`, one on each line under an unlabelled root. Returns how many were written.

    Failed parses and -1 are left out.
    """
    if not looks_like_trees(lists) and (rows >= 0).any():
        raise InputError("--to treebank needs lists of bracketed trees")
    rows = rows[rows >= 0]
    scores = [0.0] * len(rows) if lists.score is None else log_score(lists, "")[rows].tolist()
    n_written = 0
    for text, score in zip(texts_of(lists, "a treebank").take(rows), scores, strict=True):
        tree = re.sub(r"\s+", " ", text, flags=re.ASCII).strip()
        n_words = len(tags_of(tree))
        if n_words and not _is_dummy(score, n_words):
            root = _ROOT.match(tree)
            file.write((f"( {tree[root.end() :]}\n" if root else f"( {tree})\n").encode())
            n_written += 1
    return n_written


def _is_dummy(score: float, n_words: int) -> bool:
    """BLLIP writes a failed parse as a flat tree with this log-probability."""
    return math.isclose(score, math.log(1e-199) - n_words * math.log(600), rel_tol=1e-5)
