"""Rebuild data/unicode.npz: each character's kind and folded form, and the pairs that compose."""

import unicodedata

import numpy as np
import regex
from common import BUNDLED

from connote.text import characters as c

KINDS = [
    (c.NEWLINE, r"[\n\r\x0b\x0c\x85\u2028\u2029]"),
    (c.JOINER, r"\u200d"),
    (c.INVISIBLE, r"[\p{Emoji_Modifier}\p{Variation_Selector}\xad\u200c\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]"),
    (c.SPACE, r"[\s\p{Cc}\p{Cs}\u200b]"),
    (c.REGION, r"\p{Regional_Indicator}"),
    (c.EMOJI, r"[\p{Extended_Pictographic}★☆♡✓]"),
    (c.MARK, r"\p{M}"),
    (c.LETTER, r"\p{L}"),
    (c.DIGIT, r"\p{Nd}"),
]
LOOKALIKES = dict(zip("’‘ʼ´`“”„‐‑İ", "'''''\"\"\"--i", strict=True))


def folded(character: str) -> str:
    """One character for all that differ in case or font only."""
    if regex.match(r"\p{Extended_Pictographic}", character):
        return character
    plain = unicodedata.normalize("NFKC", character)
    if lookalike := LOOKALIKES.get(character) or LOOKALIKES.get(plain):
        return lookalike
    if len(plain) != 1 or regex.match(r"\p{No}", character):
        plain = character
    return next((form for form in (plain.casefold(), plain.lower()) if len(form) == 1), plain)


def main() -> None:
    patterns = [(kind, regex.compile(pattern)) for kind, pattern in KINDS]
    table = np.zeros(c.TABLE_SIZE, np.int32)
    pairs = []
    for code in range(c.TABLE_SIZE):
        character, form = chr(code), folded(chr(code))
        kind = next((kind for kind, pattern in patterns if pattern.match(form)), c.SYMBOL)
        table[code] = ord(form) | kind << c.KIND_SHIFT | c.UPPER * character.isupper()
        parts = unicodedata.decomposition(character).split()
        if len(parts) == 2 and parts[0][0] != "<" and unicodedata.is_normalized("NFC", character):
            pairs.append((int(parts[0], 16) << 42) | (int(parts[1], 16) << 21) | code)
    np.savez_compressed(BUNDLED / "unicode.npz", table=table, pairs=np.array(sorted(pairs), np.int64))


if __name__ == "__main__":
    main()
