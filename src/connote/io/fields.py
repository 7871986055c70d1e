"""Columns that the user names: fields inside a table's records, and cells that name a group, a writer or a target."""

from collections.abc import Iterator
from typing import Any, TypeVar

import polars as pl

from connote.errors import ConnoteError
from connote.io.columns import Request, is_asked_for
from connote.text.markup import composed

Table = TypeVar("Table", pl.DataFrame, pl.LazyFrame)


def _fields(path: str, column: pl.Expr, dtype: Any) -> Iterator[tuple[str, pl.Expr]]:
    for name, inner in dtype if dtype == pl.Struct else ():
        yield f"{path}.{name}", column.struct.field(name)
        yield from _fields(f"{path}.{name}", column.struct.field(name), inner)


def with_fields(table: Table, request: Request) -> Table:
    """With a column for each path that is asked for, such as user.location, as a JSON file has."""
    schema = table.collect_schema()
    fields = (each for name, dtype in schema.items() for each in _fields(name, pl.col(name), dtype))
    asked = [field.alias(path) for path, field in fields if path not in schema and is_asked_for(path, request)]
    return table.with_columns(asked) if asked else table


def as_names(cells: pl.Series, column: str) -> pl.Series:
    """As text, whichever format they were read from. A blank one is null.

    >>> as_names(pl.Series([1.0, 2.5, None]), "x").to_list(), as_names(pl.Series([" a", " "]), "x").to_list()
    (['1', '2.5', None], ['a', None])
    """
    if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary, pl.Duration):
        raise ConnoteError(f"the column {column!r} must hold one name or number for each post, not {cells.dtype}")
    if cells.dtype.is_float():  # pandas makes floats of whole numbers with gaps
        return cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    names = composed(cells.cast(pl.String)).str.strip_chars()
    return names.set(names == "", None)
