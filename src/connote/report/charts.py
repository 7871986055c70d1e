"""The charts of findings. Each table has its `row`, and each drawn point becomes a spot that leads to it."""

from collections.abc import Sequence
from itertools import cycle
from typing import NamedTuple

import numpy as np
import polars as pl

from connote.lexicon.explanation import NEGATIVE_COLOUR, POSITIVE_COLOUR
from connote.report.axes import Axis, date_axis, days_of, hidden_axis, name_axis, number_axis
from connote.report.drawing import BLOCK_MARKER, Chart, Key, Picture
from connote.report.lettering import ORDINARY, short
from connote.report.marks import DASH_DOTTED, DASHED, DOTTED, INK, PAPER, SOLID, Panel, Pen, circle
from connote.runtime.kernels import Array

# Okabe and Ito's, which stay apart under colour blindness. The dashes tell the lines apart in print.
LINE_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", INK)
LINES = [
    Pen(colour, dashes=dashes) for colour, dashes in zip(LINE_COLOURS, cycle((SOLID, DASHED, DASH_DOTTED, DOTTED)))
]
INTERVAL, BARS_BASE = Pen(INK, 0.8), Pen(INK, 0.6)
PALE, BAR_OPACITY = "#b9bfc9", 0.8
HALF_BAR = 0.35  # of a row
# In points.
TREND_HEIGHT, EACH_TREND_HEIGHT = 115, 110
ROW_HEIGHT, ROWS_MARGIN = 16, 55
LARGE_DOT, DOT, TINY_DOT = 2.4, 1.8, 0.7
SAID_SIZE = 8
MOST_DOTS = 80  # on a line; more would hide it
FEWEST_ROWS = 3  # that a chart has the height for
STEPS_ACROSS = 9  # on the x axes of all panels together
LONGEST_NAME = 36


class Quantity(NamedTuple):
    """A column with an interval, and how to draw it."""

    column: str
    prefix: str  # of its `low` and `high`
    title: str
    is_share: bool = False
    colour: str = POSITIVE_COLOUR

    def of(self, table: pl.DataFrame) -> Array:
        """The values, the lows and the highs."""
        return table.select(self.column, f"{self.prefix}low", f"{self.prefix}high").cast(pl.Float64).to_numpy().T

    def axis(self, *values: Array | float, most_steps: int = STEPS_ACROSS) -> Axis:
        return number_axis(*values, title=short(self.title), most_steps=most_steps, is_share=self.is_share)


def _hollow_if_small(is_small: Array, colour: str) -> list[tuple[Array, Pen]]:
    """The rows of groups that are too small, and the others, each with their pen."""
    return [(is_small, Pen(colour, width=1, fill=PAPER)), (~is_small, Pen(colour, width=1, fill=colour))]


def _dots(panel: Panel, x: Array, y: Array, is_small: Array, colour: str, radius: float) -> None:
    for chosen, pen in _hollow_if_small(is_small, colour):
        panel.dots(x[chosen], y[chosen], circle(radius), pen)


def _trend_axis(quantity: Quantity, tables: list[pl.DataFrame]) -> Axis:
    zero = [] if quantity.is_share else [0]
    return quantity.axis(*map(quantity.of, tables), *zero)


def trend(lines: dict[str, pl.DataFrame], quantities: list[Quantity], name: str, caption: str) -> Picture:
    """A panel for each quantity. Each line's table has a `period`, and an empty row where one has no posts."""
    tables = list(lines.values())
    keys = [Key(short(label, LONGEST_NAME), pen) for label, pen in zip(lines, LINES, strict=False)]
    chart = Chart(TREND_HEIGHT + EACH_TREND_HEIGHT * len(quantities), keys if len(keys) > 1 else ())
    dates = np.array([day for table in tables for day in table["period"]], "datetime64[D]")
    panels = chart.stacked(date_axis(dates), [_trend_axis(quantity, tables) for quantity in quantities])
    for panel, quantity in zip(panels, quantities, strict=True):
        if not quantity.is_share:
            panel.horizontal_zero()
        drawn = [
            (table, pen, days_of(table["period"].to_numpy()), quantity.of(table))
            for table, pen in zip(tables, LINES, strict=False)
        ]
        for _, pen, days, (_, lows, highs) in drawn:  # first, so that no band tints a line
            panel.band(days, lows, highs, pen.stroke)
        for table, pen, days, (values, _, _) in drawn:
            is_small = table["too_small"].fill_null(True).to_numpy()
            panel.line(days, values, pen)
            _dots(panel, days, values, is_small, pen.stroke, DOT if len(days) <= MOST_DOTS else TINY_DOT)
            chart.link(table["row"].to_list(), panel.places(days, values))
    return chart.picture(name, caption)


def _in_rows(labels: list[str], xs: Sequence[Axis], keys: Sequence[Key] = ()) -> tuple[Chart, list[Panel], Array]:
    """A chart with a row for each label, from the top; a panel for each x axis; and the rows' places."""
    chart = Chart(ROWS_MARGIN + ROW_HEIGHT * max(len(labels), FEWEST_ROWS), keys)
    rows = name_axis(labels, downward=True)
    panels = chart.side_by_side([(x, rows.unlabelled() if k else rows) for k, x in enumerate(xs)])
    return chart, panels, np.arange(len(labels))


def _names(column: pl.Series) -> list[str]:
    return [short(name, LONGEST_NAME) for name in column]


def _bars(panel: Panel, places: Array, starts: Array | float, ends: Array, chosen: Array, pen: Pen) -> None:
    panel.boxes(starts, np.where(chosen, ends, np.nan), places - HALF_BAR, places + HALF_BAR, pen)


def intervals(table: pl.DataFrame, quantities: list[Quantity], name: str, caption: str) -> Picture:
    """A dot and a line for each row, by its `name`."""
    steps = STEPS_ACROSS // len(quantities) + 1
    xs = [quantity.axis(quantity.of(table), 0, most_steps=steps) for quantity in quantities]
    chart, panels, places = _in_rows(_names(table["name"]), xs)
    for panel, quantity in zip(panels, quantities, strict=True):
        values, lows, highs = quantity.of(table)
        panel.vertical_zero()
        panel.across(places, lows, highs, Pen(quantity.colour))
        _dots(panel, values, places, table["too_small"].to_numpy(), quantity.colour, LARGE_DOT)
        chart.link(table["row"].to_list(), panel.places(values, places))
    return chart.picture(name, caption)


def word_shift(table: pl.DataFrame, first: str, second: str) -> Picture:
    """`table` has each group's rate, as `first` and `second`."""
    arrows = np.where(table["second"] > table["first"], " ↑", np.where(table["second"] < table["first"], " ↓", ""))
    labels = [short(word) + arrow for word, arrow in zip(table["word"], arrows, strict=True)]
    more, differently = table["used_more"].to_numpy(), table["used_differently"].to_numpy()
    stacked_on = np.where(more * differently > 0, more, 0)
    values, lows, highs = Quantity("contribution", "", "").of(table)

    lowers = Key("used more or less: lowers", Pen(fill=NEGATIVE_COLOUR, opacity=BAR_OPACITY), BLOCK_MARKER)
    raises = Key("used more or less: raises", Pen(fill=POSITIVE_COLOUR, opacity=BAR_OPACITY), BLOCK_MARKER)
    differs = Key("used differently", Pen(fill=PALE), BLOCK_MARKER)
    title = f"contribution to the mean score of {short(second)} less that of {short(first)}"
    x = number_axis(values, lows, highs, more, stacked_on + differently, 0, title=title, most_steps=STEPS_ACROSS)
    chart, (panel,), places = _in_rows(labels, [x], [lowers, raises, differs])
    _bars(panel, places, 0, more, more < 0, lowers.pen)
    _bars(panel, places, 0, more, more > 0, raises.pen)
    _bars(panel, places, stacked_on, stacked_on + differently, differently != 0, differs.pen)
    panel.vertical_zero(BARS_BASE)
    panel.across(places, lows, highs, INTERVAL)
    panel.dots(values, places, circle(DOT), Pen(fill=INK))
    chart.link(table["row"].to_list(), panel.places(values, places))
    caption = (
        f"The words that add most to the difference. ↑ marks one that {second} uses more than {first}. "
        "A dot is its whole contribution, with its 95% interval."
    )
    return chart.picture("word-shift", caption)


def ranked_targets(table: pl.DataFrame) -> Picture:
    values, lows, highs = Quantity("valence", "", "").of(table) * table["posts"].to_numpy()
    usual = values - table["feeling"].to_numpy()  # which only a one-sided dimension has
    values, lows, highs = values - usual, lows - usual, highs - usual
    title = "feeling: posts × mean valence" + ", above the usual" * (not np.allclose(usual, 0))
    x = number_axis(values, lows, highs, 0, title=title, most_steps=STEPS_ACROSS // 2 + 1)
    chart, (panel, said), places = _in_rows(_names(table["target"]), [x, hidden_axis(0, 1)])

    colours, is_small = np.where(values > 0, POSITIVE_COLOUR, NEGATIVE_COLOUR), table["too_small"].to_numpy()
    for colour in (POSITIVE_COLOUR, NEGATIVE_COLOUR):
        for chosen, pen in _hollow_if_small(is_small, colour):
            _bars(panel, places, 0, values, chosen & (colours == colour), pen._replace(opacity=BAR_OPACITY))
    panel.vertical_zero(BARS_BASE)
    panel.across(places, lows, highs, INTERVAL)
    chart.link(table["row"].to_list(), panel.places(values, places))

    words = pl.when(pl.col("feeling") > 0).then("positive_words").otherwise("negative_words").fill_null("")
    letters = int((said.right - said.left) / (ORDINARY * SAID_SIZE))
    for place, text, colour in zip(places, table.select(words).to_series(), colours, strict=True):
        said.text(short(text, letters), 0, place, colour, "start", SAID_SIZE)
    caption = (
        "The targets with 95% intervals, and the words most said of each. A hollow bar has too few posts or authors."
    )
    return chart.picture("targets", caption)
