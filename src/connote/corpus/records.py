"""JSON Lines and JSON documents to frames of text, with a column for each wanted path."""

import json
import re
from collections.abc import Callable, Iterator
from functools import reduce
from itertools import chain, islice
from typing import Any

import numpy as np
import polars as pl

from connote.corpus.platforms import CONTAINERS, PAGE_KEYS
from connote.corpus.streams import count, extension, whole, whole_lines
from connote.corpus.tally import DEEPEST_JSON, SKIPPED, Tally
from connote.errors import ConnoteError
from connote.runtime.kernels import Array, kernel

SAMPLE = 1000
LONE_SURROGATE = re.compile(rb"\\u[dD](?:[89abAB]..(?!\\u[dD][c-fC-F])|(?<!\\u[dD][89abAB]..\\u[dD])[c-fC-F])")
WRAPPED = rb'"(?:%b)":\s*\[|"kind":\s*"t\d"' % "|".join(CONTAINERS).encode()
# Given the first records as a frame with a column for each path: the paths to read.
ChoosePaths = Callable[[pl.DataFrame], list[str]]


@kernel
def _depth(data: Array, by_line: bool) -> int:
    deepest = depth = at = 0
    quoted = False
    while at < len(data):
        byte = data[at]
        if byte == 10 and by_line:
            depth, quoted = 0, False
        elif quoted:
            at += byte == 92 and at + 1 < len(data) and data[at + 1] != 10
            quoted = byte != 34
        else:
            quoted = byte == 34
            depth += (byte | 32 == 123) - (byte | 32 == 125)
            deepest = max(deepest, depth)
        at += 1
    return deepest


def _check_depth(chunk: bytes, name: str, by_line: bool) -> None:
    data = np.frombuffer(chunk, np.uint8)
    opens = np.flatnonzero(data | 32 == ord("{"))
    # A bracket that starts a line adds to no other's depth, so flat records need no closer look.
    inner = np.count_nonzero(data[opens - 1] != ord("\n")) if by_line else len(opens)
    if inner >= DEEPEST_JSON and _depth(data, by_line) > DEEPEST_JSON:
        raise ConnoteError(f"{name} nests JSON deeper than the limit of {DEEPEST_JSON} levels")


def _has_text(record: dict[str, Any]) -> bool:
    return any(isinstance(record.get(key), str) for key in ("text", "body", "full_text"))


def _unpacked(value: Any) -> list[Any]:
    """The records in a page or an export. None stands for one that is no post."""
    if isinstance(value, list):
        return [record for item in value for record in _unpacked(item)]
    if not isinstance(value, dict):
        return [{"text": value}] if isinstance(value, str) else [{} if value is None else None]
    if value.keys() == {"kind", "data"}:  # Reddit's API wraps everything so
        return _unpacked(value["data"])
    if not _has_text(value):
        for key in CONTAINERS:
            if isinstance(value.get(key), list):
                return _unpacked(value[key])
    return [None if value.keys() <= PAGE_KEYS and value else value]


def _listed(value: Any) -> Any:
    return list(value.values()) if isinstance(value, dict) and value and all(map(str.isdigit, value)) else value


def _by_record(document: Any) -> Any:
    """A table as pandas or R lays it out, or the only list of records in a document, as a list of records."""
    if not isinstance(document := _listed(document), dict) or _has_text(document):
        return document
    parts = {key: _listed(part) for key, part in document.items()}
    lists = [part for part in parts.values() if isinstance(part, list)]
    if isinstance(names := parts.get("columns"), list) and isinstance(rows := parts.get("data"), list):
        return [dict(zip(map(str, names), row, strict=False)) if isinstance(row, list) else row for row in rows]
    nested = [part for part in lists if part and isinstance(part[0], dict)]
    if len(nested) < len(lists) == len(parts) and len(set(map(len, lists))) == 1:
        return [dict(zip(parts, row, strict=True)) for row in zip(*lists, strict=True)]
    return nested[0] if len(nested) == 1 and parts.keys().isdisjoint(CONTAINERS) else document


def flattened(record: dict[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each value with its dotted path."""
    for key, value in record.items():
        if isinstance(value, dict) and prefix.count(".") < 3:
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _at(record: Any, path: str) -> str | None:
    if path in record:
        value = record[path]
    else:
        value = reduce(lambda part, key: part.get(key) if isinstance(part, dict) else None, path.split("."), record)
    if value is None or value != value:
        return None
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    text.encode()  # raises on a lone surrogate
    return text


class _Reader:
    def __init__(self, name: str, tally: Tally) -> None:
        self.name, self.tally = name, tally
        self.paths: list[str] = []
        self.unit = "line"

    def parsed(self, chunk: bytes, first_line: int) -> Iterator[tuple[int, Any]]:
        for number, line in enumerate(chunk.splitlines(), first_line):
            if line.strip():
                try:
                    yield from ((number, record) for record in _unpacked(json.loads(line.decode("utf-8-sig"))))
                except ValueError as error:
                    yield number, error

    def frame(self, records: list[tuple[int, Any]]) -> pl.DataFrame:
        rows: list[list[Any]] = []
        for line, record in records:
            try:
                if isinstance(record, ValueError):
                    raise record
                self.tally.drop("not a post", record is None)
                rows.append([*(_at(record or {}, path) for path in self.paths), record is None])
            except ValueError as error:
                cause = "broken characters" if isinstance(error, UnicodeError) else "broken JSON"
                self.tally.damaged(self.name, f"{self.unit} {line}", cause)
                rows.append([*[None] * len(self.paths), True])
        schema = {**dict.fromkeys(self.paths, pl.String), SKIPPED: pl.Boolean}
        return pl.DataFrame(rows, schema=schema, orient="row")

    def choose(self, records: list[tuple[int, Any]], choose: ChoosePaths) -> None:
        whole_records = [(line, record) for line, record in records if isinstance(record, dict)]
        if not whole_records and any(record is not None for _, record in records):
            raise ConnoteError(f"{self.name} is not JSON Lines: line {records[0][0]} and the next are broken JSON")
        sampler = _Reader(self.name, Tally())
        found = dict.fromkeys(path for _, record in whole_records for path, _ in flattened(record))
        sampler.paths = [path for path in found if path.isprintable()][:500] or ["text"]
        self.paths = list(dict.fromkeys(choose(sampler.frame(whole_records).drop(SKIPPED))))

    def by_polars(self, chunk: bytes) -> pl.DataFrame | None:
        """The same frame many times faster, if every line is one whole record."""

        def schema(paths: list[list[str]]) -> dict[str, Any]:
            nested = {path[0]: [p[1:] for p in paths if p[0] == path[0] and p[1:]] for path in paths}
            return {key: pl.Struct(schema(inner)) if inner else pl.String for key, inner in nested.items()}

        if LONE_SURROGATE.search(chunk):
            return None
        paths = [path.split(".") for path in self.paths]
        columns = [reduce(lambda part, key: part.struct.field(key), path[1:], pl.col(path[0])) for path in paths]
        try:
            frame = pl.read_ndjson(chunk, schema=schema(paths))
            return frame.select(column.alias(path) for column, path in zip(columns, self.paths, strict=True))
        except pl.exceptions.PolarsError:
            return None

    def lines(self, chunks: Iterator[bytes], choose: ChoosePaths) -> Iterator[pl.DataFrame]:
        line, plain = 1, False
        for chunk in chunks:
            _check_depth(chunk, self.name, by_line=True)
            if not self.paths:
                sample = list(islice(self.parsed(chunk[: chunk.find(b"\n", 1 << 18) + 1 or None], 1), SAMPLE))
                self.choose(sample, choose)
                wrapped = re.search(WRAPPED, chunk[: 1 << 18])
                dotted = any("." in key for _, record in sample if isinstance(record, dict) for key in record)
                plain = not (wrapped or dotted) and all(record is not None for _, record in sample)
            frame = self.by_polars(chunk) if plain else None
            yield self.frame(list(self.parsed(chunk, line))) if frame is None else frame
            line += count(chunk, b"\n")

    def document(self, data: bytes, choose: ChoosePaths) -> Iterator[pl.DataFrame]:
        _check_depth(data, self.name, by_line=False)
        try:
            values, text, at = [], re.sub(r"^\s*window\.[\w.]+\s*=", "", data.decode(), count=1), 0
            while start := re.compile(r"[^\s;]").search(text, at):  # jq prints one value after another
                value, at = json.JSONDecoder().raw_decode(text, start.start())
                values.append(value)
        except ValueError as error:
            raise ConnoteError(f"{self.name} is cut off or is not valid JSON: {error}") from error
        self.unit = "record"
        records = list(enumerate(_unpacked(_by_record(values[0]) if len(values) == 1 else values), 1))
        self.choose(records[:SAMPLE], choose)
        yield self.frame(records)


def looks_like_json(start: bytes) -> bool:
    return bool(re.match(rb'\s*((\[\s*)?\{\s*"[^"\n]*"\s*:|window\.YTD)', start))


def _is_by_line(start: bytes, name: str) -> bool:
    lines = [line.rstrip() for line in start.split(b"\n", 100)[:100] if line.strip()]
    records = sum(line[:1] + line[-1:] in (b"{}", b"[]") for line in lines)
    named = extension(name) in ("jsonl", "ndjson") and not re.match(rb"\s*(\[|\{\s*\n)", start)
    return named or (len(lines) > 1 and 2 * records >= len(lines))


def read_json(pieces: Iterator[bytes], choose: ChoosePaths, name: str, tally: Tally) -> Iterator[pl.DataFrame]:
    first = next(pieces, b"")
    pieces, reader = chain([first], pieces), _Reader(name, tally)
    if _is_by_line(first, name):
        return reader.lines(whole_lines(pieces, name), choose)
    return reader.document(whole(pieces, name), choose)
