"""What a chart's axis spans, and where it has ticks."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from connote.runtime.kernels import Array

PADDING = 0.05  # of the data's span, at each end
SMALLEST_SPAN, SPAN_OF_ONE_VALUE = 1e-9, 0.1
ROUND_STEPS = (1, 2, 2.5, 5, 10, 20)
# By NumPy's unit of time, from the finest.
DATE_STEPS = {"D": (1, 2, 7, 14), "M": (1, 2, 3, 6), "Y": (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000)}
MOST_DATES = 8
EPOCH_YEAR = 1970  # NumPy's year 0
NAME_PADDING = 0.6  # of the distance between two names, at each end


class Axis(NamedTuple):
    start: float  # the value at the left, or at the bottom
    end: float
    ticks: dict[float, str]
    title: str = ""
    is_ruled: bool = True  # with a line and tick marks

    def share(self, values: ArrayLike) -> Array:
        """How far along it each value lies."""
        return (np.asarray(values, float) - self.start) / (self.end - self.start)

    def unlabelled(self) -> "Axis":
        """For a panel that shares it with another."""
        return self._replace(ticks=dict.fromkeys(self.ticks, ""), title="")


def hidden_axis(start: float, end: float) -> Axis:
    return Axis(start, end, {}, is_ruled=False)


def name_axis(names: Sequence[str], *, downward: bool = False) -> Axis:
    """The names stand at 0, 1, 2 and so on."""
    ends = (-NAME_PADDING, len(names) - 1 + NAME_PADDING)
    start, end = reversed(ends) if downward else ends
    return Axis(start, end, dict(enumerate(names)), is_ruled=False)


def _padded_range(values: Array) -> tuple[float, float]:
    known = values[np.isfinite(values)]
    low, high = (float(known.min()), float(known.max())) if len(known) else (0, 0)
    padding = PADDING * (high - low) if high - low > SMALLEST_SPAN else SPAN_OF_ONE_VALUE / 2
    return low - padding, high + padding


def number_axis(*values: ArrayLike, title: str = "", most_steps: int = 8, is_share: bool = False) -> Axis:
    """It holds all the values that are known, and has ticks at round numbers.

    >>> list(number_axis([-0.3, np.nan], 0.5, most_steps=5).ticks.values())
    ['−0.2', '0.0', '0.2', '0.4']
    """
    start, end = _padded_range(np.concatenate([[], *map(np.ravel, values)]))
    least_step = (end - start) / most_steps
    power = 10 ** np.floor(np.log10(least_step))
    step = next(each * power for each in ROUND_STEPS if each * power >= least_step)
    decimals = max(0, -int(Decimal(f"{step * 100 if is_share else step:g}").as_tuple().exponent))
    form = f"z,.{decimals}{'%' if is_share else 'f'}"
    ticks = np.arange(np.ceil(start / step), np.floor(end / step) + 1) * step
    return Axis(start, end, {tick: format(tick, form).replace("-", "−") for tick in ticks.tolist()}, title)


def days_of(dates: Array) -> Array:
    """Their values on a `date_axis`."""
    return dates.astype("datetime64[D]").astype(float)


def _date_ticks(dates: Array) -> tuple[str, list[date]]:
    """The finest that aren't too many, with their unit. Monthly figures get no ticks for days."""
    units = list(DATE_STEPS)
    finest = max(k for k, unit in enumerate(units) if (dates.astype(f"datetime64[{unit}]") == dates).all())
    for unit in units[finest:]:
        rounded = dates.astype(f"datetime64[{unit}]")
        periods = np.arange(rounded.min(), rounded.max() + 1)
        periods = periods[periods >= dates.min()]
        # Days count from the first, so that weekly figures stand on ticks. Others count from a round year.
        numbers = np.arange(len(periods)) if unit == "D" else periods.astype(int) + EPOCH_YEAR * (unit == "Y")
        for step in DATE_STEPS[unit]:
            if len(ticks := periods[numbers % step == 0]) <= MOST_DATES:
                return unit, ticks.tolist()
    return unit, []


def date_axis(dates: Array) -> Axis:
    """A year is written once.

    >>> list(date_axis(np.array(["2024-11-01", "2025-02-01"], "datetime64[D]")).ticks.values())
    ['Nov 2024', 'Dec', 'Jan 2025', 'Feb']
    """
    unit, ticks = _date_ticks(dates) if len(dates) else ("D", [])
    labels = []
    for before, tick in zip([None, *ticks], ticks, strict=False):
        within_year = {"D": f"{tick.day} {tick:%b}", "M": f"{tick:%b}", "Y": ""}[unit]
        is_new_year = before is None or before.year != tick.year
        labels.append(f"{within_year} {tick.year}".strip() if is_new_year else within_year)
    places = days_of(np.array(ticks, "datetime64[D]")).tolist()
    return Axis(*_padded_range(days_of(dates)), dict(zip(places, labels, strict=True)))
