"""An entry's class and its score are learned apart. Where they disagree, strong evidence from the posts wins."""

import numpy as np
import polars as pl
from scipy.special import softmax

from connote.corpus.labels import CLASSES
from connote.lexicon.table import with_probabilities
from connote.runtime.kernels import Array

NEGLIGIBLE = 0.05  # a smaller score is cut to zero
FAINT, POLAR, STRONG = 0.25, 0.5, 0.75
MOVED = 0.5  # how far the posts must have shifted a score to overrule a known class


def reconciled(entries: pl.DataFrame, values: Array) -> pl.DataFrame:
    """`entries` has the three probabilities, `source`, and `start`: the score before the posts were seen."""
    scores, bands = values[:, 0], np.where(np.abs(values[:, 1]) < NEGLIGIBLE, 0, values[:, 1])
    probabilities = entries.select(CLASSES).to_numpy().copy()
    signs, size = probabilities.argmax(1) - 1, np.abs(scores)
    shift, learned = np.abs(scores - entries["start"].to_numpy()), (entries["source"] == "learned").to_numpy()
    opposed, overruled = signs * scores < 0, learned | (shift >= MOVED)
    risen = (signs == 0) & (size >= STRONG) & (learned | (shift >= MOVED / 2))
    # The classifier knows nothing of punctuation.
    is_mark = entries["word"].str.contains(r"^[!?.]+$").to_numpy()
    faded = (signs != 0) & (size < FAINT) & ((overruled & ~learned) | is_mark)
    moved = risen | faded | (opposed & overruled & (size >= FAINT))
    by_score = softmax(3 * np.stack([-scores - POLAR, 0 * scores, scores - POLAR], 1), axis=1)
    probabilities[moved] = by_score[moved]
    scores = np.where((opposed & ~moved) | (size < NEGLIGIBLE), 0, scores)
    source = pl.when(pl.Series(moved) & (pl.col("count") > 0)).then(pl.lit("learned")).otherwise("source")
    return with_probabilities(entries, probabilities).with_columns(score=scores, band=bands, source=source)
