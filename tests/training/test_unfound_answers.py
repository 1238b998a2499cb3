"""The verdict says so where no answer was found, and where p_correct tells nothing."""

from dataclasses import replace

import numpy as np

import secondpass as sp
from sampled import samples

QUICK = {"learner": "maxent", "threads": 1}


def test_a_failed_search_is_reported_and_its_advice_works():
    lists = samples(40, labels=True, form="答案：{answer}。" + "{step}" * 6)
    assert "No final answer was found" in str(sp.Reranker(**QUICK).fit(lists).verdict)
    told = sp.Reranker(answer="答案：(.*)。", **QUICK).fit(lists)
    assert "No final answer" not in str(told.verdict)
    graded = replace(lists, labels=lists.labels / 2)
    assert "No final answer" not in str(sp.Reranker(**QUICK).fit(graded).verdict)


def test_a_p_correct_that_is_no_better_than_chance():
    lists = samples(100, labels=True)
    assert "no better than chance" not in str(sp.Reranker(**QUICK).fit(lists).verdict)
    shuffled = replace(lists, labels=np.random.default_rng(0).permutation(lists.labels))
    assert "no better than chance" in str(sp.Reranker(**QUICK).fit(shuffled).verdict)
