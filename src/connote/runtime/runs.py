"""Runs of items that lie end to end in one flat array, as the tokens of posts do."""

import numpy as np

from connote.runtime.kernels import Array, kernel, unsigned


def offsets_of(lengths: Array) -> Array:
    """Where each of several runs starts, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def runs(offsets: Array, chosen: Array) -> tuple[Array, Array]:
    """The offsets of the chosen runs once put side by side, and the old positions of their items."""
    lengths = offsets[chosen + 1] - offsets[chosen]
    new = offsets_of(lengths)
    positions = np.repeat(offsets[chosen] - new[:-1], lengths)
    positions += np.arange(new[-1])
    return new, positions


@kernel
def _copy_runs(items: Array, offsets: Array, chosen: Array, new_offsets: Array, out: Array) -> None:
    for place in range(len(chosen)):
        source, target = unsigned(offsets[chosen[place]]), unsigned(new_offsets[place])
        for at in range(new_offsets[place + 1] - target):
            out[target + at] = items[source + at]


def taken_runs(items: Array, offsets: Array, chosen: Array) -> tuple[Array, Array]:
    """As `runs`, but with the items in place of their positions, which for a corpus take too much time and memory."""
    new = offsets_of(offsets[chosen + 1] - offsets[chosen])
    _copy_runs(items, offsets, np.ascontiguousarray(chosen, np.int64), new, out := np.empty(new[-1], items.dtype))
    return new, out


def owners(offsets: Array) -> Array:
    """The run that each item belongs to."""
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))


def sums_by_run(values: Array, offsets: Array) -> Array:
    """
    >>> sums_by_run(np.array([1, 2, 4]), np.array([0, 2, 2, 3])).tolist()
    [3.0, 0.0, 4.0]
    """
    return np.bincount(owners(offsets), values, len(offsets) - 1).astype(np.float64)


def positions_of(chosen: Array, size: int) -> Array:
    """For each number under `size`, its position among the chosen, or -1."""
    positions = np.full(size, -1, np.int32)
    positions[chosen] = np.arange(len(chosen))
    return positions
