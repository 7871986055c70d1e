"""Any lexicon file or table to one with `word`, `label` and a `score` on our scale."""

import logging
import os
import re
from pathlib import Path
from typing import Any

import polars as pl

from connote.corpus.labels import CLASSES, as_numbers
from connote.corpus.tables import BINARY, contents
from connote.errors import ConnoteError
from connote.lexicon import published, rescaling
from connote.lexicon.hand_edits import with_edits_applied
from connote.lexicon.rules import PLAIN_WORD
from connote.lexicon.table import SIGN, SOURCES, label_of
from connote.lexicon.word_tables import (
    LABEL_CELL,
    NAMED_LABEL,
    NUMBERS,
    name_of,
    refuse,
    refuse_opposed_signs,
    with_numbers,
    word_table,
)

SCORE = pl.col("score")
# Rows of NRC's and Loughran and McDonald's lists that say nothing of the sign.
OTHER_CATEGORIES = (
    "anger anticipation disgust fear joy sadness surprise trust uncertainty litigious constraining superfluous"
)
log = logging.getLogger(__name__)


def score_from_probabilities() -> pl.Expr:
    """For methods that give classes only: a neutral word adds nothing."""
    return (pl.col("positive") - pl.col("negative")).abs() * SIGN * (PLAIN_WORD * 4 / 3)


def is_ours(table: pl.DataFrame) -> bool:
    """Whether its scores are on our scale for certain. Other people's tables can have a source or a language too."""
    columns = set(table.columns)
    if "score" not in columns or "band" in columns:
        return "score" in columns
    has_our_sources = "source" in columns and table["source"].cast(pl.String).is_in(SOURCES).any()
    return has_our_sources or ("label" in columns and not columns.isdisjoint(("source", "language")))


def _class_in_name(name: str, text: str, has_tags: bool) -> str | None:
    """Of Bing Liu's lists, and any other whose name says which class it holds. "pos" may mean part of speech."""
    said = re.findall(r"(?<![a-z])(pos|neg|neu)(itive|ative|tral)?s?(?![a-z])", Path(name).name.lower())
    said = [start for start, ending in said if ending or not has_tags]
    said = said or re.findall(r"Opinion Lexicon: (Pos|Neg)", text)
    return next(label for label in CLASSES if label.startswith(said[0].lower())) if len(set(said)) == 1 else None


def _by_class_columns(table: pl.DataFrame, name: str) -> pl.DataFrame:
    """A column for each class: probabilities, weights, or flags such as Loughran and McDonald's years."""
    if "neutral" in table.columns:
        table = table.with_columns(pl.col(CLASSES) / pl.sum_horizontal(CLASSES))
    negative, positive = (pl.col(side).fill_nan(None).fill_null(0) for side in ("negative", "positive"))
    if table.select(((negative % 1 == 0) & (positive % 1 == 0) & (negative * positive == 0)).mean()).item() < 0.9:
        return table.with_columns(score=rescaling.rescaled(table.select(positive - negative.abs()).to_series(), name))
    sign = (positive > 0).cast(pl.Int8) - (negative > 0)  # a negative year is when a word was taken off the list
    return table.select("word", score=sign * PLAIN_WORD, clash=(positive > 0) & (negative > 0))


def _with_labels_and_numbers(table: pl.DataFrame, name: str) -> pl.DataFrame:
    """The labels give the signs. The numbers are scores on our scale or another, or ratings, or else sizes."""
    negative, positive = (table.filter(label=label)["score"].drop_nulls().to_numpy() for label in CLASSES[::2])
    has_signs = (negative < 0).any() or not negative.any()
    if is_ours(table) or (has_signs and rescaling.is_usable(table["score"])):
        table = with_edits_applied(table, name)
    elif has_signs:
        table = table.with_columns(score=rescaling.rescaled(table.select(SCORE * SIGN.abs()).to_series(), name))
    elif (
        len(positive)
        and negative.max() < positive.min()
        and (ends := rescaling.rating_scale(min(negative), max(positive)))
    ):
        sizes = rescaling.centred(table["score"], ends, name) * table.select(SIGN).to_series()
        table = table.with_columns(score=SIGN * sizes.clip(PLAIN_WORD / 2))
    else:
        table = table.with_columns(score=_as_written_if_usable(table.select(SCORE * SIGN).to_series(), name))
    refuse_opposed_signs(table, name)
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
        signed = numbers * (CLASSES.index(label) - 1)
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


def _checked_labels(table: pl.DataFrame, name: str) -> pl.DataFrame:
    table = table.filter(~LABEL_CELL.is_in(OTHER_CATEGORIES.split()).fill_null(False))
    typed_in = label_of(SCORE) if "score" in table.columns and table.select(SCORE.min() < 0).item() else None
    as_sign = label_of(pl.when(as_numbers(LABEL_CELL).is_in([-1.0, 0.0, 1.0])).then(as_numbers(LABEL_CELL)))
    has_signs = table.select((as_numbers(LABEL_CELL) == -1).any()).item()
    label = pl.when(LABEL_CELL != "").then(as_sign if has_signs else NAMED_LABEL).otherwise(typed_in)
    refuse(table, label.is_null(), name, "has the label {label!r}; use negative, neutral or positive")
    return table.with_columns(label=label)


def _plain_table(table: pl.DataFrame, name: str, label: str | None) -> pl.DataFrame:
    """A table in no published format. `label` is the class in its file's name."""
    kind = next((column for column in NUMBERS if column in table.columns), None)
    if "label" in table.columns and not kind and table.select(as_numbers(LABEL_CELL).is_not_null().mean()).item() > 0.5:
        table, kind = table.rename({"label": "score"}), "score"
    table = with_numbers(table, name)
    if "label" in table.columns:
        table = _checked_labels(table, name)
        if kind:
            return _with_labels_and_numbers(table, name)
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


def _read(source: Any) -> pl.DataFrame:
    name, data, text = name_of(source), None, ""
    if isinstance(source, str | os.PathLike):
        if os.path.isdir(name) or published.SENTISTRENGTH_TABLES.match(Path(name).name):
            return published.sentistrength(Path(name))
        data = contents(name)
        text = "" if data.startswith(BINARY) else data[: 1 << 14].decode("utf-8", "replace")
        for signature, reader in published.SIGNATURES.items():
            if re.search(signature, text.replace("\r", "\n")):
                return reader(re.sub(r"\r\n?", "\n", data.decode("utf-8", "replace")), name)
    table = word_table(source, data)
    return _plain_table(table, name, _class_in_name(name, text, "pos" in table.columns)) if len(table) else table


def read_entries(source: Any) -> pl.DataFrame:
    table = _read(source)
    if table.is_empty():
        raise ConnoteError(f"{name_of(source)} holds no entries")
    if is_ours(table):
        return table
    if "pos" in table.columns and table["word"].str.contains("^.-.").all():  # the first paper's "A-good"
        return table.with_columns(_with_blanks(pl.col("word").str.slice(2)), source=pl.lit("learned"))
    return table.with_columns(_with_blanks(pl.col("word")))


def _with_blanks(word: pl.Expr) -> pl.Expr:
    """Many lexicons write a phrase as well_done."""
    phrase = word.str.replace_all(r"(\p{L}{2})_(\p{L})|(\p{L})_(\p{L}{2})", "$1$3 $2$4")
    return pl.when(word.str.contains("^[#@]")).then(word).otherwise(phrase)
