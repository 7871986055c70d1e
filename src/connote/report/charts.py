"""The charts of findings. Each table has its `row`, and each drawn point becomes a spot that leads to it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from matplotlib.dates import date2num
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from connote.lexicon.explanation import NEGATIVE_COLOUR, POSITIVE_COLOUR
from connote.report.drawing import Picture, Spot, canvas, date_axis, picture_of, short

# Okabe and Ito's, which stay apart under colour blindness. The dashes tell the lines apart in print.
LINES = list(
    zip(("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#1b2029"), ("-", "--", "-.", ":") * 2, strict=False)
)
GREY, INK, PALE = "#ccc", "#1b2029", "#b9bfc9"
ROW_HEIGHT, MARGINS = 0.22, 0.9  # inches
MOST_DOTS = 80  # on a line; more would hide it
LONGEST_NAME = 36


class Quantity(NamedTuple):
    """A column with an interval, and how to draw it."""

    column: str
    prefix: str  # of its `low` and `high`
    title: str
    is_share: bool = False
    colour: str = POSITIVE_COLOUR

    def of(self, table: pl.DataFrame) -> Any:
        """The values, the lows and the highs."""
        return table.select(self.column, f"{self.prefix}low", f"{self.prefix}high").to_numpy().T


class _Points(NamedTuple):
    panel: Any
    rows: Sequence[int]
    x: Any
    y: Any


def _with_spots(figure: Figure, name: str, caption: str, drawn: list[_Points]) -> Picture:
    picture, spots = picture_of(figure, name, caption), []  # which lays the figure out
    for panel, rows, x, y in drawn:
        places = (panel.transData - figure.transFigure).transform(np.column_stack([x, y])) * 100
        shown = ((row, left, 100 - bottom) for row, (left, bottom) in zip(rows, places.tolist(), strict=True))
        spots += [Spot([row], round(left, 2), round(top, 2)) for row, left, top in shown if 0 <= top <= 100]
    return picture._replace(spots=spots)


def _dots(panel: Any, x: Any, y: Any, is_small: Any, colour: str, size: float) -> None:
    """Those of groups that are too small are hollow."""
    panel.scatter(x, y, size, np.where(is_small, "white", colour), edgecolors=colour, linewidths=1, zorder=3)


def _scale(axis: Any, quantity: Quantity) -> None:
    if quantity.is_share:
        axis.set_major_formatter(PercentFormatter(1))


def trend(lines: dict[str, pl.DataFrame], quantities: list[Quantity], name: str, caption: str) -> Picture:
    """A panel for each quantity. Each line's table has a `period`, and an empty row where one has no posts."""
    figure, panels = canvas(1, len(quantities), 1.2 + 2 * len(quantities) ** 0.8, sharex=True)
    drawn = []
    for panel, quantity in zip(panels, quantities, strict=True):
        for (label, table), (colour, dashes) in zip(lines.items(), LINES, strict=False):
            days, (values, lows, highs) = date2num(table["period"].to_numpy()), quantity.of(table)
            is_small = table["too_small"].fill_null(True).to_numpy()
            panel.plot(days, values, dashes, color=colour, linewidth=1.4, label=" " + short(label, LONGEST_NAME))
            panel.fill_between(days, lows, highs, color=colour, alpha=0.15, linewidth=0)
            _dots(panel, days, values, is_small, colour, 14 if len(days) <= MOST_DOTS else 2)
            drawn.append(_Points(panel, table["row"].to_list(), days, values))
        panel.set_ylabel(quantity.title)
        _scale(panel.yaxis, quantity)
        if not quantity.is_share:
            panel.axhline(0, color=GREY, linewidth=0.8, zorder=0)
    date_axis(panels[-1], 9)
    if len(lines) > 1:
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return _with_spots(figure, name, caption, drawn)


def _rows_canvas(labels: Sequence[str], panels: int = 1, **more: Any) -> tuple[Figure, Any, Any]:
    """With a row for each label, from the top. Also the rows' places."""
    figure, axes = canvas(panels, height=MARGINS + ROW_HEIGHT * max(len(labels), 3), sharey=True, **more)
    places = np.arange(len(labels))
    axes[0].set_yticks(places, [short(label, LONGEST_NAME) for label in labels])
    axes[0].set_ylim(len(labels) - 0.4, -0.6)
    for panel in axes:
        panel.tick_params(axis="y", length=0, labelcolor=INK)
        panel.spines["left"].set_visible(False)
    return figure, axes, places


def intervals(table: pl.DataFrame, quantities: list[Quantity], name: str, caption: str) -> Picture:
    """A dot and a line for each row, by its `name`."""
    figure, panels, places = _rows_canvas(table["name"].to_list(), len(quantities))
    drawn = []
    for panel, quantity in zip(panels, quantities, strict=True):
        values, lows, highs = quantity.of(table)
        panel.hlines(places, lows, highs, quantity.colour, linewidth=1.4)
        _dots(panel, values, places, table["too_small"].to_numpy(), quantity.colour, 24)
        panel.axvline(0, color=GREY, linewidth=0.8, zorder=0)
        panel.set_xlabel(quantity.title)
        panel.locator_params(axis="x", nbins=8 // len(quantities) + 1)
        _scale(panel.xaxis, quantity)
        drawn.append(_Points(panel, table["row"].to_list(), values, places))
    return _with_spots(figure, name, caption, drawn)


def word_shift(table: pl.DataFrame, first: str, second: str) -> Picture:
    """`table` has each group's rate, as `first` and `second`."""
    arrows = np.where(table["second"] > table["first"], " ↑", np.where(table["second"] < table["first"], " ↓", ""))
    labels = [short(word) + arrow for word, arrow in zip(table["word"], arrows, strict=True)]
    figure, (panel,), places = _rows_canvas(labels)
    more, differently = table["used_more"].to_numpy(), table["used_differently"].to_numpy()
    panel.barh(places, more, 0.7, color=np.where(more > 0, POSITIVE_COLOUR, NEGATIVE_COLOUR), alpha=0.8)
    panel.barh(places, differently, 0.7, np.where(more * differently > 0, more, 0), color=PALE)
    values, lows, highs = Quantity("contribution", "", "").of(table)
    panel.hlines(places, lows, highs, INK, linewidth=0.8)
    panel.scatter(values, places, 10, INK, zorder=3)
    panel.axvline(0, color=INK, linewidth=0.6)
    panel.set_xlabel(f"contribution to the mean score of {short(second)} less that of {short(first)}")

    keys = {
        NEGATIVE_COLOUR: "used more or less: lowers",
        POSITIVE_COLOUR: "used more or less: raises",
        PALE: "used differently",
    }
    figure.legend([Patch(color=colour) for colour in keys], keys.values(), loc="outside upper center", ncols=3)
    caption = (
        f"The words that add most to the difference. ↑ marks one that {second} uses more than {first}. "
        "A dot is its whole contribution, with its 95% interval."
    )
    return _with_spots(figure, "word-shift", caption, [_Points(panel, table["row"].to_list(), values, places)])


def ranked_targets(table: pl.DataFrame) -> Picture:
    figure, (panel, said), places = _rows_canvas(table["target"].to_list(), 2, width_ratios=(1.15, 1))
    values, lows, highs = Quantity("valence", "", "").of(table) * table["posts"].to_numpy()
    usual = values - table["feeling"].to_numpy()  # which only a one-sided dimension has
    values, lows, highs = values - usual, lows - usual, highs - usual
    colours = np.where(values > 0, POSITIVE_COLOUR, NEGATIVE_COLOUR)
    is_small = table["too_small"].to_numpy()
    panel.barh(places, values, 0.7, color=np.where(is_small, "white", colours), edgecolor=colours, alpha=0.8)
    panel.hlines(places, lows, highs, INK, linewidth=0.8)
    panel.axvline(0, color=INK, linewidth=0.6)
    panel.set_xlabel("feeling: posts × mean valence" + ", above the usual" * (not np.allclose(usual, 0)))

    words = pl.when(pl.col("feeling") > 0).then("positive_words").otherwise("negative_words").fill_null("")
    for place, text, colour in zip(places, table.select(words).to_series(), colours, strict=True):
        said.text(0, place, short(text, 48), color=colour, va="center", size=8, clip_on=True)
    said.axis("off")
    caption = (
        "The targets with 95% intervals, and the words most said of each. A hollow bar has too few posts or authors."
    )
    return _with_spots(figure, "targets", caption, [_Points(panel, table["row"].to_list(), values, places)])
