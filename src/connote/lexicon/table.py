"""The columns of a lexicon, and how a table with only some of them is made whole."""

import warnings

import numpy as np
import polars as pl

from connote.corpus.labels import CLASSES
from connote.errors import EntryWarning
from connote.lexicon.matcher import WILDCARD
from connote.lexicon.rules import DECIMALS, LONGEST_PHRASE, PLAIN_WORD
from connote.runtime.kernels import Array
from connote.text.language import Language
from connote.text.tags import ANY
from connote.text.words import normalised

SCHEMA: dict[str, type[pl.DataType]] = {
    "word": pl.String,
    "pos": pl.String,
    "label": pl.String,
    **dict.fromkeys(CLASSES, pl.Float64),
    "score": pl.Float64,
    "count": pl.Int64,
    "source": pl.String,
    "language": pl.String,
    "band": pl.Float64,
}
# The class of the word outside this corpus, where the seed or the bundled lexicon gives one.
GENERAL = "general_label"
SOURCES = ("seed", "learned", "bundled", "corrected")
SIGN = pl.col("label").replace_strict(CLASSES, (-1, 0, 1), return_dtype=pl.Int8)
IS_PHRASE = pl.col("word").str.contains(" ", literal=True)
IS_SPECIAL = IS_PHRASE | (pl.col("pos") != ANY)
# Why no text could match an entry, once it is respelled.
UNMATCHABLE = {
    f"over the limit of {LONGEST_PHRASE} words and signs": pl.col("word").str.count_matches(" ") >= LONGEST_PHRASE,
    "a mention or a link, which never gets a score": pl.col("word").str.contains(r"(^| )(USER|URL)( |$)"),
    "no more than markup or invisible signs": pl.col("word") == "",
}
IS_EXACT = pl.col("word") == pl.col("typed").str.to_lowercase()  # of two spellings of one entry, this one counts
SHOWN_WORDS = 3


def label_of(score: pl.Expr) -> pl.Expr:
    return score.sign().cast(pl.Int8).replace_strict((-1, 0, 1), CLASSES, return_dtype=pl.String)


def with_probabilities(table: pl.DataFrame, probabilities: Array) -> pl.DataFrame:
    """Set the three probabilities, and the label that is likeliest."""
    columns = {name: probabilities[:, k].astype(np.float64) for k, name in enumerate(CLASSES)}
    return table.with_columns(**columns, label=pl.Series(CLASSES).gather(probabilities.argmax(1)))


def completed(table: pl.DataFrame, language: Language, source: str = "seed") -> pl.DataFrame:
    """Give a table of words and labels every column, with defaults where it has none."""
    defaults = {"pos": pl.lit(ANY), **{name: pl.col("label") == name for name in CLASSES}}
    defaults |= {"score": SIGN * PLAIN_WORD, "count": pl.lit(0), "source": pl.lit(source)}
    defaults |= {"language": pl.lit(language.code), "band": pl.lit(0)}
    filled = table.with_columns(
        pl.coalesce(name, value.cast(SCHEMA[name])).cast(SCHEMA[name]).alias(name)
        if name in table.columns
        else value.cast(SCHEMA[name]).alias(name)
        for name, value in defaults.items()
    )
    return filled.select(*SCHEMA, *(name for name in table.columns if name not in SCHEMA))


def rounded(table: pl.DataFrame) -> pl.DataFrame:
    """The precision and order of the file: the strongest entries first."""
    negative, positive = pl.col("negative").round(4), pl.col("positive").round(4)
    table = table.with_columns(negative, positive, pl.col("score", "band").round(DECIMALS) + 0.0)
    table = table.with_columns(neutral=(1 - negative - positive).round(4).clip(0) + 0.0)
    return table.sort(-pl.col("score").abs(), -pl.col("count"), "word", "pos")


def score_for_label(score: pl.Expr) -> pl.Expr:
    """What a label alone gives an entry: a plain word's score, unless it has a stronger one that agrees."""
    return pl.when(score * SIGN >= PLAIN_WORD).then(score).otherwise(SIGN * PLAIN_WORD)


def some_of(words: pl.Series) -> str:
    """For a message.

    >>> some_of(pl.Series(["a", "b", "c", "d", "e"]))
    "'a', 'b', 'c' and 2 more"
    """
    shown = ", ".join(repr(word[:60]) for word in words.head(SHOWN_WORDS))
    return f"{shown} and {len(words) - SHOWN_WORDS:,} more" if len(words) > SHOWN_WORDS else shown


def respelled(table: pl.DataFrame, language: Language) -> pl.DataFrame:
    """Put the words in their normal spelling, and keep what was written in `typed`."""
    typed = table["word"]
    starred = typed.str.contains(r"\p{L}\p{M}*\*$")
    words = normalised(bare := typed.str.strip_suffix("*").zip_with(starred, typed), language)
    if starred.any():  # the start of a word has no lemma, and a phrase no wildcard
        stems = normalised(bare, language, lemmas=False) + "*"
        words = stems.zip_with(starred & stems.str.contains(WILDCARD), words)
    return table.with_columns(word=words, typed=typed)


def with_usable_tags(table: pl.DataFrame, language: Language) -> pl.DataFrame:
    """An entry for a tag would never match in a language that has no tagger."""
    return table if language.has_tags else table.with_columns(pos=pl.lit(ANY))


def matchable(table: pl.DataFrame, name: str) -> pl.DataFrame:
    """A respelled table without the entries that no text could match."""
    for reason, unmatchable in UNMATCHABLE.items():
        if len(words := table.filter(unmatchable)["typed"]):
            warnings.warn(f"{name}: left out {some_of(words)}: {reason}", EntryWarning, stacklevel=2)
            table = table.filter(~unmatchable)
    return table


def holds_any(words: list[str]) -> pl.Expr:
    """Whether an entry is one of the words, or their hashtag or possessive, or a phrase with one in it.

    A wildcard stands for every word that starts so.
    """
    padded = " " + pl.col("word").str.replace_all(r"(^| )[#$]|'s\b", " ") + " "
    bare = (word.lstrip("#$") or word for word in words)
    patterns = [f" {word[:-1]}" if word[0].isalpha() and word.endswith("*") else f" {word} " for word in bare]
    return padded.str.contains_any(patterns or ["\n"])
