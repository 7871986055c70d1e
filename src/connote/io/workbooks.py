"""One sheet of an xlsx workbook, as a frame of text under the right header."""

import io
import zipfile

import polars as pl

from connote.errors import ConnoteError
from connote.io.rows import HEAD_ROWS, FindHeader, data_rows, distinct
from connote.io.tally import LARGEST_DOCUMENT, MB, Tally

FILLED_CELL = r'<(?:\w+:)?c\s[^>]*?\br="[A-Z]+\d+"(?:[^>]*[^/>])?>'
# The reader makes room for every cell between the filled ones, at about 50 bytes each.
HARMLESS_AREA, SPARSEST = 5_000_000, 50


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return any(part.startswith("xl/") for part in archive.namelist())


def _refuse_distant_cells(sheet: bytes, name: str) -> None:
    tags = pl.Series([sheet.decode("utf-8", "replace")]).str.extract_all(FILLED_CELL).explode().drop_nulls()
    if tags.is_empty():
        return
    letters, digits = tags.str.extract_groups(r'\br="([A-Z]+)(\d+)"').struct.unnest()
    last_column = max(letters.unique(), key=lambda column: (len(column), column))
    columns = sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(last_column)))
    rows = int(digits.cast(pl.Float64).to_numpy().max())
    if rows * columns > max(HARMLESS_AREA, SPARSEST * len(tags)):
        raise ConnoteError(
            f"{name} has {len(tags):,} cells spread as far as row {rows:,} and column {last_column}; "
            "delete the stray cells that lie far from the table"
        )


def _check_size(data: bytes, name: str) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if not is_workbook(archive):
            raise ConnoteError(f"{name} is a zip archive and no workbook; unpack it first")
        if sum(part.file_size for part in archive.infolist()) > LARGEST_DOCUMENT:
            raise ConnoteError(f"{name} unpacks to over the limit of {LARGEST_DOCUMENT // MB} MB; save it as CSV")
        for part in archive.namelist():
            if part.startswith("xl/worksheets/") and part.endswith(".xml"):
                _refuse_distant_cells(archive.read(part), name)


def read_workbook(data: bytes, find: FindHeader, sheet: str | None, name: str, tally: Tally) -> pl.DataFrame:
    import fastexcel

    try:
        _check_size(data, name)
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
    return next(data_rows([frame], tally))
