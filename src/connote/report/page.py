"""The pages about a lexicon and about drift."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from connote.analysis.drift import Drift
from connote.corpus.ingest import RawPosts
from connote.learn.model import Diagnostics
from connote.learn.prepared import Prepared
from connote.lexicon.entries import STRENGTH, first_of_each_pole, most_telling_first
from connote.lexicon.lexicon import Lexicon
from connote.report import figures
from connote.report.details import entry_rows, payload
from connote.report.drawing import Picture, styled
from connote.report.rendering import write_page
from connote.runtime import progress
from connote.runtime.files import PathLike
from connote.runtime.threads import together
from connote.schema import GENERAL_LABEL, SIGN

SHOWN, PLOTTED, LISTED = 12, 12, 500  # words in a list of findings, in drift's figure, and in drift's tables
SERIES_LINES = 3  # of each sign
WEAKEST_FINDING = 0.5  # the score of a new word that is worth showing


def _pictures(table: pl.DataFrame, diagnostics: Diagnostics) -> Iterator[Picture]:
    series, graph = diagnostics.series, diagnostics.graph
    # The method's words, each with its `row` among them and its entry's columns.
    rows = pl.DataFrame({"entry": entry_rows(diagnostics.words, table)}).with_row_index("row")
    words = rows.join(table.cast({"entry": pl.Int64}), on="entry", how="left", maintain_order="left")
    words = words.with_columns(diagnostics.words["word"])

    def most_telling(among: pl.DataFrame, count: int) -> pl.DataFrame:
        return first_of_each_pole(most_telling_first(among).unique("word", keep="first", maintain_order=True), count)

    if series is not None and series.points > 1:
        followed = words.head(series.word_count)
        yield figures.series_lines(series, most_telling(followed, SERIES_LINES))
        yield figures.scatter(series, followed)
        yield figures.boxes(series, followed)
    if graph is not None and (centres := most_telling(words, 1)["row"].to_list()):
        yield figures.neighbours(graph, words, centres)
    if len(new := table.filter(SIGN != 0, source="learned")):
        yield figures.clouds(new)


def _findings(table: pl.DataFrame, seeds: pl.DataFrame) -> dict[str, Any]:
    """The most telling of the words that are `new`, and of those that `moved` to another class."""
    if GENERAL_LABEL not in table.columns:
        by_seed = pl.col("word").replace_strict(seeds["word"], seeds["label"], default=None)
        table = table.with_columns(by_seed.alias(GENERAL_LABEL))
    ranked = most_telling_first(table.filter(pl.col("count") > 0, pl.col("source").is_in(["learned", "bundled"])))
    has_moved = (pl.col(GENERAL_LABEL) != pl.col("label")).fill_null(False)
    is_seed = pl.col("word").is_in(seeds["word"].implode())
    new = ranked.filter(~has_moved, ~is_seed, STRENGTH >= WEAKEST_FINDING, source="learned")
    return {
        "new": {label: new.filter(label=label).head(SHOWN).to_dicts() for label in ("positive", "negative")},
        "moved": ranked.filter(has_moved).head(SHOWN).to_dicts(),
    }


def write_report(path: PathLike, lexicon: Lexicon, diagnostics: Diagnostics, prepared: Prepared, raw: RawPosts) -> None:
    progress.step("writing the report")
    table, words = lexicon.table.with_row_index("entry"), lexicon.card["quality"].get("words")

    def draw() -> tuple[list[Picture], Picture | None]:
        with styled():
            return list(_pictures(table, diagnostics)), figures.calibration(words["reliability"]) if words else None

    data, (pictures, calibration) = together(lambda: payload(lexicon, diagnostics, prepared, raw), draw)
    write_page(
        path,
        "lexicon.html",
        card=lexicon.card,
        size=len(lexicon),
        tags=table["pos"].unique().sort().to_list(),
        pictures=pictures,
        calibration=calibration,
        data=data,
        has_all_texts=all("texts" in shard.arrays for shard in raw.shards),
        **_findings(table, prepared.prior.seeds),
    )


def write_drift_report(path: PathLike, drift: Drift) -> None:
    with styled():
        mood = figures.mood(drift.timeline)
        plotted = figures.paths(drift.moved.head(PLOTTED), drift.paths) if len(drift.moved) else None
    write_page(
        path,
        "drift.html",
        summary=drift.summary,
        sizes=(len(drift.moved), len(drift.new)),
        mood=mood,
        plotted=plotted,
        moved=drift.moved.head(LISTED).to_dicts(),
        new=drift.new.head(LISTED).to_dicts(),
    )
