"""Files to chunks of UTF-8 that end at a line's end, whatever their compression and encoding."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain
from tarfile import TarError
from typing import IO, Any
from zipfile import BadZipFile

import numpy as np

from connote.errors import ConnoteError
from connote.io.tally import LARGEST_DOCUMENT, LONGEST_LINE, MB, Tally
from connote.runtime.kernels import Array
from connote.runtime.memory import keep_freed_blocks
from connote.runtime.runs import offsets_of

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

CHUNK = 4 * MB
BLOCK = MB // 4
WORD, WORD_SHIFT = np.dtype("<u8"), 6  # 2 ** 6 bits
STDIN = "-"
# Those that files are saved in. With all 99 to choose from, chardet takes English with one accent for a rare one.
ENCODINGS = (
    "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp874 "
    "cp866 iso8859-2 iso8859-5 iso8859-7 mac-roman mac-cyrillic koi8-r cp932 euc-jp cp949 gb18030 big5hkscs"
)
SAMPLE_BYTES = 1024  # more names no more files correctly, and would sooner take in a broken byte of UTF-8
CONTEXT = 40
ASCII_RUN = re.compile(rb"(?:[\0-\x7f]{2}){%d,}+" % CONTEXT)  # in pairs, as UTF-16 has them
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
def opened(path: str, open_raw: Callable[[], Any] | None = None) -> Iterator[io.BufferedReader]:
    """A file's bytes, decompressed. Whatever goes wrong while they are read is reported under its name.

    `open_raw` opens what has no path of its own, such as a file in an archive.
    """
    try:
        with ExitStack() as stack:
            open_raw = open_raw or partial(open, path, "rb")
            raw: Any = sys.stdin.buffer if path == STDIN else stack.enter_context(open_raw())
            start = raw.peek(10)
            for magic, decompress in DECOMPRESSORS.items():
                if re.match(magic, start):
                    raw = io.BufferedReader(stack.enter_context(decompress(raw)))
            yield raw
    except (EOFError, zlib.error, BadZipFile, TarError, lzma.LZMAError, zstd.ZstdError) as error:
        raise ConnoteError(f"{path} is cut off or damaged inside its compression; copy it again ({error})") from error
    except OSError as error:
        raise ConnoteError(f"{path}: {error.strerror or error}") from error


def _matches(data: bytes, byte: bytes) -> Iterator[Array]:
    """Whether each byte is this one, a block at a time, so that the masks stay in the cache."""
    values = np.frombuffer(data, np.uint8)
    return (values[start : start + BLOCK] == ord(byte) for start in range(0, len(data) or 1, BLOCK))


def count(data: bytes, byte: bytes) -> int:
    """Several times faster than `bytes.count`."""
    return sum(int(np.count_nonzero(block)) for block in _matches(data, byte))


def positions(data: bytes, byte: bytes) -> Array:
    """
    >>> positions(b"a,b,", b",").tolist()
    [1, 3]
    """
    return np.concatenate([block.nonzero()[0] + number * BLOCK for number, block in enumerate(_matches(data, byte))])


def counts_before(data: bytes, byte: bytes, places: Array) -> Array:
    """How often a byte occurs before each place. With a bit for each byte, that is faster than finding them all.

    >>> counts_before(b"a,b,", b",", np.array([0, 2, 3])).tolist()
    [0, 1, 1]
    """
    bits = b"".join(np.packbits(block, bitorder="little").tobytes() for block in _matches(data, byte))
    words = np.frombuffer(bits + bytes(-len(bits) % WORD.itemsize), WORD)
    word, bit = places >> WORD_SHIFT, (places & (1 << WORD_SHIFT) - 1).astype(WORD)
    return offsets_of(np.bitwise_count(words))[word] + np.bitwise_count(words[word] & (1 << bit) - 1)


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
    keep_freed_blocks()
    return iter(lambda: stream.read(CHUNK), b"")


def _detected(piece: bytes) -> str:
    import chardet

    # It weighs only the start of what it is given, and plain English would fill that.
    sample = ASCII_RUN.sub(lambda run: run[0][:CONTEXT] + run[0][-CONTEXT:], piece, count=SAMPLE_BYTES // CONTEXT)
    found = chardet.detect(sample, max_bytes=SAMPLE_BYTES, include_encodings=ENCODINGS.split(), compat_names=False)
    return found["encoding"] or "utf-8"  # it has no name for text with control codes


def as_utf8(stream: IO[bytes], name: str, encoding: str | None, tally: Tally) -> Iterator[bytes]:
    """The stream's text in pieces. The first piece that isn't ASCII settles the encoding."""
    pieces = pieces_of(stream)
    for number, piece in enumerate(pieces):
        is_ascii = piece.isascii() and (number or b"\0" not in piece)  # or else it may be UTF-16
        found = encoding or ("ascii" if is_ascii else _detected(piece))
        if found == "ascii" and not encoding:
            yield piece
            continue
        try:
            "".encode(found)  # refuses codecs that are not for text, such as zip
            codec = codecs.lookup(found).name
            if codec in ("utf-8", "utf-8-sig"):
                yield piece if number else piece.removeprefix(codecs.BOM_UTF8)
                yield from pieces
            else:
                tally.used("encoding", codec)
                yield from (text.encode() for text in codecs.iterdecode(chain([piece], pieces), codec))
        except LookupError:
            raise ConnoteError(f"there is no encoding called {encoding!r}") from None
        except UnicodeError as error:
            raise ConnoteError(f"{name} can't be read as {found} ({error}); name the right --encoding") from error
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
