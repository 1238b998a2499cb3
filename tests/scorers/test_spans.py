import random

import numpy as np
import pytest

import secondpass as sp
import tiny_models
from secondpass._features import ScorerColumns
from secondpass._networks.runner import repeatable_networks
from secondpass._scorers import span_classifier
from secondpass._scorers.table import parse_scorer
from secondpass._training.settings import Settings

pytestmark = pytest.mark.models


def parses(n_lists, seed, *, cued=True):
    """Two bracketings of three words. Only if `cued` does the first word tell which is right."""
    generator, candidates, gold = random.Random(seed), [], []
    for _ in range(n_lists):
        is_left = generator.random() < 0.5
        first = ("the" if is_left else "at") if cued else "the"
        a, b, c = (f"(NN {word})" for word in (first, generator.randrange(10**4), generator.randrange(10**4)))
        pair = [f"(ROOT (S (NP {a} {b}) {c}))", f"(ROOT (S {a} (NP {b} {c})))"]
        gold.append(pair[not is_left])
        candidates.append(generator.sample(pair, 2))
    return sp.Lists.from_texts(candidates, references=gold), gold


@pytest.fixture
def spec(tmp_path, monkeypatch):
    monkeypatch.setattr(span_classifier, "MOST_EPOCHS", 20)
    monkeypatch.setattr(span_classifier, "LEARNING_RATE", 0.01)
    tiny_models.encoder(tmp_path / "encoder", initializer_range=0.05)
    return f"spans:{tmp_path / 'encoder'}"


def test_it_learns_brackets_and_is_saved(spec, tmp_path):
    recipe = f"""
        [[components]]
        features = [{{ extract = "scorer", spec = "{spec}" }}]
        learner = {{ name = "maxent" }}
    """
    model = sp.Reranker(metric="bracket-f", recipe=recipe).fit(parses(48, 0)[0], parses(10, 1)[0])
    test, gold = parses(30, 2)
    assert model.rerank(test) == gold
    model.save(tmp_path / "model")
    loaded = sp.load(tmp_path / "model")
    assert loaded.score(test).tolist() == model.score(test).tolist()
    assert loaded.rank(["", "(ROOT (ODD (NEW a)))"]).index in (0, 1)
    assert loaded.rerank(sp.Lists.from_texts([[], ["(())"]])) == ["", "(())"]


def test_no_list_is_scored_by_a_classifier_that_saw_its_gold_tree(spec):
    lists, gold = parses(36, 0, cued=False)
    candidates = [list(lists.texts[2 * n : 2 * n + 2]) for n in range(len(lists))]

    def columns(references, threads=1):
        changed = sp.Lists.from_texts(candidates, references=references)
        store = Settings(scorers={spec: parse_scorer(spec)}, threads=threads).corpus(changed).store
        fitted, held_out = store.subset(np.arange(30))._replace(fitting=True), store.subset(np.arange(30, 36))
        feature = ScorerColumns(spec=spec).settle(fitted, np.zeros(60))
        return np.concatenate([feature.columns(fitted), feature.columns(held_out)]).reshape(36, -1)

    def flipped(numbers):
        return [next(t for t in candidates[n] if (t != gold[n]) == (n in numbers)) for n in range(36)]

    before = columns(gold)
    assert (columns(flipped(range(30, 36))) == before).all()
    moved = (columns(flipped([4])) != before).any(axis=1)
    assert moved.tolist() == [False] * 10 + [True] * 26


def test_the_number_of_threads_changes_nothing(spec, tmp_path, monkeypatch):
    def fitted(threads):
        monkeypatch.setenv("SECONDPASS_CACHE", str(tmp_path / str(threads)))
        store = Settings(scorers={spec: parse_scorer(spec)}, threads=threads).corpus(parses(12, 0)[0]).store
        subset = store.subset(np.arange(12))
        return ScorerColumns(spec=spec).settle(subset, np.zeros(24)).columns(subset).tolist()

    with repeatable_networks():
        assert fitted(1) == fitted(3)


def test_it_needs_trees_and_training(spec, cli):
    tiny_models.write_lists("texts", [{"reference": "a", "candidates": ["a", "b"]}] * 9)
    assert "not trees" in cli("train", "texts", "--scorer", spec, "-o", "model", status=2).stderr
    tiny_models.write_lists("trees", [{"candidates": ["(S (NN a))"]}])
    assert "secondpass train" in cli("score", "trees", "--scorer", spec, status=2).stderr
