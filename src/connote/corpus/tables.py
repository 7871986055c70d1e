"""Small tables of words, such as seeds and corrections, read whole and as text."""

import io
import logging
import re

import polars as pl

from connote.corpus import streams
from connote.corpus.content import Sample
from connote.corpus.delimited import read_delimited
from connote.corpus.records import looks_like_json, read_json
from connote.corpus.rows import Header, Rows, named_header, unnamed, width
from connote.corpus.tally import SKIPPED, Tally
from connote.corpus.workbooks import read_workbook
from connote.corpus.writing import unescaped
from connote.errors import ConnoteError

PARQUET, ZIP = BINARY = (b"PAR1", b"PK\x03\x04")
# A sign and a blank start a comment, unless a tab or a label follows.
COMMENTS = re.compile(rb"(?m)^(?!.*[,;](?:positive|negative|neutral)\b)(?:(?:#+|;+|!) [^\t\r\n]*|[#;!]+)(?![^\r\n])")
log = logging.getLogger(__name__)


def contents(path: str) -> bytes:
    """A file's bytes, decompressed; text comes as UTF-8."""
    tally = Tally()
    with streams.opened(path) as stream:
        binary = stream.peek(4).startswith(BINARY)
        data = streams.whole(streams.pieces_of(stream) if binary else streams.as_utf8(stream, path, None, tally), path)
    for encoding in tally.read_as.get("encoding", ()):
        log.info("%s was read as %s", path, encoding)
    return data


def parse_table(data: bytes, name: str, main_names: set[str], known_names: set[str]) -> pl.DataFrame:
    """A header holds one of `main_names`. Without one, columns are numbered: entries are too like names to guess."""
    tally, paths = Tally(), dict[str, object]()

    def find(rows: Rows) -> Header:
        titles = next((k for k, row in enumerate(rows) if width(row) > 1), 0)
        return named_header(rows, main_names, known_names) or Header(titles, unnamed(rows))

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
