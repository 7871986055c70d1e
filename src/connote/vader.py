"""VADER's interface, so that its users can switch by changing one import."""

import math
from collections.abc import Iterator, MutableMapping
from typing import Any

from connote.api.loading import load_one
from connote.errors import ConnoteError
from connote.io.lexicons.exports import VADER_SCALE
from connote.lexicon.lexicon import Lexicon
from connote.lexicon.scorer import Score

THRESHOLD = 0.05  # of `compound`, by which VADER's users label a text
LARGEST_NEUTRAL_VALENCE = 0.5  # since the neutral class is then the likeliest
COMPOUND_DECIMALS, SHARE_DECIMALS = 4, 3
STEP = 10**-COMPOUND_DECIMALS  # keeps clear of the threshold, whether it is compared with > or with >=


def _compound(score: Score, valence: float) -> float:
    """The valence, squeezed inside the thresholds for a neutral text and lifted beyond them for a polar one."""
    if score.label == "neutral":
        return valence / LARGEST_NEUTRAL_VALENCE * (THRESHOLD - STEP)
    least = THRESHOLD + STEP
    return math.copysign(least + (1 - least) * abs(valence), score.score)


class Valences(MutableMapping[str, float]):
    """The words' scores on VADER's scale. A change is a correction of the lexicon."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._pending = lexicon, dict[str, Any]()

    @property
    def corrected(self) -> Lexicon:
        """Changes are applied together, when they are first needed."""
        if self._pending:
            changes, self._pending = self._pending, {}
            self._lexicon = self._lexicon.correct(changes)
        return self._lexicon

    def __getitem__(self, word: str) -> float:
        return self.corrected[word]["score"] * VADER_SCALE

    def __setitem__(self, word: str, valence: float) -> None:
        self._pending[word] = valence / VADER_SCALE

    def __delitem__(self, word: str) -> None:
        if word not in self:
            raise KeyError(word)
        self._pending[word] = "remove"

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys(self.corrected))

    def __len__(self) -> int:
        return len(set(self.corrected))


class SentimentIntensityAnalyzer:
    """Scores one text at a time, with the keys and ranges that VADER gives.

    Args:
        lexicon_file: A Lexicon, or anything that `connote.load` takes. The default is the bundled English one.

    Attributes:
        lexicon: As in VADER, a mapping of words to valences from -4 to 4, which `update` and `pop` change.

    Example:
        >>> scores = SentimentIntensityAnalyzer().polarity_scores("What a lovely day")
        >>> list(scores), scores["compound"] >= 0.05
        (['neg', 'neu', 'pos', 'compound'], True)
    """

    def __init__(self, lexicon_file: Any = None) -> None:
        lexicon = load_one("en" if lexicon_file is None else lexicon_file)
        if lexicon.classes.is_one_sided:
            raise ConnoteError(f"VADER's keys need two poles; score {lexicon.classes.poles} with `score_text`")
        self.lexicon = Valences(lexicon)

    def polarity_scores(self, text: str) -> dict[str, float]:
        """Score a text.

        Args:
            text: A post.

        Returns:
            `neg`, `neu` and `pos`, which are the classes' probabilities, and `compound`, from -1 to 1. That is 0.05 or
            more for a positive text, and -0.05 or less for a negative one. All four are 0 for a text with no label.

        Example:
            >>> SentimentIntensityAnalyzer().polarity_scores("")
            {'neg': 0.0, 'neu': 0.0, 'pos': 0.0, 'compound': 0.0}
        """
        score = self.lexicon.corrected.score_text(text)
        return {
            "neg": round(score.p_negative or 0.0, SHARE_DECIMALS),
            "neu": round(score.p_neutral or 0.0, SHARE_DECIMALS),
            "pos": round(score.p_positive or 0.0, SHARE_DECIMALS),
            "compound": 0.0 if score.valence is None else round(_compound(score, score.valence), COMPOUND_DECIMALS),
        }
