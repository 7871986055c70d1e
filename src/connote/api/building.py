"""Build a lexicon, and add posts to an earlier build."""

import os
from contextlib import nullcontext
from dataclasses import asdict, replace
from typing import Any, Unpack

from connote import pipeline
from connote.api.stored_build import (
    CORRECTIONS_FILE,
    answer_store,
    as_described,
    changes_since,
    keep_learned,
    kept_options,
    log_update,
    save_build,
    stored_config,
    stored_options,
    stored_teacher,
    with_corrections,
)
from connote.api.stored_fit import kept_fit, stored_fit
from connote.corpus.ingest import RawPosts
from connote.corpus.state import locked
from connote.corpus.stored_posts import load_posts, refuse_to_forget
from connote.corpus.workers import workers_for
from connote.errors import ConnoteError
from connote.io.folders import files
from connote.io.objects import labelled_table
from connote.io.sources import paths_of, sources_of
from connote.keywords import ReadingKeywords, spelled_out
from connote.learn.config import OPTION_GROUPS, BuildKeywords, Config
from connote.learn.teacher.sources import check_teacher
from connote.lexicon.lexicon import Lexicon
from connote.runtime.files import PathLike, check_output
from connote.runtime.forks import fork_safe
from connote.runtime.threads import one_blas_thread
from connote.settings import Input, Reading
from connote.updating.quick import updated


def _check_files(config: Config) -> None:
    """A mistyped name should not wait for a large corpus to be read."""
    check_teacher(config.settings.teacher)
    for setting in config.learning_options():
        for path in setting.paths() if setting.option.holds is not Input.BARE_WORDS else ():
            files(os.fspath(path))


def _write_report(path: PathLike | None, built: pipeline.Build, raw: RawPosts, excerpts: bool) -> None:
    if path is not None:
        from connote.report.lexicon_page import lexicon_page, of_build
        from connote.report.rendering import write_page

        with one_blas_thread():
            write_page(path, lexicon_page(of_build(built, raw, excerpts=excerpts)))


@fork_safe
@spelled_out(*OPTION_GROUPS)
def build(
    posts: Any,
    labels: Any = "auto",
    *,
    report: PathLike | None = None,
    excerpts: bool = True,
    state: PathLike | None = None,
    scheduler: Any = None,
    **options: Unpack[BuildKeywords],
) -> Lexicon:
    """Learn a lexicon from posts, with or without labels.

    Args:
        posts: A path, a list of paths, texts, or a pandas, polars or Arrow column or table.
        labels: A label or rating for each of the texts, or None for one that has none. Or else where posts get their
            labels: "auto", "column", "emoticons" or "transfer".
        report: Where to write a page about the lexicon, to read in a browser.
        excerpts: Whether the page quotes posts.
        state: A folder in which to keep what `update` needs.
        scheduler: A Dask client, or its scheduler's address.
        **options: Those of `connote build`, with underscores. A repeatable one takes a list.

    Returns:
        The lexicon. Its `card` says how it was made, and how well it did on held-out posts.

    Example:
        >>> import connote
        >>> lexicon = connote.build("examples/rail_posts.csv", ignore=["tarnwick"])
        >>> lexicon["rammed"]["label"]
        'negative'
    """
    if isinstance(labels, str):
        config, sources = Config.of({**options, "labels": labels}), sources_of(posts)
    else:
        config, sources = Config.of(options), sources_of(posts if labels is None else labelled_table(posts, labels))
    if report is not None:
        check_output(report, paths_of(sources) + config.paths())
    _check_files(config)
    with_text = report is not None and excerpts
    with nullcontext() if state is None else locked(state, create=True) as folder, workers_for(scheduler) as workers:
        raw = pipeline.read(sources, config, with_text=with_text, workers=workers)
        if folder is not None:
            refuse_to_forget(folder, raw)
        built = pipeline.build(
            raw,
            config,
            store=answer_store(folder, is_update=False),
            keep_shards=folder is not None or report is not None,
        )
        _write_report(report, built, raw, excerpts)
        if folder is not None:
            learned, kept = keep_learned(folder, built, raw, config), kept_options(folder, config, raw.language)
            save_build(folder, raw, built.lexicon, learned, kept, config.reading, with_texts=with_text)
    return built.lexicon


@fork_safe
@spelled_out(Reading)
def update(
    state: PathLike,
    posts: Any = None,
    *,
    corrections: Any = None,
    refit: bool = False,
    teacher: Any = None,
    teacher_labels: str | None = None,
    report: PathLike | None = None,
    excerpts: bool = True,
    scheduler: Any = None,
    **reading: Unpack[ReadingKeywords],
) -> Lexicon:
    """Add posts to an earlier build, whose own files are no longer needed.

    Args:
        state: The folder that `build` made.
        posts: As for `build`. Those that the state has already change nothing. Without any, the other options apply.
        corrections: A file, table or dict of entries to fix or remove, on top of the state's.
        refit: Whether to fit all the posts again, as one build would, even where a few new ones don't call for it.
        teacher: As for `build`, for the posts that no teacher has labelled. A function must be passed each time.
        teacher_labels: What its labels mean, if that is new.
        report: Where to write a page about the lexicon.
        excerpts: Whether the page quotes posts.
        scheduler: A Dask client, or its scheduler's address.
        **reading: How to read these posts, where that differs from the build's.

    Returns:
        The lexicon of all the posts. Its `changes` lists the entries that entered it or changed class.

    Example:
        >>> import connote
        >>> _ = connote.build("examples/rail_posts.csv", state="rail")
        >>> connote.update("rail", ["A lovely trip, and early too"]).card["posts"]["read"]
        1001
    """
    if posts is None and not (refit or report or corrections is not None):
        raise ConnoteError("there is nothing to update with; give posts, --corrections, --report or --refit")
    sources = [] if posts is None else sources_of(posts)
    if report is not None:
        check_output(report, paths_of(sources))
    with_text = report is not None and excerpts
    with locked(state, create=False) as folder, workers_for(scheduler) as workers:
        earlier, kept = load_posts(folder), stored_options(folder)
        described, build_reading = dict(folder.entry("described")), Reading(**folder.entry("reading"))
        given = {name: value for name, value in reading.items() if value is not None}
        config = stored_config(folder, kept, Reading.only(asdict(build_reading) | given))
        if corrections is not None:
            described["corrections"] = as_described("corrections", corrections)
            config = with_corrections(config, corrections, earlier.language)
        if teacher is not None:
            check_teacher(teacher)
            described["teacher"], kept["teacher"] = as_described("teacher", teacher), stored_teacher(teacher)
            config = replace(config, settings=replace(config.settings, teacher=teacher))
        if teacher is not None or teacher_labels is not None:  # the state knows what each earlier teacher's mean
            described["teacher_labels"] = kept["teacher_labels"] = teacher_labels
            config = replace(config, settings=replace(config.settings, teacher_labels=teacher_labels))

        raw = pipeline.read(sources, config, earlier=earlier, with_text=with_text, workers=workers)
        fit = None if refit or report is not None or teacher is not None else stored_fit(folder)
        quick = None if fit is None else updated(fit, raw, config)
        if quick is not None:
            lexicon, learned = quick, kept_fit(folder)
            lexicon.card["settings"] = described
        else:
            built = pipeline.build(raw, config, answer_store(folder, is_update=True))
            lexicon = built.lexicon
            lexicon.card["settings"] = described
            _write_report(report, built, raw, excerpts)
            learned = keep_learned(folder, built, raw, config)
        lexicon.changes = changes_since(folder, lexicon)
        log_update(folder, lexicon, is_quick=quick is not None)

        if corrections is not None:
            kept["corrections"] = folder.keep_table(config.settings.corrections, CORRECTIONS_FILE)
        save_build(folder, raw, lexicon, learned, kept, build_reading, with_texts=with_text)
    return lexicon
