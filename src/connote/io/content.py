"""What a column holds, judged by a sample of its cells."""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterable

import polars as pl

from connote.io.labels import CLASS_NAMES, MISSING, NUMBER, canonical, listed_in
from connote.poles import Classes, plain_name

Cells = list[str]  # some of a column's filled cells
Sample = dict[str, Cells]
SAMPLE_CELLS, CELL_LETTERS = 200, 200
NESTED = ["[]"]  # the cells of a column of lists or records

_MONTH_OR_DAY = r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)[a-z]*"
NOT_WRITING = re.compile(
    rf"""
    (?=.*\d)(?:[\d\W]|{_MONTH_OR_DAY}|[ap]m|utc|gmt|st|nd|rd|th|at|[tz])*+  # a number or a date
    | [!-~]*\d[!-~]* | \S+://\S+ | \S+@\S+                                  # an id, a link or an address
    | \[\s*(?:\]|\{{.*|["'].*["']\s*[,\]].*|[\d.-]+\s*,.*)                  # a list
    | \{{\s*(?:\}}|["'][^"']*["']\s*:.*)                                     # a record
    | true | false | yes | no | n/a | -
    """,
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
# In scripts without spaces, about two characters make a word.
WORD = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]{1,2}|[^\W\d_]\S*")
SHORT_SENTENCE, SENTENCE = 3, 5  # words


def sample_of(columns: Iterable[pl.Series]) -> Sample:
    """Cells from all over each column, since a file can be sorted by any column."""

    def cells(column: pl.Series) -> Cells:
        if column.dtype == pl.List(pl.String):  # such as one label in a list
            column = column.list.first()
            return [f'["{cell}"]' for cell in cells(column)]
        if column.dtype.is_nested() or column.dtype == pl.Object:
            return NESTED
        if len(column) > SAMPLE_CELLS:
            column = column.filter(column != "") if column.dtype == pl.String else column.drop_nulls()
            column = column.gather_every(len(column) // SAMPLE_CELLS + 1)
        values = [value for value in column.to_list() if value is not None]
        texts = (value.decode("utf-8", "replace") if isinstance(value, bytes) else str(value) for value in values)
        return [text.strip()[:CELL_LETTERS] for text in texts if text.strip() and text != "nan"]

    return {column.name: cells(column) for column in columns}


def _share(cells: Cells, test: Callable[[str], object]) -> float:
    return sum(count for cell, count in Counter(cells).items() if test(cell)) / max(1, len(cells))


def holds_writing(cells: Cells) -> bool:
    """Words or emoji, as opposed to numbers, dates, links, flags and labels."""
    return _share(cells, lambda cell: not NOT_WRITING.fullmatch(cell) and cell.lower() not in CLASS_NAMES) >= 0.25


def _words(cell: str) -> int:
    return 0 if NOT_WRITING.fullmatch(cell) else len(WORD.findall(cell))


def sentence_share(cells: Cells) -> float:
    """Of the cells that don't recur, as a status or a product's title does. A name in capitals is no short sentence."""
    counts = Counter(cells)
    return _share(
        cells, lambda cell: counts[cell] == 1 and _words(cell) >= (SENTENCE if cell.istitle() else SHORT_SENTENCE)
    )


def holds_long_cells(cells: Cells) -> bool:
    return any(_words(cell) >= SENTENCE for cell in set(cells))


def _labels(cells: Cells) -> Cells:
    spelled = {cell: canonical(cell) for cell in set(cells)}
    return [spelled[cell] for cell in cells if spelled[cell] not in MISSING]


def class_share(cells: Cells) -> float:
    return _share(_labels(cells), lambda cell: cell in CLASS_NAMES)


def names_poles(cells: Cells, classes: Classes) -> bool:
    """A one-sided dimension may be one class of many."""
    poles = {plain_name(classes.negative), plain_name(classes.positive)}
    labels = _labels(cells)
    if not any(poles.intersection(listed_in(label)) for label in set(labels)):
        return False
    return (
        not holds_long_cells(cells) if classes.is_one_sided else _share(labels, {*poles, "neutral"}.__contains__) >= 0.5
    )


def holds_only(cells: Cells, values: Container[str]) -> bool:
    """Or next to nothing else."""
    return _share(_labels(cells), values.__contains__) >= 0.8


def holds_labels(cells: Cells, meanings: dict[str, float | None]) -> bool:
    return _share(_labels(cells), lambda cell: cell in meanings or re.fullmatch(NUMBER, cell)) >= 0.5


def whole_numbers(cells: Cells) -> set[int]:
    """The column's values, if they are all small whole numbers."""
    values = set(_labels(cells))
    return set(map(int, values)) if all(re.fullmatch(r"-?\d\d?", value) for value in values) else set()
