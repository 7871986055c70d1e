"""Tables out, in the format that the extension names. Text stays text in a spreadsheet."""

import io
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import IO, Any

import polars as pl

from connote.errors import ConnoteError
from connote.runtime.files import PathLike, atomic

FORMATS = ("csv", "tsv", "jsonl", "parquet", "xlsx")
# Text that already starts with apostrophes gets one more, so that unescaping is exact.
FORMULA = r"'*\s*[=+\-@\t\r]"
NEGATIVE_NUMBER = r"^-\d+(\.\d+)?$"
SHEET_ROWS, CELL_LETTERS = 1_048_575, 32_767
TEXT_WIDTH, CELL_WIDTH = 100, 20  # letters
Choices = Mapping[str, Sequence[str]]


def escaped(column: pl.Series) -> pl.Series:
    """
    >>> escaped(pl.Series(["=)", "'=)", "a=b", "-1.5"])).to_list()
    ["'=)", "''=)", 'a=b', '-1.5']
    """
    if str(column.min()) >= "A" and str(column.max()) < "~":  # the usual case, quickly: all start as words do
        return column
    risky = column.str.contains(f"^{FORMULA}")
    if not risky.any():
        return column
    return ("'" + column).zip_with(risky & ~column.str.contains(NEGATIVE_NUMBER), column).rename(column.name)


def unescaped(column: pl.Series) -> pl.Series:
    """
    >>> unescaped(pl.Series(["'=)", "'tis", None, "''=)"])).to_list()
    ['=)', "'tis", None, "'=)"]
    """
    is_quoted = (column >= "'") & (column < "(")  # several times faster than `starts_with`
    if not is_quoted.any():
        return column
    rows = is_quoted.arg_true()
    return column.clone().scatter(rows, column.gather(rows).str.replace(f"^'({FORMULA})", "$1"))


def format_of(path: PathLike, default: str | None = None) -> str:
    kind = {"ndjson": "jsonl", "tab": "tsv"}.get(suffix := Path(path).suffix.lower()[1:], suffix)
    if kind in FORMATS:
        return kind
    if default and kind in ("", "txt"):
        return default
    raise ConnoteError(f"{path}: can't tell the format from the name; end it in .{', .'.join(FORMATS)}")


def _flat(frame: pl.DataFrame) -> pl.DataFrame:
    """Lists, structs and durations as text, for the formats that have only cells."""
    return frame.with_columns(pl.selectors.duration().dt.to_string()).with_columns(
        pl.struct(v=name).struct.json_encode().str.slice(5).str.strip_suffix("}").alias(name)
        for name, dtype in frame.schema.items()
        if dtype.is_nested()
    )


def _write_text(frames: Iterable[pl.DataFrame], kind: str, file: IO[bytes]) -> None:
    for number, frame in enumerate(frames):
        written = io.BytesIO()  # so that a full disk or a closed pipe raises Python's own error
        if kind == "jsonl":
            frame.write_ndjson(written)
        else:
            texts = (pl.String, pl.Categorical, pl.Enum)
            safe = pl.DataFrame([escaped(c.cast(pl.String)) if c.dtype in texts else c for c in _flat(frame)])
            if not number:
                safe.columns = escaped(pl.Series(safe.columns)).to_list()
            safe.write_csv(written, include_header=not number, separator="," if kind == "csv" else "\t")
        file.write(written.getbuffer())


def _make_form(sheet: Any, columns: list[str], rows: int, choices: Choices) -> None:
    """For a sheet that a person fills in: a list to choose from in each open cell, and texts that can be read whole."""
    sheet.freeze_panes(1, 0)
    for number, name in enumerate(columns):
        sheet.set_column(number, number, TEXT_WIDTH if name == "text" else CELL_WIDTH)
        if name in choices:
            sheet.data_validation(1, number, rows, number, {"validate": "list", "source": list(choices[name])})


def _write_workbook(frames: Iterable[pl.DataFrame], path: Path, name: PathLike, choices: Choices) -> None:
    import xlsxwriter

    options = {"strings_to_formulas": False, "strings_to_urls": False, "nan_inf_to_errors": True}
    options |= {"constant_memory": True, "remove_timezone": True}
    try:
        with xlsxwriter.Workbook(path, {**options, "default_date_format": "yyyy-mm-dd hh:mm:ss"}) as book:
            sheet, row = book.add_worksheet(), 0
            wrapped = book.add_format({"text_wrap": True}) if choices else None
            # Without this, {=...} is a formula.
            sheet.add_write_handler(str, lambda to, row, column, text, _: to.write_string(row, column, text, wrapped))
            for frame in frames:
                # A spreadsheet keeps 15 digits of a number, and a post's id has 19.
                long = [c.name for c in frame if c.dtype.is_integer() and (c.abs() >= 10**15).any()]
                cells = _flat(frame).with_columns(pl.col(long).cast(pl.String)).iter_rows()
                for values in chain([] if row else [tuple(frame.columns)], cells):
                    if sheet.write_row(row, 0, values):
                        raise ConnoteError(
                            f"{name}: a sheet holds {SHEET_ROWS:,} rows and a cell {CELL_LETTERS:,} characters; "
                            "write CSV or Parquet instead"
                        )
                    row += 1
            if choices:
                _make_form(sheet, frame.columns, row - 1, choices)
    except xlsxwriter.exceptions.FileCreateError as error:
        raise ConnoteError(f"{name} could not be written: {error}") from error


def _write_parquet(frames: Iterator[pl.DataFrame], path: Path) -> None:
    from polars.io.plugins import register_io_source

    first, failures = next(frames), []

    def source(*_: object) -> Iterator[pl.DataFrame]:
        try:
            yield from chain([first], frames)
        except BaseException as error:  # polars would wrap it in an error of its own
            failures.append(error)

    try:
        register_io_source(source, schema=first.schema).sink_parquet(path)
    except pl.exceptions.ComputeError as error:
        raise OSError(str(error)) from error
    if failures:
        raise failures[0]


def write_frames(
    frames: Iterable[pl.DataFrame], path: PathLike | None, default: str = "csv", *, choices: Choices | None = None
) -> None:
    """Write one or more frames of one schema to a file, all or nothing; with no path, to standard output.

    In a workbook, the cells of a column that has `choices` offer them in a list.
    """
    if path is None or path == "-":
        _write_text(frames, default, sys.stdout.buffer)
        sys.stdout.buffer.flush()
        return
    kind = format_of(path, default)
    with atomic(path) as temporary:
        if kind == "xlsx":
            _write_workbook(frames, temporary, path, choices or {})
        elif kind == "parquet":
            _write_parquet(iter(frames), temporary)
        else:
            with temporary.open("wb") as file:
                _write_text(frames, kind, file)
