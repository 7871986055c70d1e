"""A table's rows as cells of text, and which of them are data."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import polars as pl

from connote.io.labels import CLASS_NAMES
from connote.io.tally import SKIPPED, Tally

Rows = list[list[str]]
HEAD_ROWS = 60  # that are read to find the header
FOOTER_ROWS = 20  # at most
TOTAL = r"(?i)((grand|sub) ?)?totals?|total g[ée]n[ée]ral|totaa?le?|sum(me)?|gesamt(ergebnis)?|итого?|всего"
NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
AMOUNT = r"[-−+]?\d[\d\s.,]*%?"


class Header(NamedTuple):
    skip: int  # the rows that come before the data
    names: list[str]


FindHeader = Callable[[Rows], Header]


def plain(name: str) -> str:
    """A column's name whatever its case and spacing."""
    return NOT_ALPHANUMERIC.sub("", name.lower())


def unnamed(rows: Rows) -> list[str]:
    return [f"column_{k + 1}" for k in range(max(map(len, rows), default=1))]


def distinct(names: list[str]) -> list[str]:
    names = [name.strip() or f"column_{k + 1}" for k, name in enumerate(names)]
    return [name if name not in names[:k] else f"{name}_{k + 1}" for k, name in enumerate(names)]


def width(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def is_value(cell: str) -> bool:
    """A label, or something that starts as a number or a date does."""
    return plain(cell) in CLASS_NAMES or bool(re.match(r"\s*-?\d", cell))


def _without_blank_rows(frame: pl.DataFrame, tally: Tally) -> pl.DataFrame:
    texts = [column for column in frame if column.name != SKIPPED]
    # The usual case, quickly: some column has no blank cell.
    if any(not column.has_nulls() and (len(texts) == 1 or str(column.min()) >= "!") for column in texts):
        return frame
    blank = ~frame[SKIPPED] if SKIPPED in frame.columns else pl.repeat(True, len(frame), eager=True)
    for column in texts:
        if len(texts) == 1:  # there, "" is how pandas writes an empty text
            blank &= column.is_null()
        else:
            blank &= (column.str.strip_chars_start().str.len_bytes() == 0).fill_null(True)
        if not blank.any():
            return frame
    tally.drop("blank row", int(blank.sum()))
    return frame.filter(~blank)


def _is_total(row: Iterable[object]) -> bool:
    """A capitalised "Total" and nothing but numbers. In lower case, it is more likely a word of a lexicon."""
    title, *others = [cell.strip() for cell in row if isinstance(cell, str) and cell.strip()] or [""]
    is_named = not title.islower() and re.fullmatch(TOTAL, title.rstrip(":"))
    return bool(is_named and others and all(re.fullmatch(AMOUNT, cell) for cell in others))


def data_rows(frames: Iterable[pl.DataFrame], tally: Tally) -> Iterator[pl.DataFrame]:
    """A table's frames without blank rows, and without the totals at its end."""
    last = None
    for frame in frames:
        if len(frame := _without_blank_rows(frame, tally)) or last is None:
            if last is not None:
                yield last
            last = frame
    if last is not None:
        footer = last.tail(FOOTER_ROWS)
        totals = [k for k, row in enumerate(footer.iter_rows(), len(last) - len(footer)) if _is_total(row)]
        tally.drop("total row", len(totals))
        yield last.filter(~pl.int_range(pl.len()).is_in(totals)) if totals else last
