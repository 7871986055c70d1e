"""Any lexicon file or table to one with `word`, `label` and a `score` on our scale."""

import os
import re
from pathlib import Path
from typing import Any

import polars as pl

from connote.errors import ConnoteError
from connote.io.lexicons import published
from connote.io.lexicons.files import BINARY, contents
from connote.io.lexicons.plain_tables import interpreted, is_ours
from connote.io.lexicons.word_tables import (
    name_of,
    word_table,
)
from connote.schema import CLASSES


def _class_in_name(name: str, text: str, has_tags: bool) -> str | None:
    """Of Bing Liu's lists, and any other whose name says which class it holds. "pos" may mean part of speech."""
    said = re.findall(r"(?<![a-z])(pos|neg|neu)(itive|ative|tral)?s?(?![a-z])", Path(name).name.lower())
    said = [start for start, ending in said if ending or not has_tags]
    said = said or re.findall(r"Opinion Lexicon: (Pos|Neg)", text)
    return next(label for label in CLASSES if label.startswith(said[0].lower())) if len(set(said)) == 1 else None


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
    return interpreted(table, name, _class_in_name(name, text, "pos" in table.columns)) if len(table) else table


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
