"""The columns of a lexicon, and how a table with only some of them is made whole."""

import numpy as np
import polars as pl

from connote.corpus.labels import CLASSES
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
SIGN = pl.col("label").replace_strict(CLASSES, (-1, 0, 1), return_dtype=pl.Int8)
IS_PHRASE = pl.col("word").str.contains(" ", literal=True)
IS_SPECIAL = IS_PHRASE | (pl.col("pos") != ANY)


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


def respelled(table: pl.DataFrame, language: Language, *, lemmas: bool = True) -> pl.DataFrame:
    """Put the words in their normal spelling. Those that were already so come first."""
    typed = table["word"]
    wild = typed.str.contains(WILDCARD)
    words = normalised(typed.str.strip_suffix("*").zip_with(wild, typed), language, lemmas=lemmas)
    table = table.with_columns(word=(words + "*").zip_with(wild, words), exact=words == typed.str.to_lowercase())
    usable = (pl.col("word") != "") & (pl.col("word").str.count_matches(" ") < LONGEST_PHRASE)
    return table.filter(usable).sort("exact", descending=True, maintain_order=True).drop("exact")


def holds_any(words: list[str]) -> pl.Expr:
    """Whether an entry is one of the words, or their hashtag or possessive, or a phrase with one in it."""
    padded = " " + pl.col("word").str.replace_all(r"(^| )[#$]|'s\b", " ") + " "
    bare = [word.lstrip("#$") or word for word in words]
    return padded.str.contains_any([f" {word} " for word in bare] or ["\n"])
