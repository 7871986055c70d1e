"""How matches become a score and a label. The defaults belong to the lexicon format: changing one makes a new one."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from connote.runtime.kernels import Array, inlined, kernel
from connote.schema import NEGATIVE, NEUTRAL, POSITIVE, USUAL_BAND
from connote.text.language import Shifters

# The rules that can apply to one match, as bits.
NEGATED, STRONGER, WEAKER, BEFORE_CONTRAST, AFTER_CONTRAST, REPEATED = (1 << bit for bit in range(6))
OF_POSITIVE, OF_NEGATIVE = range(2)  # the columns of `Rules.products`


class Multiplier(NamedTuple):
    """What one rule does to a positive entry's score, and to a negative one's."""

    bit: int
    name: str
    of_positive: float
    of_negative: float


class Band(NamedTuple):
    """The scores around zero for which a post is neutral."""

    width: float = USUAL_BAND
    usual_length: float = 20.0  # tokens; the band of a longer post is wider
    narrowest: float = 0.2  # whatever its entries take from it
    weaker_side_share: float = 0.5  # how much of a post's weaker side counts against its stronger one


@dataclass(frozen=True)
class Rules:
    shifters: Shifters
    multipliers: tuple[Multiplier, ...] = (
        Multiplier(NEGATED, "negated", of_positive=-0.5, of_negative=-0.2),
        Multiplier(STRONGER, "intensified", of_positive=1.3, of_negative=1.3),
        Multiplier(WEAKER, "softened", of_positive=0.6, of_negative=0.6),
        Multiplier(BEFORE_CONTRAST, "before a contrast", of_positive=0.4, of_negative=0.7),
        Multiplier(AFTER_CONTRAST, "after a contrast", of_positive=1.1, of_negative=1.1),
        Multiplier(REPEATED, "repeated", of_positive=0.5, of_negative=0.5),
    )
    negation_scope: int = 4  # tokens
    band: Band = Band()

    @cached_property
    def products(self) -> Array:
        """A row for each set of rule bits: the product of its multipliers, OF_POSITIVE and OF_NEGATIVE entries."""
        rule_bits = np.arange(2 * REPEATED)
        products = np.ones((len(rule_bits), 2))
        for multiplier in self.multipliers:
            products[rule_bits & multiplier.bit > 0] *= multiplier.of_positive, multiplier.of_negative
        return products

    def names_of(self, rule_bits: int) -> tuple[str, ...]:
        return tuple(multiplier.name for multiplier in self.multipliers if rule_bits & multiplier.bit)


def plain_band(band: Band, tokens: Any) -> Any:
    """The neutral band of a post of this length, before its entries widen or narrow it.

    >>> float(plain_band(Band(), 320))
    2.4
    """
    return band.width * np.sqrt(np.sqrt(tokens / band.usual_length))


def margin_of(positive: Any, negative: Any, weaker_side_share: float) -> Any:
    """What must reach the band for a post to be polar, from the sizes of its two sums."""
    return np.maximum(positive, negative) - weaker_side_share * np.minimum(positive, negative)


_margin_of = inlined(margin_of)


@kernel
def class_of(positive: float, negative: float, band: float, weaker_side_share: float) -> int:
    """A post's class, from the sizes of its two sums.

    >>> class_of(2.0, 0.5, 1.2, 0.5) == POSITIVE, class_of(2.0, 1.9, 1.2, 0.5) == NEUTRAL
    (True, True)
    """
    if positive == negative or _margin_of(positive, negative, weaker_side_share) < band:
        return NEUTRAL
    return POSITIVE if positive > negative else NEGATIVE
