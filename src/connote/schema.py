"""The types that every package shares: the classes, a post's totals and the table of entries."""

import numpy as np
import polars as pl

from connote.poles import CLASSES as CLASSES
from connote.poles import NEGATIVE as NEGATIVE
from connote.poles import NEUTRAL as NEUTRAL
from connote.poles import POSITIVE as POSITIVE
from connote.poles import SENTIMENT, Classes
from connote.runtime.kernels import Array

POLES = [NEGATIVE, POSITIVE]
NO_CLASS = -1  # of a word that no seed lists, or a text that can't be read

# A post's label is a number from -1 to 1. Two and four stars out of five are polar; five and six out of ten are not.
POLAR_FROM = 0.25


def classes_of(labels: Array, classes: Classes = SENTIMENT) -> Array:
    """NEGATIVE, NEUTRAL or POSITIVE for each label.

    >>> classes_of(np.array([-0.5, 0.1, 1.0])).tolist()
    [0, 1, 2]
    """
    if classes.is_one_sided:
        return np.where(labels > 0, POSITIVE, NEGATIVE).astype(np.int8)
    return (labels > -POLAR_FROM).astype(np.int8) + (labels >= POLAR_FROM)


def class_name(sign: float) -> str:
    """
    >>> class_name(-1)
    'negative'
    """
    return CLASSES[NEUTRAL + int(sign)]


# What scoring gives for one post.
TOTALS = np.dtype(
    [
        ("label", np.int64),  # a class, or NO_CLASS
        ("score", np.float64),
        ("positive", np.float64),  # the sum of the contributions above zero
        ("negative", np.float64),  # and of those below
        ("matched", np.int64),
        ("p_negative", np.float64),  # this and the next three are NaN for NO_CLASS
        ("p_neutral", np.float64),
        ("p_positive", np.float64),
        ("valence", np.float64),
        ("band", np.float64),  # where its neutral band ends
        ("widening", np.float64),  # what its entries added to the band
    ]
)

# The scale of scores: a word that is known only to be positive makes a post of usual length positive by itself.
PLAIN_WORD = 1.5
USUAL_BAND = 1.2
SUREST_WORD = 2.0  # the score of a word whose probability of being positive is 1

# A lexicon's table has a row for each entry. docs/reference/lexicon.md says what the columns mean.
SIDES = ("after", "before")  # of a shifter, on which the entries that it acts on stand
SHIFTER_COLUMNS: dict[str, type[pl.DataType]] = {
    "shifter": pl.String,
    "after_positive": pl.Float64,
    "after_negative": pl.Float64,
    "after_reach": pl.String,
    "before_positive": pl.Float64,
    "before_negative": pl.Float64,
    "before_reach": pl.String,
}
# These are blank in most rows.
CONTEXT_COLUMNS = SHIFTER_COLUMNS | dict.fromkeys(("potential", "rising", "repeats", "exact"), pl.Float64)
CONTEXT_NUMBERS = [name for name, dtype in CONTEXT_COLUMNS.items() if dtype == pl.Float64]
ENTRY_COLUMNS: dict[str, type[pl.DataType]] = {
    "word": pl.String,
    "pos": pl.String,
    "label": pl.String,
    **dict.fromkeys(CLASSES, pl.Float64),
    "score": pl.Float64,
    "count": pl.Int64,
    "source": pl.String,
    "language": pl.String,
    "band": pl.Float64,
    **CONTEXT_COLUMNS,
}
GENERAL_LABEL = "general_label"  # an optional column: the word's class before the posts were read
DIMENSION = "poles"  # another, which every lexicon but one of sentiment has: the value of `--poles`
SOURCES = ("seed", "learned", "bundled", "corrected")
# What a build starts from, by its key on a card.
START_NAMES = {"bundled": "the bundled lexicon", "seed": "the seed", "empty": "an empty lexicon"}
ANY = "any"  # the `pos` of an entry for every part of speech
GAP, CLAUSE_END = "...", "."  # in the middle of a phrase of three, and at either end of a phrase
WILDCARD = r"^\p{L}[^ *]*\*$"

SIGN = pl.col("label").replace_strict(CLASSES, (-1, 0, 1), return_dtype=pl.Int8)
LEAN = pl.col("positive") - pl.col("negative")  # of an entry's probabilities
IS_PHRASE = pl.col("word").str.contains(" ", literal=True)
IS_SHIFTER = pl.col("shifter").is_not_null()
HAS_CONTEXT = pl.any_horizontal(pl.col("shifter", "potential", "rising").is_not_null())
IS_NEVER_GUESSED = pl.col("exact").fill_null(0) != 0
IS_PURE_SHIFTER = IS_SHIFTER & (pl.col("score") == 0)
IS_PHRASE_OR_TAGGED = IS_PHRASE | (pl.col("pos") != ANY)


def classes_in(table: pl.DataFrame) -> Classes:
    """A row that was added to the table may be blank there."""
    return Classes.named(next(filter(None, table[DIMENSION]), None) if DIMENSION in table.columns else None)


def on_dimension(table: pl.DataFrame, classes: Classes) -> pl.DataFrame:
    return table if classes.is_sentiment else table.with_columns(pl.lit(classes.poles).alias(DIMENSION))


def label_of(score: pl.Expr) -> pl.Expr:
    return score.sign().cast(pl.Int8).replace_strict((-1, 0, 1), CLASSES, return_dtype=pl.String)


def with_probabilities(table: pl.DataFrame, probabilities: Array) -> pl.DataFrame:
    """Set the three probabilities, and the label that is likeliest."""
    columns = {name: probabilities[:, k].astype(np.float64) for k, name in enumerate(CLASSES)}
    return table.with_columns(**columns, label=pl.Series(CLASSES).gather(probabilities.argmax(1)))


def score_for_label(score: pl.Expr) -> pl.Expr:
    """What a label alone gives an entry: a plain word's score, unless it has a stronger one that agrees."""
    return pl.when(score * SIGN >= PLAIN_WORD).then(score).otherwise(SIGN * PLAIN_WORD)


def score_from_probabilities() -> pl.Expr:
    """For entries that have classes only. A neutral word adds nothing."""
    return LEAN.abs() * SIGN * SUREST_WORD
