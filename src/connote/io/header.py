"""Find a table's header: by its names under any titles, and else by what its cells hold."""

import re

from connote.errors import ConnoteError
from connote.io.columns import KNOWN_NAMES, TEXT_NAMES
from connote.io.delimited import head_rows, separator_of
from connote.io.labels import CLASS_NAMES
from connote.io.rows import (
    Header,
    Rows,
    is_value,
    plain,
    unnamed,
    width,
)

SENTIMENT140 = ["label", "id", "created_at", "query", "user", "text"]
A_POST_A_LINE = Header(0, unnamed([]))
LONGEST_NAME = 3  # words
TITLE_ROWS = 20  # at most
MOSTLY = 0.9  # of a table's rows have its full width; the rest may be damaged


def _filled_cells(rows: Rows, column: int) -> list[str]:
    return [cells[column] for cells in rows if cells[column:] and cells[column].strip()]


def _named_header(rows: Rows, main_names: set[str], known_names: set[str]) -> Header | None:
    """The row that has one of `main_names`, and the most `known_names`. Only titles may stand above it."""

    def known(k: int) -> int:
        return len(known_names.intersection(map(plain, rows[k])))

    def is_data(k: int) -> bool:
        """As `term,negative` is among other entries."""
        labelled = (column for column, cell in enumerate(rows[k]) if plain(cell) in CLASS_NAMES)
        others = rows[:k] + rows[k + 1 :]
        return any(plain(cell) in CLASS_NAMES for column in labelled for cell in _filled_cells(others, column))

    def follows_titles(k: int) -> bool:
        if len(rows[k]) > 1:
            return all(width(row) < len(rows[k]) for row in rows[:k])
        return not k or not width(rows[k - 1]) or plain(rows[k][0]) == "text"  # or it is one item of a list

    named = [k for k, row in enumerate(rows[:TITLE_ROWS]) if main_names.intersection(map(plain, row))]
    best = max((k for k in named if not is_data(k)), key=known, default=None)
    if best is None or not (known(best) > 1 or follows_titles(best)):
        return None
    return Header(best + 1, rows[best])


def _first_full_row(rows: Rows) -> int:
    """Where the table starts, under any titles."""
    widths = sorted(filter(None, map(width, rows))) or [0]
    usual = widths[len(widths) // 2]
    enough = min(usual, usual // 2 + 2)  # a header may leave some columns unnamed
    return next((k for k, row in enumerate(rows) if width(row) >= enough), 0)


def _is_regular(rows: Rows, columns: int) -> bool:
    widths = [len(row) for row in rows if width(row)]
    return columns > 1 and widths.count(columns) >= MOSTLY * len(widths)


def _holds_names(rows: Rows, k: int) -> bool:
    """It has a known name, or a name over numbers or labels, or nothing that looks like data."""
    if KNOWN_NAMES.intersection(map(plain, rows[k])):
        return True
    for column, cell in enumerate(rows[k]):
        below = _filled_cells(rows[k + 1 :], column)
        if cell.strip() and not is_value(cell) and len(below) > 1 and all(map(is_value, below)):
            return True
    return not any(is_value(cell) or len(cell.split()) > LONGEST_NAME for cell in rows[k])


def _named(rows: Rows, text_column: str | None) -> Header | None:
    return _named_header(rows, {plain(text_column)} if text_column else TEXT_NAMES, KNOWN_NAMES)


def _guessed(rows: Rows) -> Header:
    if not any(map(width, rows)):
        return Header(len(rows), ["text"])
    row = rows[k := _first_full_row(rows)]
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


def word_table_header(rows: Rows, main_names: set[str], known_names: set[str]) -> Header:
    """Without one of `main_names`, the columns are numbered: entries look too much like names to guess."""
    titles = next((k for k, row in enumerate(rows) if width(row) > 1), 0)
    return _named_header(rows, main_names, known_names) or Header(titles, unnamed(rows))


def _has_field(rows: Rows, columns: int) -> bool:
    """Whether one column, in several rows, holds only values or single words that no blank sets off."""
    cells = ([row[column] for row in rows if len(row) == columns] for column in range(columns))
    return any(len(each) > 1 and all(is_value(cell) or " " not in cell for cell in each) for each in cells)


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
    if names == SENTIMENT140:
        return True
    if is_prose or not _is_regular(rows[skip:], len(names)):
        return False
    # A few posts may each hold a comma by chance. Then the lines above are no title, and every part is text.
    has_title = names == unnamed(rows) and any(map(width, rows[:skip]))
    return separator == "\t" or (not has_title and _has_field(rows[skip:], len(names)))
