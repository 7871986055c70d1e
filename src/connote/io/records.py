"""JSON Lines and JSON documents to frames of text, with a column for each wanted path."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from connote.errors import ConnoteError
from connote.io.content import CELL_LETTERS, SAMPLE_CELLS, Sample
from connote.io.streams import extension, whole, whole_lines
from connote.io.survey import Survey
from connote.io.tally import SKIPPED, Tally
from connote.io.unpacking import NESTING, by_record, flattened, unpacked
from connote.runtime.kernels import Array

MOST_PATHS = 2000
# Given some cells of paths that were not seen before: all the paths to read.
ChoosePaths = Callable[[Sample], list[str]]
# Each record's place in its file, and the record: None if it is no post, or the error that parsing raised.
Numbered = list[tuple[int, Any]]


def _cell(value: Any) -> str | None:
    if value is None or value != value:
        return None
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _at(record: Any, path: str) -> str | None:
    if path in record:
        value = record[path]
    else:
        value = reduce(lambda part, key: part.get(key) if isinstance(part, dict) else None, path.split("."), record)
    if text := _cell(value):
        text.encode()  # raises on a lone surrogate
    return text


def _sampled(brings_field: Array) -> list[int]:
    """The records to look at: each that brings a new field, those after it, and a spread of the rest."""
    places = np.arange(len(brings_field))
    latest = np.maximum.accumulate(np.where(brings_field, places, -SAMPLE_CELLS))
    is_spread = brings_field.any() & (places % (len(places) // SAMPLE_CELLS + 1) == 0)
    return np.flatnonzero((places - latest < SAMPLE_CELLS) | is_spread).tolist()


def _parsed(lines: Iterable[tuple[int, bytes]]) -> Iterator[tuple[int, Any]]:
    for number, line in lines:
        if line.strip():
            try:
                yield from ((number, record) for record in unpacked(json.loads(line.decode("utf-8-sig"))))
            except ValueError as error:
                yield number, error


def _is_flat(line: bytes) -> bool:
    """Whether a line is one record as it stands, with no dot in a key, so that polars can read its like."""
    try:
        record = json.loads(line)
    except ValueError:
        return True  # polars refuses its own chunk
    if not isinstance(record, dict):
        return False
    return not any("." in key or (key in NESTING and isinstance(part, list | dict)) for key, part in record.items())


def _by_polars(chunk: bytes, wanted: list[str]) -> pl.DataFrame | None:
    """The frame many times faster, if every line is one whole record."""

    def schema(paths: list[list[str]]) -> dict[str, Any]:
        nested = {path[0]: [p[1:] for p in paths if p[0] == path[0] and p[1:]] for path in paths}
        return {key: pl.Struct(schema(inner)) if inner else pl.String for key, inner in nested.items()}

    paths = [path.split(".") for path in wanted]
    columns = [reduce(lambda part, key: part.struct.field(key), path[1:], pl.col(path[0])) for path in paths]
    try:
        frame = pl.read_ndjson(chunk, schema=schema(paths))
        return frame.select(column.alias(path) for column, path in zip(columns, wanted, strict=True))
    except pl.exceptions.PolarsError:
        return None


class _Reader:
    def __init__(self, name: str, choose: ChoosePaths, tally: Tally) -> None:
        self.name, self.choose, self.tally = name, choose, tally
        self.survey = Survey(name)
        self.paths: list[str] = []

    def look_at(self, records: Iterable[Any]) -> None:
        sample: Sample = defaultdict(list)
        for record in records:
            for path, value in flattened(record) if isinstance(record, dict) else ():
                if path in sample or (len(sample) < MOST_PATHS and path.isprintable()):
                    cells = sample[path]
                    if len(cells) < 2 * SAMPLE_CELLS and value not in ("", []) and (cell := _cell(value)):
                        cells.append(cell.strip()[:CELL_LETTERS])
        if sample:
            self.paths = self.choose(sample)

    def frame(self, records: Numbered, unit: str) -> pl.DataFrame:
        rows: list[list[Any]] = []
        for place, record in records:
            try:
                if isinstance(record, ValueError):
                    raise record
                self.tally.drop("not a post", record is None)
                rows.append([*(_at(record or {}, path) for path in self.paths), record is None])
            except ValueError as error:
                cause = "broken characters" if isinstance(error, UnicodeError) else "broken JSON"
                self.tally.damaged(self.name, f"{unit} {place}", cause)
                rows.append([*[None] * len(self.paths), True])
        schema = {**dict.fromkeys(self.paths, pl.String), SKIPPED: pl.Boolean}
        return pl.DataFrame(rows, schema=schema, orient="row")

    def unpacked_frame(self, records: Numbered, unit: str) -> pl.DataFrame:
        sampled = _sampled(self.survey.of_records(record for _, record in records))
        self.look_at(records[k][1] for k in sampled)
        return self.frame(records, unit)

    def lines(self, chunks: Iterator[bytes]) -> Iterator[pl.DataFrame]:
        first_line, is_flat = 1, True
        for chunk in chunks:
            brings_field, has_lone_surrogate = self.survey.of_lines(chunk)
            if is_flat and brings_field.any():
                lines = chunk.split(b"\n")
                sampled = [(k, lines[k]) for k in _sampled(brings_field)]
                if is_flat := all(_is_flat(line) for _, line in sampled):
                    self.look_at(record for _, record in _parsed(sampled))
            suits_polars = is_flat and not has_lone_surrogate  # which it would read as a null character
            frame = _by_polars(chunk, self.paths) if suits_polars and self.paths else None
            if frame is None:
                frame = self.unpacked_frame(list(_parsed(enumerate(chunk.splitlines(), first_line))), "line")
            yield frame
            first_line += len(brings_field) - 1

    def document(self, data: bytes) -> Iterator[pl.DataFrame]:
        values = json_values(data, self.name)
        records = unpacked(by_record(values[0]) if len(values) == 1 else values)
        yield self.unpacked_frame(list(enumerate(records, 1)), "record")


def json_values(data: bytes, name: str) -> list[Any]:
    """The values of a JSON file: one, or one after another as jq prints them, or as a Twitter archive assigns it."""
    Survey(name).check_document(data)
    try:
        values, text, at = [], re.sub(r"^\s*(window|Grailbird)\.[\w.]+\s*=", "", data.decode(), count=1), 0
        while start := re.compile(r"[^\s;]").search(text, at):
            value, at = json.JSONDecoder().raw_decode(text, start.start())
            values.append(value)
    except ValueError as error:
        raise ConnoteError(f"{name} is cut off or is not valid JSON: {error}") from error
    return values


def looks_like_json(start: bytes) -> bool:
    return bool(re.match(rb'\s*((\[\s*)?\{\s*"[^"\n]*"\s*:|window\.YTD|Grailbird\.data)', start))


def _is_by_line(start: bytes, name: str) -> bool:
    lines = [line.rstrip() for line in start.split(b"\n", 100)[:100] if line.strip()]
    records = sum(line[:1] + line[-1:] in (b"{}", b"[]") for line in lines)
    named = extension(name) in ("jsonl", "ndjson") and not re.match(rb"\s*(\[|\{\s*\n)", start)
    return named or (len(lines) > 1 and 2 * records >= len(lines))


def read_json(pieces: Iterator[bytes], choose: ChoosePaths, name: str, tally: Tally) -> Iterator[pl.DataFrame]:
    first = next(pieces, b"")
    pieces, reader = chain([first], pieces), _Reader(name, choose, tally)
    return reader.lines(whole_lines(pieces, name)) if _is_by_line(first, name) else reader.document(whole(pieces, name))
