"""Whatever was passed as posts, as a list of files and tables."""

import glob
import io
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import polars as pl

from connote.errors import ConnoteError, warn
from connote.io.folders import File, files, is_named_as_data
from connote.io.labels import LabelValues, label_values_of
from connote.io.objects import from_dict, from_items, is_pandas, table_of, to_pandas
from connote.io.streams import extension
from connote.poles import Classes
from connote.settings import Reading


@dataclass(frozen=True)
class Source:
    name: str
    file: File | None = None
    frames: Iterable[pl.DataFrame] | None = None  # of what is no file
    batches: Iterable[Any] | None = None  # of a source that can be read only once, and has been begun
    rows: tuple[int, int | None] = (0, None)  # the first row and the number of rows to read of a Parquet file
    own_label_values: str | None = None  # in place of the user's
    indexes: list[Any] = field(default_factory=list)  # of the pandas tables that were read

    @property
    def can_be_reread(self) -> bool:
        return self.is_file or isinstance(self.frames, list)

    @property
    def is_file(self) -> bool:
        """Whether it can be read again and from elsewhere, unlike a table or a pipe."""
        return self.file is not None and self.batches is None and os.path.isfile(self.file.path)

    def label_values(self, reading: Reading, classes: Classes) -> LabelValues:
        return label_values_of(self.own_label_values or reading.label_values, classes)


def paths_of(sources: list[Source]) -> list[str]:
    return [source.file.path for source in sources if source.file]


def _could_be_path(item: Any) -> bool:
    if not isinstance(item, str) or "://" in item:
        return isinstance(item, os.PathLike)
    is_named = is_named_as_data(item)
    return (is_named and not re.search(r"\s", item)) or (
        (is_named or bool(re.search(r"\w[/\\]", item))) and _exists(item)
    )


def _exists(item: Any) -> bool:
    """A string in a list is a post, such as "node.js", unless it leads to a file."""
    if not isinstance(item, str):
        return True
    path = os.path.expanduser(item)
    return os.path.exists(path) or (is_named_as_data(path) and any(glob.iglob(path, recursive=True)))


def _lists_sources(items: list[Any] | tuple[Any, ...]) -> bool:
    if not all(_could_be_path(item) or table_of(item) is not None for item in items):
        return False
    if any(map(_exists, items)):
        return True
    if extension(items[0]) != "js":  # posts about software are often just "node.js"
        warn(f"there is no file {items[0][:100]!r}, so it was read as a post")
    return False


def _streamed(items: Iterable[Any]) -> Source:
    indexes: list[Any] = []

    def noted() -> Iterator[Any]:
        for item in items:
            indexes.extend([item.index] if is_pandas(item) else [])
            yield item

    is_sequence = hasattr(items, "__len__")  # which is no reader of a table's chunks, and may be long
    return Source("the texts", frames=from_items(iter(items) if is_sequence else noted()), indexes=indexes)


def sources_of(posts: Any) -> list[Source]:
    if isinstance(posts, Source):
        return [posts]
    if isinstance(posts, str | os.PathLike):
        return [Source(file.name, file) for file in files(os.fspath(posts))]
    if (table := table_of(posts)) is not None:
        return [Source("the table", frames=[table], indexes=[posts.index] if is_pandas(posts) else [])]
    if isinstance(posts, dict):
        return [Source("the table", frames=list(from_dict(posts)))]
    if isinstance(posts, list | tuple) and posts:
        if all(isinstance(item, Source) for item in posts):
            return list(posts)
        if _lists_sources(posts):
            found = sources_in(posts)
            return [source if source.file else replace(source, name=f"table {k}") for k, source in enumerate(found, 1)]
    if not isinstance(posts, Iterable) or isinstance(posts, bytes | io.IOBase):
        raise ConnoteError(f"can't read posts from {type(posts).__name__}; pass a path, a list of texts or a table")
    return [_streamed(posts)]


def sources_in(items: Iterable[Any]) -> list[Source]:
    """The sources of several inputs, each of any kind."""
    return [source for item in items for source in sources_of(item)]


def like_input(frame: pl.DataFrame, sources: list[Source]) -> Any:
    """A result with a row for each post: for pandas input a pandas frame with the caller's index, else as it is."""
    if not sources or not all(source.indexes for source in sources):
        return frame
    first, *others = (index for source in sources for index in source.indexes)
    return to_pandas(frame, first.append(others) if others else first)
