"""A user's last word on entries: a label, a score, what one does to others, or removal."""

import re
from typing import Any

import numpy as np
import polars as pl

from connote.lexicon.correction_files import KEEPS_SCORE, NO_SHIFTER, REMOVES
from connote.lexicon.entries import completed, holds_any, without_stale_values
from connote.lexicon.matcher import Matcher
from connote.lexicon.scorer import Scorer
from connote.lexicon.shifters import checked_shifters, declared_shifters, with_any_shifters
from connote.schema import (
    ANY,
    CONTEXT_COLUMNS,
    GENERAL_LABEL,
    HAS_CONTEXT,
    IS_PHRASE,
    IS_PURE_SHIFTER,
    SHIFTER_COLUMNS,
    WILDCARD,
    label_of,
    score_for_label,
)
from connote.text.keys import keys_of
from connote.text.language import Language
from connote.text.tokenizer import SKELETON

LEFT: dict[str, Any] = {"how": "left", "maintain_order": "left"}
WITHOUT: dict[str, Any] = LEFT | {"how": "anti"}


def _replacements(table: pl.DataFrame, corrections: pl.DataFrame) -> pl.DataFrame:
    """The corrected entries, with what they inherit. A shifter that is given a score goes on shifting."""
    general = [GENERAL_LABEL] if GENERAL_LABEL in table.columns else []
    before = table.sort("count", descending=True, maintain_order=True).unique("word", keep="first")
    in_all = pl.col("count").filter(pos=ANY).first().fill_null(pl.col("count").sum())
    counts = pl.concat(
        [table.select("word", "pos", "count"), table.group_by("word").agg(pos=pl.lit(ANY), count=in_all)]
    ).unique(["word", "pos"], keep="first")
    added = corrections.drop_nulls("label").drop(*CONTEXT_COLUMNS)
    added = added.join(before.select("word", *general, was="score"), on="word", **LEFT)
    added = added.join(table.select("word", "pos", *CONTEXT_COLUMNS), on=["word", "pos"], **LEFT)
    added = added.with_columns(pl.col("score").fill_null(score_for_label(pl.col("was")))).drop("was")
    return without_stale_values(added, pl.lit(True)).join(counts, on=["word", "pos"], **LEFT)


def stretched_spellings(table: pl.DataFrame, words: pl.Series, language: Language) -> list[str]:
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
    held = words.filter(~words.str.contains(r"^[#$]\w")).to_list() + stretched_spellings(table, words, language)
    is_spared = pl.col("word").is_in(words.implode()) | (pl.col("source") == "corrected") | IS_PURE_SHIFTER
    is_spared |= IS_PHRASE & (pl.col("score") == 0) & (pl.col("band") == 0) & ~HAS_CONTEXT  # a name: "united states"
    return table.filter(~holds_any(held) | is_spared)


def _survivors(table: pl.DataFrame, corrections: pl.DataFrame, language: Language) -> pl.DataFrame:
    """The entries that no correction takes the place of."""
    words = corrections["word"]
    stems = words.filter(words.str.contains(WILDCARD)).str.strip_suffix("*")
    is_covered = pl.any_horizontal(False, *(pl.col("word").str.starts_with(stem) for stem in stems))
    kept = without_stale(table.filter(~is_covered), words, language)
    return kept.join(corrections, on=["word", "pos"], **WITHOUT).join(corrections.filter(pos=ANY), on="word", **WITHOUT)


def masks_for(words: pl.DataFrame, table: pl.DataFrame, language: Language) -> pl.DataFrame:
    """Neutral entries for those `words` that lack one, and would count as another entry, bare or as a hashtag."""
    words = words.filter(~pl.col("word").str.contains(WILDCARD)).select("word", "pos", label=pl.lit("neutral"))
    if words.is_empty():
        return words
    active = table.filter((pl.col("score") != 0) | (pl.col("band") != 0) | HAS_CONTEXT)
    active = active.with_columns(pos=pl.lit(ANY))  # in a post, a word may get any of its tags
    spellings = words.select(pl.when(IS_PHRASE).then("word").otherwise(pl.format("{0} #{0}", "word"))).to_series()
    matches = Matcher(active, language).match_tokens(language.tokenize(spellings))
    return words.filter(np.diff(matches.offsets) > 0)


def _rescored(table: pl.DataFrame, corrections: pl.DataFrame, language: Language) -> pl.DataFrame:
    """A correction takes the place of the phrases that hold its word and, if it has no tag, of the word's entries."""
    added = completed(_replacements(table, corrections), language, "corrected")
    table = pl.concat([_survivors(table, corrections, language), added], how="diagonal")
    if len(removed := corrections.filter(REMOVES)):
        masks = masks_for(removed.filter(~IS_PHRASE), table, language)
        table = pl.concat([table, completed(masks, language, "corrected")], how="diagonal")
    return table


def _recontextualised(table: pl.DataFrame, fixes: pl.DataFrame, language: Language) -> pl.DataFrame:
    """Each cell that is filled in replaces the entry's. Another kind of shifter starts from that kind's effects."""
    shifting = fixes.filter(pl.any_horizontal(pl.col(list(SHIFTER_COLUMNS)).is_not_null()))
    table = without_stale(table, shifting["word"], language)
    missing = fixes.join(table, on=["word", "pos"], **WITHOUT).select("word", "pos")
    as_read = Scorer(table, language).scores_of(missing["word"])  # by a wildcard, say
    missing = missing.with_columns(score=as_read).with_columns(label=label_of(pl.col("score")))
    table = pl.concat([table, completed(missing, language)], how="diagonal")

    for_every_tag = table.select("word", "pos").join(fixes.filter(pos=ANY).drop("pos"), on="word")
    fixes = pl.concat([for_every_tag, fixes], how="diagonal").unique(["word", "pos"], keep="last")
    fixes = fixes.select("word", "pos", *CONTEXT_COLUMNS, source=pl.lit("corrected"))
    table = table.join(fixes, on=["word", "pos"], suffix="_given", **LEFT)

    keeps_kind = (pl.col("shifter_given") == pl.col("shifter")).fill_null(pl.col("shifter_given").is_null())
    cells = {
        name: pl.when(keeps_kind).then(name) if name in SHIFTER_COLUMNS else pl.col(name) for name in fixes.columns[2:]
    }
    table = table.with_columns(pl.coalesce(f"{name}_given", cell).alias(name) for name, cell in cells.items())
    table = table.drop(f"{name}_given" for name in cells).with_columns(pl.col("shifter").replace(NO_SHIFTER, None))
    return checked_shifters(table, "the corrections")


def corrected(table: pl.DataFrame, corrections: pl.DataFrame, language: Language) -> pl.DataFrame:
    if corrections.is_empty():
        return table
    contexts = corrections.filter(~REMOVES, pl.any_horizontal(pl.col(list(CONTEXT_COLUMNS)).is_not_null()))
    # A table without shifters follows its language's. To change those, or add to them, it must list them.
    if len(contexts) or corrections.filter(REMOVES)["word"].is_in(declared_shifters(language)["word"].implode()).any():
        table = with_any_shifters(table, language)
    table = _rescored(table, corrections.filter(~KEEPS_SCORE), language)
    return _recontextualised(table, contexts, language) if len(contexts) else table
