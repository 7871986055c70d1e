"""A quick pass over JSON: how deep it nests, and which records bring a field that no earlier one filled."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from connote.errors import ConnoteError
from connote.io.streams import count
from connote.io.tally import DEEPEST_JSON
from connote.runtime.hashing import mix, slot_of
from connote.runtime.kernels import Array, inlined, kernel_sized_by, unsigned

LINE_FEED, BLANK, QUOTE, BACKSLASH, COLON, LETTER_N, OPEN_CURLY, CLOSE_CURLY = b'\n "\\:n{}'
LETTER_U, LETTER_D, LETTER_C, DIGIT_8 = b"udc8"
LOWER_CASE = 32  # the bit that makes a letter so
ESCAPE_BYTES = len(r"\ud83d")
NO_HALF, FIRST_HALF, SECOND_HALF = range(3)  # of a surrogate pair
ANY_BRACKET = 32  # with this bit set, a square bracket is the curly one
MOST_FIELDS = 1 << 13


@inlined
def _field(data: Array, start: int, end: int, at: int) -> int:
    """A hash of the key from `start` to `end` and of whether its value, after `at`, nests. 0 if the value is empty."""
    while at + 2 < len(data) and data[at] == BLANK:
        at += 1
    if at + 1 >= len(data):
        return 0
    first, second = data[at], data[at + 1]
    nests = first | ANY_BRACKET == OPEN_CURLY
    if first == LETTER_N or first == second == QUOTE or (nests and second | ANY_BRACKET == CLOSE_CURLY):
        return 0
    key = np.int64(nests)
    for k in range(start, end):
        key = key * 131 + data[unsigned(k)]
    return mix(key, end - start)


@inlined
def _half(data: Array, at: int) -> int:
    """Which half of a surrogate pair is escaped at `at`: the first is from D800 and the second from DC00."""
    at = unsigned(at)
    if at + 3 >= len(data) or data[at] != BACKSLASH or data[at + 1] != LETTER_U:
        return NO_HALF
    if data[at + 2] | LOWER_CASE != LETTER_D or data[at + 3] < DIGIT_8:
        return NO_HALF
    return FIRST_HALF if data[at + 3] | LOWER_CASE < LETTER_C else SECOND_HALF


@inlined
def _string_end(data: Array, at: int) -> tuple[int, bool]:
    """Where the string that `at` is in ends, or else its line; and whether it has half of a surrogate pair alone."""
    has_lone_half = False
    while at < len(data):
        byte = data[unsigned(at)]
        if byte == QUOTE or byte == LINE_FEED:
            break
        if byte == BACKSLASH and at + 1 < len(data) and data[unsigned(at + 1)] != LINE_FEED:
            half = _half(data, at)
            if half == FIRST_HALF and _half(data, at + ESCAPE_BYTES) == SECOND_HALF:
                at += ESCAPE_BYTES
            elif half != NO_HALF:
                has_lone_half = True
            at += 1
        at += 1
    return at, has_lone_half


@kernel_sized_by("data")
def _survey(data: Array, by_line: bool, seen: Array, room: int, brings_field: Array) -> tuple[int, int, bool]:
    """The deepest level, the room left in `seen` (a hash set of top-level fields), and if any surrogate is lone."""
    deepest = depth = line = at = start = end = 0
    has_lone_surrogate = False
    while at < len(data):
        byte = data[unsigned(at)]
        if byte == QUOTE:
            start = at + 1
            end, has_lone_half = _string_end(data, start)
            at, has_lone_surrogate = end, has_lone_surrogate | has_lone_half
            if at < len(data) and data[at] == LINE_FEED:
                continue
        elif byte == LINE_FEED and by_line:
            depth, line = 0, line + 1
        elif byte == COLON and depth == 1 and room:
            field = _field(data, start, end, at + 1)
            slot = slot_of(seen, field)
            if seen[slot] != field:
                seen[slot], brings_field[line], room = field, True, room - 1
        else:
            depth += (byte | ANY_BRACKET == OPEN_CURLY) - (byte | ANY_BRACKET == CLOSE_CURLY)
            deepest = max(deepest, depth)
        at += 1
    return deepest, room, has_lone_surrogate


class Findings(NamedTuple):
    brings_field: Array  # for each line, the empty one after the last line feed included
    has_lone_surrogate: bool


class Survey:
    """Remembers the fields of one file."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._hashes, self._room = np.zeros(2 * MOST_FIELDS, np.int64), MOST_FIELDS
        self._keys: set[str] = set()

    def _run(self, data: bytes, by_line: bool, lines: int) -> Findings:
        brings_field = np.zeros(lines, np.bool_)
        values = np.frombuffer(data, np.uint8)
        deepest, self._room, has_lone_surrogate = _survey(values, by_line, self._hashes, self._room, brings_field)
        if deepest > DEEPEST_JSON:
            raise ConnoteError(f"{self.name} nests JSON deeper than the limit of {DEEPEST_JSON} levels")
        return Findings(brings_field, has_lone_surrogate)

    def check_document(self, data: bytes) -> None:
        self._run(data, False, 1)

    def of_lines(self, chunk: bytes) -> Findings:
        """Without parsing them."""
        return self._run(chunk, True, count(chunk, b"\n") + 1)

    def of_records(self, records: Iterable[Any]) -> Array:
        """For each record that is parsed, whether it brings a new field."""

        def brings_field(record: Any) -> bool:
            keys = record.keys() - self._keys if isinstance(record, dict) and len(self._keys) < MOST_FIELDS else ()
            filled = [key for key in keys if record[key] not in (None, "", [], {})]
            self._keys.update(filled)
            return bool(filled)

        return np.fromiter(map(brings_field, records), np.bool_)
