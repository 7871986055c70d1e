"""What a lexicon's page says first: whether it is better, and the entries that matter most in these posts."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from connote.analysis.change_points import Z_95
from connote.analysis.comparison import Outcome
from connote.io.lexicons.hand_edits import LEANING
from connote.report.usage import Usage
from connote.runtime.kernels import Array
from connote.schema import CLASSES, NEGATIVE, NEUTRAL, POSITIVE, SIGN, START_NAMES, classes_in

SHOWN = 10  # entries in a list
FEWEST_POSTS = 5
# Labels may call for larger or smaller scores throughout. That is no news about any one entry.
COMMON_FACTOR = (pl.col("score") / pl.col("general")).filter(pl.col("general").abs() >= LEANING).median().fill_null(1)
CHANGE = pl.col("score") - COMMON_FACTOR * pl.col("general")
SMALLEST_CHANGE = 0.3  # of a score
HAS_CHANGED = ((CHANGE.abs() >= SMALLEST_CHANGE) | (pl.col("source") == "corrected")).fill_null(False)


class Highlights(NamedTuple):
    """By the name of a pole, rows of the table with their `posts` and `classes`."""

    weightiest: dict[str, list[dict[str, Any]]]
    changed: dict[str, list[dict[str, Any]]]


def _points(gain: dict[str, Any], name: str) -> str:
    low, high = (100 * end for end in gain[f"{name}_interval"])
    return f"{100 * gain[name]:+.1f} points (95% interval {low:+.1f} to {high:+.1f})".replace("-", "−")


def headline(held: dict[str, Any]) -> str:
    """`held` is a card's quality on posts."""
    if "unmeasured" in held:
        return f"Whether this lexicon is better than the one it started from is unmeasured: {held['unmeasured']}."
    if "gain" not in held:
        return "This lexicon's card has no verdict on whether it is better than the one it started from."
    gain, start = held["gain"], START_NAMES[held["gain"]["over"]]
    if held["verdict"] == Outcome.UNDECIDED and gain["macro_recall"] == 0 and not gain["auc"]:
        return held["summary"]
    own, other = (f"{held[name]['macro_recall']:.1%}" for name in ("lexicon", gain["over"]))
    claim = "not clearly better or worse" if held["verdict"] == Outcome.UNDECIDED else held["verdict"]
    low, high = gain["macro_recall_interval"]
    decides_by_ranking = held["verdict"] != Outcome.UNDECIDED and low <= 0 <= high
    ranking = f", and its AUC differs by {_points(gain, 'auc')}" if decides_by_ranking else ""
    return (
        f"This lexicon is {claim} than {start}: on {held['posts']:,} held-out posts it gets {own} of each class right "
        f"on average, against {other}, which is {_points(gain, 'macro_recall')}{ranking}."
    )


def sureness(usage: Usage, sign: int, *, is_one_sided: bool) -> Array:
    """From 0 to 1: how much of a pole's excess in an entry's posts is left at its interval's near end.

    The excess is over that pole's share of all posts. It counts for nothing unless the pole outnumbers the
    other, which a one-sided dimension seldom does anywhere.
    """
    own, other = usage.classes[:, NEUTRAL + sign], usage.classes[:, NEUTRAL - sign]
    usual, posts = usage.corpus_classes[NEUTRAL + sign] / usage.corpus_classes.sum(), np.maximum(usage.posts, 1)
    excess, margin = own / posts - usual, Z_95 * np.sqrt(usual * (1 - usual) / posts)
    is_sure = (excess > margin) & ((own > other) | is_one_sided) & (usage.posts >= FEWEST_POSTS)
    return np.where(is_sure, 1 - margin / np.where(is_sure, excess, 1), 0)


def highlights(table: pl.DataFrame, usage: Usage) -> Highlights:
    """Entries rank by what they add to the posts' scores, or by how far that changed, times their `sureness`."""
    table = table.with_columns(posts=usage.posts, classes=usage.classes, contribution=usage.contributions)
    is_one_sided = classes_in(table).is_one_sided

    def ranked(effect: pl.Expr, is_eligible: pl.Expr, sign: int) -> list[dict[str, Any]]:
        weighed = table.with_columns(weight=sign * effect * sureness(usage, sign, is_one_sided=is_one_sided))
        best = weighed.filter(is_eligible, pl.col("weight") > 0).sort(-pl.col("weight"), "entry")
        return best.head(SHOWN).to_dicts()

    poles = {CLASSES[NEGATIVE]: -1, CLASSES[POSITIVE]: 1}
    is_learned = HAS_CHANGED & (pl.col("source") != "corrected")
    return Highlights(
        weightiest={name: ranked(pl.col("contribution"), SIGN.eq(sign), sign) for name, sign in poles.items()},
        changed={name: ranked(CHANGE * pl.col("posts"), is_learned, sign) for name, sign in poles.items()},
    )
