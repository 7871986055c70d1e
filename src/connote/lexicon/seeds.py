"""Seed lexicons, fused into one label for each word."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import polars as pl

from connote.errors import ConnoteError
from connote.io.lexicons.formats import read_entries
from connote.io.lexicons.pole_names import by_dimension
from connote.io.lexicons.word_tables import name_of, refuse
from connote.lexicon.entries import IS_EXACT, matchable, respelled
from connote.poles import SENTIMENT, Classes
from connote.schema import DIMENSION, PLAIN_WORD, SIGN, classes_in
from connote.text.language import Language


class Seed(NamedTuple):
    words: pl.DataFrame  # `word`, `label` and `score`
    clashes: int  # words that were left out, since the sources disagree on them


def fuse(tables: Sequence[pl.DataFrame]) -> Seed:
    """The words on whose label all agree. Within a table, the last row wins.

    >>> one = pl.DataFrame({"word": ["good", "sick"], "label": ["positive", "negative"]})
    >>> seed, clashes = fuse([one, pl.DataFrame({"word": ["sick"], "label": ["positive"]})])
    >>> seed.rows(), clashes
    ([('good', 'positive', 1.5)], 1)
    """
    rows = pl.concat(
        table.select(
            "word",
            "label",
            score=pl.coalesce(*{"score"}.intersection(table.columns), SIGN * PLAIN_WORD),
            clash=pl.col("clash") if "clash" in table.columns else False,
        ).unique("word", keep="last", maintain_order=True)
        for table in tables
    )
    clash = pl.col("clash").any() | (pl.col("label").n_unique() > 1)
    words = rows.group_by("word").agg(pl.col("label").first(), pl.col("score").median(), clash).sort("word")
    return Seed(words.filter(~pl.col("clash")).drop("clash"), int(words["clash"].sum()))


def _of_dimension(table: pl.DataFrame, classes: Classes, name: str) -> pl.DataFrame:
    """A lexicon that names its poles can seed only those."""
    by_classes = {classes_in(part): part for part in by_dimension(table)}
    if classes not in by_classes:
        raise ConnoteError(f"{name} is a lexicon of other poles; pass --poles {next(iter(by_classes)).poles}")
    return by_classes[classes]


def _normal(source: Any, language: Language, classes: Classes = SENTIMENT) -> pl.DataFrame:
    """One row for each normal spelling, so that `Sick` in one file clashes with `sick` in another."""
    table = read_entries(source, classes)
    if DIMENSION in table.columns:
        table = _of_dimension(table, classes, name_of(source))
    elif not classes.is_sentiment:
        has_both = pl.col("label").n_unique().over("word") > 1
        refuse(table, has_both, name_of(source), "stands under two labels; keep one")
    if "count" in table.columns:  # of a lexicon's entries by tag, the commonest speaks for the word
        table = table.sort("count", maintain_order=True)
    table = table.with_columns(pl.col("word").str.replace(r"(\p{L})\*$", "$1"))
    table = matchable(respelled(table.unique("word", keep="last", maintain_order=True), language), name_of(source))
    table = table.sort(IS_EXACT, descending=True, maintain_order=True)
    agreed = (pl.col("label").n_unique().over("word") == 1) | (pl.col("word") == pl.col("typed"))
    return table.filter(agreed).unique("word", keep="first", maintain_order=True)


def load_seeds(sources: Sequence[Any], language: Language, classes: Classes = SENTIMENT) -> Seed:
    """The user's, in normal spelling."""
    return fuse([_normal(source, language, classes) for source in sources])


@lru_cache(maxsize=2)
def bundled_seed(language: Language) -> Seed | None:
    path = language.bundled("seed.tsv")
    if path is None:
        return None
    return fuse([_normal(path, language) if language.morphology else read_entries(path)])


def required(seed: Seed | None, language: Language) -> Seed:
    if seed is None:
        raise ConnoteError(
            f"the posts are in {language.name}, for which no seed is bundled; pass a list of positive and "
            "negative words with --seeds, or correct the language with --language"
        )
    return seed
