import itertools

import numpy as np
import pytest
from scipy import stats

from secondpass._core import Formula
from secondpass._core import judging as core
from secondpass._judging.significance import compare, score_interval, student

pytestmark = pytest.mark.core

WIDTHS = {Formula.bleu: 10, Formula.chrf: 18, Formula.f_measure: 3, Formula.ratio: 2}


def means(values):
    return np.column_stack([values, np.ones(len(values))])


def systems(formula, n_lists, n_changed, seed=0):
    random = np.random.default_rng(seed)
    a = random.integers(5, 12, (n_lists, WIDTHS[formula])).astype(float)
    b = a.copy()
    b[:n_changed] += random.choice([-2, -1, 1, 2], b[:n_changed].shape)
    return a, b


def slow_p_value(formula, a, b):
    def gap(swaps):
        swaps = np.array(swaps)[:, None]
        one, other = np.where(swaps, b, a), np.where(swaps, a, b)
        return abs(core.corpus_score(formula, one) - core.corpus_score(formula, other))

    gaps = np.array([gap(swaps) for swaps in itertools.product([False, True], repeat=len(a))])
    return np.mean(gaps >= gaps[0] - 1e-12)


@pytest.mark.parametrize("formula", WIDTHS)
@pytest.mark.parametrize("n_changed", [0, 1, 2, 7, 8, 9, 11])
def test_few_changes_get_the_exact_p_value(formula, n_changed):
    a, b = systems(formula, 11, n_changed)
    assert core.shuffling_p_value(formula, a, b, 10_000, 0, 1) == slow_p_value(formula, a, b)


@pytest.mark.parametrize("n_changed", [14, 63, 64, 65, 1000, 30_000])
def test_wins_and_losses_of_one_size_give_the_sign_test(n_changed):
    wins = round(n_changed / 2 + 0.7 * n_changed**0.5)
    after = np.where(np.arange(n_changed) < wins, 0.4, 0.2)  # ties among these sums are inexact
    p_value = core.shuffling_p_value(
        Formula.ratio, means(np.full(n_changed, 0.3)), means(after), 10_000, 0, 1
    )
    assert p_value == pytest.approx(stats.binomtest(wins, n_changed).pvalue, abs=0.02)


@pytest.mark.parametrize("formula", WIDTHS)
def test_identical_systems(formula):
    a, _ = systems(formula, 40, 0)
    assert compare(formula, a, a, seed=0, threads=1) == (0, (0, 0), 1, 1)


def test_a_sampled_p_value_is_never_zero():
    assert core.shuffling_p_value(Formula.ratio, means(np.zeros(99)), means(np.ones(99)), 999, 0, 1) == 0.001


@pytest.mark.parametrize("n_lists", [50, 8192, 8193, 30_000])
def test_the_bootstrap_has_the_spread_of_a_mean_and_is_paired(n_lists):
    # Sorted, so that pooling neighbours would inflate the spread, and striding would shrink it.
    values = np.sort(np.random.default_rng(0).normal(size=n_lists))
    scores = core.bootstrap_scores(Formula.ratio, [means(values), means(values + 1)], 1000, 0, 1)
    assert scores[:, 0].std() == pytest.approx(values.std() / n_lists**0.5, rel=0.07)
    assert scores[:, 0].mean() == pytest.approx(values.mean(), abs=0.15 / n_lists**0.5)
    assert scores[:, 1] - scores[:, 0] == pytest.approx(1)


def test_with_many_changes_everything_agrees_with_the_t_test():
    gains = np.random.default_rng(1).normal(size=2000)
    gains += 0.04 - gains.mean()
    ours = compare(Formula.ratio, means(np.zeros(2000)), means(gains), seed=0, threads=1)
    theirs = stats.ttest_1samp(gains, 0)
    assert (ours.p_value, ours.bootstrap_p_value) == pytest.approx((theirs.pvalue,) * 2, abs=0.02)
    assert ours.interval == pytest.approx(tuple(theirs.confidence_interval()), abs=0.006)


@pytest.mark.parametrize("formula", WIDTHS)
def test_swap_effects(formula):
    a, b = systems(formula, 9, 6)
    swapped = [np.where(np.arange(9)[:, None] == i, b, a) for i in range(9)]
    expected = [core.corpus_score(formula, rows) - core.corpus_score(formula, a) for rows in swapped]
    assert core.swap_effects(formula, a, b) == pytest.approx(expected)


# 9,000 lists start the same threads as 300, and would take the thread sanitizer over a minute.
@pytest.mark.parametrize("n_lists", [*(pytest.param(n, marks=pytest.mark.threaded) for n in (10, 300)), 9000])
def test_only_the_seed_changes_a_result(n_lists):
    a, b = (counts / 7 for counts in systems(Formula.f_measure, n_lists, n_lists))
    results = [compare(Formula.f_measure, a, b, seed=3, threads=threads) for threads in (1, 2, 5)]
    assert results[0] == results[1] == results[2] != compare(Formula.f_measure, a, b, seed=4, threads=1)


def test_every_instruction_set_draws_the_same(isa):
    """The figures also pin the random streams: a published p-value must be repeatable from its seed."""
    a, b = means(np.arange(100) % 7 / 7), means(np.arange(100) % 11 / 11)
    assert core.shuffling_p_value(Formula.ratio, a, b, 9999, 1, 1) == 0.4757
    assert core.bootstrap_scores(Formula.ratio, [a, b], 1, 1, 1).tolist() == [
        [0.4028571428571429, 0.4118181818181819]
    ]


@pytest.mark.parametrize(
    ("n_changed", "share_won", "percent"), [(5, 1, 90), (5, 0.8, 93), (15, 1, 93), (80, 0.6, 93)]
)
def test_the_interval_covers_the_gain_also_when_few_lists_change(n_changed, share_won, percent):
    random = np.random.default_rng(0)
    truth, covered = n_changed / 100 * (2 * share_won - 1), 0
    for seed in range(200):
        signs = np.where(random.random(100) < share_won, 1, -1) * (random.random(100) < n_changed / 100)
        after = means(signs * random.exponential(size=100))
        low, high = compare(Formula.ratio, means(np.zeros(100)), after, seed=seed, threads=1).interval
        covered += low <= truth <= high
    assert covered >= 2 * percent


def test_the_interval_of_a_lone_score_covers_it():
    samples = np.random.default_rng(0).random((400, 8))
    intervals = [score_interval(Formula.ratio, means(values), seed=0, threads=1) for values in samples]
    assert 0.92 <= np.mean([low <= 0.5 <= high for low, high in intervals]) <= 0.98


@pytest.mark.parametrize("freedom", [3, 10, 1000])
def test_student(freedom):
    assert student(0.025, freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=0.002)


@pytest.mark.parametrize(
    ("other", "trials", "threads"),
    [
        (np.ones((2, 2)), 9, 1),
        (np.ones((3, 3)), 9, 1),
        (np.full((3, 2), np.nan), 9, 1),
        (np.ones((3, 2)), 0, 1),
        (np.ones((3, 2)), 2**62, 1),
        (np.ones((3, 2)), 9, 0),
    ],
)
def test_bad_arguments_raise(other, trials, threads):
    with pytest.raises(ValueError, match=r"must|laid out"):
        core.shuffling_p_value(Formula.ratio, np.ones((3, 2)), other, trials, 0, threads)
    with pytest.raises(ValueError, match=r"must|laid out"):
        core.bootstrap_scores(Formula.ratio, [np.ones((3, 2)), other], trials, 0, threads)


def test_no_lists():
    nothing = np.empty((0, 2))
    assert compare(Formula.ratio, nothing, nothing, seed=0, threads=1).p_value == 1
