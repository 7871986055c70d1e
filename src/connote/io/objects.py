"""Python's texts, records and tables as polars frames, and results as pandas frames."""

import reprlib
import sys
from collections.abc import Iterable, Iterator, Mapping, Sized
from itertools import chain, islice
from typing import Any

import numpy as np
import polars as pl

from connote.errors import ConnoteError
from connote.io.rows import distinct
from connote.io.unpacking import by_record, flattened

ROWS = 1 << 16
SEVERAL = (list, tuple, set, dict, np.ndarray)


def is_pandas(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.Series | pandas.DataFrame)


def as_text(value: Any) -> str | None:
    """One cell as valid text, or None for any kind of missing value."""
    if isinstance(value, bytes):
        return value.decode("utf-8", "replace")
    if isinstance(value, str):
        return value.encode("utf-8", "replace").decode()
    if isinstance(value, SEVERAL):
        return str(value.tolist() if isinstance(value, np.ndarray) else value)
    is_missing = value is None or type(value).__name__ in ("NAType", "NaTType") or (value != value) is True
    return None if is_missing or (isinstance(value, np.generic) and value != value) else str(value)


def _column(name: str, values: list[Any]) -> pl.Series:
    """A column of text. One that holds lists or arrays becomes one of lists, which can never be the posts."""
    try:
        return pl.Series(name, values, dtype=pl.String)
    except (TypeError, ValueError):
        if not any(isinstance(value, SEVERAL) for value in values):
            return pl.Series(name, [as_text(value) for value in values], dtype=pl.String)
    items = (value if isinstance(value, list | tuple | set) else np.ravel(value) for value in values)
    return pl.Series(name, [[as_text(item) for item in some] for some in items], dtype=pl.List(pl.String))


def _from_pandas(name: str, column: Any) -> pl.Series:
    if hasattr(column.array, "__arrow_c_stream__") or hasattr(column.array, "_pa_array"):
        return pl.Series(name, column)
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iufb":
        return pl.Series(name, column.to_numpy(), nan_to_null=True)
    if isinstance(column.dtype, np.dtype) and column.dtype.kind == "M":
        return pl.Series(name, column.to_numpy().astype("datetime64[us]"))
    return _column(name, column.tolist())


def table_of(posts: Any) -> pl.DataFrame | None:
    """A pandas, polars or Arrow table or column as a polars table."""
    if isinstance(posts, pl.LazyFrame):
        return posts.collect()
    if is_pandas(posts) and posts.ndim == 2:
        names = distinct([str(name) for name in posts.columns])
        return pl.DataFrame([_from_pandas(name, posts.iloc[:, k]) for k, name in enumerate(names)])
    if type(posts).__module__.startswith("pandas") and hasattr(posts, "array"):  # a column or an index
        posts = _from_pandas("text", posts)
    elif not isinstance(posts, pl.DataFrame) and any(hasattr(posts, f"__arrow_c_{k}__") for k in ("stream", "array")):
        posts = pl.Series(posts)
    if isinstance(posts, pl.Series):
        return posts.struct.unnest() if posts.dtype == pl.Struct else posts.to_frame("text")
    return posts if isinstance(posts, pl.DataFrame) else None


def from_items(items: Iterator[Any]) -> Iterator[pl.DataFrame]:
    """Texts, records, or the chunks of a table."""
    start = list(islice(items, 1))
    items = chain(start, items)
    if start and table_of(start[0]) is not None:
        yield from (table for table in map(table_of, items) if table is not None)
    while some := list(islice(items, ROWS)):
        if isinstance(next((item for item in some if item is not None), None), dict):
            records = [dict(flattened(item)) if isinstance(item, dict) else {} for item in some]
            names = dict.fromkeys(chain.from_iterable(records))
            yield pl.DataFrame([_column(name, [record.get(name) for record in records]) for name in names])
        elif (texts := _column("text", some)).dtype == pl.String:
            yield texts.to_frame()
        else:
            first = next(item for item in some if isinstance(item, SEVERAL))
            raise ConnoteError(f"a post must be one text, not {reprlib.repr(first)}; for several columns pass a table")


def from_dict(posts: dict[Any, Any]) -> Iterator[pl.DataFrame]:
    """Columns by their names, any layout of pandas' `to_dict`, or one record."""
    is_columns = all(isinstance(cells, Sized) and not isinstance(cells, str | Mapping) for cells in posts.values())
    if not is_columns or {"columns", "data"} <= posts.keys():
        records = by_record(posts)
        return from_items(iter(records if isinstance(records, list) else [records]))
    if len({len(cells) for cells in posts.values()}) > 1:
        raise ConnoteError(f"the columns {', '.join(map(str, posts))} differ in length")
    return iter([pl.DataFrame([_column(str(name), list(cells)) for name, cells in posts.items()])])


def one_column(values: Any, name: str) -> pl.Series:
    """A list, an array, a column or a table of one. `name` says what it holds, in the plural."""
    table = table_of(values)
    if isinstance(values, str | bytes | Mapping) or (table is None and not isinstance(values, Iterable)):
        raise ConnoteError(f"expected a list or column of {name}, not {type(values).__name__}")
    width: tuple[int, ...] = getattr(values if table is None else table, "shape", ())[1:]
    if width and width != (1,):
        raise ConnoteError(f"expected one column of {name}, not {width[0]}; pick one")
    return _column(name, list(values[:, 0] if width else values)) if table is None else table.to_series()


def labelled_table(texts: Any, labels: Any) -> pl.DataFrame:
    """Two columns, matched by position."""
    text, label = one_column(texts, "texts"), one_column(labels, "labels")
    if len(text) != len(label):
        raise ConnoteError(f"there are {len(text):,} texts and {len(label):,} labels; give each text one, or None")
    return pl.DataFrame({"text": text, "label": label})


def to_pandas(frame: pl.DataFrame, index: Any = None) -> Any:
    """Needs no pyarrow, unlike polars' own method."""
    import pandas

    def converted(column: pl.Series) -> Any:
        if column.dtype.is_nested():
            return pandas.Series(column.to_list(), dtype=object)
        values = pandas.Series(column.to_numpy())
        zone = getattr(column.dtype, "time_zone", None)
        return values.dt.tz_localize("UTC").dt.tz_convert(zone) if zone else values

    table = pandas.DataFrame({column.name: converted(column) for column in frame})
    return table if index is None else table.set_axis(index)
