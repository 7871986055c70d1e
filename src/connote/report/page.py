"""Fill the templates. Every value is escaped, and the page's own policy forbids any request."""

from collections.abc import Iterator
from typing import Any

import polars as pl
from jinja2 import Environment, PackageLoader, StrictUndefined

from connote.lexicon.lexicon import Lexicon
from connote.lexicon.table import GENERAL, SIGN
from connote.methods.materials import Learned, Materials
from connote.report import figures
from connote.report.details import entries_of, payload
from connote.report.figures import Picture
from connote.runtime import progress
from connote.runtime.files import PathLike, atomic
from connote.runtime.threads import together
from connote.store.ingest import Intake

SHOWN, PLOTTED, LISTED = 12, 12, 500
WEAKEST_FINDING = 0.5
TELLING = pl.col("score").abs() * (pl.col("count") + 1).log()


def _render(path: PathLike, template: str, **values: Any) -> None:
    environment = Environment(loader=PackageLoader("connote.report"), autoescape=True, undefined=StrictUndefined)
    environment.filters["number"] = "{:,}".format
    environment.filters["counted"] = lambda count, noun: f"{count:,} {noun}{'s' * (count != 1)}"
    environment.filters["signed"] = lambda value: f"{value:+.2f}".replace("-", "−")
    with atomic(path) as temporary:
        temporary.write_text(environment.get_template(template).render(values), encoding="utf-8")


def _pictures(table: pl.DataFrame, learned: Learned) -> Iterator[Picture]:
    rows = pl.DataFrame({"entry": entries_of(learned.subjects, table)}).with_row_index("subject")
    words = rows.join(table.cast({"entry": pl.Int64}), on="entry", how="left", maintain_order="left")
    words = words.with_columns(learned.subjects["word"])

    def most_telling(among: pl.DataFrame, count: int) -> pl.DataFrame:
        ranked = among.sort(TELLING, descending=True, maintain_order=True).unique(
            "word", keep="first", maintain_order=True
        )
        return pl.concat(ranked.filter(label=label).head(count) for label in ("positive", "negative"))

    if learned.series is not None and len(learned.series.pmi) > 1:
        followed = words.head(learned.series.pmi.shape[1])
        yield figures.series_lines(learned.series, most_telling(followed, 3))
        yield figures.scatter(learned.series, followed)
        yield figures.boxes(learned.series, followed)
    if learned.graph is not None and (centres := most_telling(words, 1)["subject"].to_list()):
        yield figures.neighbours(learned.graph, words, centres)
    if len(new := table.filter(SIGN != 0, source="learned")):
        yield figures.clouds(new)


def write_report(path: PathLike, lexicon: Lexicon, learned: Learned, materials: Materials, intake: Intake) -> None:
    progress.step("writing the report")
    table, words = lexicon.table.with_row_index("entry"), lexicon.card["quality"].get("words")
    if GENERAL not in table.columns:
        seeds = materials.seeds
        table = table.with_columns(
            pl.col("word").replace_strict(seeds["word"], seeds["label"], default=None).alias(GENERAL)
        )
    ranked = table.filter(pl.col("count") > 0, pl.col("source").is_in(["learned", "bundled"]))
    ranked = ranked.sort(TELLING, descending=True, maintain_order=True)
    moved = (pl.col(GENERAL) != pl.col("label")).fill_null(False)
    new = ranked.filter(~moved, ~pl.col("word").is_in(materials.seeds["word"].implode()), source="learned")
    new = new.filter(pl.col("score").abs() >= WEAKEST_FINDING)

    def draw() -> tuple[list[Picture], Picture | None]:
        with figures.styled():
            return list(_pictures(table, learned)), figures.calibration(words["reliability"]) if words else None

    data, (pictures, calibration) = together(lambda: payload(lexicon, learned, materials, intake), draw)
    _render(
        path,
        "lexicon.html",
        card=lexicon.card,
        size=len(lexicon),
        new={label: new.filter(label=label).head(SHOWN).to_dicts() for label in ("positive", "negative")},
        moved=ranked.filter(moved).head(SHOWN).to_dicts(),
        tags=table["pos"].unique().sort().to_list(),
        pictures=pictures,
        calibration=calibration,
        data=data,
        has_all_texts=all("texts" in shard.arrays for shard in intake.shards),
    )


def write_drift_report(
    path: PathLike, moved: pl.DataFrame, new: pl.DataFrame, timeline: pl.DataFrame, paths: pl.DataFrame, summary: Any
) -> None:
    with figures.styled():
        mood = figures.mood(timeline)
        plotted = figures.paths(moved.head(PLOTTED), paths) if len(moved) else None
    tables = {"moved": moved.head(LISTED).to_dicts(), "new": new.head(LISTED).to_dicts()}
    _render(path, "drift.html", summary=summary, sizes=(len(moved), len(new)), mood=mood, plotted=plotted, **tables)
