"""Any lexicon file or table to one with `word`, `label` and a `score` on our scale."""

import os
import re
from pathlib import Path
from typing import Any

import polars as pl

from connote.errors import ConnoteError
from connote.io.lexicons import published
from connote.io.lexicons.categories import categories_in
from connote.io.lexicons.files import BINARY, contents
from connote.io.lexicons.plain_tables import interpreted, is_ours
from connote.io.lexicons.pole_names import by_dimension, in_our_names, with_implied_labels
from connote.io.lexicons.word_tables import (
    name_of,
    word_table,
)
from connote.poles import SENTIMENT, Classes, plain_name
from connote.schema import CLASSES, DIMENSION, classes_in


def _class_in_name(name: str, text: str, has_tags: bool) -> str | None:
    """Of Bing Liu's lists, and any other whose name says which class it holds. "pos" may mean part of speech."""
    said = re.findall(r"(?<![a-z])(pos|neg|neu)(itive|ative|tral)?s?(?![a-z])", Path(name).name.lower())
    said = [start for start, ending in said if ending or not has_tags]
    said = said or re.findall(r"Opinion Lexicon: (Pos|Neg)", text)
    return next(label for label in CLASSES if label.startswith(said[0].lower())) if len(set(said)) == 1 else None


def _pole_in_name(name: str, classes: Classes) -> str | None:
    said = [ours for ours, pole in classes.names.items() if f" {plain_name(pole)} " in f" {_words_in(name)} "]
    return said[0] if len(said) == 1 or (said and classes.is_one_sided) else None


def _words_in(name: str) -> str:
    return plain_name(Path(name).stem).replace(".", " ")


def _from_columns(table: pl.DataFrame, classes: Classes) -> pl.DataFrame:
    """Two lists side by side, each under its pole's name, were read as words and their labels."""
    heads = [plain_name(cell or "") for cell in table.row(0)] if table.columns == ["word", "label"] else []
    if sorted(heads) != sorted(map(plain_name, classes[::2])):
        return table
    lists = table[1:].rename(dict(zip(table.columns, heads, strict=True)))
    return lists.unpivot(variable_name="label", value_name="word").filter(pl.col("word").str.strip_chars() != "")


def _of_dimension(table: pl.DataFrame, name: str, text: str, expected: Classes) -> pl.DataFrame:
    """A table that doesn't say its poles has the `expected` ones."""
    classes = classes_in(table) if DIMENSION in table.columns else expected
    if classes.is_sentiment:
        return interpreted(table, name, _class_in_name(name, text, "pos" in table.columns), classes)
    also_allowed = CLASSES if DIMENSION in table.columns else ()  # in any other table, they mean sentiment
    table = in_our_names(_from_columns(table, classes), classes, name, also_allowed)
    label = _pole_in_name(name, classes)
    if table.width == 1 and not (label or classes.is_one_sided):
        raise ConnoteError(f"{name} lists words without labels; add a column `label` with {classes.choices}")
    return interpreted(table if label else with_implied_labels(table, classes), name, label, classes)


def _of_categories(name: str, classes: Classes) -> pl.DataFrame:
    """Of a published lexicon, only the categories that are named like the poles are about them."""
    listed = categories_in(name)
    labels = {plain_name(classes.negative): "negative", plain_name(classes.positive): "positive"}
    found = (listed.words if listed else {}).items()
    rows = [
        (word, labels[plain_name(each)]) for word, its in found for each in sorted(its) if plain_name(each) in labels
    ]
    if not rows:
        others = f"; it has {', '.join(listed.names[:12])}" if listed else ""
        raise ConnoteError(f"{name} has no category {classes.title}{others}")
    return pl.DataFrame(rows, ["word", "label"], orient="row")


def _read(source: Any, classes: Classes) -> pl.DataFrame:
    name, data, text = name_of(source), None, ""
    if isinstance(source, str | os.PathLike):
        if os.path.isdir(name) or published.SENTISTRENGTH_TABLES.match(Path(name).name):
            return published.sentistrength(Path(name)) if classes.is_sentiment else _of_categories(name, classes)
        data = contents(name)
        text = "" if data.startswith(BINARY) else data[: published.FIRST_BYTES].decode("utf-8", "replace")
        if text and (reader := published.reader_for(data)):
            return reader(published.as_lines(data), name) if classes.is_sentiment else _of_categories(name, classes)
    if (table := word_table(source, data)).is_empty():
        return table
    return pl.concat((_of_dimension(part, name, text, classes) for part in by_dimension(table)), how="diagonal_relaxed")


def read_entries(source: Any, classes: Classes = SENTIMENT) -> pl.DataFrame:
    """`classes` are those that the labels are expected to name. They come back as those of CLASSES."""
    table = _read(source, classes)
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
