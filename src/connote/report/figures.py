"""The papers' figures for the user's own data, as SVG."""

from collections.abc import Iterator
from itertools import cycle
from typing import Any

import numpy as np
import polars as pl

from connote.learn.features.series import Series
from connote.learn.model import Diagnostics
from connote.lexicon.entries import first_of_each_pole, most_telling_first
from connote.lexicon.explanation import POSITIVE_COLOUR
from connote.report.axes import hidden_axis, name_axis, number_axis
from connote.report.details import entry_rows, strongest_edges
from connote.report.drawing import Chart, Key, Picture
from connote.report.lettering import short
from connote.report.marks import COLOURS, DASHED, DOTTED, INK, SOLID, Panel, Pen, circle
from connote.report.word_cloud import HALF_HEIGHT, HALF_WIDTH, laid_out
from connote.runtime.kernels import Array
from connote.schema import CLASSES, SIGN, classes_in

DOWN_TRIANGLE, UP_TRIANGLE = "m0 2.2l2.2 -4.4h-4.4z", "m0 -2.2l2.2 4.4h-4.4z"
MARKERS = dict(zip(CLASSES, (DOWN_TRIANGLE, circle(1.3), UP_TRIANGLE), strict=True))
ORIENTATIONS = ("SGD-SO", "PMI-SO")
OPACITY, GUIDE_COLOUR, OUTLINE = 0.6, "#aaa", Pen(INK, 0.8)
SCATTER_HEIGHT, CLOUDS_HEIGHT = 260, 238  # points
MOST_POINTS, CLOUD_WORDS = 500, 40
SERIES_LINES, SERIES_STEPS = 3, 4  # lines of each sign, and steps on the x axis
HALF_BOX, HALF_CAP = 0.18, 0.09  # of the distance between boxes
WHISKER_REACH = 1.5  # Tukey's, in lengths of the box
THINNEST_EDGE, THICKEST_EDGE = 0.5, 3
FIRST_ANGLE = 0.3  # so that no edge runs along its word
FEWEST_IN_BAND = 5  # words
LOWEST_CLAIM = 0.3  # the likeliest of three classes has more


def series_lines(series: Series, words: pl.DataFrame) -> Picture:
    """`words` has the `row` (a column of the series), `word` and `label` of the lines to draw."""
    keys = [
        Key(short(word), Pen(COLOURS[label], dashes=dashes))
        for (word, label), dashes in zip(words.select("word", "label").rows(), cycle((SOLID, DASHED, DOTTED)))
    ]
    posts = np.arange(1, series.points + 1) * series.window
    x = number_axis(posts, title="posts seen", most_steps=SERIES_STEPS)
    paths = [values[:, words["row"].to_numpy()].T for values in (series.sgd, series.pmi)]
    chart = Chart(keys=keys)
    panels = chart.side_by_side([(x, number_axis(lines, 0)) for lines in paths], ORIENTATIONS)
    for panel, lines in zip(panels, paths, strict=True):
        panel.horizontal_zero()
        for values, key in zip(lines, keys, strict=True):
            panel.line(posts, values, key.pen)
    return chart.picture("series", "How the orientation of the most telling words settled as posts came in.")


def _by_class(words: pl.DataFrame, most: int | None = None) -> list[Array]:
    return [words.filter(label=label)["row"].to_numpy()[:most] for label in CLASSES]


def scatter(series: Series, words: pl.DataFrame) -> Picture:
    keys = [Key(label, Pen(COLOURS[label], fill=COLOURS[label]), MARKERS[label]) for label in CLASSES]
    by_class = _by_class(words, MOST_POINTS)
    shown, pmi, sgd = np.concatenate(by_class), series.pmi[-1], series.sgd[-1]
    chart = Chart(SCATTER_HEIGHT, keys)
    (panel,) = chart.stacked(number_axis(pmi[shown], title="PMI-SO"), [number_axis(sgd[shown], title="SGD-SO")])
    for rows, key in zip(by_class, keys, strict=True):
        panel.dots(pmi[rows], sgd[rows], key.marker, Pen(fill=key.pen.fill, opacity=OPACITY))
    return chart.picture("pmi-against-sgd", "The two orientations of each class's commonest words.")


def five_numbers(values: Array) -> list[float]:
    """The lower whisker's end, the quartiles, and the upper whisker's end.

    >>> five_numbers(np.array([1.0, 2, 3, 4, 100]))
    [1.0, 2.0, 3.0, 4.0, 4.0]
    """
    if not len(values):
        return [np.nan] * 5
    low, median, high = np.percentile(values, (25, 50, 75)).tolist()
    reach = WHISKER_REACH * (high - low)
    near = values[(values >= low - reach) & (values <= high + reach)]
    return [float(near.min(initial=low)), low, median, high, float(near.max(initial=high))]


def _box(panel: Panel, place: int, numbers: list[float], colour: str) -> None:
    lowest, low, median, high, highest = numbers
    panel.upward(place, [lowest, high], [low, highest], OUTLINE)
    panel.across([lowest, highest], place - HALF_CAP, place + HALF_CAP, OUTLINE)
    panel.boxes(place - HALF_BOX, place + HALF_BOX, low, high, OUTLINE._replace(fill=colour, opacity=OPACITY))
    panel.across(median, place - HALF_BOX, place + HALF_BOX, Pen(INK))


def boxes(series: Series, words: pl.DataFrame) -> Picture:
    summaries = [[five_numbers(values[-1, rows]) for rows in _by_class(words)] for values in (series.sgd, series.pmi)]
    chart = Chart()
    panels = chart.side_by_side([(name_axis(CLASSES), number_axis(each)) for each in summaries], ORIENTATIONS)
    for panel, by_class in zip(panels, summaries, strict=True):
        for place, numbers in enumerate(by_class):
            _box(panel, place, numbers, COLOURS[CLASSES[place]])
    return chart.picture("box-plots", "Orientation by class. The less the boxes overlap, the more the labels say.")


def clouds(table: pl.DataFrame) -> Picture:
    chart, labels = Chart(CLOUDS_HEIGHT), ("positive", "negative")
    axes = hidden_axis(-HALF_WIDTH, HALF_WIDTH), hidden_axis(-HALF_HEIGHT, HALF_HEIGHT)
    odds = ((pl.col("positive") + 0.002) / (pl.col("negative") + 0.002)).log(2).abs()
    for panel, label in zip(chart.side_by_side([axes] * len(labels), labels), labels, strict=True):
        chosen = table.filter(label=label).with_columns(odds=odds).unique("word", keep="first", maintain_order=True)
        top = most_telling_first(chosen, pl.col("odds")).head(CLOUD_WORDS)
        top = top.sort("odds", descending=True, maintain_order=True)
        for word, size, (x, y) in laid_out(list(map(short, top["word"])), top["odds"].to_list()):
            panel.text(word, x, y, COLOURS[label], size=size)
    return chart.picture("word-clouds", "Learned words, sized by the log odds of positive against negative.")


def neighbours(graph: Any, words: pl.DataFrame, centres: list[int]) -> Picture:
    """`words` has the `word` and `label` of each of the graph's vertices."""
    chart, axes = Chart(), (hidden_axis(-1.4, 1.4), hidden_axis(-1.1, 1.1))  # around the unit circle
    for panel, centre in zip(chart.side_by_side([axes] * len(centres)), centres, strict=True):
        edges = strongest_edges(graph, centre)
        angles = np.linspace(0, 2 * np.pi, len(edges), endpoint=False) + FIRST_ANGLE
        for (_, weight), angle in zip(edges, angles, strict=True):
            width = THINNEST_EDGE + (THICKEST_EDGE - THINNEST_EDGE) * abs(weight) / (abs(edges[0][1]) or 1)
            pen = Pen(GUIDE_COLOUR, width, SOLID if weight > 0 else DASHED)
            panel.line([0, np.cos(angle)], [0, np.sin(angle)], pen)
        for vertex, x, y in [(centre, 0, 0), *zip((k for k, _ in edges), np.cos(angles), np.sin(angles), strict=True)]:
            word, label = words.select("word", "label").row(vertex)
            text = short(word) + {"positive": " +", "negative": " −"}.get(label, "")
            panel.label(text, x, y, COLOURS.get(label, INK))
    return chart.picture("neighbours", "Two words' strongest edges in the graph. A dashed edge is a negated one.")


def calibration(bands: list[dict[str, float]]) -> Picture:
    table = pl.DataFrame(bands).filter(pl.col("words") >= FEWEST_IN_BAND)
    claimed, right = table["confidence"].to_numpy(), table["accuracy"].to_numpy()
    chart, diagonal = Chart(), [LOWEST_CLAIM, 1]
    x = number_axis(claimed, diagonal, title="probability claimed")
    (panel,) = chart.stacked(x, [number_axis(right, diagonal, title="share that was right")])
    panel.line(diagonal, diagonal, Pen(GUIDE_COLOUR, dashes=DASHED))
    panel.line(claimed, right, Pen(POSITIVE_COLOUR))
    panel.dots(claimed, right, circle(3), Pen(fill=POSITIVE_COLOUR))
    return chart.picture("calibration", "Held-out seed words. On the dashed line, a probability means what it says.")


def _of_method(table: pl.DataFrame, diagnostics: Diagnostics) -> Iterator[Picture]:
    series, graph = diagnostics.series, diagnostics.graph
    # The method's words, each with its `row` among them and its entry's columns.
    rows = pl.DataFrame({"entry": entry_rows(diagnostics.words, table)}).with_row_index("row")
    words = rows.join(table.cast({"entry": pl.Int64}), on="entry", how="left", maintain_order="left")
    words = words.with_columns(diagnostics.words["word"])

    def most_telling(among: pl.DataFrame, count: int) -> pl.DataFrame:
        return first_of_each_pole(most_telling_first(among).unique("word", keep="first", maintain_order=True), count)

    if series is not None and series.points > 1:
        followed = words.head(series.word_count)
        yield series_lines(series, most_telling(followed, SERIES_LINES))
        yield scatter(series, followed)
        yield boxes(series, followed)
    if graph is not None and (centres := most_telling(words, 1)["row"].to_list()):
        yield neighbours(graph, words, centres)


def of_build(table: pl.DataFrame, diagnostics: Diagnostics, card: dict[str, Any] | None) -> list[Picture]:
    """All that there is the evidence for. `table` has each one's `entry`."""
    if card is None or not classes_in(table).is_sentiment:
        return []
    words, learned = card["quality"].get("words"), table.filter(SIGN != 0, source="learned")
    pictures = list(_of_method(table, diagnostics)) + ([clouds(learned)] if len(learned) else [])
    return pictures + ([calibration(words["reliability"])] if words else [])
