"""Run a method, measure the result, and write the card."""

import os
from importlib import import_module
from importlib.metadata import version
from typing import Any

from threadpoolctl import threadpool_limits

from connote.corpus.reader import Request
from connote.corpus.sources import sources_of
from connote.evaluation.held_out import measure
from connote.evaluation.overlap import sketches
from connote.lexicon.corrections import corrected
from connote.lexicon.lexicon import Lexicon
from connote.lexicon.storage import FORMAT_VERSION
from connote.lexicon.table import holds_any, rounded
from connote.methods.materials import Learned, Materials
from connote.runtime import progress
from connote.runtime.files import PathLike, check_output
from connote.settings import Reading, Settings
from connote.store.arrange import arrange
from connote.store.ingest import Intake, ingest


def request_for(settings: Settings, reading: Reading) -> Request:
    return Request(reading, labels=settings.labels in ("auto", "column"), times=True)


def _card(intake: Intake, materials: Materials, learned: Learned, lexicon: Lexicon) -> dict[str, Any]:
    corpus, settings, seeds = materials.corpus, materials.settings, materials.given_seeds
    progress.step("measuring the lexicon")
    trial = lexicon.table if learned.trial is None else learned.trial
    return {
        "format_version": FORMAT_VERSION,
        "made_with": f"connote {version('connote')}",
        "language": {"code": corpus.language.code, "name": corpus.language.name, "recognised": not settings.language},
        "settings": settings.described() | materials.reading.described(),
        "inputs": [{"name": os.path.basename(name), "posts": posts} for name, posts in intake.inputs.items()],
        "posts": {
            "read": corpus.tally.read,
            "used": corpus.size,
            "dropped": dict(sorted(corpus.tally.dropped.items())),
            "notes": dict(sorted((+corpus.tally.notes).items())),
        },
        "labels": learned.labels or materials.labelling.described(),
        "seed": {"words": dict(seeds["label"].value_counts().sort("label").rows()), "clashes": materials.clashes},
        "entries": dict(lexicon.table["source"].value_counts().sort("source").rows()),
        "quality": {"posts": measure(materials, trial), **learned.quality},
        "post_hashes": sketches(corpus),
    }


def lexicon_from(intake: Intake, settings: Settings, reading: Reading, report: PathLike | None) -> Lexicon:
    method = import_module(f"connote.methods.{settings.method.replace('-', '_')}")
    # A matrix product's last bits depend on how it is shared among threads, so we share out whole products.
    with threadpool_limits(1):
        materials = Materials(arrange(intake, keep_duplicates=settings.keep_duplicates), settings, reading)
        learned = method.learn(materials)
        table = learned.table.filter(~holds_any(materials.ignored))
        lexicon = Lexicon(rounded(corrected(table, materials.corrections, materials.language)))
        lexicon.card = _card(intake, materials, learned, lexicon)
        if report is not None:
            from connote.report.page import write_report

            write_report(report, lexicon, learned, materials, intake)
    return lexicon


def build(
    posts: Any, *, report: PathLike | None = None, state: PathLike | None = None, scheduler: Any = None, **options: Any
) -> Lexicon:
    """Learn a lexicon from paths, texts or a table. `options` are the command's, with underscores."""
    settings, reading, sources = Settings.take(options), Reading.only(options), sources_of(posts)
    if report is not None:
        check_output(report, [source.name for source in sources] + settings.files())
    request = request_for(settings, reading)
    intake = ingest(sources, request, settings.language, with_text=report is not None, scheduler=scheduler)
    intake.tally.warn_of_damage()
    return lexicon_from(intake, settings, reading, report)
