"""Read a user's corrections into one table."""

from typing import Any

import polars as pl

from connote.errors import ConnoteError, EntryWarning, warn
from connote.io.labels import as_numbers
from connote.io.lexicons.hand_edits import LEANING, warn_of_implausible
from connote.io.lexicons.pole_names import in_our_names
from connote.io.lexicons.word_tables import (
    LABEL_CELL,
    NAMED_LABEL,
    name_of,
    refuse,
    refuse_opposed_signs,
    with_numbers,
    word_table,
)
from connote.io.tally import some_of
from connote.lexicon.entries import UNMATCHABLE, respelled, with_usable_tags
from connote.lexicon.shifter_kinds import KIND_NAMES
from connote.lexicon.shifters import refuse_unknown_names
from connote.poles import CLASSES, SENTIMENT, Classes
from connote.schema import (
    ANY,
    CONTEXT_COLUMNS,
    label_of,
)
from connote.text.language import Language

CORRECTION_COLUMNS = {"word": pl.String, "pos": pl.String, "label": pl.String, "score": pl.Float64} | CONTEXT_COLUMNS
REMOVES = pl.col("label").is_null()
UNCHANGED, NO_SHIFTER = "unchanged", "none"  # as a label, and as a kind of shifter
LABEL_KEYWORDS = (*CLASSES, "remove", "delete", UNCHANGED, NO_SHIFTER, *KIND_NAMES)
KEEPS_SCORE = pl.col("label").eq_missing(UNCHANGED)
NO_CORRECTIONS = pl.DataFrame(schema=CORRECTION_COLUMNS)


def _with_contexts(table: pl.DataFrame, name: str) -> pl.DataFrame:
    """Give the table the CONTEXT_COLUMNS. A kind of shifter may be typed where the label goes."""
    table = table.with_columns(
        pl.lit(None, dtype).alias(c) for c, dtype in CONTEXT_COLUMNS.items() if c not in table.columns
    )
    is_kind = LABEL_CELL.is_in([*KIND_NAMES, NO_SHIFTER]).fill_null(False)
    table = table.with_columns(
        shifter=pl.when(is_kind).then(LABEL_CELL).otherwise("shifter"), label=pl.when(~is_kind).then("label")
    )
    refuse_unknown_names(table.filter(pl.col("shifter").ne_missing(NO_SHIFTER)), name)
    return table


def _with_plausible_scores(table: pl.DataFrame, name: str) -> pl.DataFrame:
    """A score that was left beside a new label `neutral` would go on tipping posts."""
    is_stale = (pl.col("label") == "neutral") & (pl.col("score").abs() >= LEANING)
    if len(words := table.filter(is_stale)["word"]):
        warn(f"{name}: {some_of(words)} are labelled neutral, so they score 0 and not as written", EntryWarning)
    warn_of_implausible(table, name)
    return table.with_columns(score=pl.when(is_stale).then(0.0).otherwise("score"))


def read_corrections(source: Any, language: Language, classes: Classes = SENTIMENT) -> pl.DataFrame:
    """The CORRECTION_COLUMNS. A null `label` removes the entry, and a null `score` is left to the label or a fit."""
    if source is None or (table := word_table(source)).is_empty():
        return NO_CORRECTIONS
    table = with_numbers(in_our_names(table, classes, name := name_of(source), LABEL_KEYWORDS), name)
    if not {"label", "score", "remove", *CONTEXT_COLUMNS} & set(table.columns):
        wanted = f"a `label` column ({', '.join(classes)} or remove) beside `word`, or one of a lexicon's own"
        raise ConnoteError(f"{name} needs {wanted}; it has {', '.join(table.columns)}")
    defaults = {"pos": pl.lit(ANY), "score": pl.lit(None, pl.Float64)}
    defaults |= dict.fromkeys(("label", "remove"), pl.lit(None, pl.String))
    table = table.with_columns(**{column: cell for column, cell in defaults.items() if column not in table.columns})
    table = _with_contexts(table, name)
    number = as_numbers(LABEL_CELL)  # a score typed where the label goes
    has_context = pl.any_horizontal(pl.col(list(CONTEXT_COLUMNS)).is_not_null())
    is_idle = LABEL_CELL.eq_missing(UNCHANGED) & pl.col("score").is_null() & ~has_context  # a note, or an undoing
    table, is_word = table.filter(~is_idle), number.is_null() & (LABEL_CELL != UNCHANGED)
    table = table.with_columns(score=pl.coalesce("score", number), label=pl.when(is_word).then("label"))
    ticked = ~pl.col("remove").cast(pl.String).str.strip_chars().str.contains("(?i)^(0|no?|false|ложь|)$")
    removed = ticked.fill_null(False) | LABEL_CELL.is_in(["remove", "delete"]).fill_null(False)
    only_context = pl.when(has_context).then(pl.lit(UNCHANGED))
    label = pl.when(LABEL_CELL != "").then(NAMED_LABEL).otherwise(pl.coalesce(label_of(pl.col("score")), only_context))
    advice = f"use {', '.join(classes)}, remove, or a kind of shifter such as negator"
    refuse(table, label.is_null() & ~removed, name, f"has the label {{label!r}}; {advice}")
    table = table.with_columns(label=pl.when(~removed).then(label), score=pl.when(~removed).then("score"))
    refuse_opposed_signs(table.filter(~KEEPS_SCORE), name, classes)
    table = respelled(_with_plausible_scores(table, name).select(*CORRECTION_COLUMNS), language)
    is_lost = pl.col("label").is_not_null() | pl.col("word").str.contains(" ")  # removing a name loses nothing
    for reason, unmatchable in UNMATCHABLE.items():
        refuse(table.filter(unmatchable).with_columns(word="typed"), is_lost, name, f"is {reason}")
        table = table.filter(~unmatchable)
    return merged(with_usable_tags(table, language).select(*CORRECTION_COLUMNS))


def merged(corrections: pl.DataFrame) -> pl.DataFrame:
    """One row for each entry. A later cell overrules an earlier one, as when a correction is appended to the file."""
    is_since_removal = REMOVES.cum_sum(reverse=True) == 0
    last_rescoring = pl.col("label", "score").sort_by(~KEEPS_SCORE, maintain_order=True).last()
    contexts = pl.col(list(CONTEXT_COLUMNS)).filter(is_since_removal).drop_nulls().last()
    return corrections.group_by("word", "pos").agg(last_rescoring, contexts).sort("word", "pos")


def as_typed(corrections: pl.DataFrame) -> pl.DataFrame:
    """In the form that `read_corrections` reads."""
    return corrections.with_columns(pl.col("label").fill_null("remove"))


def as_rows(corrections: pl.DataFrame) -> list[dict[str, Any]]:
    """The same for JSON, without the blank cells."""
    return filled_cells(as_typed(corrections))


def filled_cells(table: pl.DataFrame) -> list[dict[str, Any]]:
    return [{name: cell for name, cell in row.items() if cell is not None} for row in table.to_dicts()]


def table_of_rows(rows: list[dict[str, Any]]) -> pl.DataFrame:
    """With every cell as text, as if from a file."""
    names = dict.fromkeys(["word", *(name for row in rows for name in row)])
    cells = [[None if row.get(name) is None else str(row[name]) for name in names] for row in rows]
    return pl.DataFrame(cells, dict.fromkeys(names, pl.String), orient="row")


def corrections_from_rows(rows: list[dict[str, Any]], language: Language) -> pl.DataFrame:
    return read_corrections(table_of_rows(rows), language)
