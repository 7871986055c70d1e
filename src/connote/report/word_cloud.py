"""Where the words of a cloud go: each at the first free place on a spiral from the middle. Lengths are in points."""

from collections.abc import Iterator

import numpy as np

from connote.report.lettering import width_of
from connote.runtime.kernels import Array

HALF_WIDTH, HALF_HEIGHT = 122, 108
SMALLEST_FONT, LARGEST_FONT = 6, 17
HALF_LINE_HEIGHT = 0.62  # for each point of the font
MARGIN = 3
_ANGLES = np.arange(2500) * 0.2
_SPIRAL = np.stack([_ANGLES * np.cos(_ANGLES) * 0.26, _ANGLES * np.sin(_ANGLES) * 0.21], 1)  # which fills the panel


def laid_out(words: list[str], strengths: list[float]) -> Iterator[tuple[str, float, Array]]:
    """Each word that fits, with its font's size and its centre. The strongest must come first."""
    boxes: list[tuple[Array, Array]] = []
    for word, strength in zip(words, strengths, strict=True):
        size = SMALLEST_FONT + (LARGEST_FONT - SMALLEST_FONT) * (strength / (strengths[0] or 1)) ** 2
        half_box = np.array([width_of(word, size) / 2 + MARGIN, HALF_LINE_HEIGHT * size])
        is_free = (np.abs(_SPIRAL) + half_box < (HALF_WIDTH, HALF_HEIGHT)).all(1)
        for other_centre, other_half_box in boxes:
            is_free &= (np.abs(_SPIRAL - other_centre) >= half_box + other_half_box).any(1)
        if is_free.any():
            boxes.append((centre := _SPIRAL[is_free.argmax()], half_box))
            yield word, size, centre
