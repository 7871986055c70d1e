"""Fit the shifters' multipliers and reaches, with the entries' values held as they are."""

import numpy as np
import polars as pl
from scipy.optimize import minimize
from value_fit import Sample, stacked

from connote.lexicon.matcher import Matcher
from connote.lexicon.shifter_kinds import KINDS, ONE_SIDE, SETTLES
from connote.lexicon.shifters import OF_NEGATIVE, OF_POSITIVE, REACHES
from connote.lexicon.shifting import MOST_SHIFTS, parts_of
from connote.runtime.kernels import Array
from connote.runtime.runs import owners
from connote.schema import SHIFTER_COLUMNS, SIDES

MULTIPLIERS = [f"{side}_{sign}" for side in SIDES for sign in ("positive", "negative")]
GROUP_DEVIATION, OWN_DEVIATION = 0.15, 0.15  # of the prior, for a multiplier
STEPS = 40
NEAR_ZERO = 1e-6
CANDIDATE_REACHES = ("1", "2", "3", "4", "6", "8", "12", "clause", "sentence")
NO_REACH = "0"  # for a listed word that mostly has another sense
DEGREES = ("intensifier", "expletive", "softener", "excess")  # with a long reach they would only mark a register
LEAST_GAIN = 6  # in log likelihood, for a word to have another reach than its group


class MultiplierLoss:
    """The loss and its gradient, as a function of each entry's MULTIPLIERS."""

    def __init__(self, sample: Sample, table: pl.DataFrame) -> None:
        self.values = stacked(table)
        matches = sample.matches(Matcher(table, sample.language))
        self.likelihood = sample.likelihood(matches, len(table))

        records = matches.records
        value = self.values[records["entry"] + records["value"].astype(np.int32) * len(table), 0]
        shifted = np.flatnonzero((records["shift_count"] > 0) & (value != 0))
        self.posts, self.value, self.weight = (
            owners(matches.offsets)[shifted],
            value[shifted],
            records["weight"][shifted],
        )
        self.terms = (np.arange(len(records)) + np.cumsum(records["value"] != 0))[shifted]
        self.is_used = np.arange(MOST_SHIFTS) < records["shift_count"][shifted, None]
        shifters, sides = parts_of(records["shifts"][shifted] * self.is_used)
        self.cells = (records["entry"][shifters] * len(SIDES) + sides) * 2  # of the flat multipliers, less the sign

    def __call__(self, multipliers: Array) -> tuple[float, Array]:
        flat = np.where(np.abs(multipliers) < NEAR_ZERO, NEAR_ZERO, multipliers).ravel()
        running, cells = self.value.copy(), self.cells.copy()
        for place in range(MOST_SHIFTS):
            cells[:, place] += np.where(running < 0, OF_NEGATIVE, OF_POSITIVE)
            running *= np.where(self.is_used[:, place], flat[cells[:, place]], 1)
        contributions = running * self.weight

        terms = self.likelihood.training.terms
        for part, applies in (("up", self.value > 0), ("down", self.value < 0)):
            terms[part][self.terms] = applies * contributions / np.abs(self.value)
        total = self.likelihood.loss(self.values).total

        by_post = self.likelihood.by_post[self.posts]
        d_log = contributions * np.where(contributions > 0, by_post["d_positive"], -by_post["d_negative"])
        d_flat = np.bincount(cells[self.is_used], np.broadcast_to(d_log[:, None], cells.shape)[self.is_used], len(flat))
        return total, (d_flat / flat).reshape(multipliers.shape)


def with_fitted_multipliers(sample: Sample, table: pl.DataFrame, start: pl.DataFrame) -> pl.DataFrame:
    """Each is its starting value, plus a part that its group shares, plus a part of its own."""
    loss, rows = MultiplierLoss(sample, table), table["group"].is_not_null().arg_true().to_numpy()
    groups = table["group"].to_numpy()[rows].astype(int)
    current = np.nan_to_num(Matcher(table, sample.language).roles["multipliers"].reshape(len(table), -1), nan=1)
    means = start.select(MULTIPLIERS).fill_null(1).to_numpy()[rows]

    # The solver needs few steps if each part is in units of its posterior width, which shrinks with its uses.
    uses = np.bincount(loss.cells[loss.is_used] // len(MULTIPLIERS), minlength=len(table))[rows]
    uses = np.concatenate([np.bincount(groups, uses), uses])[:, None]
    deviations = np.repeat([GROUP_DEVIATION, OWN_DEVIATION], [groups.max() + 1, len(rows)])[:, None]
    widths = (deviations**-2 + uses / 10) ** -0.5

    def multipliers_at(point: Array) -> Array:
        parts = point.reshape(len(widths), -1) * widths
        current[rows] = means + parts[groups] + parts[-len(rows) :]
        return current

    def objective(point: Array) -> tuple[float, Array]:
        total, d_multipliers = loss(multipliers_at(point))
        standardised = point.reshape(len(widths), -1) * widths / deviations
        d_groups = np.zeros((groups.max() + 1, len(MULTIPLIERS)))
        np.add.at(d_groups, groups, d_multipliers[rows])
        gradient = np.concatenate([d_groups, d_multipliers[rows]]) + standardised / deviations
        return total + (standardised**2).sum() / 2, (gradient * widths).ravel()

    best = minimize(
        objective, np.zeros(len(widths) * len(MULTIPLIERS)), jac=True, method="L-BFGS-B", options={"maxiter": STEPS}
    )
    fitted = zip(MULTIPLIERS, multipliers_at(best.x).T, strict=True)
    return table.with_columns(
        pl.when(pl.col(name).is_not_null()).then(pl.Series(column)).alias(name) for name, column in fitted
    )


def _candidates(kind: str, reach: str) -> tuple[str, ...]:
    traits = KINDS[kind].traits
    if traits & (SETTLES | ONE_SIDE) and not reach.isdigit():
        return (reach,)  # listed for its far reach, which few posts show
    if kind in DEGREES:
        return CANDIDATE_REACHES[:4]
    return CANDIDATE_REACHES[:-2] if traits & ONE_SIDE else CANDIDATE_REACHES


def with_fitted_reaches(sample: Sample, table: pl.DataFrame, *, may_drop: bool) -> pl.DataFrame:
    """Try each reach for one group and side at a time. A word answers for the posts that hold it."""
    matcher, values = Matcher(table, sample.language), stacked(table)
    matches = sample.matches(matcher)
    entries, posts = matches.entries.copy(), owners(matches.offsets)

    def losses() -> Array:
        likelihood = sample.likelihood(sample.matches(matcher), len(table))
        likelihood.loss(values)
        return likelihood.by_post["loss"]

    for index, side in enumerate(SIDES):
        reaches = table[f"{side}_reach"].clone()
        active = table.with_row_index().drop_nulls(["group", f"{side}_reach"])
        for kind, rows in (
            active.group_by("group", maintain_order=True).agg(pl.col("shifter").first(), "index").drop("group").rows()
        ):
            usual = _candidates(kind, next((reaches[row] for row in rows if reaches[row] != NO_REACH), "1"))
            candidates, by_post = (*usual, *[NO_REACH] * may_drop), []
            for reach in candidates:
                matcher.roles["reaches"][rows, index] = REACHES[reach]
                by_post.append(losses())
            is_held = np.isin(entries, rows)
            by_word = np.array(
                [np.bincount(entries[is_held], each[posts[is_held]], len(table))[rows] for each in by_post]
            )
            by_word[np.argmin(np.sum(by_post[: len(usual)], axis=1))] -= LEAST_GAIN
            chosen = [candidates[k] for k in by_word.argmin(0)]
            matcher.roles["reaches"][rows, index] = [REACHES[reach] for reach in chosen]
            reaches.scatter(rows, chosen)
        table = table.with_columns(reaches)
    return table


def without_idle_shifters(table: pl.DataFrame) -> pl.DataFrame:
    """A side that lost its reach is left blank, and a word that has lost both is no shifter."""
    has_reach = {side: pl.col(f"{side}_reach").ne_missing(NO_REACH) for side in SIDES}
    is_idle = ~pl.all_horizontal(*has_reach.values()) & pl.all_horizontal(
        pl.col(f"{side}_reach").fill_null(NO_REACH) == NO_REACH for side in SIDES
    )
    cells = (
        pl.when(has_reach[side]).then(name).alias(name)
        for side in SIDES
        for name in SHIFTER_COLUMNS
        if name.startswith(side)
    )
    return table.with_columns(*cells, shifter=pl.when(~is_idle).then("shifter"))
