"""Files to chunks of UTF-8 that end at a line's end, whatever their compression and encoding."""

import bz2
import codecs
import gzip
import io
import json
import lzma
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, islice
from typing import IO, Any

import numpy as np

from connote.corpus.tally import LARGEST_DOCUMENT, LONGEST_LINE, MB
from connote.errors import ConnoteError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

CHUNK = 4 * MB
STDIN = "-"
ENCODINGS = ["cp1252", "cp1251"]
SIGNS = bytes(range(0x80, 0xC0))
DECOMPRESSORS: dict[bytes, Any] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d(1AY|\x17rE)": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    # Reddit's dumps use the largest window that the format has, 2 GB.
    rb"\x28\xb5\x2f\xfd": lambda raw: zstd.open(raw, options={zstd.DecompressionParameter.window_log_max: 31}),
}


def extension(path: str) -> str:
    """The extension under any compression's."""
    found = re.search(r"\.(\w+)$", re.sub(r"\.(gz|bz2|xz|zst)$", "", path.lower()))
    return found[1] if found else ""


@contextmanager
def opened(path: str) -> Iterator[io.BufferedReader]:
    """A file's bytes, decompressed. Whatever goes wrong while they are read is reported under its name."""
    try:
        with ExitStack() as stack:
            raw: Any = sys.stdin.buffer if path == STDIN else stack.enter_context(open(path, "rb"))
            start = raw.peek(10)
            for magic, decompress in DECOMPRESSORS.items():
                if re.match(magic, start):
                    raw = io.BufferedReader(stack.enter_context(decompress(raw)))
            yield raw
    except (EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
        raise ConnoteError(f"{path} is cut off or damaged inside its compression; copy it again ({error})") from error
    except OSError as error:
        raise ConnoteError(f"{path}: {error.strerror or error}") from error


def count(data: bytes, byte: bytes) -> int:
    """Several times faster than `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(byte)))


def whole(pieces: Iterator[bytes], name: str) -> bytes:
    held = io.BytesIO()
    for piece in pieces:
        if held.write(piece) and held.tell() > LARGEST_DOCUMENT:
            raise ConnoteError(
                f"{name} must be read whole and is over the limit of {LARGEST_DOCUMENT // MB} MB; "
                "split it, or save it as JSON Lines or CSV"
            )
    return held.getvalue()


def pieces_of(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: stream.read(CHUNK), b"")


def _unfit(text: str, encoding: str) -> int:
    return len(text) - len(text.encode(encoding, "ignore").decode(encoding))


def _encoding_of(piece: bytes, name: str) -> str:
    if piece.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    # UTF-8 with a few broken bytes is still UTF-8; read as anything else, every accent and emoji would be wrong.
    text = codecs.getincrementaldecoder("utf-8")("surrogateescape").decode(piece, final=len(piece) < CHUNK)
    if 2 * _unfit(text, "utf-8") <= _unfit(text, "ascii"):
        return "utf-8"
    from charset_normalizer import from_bytes

    telling = b"\n".join(islice((line for line in piece.splitlines() if not line.isascii()), 500))
    # Only letters tell the two apart, and the library overlooks a text of few.
    matches = from_bytes(telling.translate(None, SIGNS)[: 1 << 14] * 4, cp_isolation=ENCODINGS, threshold=9)
    if not matches:
        raise ConnoteError(f"{name} is not text in a known encoding; name one with --encoding")
    # The library's own ranking guesses at the language too, and takes a short Spanish text for Russian.
    return min((m.chaos, ENCODINGS.index(fit), fit) for m in matches for fit in m.could_be_from_charset)[2]


def as_utf8(stream: io.BufferedReader, name: str, encoding: str | None) -> Iterator[bytes]:
    """The stream's text in pieces. The first piece that isn't ASCII settles the encoding."""
    pieces = pieces_of(stream)
    if encoding is None and stream.peek(1).lstrip(codecs.BOM_UTF8).startswith((b'{"', b'[{"')):
        encoding = json.detect_encoding(stream.peek(4)).removesuffix("-sig")
    for number, piece in enumerate(pieces):
        if encoding is None and piece.isascii():
            yield piece
            continue
        try:
            "".encode(encoding or "utf-8")  # refuses codecs that are not for text, such as zip
            codec = codecs.lookup(encoding or _encoding_of(piece, name))
            if codec.name == "utf-8":
                yield piece if number else piece.removeprefix(codecs.BOM_UTF8)
                yield from pieces
            else:
                yield from (text.encode() for text in codecs.iterdecode(chain([piece], pieces), codec.name))
        except LookupError:
            raise ConnoteError(f"there is no encoding called {encoding!r}") from None
        except UnicodeError as error:
            raise ConnoteError(f"{name} is not all in one encoding ({error}); try --encoding") from error
        return


def whole_lines(pieces: Iterator[bytes], name: str) -> Iterator[bytes]:
    """The same bytes, cut only after a line."""
    rest = b""
    for piece in pieces:
        end = piece.rfind(b"\n") + 1 or piece.rfind(b"\r", 0, -1) + 1
        if len(rest) + (piece.find(b"\n") if end else len(piece)) > LONGEST_LINE:
            raise ConnoteError(f"{name} has a line over the limit of {LONGEST_LINE // MB} MB; is it a file of posts?")
        if end:
            yield b"".join((rest, memoryview(piece)[:end]))
        rest = piece[end:] if end else rest + piece
    if rest:
        yield rest
