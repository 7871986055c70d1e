"""What the labels and numbers of a word table in no published format mean."""

import logging
from pathlib import Path

import polars as pl

from connote.errors import ConnoteError
from connote.io.labels import Ends, as_numbers
from connote.io.lexicons import published, rescaling
from connote.io.lexicons.hand_edits import with_edits_applied
from connote.io.lexicons.word_tables import (
    LABEL_CELL,
    NAMED_LABEL,
    NUMBERS,
    refuse,
    refuse_opposed_signs,
    with_numbers,
)
from connote.poles import Classes
from connote.schema import (
    CLASSES,
    CONTEXT_COLUMNS,
    NEUTRAL,
    PLAIN_WORD,
    POLES,
    SIGN,
    SOURCES,
    label_of,
    score_from_probabilities,
)

SCORE = pl.col("score")
# Rows of NRC's and Loughran and McDonald's lists that say nothing of the sign.
OTHER_CATEGORIES = (
    "anger anticipation disgust fear joy sadness surprise trust uncertainty litigious constraining superfluous"
)
MOSTLY_FLAGS = 0.9
log = logging.getLogger(__name__)


def is_ours(table: pl.DataFrame) -> bool:
    """Whether its scores are on our scale for certain. Other people's tables can have a source or a language too."""
    columns = set(table.columns)
    if "score" not in columns or "band" in columns:
        return "score" in columns
    has_our_sources = "source" in columns and table["source"].cast(pl.String).is_in(SOURCES).any()
    return has_our_sources or ("label" in columns and not columns.isdisjoint(("source", "language")))


def _by_class_columns(table: pl.DataFrame, name: str) -> pl.DataFrame:
    """A column for each class: probabilities, weights, or flags such as Loughran and McDonald's years."""
    if "neutral" in table.columns:
        table = table.with_columns(pl.col(CLASSES) / pl.sum_horizontal(CLASSES))
    negative, positive = (pl.col(side).fill_nan(None).fill_null(0) for side in ("negative", "positive"))
    is_flag = (negative % 1 == 0) & (positive % 1 == 0) & (negative * positive == 0)
    if table.select(is_flag.mean()).item() < MOSTLY_FLAGS:
        return table.with_columns(score=rescaling.rescaled(table.select(positive - negative.abs()).to_series(), name))
    sign = (positive > 0).cast(pl.Int8) - (negative > 0)  # a negative year is when a word was taken off the list
    return table.select("word", score=sign * PLAIN_WORD, clash=(positive > 0) & (negative > 0))


def _scale_under_labels(table: pl.DataFrame) -> Ends | None:
    """Numbers beside labels are ratings if every negative word's is below every positive word's."""
    negative, positive = (table.filter(label=CLASSES[pole])["score"].drop_nulls().to_numpy() for pole in POLES)
    are_apart = len(negative) and len(positive) and negative.max() < positive.min()
    return rescaling.rating_scale(negative.min(), positive.max()) if are_apart else None


def _with_labels_and_numbers(table: pl.DataFrame, name: str, classes: Classes) -> pl.DataFrame:
    """The labels give the signs. The numbers are scores on our scale or another, or ratings, or else sizes."""
    numbers, signs = table["score"], table.select(SIGN).to_series()
    of_negative_words = numbers.filter(signs < 0)
    are_signed = (of_negative_words < 0).any() or not (of_negative_words > 0).any()
    if is_ours(table) or (are_signed and rescaling.is_usable(numbers)):
        table = with_edits_applied(table, name)
    elif are_signed:
        table = table.with_columns(score=rescaling.rescaled(numbers * signs.abs(), name))
    elif ends := _scale_under_labels(table):
        sizes = rescaling.centred(numbers, ends, name) * signs
        table = table.with_columns(score=signs * sizes.clip(PLAIN_WORD / 2))  # a polar label never scores nothing
    else:
        table = table.with_columns(score=_as_written_if_usable(numbers * signs, name))
    refuse_opposed_signs(table, name, classes)
    return table


def _as_written_if_usable(scores: pl.Series, name: str) -> pl.Series:
    return scores if rescaling.is_usable(scores) else rescaling.rescaled(scores, name)


def _refuse_missing_value_codes(table: pl.DataFrame, name: str) -> None:
    """A rating of -1 or -99 would make all the others pass for positive scores."""
    codes, ratings = table.filter(SCORE < 0), table.filter(SCORE >= 0)
    values = ratings["score"].to_numpy()
    if (
        codes["score"].n_unique() == 1
        and len(codes) < len(ratings) / 4
        and rescaling.rating_scale(values.min(), values.max())
    ):
        rescaling.check_signs(ratings["word"], ratings["score"], name, f"as signed by its {codes['score'][0]:g}")


def _signed(table: pl.DataFrame, kind: str, name: str, label: str | None) -> pl.Series:
    """The scores of a table without labels. `kind` is its column's, and `label` the class in the file's name."""
    words, numbers, values = table["word"], table["score"], table["score"].to_numpy()
    if is_ours(table):
        return numbers
    if values.min() < 0:
        _refuse_missing_value_codes(table, name)
        is_valence = kind == "rating" and abs(values).max() <= 1
        return rescaling.centred(numbers, (-1, 1), name) if is_valence else _as_written_if_usable(numbers, name)
    if label and kind != "rating":
        signed = numbers * (CLASSES.index(label) - NEUTRAL)
        rescaling.check_signs(words, signed, name, f"as all {label}, by its name")
        log.info("%s: by the file's name, all its words are %s", name, label)
        return _as_written_if_usable(signed, name)
    if values.min() == values.max() and kind != "rating":
        return _as_written_if_usable(numbers, name)
    if kind == "weight":
        raise ConnoteError(
            f"{name} has weights without signs; give negative words a minus sign, add a `label` column, "
            "or call it positive.csv or negative.csv"
        )
    ends = published.known_scale(table) or rescaling.scale_of(numbers, name)
    rescaling.check_signs(words, numbers - sum(ends) / 2, name, f"as ratings from {ends[0]:g} to {ends[1]:g}")
    return rescaling.centred(numbers, ends, name)


def _checked_labels(table: pl.DataFrame, name: str, classes: Classes) -> pl.DataFrame:
    """A label is a class's name or one of -1, 0 and 1. In a row typed in without one, a signed score gives it."""
    is_other = LABEL_CELL.is_in(OTHER_CATEGORIES.split()).fill_null(False)
    if others := table.select(is_other.sum()).item():
        log.info("%s: %d rows of categories such as joy or uncertainty were left out", name, others)
    table = table.filter(~is_other)
    typed_in = label_of(SCORE) if "score" in table.columns and table.select(SCORE.min() < 0).item() else None
    as_sign = label_of(pl.when(as_numbers(LABEL_CELL).is_in([-1.0, 0.0, 1.0])).then(as_numbers(LABEL_CELL)))
    has_signs = table.select((as_numbers(LABEL_CELL) == -1).any()).item()
    if contexts := [name for name in CONTEXT_COLUMNS if name in table.columns]:
        typed_in = pl.coalesce(
            typed_in, pl.when(pl.any_horizontal(pl.col(contexts).is_not_null())).then(pl.lit("neutral"))
        )
    label = pl.when(LABEL_CELL != "").then(as_sign if has_signs else NAMED_LABEL).otherwise(typed_in)
    refuse(table, label.is_null(), name, f"has the label {{label!r}}; use {classes.choices}")
    return table.with_columns(label=label)


def interpreted(table: pl.DataFrame, name: str, label: str | None, classes: Classes) -> pl.DataFrame:
    """A table in no published format. `label` is the class in its file's name."""
    kind = next((column for column in NUMBERS if column in table.columns), None)
    if "label" in table.columns and not kind and table.select(as_numbers(LABEL_CELL).is_not_null().mean()).item() > 0.5:
        table, kind = table.rename({"label": "score"}), "score"
    table = with_numbers(table, name)
    if "label" in table.columns:
        table = _checked_labels(table, name, classes)
        if kind:
            return _with_labels_and_numbers(table, name, classes)
        if not set(CLASSES) <= set(table.columns):
            return table
        log.info("%s has no `score` column, so the scores come from its probabilities", name)
        return table.with_columns(pl.col(CLASSES) / pl.sum_horizontal(CLASSES)).with_columns(
            score=score_from_probabilities()
        )
    if kind:
        refuse(table, SCORE.is_null(), name, "has no score")
        if "afinn" in Path(name).name.lower():  # its one zero is a phrase that hides a word, not a neutral word
            table = table.filter(SCORE != 0)
        table = table.with_columns(score=_signed(table, kind, name, label))
    elif {"negative", "positive"} <= set(table.columns):
        table = _by_class_columns(table, name)
    elif label:
        return table.with_columns(label=pl.lit(label))
    elif table.width == 1:
        raise ConnoteError(f"{name} lists words without labels; add a column, or call it positive.txt or negative.txt")
    else:
        raise ConnoteError(f"{name} has no label or score column; it has {', '.join(table.columns[:12])}")
    return table.with_columns(label=label_of(SCORE))
