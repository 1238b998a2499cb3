"""RankBoost beside LightGBM, RankLib (whose figures are fixed here) and the limits of the machine."""

import sys
import time

import lightgbm
import numpy as np
import pytest

import secondpass as sp
from memory import figures_of
from secondpass._base.ragged import list_numbers, offsets_of, over_lists
from secondpass._metrics import MetricOptions, make_metric

RANKLIB_SECONDS_A_ROUND = 0.118  # on en-sw train, on one thread of an AMD EPYC

MILLION_ROWS = """
import time, numpy as np, secondpass as sp
from memory import resident
rng = np.random.default_rng(0)
X = rng.random((1_000_000, 92))
y = X[:, :9].sum(axis=1) + rng.normal(size=len(X))
start = time.process_time()
sp.RankBoost(weak="piecewise", n_rounds=20, threads=2).fit(X, y, qid=np.arange(len(X)) // 100)
print(resident("VmHWM") / X.nbytes, time.process_time() - start)
"""


@pytest.fixture(scope="module")
def en_sw(data):
    """The features and total, sentence BLEU and offsets of all splits of the tuned lists."""
    folder, bleu = data / "mt/en-sw", make_metric("bleu", MetricOptions(tokenize="none"))
    splits = [
        sp.read(folder / f"{split}.tuned.nbest.xz", references=folder / f"{split}.ref.xz")
        for split in ("train", "dev", "test")
    ]
    X = np.vstack([np.column_stack([*lists.features.values(), lists.score]) for lists in splits])
    y = np.concatenate([bleu.sentence_scores(bleu.counts(lists, 1)) for lists in splits])
    return X, y, offsets_of(np.concatenate([np.diff(lists.offsets) for lists in splits]))


@pytest.fixture(scope="module")
def asr(data):
    """The same for lists of 10, with the fewest word errors as the label."""
    lists = sp.read(data / "asr/train.nbest.xz", references=data / "asr/train.ref.xz")
    wer = make_metric("wer", MetricOptions())
    return (
        np.column_stack([*lists.features.values(), lists.score]),
        -wer.counts(lists, 1)[:, 0],
        lists.offsets,
    )


def seconds(work, clock=time.process_time):
    def once():
        start = clock()
        work()
        return clock() - start

    return min(once() for _ in range(3))


def pairs_in_order(scores, y, offsets):
    """The share of pairs that are ordered rightly; a tie counts half."""
    right = total = 0
    for s, labels in zip(np.split(scores, offsets[1:-1]), np.split(y, offsets[1:-1]), strict=True):
        signs = np.sign(s[:, None] - s)[labels[:, None] > labels]
        right, total = right + (signs + 1).sum() / 2, total + len(signs)
    return right / total


@pytest.mark.parametrize("weak", ["stump", "piecewise"])
@pytest.mark.parametrize(("shape", "goal"), [("en_sw", 8), ("asr", None)])
def test_against_lightgbm(request, race, figure, weak, shape, goal):
    X, y, offsets = request.getfixturevalue(shape)
    qid, low = list_numbers(offsets), over_lists(np.minimum, y, offsets)
    grades = np.round(30 * (y - low) / np.maximum(over_lists(np.maximum, y, offsets) - low, 1e-12))
    options = {
        "objective": "lambdarank",
        "num_leaves": 2,
        "label_gain": list(range(31)),
        "num_threads": 1,
        "verbose": -1,
    }

    def agree(*models):
        ours, theirs = (pairs_in_order(model.predict(X), y, offsets) for model in models)
        figure(f"RankBoost {weak}, {shape}, pairs in order (LightGBM {100 * theirs:.2f})", 100 * ours, "%")
        return ours >= 0.99 * theirs

    race(
        f"RankBoost {weak}, {shape}, 200 rounds",
        lambda: sp.RankBoost(weak=weak, n_rounds=200, threads=1).fit(X, y, qid=qid),
        lambda: lightgbm.train(options, lightgbm.Dataset(X, grades, group=np.diff(offsets)), 200),
        agree=agree,
        at_least=goal,
        rounds=3,
        peer_rounds=1,
    )


@pytest.mark.parametrize("weak", ["stump", "piecewise"])
def test_cost_of_a_round(en_sw, figure, weak):
    X, y, offsets = en_sw
    qid = list_numbers(offsets[:601])
    X, y = X[: len(qid)], y[: len(qid)]

    def fit(n_rounds, threads=1):
        return lambda: sp.RankBoost(weak=weak, n_rounds=n_rounds, threads=threads).fit(X, y, qid=qid)

    a_round = (seconds(fit(101)) - seconds(fit(1))) / 100
    figure(
        f"RankBoost {weak}, a round against RankLib's", RANKLIB_SECONDS_A_ROUND / a_round, "x", at_least=50
    )
    figure(f"RankBoost {weak}, a round, per cell", 1e9 * a_round / X.size, "ns")
    one, two = (seconds(fit(200, threads), time.perf_counter) for threads in (1, 2))
    figure(f"RankBoost {weak}, two threads against one", one / two, "x")


def test_memory_bandwidth(figure):
    cells = np.ones(32_000_000, dtype=np.int64)
    figure("Limit: reading an 8-byte cell from memory", 1e9 * seconds(cells.max) / len(cells), "ns")


@pytest.mark.skipif(sys.platform != "linux", reason="reads peak memory from /proc")
def test_a_million_rows(figure):
    peak, cpu = figures_of(MILLION_ROWS)
    figure("RankBoost, 1M x 92, sorting and 20 rounds", cpu, "s")
    figure("RankBoost, 1M x 92, peak memory of the process over X", peak, "x", at_most=2)


@pytest.mark.parametrize("weak", ["stump", "linear", "piecewise"])
def test_mq2008(data, figure, weak):
    train, test = (sp.read(data / f"ltr/{split}.txt.xz") for split in ("train", "test"))
    X, unseen = (
        np.column_stack([lists.features[name] for name in train.features]) for lists in (train, test)
    )
    scores = (
        sp.RankBoost(weak=weak, n_rounds=100)
        .fit(X, train.labels, qid=list_numbers(train.offsets))
        .predict(unseen)
    )
    precisions = []
    for s, labels in zip(*(np.split(v, test.offsets[1:-1]) for v in (scores, test.labels)), strict=True):
        places = 1 + np.flatnonzero(labels[np.argsort(-s, kind="stable")] > 0)
        precisions.append(np.mean(np.arange(1, len(places) + 1) / places) if len(places) else 0)
    figure(f"RankBoost {weak}, MQ2008 test MAP (RankLib 0.4674)", np.mean(precisions), at_least=0.435)
