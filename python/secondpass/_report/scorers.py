"""The report's table of scorers."""

from __future__ import annotations

from secondpass._fusion.methods import PICK
from secondpass._judging.verdict import Verdict
from secondpass._report.content import Table

BEFORE_FUSION = "This is about picking one whole candidate, before any fusion."


def scorer_tables(verdict: Verdict) -> list[Table]:
    rows = [
        (
            effect.spec if effect.used else f"{effect.spec} (not used)",
            effect.score_without,
            None if effect.gain is None else f"{effect.gain:+.2f}",
            None if effect.p_value is None else f"{effect.p_value:.4f}",
            effect.cost,
        )
        for effect in verdict.scorers
    ]
    note = (
        "Training was repeated without each scorer, and judged on the same held-out lists. "
        "The time is that of this run, in which cached scores cost almost nothing."
    )
    if PICK in verdict.alternatives:
        note += f" {BEFORE_FUSION}"
    header = ["scorer", f"{verdict.metric} without it", "gain", "p-value", "time for each list"]
    return [Table("What each scorer added", header, rows, note=note)] if rows else []
