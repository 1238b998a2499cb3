"""The warning about trees whose top phrase is mistaken for a root, and so goes unscored."""

from __future__ import annotations

import functools

import numpy as np

from secondpass._base.errors import excerpt, warn
from secondpass._base.texts import Texts
from secondpass._base.trees import top_label
from secondpass._core import trees as core
from secondpass._lists.access import texts_of
from secondpass._lists.lists import Lists
from secondpass._lists.places import candidate_place, reference_place

_ROOT_LABELS = ("", "TOP", "ROOT", "VROOT", "S1")
_SAMPLE = 500


def warn_of_missing_roots(lists: Lists) -> None:
    """Judges by some evenly spread gold trees, and then by some candidates."""
    gold = [references[0] for references in lists.references or ()]
    for trees, place in ((gold, reference_place), (texts_of(lists, "bracket-f"), candidate_place)):
        step = len(trees) // _SAMPLE + 1
        for number, label in enumerate(map(top_label, trees[::step])):
            if label.upper() not in _ROOT_LABELS and _is_taken_for_a_root(label):
                warn(
                    f"{place(lists, number * step)}: the top label {excerpt(label)} is not a Penn phrase "
                    "label, so it is taken for a root, and its bracket is not scored. If it is a phrase, put "
                    "every such tree inside (TOP ...). If it is a root, rename it TOP"
                )
                return


@functools.lru_cache(maxsize=256)
def _is_taken_for_a_root(label: str) -> bool:
    """Asks the scorer, which alone has the table of phrase labels."""
    tree = Texts.of([f"({label} (NN word))"])
    return not core.evalb_counts(tree, np.array([0, 1]), tree, True, False, 1).any()
