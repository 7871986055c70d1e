"""A table with labels and scores, in which someone may have changed one and not the other."""

import logging

import polars as pl

from connote.errors import EntryWarning, warn
from connote.io.tally import some_of
from connote.schema import CLASSES, LEAN, SIGN, USUAL_BAND, score_for_label

SCORE = pl.col("score")
EDITED = "\0edited"  # a column that marks the entries whose phrases must go, as after a correction
LEANING = 0.5  # a neutral entry with a larger score can tip a short post
IMPLAUSIBLE = 100
ROUNDING = 0.001
log = logging.getLogger(__name__)


def _label_was_edited(table: pl.DataFrame) -> pl.Expr:
    """The probabilities show the label that was written. Without them, only a neutral entry's large score does."""
    if not set(CLASSES) <= set(table.columns):
        return ((SIGN == 0) & (SCORE.abs() > USUAL_BAND)).fill_null(False)
    own = pl.coalesce(pl.when(pl.col("label") == name).then(name) for name in CLASSES)
    is_unlikely = own < pl.max_horizontal(CLASSES) - ROUNDING
    if {"source", "count"} <= set(table.columns):  # a loaded table of shares is labelled by its lean
        leans_so = LEAN.sign() == SIGN
        is_unlikely &= ~(leans_so & (pl.col("source") == "seed") & (pl.col("count") == 0))
    return is_unlikely.fill_null(False)


def warn_of_implausible(table: pl.DataFrame, name: str) -> None:
    if len(words := table.filter(SCORE.abs() > IMPLAUSIBLE)["word"]):
        message = f"{name}: {some_of(words)} score over {IMPLAUSIBLE}; did a spreadsheet drop the decimal point?"
        warn(message, EntryWarning)


def with_edits_applied(table: pl.DataFrame, name: str) -> pl.DataFrame:
    """An edited label acts as a correction does, unless the score was edited to go with it."""
    if (
        "count" in table.columns
        and "source" in table.columns
        and (lost := sorted({"band", "pos"} - set(table.columns)))
    ):
        message = f"{name} lacks its column {' and '.join(lost)}, so some posts will get other scores or labels"
        warn(message, EntryWarning)
    edited = _label_was_edited(table)
    stale = edited & pl.when(SIGN == 0).then(SCORE != 0).otherwise(SIGN * SCORE < LEANING)
    if len(words := table.filter(stale)["word"]):
        message = f"{name}: the labels of {some_of(words)} were edited, so their scores now follow those labels"
        warn(message, EntryWarning)
    warn_of_implausible(table, name)
    probabilities = [column for column in CLASSES if column in table.columns]
    table = table.with_columns(
        *(pl.when(~edited).then(column).alias(column) for column in probabilities),
        edited.alias(EDITED),
        score=pl.when(stale).then(score_for_label(SCORE)).otherwise(SCORE),
    )
    unclear = table.filter(pl.when(SIGN == 0).then(SCORE.abs() >= LEANING).otherwise(SCORE == 0))["word"]
    if len(unclear) and len(probabilities) < len(CLASSES):
        log.info("%s: %s count by their scores, which their labels don't suggest", name, some_of(unclear))
    return table
