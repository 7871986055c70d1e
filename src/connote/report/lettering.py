"""Users' words in a chart. The reader's browser picks the font, so their widths are estimates."""

import re
import unicodedata
from itertools import accumulate

FONT_SIZE = 9  # points, as are all lengths in a chart
LONGEST_LABEL = 24  # ordinary letters
# Widths, as shares of the font's size. They suit the fonts that chart.svg asks for, and most others are narrower.
NARROW, ORDINARY, CAPITAL, WIDE, EMOJI = 0.38, 0.63, 0.74, 1.0, 1.25
NARROW_LETTERS, WIDE_LETTERS = " fijlrtI.,:;!'()-", "mwMW@%…жмфшщыюЖМФШЩЫЮ"
_NOT_IN_XML = re.compile("[\x00-\x1f\ufffe\uffff]")
_ISOLATED = "\N{FIRST STRONG ISOLATE}{}\N{POP DIRECTIONAL ISOLATE}"


def _letter_width(letter: str) -> float:
    category = unicodedata.category(letter)
    if category in ("Mn", "Cf"):  # accents and joiners
        return 0
    if category == "So":
        return EMOJI
    if letter in WIDE_LETTERS or unicodedata.east_asian_width(letter) in ("W", "F"):
        return WIDE
    if letter in NARROW_LETTERS:
        return NARROW
    return CAPITAL if letter.isupper() else ORDINARY


def width_of(text: str, size: float = FONT_SIZE) -> float:
    return size * sum(map(_letter_width, text))


def short(text: str, longest: int = LONGEST_LABEL) -> str:
    """Fit for a chart, and no wider than `longest` ordinary letters.

    >>> short("abundance", 6), short("非常好看的书", 6)
    ('abun…', '非常…')
    """
    text, room = _NOT_IN_XML.sub("", text), longest * ORDINARY
    ends = list(accumulate(map(_letter_width, text)))
    if ends and ends[-1] > room:
        text = text[: sum(end + WIDE <= room for end in ends)] + "…"
    # Otherwise its punctuation would stand at the wrong end, and it would reorder the words around it.
    is_right_to_left = any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in text)
    return _ISOLATED.format(text) if is_right_to_left else text
