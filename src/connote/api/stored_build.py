"""What a state keeps of a build beside its posts: the options with their files, and the lexicon."""

import logging
import os
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import polars as pl

from connote.api.stored_fit import keep_fit
from connote.corpus.ingest import RawPosts
from connote.corpus.state import State
from connote.corpus.stored_posts import keep_posts
from connote.errors import ConnoteError, warn
from connote.io.folders import File
from connote.io.labels import as_numbers
from connote.io.lexicons.formats import read_entries
from connote.io.lexicons.rescaling import centred
from connote.io.lexicons.word_tables import with_numbers, word_table
from connote.io.reader import read_posts
from connote.io.sources import Source, sources_in
from connote.io.tally import Tally
from connote.learn.config import OPTION_GROUPS, Config
from connote.learn.knowledge import collection_request
from connote.learn.teacher.sources import ABSENT, DEFAULT
from connote.learn.teacher.store import AnswerStore
from connote.lexicon.correction_files import as_typed, merged, read_corrections
from connote.lexicon.ignoring import ignored_words, typed_words
from connote.lexicon.lexicon import Lexicon
from connote.pipeline import Build
from connote.poles import Classes
from connote.settings import Input, Reading, Setting, default_settings
from connote.text.language import Language
from connote.updating.full_fit import FEWEST_POSTS, full_fit_of
from connote.updating.quick import MOST_GROWTH

CORRECTIONS_FILE = "corrections.parquet"
TEACHER_FOLDER = "teacher"
STORED_LABELS = "-1..1,confirmed"  # the user's --label-values were applied before they were stored


def _corrections_table(sources: list[Any], language: Language, classes: Classes) -> pl.DataFrame:
    """Later corrections over earlier ones, in the form that a user would type."""
    return as_typed(merged(pl.concat(read_corrections(source, language, classes) for source in sources)))


def with_corrections(config: Config, corrections: Any, language: Language) -> Config:
    table = _corrections_table([config.settings.corrections, corrections], language, config.settings.classes)
    return replace(config, settings=replace(config.settings, corrections=table))


def as_described(name: str, value: Any) -> Any:
    """One option's value, as a card gives it."""
    return Config.of({name: value}).described()[name]


def _keep_words(state: State, source: Any) -> str:
    if isinstance(source, str | os.PathLike):
        return state.keep_file(Path(source).resolve() if Path(source).is_dir() else Path(source))
    return state.keep_table(word_table(source), "words.parquet")


def stored_teacher(teacher: Any) -> str:
    """A model is too large to copy, so its folder or name is kept."""
    if callable(teacher):
        return ABSENT
    folder = Path(teacher).expanduser()
    return str(folder.resolve()) if folder.is_dir() and teacher != DEFAULT else os.fspath(teacher)


def answer_store(state: State | None, *, is_update: bool) -> AnswerStore:
    if state is None:
        return AnswerStore()
    return AnswerStore(state.folder / TEACHER_FOLDER, state.manifest.get("teachers") if is_update else None)


def _kept_value(state: State, setting: Setting, config: Config, language: Language) -> Any:
    holds, value = setting.option.holds, setting.value
    if holds is None or setting.is_default:
        return value
    if holds is Input.MODEL:
        return stored_teacher(value)
    if holds is Input.BARE_WORDS:
        return ignored_words(typed_words(value), language)
    if setting.name == "corrections":
        return state.keep_table(_corrections_table([value], language, config.settings.classes), CORRECTIONS_FILE)
    if holds is Input.WORDS:
        return [_keep_words(state, each) for each in value] if setting.option.repeatable else _keep_words(state, value)
    request = collection_request(config, labels=holds is Input.LABELLED_POSTS)
    posts = read_posts(sources_in(value), request, Tally()).select("text", "label")
    if not (classes := config.settings.classes).is_sentiment:  # by which name the column is found again
        posts = posts.rename({"label": f"is {classes.positive}"})
    return [state.keep_table(posts, "posts.parquet")]


def kept_options(state: State, config: Config, language: Language) -> dict[str, Any]:
    """The options as JSON. Every file or table that they name is copied into the state, and named by its part."""
    return {each.name: _kept_value(state, each, config, language) for each in config.learning_options()}


def _readable_seed(state: State, part: str) -> str:
    """A state of format 1 may hold a table that is now refused as unclear. It keeps the meaning that it had."""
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
            ends = (0, 1) if top <= 1 else (1, 5) if top <= 5 else (1, 9)  # the scales that it guessed among
            table = table.select("word", score=centred(ratings, ends, path.name))
        warn(f"the state's seed is used as before, but a new build would stop: {refusal}")
        return state.keep_table(table, "words.parquet")
    return part


def stored_options(state: State) -> dict[str, Any]:
    """As `kept_options` gave them."""
    kept = dict(state.entry("settings"))
    if state.format_version == 1:
        kept["seeds"] = [_readable_seed(state, part) for part in kept["seeds"]]
    return kept


def stored_config(state: State, kept: dict[str, Any], reading: Reading) -> Config:
    """With the state's copies in place of the files that the options named."""
    known = default_settings(*OPTION_GROUPS)

    def restored(name: str, value: Any) -> Any:
        option = known[name].option if name in known else None
        if option and option.holds_posts:
            paths = (str(state.path(part)) for part in value)
            return [Source(path, File(path), own_label_values=STORED_LABELS) for path in paths]
        if option and option.holds is Input.WORDS and value:
            return list(map(state.path, value)) if option.repeatable else state.path(value)
        return value

    return replace(Config.of({name: restored(name, value) for name, value in kept.items()}), reading=reading)


def save_build(
    state: State,
    raw: RawPosts,
    lexicon: Lexicon,
    learned: dict[str, Any],
    kept: dict[str, Any],
    reading: Reading,
    *,
    with_texts: bool,
) -> None:
    """`learned` are the manifest's entries for the teachers and the last full fit."""
    state.commit(
        {
            **keep_posts(state, raw, with_texts=with_texts),
            **learned,
            "settings": kept,
            "reading": asdict(reading),
            "used": lexicon.card["posts"]["used"],
            "described": lexicon.card["settings"],
            "lexicon": state.keep_table(lexicon.entries, "lexicon.parquet"),
        }
    )


def keep_learned(state: State, built: Build, raw: RawPosts, config: Config) -> dict[str, Any]:
    teachers = built.prepared.teacher_run.teachers if built.prepared.teacher_run else {}
    return {"teachers": teachers, **keep_fit(state, full_fit_of(built, raw, config))}


def log_update(state: State, lexicon: Lexicon, *, is_quick: bool) -> None:
    """The card has only totals. `state` is still as it was before the update."""
    posts, used_before = lexicon.card["posts"], state.manifest.get("used")
    used = "" if used_before is None else f", and uses {posts['used'] - used_before:,} more than before"
    needs = f"a quick one needs {FEWEST_POSTS:,} used posts, at most {MOST_GROWTH:.0%} new, and the usual settings"
    how = "it started from the last full fit" if is_quick else f"it fitted all the posts again ({needs})"
    read = posts["read"] - state.entry("read")
    logging.getLogger("connote").info(f"this update read {read:,} new posts{used}; {how}")


def changes_since(state: State, lexicon: Lexicon) -> pl.DataFrame:
    """The posts' entries that entered the lexicon (`before` is null) or changed class, commonest first."""
    before = state.table("lexicon").select("word", "pos", before="label")
    both = lexicon.entries.join(before, on=["word", "pos"], how="left")
    changed = both.filter(
        pl.col("before").ne_missing(pl.col("label")), (pl.col("count") > 0) | (pl.col("source") == "corrected")
    )
    changed = changed.with_columns(pl.col("before", "label").replace(lexicon.classes.names))
    return changed.select("word", "pos", "before", "label", "score", "count").sort(-pl.col("count"), "word", "pos")
