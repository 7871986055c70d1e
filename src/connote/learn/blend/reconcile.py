"""An entry's class and its score are learned apart. Where they disagree, strong evidence from the posts wins."""

import numpy as np
import polars as pl

from connote.learn.by_score import BORDERLINE, probabilities_by_score
from connote.lexicon.entries import without_stale_values
from connote.runtime.kernels import Array
from connote.schema import CLASSES, NEUTRAL, POLES, classes_in, with_probabilities

NEGLIGIBLE = 0.02  # a smaller score or band is cut to zero
FAINT = 0.25  # too small a score for a polar entry
FOUNDED = 0.1  # a new word needs this score to keep the polar class that the classifier guessed
NEW_MEANING = 1.5  # a score that moved this far is of another sense than the one that was negated
MOVED_FROM_POLAR = 0.5  # how far the posts must have moved a known entry's score to overrule its polar class


def _with_odds_of(guesses: Array, probabilities: Array) -> Array:
    """As neutral as `probabilities`, but with the rest split between the poles as in `guesses`.

    >>> _with_odds_of(np.array([[0.6, 0.2, 0.2]]), np.array([[0.1, 0.6, 0.3]]))
    array([[0.3, 0.6, 0.1]])
    """
    result, poles = probabilities.copy(), guesses[:, POLES]
    result[:, POLES] = poles / poles.sum(1, keepdims=True) * (1 - probabilities[:, [NEUTRAL]])
    return result


def reconciled(entries: pl.DataFrame) -> pl.DataFrame:
    """`entries` is a draft's table."""
    scores, starts, bands = (entries[name].to_numpy() for name in ("score", "start", "band"))
    guesses, is_sentiment = entries.select(CLASSES).to_numpy(), classes_in(entries).is_sentiment
    signs, moves = guesses.argmax(1) - NEUTRAL, np.abs(scores - starts)
    is_new = (entries["source"] == "learned").to_numpy()  # so its class is only the classifier's guess
    is_punctuation = entries["word"].str.contains(r"^[!?.]+$").to_numpy()  # of which the classifier knows nothing

    # Where the classifier was sure enough to give a starting score, it is right more often than a faint fitted one.
    is_sure = is_new & is_sentiment & (signs * starts >= FOUNDED) & ~is_punctuation
    is_too_faint = (signs * scores < FOUNDED) & (np.abs(scores) < BORDERLINE)
    scores = np.where(is_sure & is_too_faint, signs * FOUNDED, scores)

    sizes = np.abs(scores)
    is_opposed = signs * scores < 0
    has_turned = is_opposed & (sizes >= FAINT) & (is_new | (moves >= MOVED_FROM_POLAR))
    has_risen = (signs == 0) & (sizes > BORDERLINE)
    has_faded = (signs != 0) & (sizes < FAINT) & ((~is_new & (moves >= MOVED_FROM_POLAR)) | is_punctuation)
    is_unfounded = is_new & (signs != 0) & (signs * scores < FOUNDED)
    score_wins = has_turned | has_risen | has_faded | is_unfounded
    class_wins = is_opposed & ~score_wins
    # On another dimension, faint scores are kept as they were spread, since they put the words in order.
    is_negligible = (sizes < NEGLIGIBLE) & ((moves > 0) | is_sentiment)

    probabilities = guesses.copy()
    probabilities[score_wins] = probabilities_by_score(scores[score_wins])
    still_leans = is_unfounded & (sizes < FAINT) & is_sentiment & ~is_punctuation
    probabilities[still_leans] = _with_odds_of(guesses[still_leans], probabilities[still_leans])
    entries = without_stale_values(
        with_probabilities(entries, probabilities), pl.lit(pl.Series(has_turned | (moves >= NEW_MEANING)))
    )
    return entries.with_columns(
        score=np.where(class_wins | is_negligible, 0, scores),
        band=np.where(np.abs(bands) < NEGLIGIBLE, 0, bands),
        source=pl.when(pl.Series(score_wins) & (pl.col("count") > 0)).then(pl.lit("learned")).otherwise("source"),
    )
