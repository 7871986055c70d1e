"""A user's last word on entries: a label, a score, or removal."""

from typing import Any

import polars as pl

from connote.corpus.labels import as_numbers
from connote.errors import ConnoteError
from connote.lexicon.formats import LABEL_CELL, NAMED_LABEL, name_of, refuse, with_numbers, word_table
from connote.lexicon.matcher import WILDCARD
from connote.lexicon.rules import PLAIN_WORD
from connote.lexicon.table import GENERAL, SIGN, completed, label_of, respelled
from connote.text.language import Language
from connote.text.tags import ANY

SCHEMA = {"word": pl.String, "pos": pl.String, "label": pl.String, "score": pl.Float64}
LEFT: dict[str, Any] = {"how": "left", "maintain_order": "left"}
WITHOUT: dict[str, Any] = LEFT | {"how": "anti"}
NO_CORRECTIONS = pl.DataFrame(schema=SCHEMA)


def read_corrections(source: Any, language: Language) -> pl.DataFrame:
    """`word`, `pos`, `label` (null to remove the entry) and `score` (null to have one fitted)."""
    if source is None:
        return NO_CORRECTIONS
    name, table = name_of(source), word_table(source)
    if not {"label", "score", "remove"} & set(table.columns) and len(table):
        raise ConnoteError(f"{name} needs a `label` column (negative, neutral, positive or remove) beside `word`")
    absent = {"pos", "label", "score", "remove"} - set(table.columns)
    table = with_numbers(table.with_columns(pl.lit(None, pl.String).alias(column) for column in absent), name)
    number = as_numbers(LABEL_CELL)  # a score typed where the label goes
    table = table.with_columns(score=pl.coalesce("score", number), label=pl.when(number.is_null()).then("label"))
    ticked = ~pl.col("remove").cast(pl.String).str.strip_chars().str.contains("(?i)^(0|no?|false|ложь|)$")
    removed = ticked.fill_null(False) | LABEL_CELL.is_in(["remove", "delete"]).fill_null(False)
    label = pl.when(LABEL_CELL != "").then(NAMED_LABEL).otherwise(label_of(pl.col("score")))
    refuse(
        table, label.is_null() & ~removed, name, "has the label {label!r}; use negative, neutral, positive or remove"
    )
    table = table.with_columns(label=pl.when(~removed).then(label), score=pl.when(~removed).then("score"))
    refuse(table, SIGN * pl.col("score") < 0, name, "is {label} with the score {score}; change one of the two")
    # A later row overrules an earlier one, as when a correction is appended to the file.
    table = respelled(table.select(*SCHEMA).with_row_index(), language).sort("index").drop("index")
    return table.unique(["word", "pos"], keep="last").sort("word", "pos")


def corrected(table: pl.DataFrame, corrections: pl.DataFrame, language: Language) -> pl.DataFrame:
    """A correction without a tag takes the place of every entry for its word."""
    if corrections.is_empty():
        return table
    general = [GENERAL] if GENERAL in table.columns else []
    before = table.sort("count", descending=True, maintain_order=True).unique("word", keep="first")
    in_all = pl.col("count").filter(pos=ANY).first().fill_null(pl.col("count").sum())
    counts = pl.concat(
        [table.select("word", "pos", "count"), table.group_by("word").agg(pos=pl.lit(ANY), count=in_all)]
    ).unique(["word", "pos"], keep="first")
    added = corrections.drop_nulls("label").join(before.select("word", *general, was="score"), on="word", **LEFT)
    agrees = pl.col("was") * SIGN >= PLAIN_WORD
    fitting = pl.when(agrees).then("was").otherwise(SIGN * PLAIN_WORD)
    added = added.with_columns(pl.col("score").fill_null(fitting)).drop("was").join(counts, on=["word", "pos"], **LEFT)
    stems = corrections["word"].filter(corrections["word"].str.contains(WILDCARD)).str.strip_suffix("*")
    kept = table.filter(~pl.any_horizontal(False, *(pl.col("word").str.starts_with(stem) for stem in stems)))
    kept = kept.join(corrections, on=["word", "pos"], **WITHOUT).join(corrections.filter(pos=ANY), on="word", **WITHOUT)
    # Removing one tag of a word that has an entry for any tag takes an entry of its own.
    masks = corrections.filter(pl.col("label").is_null()).join(
        kept.filter(pos=ANY), on="word", how="semi", maintain_order="left"
    )
    added = pl.concat([added, masks.with_columns(label=pl.lit("neutral"))], how="diagonal")
    return pl.concat([kept, completed(added, language, "corrected")], how="diagonal")
