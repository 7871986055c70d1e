"""A lexicon's entries as its page holds them, with what they were before the posts and the forms that lead to them."""

from typing import Any

import polars as pl

from connote.lexicon.scorer import Scorer
from connote.poles import Classes
from connote.report.highlights import HAS_CHANGED
from connote.report.usage import Usage
from connote.schema import CLASSES, HAS_CONTEXT, SIDES, classes_in
from connote.text.forms import AS_WRITTEN, FIRST, LAST, LETTER, WHOLE
from connote.text.language import Language

ROUNDING = 0.002


def with_general(table: pl.DataFrame, start: pl.DataFrame | None, language: Language) -> pl.DataFrame:
    """Add `general`, the score by the lexicon that the build started from, and which figures came from that one.

    A new phrase or hashtag had a score there too: that of its words.
    """
    if start is None:
        return table.with_columns(general=pl.lit(None, pl.Float64), inherits_score=False, inherits_shares=False)
    earlier = start.select("word", "pos", general="score", was_negative="negative", was_positive="positive")
    table = table.join(
        earlier.unique(["word", "pos"], keep="first"), on=["word", "pos"], how="left", maintain_order="left"
    )
    is_new = table["general"].is_null()
    shift = pl.max_horizontal((pl.col(pole) - pl.col(f"was_{pole}")).abs() for pole in ("negative", "positive"))
    is_unmoved = (pl.col("score") - pl.col("general")).abs() < ROUNDING
    table = table.with_columns(inherits_score=is_unmoved, inherits_shares=shift < ROUNDING)
    general = table["general"].scatter(
        is_new.arg_true(), Scorer(start, language).scores_of(table["word"].filter(is_new))
    )
    return table.with_columns(general.round(3), pl.col("^inherits_.*$").fill_null(False))


def _context(entry: dict[str, Any], classes: Classes) -> str:
    """What an entry does to others, or scores when they act on it, in words."""
    facts = [f"It acts on other words, as the kind {entry['shifter']}."] if entry["shifter"] else []
    low, _, high = classes
    for side in SIDES:
        if reach := entry[f"{side}_reach"]:
            within = f"{reach} word{'s' * (reach != '1')}" if reach.isdigit() else f"the {reach}"
            positive, negative = entry[f"{side}_positive"], entry[f"{side}_negative"]
            facts.append(f"Within {within} {side} it: {high} × {positive:g}, {low} × {negative:g}.")
    called_up = {"potential": "A negator acts on", "rising": "When it rises, it scores"}
    facts += [f"{text} {entry[name]:+g}." for name, text in called_up.items() if entry[name]]
    return " ".join(facts)


def _by_lemma(forms: pl.DataFrame) -> str:
    """A line for each lemma, with a tab on both sides of each of its forms. A text is searched without being parsed."""
    lines = forms.group_by("words").agg("form").sort("words")
    return str(lines.select(pl.format("\n{}\t{}\t", "words", pl.col("form").list.join("\t")).str.join()).item())


def _spellings(words: pl.Series, language: Language) -> dict[str, Any]:
    """The language's table of forms, as far as it leads to these entries, so that a search needs no analyser."""
    if not (path := language.bundled("forms.parquet")):
        return {"forms": "", "stems": "", "endings": [], "letters": {}}
    table, places = pl.read_parquet(path, glob=False), pl.col("places")
    lemmas = table.with_columns(words=pl.when(words=AS_WRITTEN).then("form").otherwise("words"))
    parts = words.str.split(" ").explode().implode()
    useful = lemmas.filter(pl.col("words").str.split(" ").list.eval(pl.element().is_in(parts)).list.any())
    return {
        "forms": _by_lemma(useful.filter(places & WHOLE != 0)),
        "stems": _by_lemma(useful.filter(places & FIRST != 0)),
        "endings": table.filter(places & LAST != 0, words="")["form"].to_list(),
        "letters": dict(table.filter(places=LETTER).select("form", "words").rows()),
    }


def entry_data(table: pl.DataFrame, usage: Usage | None, language: Language) -> dict[str, Any]:
    """`table` has each one's `entry`, and has been through `with_general`."""
    classes = classes_in(table)
    columns = table.select(
        *("word", "pos", "label", "score", "band", "count", "source", "shifter", "general"),
        pl.col(list(CLASSES)).round(2),
        pl.col("^inherits_.*$").cast(pl.Int8),
        changed=HAS_CHANGED.cast(pl.Int8),
    )
    if usage is not None:
        columns = columns.hstack(pl.DataFrame(usage.classes, [f"posts_{name}" for name in CLASSES], orient="row"))
    return {
        "columns": columns,
        "contexts": {row["entry"]: _context(row, classes) for row in table.filter(HAS_CONTEXT).to_dicts()},
        "spellings": _spellings(table["word"], language) | {"characters": dict(language.conventions.characters)},
    }
