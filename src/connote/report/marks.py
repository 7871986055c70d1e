"""The lines, dots, bars and words in a chart's panel. Values that are missing leave no mark."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from connote.lexicon.explanation import NEGATIVE_COLOUR, POSITIVE_COLOUR
from connote.report.axes import Axis
from connote.report.lettering import FONT_SIZE, width_of
from connote.runtime.kernels import Array
from connote.schema import CLASSES

INK, QUIET, GREY, FAINT, PAPER = "#1b2029", "#5d646f", "#8a8f98", "#ccc", "white"
COLOURS = dict(zip(CLASSES, (NEGATIVE_COLOUR, GREY, POSITIVE_COLOUR), strict=True))
SOLID, DASHED, DASH_DOTTED, DOTTED = "none", "5 2.5", "8 2.5 1.5 2.5", "1.5 2.5"
BAND_OPACITY, LONE_BAND_WIDTH = 0.15, 4
LABEL_HEIGHT, LABEL_PADDING = 14, 2


class Pen(NamedTuple):
    stroke: str = "none"
    width: float = 1.4
    dashes: str = SOLID
    fill: str = "none"
    opacity: float = 1


ZERO_LINE = Pen(FAINT, 0.8)


class Shapes(NamedTuple):
    pen: Pen
    paths: list[str]  # in SVG's notation


class Text(NamedTuple):
    words: str
    x: float
    y: float  # of the letters' middle
    colour: str = INK
    anchor: str = "middle"
    size: float = FONT_SIZE
    is_upright: bool = False  # read from the bottom up


def path_through(places: ArrayLike) -> str:
    return "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in np.asarray(places).tolist())


def circle(radius: float) -> str:
    """Like all markers, a path that starts from its middle."""
    half = f"a{radius} {radius} 0 1 0"
    return f"m{-radius} 0{half} {2 * radius} 0{half} {-2 * radius} 0"


def _unbroken_runs(is_known: ArrayLike) -> list[Array]:
    known = np.flatnonzero(is_known)
    return np.split(known, np.flatnonzero(np.diff(known) > 1) + 1) if len(known) else []


@dataclass
class Panel:
    """Its edges are in points from the chart's top left. Its methods take values on its axes."""

    x: Axis
    y: Axis
    left: float
    top: float
    right: float
    bottom: float
    shapes: list[Shapes] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)

    def places(self, x: ArrayLike, y: ArrayLike) -> Array:
        """A row for each point, with its distances from the chart's left and top."""
        across = self.left + self.x.share(x) * (self.right - self.left)
        down = self.bottom - self.y.share(y) * (self.bottom - self.top)
        return np.column_stack(np.broadcast_arrays(across, down))

    def _each(self, *corners: Array, pen: Pen, ending: str = "") -> None:
        """A path through the first row of each of the corners, another through the second, and so on."""
        outlines = np.stack(np.broadcast_arrays(*corners), axis=1)
        known = outlines[np.isfinite(outlines).all(axis=(1, 2))]
        self.shapes.append(Shapes(pen, [path_through(outline) + ending for outline in known]))

    def dots(self, x: ArrayLike, y: ArrayLike, marker: str, pen: Pen) -> None:
        self._each(self.places(x, y), pen=pen, ending=marker)

    def across(self, y: ArrayLike, starts: ArrayLike, ends: ArrayLike, pen: Pen) -> None:
        self._each(self.places(starts, y), self.places(ends, y), pen=pen)

    def upward(self, x: ArrayLike, starts: ArrayLike, ends: ArrayLike, pen: Pen) -> None:
        self._each(self.places(x, starts), self.places(x, ends), pen=pen)

    def horizontal_zero(self) -> None:
        self.across(0, self.x.start, self.x.end, ZERO_LINE)

    def vertical_zero(self, pen: Pen = ZERO_LINE) -> None:
        self.upward(0, self.y.start, self.y.end, pen)

    def boxes(self, left: ArrayLike, right: ArrayLike, bottom: ArrayLike, top: ArrayLike, pen: Pen) -> None:
        corners = ((left, bottom), (right, bottom), (right, top), (left, top))
        self._each(*(self.places(x, y) for x, y in corners), pen=pen, ending="z")

    def line(self, x: ArrayLike, y: ArrayLike, pen: Pen) -> None:
        places = self.places(x, y)
        runs = _unbroken_runs(np.isfinite(places).all(axis=1))
        self.shapes.append(Shapes(pen, [path_through(places[run]) for run in runs]))

    def band(self, x: Array, lows: Array, highs: Array, colour: str) -> None:
        for run in _unbroken_runs(np.isfinite(lows + highs)):
            outline = np.concatenate([self.places(x[run], lows[run]), self.places(x[run], highs[run])[::-1]])
            stroke = colour if len(run) == 1 else "none"  # a lone point's band has no area
            pen = Pen(stroke, LONE_BAND_WIDTH, fill=colour, opacity=BAND_OPACITY)
            self.shapes.append(Shapes(pen, [path_through(outline)]))

    def text(
        self, words: str, x: float, y: float, colour: str, anchor: str = "middle", size: float = FONT_SIZE
    ) -> None:
        ((across, down),) = self.places(x, y)
        self.texts.append(Text(words, across, down, colour, anchor, size))

    def label(self, words: str, x: float, y: float, colour: str) -> None:
        """Words that hide the lines behind them, and stay within the panel."""
        ((across, down),) = self.places(x, y)
        half = width_of(words) / 2 + LABEL_PADDING
        across = min(max(across, self.left + half), self.right - half)
        backing = path_through([(across - half, down), (across + half, down)])
        self.shapes.append(Shapes(Pen(PAPER, LABEL_HEIGHT), [backing]))
        self.texts.append(Text(words, across, down, colour))
