"""The header of a table of posts, also where its names are unknown or it has none."""

import re

from connote.corpus.columns import KNOWN_NAMES, TEXT_NAMES
from connote.corpus.delimited import head_rows, separator_of
from connote.corpus.rows import (
    Header,
    Rows,
    filled_cells,
    first_full_row,
    is_value,
    named_header,
    plain,
    unnamed,
    width,
)
from connote.errors import ConnoteError

SENTIMENT140 = ["label", "id", "created_at", "query", "user", "text"]
A_POST_A_LINE = Header(0, unnamed([]))
LONGEST_NAME = 3  # words


def _is_regular(rows: Rows, columns: int) -> bool:
    widths = [len(row) for row in rows if width(row)]
    return columns > 1 and widths.count(columns) >= 0.9 * len(widths)


def _holds_names(rows: Rows, k: int) -> bool:
    """It has a known name, or a name over numbers or labels, or nothing that looks like data."""
    if KNOWN_NAMES.intersection(map(plain, rows[k])):
        return True
    for column, cell in enumerate(rows[k]):
        below = filled_cells(rows[k + 1 :], column)
        if cell.strip() and not is_value(cell) and len(below) > 1 and all(map(is_value, below)):
            return True
    return not any(is_value(cell) or len(cell.split()) > LONGEST_NAME for cell in rows[k])


def _named(rows: Rows, text_column: str | None) -> Header | None:
    return named_header(rows, {plain(text_column)} if text_column else TEXT_NAMES, KNOWN_NAMES)


def _guessed(rows: Rows) -> Header:
    if not any(map(width, rows)):
        return Header(len(rows), ["text"])
    row = rows[k := first_full_row(rows)]
    if len(row) == len(SENTIMENT140) and row[0] in ("0", "2", "4") and row[1].isdigit():
        return Header(k, SENTIMENT140)
    is_regular = _is_regular(rows[k + 1 :], len(row))
    is_wide = 2 * sum(width(other) > 1 for other in rows) >= sum(width(other) > 0 for other in rows)
    if len(row) > 1 and (is_regular or is_wide) and _holds_names(rows, k):
        return Header(k + 1, row)
    return Header(k, unnamed(rows)) if is_regular else A_POST_A_LINE


def header_of(rows: Rows, text_column: str | None, source: str) -> Header:
    """For what is known to be a table, where a short first cell of a lone column could be its name."""
    header = _named(rows, text_column) or _guessed(rows)
    first = ",".join(rows[0]).strip() if header == A_POST_A_LINE else ""
    if not text_column and re.fullmatch(r"\w+( \w+)?", first):
        if TEXT_NAMES.intersection(re.split(r"[ _]", first.lower())):
            return Header(1, [first])
        raise ConnoteError(
            f"{source}: {first[:40]!r} could be a header or a post; "
            f"choose with --text-column {first[:40]!r} or, for no header, --text-column column_1"
        )
    return header


def is_table(start: bytes, text_column: str | None) -> bool:
    """Whether a file whose name doesn't say so is a table, and not a post a line."""
    records = head_rows(start, separator := separator_of(start))
    rows = [record.cells for record in records]
    if header := _named(rows, text_column):
        names_several = len(KNOWN_NAMES.intersection(map(plain, header.names))) > 1
        return header.skip == 1 or names_several or _is_regular(rows[header.skip :], len(header.names))
    skip, names = _guessed(rows)
    # In prose a blank follows the comma.
    is_prose = len(rows) < 2 or f"{separator} " in re.sub('"[^"]*"', "", "".join(records[0].lines))
    return names == SENTIMENT140 or (_is_regular(rows[skip:], len(names)) and not is_prose)
