"""The verdict on a model that was trained to fuse, and the hint to try that."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from secondpass._base.errors import excerpt
from secondpass._core.lists import best_rows
from secondpass._fusion.dropped import dropped_words
from secondpass._fusion.methods import EDITS, PICK, PLACES, VOTE
from secondpass._judging.changes import find_changes
from secondpass._judging.judge import judge
from secondpass._judging.verdict import GAIN_ON_DEV, USE_IT, Verdict
from secondpass._lists.access import texts_of
from secondpass._training.corpus import Corpus
from secondpass._training.fusion_audit import FusionAudit, Outputs, outputs_as_lists
from secondpass._training.procedure import Training
from secondpass._training.verdicts import FORECAST, gain_on, would_do_as_well

MANY_DROPPED, LEAST_DROPPED = 0.005, 20  # as a share of the words that most candidates have, and in number
N_NAMED = 8

_ORACLE = "It can beat the oracle, which only picks the best whole candidate of each list."
REMARKS = {
    PICK: "Fusing was not clearly better than picking, so the model picks one candidate.",
    VOTE: "The model fuses by a plain vote at each word, as `secondpass fuse` does.",
    PLACES: f"The model fuses the candidates word by word. {_ORACLE}",
    EDITS: f"The model combines the candidates' edits. {_ORACLE}",
}
HINT = (
    "These lists pool several outputs. Try --fuse (in Python, fuse=True), which builds an output from the "
    "words of several and is often better than any one."
)
# The fields that describe the output, as against the lists and the rules.
_OWN_FIELDS = (
    "score",
    "gain",
    "interval",
    "p_value",
    "bootstrap_p_value",
    "changed",
    "won",
    "lost",
    "advice",
)


def with_fusion_hint(verdict: Verdict, corpus: Corpus) -> Verdict:
    is_pool = not corpus.store.lists.ordered and corpus.reported.metric.name in ("wer", "cer")
    return replace(verdict, remarks=(*verdict.remarks, HINT)) if is_pool else verdict


def baseline_outputs(training: Training) -> Outputs:
    corpus, subset = training.validation.crossfold.corpus, training.audit.subset
    assert training.baseline is not None and not isinstance(subset.rows, slice)
    rows = subset.rows[best_rows(training.baseline.scores, subset.offsets)]
    return Outputs(list(texts_of(corpus.store.lists, "fusion").take(rows)), corpus.reported.counts[rows])


def fusion_verdict(
    picking: Verdict, training: Training, audit: FusionAudit, n_train: int, keys: Sequence[Hashable] | None
) -> Verdict:
    """From the verdict on picking. `keys` names each list's group, as the user declared them."""
    scoring = training.validation.crossfold.corpus.reported
    totals = np.stack([outputs.counts.sum(axis=0) for outputs in audit.outputs.values()])
    scores = 100 * scoring.metric.sign * scoring.goodness(totals)
    alternatives = {**picking.alternatives, **dict(zip(audit.outputs, scores.tolist(), strict=True))}
    remarks = [REMARKS[audit.method], *_on_dropped_words(training, audit)]
    if set(audit.chosen) != {audit.method}:
        remarks.append("Some folds chose otherwise, and the score is that of each fold's own choice.")
    if audit.confidence:
        area = audit.confidence["word_confidence_auc"]
        remarks.append(
            f"Word confidence puts a right word above a wrong one {area:.0f}% "
            "of the time (AUC; 50% is chance)."
        )
    verdict = replace(
        picking,
        alternatives=dict(sorted(alternatives.items(), key=lambda item: -scoring.metric.sign * item[1])),
        details={**picking.details, **audit.confidence},
        remarks=(*picking.remarks, *remarks),
    )
    return verdict if set(audit.chosen) == {PICK} else _judged_anew(verdict, training, audit, n_train, keys)


def _on_dropped_words(training: Training, audit: FusionAudit) -> list[str]:
    """Where references have "2.58" for four spoken words, leaving those out lowers the error rate."""
    n_agreed, counts = dropped_words(audit.output, np.concatenate(training.folds))
    n_dropped = sum(counts.values())
    if audit.method == PICK or n_dropped < max(LEAST_DROPPED, MANY_DROPPED * n_agreed):
        return []
    commonest = ", ".join(f"{excerpt(word)} ({count:,})" for word, count in list(counts.items())[:N_NAMED])
    return [
        f"Read some outputs: fusion deletes {n_dropped:,} words that most candidates agree on "
        f"({n_dropped / n_agreed:.1%} of such words), most often {commonest}. If the references omit these "
        "or write them another way, as with numbers in digits, deleting them improves the score but loses "
        "what was said. If so, write references and candidates alike and train again, or use "
        "`secondpass fuse`, which keeps such words."
    ]


def _judged_anew(
    verdict: Verdict, training: Training, audit: FusionAudit, n_train: int, keys: Sequence[Hashable] | None
) -> Verdict:
    corpus, subset = training.validation.crossfold.corpus, training.audit.subset
    scoring, store, numbers = corpus.reported, corpus.store, subset.numbers
    assert numbers is not None
    output, baseline, groups = audit.audited(), baseline_outputs(training), corpus.groups_of(subset)
    own = judge(
        scoring.metric,
        chosen=output.counts,
        baseline=baseline.counts,
        oracle=None,
        groups=groups,
        problems=verdict.problems,
        n_changed=sum(map(str.__ne__, output.texts, baseline.texts)),
        seed=corpus.seed,
        threads=store.threads,
    )
    details = dict(verdict.details)
    if GAIN_ON_DEV in details:
        details[GAIN_ON_DEV] = gain_on(corpus, numbers >= n_train, baseline.counts, output.counts)
    changes = find_changes(
        scoring.metric,
        store.options,
        outputs_as_lists(store.lists, numbers, [output.texts, baseline.texts]),
        [output.counts, baseline.counts],
        None if keys is None else [keys[number] for number in numbers.tolist()],
    )

    # The plain vote needs no training either, so say if it would do as well.
    assert verdict.baseline is not None and own.gain is not None
    vote_gain = scoring.metric.sign * (verdict.alternatives[VOTE] - verdict.baseline)
    counts = [audit.outputs[VOTE].counts, output.counts]
    as_good = own.advice == USE_IT and would_do_as_well(corpus, subset, vote_gain, own.gain, counts)
    rival = VOTE if as_good else None
    figures = {name: getattr(own, name) for name in _OWN_FIELDS}
    remarks = tuple(remark for remark in verdict.remarks if FORECAST not in remark)
    return replace(
        verdict, **figures, name="fused", details=details, changes=changes, rival=rival, remarks=remarks
    )
