"""A file, frame or dict of words, as a table under our column names."""

import json
import os
from itertools import repeat
from typing import Any

import numpy as np
import polars as pl

from connote.errors import ConnoteError
from connote.io.labels import CLASS_NAMES, as_numbers
from connote.io.lexicons.files import contents, parse_table
from connote.io.objects import SEVERAL, from_dict, is_pandas, table_of
from connote.io.rows import plain, unnamed
from connote.poles import Classes
from connote.schema import CLASSES, CONTEXT_COLUMNS, CONTEXT_NUMBERS, SIGN, label_of
from connote.text.tags import SPELLINGS

ALIASES = {
    "word": "word words term token entry lemma phrase emoji englishword englishen palabra слово",
    "label": "label polarity sentiment class orientation",
    "score": "score value",
    "rating": "rating valence happs happinessaverage vmeansum valencemean",  # the middle is neutral
    "weight": "weight strength intensity",  # without a minus, it says nothing of the sign
    "pos": "pos partofspeech tag",
    **{
        name: name
        for name in (*CLASSES, "probability", "count", "source", "language", "band", "remove", *CONTEXT_COLUMNS)
    },
}
NAMES = {plain(alias): name for name, aliases in ALIASES.items() for alias in aliases.split()}
NUMBERS = ("score", "rating", "weight", "probability")  # the first that a table has gives the scores
LABEL_CELL = pl.col("label").cast(pl.String).str.strip_chars().str.to_lowercase()
NAMED_LABEL = label_of(LABEL_CELL.replace_strict(CLASS_NAMES, default=None, return_dtype=pl.Float64))


def name_of(source: Any) -> str:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else "the word table"


def _parted(table: pl.DataFrame) -> pl.DataFrame:
    """Part a word from its label where a blank was typed for the separator. In a plain list, `catch 22` stays."""
    parts = table["word"].str.extract_groups(r"(?i)^(.*\S)\s+(positive|negative|neutral|[-+]?[\d.]+)\s*$")
    word, label = parts.struct.unnest()
    if table.width == 1:
        return table if label.has_nulls() or label.is_empty() else pl.DataFrame({"word": word, "label": label})
    joined = pl.col("label").is_null() | (pl.col("label") == "")
    return table.with_columns(
        word=pl.when(joined).then(pl.coalesce(word, "word")).otherwise("word"),
        label=pl.when(joined).then(label).otherwise("label"),
    )


def _named(table: pl.DataFrame) -> pl.DataFrame:
    if table.width and table.columns == unnamed([table.columns]):
        return _parted(table.select(table.columns[:2]).rename({"column_1": "word", "column_2": "label"}, strict=False))
    names = {NAMES[plain(name)]: name for name in reversed(table.columns) if plain(name) in NAMES}
    return table.rename({old: new for new, old in names.items() if new not in table.columns})


def _from_mapping(mapping: dict[Any, Any]) -> pl.DataFrame:
    """Words with their labels or scores, or labels with their lists of words."""
    pairs = [
        (str(word), str(label))
        for key, value in mapping.items()
        for word, label in (zip(value, repeat(key)) if isinstance(value, list | tuple | set) else [(key, value)])
    ]
    return pl.DataFrame(pairs, schema={"word": pl.String, "label": pl.String}, orient="row")


def _json_mapping(data: bytes) -> dict[str, Any] | None:
    """A JSON file's one object, unless it is a record or holds records. An empty list counts as an empty one."""
    try:
        value = json.loads(data)
    except (ValueError, RecursionError):
        return None
    if not isinstance(value, dict) or (len(value) < 20 and isinstance(value.get("word"), str | list)):
        return {} if value == [] else None
    are_lists = all(isinstance(words, list) and all(map(np.isscalar, words)) for words in value.values())
    is_by_class = are_lists and not _holds_columns(value)
    return value if is_by_class or all(map(np.isscalar, value.values())) else None


def _holds_columns(mapping: dict[Any, Any]) -> bool:
    return any(NAMES.get(plain(str(key))) == "word" and isinstance(cells, SEVERAL) for key, cells in mapping.items())


def _is_indexed_by_words(table: Any) -> bool:
    has_column = table.ndim == 2 and any(NAMES.get(plain(str(name))) == "word" for name in table.columns)
    return table.index.inferred_type == "string" and not has_column


def word_table(source: Any, data: bytes | None = None) -> pl.DataFrame:
    """The cells are as they were written. `data` is the file's content, if it has been read."""
    name = name_of(source)
    if is_pandas(source) and _is_indexed_by_words(source):
        source = source.to_dict() if source.ndim == 1 else source.rename_axis("word").reset_index()
    if isinstance(source, dict):
        table = pl.concat(from_dict(source)) if _holds_columns(source) else _from_mapping(source)
    elif (given := table_of(getattr(source, "table", source))) is not None:
        table = given
    elif not isinstance(source, str | os.PathLike):
        raise ConnoteError(f"can't read words from {type(source).__name__}; pass a path, a table or a dict")
    elif (mapping := _json_mapping(data := contents(name) if data is None else data)) is not None:
        table = _from_mapping(mapping)
    else:
        table = parse_table(data, name, set(ALIASES["word"].split()), set(NAMES))
    if table.is_empty():
        return pl.DataFrame(schema={"word": pl.String, "label": pl.String})
    if "word" not in (table := _named(table)).columns:
        raise ConnoteError(f"{name} has no column of words; call one `word`")
    return table.with_columns(pl.col("word").cast(pl.String).str.strip_chars()).filter(pl.col("word") != "")


def listed_words(source: Any) -> pl.Series:
    """The words of a plain list or of a table, whatever else it says of them."""
    return word_table(source)["word"]


def refuse(table: pl.DataFrame, wrong: pl.Expr, name: str, fault: str) -> None:
    """Stop at the first wrong row. `fault` may show its cells as {column}."""
    if len(rows := table.filter(wrong)):
        row = rows.row(0, named=True)
        raise ConnoteError(f"{name}: {row['word'][:60]!r} " + fault.format_map(row))


def refuse_opposed_signs(table: pl.DataFrame, name: str, classes: Classes) -> None:
    opposed = table.filter(SIGN * pl.col("score") < 0).with_columns(pl.col("label").replace(classes.names))
    refuse(opposed, pl.lit(True), name, "is {label} with the score {score}; change one of the two")


def with_numbers(table: pl.DataFrame, name: str) -> pl.DataFrame:
    """Parse the columns that hold numbers and parts of speech. The first of NUMBERS becomes `score`."""
    if present := [column for column in NUMBERS if column in table.columns]:
        table = table.drop(present[1:]).rename({present[0]: "score"})
    for column in {*CLASSES, "score", "count", *CONTEXT_NUMBERS, "band"}.intersection(table.columns):
        cell = pl.col(column).cast(pl.String).str.strip_chars()
        number = as_numbers(cell.str.replace_all(r"[\s,.'](\d{3})", "$1") if column == "count" else cell)
        unreadable = ~number.is_finite().fill_null(False) & (cell != "")
        refuse(table, unreadable, name, f"has {{{column}!r}} for its {column}, which is not a number")
        table = table.with_columns(number)
    for column in (CONTEXT_COLUMNS.keys() - CONTEXT_NUMBERS).intersection(table.columns):
        # A spreadsheet or pandas may have turned the reach 3 into 3.0.
        cell = pl.col(column).cast(pl.String).str.strip_chars().str.to_lowercase().str.strip_suffix(".0")
        table = table.with_columns(pl.when(cell != "").then(cell))
    if "pos" in table.columns:
        pos = pl.col("pos").cast(pl.String).fill_null("").str.strip_chars().str.to_lowercase()
        known = pos.replace_strict(SPELLINGS, default=None, return_dtype=pl.String)
        refuse(table, known.is_null(), name, "has the unknown part of speech {pos!r}; use a name such as adjective")
        table = table.with_columns(known)
    return table
