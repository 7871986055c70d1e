"""Small tables of words, such as seeds and corrections, read whole and as text."""

import io
import logging
import re
from functools import partial

import polars as pl

from connote.errors import ConnoteError
from connote.io import streams
from connote.io.content import Sample
from connote.io.delimited import read_delimited
from connote.io.header import word_table_header
from connote.io.records import looks_like_json, read_json
from connote.io.tally import SKIPPED, Tally
from connote.io.workbooks import read_workbook
from connote.io.writing import unescaped

PARQUET, ZIP = BINARY = (b"PAR1", b"PK\x03\x04")
# A sign and a blank start a comment, unless a tab or a label follows.
COMMENTS = re.compile(rb"(?m)^(?!.*[,;](?:positive|negative|neutral)\b)(?:(?:#+|;+|!) [^\t\r\n]*|[#;!]+)(?![^\r\n])")
log = logging.getLogger(__name__)


def contents(path: str, *, is_logged: bool = True) -> bytes:
    """A file's bytes, decompressed; text comes as UTF-8."""
    tally = Tally()
    with streams.opened(path) as stream:
        binary = stream.peek(4).startswith(BINARY)
        data = streams.whole(streams.pieces_of(stream) if binary else streams.as_utf8(stream, path, None, tally), path)
    for encoding in tally.read_as.get("encoding", ()) if is_logged else ():
        log.info("%s was read as %s", path, encoding)
    return data


def parse_table(data: bytes, name: str, main_names: set[str], known_names: set[str]) -> pl.DataFrame:
    """A file in any table format. Its header, if it has one, holds one of `main_names`."""
    tally, paths = Tally(), dict[str, object]()
    find = partial(word_table_header, main_names=main_names, known_names=known_names)

    def all_paths(sample: Sample) -> list[str]:
        paths.update(sample)
        return list(paths)

    if data.startswith(PARQUET):
        try:
            return pl.read_parquet(io.BytesIO(data))
        except pl.exceptions.PolarsError as error:
            raise ConnoteError(f"{name} is not a whole Parquet file") from error
    if looks_like_json(data):
        frames = list(read_json(iter([data]), all_paths, name, tally))
    elif data.startswith(ZIP):
        frames = [read_workbook(data, find, None, name, tally)]
    else:
        frames = list(read_delimited(iter([COMMENTS.sub(b"", data)]), find, name, tally))
    if tally.damage:
        raise ConnoteError(tally.damage[0])
    if tally.dropped["total row"]:
        log.info("%s: its row of totals was left out", name)
    table = pl.concat([frame.drop(SKIPPED, strict=False) for frame in frames] or [pl.DataFrame()])
    # A workbook that was saved from our CSV keeps its apostrophes.
    return table if looks_like_json(data) else pl.DataFrame([unescaped(column) for column in table])
