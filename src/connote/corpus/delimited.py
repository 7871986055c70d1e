"""CSV, TSV and workbooks as people save them, to frames of text under the right header."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
import polars as pl

from connote.corpus.streams import count
from connote.corpus.tally import LARGEST_DOCUMENT, LONGEST_LINE, MB, SKIPPED, Tally
from connote.errors import ConnoteError

SEPARATORS = "\t,;|"
HEAD_ROWS, HEAD_BYTES = 60, 1 << 18
LONGEST_RECORD = 100_000  # lines; a quote that stays open for longer was never a quote
# Given a table's first rows: how many come before the data, and the columns' names.
FindHeader = Callable[[list[list[str]]], tuple[int, list[str]]]

csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))


def _lines(chunks: Iterator[bytes]) -> Iterator[str]:
    for chunk in chunks:
        yield from io.StringIO(chunk.decode("utf-8", "surrogateescape"), newline="")


def _loose_cells(line: str, separator: str) -> list[str]:
    """The cells of a line whose inner quotes were not doubled."""
    edge = re.escape(separator)
    cells = re.findall(f'{edge}(?:"((?:(?!{edge}").)*?)"(?={edge}|$)|([^{edge}]*))', separator + line.rstrip("\r\n"))
    return [quoted.replace('\\"', '"') or bare for quoted, bare in cells]


def _records(lines: Iterator[str], separator: str) -> Iterator[tuple[list[str], list[str]]]:
    """Each record's cells and lines. Where the quotes don't follow CSV's rules, they are text."""
    again: list[str] = []
    taken: list[str] = []
    unclosed = 0

    def feed() -> Iterator[str]:
        while len(taken) < LONGEST_RECORD and (line := again.pop() if again else next(lines, None)) is not None:
            taken.append(line)
            yield line

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, strict=True, skipinitialspace=True):
                # Most TSV is written without quoting, and a post that opens a quote would swallow the next ones.
                spans_lines = separator == "\t" and len(taken) > 1 and len(cells) > 1
                if spans_lines and all(line.count("\t") == len(cells) - 1 for line in taken):
                    raise csv.Error
                yield cells, taken.copy()
                taken.clear()
            return
        except csv.Error:
            unclosed += len(taken) - 1
            if unclosed > 100 * LONGEST_RECORD:
                raise ConnoteError("too many quotes are never closed; export the table again") from None
            yield _loose_cells(taken[0], separator), taken[:1]
            again.extend(reversed(taken[1:]))
            taken.clear()


def head_rows(chunk: bytes, separator: str) -> list[tuple[list[str], list[str]]]:
    return list(islice(_records(_lines(iter([chunk[:HEAD_BYTES]])), separator), HEAD_ROWS))


def separator_of(chunk: bytes) -> str:
    """The separator that cuts the most rows into one number of cells."""

    def regularity(separator: str) -> int:
        widths = Counter(len(cells) for cells, _ in head_rows(chunk, separator) if len(cells) > 1)
        return max(widths.values(), default=0)

    return max(SEPARATORS, key=regularity)


def distinct(names: list[str]) -> list[str]:
    names = [name.strip() or f"column_{k + 1}" for k, name in enumerate(names)]
    return [name if name not in names[:k] else f"{name}_{k + 1}" for k, name in enumerate(names)]


def _without_blank_rows(frame: pl.DataFrame, tally: Tally) -> pl.DataFrame:
    texts = (column for column in frame if column.name != SKIPPED)
    if any(not column.has_nulls() and str(column.min()) >= "!" for column in texts):  # the usual case, quickly
        return frame
    blank = pl.repeat(True, len(frame), eager=True)
    for column in frame:
        if column.name == SKIPPED:
            blank &= ~column
        elif frame.width - (SKIPPED in frame.columns) == 1:  # there, "" is how pandas writes an empty text
            blank &= column.is_null()
        else:
            blank &= (column.str.strip_chars_start().str.len_bytes() == 0).fill_null(True)
        if not blank.any():
            return frame
    tally.drop("blank row", int(blank.sum()))
    return frame.filter(~blank)


def _quoted_ends(chunk: bytes, separator: str) -> int:
    """Where the chunk's last whole record ends, or -1 if its quotes are not all where CSV puts them."""
    data = np.frombuffer(chunk, np.uint8)
    quotes = np.flatnonzero(data == ord('"'))
    edges = np.zeros(256, bool)
    edges[list(b'"\r\n' + separator.encode())] = True
    opening, closing = quotes[::2], quotes[1::2]
    if not (edges[data[opening[opening > 0] - 1]].all() and edges[data[closing[closing < len(data) - 1] + 1]].all()):
        return -1
    end = len(chunk)
    while end and (before := int(np.searchsorted(quotes, end))) % 2:
        end = chunk.rfind(b"\n", 0, quotes[before - 1]) + 1
    return end


@dataclass
class _Table:
    name: str
    separator: str
    names: list[str]
    line: int
    tally: Tally

    def row(self, cells: list[str], text: str) -> list[str | bool | None]:
        width, fault = len(self.names), None
        if width == 1 and len(cells) > 1:
            cells = [text.rstrip("\r\n")]
        if re.search("[\ud800-\udfff]", text):
            fault = "not UTF-8 like the other lines (see --encoding)"
        elif any(cell.strip() for cell in cells[width:]):
            fault = f"{len(cells)} cells under {width} columns (put quotes around text that holds {self.separator!r})"
        if fault:
            self.tally.damaged(self.name, f"line {self.line}", fault)
        cells = [] if fault else cells[:width]
        return [*cells, *[None] * (width - len(cells)), fault is not None]

    def lenient(self, chunks: Iterator[bytes]) -> Iterator[pl.DataFrame]:
        """Record by record, for what polars refuses."""
        schema = {**dict.fromkeys(self.names, pl.String), SKIPPED: pl.Boolean}
        rows, size = [], 0
        for cells, lines in _records(_lines(chunks), self.separator):
            rows.append(self.row(cells, text := "".join(lines)))
            self.line, size = self.line + len(lines), size + len(text) + 16 * len(schema)
            if size > 4 * MB:
                yield pl.DataFrame(rows, schema=schema, orient="row")
                rows, size = [], 0
        yield pl.DataFrame(rows, schema=schema, orient="row")

    def frames(self, chunks: Iterator[bytes]) -> Iterator[pl.DataFrame]:
        schema, separator = dict.fromkeys(self.names, pl.String), self.separator
        rest = b""
        for chunk in chunks:
            rest += chunk
            end = _quoted_ends(rest, separator)
            if end < 0 or len(rest) > LONGEST_LINE or (b"\n" not in rest and b"\r" in rest):
                break
            whole = rest[:end]
            try:
                frame = pl.read_csv(whole, has_header=False, separator=separator, schema=schema, raise_if_empty=False)
            except pl.exceptions.PolarsError:
                break
            lines = count(whole, b"\n")
            if separator == "\t" and len(frame) < lines and count(whole, b"\t") > len(frame) * (frame.width - 1):
                break  # a quote may have swallowed rows
            yield frame
            self.line, rest = self.line + lines, rest[end:]
        if rest:
            yield from self.lenient(chain([rest], chunks))


def read_delimited(chunks: Iterator[bytes], find: FindHeader, name: str, tally: Tally) -> Iterator[pl.DataFrame]:
    first = next(chunks, b"")
    hint = re.match(rb'"?sep=(.)"?\r?\n', first)  # Excel's own way to name the separator
    separator = hint[1].decode() if hint else separator_of(first)
    first = first[hint.end() :] if hint else first
    head = head_rows(first, separator)
    skip, names = find([cells for cells, _ in head])
    skipped = [line for _, lines in head[:skip] for line in lines]
    first = first[len("".join(skipped).encode("utf-8", "surrogateescape")) :]
    table = _Table(name, separator, distinct(names), len(skipped) + 1 + bool(hint), tally)
    for frame in table.frames(chain([first], chunks)):
        yield _without_blank_rows(frame, tally)


def read_workbook(data: bytes, find: FindHeader, sheet: str | None, name: str, tally: Tally) -> pl.DataFrame:
    import fastexcel

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if not any(part.startswith("xl/") for part in archive.namelist()):
                raise ConnoteError(f"{name} is a zip archive and no workbook; unpack it first")
            if sum(part.file_size for part in archive.infolist()) > LARGEST_DOCUMENT:
                raise ConnoteError(f"{name} unpacks to over the limit of {LARGEST_DOCUMENT // MB} MB; save it as CSV")
        book = fastexcel.read_excel(data)
        titles = [title for title in book.sheet_names if sheet is None or title.lower() == str(sheet).lower()]
        sheets = {title: book.load_sheet(title, header_row=None, dtypes="string").to_polars() for title in titles}
    except (zipfile.BadZipFile, fastexcel.FastExcelError) as error:
        raise ConnoteError(f"{name} is not a readable workbook: {str(error).splitlines()[0]}") from error
    if not sheets:
        raise ConnoteError(f"{name} has no sheet {sheet!r}; it has {', '.join(book.sheet_names)}")
    filled = [frame for frame in sheets.values() if not frame.is_empty()]
    if not filled:
        return pl.DataFrame(schema={"text": pl.String})
    if len(filled) > 1:
        raise ConnoteError(f"{name} has the sheets {', '.join(book.sheet_names)}; choose one with --sheet")
    skip, names = find([list(row) for row in filled[0].head(HEAD_ROWS).fill_null("").rows()])
    frame = filled[0].slice(skip)
    frame.columns = distinct([*names, *[""] * frame.width][: frame.width])
    return _without_blank_rows(frame, tally)
