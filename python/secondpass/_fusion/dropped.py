"""The words that most candidates have, and that an output leaves out all the same."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from secondpass._base.types import Ints
from secondpass._fusion.network import NOTHING
from secondpass._fusion.output import Output


class Dropped(NamedTuple):
    n_agreed: int  # the places where more than half of the candidates have the same word
    counts: dict[str, int]  # by that word, the places where the output has none; the commonest first


def dropped_words(output: Output, lists: Ints) -> Dropped:
    """In the lists with those numbers."""
    network = output.network
    is_agreed = (network.shares.round(9) > 0.5) & (network.option_forms != NOTHING)
    is_agreed &= np.isin(network.place_lists, lists)[network.option_places]
    is_dropped = is_agreed & ~np.isin(network.option_places, network.word_places[output.words])
    forms, counts = np.unique(network.option_forms[is_dropped], return_counts=True)
    words = [network.words.lexicon.form_texts[form] for form in forms.tolist()]
    pairs = sorted(zip(words, counts.tolist(), strict=True), key=lambda pair: (-pair[1], pair[0]))
    return Dropped(int(is_agreed.sum()), dict(pairs))
