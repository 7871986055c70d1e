"""A quick pass over JSON: how deep it nests, and which records bring a field that no earlier one filled."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from connote.errors import ConnoteError
from connote.io.streams import count
from connote.io.tally import DEEPEST_JSON
from connote.runtime.hashing import mix, slot_of
from connote.runtime.kernels import Array, inlined, kernel

LINE_FEED, BLANK, QUOTE, BACKSLASH, COLON, LETTER_N, OPEN_CURLY, CLOSE_CURLY = b'\n "\\:n{}'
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
        key = key * 131 + data[k]
    return mix(key, end - start)


@kernel
def _survey(data: Array, by_line: bool, seen: Array, room: int, brings_field: Array) -> tuple[int, int]:
    """The deepest level, and the room that is left in `seen`, the hash set of top-level fields."""
    deepest = depth = line = at = start = end = 0
    while at < len(data):
        byte = data[at]
        if byte == QUOTE:
            start = at = at + 1
            while at < len(data) and data[at] != QUOTE and data[at] != LINE_FEED:
                at += 1 + (data[at] == BACKSLASH and at + 1 < len(data) and data[at + 1] != LINE_FEED)
            end = at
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
    return deepest, room


class Survey:
    """Remembers the fields of one file."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._hashes, self._room = np.zeros(2 * MOST_FIELDS, np.int64), MOST_FIELDS
        self._keys: set[str] = set()

    def _run(self, data: bytes, by_line: bool, lines: int) -> Array:
        brings_field = np.zeros(lines, np.bool_)
        deepest, self._room = _survey(np.frombuffer(data, np.uint8), by_line, self._hashes, self._room, brings_field)
        if deepest > DEEPEST_JSON:
            raise ConnoteError(f"{self.name} nests JSON deeper than the limit of {DEEPEST_JSON} levels")
        return brings_field

    def check_document(self, data: bytes) -> None:
        self._run(data, False, 1)

    def of_lines(self, chunk: bytes) -> Array:
        """For each line, without parsing it, whether it brings a new field."""
        return self._run(chunk, True, count(chunk, b"\n") + 1)

    def of_records(self, records: Iterable[Any]) -> Array:
        """The same for records that are parsed."""

        def brings_field(record: Any) -> bool:
            keys = record.keys() - self._keys if isinstance(record, dict) and len(self._keys) < MOST_FIELDS else ()
            filled = [key for key in keys if record[key] not in (None, "", [], {})]
            self._keys.update(filled)
            return bool(filled)

        return np.fromiter(map(brings_field, records), np.bool_)
