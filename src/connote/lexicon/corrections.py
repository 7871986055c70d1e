"""A user's last word on entries: a label, a score, or removal."""

import os
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from connote.errors import ConnoteError
from connote.io.labels import as_numbers
from connote.io.lexicons.files import BINARY, contents
from connote.io.lexicons.word_tables import (
    LABEL_CELL,
    NAMED_LABEL,
    name_of,
    refuse,
    refuse_opposed_signs,
    with_numbers,
    word_table,
)
from connote.lexicon.entries import UNMATCHABLE, completed, holds_any, respelled, with_usable_tags
from connote.lexicon.matcher import Matcher
from connote.lexicon.rules import Rules
from connote.schema import ANY, GENERAL_LABEL, IS_PHRASE, WILDCARD, label_of, score_for_label
from connote.text.keys import keys_of
from connote.text.language import Language
from connote.text.tokenizer import SKELETON

CORRECTION_COLUMNS = {"word": pl.String, "pos": pl.String, "label": pl.String, "score": pl.Float64}
LEFT: dict[str, Any] = {"how": "left", "maintain_order": "left"}
WITHOUT: dict[str, Any] = LEFT | {"how": "anti"}
NO_CORRECTIONS = pl.DataFrame(schema=CORRECTION_COLUMNS)


def read_corrections(source: Any, language: Language) -> pl.DataFrame:
    """`word`, `pos`, `label` (null to remove the entry) and `score` (null to have one fitted)."""
    if source is None or (table := word_table(source)).is_empty():
        return NO_CORRECTIONS
    table = with_numbers(table, name := name_of(source))
    if not {"label", "score", "remove"} & set(table.columns):
        raise ConnoteError(f"{name} needs a `label` column (negative, neutral, positive or remove) beside `word`")
    defaults = {"pos": pl.lit(ANY), "score": pl.lit(None, pl.Float64)}
    defaults |= dict.fromkeys(("label", "remove"), pl.lit(None, pl.String))
    table = table.with_columns(**{column: cell for column, cell in defaults.items() if column not in table.columns})
    number = as_numbers(LABEL_CELL)  # a score typed where the label goes
    table = table.with_columns(score=pl.coalesce("score", number), label=pl.when(number.is_null()).then("label"))
    ticked = ~pl.col("remove").cast(pl.String).str.strip_chars().str.contains("(?i)^(0|no?|false|ложь|)$")
    removed = ticked.fill_null(False) | LABEL_CELL.is_in(["remove", "delete"]).fill_null(False)
    label = pl.when(LABEL_CELL != "").then(NAMED_LABEL).otherwise(label_of(pl.col("score")))
    refuse(
        table, label.is_null() & ~removed, name, "has the label {label!r}; use negative, neutral, positive or remove"
    )
    table = table.with_columns(label=pl.when(~removed).then(label), score=pl.when(~removed).then("score"))
    refuse_opposed_signs(table, name)
    table = respelled(table.select(*CORRECTION_COLUMNS), language)
    is_lost = pl.col("label").is_not_null() | pl.col("word").str.contains(" ")  # removing a name loses nothing
    for reason, unmatchable in UNMATCHABLE.items():
        refuse(table.filter(unmatchable).with_columns(word="typed"), is_lost, name, f"is {reason}")
        table = table.filter(~unmatchable)
    # A later row overrules an earlier one, as when a correction is appended to the file.
    return (
        with_usable_tags(table, language)
        .select(*CORRECTION_COLUMNS)
        .unique(["word", "pos"], keep="last")
        .sort("word", "pos")
    )


def _ignored(item: Any) -> pl.Series:
    if not (os.path.isfile(item) or re.search(r"\.(txt|csv|tsv)$", str(item))):
        return pl.Series("word", str(item).split(","))
    data = contents(os.fspath(item))
    is_one_line = len(data.strip().splitlines()) == 1 and not data.startswith((*BINARY, b"{", b"["))
    if is_one_line:
        return pl.Series("word", data.decode("utf-8", "replace").split(","))
    return word_table(item, data)["word"]


def ignored_words(items: Sequence[Any], language: Language) -> list[str]:
    """Each item is a file of words, or words with commas between them."""
    typed = [_ignored(item) for item in items]
    if not typed:
        return []
    return [word for word in respelled(pl.concat(typed).str.strip_chars().to_frame(), language)["word"] if word]


def _replacements(table: pl.DataFrame, corrections: pl.DataFrame) -> pl.DataFrame:
    """The corrected entries, with the scores, counts and general labels that they inherit."""
    general = [GENERAL_LABEL] if GENERAL_LABEL in table.columns else []
    before = table.sort("count", descending=True, maintain_order=True).unique("word", keep="first")
    in_all = pl.col("count").filter(pos=ANY).first().fill_null(pl.col("count").sum())
    counts = pl.concat(
        [table.select("word", "pos", "count"), table.group_by("word").agg(pos=pl.lit(ANY), count=in_all)]
    ).unique(["word", "pos"], keep="first")
    added = corrections.drop_nulls("label").join(before.select("word", *general, was="score"), on="word", **LEFT)
    added = added.with_columns(pl.col("score").fill_null(score_for_label(pl.col("was")))).drop("was")
    return added.join(counts, on=["word", "pos"], **LEFT)


def _stretched(table: pl.DataFrame, words: pl.Series, language: Language) -> list[str]:
    """The entries that are one of the words with letters doubled, such as "loove", unless they are words themselves."""
    if language.dictionary is None:
        return []
    plain = words.filter(words.str.contains(r"^\p{L}{3,}$"))
    parts = table["word"].str.strip_prefix("#").str.split(" ").explode().unique()
    alike = parts.filter(np.isin(keys_of(parts, SKELETON), keys_of(plain, SKELETON)))
    alike = alike.filter(~alike.is_in(language.dictionary.implode()))
    patterns = ["+".join(word) + "+" for word in plain]
    return [part for part in alike if any(re.fullmatch(pattern, part) for pattern in patterns)]


def without_stale(table: pl.DataFrame, words: pl.Series, language: Language) -> pl.DataFrame:
    """A phrase, hashtag or stretched spelling that was fitted with a word's old meaning would hide the new one."""
    if words.is_empty():
        return table
    held = words.filter(~words.str.contains(r"^[#$]\w")).to_list() + _stretched(table, words, language)
    return table.filter(~holds_any(held) | pl.col("word").is_in(words.implode()) | (pl.col("source") == "corrected"))


def _survivors(table: pl.DataFrame, corrections: pl.DataFrame, language: Language) -> pl.DataFrame:
    """The entries that no correction takes the place of."""
    words = corrections["word"]
    stems = words.filter(words.str.contains(WILDCARD)).str.strip_suffix("*")
    is_covered = pl.any_horizontal(False, *(pl.col("word").str.starts_with(stem) for stem in stems))
    kept = without_stale(table.filter(~is_covered), words, language)
    return kept.join(corrections, on=["word", "pos"], **WITHOUT).join(corrections.filter(pos=ANY), on="word", **WITHOUT)


def _masks(table: pl.DataFrame, removed: pl.DataFrame, language: Language) -> pl.DataFrame:
    """Neutral entries for the removed words that would fall back on a wildcard, or on their entry for any tag."""
    removed = removed.filter(~IS_PHRASE & ~pl.col("word").str.contains(WILDCARD))
    general = table.filter(pos=ANY)
    matcher = Matcher(general.select("word", "pos"), language, Rules(language.shifters))
    matches = matcher.match_tokens(language.tokenize(removed["word"]))
    return removed.filter(np.diff(matches.offsets) > 0).with_columns(label=pl.lit("neutral"))


def corrected(table: pl.DataFrame, corrections: pl.DataFrame, language: Language) -> pl.DataFrame:
    """A correction takes the place of the phrases that hold its word and, if it has no tag, of the word's entries."""
    if corrections.is_empty():
        return table
    added = completed(_replacements(table, corrections), language, "corrected")
    table = pl.concat([_survivors(table, corrections, language), added], how="diagonal")
    if len(removed := corrections.filter(pl.col("label").is_null())):
        table = pl.concat([table, completed(_masks(table, removed, language), language, "corrected")], how="diagonal")
    return table


def without_words(table: pl.DataFrame, words: list[str], language: Language) -> pl.DataFrame:
    """No entry is left that would give one of these words a score."""
    removals = pl.DataFrame(
        [(word, ANY, None, None) for word in dict.fromkeys(words)], CORRECTION_COLUMNS, orient="row"
    )
    return corrected(table.filter(~holds_any(words)), removals, language)
