"""A table of words in a dimension's own names, as users see it, and in those of CLASSES, as connote works on it."""

import polars as pl

from connote.io.labels import as_numbers
from connote.io.lexicons.word_tables import LABEL_CELL, NUMBERS, refuse
from connote.poles import CLASSES, Classes, plain_name
from connote.schema import CONTEXT_COLUMNS, DIMENSION, GENERAL_LABEL, classes_in


def with_pole_labels(table: pl.DataFrame) -> pl.DataFrame:
    classes = classes_in(table)
    labels = pl.col([name for name in ("label", GENERAL_LABEL) if name in table.columns]).replace(classes.names)
    return table.with_columns(labels, pl.lit(classes.poles).alias(DIMENSION))


def in_pole_names(table: pl.DataFrame) -> pl.DataFrame:
    classes = classes_in(table)
    return table if classes.is_sentiment else with_pole_labels(table).rename(classes.probability_columns)


def in_our_names(table: pl.DataFrame, classes: Classes, name: str, keywords: tuple[str, ...] = ()) -> pl.DataFrame:
    """`table` is as `word_table` gives it. A label may also be a number, or one of `keywords`."""
    if classes.is_sentiment:
        return table
    table = table.rename({theirs: ours for ours, theirs in classes.probability_columns.items()}, strict=False)
    if "label" not in table.columns:
        return table
    ours = {plain_name(theirs): ours for ours, theirs in classes.names.items()}
    cell = LABEL_CELL.str.replace_all("_", " ")
    is_known = cell.is_in([*ours, *keywords, ""]) | as_numbers(cell).is_not_null()
    refuse(table, ~is_known, name, f"has the label {{label!r}}; use {classes.choices}")
    general = [pl.col(GENERAL_LABEL).cast(pl.String).replace(ours)] if GENERAL_LABEL in table.columns else []
    return table.with_columns(cell.replace(ours), *general)


def with_implied_labels(table: pl.DataFrame, classes: Classes) -> pl.DataFrame:
    """A plain list can only be of a one-sided dimension's own words."""
    says_nothing = {"label", *NUMBERS, *CLASSES, *CONTEXT_COLUMNS}.isdisjoint(table.columns)
    return table.with_columns(label=pl.lit("positive")) if classes.is_one_sided and says_nothing else table


def by_dimension(table: pl.DataFrame) -> list[pl.DataFrame]:
    """The rows of each lexicon of a set. A row that was typed in without its `poles` goes with the one above."""
    if DIMENSION not in table.columns:
        return [table]
    poles = pl.col(DIMENSION).cast(pl.String).str.strip_chars().replace("", None).forward_fill().backward_fill()
    return table.with_columns(poles).partition_by(DIMENSION, maintain_order=True)
