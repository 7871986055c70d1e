"""The card: how a lexicon was made, and how good it was."""

import os
from importlib.metadata import version
from typing import Any

import polars as pl

from connote.corpus.ingest import RawPosts
from connote.io.tally import Tally
from connote.learn.config import Config
from connote.learn.model import Model
from connote.learn.prepared import Prepared
from connote.lexicon.correction_record import record_of
from connote.lexicon.storage import FORMAT_VERSION

MOST_NAMES, FEWEST_POSTS = 200, 5  # cards get shared, and a rare name may be a private person's


def _counts(column: pl.Series) -> dict[str, int]:
    return dict(column.value_counts().sort(column.name).rows())


def made_with() -> str:
    return f"connote {version('connote')}"


def posts_section(raw: RawPosts, tally: Tally, used: int) -> dict[str, Any]:
    return {
        "inputs": [{"name": os.path.basename(name), "posts": posts} for name, posts in raw.inputs.items()],
        "read_as": tally.read_as,
        "posts": {
            "read": tally.read,
            "used": used,
            "dropped": dict(sorted(tally.dropped.items())),
            "notes": dict(sorted((+tally.notes).items())),
        },
    }


def entries_section(entries: pl.DataFrame, uncorrected: pl.DataFrame, corrections: pl.DataFrame) -> dict[str, Any]:
    return {"entries": _counts(entries["source"]), **record_of(uncorrected, entries, corrections)}


def card_of(
    entries: pl.DataFrame,
    uncorrected: pl.DataFrame,
    model: Model,
    quality: dict[str, Any],
    raw: RawPosts,
    prepared: Prepared,
    config: Config,
) -> dict[str, Any]:
    language, names = raw.language, prepared.prior.names
    common = names.filter((names.str.len_chars() > 2) & pl.Series(prepared.corpus.posts_with(names) >= FEWEST_POSTS))
    return {
        "format_version": FORMAT_VERSION,
        "made_with": made_with(),
        "language": {"code": language.code, "name": language.name, "recognised": not config.settings.language},
        "settings": config.described(),
        **posts_section(raw, prepared.corpus.tally, prepared.corpus.size),
        "labels": prepared.labels.described(),
        "seed": {
            "words": _counts(prepared.seed.words["label"].replace(prepared.prior.classes.names)),
            "clashes": prepared.seed.clashes,
            **(prepared.seed_advice._asdict() if prepared.seed_advice else {}),
        },
        **entries_section(entries, uncorrected, prepared.corrections),
        "names": {
            "found": len(names),
            "commonest": common.head(MOST_NAMES).to_list(),
        },
        **({"teacher": {"asked": prepared.teacher_run.asked}} if prepared.teacher_run else {}),
        "quality": quality,
        "notes": [*prepared.notes, *model.diagnostics.notes],
        "post_hashes": prepared.post_hashes.encoded(),
    }
