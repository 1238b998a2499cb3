"""Finding the lists' own references in what a language model was built from, or hotwords were taken from.

A model that has seen a list's reference picks it out, which it can never do for a new list.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from secondpass._base.folds import make_folds
from secondpass._base.ragged import spread
from secondpass._base.scripts import HAN, KANA, SOUTHEAST_ASIAN
from secondpass._base.texts import Texts
from secondpass._base.types import Floats, Ints
from secondpass._core import scorers as core
from secondpass._scorers.spelling import bare

N_BLOCKS = 10
LEAST_WORDS = 6  # a shorter reference turns up by chance, so it counts only as a line of its own
_LEAST_LISTS = 20  # to judge a model by
_UNSPACED_PAIR = re.compile(f"(?=([{HAN}{KANA}{SOUTHEAST_ASIAN}]{{2}}))")


class Block(NamedTuple):
    numbers: Ints  # of lists
    lines: Ints  # that hold their references


def lines_to_leave_out(
    lines: Texts, references: Texts, owners: Ints, ids: Sequence[str], groups: Sequence[Hashable] | None
) -> tuple[list[Block], int]:
    """Runs of lists with the lines to leave out for each, and how many lists have any.

    `owners` has each reference's list. Lists with the same id and reference count as one.

    A common sentence may be in the text for other reasons too, as it will be for new lists. So each
    reference takes away only as many copies as the references typically have.
    """
    keys = list(bare(references))
    passages = core.find_passages(Texts.of(keys), bare(lines), LEAST_WORDS)
    passages = passages[np.argsort(passages[:, 4], kind="stable")]  # the closest fits first
    places: dict[str, list[range]] = {}
    for reference, first, last in passages[:, :3].tolist():
        places.setdefault(keys[reference], []).append(range(first, last + 1))
    if not places:
        return [], 0

    def count_uses(numbers: Ints) -> Counter[str]:
        uses = {(keys[at], ids[owners[at]]) for at in np.flatnonzero(np.isin(owners, numbers)).tolist()}
        return Counter(key for key, _ in uses)

    everything = np.arange(len(ids))
    n_uses = count_uses(everything)
    copies = max(int(np.quantile([len(found) / n_uses[key] for key, found in places.items()], 0.25)), 1)
    blocks = []
    for numbers in make_folds(everything, N_BLOCKS, groups):
        wanted = count_uses(numbers)
        spans = [span for key, count in wanted.items() for span in places.get(key, [])[: count * copies]]
        if spans:
            blocks.append(Block(numbers, np.unique([line for span in spans for line in span])))
    return blocks, len(np.unique(owners[[key in places for key in keys]]))


def seems_built_from(
    references: Sequence[str], order: int, n_without_history: Floats, n_backed_off: Floats
) -> bool:
    """Whether a model holds every n-gram of nearly all references in some run, by its counts for each.

    The 2-grams are judged apart, because toolkits often drop the longer n-grams that occur once.
    """
    if order < 2:
        return False
    for length, n_missing, share in (
        (2, n_without_history, 0.99),
        (order, n_backed_off, 0.99 if order == 2 else 0.9),
    ):
        novel = _novel(references, length)
        runs = make_folds(novel, min(max(len(novel) // 100, 1), N_BLOCKS))
        if len(novel) >= _LEAST_LISTS and any((n_missing[run] == 0).mean() >= share for run in runs):
            return True
    return False


def _novel(references: Sequence[str], length: int) -> Ints:
    """Those with an n-gram that no different reference has. Any model of the domain may know the others."""

    def ngrams(text: str) -> set[tuple[str, ...]]:
        words = ["<s>", *(text.split() if " " in text or text.isascii() else text), "</s>"]
        return {tuple(words[at : at + length]) for at in range(max(len(words) - length, 0) + 1)}

    counts = Counter(ngram for text in set(references) for ngram in ngrams(text))
    return np.flatnonzero([any(counts[ngram] == 1 for ngram in ngrams(text)) for text in references])


class Occurrences(NamedTuple):
    """How some phrases occur in a set of references."""

    n_phrases: int
    n_found: int
    n_once: int  # those that only one reference has
    n_strays: int  # those of the last that are also a wrong word in another list's candidates
    n_rare_words: int  # the words, among the phrases or not, that only one reference has

    @property
    def fit_too_well(self) -> bool:
        """Phrases that were chosen blindly, and of which many occur just once, include many that never do."""
        n_absent = self.n_phrases - self.n_found
        return self.n_once >= max(_LEAST_LISTS, self.n_found / 4, 4 * n_absent)

    @property
    def are_ordinary_words(self) -> bool:
        """The names that are known before a call may all occur in it too. But they are few among its rare
        words, or else so unusual that the first pass proposes them nowhere else."""
        return self.n_once >= self.n_rare_words / 4 and self.n_strays >= self.n_once / 50


def occurrences_of(phrases: Texts, references: Texts, candidates: Texts, offsets: Ints) -> Occurrences:
    """All are without case and punctuation. Lists with the same reference count as one."""
    distinct = Texts.of(list(dict.fromkeys(filter(None, phrases))))
    numbers = {text: number for number, text in enumerate(dict.fromkeys(references))}
    owners = np.array([numbers[text] for text in references], dtype=np.int64)
    found, homes = _found_in(distinct, references, owners)
    n_homes = np.bincount(found, minlength=len(distinct))
    is_once = n_homes[found] == 1
    proposed, places = _found_in(distinct.take(found[is_once]), candidates, spread(owners, offsets))
    strays = np.unique(proposed[places != homes[is_once][proposed]])
    # In a script without spaces, pairs of characters stand in for words.
    words = Counter(word for text in numbers for word in {*text.split(), *_UNSPACED_PAIR.findall(text)})
    return Occurrences(
        len(distinct),
        int((n_homes > 0).sum()),
        int(is_once.sum()),
        len(strays),
        list(words.values()).count(1),
    )


def _found_in(phrases: Texts, texts: Texts, owners: Ints) -> tuple[Ints, Ints]:
    """Each distinct pair of a phrase and the owner of a text that has it."""
    phrase, first, last = core.find_passages(phrases, texts, 1)[:, :3].T
    pairs = np.unique(np.stack([phrase, owners[first]], axis=1)[first == last], axis=0)
    return pairs[:, 0], pairs[:, 1]
