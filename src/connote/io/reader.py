"""The one path from any input to batches of posts."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice, pairwise
from typing import Any, cast

import numpy as np
import polars as pl

from connote.errors import ConnoteError
from connote.io import streams
from connote.io.columns import Columns, Request
from connote.io.content import Sample, sample_of
from connote.io.dates import Dates
from connote.io.delimited import read_delimited
from connote.io.fields import with_fields
from connote.io.folders import File
from connote.io.header import header_of, is_table
from connote.io.labels import parse_labels, resolved
from connote.io.long_tweets import with_whole_texts
from connote.io.objects import ROWS
from connote.io.records import looks_like_json, read_json
from connote.io.scales import Scale, settle
from connote.io.sources import Source, sources_of
from connote.io.tally import LONGEST_POST, MB, SKIPPED, Tally
from connote.io.workbooks import read_workbook
from connote.io.writing import unescaped

BATCH_BYTES = 2 * MB
POST_OVERHEAD = 32
PARQUET_SAMPLE = 2000
KEPT = "kept:"
NOT_TEXT = (b"\xd0\xcf\x11\xe0", b"%PDF", b"\x89PNG", b"\xff\xd8\xff")  # old Office files, PDF, PNG, JPEG


@dataclass(frozen=True)
class Batch:
    source: str
    # `row` and `text`, and where asked for and present `label`, `rating`, `time`, `id`, `author` and "kept:NAME"
    posts: pl.DataFrame
    is_first: bool = False  # of its source


class _SourceReader:
    def __init__(self, source: Source, request: Request, tally: Tally) -> None:
        self.name = "standard input" if source.name == streams.STDIN else source.name
        self.source, self.request, self.reading, self.tally = source, request, request.reading, tally
        self.columns = Columns(request, self.name)
        self.dates = Dates(request.reading.date_order, self.name)
        self.escaped = self.is_dump = False

    def choose(self, sample: Sample) -> list[str]:
        self.columns.see(sample)
        return self.columns.needed

    def parquet(self, source: str | bytes) -> Iterator[pl.DataFrame]:
        try:
            scan = with_fields(pl.scan_parquet(source, glob=False, hive_partitioning=False), self.request)
            self.columns.see(sample_of(scan.head(PARQUET_SAMPLE).collect()))
            self.columns.check_given()
            wanted = self.columns.sample.keys() & {*self.columns.needed, *self.columns.empty_so_far}
            yield from scan.select(sorted(wanted)).slice(*self.source.rows).collect_batches(chunk_size=ROWS)
        except pl.exceptions.PolarsError as error:
            raise ConnoteError(f"{self.name} is not a whole Parquet file: {str(error).splitlines()[0]}") from error

    def lines(self, chunks: Iterator[bytes]) -> Iterator[pl.DataFrame]:
        for chunk in chunks:
            try:
                text = pl.Series("text", [chunk]).cast(pl.String).str.replace_all("\r\n?", "\n")
            except pl.exceptions.PolarsError as error:
                raise ConnoteError(f"{self.name} is not all in one encoding; try --encoding") from error
            yield text.str.strip_suffix("\n").str.split("\n").explode().to_frame()

    def file(self, file: File, stream: io.BufferedReader) -> Iterator[pl.DataFrame]:
        kind, magic = streams.extension(file.name), stream.peek(4)[:4]
        find = partial(header_of, text_column=self.reading.text_column, source=self.name)
        if magic == b"PAR1" or kind == "parquet":
            direct = self.source.is_file and stream.seekable() and isinstance(stream.raw, io.FileIO)
            yield from self.parquet(file.path if direct else streams.whole(streams.pieces_of(stream), self.name))
            return
        if magic.startswith(NOT_TEXT):
            raise ConnoteError(f"{self.name} is not a text file; save it as CSV or xlsx")
        if magic == b"PK\x03\x04" or kind == "xlsx":
            data = streams.whole(streams.pieces_of(stream), self.name)
            yield read_workbook(data, find, self.reading.sheet, self.name, self.tally)
            return
        pieces = streams.as_utf8(stream, self.name, self.reading.encoding, self.tally)
        first = next(pieces, b"")
        pieces = chain([first], pieces)
        if not re.search(rb"\S", first):
            return
        if first.count(b"\0", 0, 4096) > 8 and not looks_like_json(first):
            raise ConnoteError(f"{self.name} is not a text file; save it as CSV or xlsx, or name its --encoding")
        if looks_like_json(first) or kind in ("json", "jsonl", "ndjson"):
            self.is_dump = True
            yield from with_whole_texts(read_json(pieces, self.choose, self.name, self.tally), file)
        elif kind in ("csv", "tsv", "tab") or is_table(first, self.reading.text_column):
            self.escaped = True
            yield from read_delimited(streams.whole_lines(pieces, self.name), find, self.name, self.tally)
        else:
            yield from self.lines(streams.whole_lines(pieces, self.name))

    def frames(self) -> Iterator[pl.DataFrame]:
        if self.source.file is None:
            yield from (with_fields(frame, self.request) for frame in self.source.frames or ())
        else:
            with self.source.file.opened() as stream:
                yield from self.file(self.source.file, stream)

    def look_at(self, frame: pl.DataFrame) -> None:
        """Show `columns` those that it has seen no cell of. A JSON file shows its own, as they turn up."""
        known = self.columns.sample
        if not (self.source.file or known) and frame.columns == ["text"] and not frame["text"].dtype.is_numeric():
            self.columns.text = "text"  # the caller passed texts, whatever they hold
        unseen = sample_of(column for column in frame if not known.get(column.name) and column.name != SKIPPED)
        self.columns.see({name: cells for name, cells in unseen.items() if cells or not self.is_dump})
        if self.source.file and not self.is_dump:  # a header names every column there will be
            self.columns.check_given()

    def cells(self, column: pl.Series) -> pl.Series:
        return unescaped(column) if self.escaped else column

    def texts(self, frame: pl.DataFrame) -> pl.Series:
        platform = self.columns.platform
        texts = frame.select(platform.post()).to_series() if platform else frame[self.columns.text or ""]
        if texts.dtype.is_nested() or texts.dtype == pl.Object:
            raise ConnoteError(f"{self.name}: the column {texts.name!r} holds lists or records; make each one text")
        if self.escaped and platform and platform.csv_escapes_line_ends:
            texts = texts.str.replace_all(r"(\\r)?\\n", "\n")
        return self.cells((texts.fill_nan(None) if texts.dtype.is_float() else texts).cast(pl.String))

    def posts(self, frame: pl.DataFrame, first_row: int) -> pl.DataFrame:
        columns = self.columns
        if absent := set(columns.needed).difference(frame.columns):
            frame = frame.with_columns(pl.lit(None, pl.String).alias(name) for name in absent)
        out = {"row": pl.Series(np.arange(first_row, first_row + len(frame), dtype=np.int64))}
        out["text"] = self.texts(frame)
        if columns.id:
            out["id"] = self.cells(frame[columns.id])
        if columns.label:
            # A number beside no text is no post's label, and may well be a sum or a mean.
            has_text = out["text"].str.len_bytes() > 0
            labels = frame.select(pl.when(has_text).then(columns.label)).to_series()
            values = self.source.label_values(self.reading, columns.request.classes)
            out["label"], out["rating"] = parse_labels(labels, values, self.name)
        if columns.times:
            written = frame.select(pl.coalesce(columns.times)).to_series()
            out["time"] = self.dates.parse(written)
            self.tally.notes["dates that could not be read"] += out["time"].null_count() - written.null_count()
        if columns.author:
            out["author"] = self.cells(frame[columns.author])
        for name, column in columns.keep.items():
            out[KEPT + name] = self.cells(frame[column])
        posts = pl.DataFrame(out)
        if SKIPPED in frame.columns:
            posts = posts.filter(~frame[SKIPPED])
        if columns.platform and self.is_dump:  # a table's rows all stay, so that scores line up with it
            self.tally.drop("not a post", posts["text"].null_count())
            posts = posts.drop_nulls("text")
        return posts

    def cut(self, posts: pl.DataFrame) -> list[pl.DataFrame]:
        """Into parts of about BATCH_BYTES."""
        sizes = posts["text"].str.len_bytes().cast(pl.Int64)
        if cast(int, sizes.max() or 0) > LONGEST_POST:
            raise ConnoteError(
                f"{self.name}: the post in row {posts['row'][sizes.arg_max() or 0]} is over the limit of "
                f"{LONGEST_POST // MB} MB; split it"
            )
        total = int(sizes.sum()) + POST_OVERHEAD * len(sizes)
        if (parts := round(total / BATCH_BYTES)) <= 1:
            return [posts] if len(posts) else []
        ends = np.cumsum(sizes.fill_null(0).to_numpy() + POST_OVERHEAD)
        cuts = np.searchsorted(ends, np.linspace(0, total, parts + 1), side="right")
        return [posts.slice(start, end - start) for start, end in pairwise(cuts.tolist()) if end > start]

    def batches(self) -> Iterator[Batch]:
        row = self.source.rows[0]
        is_first, damaged_before = row == 0, self.tally.dropped["damaged"]
        for frame in self.frames():
            if len(frame):
                self.look_at(frame)
            if len(frame) and self.columns.sample:
                try:
                    posts = self.posts(frame, row)
                except pl.exceptions.PolarsError as error:  # such as records for labels, or bytes that are no text
                    cause = str(error).splitlines()[0]
                    raise ConnoteError(f"{self.name} has a column of the wrong type: {cause}") from error
                self.tally.read += len(posts)
                for part in self.cut(posts):
                    yield Batch(self.source.name, part, is_first)
                    is_first = False
            row += len(frame)
        self.finish(row, self.tally.dropped["damaged"] - damaged_before)

    def finish(self, records: int, damaged: int) -> None:
        if 2 * damaged > records:
            raise ConnoteError(
                f"{self.name} is mostly damaged: {damaged:,} of {records:,} records can't be read "
                f"({self.tally.damage[-1]})"
            )
        if self.columns.sample:
            self.columns.check_given()
            if self.columns.lacks_label_column:
                self.tally.notes[f"without labels, in a file that has no {self.reading.label_column!r}"] += records
            for role, names in self.columns.described().items():
                self.tally.used(role, *names)


def read_batches(sources: list[Source], request: Request, tally: Tally) -> Iterator[Batch]:
    for source in sources:
        yield from source.batches or _SourceReader(source, request, tally).batches()


def peek(sources: list[Source], request: Request, files: int) -> list[Batch]:
    """The first batch of a few of the sources that can be read twice."""
    chosen = [source for source in sources if source.can_be_reread]
    chosen = chosen[:: -(-len(chosen) // files)] if chosen else []
    return [batch for source in chosen for batch in islice(read_batches([source], request, Tally()), 1)]


def read_posts(posts: Any, request: Request, tally: Tally) -> pl.DataFrame:
    """All posts at once, with `row`, `text`, `label`, `time`, and any kept columns as text."""
    schema = {"row": pl.Int64, "text": pl.String, "label": pl.Float32, "rating": pl.Float32, "time": pl.Int64}
    schema |= {KEPT + name: pl.String for name in request.keep}
    empty, scales = pl.DataFrame(schema=schema), defaultdict[str, Scale](Scale)
    tables = []
    for batch in read_batches(sources_of(posts), request, tally):
        tables.append((batch.source, pl.concat([empty, batch.posts], how="diagonal_relaxed").select(*schema)))
        scales[batch.source].see(tables[-1][1]["rating"].to_numpy())
    ends = settle(scales, tally, request.classes)
    labelled = (
        table.with_columns(label=resolved(table["label"].to_numpy(), table["rating"].to_numpy(), ends.get(source)))
        for source, table in tables
    )
    return pl.concat([empty, *labelled]).drop("rating").with_columns(pl.col("label").fill_nan(None))
