"""How far each kind of label is trusted, and how far an entry may move from its grade."""

import math
from typing import NamedTuple

from recipes import BY_RECIPE


class Trust(NamedTuple):
    value_weights: dict[str, float]  # what a post counts for in fitting the values, if not 1
    shifter_weights: dict[str, float]  # and in fitting the shifters
    # Standard deviations of the prior, for an entry's own part.
    own_score: float = 0.45
    own_leaning: float = 0.45
    own_face: float = 0.15  # few labelled posts hold an emoji, and many of those are spam
    own_band: float = 0.12
    least_scores: tuple[tuple[float, float], ...] = ((2, 0.6), (3, 0.6))  # of an opinion word, by its grade
    keeps_opinions: bool = False  # even those that the posts speak against, as they do if a word is in a topic's name
    most_leaning: float = math.inf
    common_words: int = 0  # so many of the language's commonest may move the band, though they get no score
    drops_shifters: bool = False  # those that the posts speak against


_WEIGHTS = {"written": 3, "graded": 2, "dynasent": 2, "sst": 1.5, "seed": 1.5}
_WEIGHTS |= {"teacher": 0.8, "app_reviews": 0.3, "smileys": 0.1}
# Natural text confounds "not" with complaint, and English has much of it to outweigh.
ENGLISH = Trust(_WEIGHTS, _WEIGHTS | {"written": 8, "teacher": 1})
RUSSIAN = Trust(_WEIGHTS, _WEIGHTS | {"written": 1})
# A few thousand real posts would be drowned by the sentences and words that a model wrote.
_FEW = {"graded": 0.7, "written": 0.7, "seed": 0.2, "corpus": 0.2}
OF_RECIPES = Trust(
    _FEW,
    _FEW | {"written": 2},
    own_score=0.7,
    own_face=0.5,
    own_band=0.45,
    least_scores=((1, 0.4), (2, 0.9), (3, 1.2)),
    keeps_opinions=True,
    most_leaning=0.8,
    common_words=150,
    drops_shifters=True,
)


def trust_in(code: str) -> Trust:
    return OF_RECIPES if code in BY_RECIPE else {"en": ENGLISH, "ru": RUSSIAN}[code]
