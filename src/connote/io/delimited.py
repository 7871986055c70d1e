"""CSV and TSV as people save them, to frames of text under the right header."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from connote.errors import ConnoteError, DamageWarning, warn
from connote.io.labels import CLASS_NAMES
from connote.io.rows import HEAD_ROWS, FindHeader, data_rows, distinct, is_value, plain
from connote.io.streams import count, counts_before, positions
from connote.io.tally import LONGEST_LINE, MB, SKIPPED, Tally
from connote.runtime.kernels import Array

SEPARATORS = "\t,;|"
NO_SEPARATOR = "\x1f"  # for one column, whose cells may hold any of those without quotes
HEAD_BYTES = 1 << 18
LONGEST_RECORD = 100_000  # lines; a quote that stays open for longer was never a quote

csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))


class Record(NamedTuple):
    cells: list[str]
    lines: list[str]
    opens_stray_quote: bool = False  # one that would have swallowed the next rows


def _lines(chunks: Iterator[bytes]) -> Iterator[str]:
    for chunk in chunks:
        yield from io.StringIO(chunk.decode("utf-8", "surrogateescape"), newline="")


def _loose_cells(line: str, separator: str) -> list[str]:
    """The cells of a line whose inner quotes were not doubled."""
    edge = re.escape(separator)
    cells = re.findall(f'{edge}(?:"((?:(?!{edge}").)*?)"(?={edge}|$)|([^{edge}]*))', separator + line.rstrip("\r\n"))
    return [quoted.replace('\\"', '"') or bare for quoted, bare in cells]


def _is_one_column(cells: Sequence[str]) -> bool:
    """Whether they are all labels, or numbers or dates of one shape, or ids that count up."""
    if all(plain(cell) in CLASS_NAMES for cell in cells):
        return True
    if all(map(str.isdecimal, cells)) and all(int(a) + 1 == int(b) for a, b in pairwise(cells)):
        return True
    return is_value(cells[0]) and len({re.sub(r"\d", "0", cell.lstrip("-")) for cell in cells}) == 1


def _swallows_rows(cells: Sequence[str | None], separator: str) -> bool:
    """Whether a cell of several lines is really several rows, between two quotes that were meant as text.

    That is valid CSV, so the proof must be strong: each line has the table's width, and its other cells fit.
    """
    texts = [cell or "" for cell in cells]
    lines = separator.join(texts).split("\n")
    if len(texts) < 2 or any(line.count(separator) != len(texts) - 1 for line in lines):
        return False
    spanning = [column for column, text in enumerate(texts) if "\n" in text]
    if len(spanning) != 1:
        return False
    if separator == "\t":  # which posts hardly ever hold
        return True
    # In prose a blank follows the comma, and a number can hold one.
    in_prose = re.findall(r"[,;|]\s|\d[,;|]\d", texts[spanning[0]])
    if len(in_prose) >= texts[spanning[0]].count(separator):
        return False
    columns = list(zip(*(line.rstrip("\r").split(separator) for line in lines), strict=True))
    posts = columns.pop(spanning[0])
    if any(map(_is_one_column, columns)):
        return True
    are_names = not any(" " in cell or is_value(cell) for column in columns for cell in column)
    return are_names and len(lines) > 3 and all(" " in post.strip() for post in posts)


def _records(lines: Iterator[str], separator: str) -> Iterator[Record]:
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
                if len(taken) > 1 and _swallows_rows(cells, separator):
                    yield from (Record(_loose_cells(line, separator), [line], line is taken[0]) for line in taken)
                else:
                    yield Record(cells, taken.copy())
                taken.clear()
            return
        except csv.Error:
            unclosed += len(taken) - 1
            if unclosed > 100 * LONGEST_RECORD:
                raise ConnoteError("too many quotes are never closed; export the table again") from None
            yield Record(_loose_cells(taken[0], separator), taken[:1])
            again.extend(reversed(taken[1:]))
            taken.clear()


def head_rows(chunk: bytes, separator: str) -> list[Record]:
    return list(islice(_records(_lines(iter([chunk[:HEAD_BYTES]])), separator), HEAD_ROWS))


def separator_of(chunk: bytes) -> str:
    """The separator that cuts the most rows into one number of cells."""

    def regularity(separator: str) -> int:
        if separator.encode() not in chunk[:HEAD_BYTES]:
            return 0
        widths = Counter(len(row.cells) for row in head_rows(chunk, separator) if len(row.cells) > 1)
        return max(widths.values(), default=0)

    return max(SEPARATORS, key=regularity)


def _quoted_ends(chunk: bytes, quotes: Array, separator: str) -> int:
    """Where the chunk's last whole record ends, or -1 if its quotes are not all where CSV puts them."""
    if not len(quotes):
        return len(chunk)
    data = np.frombuffer(chunk, np.uint8)
    edges = np.zeros(256, bool)
    edges[list(b'"\r\n' + separator.encode())] = True
    opening, closing = quotes[::2], quotes[1::2]
    if not (edges[data[opening[opening > 0] - 1]].all() and edges[data[closing[closing < len(data) - 1] + 1]].all()):
        return -1
    end = len(chunk)
    while end and (before := int(np.searchsorted(quotes, end))) % 2:
        end = chunk.rfind(b"\n", 0, quotes[before - 1]) + 1
    return end


def _suspect_rows(data: bytes, quotes: Array, separator: str, width: int) -> Array:
    """The rows of several lines whose quotes enclose just enough separators to give each line the table's width."""
    feeds, separators = (counts_before(data, byte, quotes) for byte in (b"\n", separator.encode()))
    quoted_feeds, quoted_separators = feeds[1::2] - feeds[::2], separators[1::2] - separators[::2]
    rows = feeds[1::2] - np.cumsum(quoted_feeds)  # of each pair of quotes
    excess = np.bincount(rows, quoted_separators - (width - 1) * quoted_feeds)
    spanning = rows[quoted_feeds > 0]
    return np.unique(spanning[excess[spanning] == 0])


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
            fault = "not UTF-8 (see --encoding)"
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
        for cells, lines, opens_stray_quote in _records(_lines(chunks), self.separator):
            if opens_stray_quote and self.separator != "\t":  # most TSV is written without quoting
                message = f"{self.name}, line {self.line}: a quote isn't closed in its row, so it was read as text"
                warn(message, DamageWarning)
            rows.append(self.row(cells, text := "".join(lines)))
            self.line, size = self.line + len(lines), size + len(text) + 16 * len(schema)
            if size > 4 * MB:
                yield pl.DataFrame(rows, schema=schema, orient="row")
                rows, size = [], 0
        yield pl.DataFrame(rows, schema=schema, orient="row")

    def has_swallowed_rows(self, frame: pl.DataFrame, data: bytes, quotes: Array) -> bool:
        """Few rows need a closer look: suspects in which a separator has no blank after it."""
        suspects = frame[_suspect_rows(data, quotes, self.separator, frame.width)]
        is_tight = pl.any_horizontal(pl.all().str.contains(re.escape(self.separator) + "[^ ]"))
        return any(_swallows_rows(row, self.separator) for row in suspects.filter(is_tight).iter_rows())

    def frames(self, chunks: Iterator[bytes]) -> Iterator[pl.DataFrame]:
        schema = dict.fromkeys(self.names, pl.String)
        separator = self.separator if len(schema) > 1 else NO_SEPARATOR
        rest = b""
        for chunk in chunks:
            rest += chunk
            quotes = positions(rest, b'"')
            end = _quoted_ends(rest, quotes, separator)
            if end < 0 or len(rest) > LONGEST_LINE or (b"\n" not in rest and b"\r" in rest):
                break
            whole = rest[:end]
            try:
                frame = pl.read_csv(whole, has_header=False, separator=separator, schema=schema, raise_if_empty=False)
            except pl.exceptions.PolarsError:
                break
            lines = count(whole, b"\n")
            may_swallow = frame.width > 1 and len(frame) < lines + (not whole.endswith(b"\n"))
            if may_swallow and self.has_swallowed_rows(frame, whole, quotes[quotes < end]):
                break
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
    skip, names = find([row.cells for row in head])
    skipped = [line for row in head[:skip] for line in row.lines]
    first = first[len("".join(skipped).encode("utf-8", "surrogateescape")) :]
    names = [name.encode("utf-8", "replace").decode() for name in names]
    table = _Table(name, separator, distinct(names), len(skipped) + 1 + bool(hint), tally)
    return data_rows(table.frames(chain([first], chunks)), tally)
