"""What all figures share: their style, and their way into a page as SVG."""

import base64
import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import matplotlib
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure

from connote.lexicon.explanation import NEGATIVE_COLOUR, POSITIVE_COLOUR
from connote.schema import CLASSES

COLOURS = dict(zip(CLASSES, (NEGATIVE_COLOUR, "#8a8f98", POSITIVE_COLOUR), strict=True))
STYLE: Any = {
    "svg.fonttype": "none",  # the browser has the fonts for emoji and other scripts
    "svg.hashsalt": "connote",
    "text.parse_math": False,  # $AAPL is no formula
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.edgecolor": "#8a8f98",
    "xtick.color": "#5d646f",
    "ytick.color": "#5d646f",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}
LONGEST_LABEL = 24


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


@contextmanager
def styled() -> Iterator[None]:
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        yield


def canvas(columns: int = 1, rows: int = 1, height: float = 3.2, **shared: Any) -> tuple[Figure, Any]:
    figure = Figure((7.2, height), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **shared).ravel()


def picture_of(figure: Figure, name: str, caption: str) -> Picture:
    figure.savefig(svg := io.BytesIO(), format="svg", metadata={"Date": None, "Creator": None})
    return Picture(name, caption, base64.b64encode(svg.getvalue()).decode())


def short(word: str, longest: int = LONGEST_LABEL) -> str:
    plain = "".join(c for c in word if c >= " " and c not in "\ufffe\uffff")
    return plain if len(plain) <= longest else plain[: longest - 1] + "…"


def date_axis(panel: Any, most_ticks: int) -> None:
    panel.xaxis.set_major_locator(ticks := AutoDateLocator(minticks=2, maxticks=most_ticks))
    panel.xaxis.set_major_formatter(ConciseDateFormatter(ticks))
