"""Small tables of words, such as seeds and corrections, read whole and as text."""

import io
import re
from functools import partial

import polars as pl

from connote.corpus import streams
from connote.corpus.columns import plain, unnamed
from connote.corpus.delimited import read_delimited, read_workbook
from connote.corpus.records import SKIPPED, looks_like_json, read_json
from connote.corpus.tally import Tally
from connote.corpus.writing import unescaped
from connote.errors import ConnoteError

BINARY = (b"PAR1", b"PK\x03\x04")
# No entry starts with a sign and a blank, unless a tab follows.
COMMENTS = re.compile(rb"(?m)^(?:(?:#+|;+|!) [^\t\r\n]*|[#;!]+)(?=[\r\n])")


def contents(path: str) -> bytes:
    """A file's bytes, decompressed; text comes as UTF-8."""
    with streams.opened(path) as stream:
        binary = stream.peek(4).startswith(BINARY)
        return streams.whole(streams.pieces_of(stream) if binary else streams.as_utf8(stream, path, None), path)


def _header(rows: list[list[str]], first_names: set[str], other_names: set[str]) -> tuple[int, list[str]]:
    for k, row in enumerate(rows[:20]):
        names = set(map(plain, row))
        if names & first_names and (names & other_names or all(len(other) <= 1 for other in rows)):
            return k + 1, row
    widths = [sum(bool(cell.strip()) for cell in row) for row in rows]
    titles = next((k for k, width in enumerate(widths) if width > 1), 0)
    return titles, unnamed(rows)


def parse_table(data: bytes, name: str, first_names: set[str], other_names: set[str]) -> pl.DataFrame:
    """A header holds one of `first_names` and one of `other_names`; without one, columns are numbered."""
    find, tally = partial(_header, first_names=first_names, other_names=other_names), Tally()
    if data.startswith(BINARY[0]):
        try:
            return pl.read_parquet(io.BytesIO(data))
        except pl.exceptions.PolarsError as error:
            raise ConnoteError(f"{name} is not a whole Parquet file") from error
    if data.startswith(BINARY[1]):
        return read_workbook(data, find, None, name, tally)
    if looks_like_json(data):
        frames = list(read_json(iter([data]), lambda sample: sample.columns, name, tally))
        if tally.damage:
            raise ConnoteError(tally.damage[0])
        return pl.concat(frame.drop(SKIPPED, strict=False) for frame in frames)
    frames = list(read_delimited(iter([COMMENTS.sub(b"", data)]), find, name, tally))
    return pl.DataFrame([unescaped(column) for column in pl.concat(frames)])
