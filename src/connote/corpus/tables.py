"""Small tables of words, such as seeds and corrections, read whole and as text."""

import io
import re
from functools import partial

import polars as pl

from connote.corpus import streams
from connote.corpus.columns import plain, unnamed
from connote.corpus.delimited import read_delimited, read_workbook
from connote.corpus.labels import CLASSES
from connote.corpus.records import looks_like_json, read_json
from connote.corpus.tally import SKIPPED, Tally
from connote.corpus.writing import unescaped
from connote.errors import ConnoteError

BINARY = (b"PAR1", b"PK\x03\x04")
# A sign and a blank start a comment, unless a tab or a label follows.
COMMENTS = re.compile(rb"(?m)^(?!.*[,;](?:positive|negative|neutral)\b)(?:(?:#+|;+|!) [^\t\r\n]*|[#;!]+)(?![^\r\n])")


def contents(path: str) -> bytes:
    """A file's bytes, decompressed; text comes as UTF-8."""
    with streams.opened(path) as stream:
        binary = stream.peek(4).startswith(BINARY)
        return streams.whole(streams.pieces_of(stream) if binary else streams.as_utf8(stream, path, None), path)


def _header(rows: list[list[str]], first_names: set[str], other_names: set[str]) -> tuple[int, list[str]]:
    widths = [sum(bool(cell.strip()) for cell in row) for row in rows]
    for k, row in enumerate(rows[:20]):
        names = set(map(plain, row))
        others = names & other_names
        # `term,negative` is an entry, and so is `word` in the middle of a list.
        is_lone = max(widths) == 1 and not any(widths[:k])
        if names & first_names and (is_lone or len(others) > 1 or others.difference(CLASSES)):
            return k + 1, row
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
    if looks_like_json(data):
        frames = list(read_json(iter([data]), lambda sample: sample.columns, name, tally))
    elif data.startswith(BINARY[1]):
        frames = [read_workbook(data, find, None, name, tally)]
    else:
        frames = list(read_delimited(iter([COMMENTS.sub(b"", data)]), find, name, tally))
    if tally.damage:
        raise ConnoteError(tally.damage[0])
    table = pl.concat([frame.drop(SKIPPED, strict=False) for frame in frames] or [pl.DataFrame()])
    # A workbook that was saved from our CSV keeps its apostrophes.
    return table if looks_like_json(data) else pl.DataFrame([unescaped(column) for column in table])
