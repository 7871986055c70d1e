"""A lexicon's two files: the table and the card."""

import json
import os
from pathlib import Path
from typing import Any

import polars as pl

from connote.corpus.writing import write_frames
from connote.errors import ConnoteError
from connote.lexicon.formats import is_ours, name_of, read_entries
from connote.lexicon.table import SCHEMA, completed, respelled
from connote.runtime.files import PathLike, atomic
from connote.text.language import Language
from connote.text.languages import ENGLISH, LANGUAGES, language_of, recognise

FORMAT_VERSION = 1


def card_path(path: PathLike) -> Path:
    return Path(path).with_suffix(".card.json")


def write_lexicon(table: pl.DataFrame, card: dict[str, Any], path: PathLike) -> None:
    if path == "-" or (os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)):
        write_frames([table], path, default="tsv")
        return
    # The card is written first and renamed last, so a failure leaves the old pair.
    with atomic(card_path(path)) as temporary:
        text = json.dumps({"format_version": FORMAT_VERSION, **card}, indent=2, ensure_ascii=False)
        temporary.write_text(text + "\n", encoding="utf-8")
        write_frames([table], path, default="tsv")


def _read_card(path: Path) -> dict[str, Any]:
    try:
        card: dict[str, Any] = json.loads(path.read_bytes())
        newer = card["format_version"] > FORMAT_VERSION
    except (ValueError, KeyError, TypeError) as error:
        raise ConnoteError(f"{path} is not a lexicon's card; delete it to use the lexicon without one") from error
    if newer:
        raise ConnoteError(f"{path} has format version {card['format_version']}; upgrade connote to read it")
    return card


def _language(table: pl.DataFrame, name: str) -> Language:
    codes = table["language"].drop_nulls().unique().sort().to_list() if "language" in table.columns else []
    languages = {language_of(code) for code in codes if code.strip()}
    if len(languages) > 1:
        raise ConnoteError(f"{name} mixes the languages {', '.join(codes)}; a lexicon has one")
    if languages:
        return languages.pop()
    # A word list has too few common words to tell languages of one script apart.
    script = recognise(table["word"]).script
    return next((language for language in LANGUAGES.values() if language.script == script), ENGLISH)


def read_lexicon(source: Any, language: str | None) -> tuple[pl.DataFrame, dict[str, Any]]:
    if isinstance(source, str) and source in LANGUAGES and not os.path.isfile(source):
        if not (path := LANGUAGES[source].bundled("lexicon.parquet")):
            raise ConnoteError(f"no {LANGUAGES[source].name} lexicon is bundled; build one with `connote build`")
        return pl.read_parquet(path), _read_card(card_path(path))
    table, name = read_entries(source), name_of(source)
    spoken = language_of(language) if language else _language(table, name)
    has_card = is_ours(table) and os.path.isfile(name) and card_path(name).is_file()
    if is_ours(table):
        # Its words are lemmas already, but one that was typed in may have capitals. The last of two rows wins.
        table = table.with_row_index().with_columns(language=pl.lit(spoken.code))
        table = respelled(table, spoken, lemmas=False).sort("index").drop("index")
    else:
        table = respelled(table.select(column for column in SCHEMA if column in table.columns), spoken).reverse()
    table = completed(table, spoken).unique(["word", "pos"], keep="last", maintain_order=True)
    return table, _read_card(card_path(name)) if has_card else {}
