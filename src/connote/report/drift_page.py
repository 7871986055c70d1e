"""The page about drift: each word's path through time, and its posts on both sides of the change."""

import numpy as np
import polars as pl

from connote.analysis.drift import DAY, NEAR_DUPLICATE, Drift, usable_rows
from connote.corpus.ingest import RawPosts
from connote.learn.labels.post_labels import LabelledBlock, Labels
from connote.report.examples import Draw, Places, quoted
from connote.report.rendering import packed, rendered, write_page
from connote.runtime import progress
from connote.runtime.files import PathLike
from connote.runtime.runs import positions_of

MOST_LISTED, MOST_POINTS = 2000, 400_000  # words in a table, and periods in all its paths, which keep a page small
EXAMPLES = 5  # on each side
SIDES = 2  # before and after: an item is SIDES * row + side


def _draw(table: pl.DataFrame, labels: Labels, raw: RawPosts) -> Draw:
    vocabulary, draw = labels.corpus.vocabulary, Draw(raw, SIDES * len(table), EXAMPLES)
    rows = positions_of(vocabulary.ids_of(table["word"]), len(vocabulary))
    change_times = table["when"].cast(pl.Int64).to_numpy() * DAY

    def places_in(part: LabelledBlock) -> tuple[LabelledBlock, Places]:
        part = part.take(usable_rows(part))
        presence = part.presence(rows[part.block.ids], len(table))
        starts, posts = presence.first_tokens, presence.posts
        is_after = part.block.posts["time"][posts] >= change_times[presence.items]
        return part, Places(SIDES * presence.items + is_after, posts, starts, np.ones_like(starts))

    for part, places in labels.map(places_in):
        draw.add(part, places)
    return draw


def _with_paths(table: pl.DataFrame, drift: Drift) -> pl.DataFrame:
    """Each word's `path`: its periods by their numbers, and its posts and orientation in each."""
    periods = drift.timeline.select("period").with_row_index("number")
    paths = drift.paths.join(periods, on="period", maintain_order="left").with_columns(pl.col("orientation").round(2))
    paths = paths.group_by("word").agg(path_periods="number", path_posts="posts", path_orientations="orientation")
    return table.join(paths, on="word", how="left", maintain_order="left")


def write_drift_report(path: PathLike, drift: Drift, labels: Labels, raw: RawPosts | None) -> None:
    """`labels` are those that the drift was found by. Without `raw`, the page quotes no post."""
    progress.step("writing the report")
    most = min(MOST_LISTED, MOST_POINTS // len(drift.timeline))
    tables = {"moved": drift.moved.head(most), "new": drift.new.head(most)}
    data = {name: _with_paths(table, drift) for name, table in tables.items()}
    examples = {}
    if raw is not None:
        examples = {
            name: quoted(raw, _draw(table, labels, raw).table(), "time") for name, table in tables.items() if len(table)
        }
    page = rendered(
        "drift.html",
        classes=labels.classes,
        summary=drift.summary,
        sizes={"moved": len(drift.moved), "new": len(drift.new)},
        most=most,
        copies=drift.summary["dropped"].get(NEAR_DUPLICATE),
        data=packed(data | {"timeline": drift.timeline.drop("mean_score"), "by": drift.summary["by"]}),
        excerpts=packed(examples) if examples else None,
    )
    write_page(path, page)
