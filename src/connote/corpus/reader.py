"""The one path from any input to batches of posts."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np
import polars as pl

from connote.corpus import streams
from connote.corpus.columns import (
    KNOWN_NAMES,
    SENTIMENT140,
    TEXT_NAMES,
    Columns,
    checked_header,
    choose_columns,
    header_of,
    plain,
)
from connote.corpus.dates import Dates
from connote.corpus.delimited import head_rows, read_delimited, read_workbook, separator_of
from connote.corpus.labels import Scale, parse_labels, resolved, settle
from connote.corpus.records import looks_like_json, read_json
from connote.corpus.sources import ROWS, Source, sources_of
from connote.corpus.tally import LONGEST_POST, MB, SKIPPED, Tally
from connote.corpus.writing import unescaped
from connote.errors import ConnoteError
from connote.settings import Reading

BATCH_BYTES = 2 * MB
POST_OVERHEAD = 32
KEPT = "kept:"
NOT_TEXT = (b"\xd0\xcf\x11\xe0", b"%PDF", b"\x89PNG", b"\xff\xd8\xff")  # old Office files, PDF, PNG, JPEG


@dataclass(frozen=True)
class Batch:
    source: str
    # `row` and `text`, and where asked for and present `label`, `rating`, `time`, `id` and "kept:NAME"
    posts: pl.DataFrame
    is_first: bool = False  # of its source


@dataclass(frozen=True)
class Request:
    """What to read besides the text. What isn't asked for can't cause an error."""

    reading: Reading
    labels: bool = False
    times: bool = False
    keep: tuple[str, ...] = ()


class _SourceReader:
    def __init__(self, source: Source, request: Request, tally: Tally) -> None:
        self.name = "standard input" if source.name == streams.STDIN else source.name
        self.source, self.request, self.reading, self.tally = source, request, request.reading, tally
        self.columns: Columns | None = None
        self.dates = Dates(request.reading.date_order, self.name)
        self.path = source.path or source.name
        self.escaped = self.is_dump = False

    def settled(self, sample: pl.DataFrame) -> Columns:
        wants = self.request
        self.columns = self.columns or choose_columns(
            sample, self.reading, self.name, labels=wants.labels, times=wants.times, keep=wants.keep
        )
        return self.columns

    def choose(self, sample: pl.DataFrame) -> list[str]:
        return self.settled(sample).needed

    def parquet(self, source: str | bytes) -> Iterator[pl.DataFrame]:
        try:
            scan = pl.scan_parquet(source, glob=False, hive_partitioning=False)
            sample = scan.head(500).collect()
            wanted = set(self.choose(sample)).intersection(sample.columns)
            yield from scan.select(sorted(wanted)).slice(*self.source.rows).collect_batches(chunk_size=ROWS)
        except pl.exceptions.PolarsError as error:
            raise ConnoteError(f"{self.name} is not a whole Parquet file: {str(error).splitlines()[0]}") from error

    def is_table(self, start: bytes) -> bool:
        """Whether a file whose name doesn't say so is a table, and not a post a line."""
        wanted = {plain(self.reading.text_column)} if self.reading.text_column else TEXT_NAMES
        rows = head_rows(start, separator := separator_of(start))
        skip, names = header_of([cells for cells, _ in rows], self.reading)
        widths = [len(cells) for cells, _ in rows[skip:] if cells]
        regular = len(names) > 1 and widths.count(len(names)) >= 0.9 * len(widths)
        if wanted.intersection(map(plain, names)) and skip:
            return regular or skip == 1 or len(KNOWN_NAMES.intersection(map(plain, names))) > 1
        # In prose a blank follows the comma.
        is_prose = len(rows) < 2 or f"{separator} " in re.sub('"[^"]*"', "", "".join(rows[0][1]))
        return names == SENTIMENT140 or (regular and not is_prose)

    def lines(self, chunks: Iterator[bytes]) -> Iterator[pl.DataFrame]:
        for chunk in chunks:
            try:
                text = pl.Series("text", [chunk]).cast(pl.String).str.replace_all("\r\n?", "\n")
            except pl.exceptions.PolarsError as error:
                raise ConnoteError(f"{self.name} is not all in one encoding; try --encoding") from error
            yield text.str.strip_suffix("\n").str.split("\n").explode().to_frame()

    def file(self, stream: io.BufferedReader) -> Iterator[pl.DataFrame]:
        path, kind, magic = self.path, streams.extension(self.source.name), stream.peek(4)[:4]
        find = partial(checked_header, reading=self.reading, source=self.name)
        if magic == b"PAR1" or kind == "parquet":
            direct = self.source.is_file and stream.seekable() and isinstance(stream.raw, io.FileIO)
            yield from self.parquet(path if direct else streams.whole(streams.pieces_of(stream), self.name))
            return
        if magic.startswith(NOT_TEXT):
            raise ConnoteError(f"{self.name} is not a text file; save it as CSV or xlsx")
        if magic == b"PK\x03\x04" or kind == "xlsx":
            data = streams.whole(streams.pieces_of(stream), self.name)
            yield read_workbook(data, find, self.reading.sheet, self.name, self.tally)
            return
        pieces = streams.as_utf8(stream, self.name, self.reading.encoding)
        first = next(pieces, b"")
        pieces = chain([first], pieces)
        if not re.search(rb"\S", first):
            return
        if first.count(b"\0", 0, 4096) > 8 and not looks_like_json(first):
            raise ConnoteError(f"{self.name} is not a text file; save it as CSV or xlsx, or name its --encoding")
        if looks_like_json(first) or kind in ("json", "jsonl", "ndjson"):
            self.is_dump = True
            yield from read_json(pieces, self.choose, self.name, self.tally)
        elif kind in ("csv", "tsv", "tab") or self.is_table(first):
            self.escaped = True
            yield from read_delimited(streams.whole_lines(pieces, self.name), find, self.name, self.tally)
        else:
            yield from self.lines(streams.whole_lines(pieces, self.name))

    def frames(self) -> Iterator[pl.DataFrame]:
        if self.source.frames is not None:
            yield from self.source.frames
        else:
            with streams.opened(self.path) as stream:
                yield from self.file(stream)

    def cells(self, column: pl.Series) -> pl.Series:
        return unescaped(column) if self.escaped else column

    def posts(self, frame: pl.DataFrame, first_row: int) -> pl.DataFrame:
        columns = self.settled(frame)
        if absent := set(columns.needed).difference(frame.columns):
            frame = frame.with_columns(pl.lit(None, pl.String).alias(name) for name in absent)
        source = frame.select(columns.text).to_series()
        if source.dtype.is_nested() or source.dtype == pl.Object:
            raise ConnoteError(f"{self.name}: the column {source.name!r} holds no text; choose with --text-column")
        out = {"row": pl.Series(np.arange(first_row, first_row + len(frame), dtype=np.int64))}
        out["text"] = self.cells((source.fill_nan(None) if source.dtype.is_float() else source).cast(pl.String))
        if columns.id:
            out["id"] = self.cells(frame[columns.id])
        if columns.label:
            out["label"], out["rating"] = parse_labels(frame[columns.label], self.reading.label_values, self.name)
        if columns.times:
            written = frame.select(pl.coalesce(columns.times)).to_series()
            out["time"] = self.dates.parse(written)
            self.tally.notes["dates that could not be read"] += out["time"].null_count() - written.null_count()
        for name, column in zip(self.request.keep, columns.keep, strict=True):
            out[KEPT + name] = self.cells(frame[column])
        posts = pl.DataFrame(out)
        if SKIPPED in frame.columns:
            posts = posts.filter(~frame[SKIPPED])
        if columns.platform and self.is_dump:  # a table's rows all stay, so that scores line up with it
            self.tally.drop("not a post", posts["text"].null_count())
            posts = posts.drop_nulls("text")
        return posts

    def batches(self) -> Iterator[Batch]:
        row = self.source.rows[0]
        is_first, earlier = row == 0, self.tally.dropped["damaged"]
        for frame in self.frames():
            if frame.is_empty():
                continue
            try:
                posts = self.posts(frame, row)
            except pl.exceptions.PolarsError as error:  # such as lists for labels, or bytes that are no text
                raise ConnoteError(
                    f"{self.name} has a column of the wrong type: {str(error).splitlines()[0]}"
                ) from error
            row += len(frame)
            self.tally.read += len(posts)
            sizes = posts["text"].str.len_bytes().fill_null(0).to_numpy()
            if sizes.max(initial=0) > LONGEST_POST:
                raise ConnoteError(
                    f"{self.name}: the post in row {posts['row'][int(sizes.argmax())]} is over the limit of "
                    f"{LONGEST_POST // MB} MB; split it"
                )
            ends = np.cumsum(sizes + POST_OVERHEAD, dtype=np.int64)
            total = int(ends[-1]) if len(ends) else 0
            cuts = np.searchsorted(ends, np.linspace(0, total, max(1, round(total / BATCH_BYTES)) + 1), side="right")
            for start, end in zip(cuts[:-1].tolist(), cuts[1:].tolist(), strict=True):
                if end > start:
                    yield Batch(self.source.name, posts.slice(start, end - start), is_first)
                    is_first = False
        if 2 * (damaged := self.tally.dropped["damaged"] - earlier) > row:
            raise ConnoteError(
                f"{self.name} is mostly damaged: {damaged:,} of {row:,} records can't be read ({self.tally.damage[-1]})"
            )


def read_batches(sources: list[Source], request: Request, tally: Tally) -> Iterator[Batch]:
    for source in sources:
        yield from source.batches or _SourceReader(source, request, tally).batches()


def peek(sources: list[Source], request: Request, files: int) -> list[Batch]:
    """The first batch of a few of the sources that can be read twice."""
    chosen = [source for source in sources if source.is_file or isinstance(source.frames, list)]
    chosen = chosen[:: -(-len(chosen) // files)] if chosen else []
    return [batch for source in chosen for batch in islice(read_batches([source], request, Tally()), 1)]


def read_posts(posts: Any, request: Request, tally: Tally) -> pl.DataFrame:
    """All posts at once, with `row`, `text`, `label` and `time`."""
    schema = {"row": pl.Int64, "text": pl.String, "label": pl.Float32, "rating": pl.Float32, "time": pl.Int64}
    empty, scales = pl.DataFrame(schema=schema), defaultdict[str, Scale](Scale)
    tables = []
    for batch in read_batches(sources_of(posts), request, tally):
        tables.append((batch.source, pl.concat([empty, batch.posts], how="diagonal").select(*schema)))
        scales[batch.source].see(tables[-1][1]["rating"].to_numpy())
    ends = settle(scales)
    labelled = (
        table.with_columns(label=resolved(table["label"].to_numpy(), table["rating"].to_numpy(), ends.get(source)))
        for source, table in tables
    )
    return pl.concat([empty, *labelled]).drop("rating").with_columns(pl.col("label").fill_nan(None))
