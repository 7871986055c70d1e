"""A character as one integer: its folded code point, its kind, and whether it was a capital."""

from functools import cache

import numpy as np

from connote.runtime.files import BUNDLED
from connote.runtime.kernels import Array, inlined, subroutine, unsigned

SPACE, NEWLINE, INVISIBLE, JOINER, SYMBOL, EMOJI, REGION, MARK, LETTER, DIGIT = range(10)
KIND_SHIFT = 21
UPPER = 1 << 25
TABLE_SIZE = 0x20000
# Blanks before and after a post, so that a rule may look this far around without checking bounds.
MARGIN = 8


@cache
def tables(read_as: tuple[tuple[str, str], ...] = ()) -> tuple[Array, Array]:
    """Every character below TABLE_SIZE, and the sorted (letter, accent, accented letter) triples.

    `read_as` pairs a character with the one that a language takes it for. A capital stays one.
    """
    if read_as:
        usual, pairs = tables(())
        table = usual.copy()
        for character, other in read_as:
            table[ord(character)] = usual[ord(other)] | usual[ord(character)] & UPPER
        return table, pairs
    with np.load(BUNDLED / "unicode.npz") as arrays:
        return arrays["table"], arrays["pairs"]


@inlined
def classify(table: Array, point: int) -> int:
    if point < TABLE_SIZE:
        return table[unsigned(point)]
    if 0xE0020 <= point <= 0xE007F:  # the tags that spell a regional flag
        return point | MARK << KIND_SHIFT
    return point | (LETTER if point < 0x40000 else INVISIBLE) << KIND_SHIFT


@inlined
def code(character: int) -> int:
    return character & ((1 << KIND_SHIFT) - 1)


@inlined
def kind(character: int) -> int:
    return character >> KIND_SHIFT & 15


@inlined
def alphanumeric(character: int) -> bool:
    return kind(character) >= LETTER


def among(characters: str) -> Array:
    """A set of characters, for `is_in`."""
    members = np.zeros(256, np.bool_)
    members[[_narrow(ord(character)) for character in characters]] = True
    return members


@subroutine
def _narrow(point: int) -> int:
    # The few non-ASCII characters that rules name take places in the control range.
    if point < 0x80:
        return point
    return 1 if point == 0x2026 else 2 if point == 0xAC or point == 0xCA0 else 3 if 0x2013 <= point <= 0x2015 else 0


@inlined
def is_in(members: Array, character: int) -> bool:
    return kind(character) != SPACE and members[_narrow(code(character))]
