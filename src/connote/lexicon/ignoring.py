"""Words that must get no score: the user's, and the names of groups, people and places."""

import os
import re
from collections.abc import Sequence
from typing import Any

import polars as pl

from connote.io.lexicons.files import BINARY, contents
from connote.io.lexicons.word_tables import (
    word_table,
)
from connote.lexicon.corrections import WITHOUT, masks_for, stretched_spellings
from connote.lexicon.entries import completed, holds_any, respelled
from connote.schema import (
    ANY,
    IS_SHIFTER,
    SHIFTER_COLUMNS,
)
from connote.text.language import Language


def _ignored(item: Any) -> pl.Series:
    if not (os.path.isfile(item) or re.search(r"\.(txt|csv|tsv)$", str(item))):
        return pl.Series("word", str(item).split(","))
    data = contents(os.fspath(item))
    is_one_line = len(data.strip().splitlines()) == 1 and not data.startswith((*BINARY, b"{", b"["))
    if is_one_line:
        return pl.Series("word", data.decode("utf-8", "replace").split(","))
    return word_table(item, data)["word"]


def typed_words(items: Sequence[Any]) -> list[str]:
    """Each item is a file of words, or words with commas between them."""
    return [word for item in items for word in _ignored(item).str.strip_chars() if word]


def ignored_words(typed: list[str], language: Language) -> list[str]:
    table = pl.DataFrame({"word": typed}, {"word": pl.String})
    return [word for word in respelled(table, language)["word"] if word] if typed else []


def without_scores(table: pl.DataFrame, words: list[str], language: Language) -> pl.DataFrame:
    """No entry that holds one of these words is left, but a shifter stays, without its score.

    One that would be read as something else gets a neutral entry: "mentally ill", or a brand that looks misspelt.
    """
    is_held = table.select(holds_any(words)).to_series()
    kept, held = table.filter(~is_held), table.filter(is_held)
    shifters = held.filter(IS_SHIFTER).select("word", "pos", "count", "source", *SHIFTER_COLUMNS)
    others = pl.DataFrame({"word": list(dict.fromkeys(words))}, {"word": pl.String}).with_columns(pos=pl.lit(ANY))
    masks = masks_for(others.join(shifters, on="word", **WITHOUT), kept, language)
    blanks = pl.concat([shifters.with_columns(label=pl.lit("neutral")), masks], how="diagonal")
    return pl.concat([kept, completed(blanks, language, "bundled")], how="diagonal")


def without_names(table: pl.DataFrame, names: pl.Series, language: Language) -> pl.DataFrame:
    """The same for names that a corpus uses, but only as they are spelled: "#current" is one, and "current" is not."""
    is_name = pl.col("word").is_in(names.implode()) & ~IS_SHIFTER
    kept, others = table.filter(~is_name), names.to_frame("word").with_columns(pos=pl.lit(ANY))
    masks = masks_for(others.join(kept, on="word", **WITHOUT), kept, language)
    return pl.concat([kept, completed(masks, language, "learned")], how="diagonal")


def without_words(table: pl.DataFrame, words: list[str], language: Language) -> pl.DataFrame:
    """The same for a finished lexicon, which may also have entries for their stretched spellings."""
    return without_scores(
        table, words + stretched_spellings(table, pl.Series(words, dtype=pl.String), language), language
    )
