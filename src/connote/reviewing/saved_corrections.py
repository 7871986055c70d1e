"""The file of corrections. It is read anew for every change, and only the rows that change are rewritten, so that no
edit by hand or in another tab is lost."""

from pathlib import Path
from typing import Any

import polars as pl

from connote.errors import ConnoteError
from connote.io.lexicons.word_tables import NUMBERS, with_numbers, word_table
from connote.io.writing import format_of, write_frames
from connote.lexicon.correction_files import (
    CORRECTION_COLUMNS,
    UNCHANGED,
    as_rows,
    filled_cells,
    read_corrections,
    table_of_rows,
)
from connote.lexicon.entries import respelled, with_usable_tags
from connote.poles import Classes
from connote.schema import ANY
from connote.text.language import Language

Row = dict[str, Any]
Key = tuple[str, str]  # a word in its normal spelling, and a part of speech
ALWAYS_WRITTEN = ("word", "pos", "label", "score")


def key_of(row: Row) -> Key:
    return row["word"], row["pos"]


class Lines:
    """A table of corrections, both as it was typed and as connote reads it."""

    def __init__(self, source: Any, language: Language, classes: Classes) -> None:
        self.corrections, typed = read_corrections(source, language, classes), word_table(source)
        if scores := next((name for name in NUMBERS if name in typed.columns), None):
            typed = typed.rename({scores: "score"})
        places = with_numbers(typed.select("word", pos=pl.col("pos") if "pos" in typed.columns else pl.lit(ANY)), "")
        keys = with_usable_tags(respelled(places, language), language).select("word", "pos").rows()
        self.typed = list(zip(keys, filled_cells(typed.cast(pl.String)), strict=True))

    def notes(self) -> dict[Key, Row]:
        """The cells in the user's own columns."""
        notes: dict[Key, Row] = {}
        for key, cells in self.typed:
            others = {name: cell for name, cell in cells.items() if name not in (*CORRECTION_COLUMNS, "remove")}
            notes.setdefault(key, {}).update({name: cell for name, cell in others.items() if cell})
        return notes

    def rows(self) -> list[Row]:
        """One for each correction, with its notes."""
        notes = self.notes()
        return [row | notes.get(key_of(row), {}) for row in as_rows(self.corrections)]


class SavedCorrections:
    """The lexicon's own corrections stand unless the file names their entries. `unchanged` there undoes one."""

    def __init__(self, path: Path, built_in: list[Row], language: Language, classes: Classes) -> None:
        if format_of(path) not in ("csv", "tsv"):  # rewriting a workbook would lose its other sheets
            raise ConnoteError(f"{path}: corrections are kept in a .csv or .tsv file; the page can load any other")
        self.path, self._built_in, self._language, self._classes = path, built_in, language, classes
        self._in_file = self._lines([])

    def _lines(self, rows: list[Row]) -> Lines:
        return Lines(table_of_rows(rows), self._language, self._classes)

    def _in_pole_names(self, row: Row) -> Row:
        return row | {"label": self._classes.names.get(row["label"], row["label"])}

    def _unmentioned(self) -> list[Row]:
        mentioned = {key for key, _ in self._in_file.typed}
        return [self._in_pole_names(row) for row in self._built_in if key_of(row) not in mentioned]

    @property
    def is_written(self) -> bool:
        """Whether the file had them all when it was last read or written."""
        return self.path.exists() and not self._unmentioned()

    def read(self) -> Lines:
        if self.path.exists():
            self._in_file = Lines(self.path, self._language, self._classes)
        return self._lines([*self._unmentioned(), *(cells for _, cells in self._in_file.typed)])

    def with_changes(self, lines: Lines, put: list[Row], drop: list[Row]) -> Lines:
        """An entry's notes outlive its correction."""
        notes, new = lines.notes(), {key_of(row): row for row in self._lines(put).rows()}
        worth_a_line = {*map(key_of, self._built_in), *(key for key in notes if notes[key])}
        undone = {(word, pos): {"word": word, "pos": pos, "label": UNCHANGED} for word, pos in map(key_of, drop)}
        written = {key: row for key, row in undone.items() if key in worth_a_line} | new
        kept = [cells for key, cells in lines.typed if key not in new and key not in undone]
        return self._lines([*kept, *(notes.get(key, {}) | self._in_pole_names(row) for key, row in written.items())])

    def write(self, lines: Lines) -> None:
        table = table_of_rows([cells for _, cells in lines.typed])
        known = [name for name in CORRECTION_COLUMNS if name in ALWAYS_WRITTEN or name in table.columns]
        schema = dict.fromkeys([*known, *table.columns], pl.String)
        write_frames([table.match_to_schema(schema, missing_columns="insert")], self.path)
        self._in_file = lines
