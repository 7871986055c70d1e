"""A user's last word on entries: a label, a score, what it does to others, or removal."""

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
from connote.lexicon.shifter_kinds import KIND_NAMES
from connote.lexicon.shifters import checked_shifters, declared_shifters, refuse_unknown_names, with_any_shifters
from connote.schema import (
    ANY,
    CONTEXT_COLUMNS,
    GENERAL_LABEL,
    HAS_CONTEXT,
    IS_PHRASE,
    IS_SHIFTER,
    SHIFTER_COLUMNS,
    SIGN,
    WILDCARD,
    label_of,
    score_for_label,
)
from connote.text.keys import keys_of
from connote.text.language import Language
from connote.text.tokenizer import SKELETON

CORRECTION_COLUMNS = {"word": pl.String, "pos": pl.String, "label": pl.String, "score": pl.Float64} | CONTEXT_COLUMNS
REMOVES = pl.col("label").is_null()
UNCHANGED, NO_SHIFTER = "unchanged", "none"  # as a label, and as a kind of shifter
KEEPS_SCORE = pl.col("label").eq_missing(UNCHANGED)
LEFT: dict[str, Any] = {"how": "left", "maintain_order": "left"}
WITHOUT: dict[str, Any] = LEFT | {"how": "anti"}
NO_CORRECTIONS = pl.DataFrame(schema=CORRECTION_COLUMNS)


def _with_contexts(table: pl.DataFrame, name: str) -> pl.DataFrame:
    """Give the table the CONTEXT_COLUMNS. A kind of shifter may be typed where the label goes."""
    table = table.with_columns(
        pl.lit(None, dtype).alias(c) for c, dtype in CONTEXT_COLUMNS.items() if c not in table.columns
    )
    is_kind = LABEL_CELL.is_in(KIND_NAMES).fill_null(False)
    table = table.with_columns(
        shifter=pl.when(is_kind).then(LABEL_CELL).otherwise("shifter"), label=pl.when(~is_kind).then("label")
    )
    refuse_unknown_names(table.filter(pl.col("shifter").ne_missing(NO_SHIFTER)), name)
    return table


def read_corrections(source: Any, language: Language) -> pl.DataFrame:
    """The CORRECTION_COLUMNS. A null `label` removes the entry, and a null `score` is left to the label or a fit."""
    if source is None or (table := word_table(source)).is_empty():
        return NO_CORRECTIONS
    table = with_numbers(table, name := name_of(source))
    if not {"label", "score", "remove", *CONTEXT_COLUMNS} & set(table.columns):
        raise ConnoteError(f"{name} needs a `label` column (negative, neutral, positive or remove) beside `word`")
    defaults = {"pos": pl.lit(ANY), "score": pl.lit(None, pl.Float64)}
    defaults |= dict.fromkeys(("label", "remove"), pl.lit(None, pl.String))
    table = table.with_columns(**{column: cell for column, cell in defaults.items() if column not in table.columns})
    table = _with_contexts(table, name)
    number = as_numbers(LABEL_CELL)  # a score typed where the label goes
    is_word = number.is_null() & (LABEL_CELL != UNCHANGED)
    table = table.with_columns(score=pl.coalesce("score", number), label=pl.when(is_word).then("label"))
    ticked = ~pl.col("remove").cast(pl.String).str.strip_chars().str.contains("(?i)^(0|no?|false|ложь|)$")
    removed = ticked.fill_null(False) | LABEL_CELL.is_in(["remove", "delete"]).fill_null(False)
    only_context = pl.when(pl.any_horizontal(pl.col(list(CONTEXT_COLUMNS)).is_not_null())).then(pl.lit(UNCHANGED))
    label = pl.when(LABEL_CELL != "").then(NAMED_LABEL).otherwise(pl.coalesce(label_of(pl.col("score")), only_context))
    advice = "use negative, neutral, positive, remove, or a kind of shifter such as negator"
    refuse(table, label.is_null() & ~removed, name, f"has the label {{label!r}}; {advice}")
    table = table.with_columns(label=pl.when(~removed).then(label), score=pl.when(~removed).then("score"))
    refuse_opposed_signs(table.filter(~KEEPS_SCORE), name)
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
    """The corrected entries, with what they inherit. A shifter that is given a score goes on shifting."""
    general = [GENERAL_LABEL] if GENERAL_LABEL in table.columns else []
    before = table.sort("count", descending=True, maintain_order=True).unique("word", keep="first")
    in_all = pl.col("count").filter(pos=ANY).first().fill_null(pl.col("count").sum())
    counts = pl.concat(
        [table.select("word", "pos", "count"), table.group_by("word").agg(pos=pl.lit(ANY), count=in_all)]
    ).unique(["word", "pos"], keep="first")
    inherited = before.select("word", *general, *SHIFTER_COLUMNS, "rising", "repeats", "exact", was="score")
    added = corrections.drop_nulls("label").drop(*CONTEXT_COLUMNS).join(inherited, on="word", **LEFT)
    added = added.with_columns(
        pl.col("score").fill_null(score_for_label(pl.col("was"))),
        rising=pl.when(pl.col("rising") * SIGN > 0).then("rising"),
    ).drop("was")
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
    matcher = Matcher(general.select("word", "pos", "label"), language)
    matches = matcher.match_tokens(language.tokenize(removed["word"]))
    return removed.filter(np.diff(matches.offsets) > 0).select("word", "pos", label=pl.lit("neutral"))


def _rescored(table: pl.DataFrame, corrections: pl.DataFrame, language: Language) -> pl.DataFrame:
    """A correction takes the place of the phrases that hold its word and, if it has no tag, of the word's entries."""
    added = completed(_replacements(table, corrections), language, "corrected")
    table = pl.concat([_survivors(table, corrections, language), added], how="diagonal")
    if len(removed := corrections.filter(REMOVES)):
        table = pl.concat([table, completed(_masks(table, removed, language), language, "corrected")], how="diagonal")
    return table


def _recontextualised(table: pl.DataFrame, fixes: pl.DataFrame, language: Language) -> pl.DataFrame:
    """Each cell that is filled in replaces the entry's. Another kind of shifter starts from that kind's effects."""
    missing = fixes.join(table, on=["word", "pos"], **WITHOUT).select("word", "pos", label=pl.lit("neutral"))
    table = pl.concat([table, completed(missing, language)], how="diagonal")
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


def _scoring_phrases(table: pl.DataFrame, words: list[str]) -> pl.Series:
    """Those of the `words` that are phrases, and hold an entry's word."""
    parts = (
        pl.DataFrame({"word": words}, {"word": pl.String})
        .filter(IS_PHRASE)
        .with_columns(part=pl.col("word").str.split(" "))
    )
    is_active = (pl.col("score") != 0) | (pl.col("band") != 0) | HAS_CONTEXT
    active = table.filter(is_active)["word"].implode()
    return parts.explode("part").filter(pl.col("part").is_in(active))["word"].unique(maintain_order=True)


def without_scores(table: pl.DataFrame, words: list[str], language: Language) -> pl.DataFrame:
    """No entry that holds one of these words is left, but a shifter stays, without its score.

    A phrase such as "mentally ill" gets a neutral entry, or it would be scored by its words.
    """
    is_held = table.select(holds_any(words)).to_series()
    kept, held = table.filter(~is_held), table.filter(is_held)
    shifters = held.filter(IS_SHIFTER).select("word", "pos", "count", "source", *SHIFTER_COLUMNS)
    phrases = _scoring_phrases(kept, words).to_frame().join(shifters, on="word", **WITHOUT)
    blanks = pl.concat([shifters, phrases], how="diagonal").with_columns(label=pl.lit("neutral"))
    return pl.concat([kept, completed(blanks, language, "bundled")], how="diagonal")


def without_words(table: pl.DataFrame, words: list[str], language: Language) -> pl.DataFrame:
    """Nor can one of these words fall back on another entry."""
    table = without_scores(table, words, language)
    removals = pl.DataFrame({"word": list(dict.fromkeys(words))}, {"word": pl.String}).with_columns(pos=pl.lit(ANY))
    removals = removals.filter(~IS_PHRASE).join(table.filter(IS_SHIFTER), on="word", **WITHOUT)
    return _rescored(table, removals.match_to_schema(CORRECTION_COLUMNS, missing_columns="insert"), language)
