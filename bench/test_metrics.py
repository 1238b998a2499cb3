"""Pairwise scores and labels against their peers, from Python strings, on one thread."""

import shutil
import subprocess
import sys
import time
from pathlib import Path

import fastchrf
import numpy as np
import pytest
import sacrebleu

import secondpass as sp
from memory import figures_of
from secondpass._base import runtime
from secondpass._metrics import MetricOptions, make_metric, make_utility
from shapes import FAVOURABLE, SHAPES, lists_of, references_of

pytestmark = pytest.mark.filterwarnings("ignore::secondpass.DataWarning")


@pytest.fixture(scope="module")
def texts(data):
    return lists_of(data, FAVOURABLE)


def matrices(texts, utility):
    return [sp.pairwise(each, utility, threads=1) for each in texts]


def n_pairs(texts):
    return sum(len(each) ** 2 for each in texts)


def close(ours, theirs):
    return all(np.allclose(a, b, rtol=0, atol=1e-6) for a, b in zip(ours, theirs, strict=True))


def seconds(work, rounds=3):
    times = []
    for _ in range(rounds):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


@pytest.mark.parametrize("shape", SHAPES)
def test_mean_chrf(race, data, shape):
    """The peer only approximates the mean, so its choices may lose up to a point by the exact one."""
    texts = lists_of(data, shape)
    sample = texts[::4]

    def agree(ours, peer):
        means = [matrix.mean(axis=1) for matrix in matrices(sample, "chrf")]
        picked = [mean[each.index(text)] for mean, each, text in zip(means, sample, ours[::4], strict=True)]
        lost = [mean.max() - mean[np.argmax(scores)] for mean, scores in zip(means, peer, strict=True)]
        return close(picked, map(max, means)) and np.mean(lost) < 0.01

    race(
        f"mbr with exact mean chrF, {shape}, against fastchrf's aggregate",
        lambda: sp.mbr(sp.Lists.from_texts(texts), "chrf", threads=1),
        lambda: fastchrf.aggregate_chrf(sample, sample),
        agree=agree,
        at_least=5 if shape == FAVOURABLE else None,
        peer_share=len("".join(map("".join, sample))) / len("".join(map("".join, texts))),
        peer_rounds=1,
    )


@pytest.mark.parametrize("name", ["bleu", "chrf"])
@pytest.mark.parametrize("shape", SHAPES)
def test_labels(race, data, shape, name):
    texts, references = lists_of(data, shape), references_of(data, shape)
    metric = make_metric(name, MetricOptions())
    scorer = (
        sacrebleu.BLEU(smooth_method="add-k", effective_order=True) if name == "bleu" else sacrebleu.CHRF()
    )
    pairs = [(text, reference) for each, reference in zip(texts, references, strict=True) for text in each]
    race(
        f"{metric.title} labels, {shape}, against sacreBLEU",
        lambda: metric.sentence_scores(metric.counts(sp.Lists.from_texts(texts, references=references), 1)),
        lambda: [scorer.sentence_score(text, [reference]).score for text, reference in pairs[::5]],
        agree=lambda ours, peer: close([100 * ours[::5]], [peer]),
        at_least=50 if shape == FAVOURABLE else None,
        peer_share=len(pairs[::5]) / len(pairs),
        peer_rounds=1,
    )


@pytest.mark.parametrize("name", ["bleu", "chrf", "wer", "exact"])
def test_one_short_list(figure, texts, name):
    utility, weights = make_utility(name, MetricOptions()), np.full((1, 10), 0.1)
    tens = [sp.Lists.from_texts([each[:10]]) for each in texts if len(each) >= 10]
    spent = seconds(lambda: [utility.consensus(lists, weights, 1) for lists in tens])
    figure(f"{name} consensus on one 10-best list", 1e6 * spent / len(tens), "us", at_most=100)


def spliced(candidates, n):
    """A long list of near neighbours: the thirds of real candidates, recombined."""
    thirds = [np.array_split(text.split(), 3) for text in candidates]
    picks = np.random.default_rng(0).integers(len(thirds), size=(n, 3))
    return [
        " ".join([*thirds[a][0], *thirds[b][1], *thirds[c][2], str(i)]) for i, (a, b, c) in enumerate(picks)
    ]


@pytest.mark.parametrize("variant", runtime.available_isas())
def test_cost_per_pair(figure, texts, variant):
    long = sp.Lists.from_texts([spliced(sorted(texts, key=lambda each: len(each[0]))[len(texts) // 2], 3000)])
    before = runtime.active_isa()
    runtime.use_isa(variant)
    try:
        for name in ("bleu", "chrf", "wer"):
            short = seconds(lambda name=name: matrices(texts, name)) / n_pairs(texts)
            figure(f"{name}, {variant}: per pair in 100-best lists", 1e9 * short, "ns")
            spent = seconds(lambda name=name: sp.mbr(long, name, threads=1))
            figure(f"{name}, {variant}: per pair in a list of 3,000", 1e9 * spent / 3000**2, "ns")
    finally:
        runtime.use_isa(before)


@pytest.mark.skipif(shutil.which("c++") is None, reason="needs a C++ compiler")
def test_popcount_limit(figure, tmp_path):
    bench, program = Path(__file__).parent, tmp_path / "popcount_rate"
    core = bench.parent / "cpp"
    sources = [bench / "popcount_rate.cpp", core / "base/isa.cpp"]
    subprocess.run(["c++", "-std=c++17", "-O3", f"-I{core}", *sources, "-o", program], check=True)
    rates = subprocess.run([program], capture_output=True, check=True).stdout.split()
    for variant, nanoseconds in zip(runtime.available_isas(), rates, strict=True):
        figure(f"limit, {variant}: AND and popcount of 256 bits in the first cache", float(nanoseconds), "ns")


GROWTH = """
import sys, time
import numpy as np
import secondpass as sp
from memory import resident

n, length, first_length = map(int, sys.argv[1:4])
random = np.random.default_rng(0)
rows = (random.zipf(1.2, size=size) % 50_000 for size in [first_length] + [length] * (n - 1))
lists = sp.Lists.from_texts([[" ".join(f"{word:x}z" for word in row.tolist()) for row in rows]])
sp.mbr(sp.Lists.from_texts([["a"]]), "chrf")
before, start = resident("VmRSS"), time.process_time()
sp.mbr(lists, sys.argv[4], threads=1)
print(time.process_time() - start, (resident("VmHWM") - before) / 2**20)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads peak memory from /proc")
@pytest.mark.parametrize("name", ["bleu", "chrf", "wer"])
@pytest.mark.parametrize(("n", "length", "first"), [(10_000, 25, 25), (50, 5_000, 5_000), (3_000, 25, 5_000)])
def test_unrelated_texts(figure, name, n, length, first):
    """The worst case: little is shared. One matrix of 10,000 candidates would take 800 MB."""
    spent, megabytes = figures_of(GROWTH, n, length, first, name)
    case = f"mbr, {name}, {n:,} unrelated texts of {length:,} words" + " and a long one" * (first != length)
    figure(f"{case}: time", spent, "s", at_most=10)
    figure(f"{case}: memory", megabytes, "MB", at_most=200)
