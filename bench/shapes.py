"""The shapes of list that speed is measured on. Long lists of near copies are the most favourable."""

from itertools import pairwise

import secondpass as sp

# The file, its references, and how many candidates of each list are kept.
SHAPES = {
    "en-sw 100-best": ("mt/en-sw/test.tuned.nbest.xz", "mt/en-sw/test.ref.xz", None),
    "en-sw 10-best": ("mt/en-sw/test.tuned.nbest.xz", "mt/en-sw/test.ref.xz", 10),
    "asr 10-best": ("asr/test.nbest.xz", "asr/test.ref.xz", None),
    "wmt24, 26 systems": ("mt/wmt24-en-de/all.jsonl.xz", None, None),
}
FAVOURABLE = "en-sw 100-best"


def lists_of(data, shape):
    path, _, size = SHAPES[shape]
    lists = sp.read(data / path)
    texts = list(lists.texts)
    return [texts[first:last][:size] for first, last in pairwise(lists.offsets)]


def references_of(data, shape):
    """The first reference of each list."""
    path, references, _ = SHAPES[shape]
    return [own[0] for own in sp.read(data / path, references=references and data / references).references]
