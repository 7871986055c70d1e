"""An entry's class and its score are learned apart. Where they disagree, strong evidence from the posts wins."""

import numpy as np
import polars as pl

from connote.learn.by_score import BORDERLINE, probabilities_by_score
from connote.lexicon.entries import without_stale_values
from connote.schema import CLASSES, NEUTRAL, classes_in, with_probabilities

NEGLIGIBLE = 0.02  # a smaller score or band is cut to zero
FAINT = 0.25  # too small a score for a polar entry
FOUNDED = 0.1  # a new word needs this score to keep the polar class that the classifier guessed
NEW_MEANING = 1.5  # a score that moved this far is of another sense than the one that was negated
MOVED_FROM_POLAR = 0.5  # how far the posts must have moved a known entry's score to overrule its polar class


def reconciled(entries: pl.DataFrame) -> pl.DataFrame:
    """`entries` is a draft's table."""
    scores, bands = entries["score"].to_numpy(), entries["band"].to_numpy()
    probabilities = entries.select(CLASSES).to_numpy().copy()
    signs, sizes = probabilities.argmax(1) - NEUTRAL, np.abs(scores)
    moves = np.abs(scores - entries["start"].to_numpy())
    is_new = (entries["source"] == "learned").to_numpy()  # so its class is only the classifier's guess
    is_punctuation = entries["word"].str.contains(r"^[!?.]+$").to_numpy()  # of which the classifier knows nothing

    is_opposed = signs * scores < 0
    has_turned = is_opposed & (sizes >= FAINT) & (is_new | (moves >= MOVED_FROM_POLAR))
    has_risen = (signs == 0) & (sizes > BORDERLINE)
    has_faded = (signs != 0) & (sizes < FAINT) & ((~is_new & (moves >= MOVED_FROM_POLAR)) | is_punctuation)
    is_unfounded = is_new & (signs != 0) & (signs * scores < FOUNDED)
    score_wins = has_turned | has_risen | has_faded | is_unfounded
    class_wins = is_opposed & ~score_wins
    # On another dimension, faint scores are kept as they were spread, since they put the words in order.
    is_negligible = (sizes < NEGLIGIBLE) & ((moves > 0) | classes_in(entries).is_sentiment)

    probabilities[score_wins] = probabilities_by_score(scores[score_wins])
    entries = without_stale_values(
        with_probabilities(entries, probabilities), pl.lit(pl.Series(has_turned | (moves >= NEW_MEANING)))
    )
    return entries.with_columns(
        score=np.where(class_wins | is_negligible, 0, scores),
        band=np.where(np.abs(bands) < NEGLIGIBLE, 0, bands),
        source=pl.when(pl.Series(score_wins) & (pl.col("count") > 0)).then(pl.lit("learned")).otherwise("source"),
    )
