"""The papers' figures for the user's own data, as SVG."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from connote.learn.features.series import Series
from connote.learn.model import Diagnostics
from connote.lexicon.entries import first_of_each_pole, most_telling_first
from connote.lexicon.explanation import POSITIVE_COLOUR
from connote.report.details import entry_rows, strongest_edges
from connote.report.drawing import COLOURS, Picture, canvas, picture_of, short, styled
from connote.report.word_cloud import HALF_HEIGHT, HALF_WIDTH, laid_out
from connote.runtime.kernels import Array
from connote.schema import CLASSES, SIGN, classes_in

MARKERS = dict(zip(CLASSES, "v.^", strict=True))
MOST_POINTS, CLOUD_WORDS = 500, 40
SERIES_LINES = 3  # of each sign


def series_lines(series: Series, words: pl.DataFrame) -> Picture:
    """`words` has the `row` (a column of the series), `word` and `label` of the lines to draw."""
    figure, axes = canvas(2)
    posts = np.arange(1, series.points + 1) * series.window
    for panel, values, title in zip(axes, (series.sgd, series.pmi), ("SGD-SO", "PMI-SO"), strict=True):
        for k, (row, word, label) in enumerate(words.select("row", "word", "label").rows()):
            panel.plot(posts, values[:, row], ["-", "--", ":"][k % 3], color=COLOURS[label], label=" " + short(word))
        panel.axhline(0, color="#ccc", linewidth=0.8, zorder=0)
        panel.set(title=title, xlabel="posts seen")
        panel.locator_params(axis="x", nbins=4)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside right center")
    return picture_of(figure, "series", "How the orientation of the most telling words settled as posts came in.")


def _by_class(words: pl.DataFrame, most: int | None = None) -> Iterator[tuple[str, Array]]:
    return ((label, words.filter(label=label)["row"].to_numpy()[:most]) for label in CLASSES)


def scatter(series: Series, words: pl.DataFrame) -> Picture:
    figure, (panel,) = canvas(height=3.8)
    for label, rows in _by_class(words, MOST_POINTS):
        style = {"marker": MARKERS[label], "color": COLOURS[label], "alpha": 0.55, "markersize": 4, "linestyle": ""}
        panel.plot(series.pmi[-1, rows], series.sgd[-1, rows], label=label, markeredgewidth=0, **style)
    panel.set(xlabel="PMI-SO", ylabel="SGD-SO")
    panel.legend(markerscale=2)
    return picture_of(figure, "pmi-against-sgd", "The two orientations of each class's commonest words.")


def boxes(series: Series, words: pl.DataFrame) -> Picture:
    figure, axes = canvas(2)
    for panel, values, title in zip(axes, (series.sgd, series.pmi), ("SGD-SO", "PMI-SO"), strict=True):
        data = [values[-1, rows] for _, rows in _by_class(words)]
        drawn = panel.boxplot(
            data, tick_labels=CLASSES, showfliers=False, patch_artist=True, medianprops={"color": "k"}
        )
        for box, colour in zip(drawn["boxes"], COLOURS.values(), strict=True):
            box.set(facecolor=colour, alpha=0.6)
        panel.set_title(title)
    return picture_of(figure, "box-plots", "Orientation by class. The less the boxes overlap, the more the labels say.")


def clouds(table: pl.DataFrame) -> Picture:
    figure, axes = canvas(2, height=3.4)
    odds = ((pl.col("positive") + 0.002) / (pl.col("negative") + 0.002)).log(2).abs()
    for panel, label in zip(axes, ("positive", "negative"), strict=True):
        chosen = table.filter(label=label).with_columns(odds=odds).unique("word", keep="first", maintain_order=True)
        top = most_telling_first(chosen, pl.col("odds")).head(CLOUD_WORDS)
        top = top.sort("odds", descending=True, maintain_order=True)
        for word, size, (x, y) in laid_out(list(map(short, top["word"])), top["odds"].to_list()):
            panel.text(x, y, word, size=size, color=COLOURS[label], ha="center", va="center")
        panel.set(xlim=(-HALF_WIDTH, HALF_WIDTH), ylim=(-HALF_HEIGHT, HALF_HEIGHT), title=label)
        panel.axis("off")
    return picture_of(figure, "word-clouds", "Learned words, sized by the log odds of positive against negative.")


def neighbours(graph: Any, words: pl.DataFrame, centres: list[int]) -> Picture:
    """`words` has the `word` and `label` of each of the graph's vertices."""
    figure, axes = canvas(len(centres))
    for panel, centre in zip(axes, centres, strict=True):
        edges = strongest_edges(graph, centre)
        angles = np.linspace(0, 2 * np.pi, len(edges), endpoint=False) + 0.3
        for (_, weight), angle in zip(edges, angles, strict=True):
            width = 0.5 + 2.5 * abs(weight) / (abs(edges[0][1]) or 1)
            panel.plot(
                [0, np.cos(angle)], [0, np.sin(angle)], "-" if weight > 0 else "--", color="#aaa", linewidth=width
            )
        for vertex, x, y in [(centre, 0, 0), *zip((k for k, _ in edges), np.cos(angles), np.sin(angles), strict=True)]:
            word, label = words.select("word", "label").row(vertex)
            text = short(word) + {"positive": " +", "negative": " −"}.get(label, "")
            panel.text(x, y, text, color=COLOURS.get(label, "k"), ha="center", va="center", backgroundcolor="white")
        panel.set(xlim=(-1.5, 1.5), ylim=(-1.2, 1.2))
        panel.axis("off")
    return picture_of(figure, "neighbours", "Two words' strongest edges in the graph. A dashed edge is a negated one.")


def calibration(bands: list[dict[str, float]]) -> Picture:
    figure, (panel,) = canvas()
    table = pl.DataFrame(bands).filter(pl.col("words") >= 5)
    panel.plot([0.3, 1], [0.3, 1], "--", color="#aaa")
    panel.plot(table["confidence"], table["accuracy"], "o-", color=POSITIVE_COLOUR)
    panel.set(xlabel="probability claimed", ylabel="share that was right")
    return picture_of(
        figure, "calibration", "Held-out seed words. On the dashed line, a probability means what it says."
    )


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
    with styled():
        pictures = list(_of_method(table, diagnostics)) + ([clouds(learned)] if len(learned) else [])
        return pictures + ([calibration(words["reliability"])] if words else [])
