"""The entries that a bundled lexicon may have, before any is fitted: the seed's opinions, the shifters and the things.

Nothing else can get a score, however often it occurs in happy or sad posts.
"""

import re
import tomllib

import polars as pl
from common import ROOT

from connote.lexicon.entries import completed, holds_any
from connote.lexicon.ignoring import without_scores
from connote.lexicon.seeds import bundled_seed
from connote.lexicon.shifter_kinds import GIVES_WAY, KINDS, Effect
from connote.lexicon.shifters import checked_shifters, with_shifters
from connote.schema import IS_PHRASE, IS_SHIFTER, SHIFTER_COLUMNS, SIDES, label_of
from connote.text.language import Language
from connote.text.words import normalised

SCORE = pl.col("score")
LEANING = {"positive": 0.5, "negative": -0.5}
THINGS = {"good_if_rising": ("rising", 1.0), "bad_if_rising": ("rising", -1.0)}
THINGS |= {"bad_if_missing": ("potential", 1.0), "good_if_missing": ("potential", -1.0)}


def _context(language: Language) -> dict:
    return tomllib.loads((ROOT / "training" / "sources" / language.code / "context.toml").read_text("utf-8"))


def _items(text: str, language: Language) -> pl.Series:
    return normalised(pl.Series("word", re.split(r"(?<! ),", text)), language)


def _shifters(groups: list[dict], language: Language) -> pl.DataFrame:
    """A word that is listed twice keeps its first group."""
    rows = []
    for number, group in enumerate(groups):
        effects = {
            f"{side}_{field}": value
            for side in SIDES
            for field, value in zip(Effect._fields, group.get(side, ()), strict=False)
        }
        rows += [
            {"word": word, "shifter": group["kind"], "group": number, **effects}
            for word in _items(group["words"], language)
        ]
    table = pl.DataFrame(rows, schema={"word": pl.String, "group": pl.Int64, **SHIFTER_COLUMNS})
    return checked_shifters(table.unique("word", keep="first", maintain_order=True), "the shifters")


def _with_things(table: pl.DataFrame, lists: dict[str, str], language: Language) -> pl.DataFrame:
    for heading, (column, sign) in THINGS.items():
        words = _items(lists[heading], language).unique(maintain_order=True).to_frame()
        missing = words.join(table, on="word", how="anti", maintain_order="left").with_columns(label=pl.lit("neutral"))
        table = pl.concat([table, completed(missing, language)], how="diagonal")
        # An opinion word is negated by its own score, and can't be better for being less.
        is_free = SCORE == 0 if column == "potential" else SCORE * sign >= 0
        is_listed = pl.col("word").is_in(words["word"].implode()) & is_free & ~IS_SHIFTER
        table = table.with_columns(pl.coalesce(column, pl.when(is_listed).then(sign)))
    return table


def _connotations(language: Language) -> pl.DataFrame:
    """Words and phrases that only lean, and are too faint for the seed."""
    lists = _context(language).get("connotations", {})
    tables = [_items(words, language).to_frame().with_columns(score=LEANING[sign]) for sign, words in lists.items()]
    return pl.concat([pl.DataFrame(schema={"word": pl.String, "score": pl.Float64}), *tables])


def seed_opinions(language: Language) -> pl.DataFrame:
    """The seed's opinions and phrases, scored by their grades. None has a tag: a tagger reads the names nearby."""
    seed = bundled_seed(language).words.filter((SCORE != 0) | IS_PHRASE)
    table = pl.concat([seed, _connotations(language)], how="diagonal").unique("word", keep="first", maintain_order=True)
    return completed(table.with_columns(label=label_of(SCORE)), language)


def starting_entries(table: pl.DataFrame, language: Language) -> pl.DataFrame:
    """Add the shifters, each with its `group`, and the things to a table of opinions. Take the identity terms out."""
    context = _context(language)
    shifters = _shifters(context["shifters"], language)
    table = with_shifters(table, shifters, language, "seed").join(
        shifters.select("word", "group"), on="word", how="left", maintain_order="left"
    )
    may_score = ~IS_SHIFTER | pl.col("shifter").is_in(
        [name for name, kind in KINDS.items() if kind.traits & GIVES_WAY] + ["boundary"]
    )
    may_score &= ~IS_SHIFTER | (SCORE.abs() >= 1)  # a mere leaning is not enough
    table = table.with_columns(score=pl.when(may_score).then(SCORE).otherwise(0)).with_columns(label=label_of(SCORE))

    table = _with_things(table, context["things"], language)
    ignored = language.identity_terms
    return without_scores(table.filter(~holds_any(ignored)), ignored, language)
