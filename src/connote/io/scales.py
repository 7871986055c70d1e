"""The scale that a column of ratings is on. No stray value may decide it."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from connote.errors import ConnoteError
from connote.io.labels import Ends, example_for, option_for
from connote.io.tally import Tally
from connote.poles import Classes
from connote.runtime.kernels import Array

KEPT_AT_EACH_END = 12
RARE_SHARE, LONE_AMONG = 0.02, 10
FEWEST_FOR_OWN_SCALE = 200
# Given the lowest and highest rating: their scale, if they show one.
FitScale = Callable[[float, float], Ends | None]


def usual_scale(low: float, high: float) -> Ends | None:
    """The scale of posts' ratings."""
    if -10 <= low < 0 and high <= 10 and not (low == -1 and high > 1):  # there -1 may mean "unknown"
        reach = math.ceil(max(-low, high))
        return -reach, reach
    if low >= 0 and high <= 1:
        return 0, 1
    if low == 0 and high == 4:
        return 0, 4
    if (low >= 0.5 and 4 < high <= 5) or low == high == 4:
        return 1, 5
    if low >= 0 and 8 < high <= 10:
        return 1, 10
    return None


@dataclass
class Scale:
    """The ratings seen: how many in all, and how often each of the lowest and highest."""

    values: Counter[float] = field(default_factory=Counter)
    count: int = 0

    def see(self, ratings: Array) -> None:
        seen = ratings[~np.isnan(ratings)]
        values, counts = np.unique(seen, return_counts=True)
        self.add(Scale(Counter(dict(zip(values.tolist(), counts.tolist(), strict=True))), len(seen)))

    def add(self, other: "Scale") -> None:
        both = self.values + other.values
        ordered = sorted(both)
        self.values = Counter(
            {value: both[value] for value in ordered[:KEPT_AT_EACH_END] + ordered[-KEPT_AT_EACH_END:]}
        )
        self.count += other.count

    def _are_stray(self, outer: list[float], rest: list[float], fit: FitScale) -> bool:
        """Whether the scale depends on these values, though they are rare or lie far from the rest."""
        narrow, wide = fit(rest[0], rest[-1]), fit(min(self.values), max(self.values))
        if len(rest) < 2 or narrow == wide:
            return False
        ratings = sum(self.values[value] for value in outer)
        gap = max(outer[0] - rest[-1], rest[0] - outer[-1])
        is_far = gap > max(1, (rest[-1] - rest[0]) / 2)
        is_apart = narrow is not None and is_far and ratings < self.count / 3
        if narrow is None:
            is_rare = ratings <= RARE_SHARE / 2 * self.count
        else:
            is_rare = ratings <= RARE_SHARE * self.count or (ratings == 1 and self.count >= LONE_AMONG)
        # The extremes of a continuous measure are always rare, and matter only if they move its middle.
        is_extreme = len(self.values) >= KEPT_AT_EACH_END and (
            narrow is None or wide is None or sum(narrow) == sum(wide)
        )
        return is_apart or (is_rare and not is_extreme)

    def strays(self, fit: FitScale) -> list[float]:
        """
        >>> Scale(Counter({1: 9, 3: 4, 5: 20, 9: 2}), 35).strays(usual_scale)
        [9]
        """
        ordered = sorted(self.values)
        for size in range(1, min(len(ordered), KEPT_AT_EACH_END)):
            for outer, rest in ((ordered[-size:], ordered[:-size]), (ordered[:size], ordered[size:])):
                if self._are_stray(outer, rest, fit):
                    return outer
        return []

    def ends(self, source: str, classes: Classes) -> Ends:
        low, high = min(self.values), max(self.values)
        if strays := self.strays(usual_scale):
            rest = sorted(self.values.keys() - strays)
            skip = option_for(",".join(f"{value:g}=skip" for value in strays))
            raise ConnoteError(
                f"{source}: the labels run from {rest[0]:g} to {rest[-1]:g}, but for {_listed(strays)}; leave that out "
                f"with {skip}, or state the scale, as in {option_for(f'{low:g}..{high:g}')}"
            )
        if ends := usual_scale(low, high):
            return ends
        raise ConnoteError(
            f"{source}: the labels {_listed(sorted(self.values))} could mean several things; say what, "
            + example_for(classes)
        )


def _listed(values: list[float]) -> str:
    shown = [f"{value:g}" for value in values]
    return ", ".join([*shown[:4], "...", *shown[-4:]] if len(shown) > 11 else shown)


def settle(scales: dict[str, Scale], tally: Tally, classes: Classes, earlier: Scale | None = None) -> dict[str, Ends]:
    """Each source's scale. A source too small or uniform to show its own takes that of all together."""
    pooled = Scale()
    for scale in (*scales.values(), earlier or Scale()):
        pooled.add(scale)
    ends = {
        source: (scale if len(scale.values) > 1 and scale.count >= FEWEST_FOR_OWN_SCALE else pooled).ends(
            source, classes
        )
        for source, scale in scales.items()
        if scale.count
    }
    tally.used("scale", *(f"{low:g} to {high:g}" for low, high in ends.values()))
    return ends
