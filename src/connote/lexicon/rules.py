"""The constants of the scoring rules. They belong to the lexicon format: changing one makes a new version."""

from typing import Any

import numpy as np

from connote.runtime.kernels import Array, kernel

# The rules that can apply to one match, as bits.
NEGATED, STRONGER, WEAKER, BEFORE_CONTRAST, AFTER_CONTRAST, REPEATED = (1 << bit for bit in range(6))
# Each one's name, and its multiplier for a positive entry and for a negative one.
RULES = {
    NEGATED: ("negated", -0.5, -0.2),
    STRONGER: ("intensified", 1.3, 1.3),
    WEAKER: ("softened", 0.6, 0.6),
    BEFORE_CONTRAST: ("before a contrast", 0.4, 0.7),
    AFTER_CONTRAST: ("after a contrast", 1.1, 1.1),
    REPEATED: ("repeated", 0.5, 0.5),
}
NEGATION_SCOPE = 4  # tokens
LONGEST_PHRASE = 8

# A post is polar when its stronger side, less this share of its weaker side, reaches the band.
OFFSET = 0.5
BAND, BAND_TOKENS, NARROWEST_BAND = 1.2, 20, 0.2
PLAIN_WORD = 1.5  # the score of a word that is known only to be positive
DECIMALS = 3


def multipliers() -> Array:
    """For each set of rule bits, the product for a positive entry and for a negative one."""
    table = np.ones((2 * max(RULES), 2))
    for bit, (_, *factors) in RULES.items():
        table[np.arange(len(table)) & bit > 0] *= factors
    return table


def names_of(bits: int) -> tuple[str, ...]:
    return tuple(name for bit, (name, *_) in RULES.items() if bits & bit)


def plain_band(tokens: Any) -> Any:
    """The neutral band of a post of this length, before its entries widen or narrow it."""
    return BAND * np.sqrt(np.sqrt(tokens / BAND_TOKENS))


@kernel
def class_of(positive: float, negative: float, band: float) -> int:
    """0, 1 or 2 for negative, neutral or positive, from the sizes of a post's two sums.

    >>> class_of(2.0, 0.5, 1.2), class_of(2.0, 1.9, 1.2), class_of(0.0, 1.5, 1.2)
    (2, 1, 0)
    """
    if positive == negative or max(positive, negative) - OFFSET * min(positive, negative) < band:
        return 1
    return 2 if positive > negative else 0
