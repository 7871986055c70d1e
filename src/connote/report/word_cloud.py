"""Where the words of a cloud go: each at the first free place on a spiral from the middle. Lengths are in points."""

from collections.abc import Iterator

import numpy as np

from connote.runtime.kernels import Array

HALF_WIDTH, HALF_HEIGHT = 126, 108
SMALLEST_FONT, LARGEST_FONT = 6, 17
# The page's browser picks the font, so a word's box is an estimate: half a letter's size for each point of the font.
HALF_LETTER_WIDTH, HALF_LINE_HEIGHT, MARGIN = 0.33, 0.62, 3
_ANGLES = np.arange(2500) * 0.2
_SPIRAL = np.stack([_ANGLES * np.cos(_ANGLES) * 0.26, _ANGLES * np.sin(_ANGLES) * 0.21], 1)  # which fills the panel


def laid_out(words: list[str], strengths: list[float]) -> Iterator[tuple[str, float, Array]]:
    """Each word that fits, with its font's size and its centre. The strongest must come first."""
    boxes: list[tuple[Array, Array]] = []
    for word, strength in zip(words, strengths, strict=True):
        size = SMALLEST_FONT + (LARGEST_FONT - SMALLEST_FONT) * (strength / (strengths[0] or 1)) ** 2
        half_box = np.array([HALF_LETTER_WIDTH * size * len(word) + MARGIN, HALF_LINE_HEIGHT * size])
        is_free = (np.abs(_SPIRAL) + half_box < (HALF_WIDTH, HALF_HEIGHT)).all(1)
        for other_centre, other_half_box in boxes:
            is_free &= (np.abs(_SPIRAL - other_centre) >= half_box + other_half_box).any(1)
        if is_free.any():
            boxes.append((centre := _SPIRAL[is_free.argmax()], half_box))
            yield word, size, centre
