"""Keep a build's posts and settings in a state folder, and add posts to it."""

import os
import warnings
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

import polars as pl

from connote.corpus.columns import Request
from connote.corpus.folders import File
from connote.corpus.labels import as_numbers
from connote.corpus.reader import read_posts
from connote.corpus.sources import Source, sources_in
from connote.corpus.tally import Tally
from connote.errors import ConnoteError
from connote.lexicon.corrections import ignored_words, read_corrections
from connote.lexicon.formats import read_entries
from connote.lexicon.lexicon import Lexicon
from connote.lexicon.rescaling import centred
from connote.lexicon.word_tables import with_numbers, word_table
from connote.settings import Reading, Settings
from connote.store.ingest import Intake
from connote.store.state import State
from connote.text.language import Language
from connote.text.languages import language_of

WORD_FILES, POST_FILES = ("seeds", "subjective_words", "corrections"), ("transfer_from", "contrast", "general")
STORED_LABELS = "-1..1,confirmed"  # the user's --label-values were applied before they were stored


def _corrections_table(sources: list[Any], language: Language) -> pl.DataFrame:
    """Later corrections over earlier ones, in the form that a user would type."""
    table = pl.concat(read_corrections(source, language) for source in sources)
    return table.unique(["word", "pos"], keep="last", maintain_order=True).with_columns(
        pl.col("label").fill_null("remove")
    )


def kept_settings(state: State, settings: Settings, reading: Reading, language: Language) -> dict[str, Any]:
    """The settings as JSON, with a copy in the state of every file or table that they name."""

    def words(source: Any) -> str:
        if isinstance(source, str | os.PathLike):
            return state.keep_file(Path(source).resolve() if Path(source).is_dir() else Path(source))
        return state.keep_table(word_table(source), "words.parquet")

    kept = {spec.name: getattr(settings, spec.name) for spec in fields(settings)}
    kept |= {"seeds": [words(seed) for seed in settings.seeds], "ignore": ignored_words(settings.ignore, language)}
    if settings.subjective_words is not None:
        kept["subjective_words"] = words(settings.subjective_words)
    if settings.corrections is not None:
        kept["corrections"] = state.keep_table(
            _corrections_table([settings.corrections], language), "corrections.parquet"
        )
    for name in POST_FILES:
        if kept[name]:
            request = Request(Reading(label_values=reading.label_values), labels=name == "transfer_from")
            posts = read_posts(sources_in(kept[name]), request, Tally()).select("text", "label")
            kept[name] = [state.keep_table(posts, "posts.parquet")]
    return kept


def _readable_seed(state: State, part: str) -> str:
    """Version 0.1.0 took some tables that are now refused as unclear. They keep the meaning that it gave them."""
    try:
        read_entries(path := state.path(part))
    except ConnoteError as refusal:
        table = with_numbers(word_table(path), str(path))
        if "label" in table.columns and "score" in table.columns:
            table = table.select("word", "label")
        else:
            number = as_numbers(pl.col("score" if "score" in table.columns else "label").cast(pl.String))
            ratings = table.select(number).to_series()
            top = ratings.to_numpy().max()
            ends = (0, 1) if top <= 1 else (1, 5) if top <= 5 else (1, 9)
            table = table.select("word", score=centred(ratings, ends, path.name))
        warnings.warn(f"the state's seed is used as before, but a new build would stop: {refusal}", stacklevel=2)
        return state.keep_table(table, "words.parquet")
    return part


def migrate(state: State) -> None:
    """Bring the settings of a state from version 0.1.0 up to date. The next commit stores them."""
    if state.needs_migration:
        settings = state.manifest["settings"]
        settings["seeds"] = [_readable_seed(state, part) for part in settings["seeds"]]


def stored_settings(state: State, corrections: Any, reading: dict[str, Any]) -> tuple[Settings, Reading]:
    """What the build used, with more corrections and other ways to read."""
    kept = dict(state.manifest["settings"])
    for name in WORD_FILES:
        value = kept[name]
        kept[name] = [state.path(part) for part in value] if isinstance(value, list) else value and state.path(value)
    for name in POST_FILES:
        paths = (str(state.path(part)) for part in kept[name])
        kept[name] = [Source(path, File(path), own_label_values=STORED_LABELS) for path in paths]
    if corrections is not None:
        kept["corrections"] = _corrections_table(
            [kept["corrections"], corrections], language_of(state.manifest["language"])
        )
    given = {name: value for name, value in reading.items() if value is not None}
    return Settings(**kept), Reading.only(state.manifest["reading"] | given)


def save_state(state: State, intake: Intake, settings: dict[str, Any], reading: Reading, lexicon: Lexicon) -> None:
    last = state.keep_table(lexicon.table, "lexicon.parquet")
    state.commit(intake, settings=settings, reading=asdict(reading), described=lexicon.card["settings"], lexicon=last)


def refuse_to_forget(state: State, intake: Intake) -> None:
    """A new build may replace a state only if it has all the state's posts: their files may be long gone."""
    held = {digest for digest, _ in state.manifest.get("shards", [])}
    if held - {shard.digest for shard in intake.shards}:
        raise ConnoteError(
            f"{state.folder} holds other posts than these; add to it with `connote update`, or delete it to start anew"
        )


def merged(earlier: Intake, new: Intake) -> Intake:
    if not new.shards:
        return earlier
    earlier.tally.add(new.tally)
    earlier.ratings.add(new.ratings)
    return replace(earlier, shards=earlier.shards + new.shards, inputs=earlier.inputs + new.inputs)


def changes(state: State, lexicon: Lexicon) -> pl.DataFrame:
    """The entries that entered the lexicon (`before` is null) or changed class, commonest first."""
    before = state.table(state.manifest["lexicon"]).select("word", "pos", before="label")
    both = lexicon.table.join(before, on=["word", "pos"], how="left").filter(
        pl.col("before").ne_missing(pl.col("label"))
    )
    return both.select("word", "pos", "before", "label", "score", "count").sort(-pl.col("count"), "word", "pos")
