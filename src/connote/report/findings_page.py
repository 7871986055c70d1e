"""A finding as a page, and as a notebook's output: its charts, its table, and example posts for each row."""

from collections import defaultdict
from typing import Any, NamedTuple

import polars as pl

from connote.analysis.findings.comparing import Compared
from connote.analysis.findings.measuring import Measured
from connote.analysis.findings.targeting import Ranked
from connote.io.dates import PERIODS
from connote.report import charts, wording
from connote.report.charts import Quantity
from connote.report.drawing import Picture
from connote.report.marks import COLOURS
from connote.report.masking import PARTS, masked_excerpts, with_marks
from connote.report.rendering import packed, rendered, write_page
from connote.report.wording import AnyFound, Study
from connote.runtime import progress
from connote.runtime.files import PathLike
from connote.schema import CLASSES

PLOTTED, LISTED, IN_NOTEBOOK = 30, 300, 10  # rows; a trend lists all that it draws
MOST_SHOWN = 15_000  # which keep a page under 10 MB
LETTERS_BEFORE, LETTERS_AFTER = 120, 240
NO_GROUP = "(none)"
VALENCE = Quantity("valence", "", "mean valence")
HOLLOW = "A hollow dot has too few posts or authors."


class Cell(NamedTuple):
    text: str
    kind: str = "number"  # its class in the style sheet
    beneath: str = ""


class Layout(NamedTuple):
    title: str
    pictures: list[Picture]
    rows: pl.DataFrame  # those that are listed, with `row`, `name` and `too_small`
    columns: dict[str, list[Cell]]
    examples: pl.DataFrame | None  # with `row`, and a `heading` with its `place` among the row's


def _cells(rows: pl.DataFrame, name: str, prefix: str = "", form: str = "+.3f") -> list[Cell]:
    def written(number: float | None) -> str:
        return "–" if number is None else f"{number:{form}}".replace("-", "−")

    if f"{prefix}low" not in rows.columns:
        return [Cell(written(value)) for value in rows[name]]
    return [
        Cell(written(value), beneath="" if low is None else f"{written(low)} to {written(high)}")
        for value, low, high in rows.select(name, f"{prefix}low", f"{prefix}high").rows()
    ]


def _plain(rows: pl.DataFrame, name: str, form: str) -> list[Cell]:
    return _cells(rows.select(name), name, name, form)


def _sizes(rows: pl.DataFrame) -> dict[str, list[Cell]]:
    return {name: _plain(rows, name, ",") for name in ("posts", "authors", "checked") if name in rows.columns}


def _names(columns: list[pl.Series]) -> pl.Expr:
    names = (pl.lit(column.cast(pl.String).fill_null(NO_GROUP)) for column in columns)
    return pl.concat_str(names, separator=", ") if columns else pl.lit("all posts")


def _by_class(examples: pl.DataFrame | None, study: Study) -> pl.DataFrame | None:
    heading = pl.col("class").replace_strict(range(len(CLASSES)), list(study.classes))
    return None if examples is None else examples.with_columns(heading=heading, place="class")


def _own_columns(table: pl.DataFrame, groups: list[str], period: str | None) -> pl.DataFrame:
    """The user's names for the groups could be any, so they make way for `name`, `line` and `period`."""
    name, line = _names([table[each] for each in groups]), _names([table[each] for each in groups if each != period])
    figures = pl.DataFrame(table.get_columns()[len(groups) :])
    return figures.with_columns(name=name, line=line, period=table[period] if period else None).with_row_index("row")


def _lines(table: pl.DataFrame, step: str | None) -> dict[str, pl.DataFrame]:
    """The largest. A line breaks where a period has no posts."""
    table = table.drop_nulls("period")
    size = pl.col("posts").sum() if "posts" in table.columns else pl.len()
    largest = table.group_by("line", maintain_order=True).agg(size=size).top_k(len(charts.LINES), by=["size", "line"])
    lines = {
        line: table.filter(line=line) for line in table["line"].unique(maintain_order=True) if line in largest["line"]
    }
    if step is None:
        return lines
    following = pl.col("period").dt.offset_by(step)
    return {
        line: pl.concat(
            [rows, rows.select(following).join(rows, on="period", how="anti").head(-1)], how="diagonal"
        ).sort("period")
        for line, rows in lines.items()
    }


def _measure_charts(table: pl.DataFrame, step: str | None, study: Study) -> list[Picture]:
    shares = [
        Quantity(name, f"{name}_", f"{name} share", True, COLOURS[CLASSES[k]])
        for k, name in study.classes.shown.items()
    ]
    of_shares = "The shares of posts" + ", corrected by the checked labels" * ("checked" in table.columns)
    for_shares = table.with_columns(pl.any_horizontal(pl.col("^too_.*$")).alias("too_small"))
    if table["period"].count():
        left_out = f" Only the {len(charts.LINES)} largest groups are drawn." * (
            table["line"].n_unique() > len(charts.LINES)
        )
        return [
            charts.trend(
                _lines(table, step), [VALENCE], "valence", f"Mean valence, with its 95% band. {HOLLOW}{left_out}"
            ),
            charts.trend(_lines(for_shares, step), shares[::2], "shares", f"{of_shares}, with 95% bands."),
        ]
    largest = pl.col("posts").rank("ordinal", descending=True) <= PLOTTED
    left_out = f" Only the {PLOTTED} largest groups are drawn." * (len(table) > PLOTTED)
    return [
        charts.intervals(
            table.filter(largest), [VALENCE], "valence", f"Mean valence, with its 95% interval. {HOLLOW}{left_out}"
        ),
        charts.intervals(for_shares.filter(largest), shares, "shares", f"{of_shares}, with 95% intervals."),
    ]


def _difference_chart(found: Measured, period: str | None, step: str | None) -> list[Picture]:
    if found.difference is None:
        return []
    others = [name for name in found.groups if name != found.compared]
    table, pair = _own_columns(found.difference, others, period), found.difference.row(0, named=True)
    quantity = VALENCE._replace(title="difference in valence")
    caption = f"The mean valence of {pair['second']} less that of {pair['first']}, with its 95% interval."
    if period:
        picture = charts.trend(_lines(table, step), [quantity], "difference", caption)
    else:
        picture = charts.intervals(table.head(PLOTTED), [quantity], "difference", caption)
    return [picture._replace(spots=[spot._replace(rows=found.pairs[spot.rows[0]]) for spot in picture.spots])]


def _of_measured(found: Measured, study: Study) -> Layout:
    dated = [name for name in found.groups if found.table[name].dtype == pl.Date and found.table[name].n_unique() > 2]
    period = next((name for name in dated if name != found.compared), None)
    step = PERIODS.get(period or "") if "time" in study.account.tally.read_as else None
    table = _own_columns(found.table, found.groups, period)
    pictures = _measure_charts(table, step, study) + _difference_chart(found, period, step)

    plotted = [row for picture in pictures for spot in picture.spots for row in spot.rows]
    rows = table.filter(pl.col("row").is_in(plotted) | (pl.col("posts").rank("ordinal", descending=True) <= LISTED))
    columns = _sizes(rows) | {"valence": _cells(rows, "valence")}
    columns |= {name: _cells(rows, name, f"{name}_", ".1%") for name in study.classes.shown.values()}
    title = (
        study.classes.title.capitalize()
        + f" toward {study.toward}" * bool(study.toward)
        + f" by {' and '.join(study.by)}" * bool(study.by)
    )
    examples = None if found.examples is None else found.examples.rename({"group": "row"})
    return Layout(title, pictures, rows, columns, _by_class(examples, study))


def _of_compared(found: Compared) -> Layout:
    first, second = names = found.groups["group"].to_list()
    rows = found.table.head(LISTED).with_row_index("row").with_columns(name="word", too_small=False)
    rates = {"first": rows[f"rate_{first}"], "second": rows[f"rate_{second}"]}
    picture = charts.word_shift(rows.with_columns(**rates).head(PLOTTED), first, second)

    columns = {"contribution": _cells(rows, "contribution", form="+.4f")}
    columns |= {
        name.replace("_", " "): _cells(rows, name, f"{name}_", "+.4f") for name in ("used_more", "used_differently")
    }
    for name in names:
        uses = rows.select(uses=1000 * rows[f"rate_{name}"], score=rows[f"score_{name}"])
        columns[f"{name}: per 1,000"] = _plain(uses, "uses", ",.1f")
        columns[f"{name}: score"] = _plain(uses, "score", "+.2f")
    examples = found.examples
    examples = (
        None
        if examples is None
        else examples.with_columns(heading=pl.Series(names).gather(examples["group"]), place="group")
    )
    return Layout(f"From {first} to {second}, word by word", [picture], rows, columns, examples)


def _of_ranked(found: Ranked, study: Study) -> Layout:
    rows = found.table.with_row_index("row").with_columns(name="target")
    columns = _sizes(rows) | {"valence": _cells(rows, "valence"), "feeling": _plain(rows, "feeling", "+,.0f")}
    for name in list(study.classes.shown.values())[::2]:
        columns[name] = _plain(rows, name, ".0%")
        columns[f"{name} words"] = [Cell(words or "", "said") for words in rows[f"{name}_words"]]
    low, _, high = study.classes.columns
    said = rows.with_columns(negative_words=f"{low}_words", positive_words=f"{high}_words")
    pictures = [charts.ranked_targets(said.head(PLOTTED))]
    return Layout("What the posts have feelings about", pictures, rows, columns, _by_class(found.examples, study))


def _layout(found: AnyFound, study: Study) -> Layout:
    if isinstance(found, Measured):
        return _of_measured(found, study)
    return _of_compared(found) if isinstance(found, Compared) else _of_ranked(found, study)


def _examples(layout: Layout) -> dict[int, list[list[str]]]:
    """By row: each one's heading, and its text in three parts. Where a page can't hold all, each row gets fewer."""
    assert layout.examples is not None
    examples = layout.examples.filter(pl.col("row").is_in(layout.rows["row"].implode()))
    turn = pl.int_range(pl.len()).over("row", "place")
    examples = examples.sort(turn, maintain_order=True).head(MOST_SHOWN).sort("row", "place", maintain_order=True)
    by_row = defaultdict(list)
    parts = masked_excerpts(pl.DataFrame([with_marks(examples[name]) for name in PARTS]), LETTERS_BEFORE, LETTERS_AFTER)
    for row, heading, excerpt in zip(examples["row"], examples["heading"], parts.rows(), strict=True):
        by_row[row].append([heading, *excerpt])
    return by_row


def _shown(found: AnyFound, study: Study, layout: Layout, most_rows: int | None = None) -> dict[str, Any]:
    rows = layout.rows.select("row", "name", "too_small").rows(named=True)[:most_rows]
    return {
        "title": layout.title,
        "summary": wording.summary(found, study),
        "pictures": layout.pictures,
        "headings": list(layout.columns),
        "rows": [row | {"cells": cells} for row, *cells in zip(rows, *layout.columns.values(), strict=False)],
        "size": len(found.table),
    }


def write_findings(path: PathLike, found: AnyFound, study: Study) -> None:
    progress.step("writing the report")
    layout = _layout(found, study)
    excerpts = packed(_examples(layout)) if layout.examples is not None else None
    shown = _shown(found, study, layout) | {"methods": wording.methods(found, study), "account": study.account}
    write_page(path, rendered("findings.html", classes=study.classes, **shown, excerpts=excerpts))


def for_notebook(found: AnyFound, study: Study) -> str:
    return rendered("notebook.html", **_shown(found, study, _layout(found, study), IN_NOTEBOOK))
