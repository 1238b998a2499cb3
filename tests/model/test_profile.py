from dataclasses import replace

import pytest

import secondpass as sp
from secondpass._base.texts import Texts
from synthetic import transcripts

pytestmark = pytest.mark.filterwarnings("error")


def marked(lists, mark):
    """With the mark in every word of the candidates and the references."""
    return replace(
        lists,
        texts=Texts.of(text.replace("w", mark) for text in lists.texts),
        references=[(text.replace("w", mark),) for (text,) in lists.references],
    )


@pytest.mark.parametrize(("kind", "mark"), [("bpe", "w@@ "), ("sentencepiece", "▁w"), ("entities", "&apos;")])
def test_marks_are_warned_of_only_if_the_training_lists_had_none(tmp_path, kind, mark):
    train, test = transcripts(30), marked(transcripts(3, seed=1), mark)
    for name, lists in {"plain": train, "marked": marked(train, mark)}.items():
        sp.Reranker(metric="wer", learner="maxent").fit(lists).save(tmp_path / name)
    with pytest.warns(sp.DataWarning, match=f"--undo {kind}"):
        sp.load(tmp_path / "plain").rerank(test)
    assert len(sp.load(tmp_path / "marked").rerank(test)) == 3
