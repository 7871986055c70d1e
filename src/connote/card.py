"""The card: how a lexicon was made, and how good it was."""

import os
from importlib.metadata import version
from typing import Any

import polars as pl

from connote.corpus.ingest import RawPosts
from connote.learn.config import Config
from connote.learn.model import Model
from connote.learn.prepared import Prepared
from connote.lexicon.correction_record import record_of
from connote.lexicon.storage import FORMAT_VERSION

MOST_NAMES, FEWEST_POSTS = 200, 5  # cards get shared, and a rare name may be a private person's


def _counts(column: pl.Series) -> dict[str, int]:
    return dict(column.value_counts().sort(column.name).rows())


def card_of(
    entries: pl.DataFrame,
    uncorrected: pl.DataFrame,
    model: Model,
    quality: dict[str, Any],
    raw: RawPosts,
    prepared: Prepared,
    config: Config,
) -> dict[str, Any]:
    language, tally = raw.language, prepared.corpus.tally
    names = prepared.prior.names
    common = names.filter((names.str.len_chars() > 2) & pl.Series(prepared.corpus.posts_with(names) >= FEWEST_POSTS))
    return {
        "format_version": FORMAT_VERSION,
        "made_with": f"connote {version('connote')}",
        "language": {"code": language.code, "name": language.name, "recognised": not config.settings.language},
        "settings": config.described(),
        "inputs": [{"name": os.path.basename(name), "posts": posts} for name, posts in raw.inputs.items()],
        "read_as": tally.read_as,
        "posts": {
            "read": tally.read,
            "used": prepared.corpus.size,
            "dropped": dict(sorted(tally.dropped.items())),
            "notes": dict(sorted((+tally.notes).items())),
        },
        "labels": prepared.labels.described(),
        "seed": {
            "words": _counts(prepared.seed.words["label"].replace(prepared.prior.classes.names)),
            "clashes": prepared.seed.clashes,
            **(prepared.seed_advice._asdict() if prepared.seed_advice else {}),
        },
        "entries": _counts(entries["source"]),
        "names": {
            "found": len(names),
            "commonest": common.head(MOST_NAMES).to_list(),
        },
        **({"teacher": {"asked": prepared.teacher_run.asked}} if prepared.teacher_run else {}),
        **record_of(uncorrected, entries, prepared.corrections),
        "quality": quality,
        "notes": [*prepared.notes, *model.diagnostics.notes],
        "post_hashes": prepared.post_hashes.encoded(),
    }
