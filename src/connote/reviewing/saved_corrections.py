"""The file of corrections. It is read anew for every change, so that no edit by hand or in another tab is lost."""

from pathlib import Path
from typing import Any

import polars as pl

from connote.errors import ConnoteError
from connote.io.lexicons.word_tables import ALIASES, word_table
from connote.io.writing import format_of, write_frames
from connote.lexicon.correction_files import (
    CORRECTION_COLUMNS,
    as_typed,
    filled_cells,
    read_corrections,
    table_of_rows,
)
from connote.lexicon.entries import respelled
from connote.text.language import Language

Row = dict[str, Any]
ALWAYS_WRITTEN = ("word", "pos", "label", "score")


def rows_in(source: Any, language: Language) -> list[Row]:
    """A file's or a table's corrections, each with the cells of the user's own columns, such as notes."""
    table, typed = as_typed(read_corrections(source, language)), word_table(source)
    if own_columns := [name for name in typed.columns if name not in ALIASES]:
        notes = (
            respelled(typed.select("word"), language).select("word").hstack(typed.select(own_columns).cast(pl.String))
        )
        last_notes = notes.group_by("word").agg(pl.all().replace("", None).drop_nulls().last())
        table = table.join(last_notes, on="word", how="left", maintain_order="left")
    return filled_cells(table)


def with_changes(rows: list[Row], put: list[Row], drop: list[Row], language: Language) -> list[Row]:
    put = rows_in(table_of_rows(put), language)
    gone = {(row["word"], row["pos"]) for row in put + drop}
    return [row for row in rows if (row["word"], row["pos"]) not in gone] + put


class SavedCorrections:
    def __init__(self, path: Path, earlier: list[Row], language: Language) -> None:
        """`earlier` stand until the file exists."""
        if format_of(path) not in ("csv", "tsv"):  # rewriting a workbook would lose its other sheets
            raise ConnoteError(f"{path}: corrections are kept in a .csv or .tsv file; the page can load any other")
        self.path, self._latest, self._language = path, earlier, language

    def read(self) -> list[Row]:
        if self.path.exists():
            self._latest = rows_in(self.path, self._language)
        return self._latest

    def write(self, rows: list[Row]) -> None:
        table = table_of_rows(rows)
        names = dict.fromkeys(
            [*ALWAYS_WRITTEN, *(name for name in CORRECTION_COLUMNS if name in table), *table.columns]
        )
        table = table.match_to_schema(dict.fromkeys(names, pl.String), missing_columns="insert")
        write_frames([table.sort("word", "pos")], self.path)
        self._latest = rows
