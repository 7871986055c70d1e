"""A lexicon beside the one that it started from, on the same labelled posts."""

from enum import StrEnum
from typing import Any

import numpy as np

from connote.analysis.intervals import Estimate, auc_estimate, auc_gain, recall_estimate, recall_gain
from connote.lexicon.scorer import Scorer
from connote.runtime.kernels import Array

DECIMALS = 4


class Outcome(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    UNDECIDED = "undecided"


def _described(auc: Estimate | None, macro_recall: Estimate) -> dict[str, Any]:
    figures: dict[str, Any] = {}
    for name, estimate in (("auc", auc), ("macro_recall", macro_recall)):
        value, *interval = [round(float(number), DECIMALS) for number in estimate] if estimate else [None]
        figures |= {name: value, f"{name}_interval": interval or None}
    return figures


def for_ranking(totals: Array, scorer: Scorer) -> Array:
    """A one-sided dimension's posts rank by their probability, which allows for their length."""
    if not scorer.classes.is_one_sided:
        return totals
    ranked = totals.copy()
    ranked["score"] = np.nan_to_num(totals["p_positive"])
    return ranked


def figures_of(truth: Array, totals: Array) -> dict[str, Any]:
    """AUC over the polar posts, and the mean recall of the classes that occur, each with its 95% interval."""
    return _described(auc_estimate(truth, totals["score"]), recall_estimate(truth, totals["label"]))


def gain_of(truth: Array, totals: Array, start_totals: Array) -> dict[str, Any]:
    """The same for the differences, paired by post."""
    return _described(
        auc_gain(truth, totals["score"], start_totals["score"]),
        recall_gain(truth, totals["label"], start_totals["label"]),
    )


def verdict_on(gain: dict[str, Any], start: str) -> tuple[Outcome, str]:
    """An outcome needs one interval clear of zero, and the other not clear of it on the far side.

    >>> verdict_on({"auc_interval": [-0.01, 0.03], "macro_recall_interval": [0.02, 0.1]}, "the seed")[1]
    'This lexicon is better than the seed on posts like yours.'
    """
    undecided = f"It is undecided whether this lexicon is better than {start}"
    if gain["auc_interval"] is None:  # any shift of the scores would raise one sign's recall
        return Outcome.UNDECIDED, f"{undecided}: that needs labels of both poles."
    intervals = gain["auc_interval"], gain["macro_recall_interval"]
    has_gained, has_lost = any(low > 0 for low, _ in intervals), any(high < 0 for _, high in intervals)
    if has_gained != has_lost:
        outcome = Outcome.BETTER if has_gained else Outcome.WORSE
        return outcome, f"This lexicon is {outcome} than {start} on posts like yours."
    reason = "it gains on one measure and loses on the other" if has_gained else "the difference is within chance"
    return Outcome.UNDECIDED, f"{undecided}: {reason}."
