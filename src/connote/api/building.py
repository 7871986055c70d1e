"""Run a method, measure the result, and write the card."""

import os
from contextlib import nullcontext
from dataclasses import replace
from importlib.metadata import version
from typing import Any

from threadpoolctl import threadpool_limits

from connote.api import updating
from connote.corpus.columns import Request
from connote.corpus.folders import files
from connote.corpus.sources import paths_of, sources_of
from connote.evaluation.held_out import measure
from connote.evaluation.overlap import sketches
from connote.lexicon.corrections import corrected
from connote.lexicon.lexicon import Lexicon
from connote.lexicon.storage import FORMAT_VERSION
from connote.lexicon.table import holds_any, rounded
from connote.methods import method_named
from connote.methods.materials import Learned, Materials
from connote.runtime import progress
from connote.runtime.files import PathLike, check_output
from connote.runtime.forks import fork_safe
from connote.settings import Reading, Settings
from connote.store.ingest import Intake, ingest
from connote.store.state import locked


def _check_files(settings: Settings) -> None:
    """A mistyped name should not wait for a large corpus to be read."""
    for path in replace(settings, ignore=()).files():
        files(os.fspath(path))


def _card(intake: Intake, materials: Materials, learned: Learned, lexicon: Lexicon) -> dict[str, Any]:
    corpus, settings, (seeds, clashes) = materials.corpus, materials.settings, materials.fused
    progress.step("measuring the lexicon")
    trial = lexicon.table if learned.trial is None else learned.trial
    return {
        "format_version": FORMAT_VERSION,
        "made_with": f"connote {version('connote')}",
        "language": {"code": corpus.language.code, "name": corpus.language.name, "recognised": not settings.language},
        "settings": settings.described() | materials.reading.described(),
        "inputs": [{"name": os.path.basename(name), "posts": posts} for name, posts in intake.inputs.items()],
        "read_as": corpus.tally.read_as,
        "posts": {
            "read": corpus.tally.read,
            "used": corpus.size,
            "dropped": dict(sorted(corpus.tally.dropped.items())),
            "notes": dict(sorted((+corpus.tally.notes).items())),
        },
        "labels": learned.labels or materials.labelling.described(),
        "seed": {"words": dict(seeds["label"].value_counts().sort("label").rows()), "clashes": clashes},
        "entries": dict(lexicon.table["source"].value_counts().sort("source").rows()),
        "quality": {"posts": measure(materials, trial), **learned.quality},
        "notes": materials.notes + learned.notes,
        "post_hashes": sketches(corpus),
    }


def lexicon_from(
    intake: Intake, settings: Settings, reading: Reading, report: PathLike | None, *, keep_shards: bool = True
) -> Lexicon:
    method = method_named(settings.method)
    # A matrix product's last bits depend on how it is shared among threads, so we share out whole products.
    with threadpool_limits(1):
        materials = Materials.of(intake, settings, reading)
        if not keep_shards:
            intake.shards.clear()
        learned = method.learn(materials)
        table = learned.table.filter(~holds_any(materials.ignored))
        lexicon = Lexicon(rounded(corrected(table, materials.corrections, materials.language)))
        lexicon.card = _card(intake, materials, learned, lexicon)
        if report is not None:
            from connote.report.page import write_report

            write_report(report, lexicon, learned, materials, intake)
    return lexicon


@fork_safe
def build(
    posts: Any, *, report: PathLike | None = None, state: PathLike | None = None, scheduler: Any = None, **options: Any
) -> Lexicon:
    """Learn a lexicon from paths, texts or a table. `options` are the command's, with underscores."""
    settings, reading, sources = Settings.take(options), Reading.only(options), sources_of(posts)
    if report is not None:
        check_output(report, paths_of(sources) + settings.files())
    _check_files(settings)
    with nullcontext() if state is None else locked(state, create=True) as folder:
        request = Request(reading, labels=settings.reads_labels, times=True)
        intake = ingest(sources, request, settings.language, with_text=report is not None, scheduler=scheduler)
        intake.tally.warn_of_damage()
        if folder is None:
            return lexicon_from(intake, settings, reading, report, keep_shards=report is not None)
        updating.refuse_to_forget(folder, intake)
        lexicon = lexicon_from(intake, settings, reading, report)
        kept = updating.kept_settings(folder, settings, reading, intake.language)
        updating.save_state(folder, intake, kept, reading, lexicon)
        return lexicon


@fork_safe
def update(
    state: PathLike,
    posts: Any,
    *,
    corrections: Any = None,
    report: PathLike | None = None,
    scheduler: Any = None,
    **reading: Any,
) -> Lexicon:
    """Add posts to the state of an earlier build. The lexicon's `changes` lists what entered or changed class."""
    sources = sources_of(posts)
    if report is not None:
        check_output(report, paths_of(sources))
    with locked(state, create=False) as folder:
        updating.migrate(folder)
        settings, read_as = updating.stored_settings(folder, corrections, reading)
        earlier, request = folder.intake(), Request(read_as, labels=settings.reads_labels, times=True)
        code = earlier.language.code
        new = ingest(sources, request, code, earlier=earlier, with_text=report is not None, scheduler=scheduler)
        new.tally.warn_of_damage()
        intake = updating.merged(earlier, new)
        lexicon = lexicon_from(intake, settings, read_as, report)
        lexicon.changes = updating.changes(folder, lexicon)
        lexicon.card["settings"] = dict(folder.manifest["described"])
        kept = folder.manifest["settings"]
        if corrections is not None:
            kept = kept | {"corrections": folder.keep_table(settings.corrections, "corrections.parquet")}
            lexicon.card["settings"] |= {"corrections": Settings(corrections=corrections).described()["corrections"]}
        updating.save_state(folder, intake, kept, Reading(**folder.manifest["reading"]), lexicon)
        return lexicon
