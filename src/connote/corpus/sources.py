"""Whatever was passed as posts, as a list of files and tables."""

import glob
import io
import os
import re
from collections.abc import Iterable, Iterator, Sized
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from connote.corpus.delimited import distinct
from connote.corpus.records import flattened
from connote.corpus.streams import STDIN, extension
from connote.errors import ConnoteError

EXTENSIONS = ("csv", "tsv", "tab", "txt", "json", "jsonl", "ndjson", "js", "parquet", "xlsx")
COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
ROWS = 1 << 16


@dataclass(frozen=True)
class Source:
    name: str
    frames: Iterable[pl.DataFrame] | None = None  # None for a file
    batches: Iterable[Any] | None = None  # of a source that can be read only once, and has been begun
    path: str | None = None  # where another machine finds the file
    rows: tuple[int, int | None] = (0, None)  # the first row and the number of rows to read of a Parquet file

    @property
    def is_file(self) -> bool:
        """Whether it can be read again and from elsewhere, unlike a table or a pipe."""
        return self.frames is None and os.path.isfile(self.path or self.name)


def _is_data(path: Path) -> bool:
    named = extension(path.name) in EXTENSIONS or path.suffix in COMPRESSED
    return named and path.is_file() and not re.match(r"(?i)\.|~\$|(readme|licen[cs]e)\b|.*\.card\.json$", path.name)


def files(pattern: str) -> list[str]:
    """A file, the data files under a folder, or the matches of a glob."""
    path = os.path.expanduser(pattern)
    if os.path.isdir(path):
        inside = (file for file in Path(path).rglob("*") if _is_data(file))
        found = [str(file) for file in inside if not any(p.startswith(".") for p in file.relative_to(path).parts)]
        if not found:
            raise ConnoteError(f"{pattern} holds no files of posts ({', '.join(EXTENSIONS)})")
        return sorted(found)
    if pattern == STDIN or os.path.exists(path):
        return [path]
    if matches := sorted(glob.glob(path, recursive=True)):
        return list(dict.fromkeys(file for match in matches for file in files(match)))
    raise ConnoteError(f"{pattern[:200]}: no such file")


def _names_files(item: Any) -> bool:
    """In a list, a string is a post unless it is a path that exists, or a data file's name without blanks."""
    if not isinstance(item, str):
        return isinstance(item, os.PathLike)
    named = (extension(item) in EXTENSIONS or item.endswith(COMPRESSED)) and "://" not in item
    if named or re.search(r"\w[/\\]", item):
        return os.path.exists(item) or (named and not re.search(r"\s", item))
    return False


def _cell(value: Any) -> str | None:
    if isinstance(value, bytes):
        return value.decode("utf-8", "replace")
    if isinstance(value, str):
        return value.encode("utf-8", "replace").decode()
    missing = value is None or type(value).__name__ in ("NAType", "NaTType") or value != value
    return None if missing else str(value)


def _column(name: str, values: list[Any]) -> pl.Series:
    try:
        return pl.Series(name, values, dtype=pl.String)
    except (TypeError, ValueError):
        return pl.Series(name, [_cell(value) for value in values], dtype=pl.String)


def _from_items(items: Iterator[Any]) -> Iterator[pl.DataFrame]:
    """Texts, records, or the chunks of a table."""
    start = list(islice(items, 1))
    items = chain(start, items)
    if start and table_of(start[0]) is not None:
        yield from (table for table in map(table_of, items) if table is not None)
    while some := list(islice(items, ROWS)):
        kind = next((item for item in some if item is not None), None)
        if isinstance(kind, dict):
            records = [dict(flattened(item)) if isinstance(item, dict) else {} for item in some]
            names = dict.fromkeys(chain.from_iterable(records))
            yield pl.DataFrame([_column(name, [record.get(name) for record in records]) for name in names])
        elif isinstance(kind, list | tuple | np.ndarray):
            raise ConnoteError("posts must be texts or dicts, not lists; for several columns pass a table")
        else:
            yield _column("text", some).to_frame()


def _from_pandas(name: str, column: Any) -> pl.Series:
    if hasattr(column.array, "__arrow_c_stream__") or hasattr(column.array, "_pa_array"):
        return pl.Series(name, column)
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iufb":
        return pl.Series(name, column.to_numpy(), nan_to_null=True)
    return _column(name, column.tolist())


def _from_dict(columns: dict[Any, Any]) -> Iterator[pl.DataFrame]:
    if any(isinstance(cells, str) or not isinstance(cells, Sized) for cells in columns.values()):
        return _from_items(iter([columns]))
    if len({len(cells) for cells in columns.values()}) > 1:
        raise ConnoteError(f"the columns {', '.join(map(str, columns))} differ in length")
    return iter([pl.DataFrame([_column(str(name), list(cells)) for name, cells in columns.items()])])


def table_of(posts: Any) -> pl.DataFrame | None:
    """A pandas, polars or Arrow table or column as a polars table."""
    if isinstance(posts, pl.LazyFrame):
        return posts.collect()
    if type(posts).__module__.startswith("pandas") and hasattr(posts, "columns"):
        names = distinct([str(name) for name in posts.columns])
        return pl.DataFrame([_from_pandas(name, posts.iloc[:, k]) for k, name in enumerate(names)])
    if type(posts).__module__.startswith("pandas") and hasattr(posts, "array"):
        posts = _from_pandas("text", posts)
    elif not isinstance(posts, pl.DataFrame) and any(hasattr(posts, f"__arrow_c_{k}__") for k in ("stream", "array")):
        posts = pl.Series(posts)
    if isinstance(posts, pl.Series):
        return posts.struct.unnest() if posts.dtype == pl.Struct else posts.to_frame("text")
    return posts if isinstance(posts, pl.DataFrame) else None


def sources_of(posts: Any) -> list[Source]:
    if isinstance(posts, str | os.PathLike):
        return [Source(path) for path in files(os.fspath(posts))]
    if (table := table_of(posts)) is not None:
        return [Source("the table", [table])]
    if isinstance(posts, dict):
        return [Source("the table", list(_from_dict(posts)))]
    if isinstance(posts, list | tuple) and posts:
        if all(isinstance(item, Source) for item in posts):
            return list(posts)
        if all(_names_files(item) or table_of(item) is not None for item in posts):
            found = [source for item in posts for source in sources_of(item)]
            return [s if s.frames is None else Source(f"table {k + 1}", s.frames) for k, s in enumerate(found)]
    if not isinstance(posts, Iterable) or isinstance(posts, bytes | io.IOBase):
        raise ConnoteError(f"can't read posts from {type(posts).__name__}; pass a path, a list of texts or a table")
    return [Source("the texts", _from_items(iter(posts)))]


def sources_in(items: Iterable[Any]) -> list[Source]:
    """The sources of several inputs, each of any kind."""
    return [source for item in items for source in sources_of(item)]
