"""With a made-up language model, so that PyTorch is not needed."""

from dataclasses import replace

import numpy as np
import pytest

import secondpass as sp
from secondpass._networks import checkpoint, runner


@pytest.fixture
def asked(tmp_path, monkeypatch):
    """The texts that the language model ./lm is run on. It takes a point off for each "?"."""
    texts = []

    def run(self, tasks, threads):
        for task in tasks:
            texts.extend(item.text for item in task)
            yield task, [np.float64(-item.text.count("?")).tobytes() for item in task]

    monkeypatch.chdir(tmp_path)
    (tmp_path / "lm").mkdir()
    (tmp_path / "lm/config.json").write_text("{}")
    (tmp_path / "lm/model.safetensors").touch()
    monkeypatch.setattr(checkpoint, "_require_extra", lambda: None)
    monkeypatch.setattr(runner.Runner, "_run", run)
    return texts


def made_lists(n_lists, seed):
    """A candidate's worth is its first-pass score, less its number of "?"."""
    generator = np.random.default_rng(seed)
    score = -np.sort(generator.exponential(6, (n_lists, 8)))
    doubts = generator.integers(0, 5, (n_lists, 8))
    texts = [[f"{seed}:{n}:{k} {'?' * d:.<4}" for k, d in enumerate(row)] for n, row in enumerate(doubts)]
    return sp.Lists.from_texts(texts, score=score.tolist(), labels=(score - doubts).tolist())


def test_candidates_far_behind_are_not_scored(asked):
    sp.Reranker(scorers=["lm:lm"], learner="maxent").fit(made_lists(600, 0)).save("model")
    model, test = sp.load("model"), made_lists(400, 1)
    asked.clear()
    chosen = model.choose(test)
    assert 0 < len(asked) < 0.5 * len(test.texts)

    scores = model.score(test).reshape(-1, 8)
    assert len(asked) == len(test.texts)
    assert (chosen == scores.argmax(axis=1)).mean() > 0.93
    lost = (scores.max(axis=1) - scores[range(400), chosen]).sum()
    assert lost < 0.05 * (scores.max(axis=1) - scores[:, 0]).sum()
    assert model.choose(test).tolist() == chosen.tolist()  # whatever the cache holds by now
    assert model.rerank(sp.Lists.from_texts([[], ["a"]], score=[[], [0]])) == ["", "a"]


def test_few_lists_give_no_margin(asked):
    model, test = sp.Reranker(scorers=["lm:lm"], learner="maxent").fit(made_lists(100, 0)), made_lists(50, 1)
    asked.clear()
    model.choose(test)
    assert len(asked) == len(test.texts)


def test_a_model_that_fuses_has_no_shortlist(asked):
    lists = made_lists(500, 0)
    best = lists.texts.take(lists.offsets[:-1] + lists.labels.reshape(-1, 8).argmax(axis=1))
    lists = replace(lists, labels=None, references=[(text,) for text in best])
    model = sp.Reranker(metric="wer", scorers=["lm:lm"], learner="maxent", fuse=True).fit(lists)
    assert model._model.scorers and model._model.shortlist is None
