"""What a card keeps of a lexicon's corrections: enough to list them, and to take any of them back."""

from typing import Any

import polars as pl

from connote.lexicon.correction_files import NO_CORRECTIONS, as_rows, corrections_from_rows, filled_cells
from connote.lexicon.entries import rounded
from connote.schema import CONTEXT_COLUMNS
from connote.text.language import Language

KEY = ["word", "pos"]
CARD_KEYS = ("corrected", "corrections")


def changed_entries(before: pl.DataFrame, after: pl.DataFrame) -> pl.DataFrame:
    """The `word` and `pos` of each entry that corrections changed, and its score `before` and `after`, or null."""
    effects = ["label", "score", "band", *CONTEXT_COLUMNS]
    both = before.join(after, on=KEY, how="full", coalesce=True, suffix="_after")
    changed = both.filter(pl.any_horizontal(pl.col(name).ne_missing(pl.col(f"{name}_after")) for name in effects))
    return changed.select(*KEY, before="score", after="score_after").sort(KEY)


def record_of(before: pl.DataFrame, after: pl.DataFrame, corrections: pl.DataFrame) -> dict[str, Any]:
    """The card's CARD_KEYS, or nothing."""
    if corrections.is_empty():
        return {}
    changed = changed_entries(before, after)
    replaced, made = (table.join(changed, on=KEY, how="semi", maintain_order="left") for table in (before, after))
    return {
        "corrected": changed.to_dicts(),
        "corrections": {"given": as_rows(corrections), "replaced": filled_cells(replaced), "made": filled_cells(made)},
    }


def taken_back(table: pl.DataFrame, card: dict[str, Any], language: Language) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The table without the card's corrections, and those. An entry that was edited since then stays as it is."""
    if "corrections" not in card:
        return table, NO_CORRECTIONS
    replaced, made = (pl.DataFrame(card["corrections"][name], table.schema) for name in ("replaced", "made"))
    changed = pl.concat([replaced, made]).select(KEY).unique()
    edited = changed_entries(made, table.join(changed, on=KEY, how="semi"))
    standing = changed.join(edited, on=KEY, how="anti")

    replaced = replaced.join(standing, on=KEY, how="semi")
    given = corrections_from_rows(card["corrections"]["given"], language)
    restored = rounded(pl.concat([table.join(standing, on=KEY, how="anti"), replaced]))
    return restored, given.join(edited, on="word", how="anti", maintain_order="left")
