"""Lay out a chart's legend, panels and axes, and write it as SVG.

These charts must show in a notebook, which runs no script. Those that a page draws on demand are in chart.js.
"""

import base64
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from connote.report.axes import Axis
from connote.report.lettering import FONT_SIZE, width_of
from connote.report.marks import GREY, INK, PAPER, QUIET, Panel, Pen, Shapes, Text, path_through
from connote.report.rendering import rendered
from connote.runtime.kernels import Array

# In points.
WIDTH, USUAL_HEIGHT = 520, 230
MARGIN, LINE_HEIGHT, TICK, LABEL_GAP = 8, 14, 3.5, 7
HEADING_SIZE = 10
KEY_WIDTH, KEY_GAP = 26, 14  # the room for a key's marker, and between keys
LINE_MARKER, BLOCK_MARKER = "m-9 0h18", "m-9 -3.5h18v7h-18z"
AXIS_LINE = Pen(GREY, 0.8)


class Spot(NamedTuple):
    """A point that can be clicked: its rows of the table, and its place in percent from the top left."""

    rows: Sequence[int]
    left: float
    top: float


class Picture(NamedTuple):
    name: str
    caption: str
    svg: str  # in base 64
    spots: Sequence[Spot] = ()


class Key(NamedTuple):
    """An item of a legend."""

    label: str
    pen: Pen
    marker: str = LINE_MARKER

    @property
    def width(self) -> float:
        return KEY_WIDTH + width_of(self.label) + KEY_GAP


def _legend_lines(keys: Sequence[Key]) -> list[list[Key]]:
    lines: list[list[Key]] = []
    for key in keys:
        if not lines or sum(each.width for each in lines[-1]) + key.width > WIDTH:
            lines.append([])
        lines[-1].append(key)
    return lines


def _room_left(y: Axis) -> float:
    labels = max(map(width_of, y.ticks.values()), default=0)
    return MARGIN + LINE_HEIGHT * bool(y.title) + labels + LABEL_GAP * bool(y.ticks)


def _room_beneath(x: Axis) -> float:
    return MARGIN + LINE_HEIGHT * (any(x.ticks.values()) + bool(x.title))


def _kept_inside(text: Text) -> Text:
    if text.anchor != "middle" or text.is_upright:
        return text
    half = min(width_of(text.words, text.size), WIDTH) / 2
    return text._replace(x=min(max(text.x, half), WIDTH - half))


class Chart:
    """`height` is that of the panels with their axes. A legend adds to it."""

    def __init__(self, height: float = USUAL_HEIGHT, keys: Sequence[Key] = ()) -> None:
        self._shapes: list[Shapes] = []
        self._texts: list[Text] = []
        self._panels: list[Panel] = []
        self._spots: list[Spot] = []
        self._top: float = MARGIN
        for line in _legend_lines(keys):
            self._add_legend_line(line)
        self._height = self._top + height

    def _add_legend_line(self, keys: list[Key]) -> None:
        left = (WIDTH + KEY_GAP - sum(key.width for key in keys)) / 2
        for key in keys:
            self._shapes.append(Shapes(key.pen, [path_through([(left + KEY_WIDTH / 2, self._top)]) + key.marker]))
            self._texts.append(Text(key.label, left + KEY_WIDTH, self._top, anchor="start"))
            left += key.width
        self._top += LINE_HEIGHT

    def _add_x_axis(self, panel: Panel) -> None:
        x, edge = panel.x, panel.bottom
        places = panel.places(list(x.ticks), panel.y.start)[:, 0]
        if x.is_ruled:
            ticks = (path_through([(place, edge), (place, edge + TICK)]) for place in places)
            self._shapes.append(Shapes(AXIS_LINE, [path_through([(panel.left, edge), (panel.right, edge)]), *ticks]))
        middle, colour = edge + LABEL_GAP + FONT_SIZE / 2, QUIET if x.is_ruled else INK
        self._texts += [Text(label, at, middle, colour) for label, at in zip(x.ticks.values(), places, strict=True)]
        self._texts.append(Text(x.title, (panel.left + panel.right) / 2, middle + LINE_HEIGHT))

    def _add_y_axis(self, panel: Panel) -> None:
        y, edge = panel.y, panel.left
        places = panel.places(panel.x.start, list(y.ticks))[:, 1]
        if y.is_ruled:
            ticks = (path_through([(edge - TICK, place), (edge, place)]) for place in places)
            self._shapes.append(Shapes(AXIS_LINE, [path_through([(edge, panel.top), (edge, panel.bottom)]), *ticks]))
        end, colour = edge - LABEL_GAP, QUIET if y.is_ruled else INK
        self._texts += [Text(label, end, at, colour, "end") for label, at in zip(y.ticks.values(), places, strict=True)]
        self._texts.append(
            Text(y.title, edge - _room_left(y) + MARGIN, (panel.top + panel.bottom) / 2, is_upright=True)
        )

    def _add(self, panel: Panel) -> Panel:
        self._add_x_axis(panel)
        self._add_y_axis(panel)
        self._panels.append(panel)
        return panel

    def side_by_side(self, axes: Sequence[tuple[Axis, Axis]], headings: Sequence[str] = ()) -> list[Panel]:
        """A panel for each x and y axis, all of one width."""
        width = (WIDTH - sum(_room_left(y) + MARGIN for _, y in axes)) / len(axes)
        top = self._top + LINE_HEIGHT * bool(headings)
        bottom = self._height - max(_room_beneath(x) for x, _ in axes)
        panels, left = [], 0.0
        for x, y in axes:
            left += _room_left(y)
            panels.append(self._add(Panel(x, y, left, top, left + width, bottom)))
            left += width + MARGIN
        for panel, heading in zip(panels, headings, strict=False):
            self._texts.append(Text(heading, panel.left + width / 2, self._top + TICK, size=HEADING_SIZE))
        return panels

    def stacked(self, x: Axis, ys: Sequence[Axis]) -> list[Panel]:
        """A panel for each y axis. The lowest has the labels of the x axis."""
        left = max(map(_room_left, ys))
        pitch = (self._height - self._top - _room_beneath(x) + LINE_HEIGHT) / len(ys)
        xs = [x.unlabelled()] * (len(ys) - 1) + [x]
        tops = self._top + pitch * np.arange(len(ys))
        return [
            self._add(Panel(across, y, left, top, WIDTH - MARGIN, top + pitch - LINE_HEIGHT))
            for across, y, top in zip(xs, ys, tops, strict=True)
        ]

    def link(self, rows: Sequence[int], places: Array) -> None:
        """Make each place that is known lead to its row of the table."""
        percents = (100 * places / (WIDTH, self._height)).round(2)
        self._spots += [
            Spot([row], *place.tolist()) for row, place in zip(rows, percents, strict=True) if np.isfinite(place).all()
        ]

    def picture(self, name: str, caption: str) -> Picture:
        shapes = self._shapes + [each for panel in self._panels for each in panel.shapes]
        texts = self._texts + [each for panel in self._panels for each in panel.texts]
        svg = rendered(
            "chart.svg",
            width=WIDTH,
            height=round(self._height, 1),
            paper=PAPER,
            shapes=[each for each in shapes if each.paths],
            texts=[_kept_inside(each) for each in texts if each.words],
        )
        return Picture(name, caption, base64.b64encode(svg.encode()).decode(), self._spots)
