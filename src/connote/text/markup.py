"""UTF-8 bytes to the characters that a reader sees.

Entities and emoji shortcodes are decoded, and HTML tags and Markdown's link targets go.
"""

from html.entities import name2codepoint
from typing import Any

import numpy as np
import polars as pl

from connote.runtime.files import BUNDLED
from connote.runtime.hashing import mix
from connote.runtime.kernels import Array, inlined, int64, kernel, kernel_sized_by, subroutine, unsigned
from connote.runtime.runs import offsets_of
from connote.text.characters import MARK, classify, kind, tables

AMPERSAND, SEMICOLON, HASH, LESS, GREATER, SLASH, EQUALS, BLANK, LINE_FEED = b"&;#<>/= \n"
OPEN_SQUARE, CLOSE_SQUARE, OPEN_ROUND, CLOSE_ROUND = b"[]()"
REPLACEMENT, NOT_UTF8 = 0xFFFD, 0xFF
# What the normal form may change beside accents, as ranges: mostly Indic, Tibetan, Hangul and Hebrew letters.
MAY_COMPOSE = np.array(
    [(0x345, 0x345), (0x958, 0x11FF), (0x1FEE, 0x1FFD), (0x2ADC, 0x2ADC), (0xFB1D, 0xFB4E), (0x1D15E, 0x1D1C0)]
)
FIRST_ACCENT_BYTE = 0xCC  # no character that starts with a lower one is changed


def packed(name: str) -> int:
    """A short ASCII name as one integer, so that a kernel compares it in one step."""
    return int.from_bytes(name.encode()[-8:])


_ENTITIES = sorted((packed(name), code) for name, code in (name2codepoint | {"apos": 39}).items())
ENTITY_NAMES, ENTITY_CODES = (np.array(column) for column in zip(*_ENTITIES, strict=True))
_BLOCK = "p br div li ul ol blockquote pre hr tr td table h1 h2 h3 h4 h5 h6 th dl dt dd"
_INLINE = "a b i u em strong span img code font small sub sup del s strike ins ruby rt rp abbr cite mark"
BLOCK_TAGS, INLINE_TAGS = (np.sort([packed(tag) for tag in tags.split()]) for tags in (_BLOCK, _INLINE))
SPECIAL = np.array([byte >= 0x80 or byte in b"&<[]:" for byte in range(256)])  # one test passes all other bytes
SHORTCODE_KEYS, SHORTCODE_EMOJI = np.load(BUNDLED / "shortcodes.npy")  # sorted by key
COLON, LOW_LINE, PLUS, MINUS, ZERO, NINE = b":_+-09"
LONGEST_SHORTCODE = 60
AMP, HTTP, HTTPS = packed("amp"), packed("http"), packed("https")


@subroutine
def rank(values: Array, wanted: int) -> int:
    """The position of the first sorted value that is not under `wanted`, or of the last value."""
    low, high = 0, len(values) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if values[middle] < wanted else (low, middle)
    return low


@subroutine
def _name(data: Array, at: int, end: int, case: int) -> Any:
    name, stop = 0, min(end, at + 12)
    while at < stop and _is_alphanumeric(data[at]):
        name = int64(name << 8) | data[at] | case
        at += 1
    return name, at


@subroutine
def _entity(data: Array, at: int, end: int, keep_case: int) -> Any:
    """The character that the text after an ampersand names, and where it ends; else the ampersand."""
    name, stop = _name(data, at, end, keep_case)
    while name == AMP and stop < end and data[stop] == SEMICOLON:  # scrapers often escape twice
        at = stop + 1
        name, stop = _name(data, at, end, keep_case)
    if at + 2 < end and data[at] == HASH:
        base = 16 if data[at + 1] | 32 == 120 else 10
        first = stop = at + (2 if base == 16 else 1)
        code = 0
        while stop < min(end, at + 9) and (48 <= data[stop] <= 57 or (base == 16 and 97 <= data[stop] | 32 <= 102)):
            code = code * base + (data[stop] - 48 if data[stop] <= 57 else (data[stop] | 32) - 87)
            stop += 1
        if first < stop < end and data[stop] == SEMICOLON:
            return code if 0 < code < 0xD800 or 0xDFFF < code < 0x110000 else REPLACEMENT, stop + 1
    elif stop < end and data[stop] == SEMICOLON and ENTITY_NAMES[rank(ENTITY_NAMES, name)] == name:
        return ENTITY_CODES[rank(ENTITY_NAMES, name)], stop + 1
    return AMPERSAND, at


@subroutine
def _tag(data: Array, at: int, end: int, fold_case: int) -> Any:
    """What stands for the tag after a `<` (a line feed, or -1 for nothing), and where it ends; else the `<`."""
    name, stop = _name(data, at + (at < end and data[at] == SLASH), end, fold_case)
    block = BLOCK_TAGS[rank(BLOCK_TAGS, name)] == name
    if block or INLINE_TAGS[rank(INLINE_TAGS, name)] == name:
        bare, attributes = True, False
        while stop < end and data[stop] != GREATER and data[stop] != LESS:
            bare &= data[stop] == BLANK or data[stop] == SLASH
            attributes |= data[stop] == EQUALS
            stop += 1
        if stop < end and data[stop] == GREATER and (bare or attributes):
            return LINE_FEED if block else -1, stop + 1
    return LESS, at


@inlined
def _is_alphanumeric(byte: int) -> bool:
    return 97 <= byte | 32 <= 122 or ZERO <= byte <= NINE


@kernel
def shortcode_key(data: Array, at: int, end: int) -> Any:
    """The hash of the name that starts here, and where it ends. Services differ in their case and their separators."""
    key, stop = int64(1), min(end, at + LONGEST_SHORTCODE)
    while at < stop and (_is_alphanumeric(data[at]) or data[at] == LOW_LINE or data[at] == MINUS or data[at] == PLUS):
        key = mix(key, MINUS if data[at] == LOW_LINE else data[at] | 32)
        at += 1
    return key, at


@subroutine
def _shortcode(data: Array, at: int, end: int) -> Any:
    """The emoji that the text after a colon names, as in :thumbsup:, and where it ends; else the colon."""
    key, stop = shortcode_key(data, at, end)
    if at < stop < end and data[stop] == COLON and not (stop + 1 < end and _is_alphanumeric(data[stop + 1])):
        found = rank(SHORTCODE_KEYS, key)
        if SHORTCODE_KEYS[found] == key:
            return SHORTCODE_EMOJI[found], stop + 1
    return COLON, at


@subroutine
def _link_end(data: Array, at: int, end: int, fold_case: int) -> int:
    """Where the `(target)` of a Markdown link ends, or `at` if there is none."""
    if at + 2 < end and data[at] == OPEN_ROUND:
        scheme, stop = _name(data, at + 1, end, fold_case)
        if scheme == HTTP or scheme == HTTPS or data[at + 1] == SLASH:
            depth = 1
            while stop < end and data[stop] > BLANK and data[stop] != CLOSE_SQUARE:
                depth += (data[stop] == OPEN_ROUND) - (data[stop] == CLOSE_ROUND)
                stop += 1
                if depth == 0:
                    return stop
    return at


@inlined
def _code_point(data: Array, at: int) -> tuple[int, int]:
    """The character of several bytes that starts here, and where it ends."""
    extra = 1 + (data[at] >= 0xE0) + (data[at] >= 0xF0)
    code = data[at] & 0x3F >> extra
    for later in range(at + 1, at + 1 + extra):
        code = code << 6 | data[later] & 0x3F
    return code, at + 1 + extra


@subroutine
def decode(data: Array, at: int, end: int, table: Array, out: Array) -> int:
    """Write the characters of one post's valid UTF-8 to `out`, and return their number.

    They are classified by the `table` of characters, unless it is empty.
    """
    size, bracket = 0, -1
    keep_case, fold_case = int64(0), int64(32)
    while at < end:
        code = int64(data[unsigned(at)])
        at += 1
        if not SPECIAL[code]:
            pass
        elif code >= 0x80:
            code, at = _code_point(data, at - 1)
        elif code == AMPERSAND:
            code, at = _entity(data, at, end, keep_case)
        elif code == LESS:
            code, at = _tag(data, at, end, fold_case)
            if code < 0:
                continue
        elif code == COLON:
            code, at = _shortcode(data, at, end)
        elif code == OPEN_SQUARE:
            bracket = size
        elif code == CLOSE_SQUARE and bracket >= 0:
            stop, opened, bracket = _link_end(data, at, end, fold_case), bracket, -1
            if stop > at:
                size, at = size - 1, stop
                for k in range(opened, size):
                    out[k] = out[k + 1]
                continue
        out[unsigned(size)] = classify(table, code) if len(table) else code
        size += 1
    return size


@kernel_sized_by("data")
def _decode_all(data: Array, offsets: Array, out: Array, lengths: Array) -> int:
    size = 0
    for post in range(len(lengths)):
        lengths[post] = decode(data, offsets[post], offsets[post + 1], out[:0], out[size:])
        size += lengths[post]
    return size


@kernel_sized_by("data")
def _find_composable(data: Array, offsets: Array, table: Array, may_compose: Array) -> None:
    for post in range(len(may_compose)):
        text, highest, found = data[offsets[post] : offsets[post + 1]], np.uint8(0), False
        for at in range(len(text)):  # this loop takes many bytes at a time, and spares most posts the next
            highest = max(highest, text[at])
        for at in range(len(text) if highest >= FIRST_ACCENT_BYTE else 0):
            if text[at] >= FIRST_ACCENT_BYTE:
                code = _code_point(text, at)[0]
                found |= kind(classify(table, code)) == MARK
                for row in range(len(MAY_COMPOSE)):
                    found |= (MAY_COMPOSE[row, 0] <= code) & (code <= MAY_COMPOSE[row, 1])
        may_compose[post] = found


def _composed(texts: pl.Series, data: Array, offsets: Array) -> pl.Series:
    """The same column, if no text changes."""
    _find_composable(data, offsets, tables()[0], may_compose := np.empty(len(texts), np.bool_))
    rows = np.flatnonzero(may_compose)
    if not len(rows) or (normal := texts.gather(rows).str.normalize("NFC")).equals(texts.gather(rows)):
        return texts
    return texts.clone().scatter(rows, normal)


def composed(texts: pl.Series) -> pl.Series:
    """In Unicode's normal form C, so that a letter has one spelling. Few texts need that, and it is slow.

    >>> composed(pl.Series(["cafe\\u0301", None])).to_list()
    ['café', None]
    """
    return _composed(texts, *utf8(texts))


def normal_utf8(texts: pl.Series) -> tuple[Array, Array]:
    """The `utf8` of the `composed` texts."""
    normal = _composed(texts, *(as_written := utf8(texts)))
    return as_written if normal is texts else utf8(normal)


def utf8(texts: pl.Series) -> tuple[Array, Array]:
    """A column's bytes end to end, and where each text starts."""
    texts = texts.fill_null("")
    data = texts.str.join("").cast(pl.Binary).item()
    return np.frombuffer(data, np.uint8), offsets_of(texts.str.len_bytes().to_numpy())


@kernel_sized_by("out")
def _separate(data: Array, offsets: Array, separator: int, out: Array) -> None:
    for item in range(len(offsets) - 1):
        for at in range(offsets[item], offsets[item + 1]):
            out[at + item] = data[at]
        out[offsets[item + 1] + item] = separator


def column_of(data: Array, offsets: Array) -> pl.Series:
    """Runs of UTF-8 as a column of text: the reverse of `utf8`."""
    separated = np.empty(offsets[-1] + len(offsets) - 1, np.uint8)
    _separate(data, offsets, NOT_UTF8, separated)
    return pl.Series("text", separated.tobytes().split(bytes([NOT_UTF8]))[:-1], pl.Binary).cast(pl.String)


def encoded(codes: Array, offsets: Array) -> tuple[Array, Array]:
    """Runs of code points as runs of UTF-8."""
    data = np.frombuffer(codes.astype("<u4").tobytes().decode("utf-32-le").encode(), np.uint8)
    starts = np.append(np.flatnonzero(data & 0xC0 != 0x80), len(data))
    return data.copy(), starts[offsets]


def strings(codes: Array, offsets: Array) -> pl.Series:
    """Runs of code points as a column of text."""
    return column_of(*encoded(codes, offsets))


def clean(texts: pl.Series) -> pl.Series:
    """The texts as the tokenizer sees them.

    >>> clean(pl.Series(["<b>Fish</b> &amp; [chips](https://example.com) &lt;3"])).to_list()
    ['Fish & chips <3']
    """
    data, offsets = normal_utf8(texts)
    codes, lengths = np.empty(len(data), np.int32), np.empty(len(texts), np.int64)
    size = _decode_all(data, offsets, codes, lengths)
    return strings(codes[:size], offsets_of(lengths))
