"""A lexicon's two files: the table and the card."""

import json
import logging
import os
import re
from pathlib import Path
from typing import Any

import polars as pl

from connote.errors import ConnoteError, EntryWarning, warn
from connote.io.lexicons.formats import read_entries
from connote.io.lexicons.hand_edits import EDITED
from connote.io.lexicons.plain_tables import is_ours
from connote.io.lexicons.pole_names import by_dimension
from connote.io.lexicons.published import with_inflections
from connote.io.lexicons.word_tables import name_of
from connote.io.tally import some_of
from connote.io.writing import escaped, format_of, write_frames
from connote.lexicon.corrections import without_stale
from connote.lexicon.entries import (
    IS_EXACT,
    completed,
    matchable,
    respelled,
    with_exact_words,
    with_usable_tags,
    without_stale_values,
)
from connote.lexicon.shifters import checked_shifters, from_format_1
from connote.runtime.files import PathLike, atomic
from connote.schema import CONTEXT_COLUMNS, DIMENSION, ENTRY_COLUMNS, SHIFTER_COLUMNS
from connote.text.language import Language
from connote.text.languages import ENGLISH, LANGUAGES, RUSSIAN, WITH_LEXICONS, language_of, recognise

FORMAT_VERSION = 4
CARDS = "cards"  # a saved set's card has each lexicon's under this, by its poles
EMOTIONS = "emotions"  # the bundled set
FIRST_WITH_LEMMAS = 3  # the format; before it, only Russian had them
UKRAINIAN_SHARE = 0.1  # of a list's words that hold a letter which Russian lacks
log = logging.getLogger(__name__)


def card_path(path: PathLike) -> Path:
    return Path(path).with_suffix(".card.json")


def _for_workbook(table: pl.DataFrame) -> pl.DataFrame:
    """A workbook needs no escapes, but reading undoes them, since it may have been saved from our CSV."""
    words = table["word"]
    return table.with_columns(escaped(words).zip_with(words.str.starts_with("'"), words))


def write_lexicon(table: pl.DataFrame, card: dict[str, Any], path: PathLike) -> None:
    if path == "-" or (os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)):
        write_frames([table], path, default="tsv")
        return
    # The card is written first and renamed last, so a failure leaves the old pair.
    with atomic(card_path(path)) as temporary:
        text = json.dumps(
            {"format_version": None} | card | {"format_version": FORMAT_VERSION}, indent=2, ensure_ascii=False
        )
        temporary.write_text(text + "\n", encoding="utf-8")
        write_frames([_for_workbook(table) if format_of(path, "tsv") == "xlsx" else table], path, default="tsv")


def _read_card(path: Path) -> dict[str, Any]:
    try:
        card: dict[str, Any] = json.loads(path.read_bytes())
        newer = card["format_version"] > FORMAT_VERSION
    except (ValueError, KeyError, TypeError) as error:
        raise ConnoteError(f"{path} is not a lexicon's card; delete it to use the lexicon without one") from error
    if newer:
        raise ConnoteError(f"{path} has format version {card['format_version']}; upgrade connote to read it")
    return card


def language_of_table(table: pl.DataFrame, card: dict[str, Any], name: str) -> Language:
    codes = table["language"].drop_nulls().unique().sort().to_list() if "language" in table.columns else []
    languages = {language_of(code) for code in codes if code.strip()}
    if len(languages) > 1:
        raise ConnoteError(f"{name} mixes the languages {', '.join(codes)}; a lexicon has one")
    if languages:
        return languages.pop()
    if "language" in card:
        return language_of(card["language"]["code"])
    # A word list has too few common words to tell the many languages in Latin letters apart.
    initials = table["word"].str.extract(r"(\p{L})").drop_nulls()
    if 2 * initials.str.contains(r"\p{Latin}").sum() >= len(initials):
        return ENGLISH
    if 2 * initials.str.contains(r"\p{Cyrillic}").sum() >= len(initials):
        return (
            LANGUAGES["uk"]
            if initials.len() * UKRAINIAN_SHARE < table["word"].str.contains("[іїєґ]").sum()
            else RUSSIAN
        )
    return recognise(table["word"])


def _with_forms_apart(table: pl.DataFrame, language: Language) -> pl.DataFrame:
    """Forms of one word that the table scores differently become `exact`, so that none is lost."""
    lemma, written = (pl.lit(language.normalised(table["word"], as_written=each)) for each in (False, True))
    value = pl.struct(name for name in ("label", "score") if name in table.columns)
    is_apart = (value.n_unique().over(lemma) > 1) & (lemma != written)
    return table.with_columns(
        exact=pl.when(is_apart).then(1.0).otherwise("exact" if "exact" in table.columns else None)
    )


def _one_row_an_entry(table: pl.DataFrame, name: str) -> pl.DataFrame:
    """The last row counts, as when one is typed in at the end. A word's own row beats a respelled one."""
    ordered = table.with_row_index("place").sort(IS_EXACT, maintain_order=True)
    differ = pl.col("score").n_unique().over(pl.col("typed").str.to_lowercase(), "pos") > 1
    if len(words := ordered.filter(differ)["word"].unique(maintain_order=True)):
        message = f"{name} gives several scores to {some_of(words)}; the last row of each counts"
        warn(message, EntryWarning)
    return ordered.unique(["word", "pos"], keep="last").sort("place").drop("place", "typed")


def _bundled(code: str, language: str | None) -> tuple[pl.DataFrame, dict[str, Any]]:
    spoken, file = (ENGLISH, EMOTIONS) if code == EMOTIONS else (language_of(code), "lexicon")
    if not (path := spoken.bundled(f"{file}.parquet")):
        raise ConnoteError(f"no lexicon is bundled for {spoken.name}; pass --lexicon, or make one with `connote build`")
    if language and language_of(language) is not spoken:
        raise ConnoteError(f"the lexicon {code} is for {spoken.name}, and --language says {language}; drop one of them")
    return pl.read_parquet(path, glob=False), _read_card(card_path(path))


def is_bundled(source: Any) -> bool:
    is_name = isinstance(source, str) and re.fullmatch(f"[a-z]{{2}}|und|{EMOTIONS}", source)
    return bool(is_name) and not os.path.isfile(source) and (source == EMOTIONS or not os.path.exists(source))


def choice_in(source: Any) -> tuple[Any, list[str]]:
    """A set, and the names after its colon."""
    if not isinstance(source, str) or os.path.exists(source):
        return source, []
    whole, _, names = source.rpartition(":")
    return (whole, names.split(",")) if is_bundled(whole) or os.path.isfile(whole) else (source, [])


def file_of(source: Any) -> Any:
    return choice_in(source)[0]


def read_lexicon(source: Any, language: str | None) -> tuple[pl.DataFrame, dict[str, Any]]:
    """The table of a set has the rows of all its lexicons."""
    if is_bundled(source):
        return _bundled(source, language)
    table, name = read_entries(source), name_of(source)
    has_card = "score" in table.columns and os.path.isfile(name) and card_path(name).is_file()
    card = _read_card(card_path(name)) if has_card else {}
    parts = [_as_lexicon(part, card, name, language) for part in by_dimension(table)]
    return pl.concat(parts, how="diagonal"), card if is_ours(table) else {}


def _as_lexicon(table: pl.DataFrame, card: dict[str, Any], name: str, language: str | None) -> pl.DataFrame:
    spoken = language_of(language) if language else language_of_table(table, card, name)
    if language and spoken.code not in WITH_LEXICONS:
        log.info(
            "there are no negators or other shifters for %s; there are for %s", spoken.name, ", ".join(WITH_LEXICONS)
        )
    if table.schema.get("clash") == pl.Boolean:
        table = table.filter(~pl.col("clash"))  # a word of both signs has none
    if table.schema.get("stemmed") == pl.Boolean:
        table = with_inflections(table)
    if not is_ours(table):
        table = table.select(column for column in (*ENTRY_COLUMNS, DIMENSION, EDITED) if column in table.columns)
        card = {}
    lacks_shifters = "band" in table.columns and "shifter" not in table.columns
    is_format_1 = (
        lacks_shifters and CONTEXT_COLUMNS.keys().isdisjoint(table.columns) and card.get("format_version", 1) == 1
    )
    if lacks_shifters and not is_format_1:
        warn(f"{name} lacks its column shifter, so only the commonest shifters apply", EntryWarning)
        table = table.drop(*SHIFTER_COLUMNS, strict=False)
    if spoken.morphology is not None:
        is_older = is_format_1 or card.get("format_version", FORMAT_VERSION) < FIRST_WITH_LEMMAS
        table = table.with_columns(exact=pl.lit(1.0)) if is_older else _with_forms_apart(table, spoken)
    spoken = with_exact_words(spoken, table)
    table = checked_shifters(completed(matchable(respelled(table, spoken), name), spoken), name)
    table = with_usable_tags(table, spoken).with_columns(language=pl.lit(spoken.code))
    table = _one_row_an_entry(table, name)
    if EDITED in table.columns:
        table = table.with_columns(source=pl.when(EDITED).then(pl.lit("corrected")).otherwise("source"))
        table = without_stale(without_stale_values(table, pl.col(EDITED)), table.filter(EDITED)["word"], spoken).drop(
            EDITED
        )
    return from_format_1(table, spoken) if is_format_1 else table
