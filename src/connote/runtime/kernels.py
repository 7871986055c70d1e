"""How hot loops are compiled, and the hash table that they share."""

import sys
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.core import event
from numba.extending import register_jitable
from numpy.typing import NDArray

Array = NDArray[Any]
SCRAMBLE = 0x2545F4914F6CDD1D  # a product with this has high bits that look random


def _has_cache_folder() -> bool:
    """Numba tries NUMBA_CACHE_DIR, the package and the home folder. A container may let it write to none."""
    try:
        numba.njit(_has_cache_folder, cache=True)
    except RuntimeError:
        return False
    return True


OPTIONS: dict[str, Any] = {
    "cache": _has_cache_folder(),
    "nogil": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "_nrt": False,
}
# Numba compiles a kernel again for each literal that it is called with. Cast to this, a literal is just a number.
int64: Any = np.int64


class _Announcer(event.Listener):
    """The first run is slow, and should say why."""

    announced = False

    def on_start(self, happening: Any) -> None:
        if not self.announced and happening.data["dispatcher"].py_func.__module__.startswith("connote"):
            self.announced = True
            again = "once only" if OPTIONS["cache"] else "on every run until NUMBA_CACHE_DIR names a writable folder"
            print(f"connote: compiling for this machine, {again}; this takes up to 30 s", file=sys.stderr)

    def on_end(self, happening: Any) -> None:
        pass


event.register("numba:compile", _Announcer())


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a loop that fills arrays which its caller allocates.

    Without Numba's allocator there is no reference counting, which otherwise dominates small calls.
    """
    return numba.njit(function, **OPTIONS)


def inlined(function: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel that runs for every character or token. Passing it arrays would cost more than its work."""
    return numba.njit(function, forceinline=True, **OPTIONS)


def formula(function: Callable[..., Any]) -> Callable[..., Any]:
    """Plain Python when it is called from Python, where it may take arrays, and inlined when a kernel calls it."""
    options = {name: value for name, value in OPTIONS.items() if name != "cache"}
    return register_jitable(forceinline=True, **options)(function)


@inlined
def unsigned(position: int) -> int:
    """The same number. The compiler then knows that it is not negative, and skips that test at each use as an index."""
    return position & ((1 << 62) - 1)


@inlined
def mix(state: int, value: int) -> Any:
    """Fold a value into a 64-bit hash. The result is never 0, which marks an empty slot."""
    mixed = (np.uint64(state) ^ np.uint64(value)) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(0x632BE59BD9B4E019)
    return np.int64(mixed ^ (mixed >> np.uint64(29))) | (1 << 62)


@inlined
def slot_of(slots: Array, key: int) -> int:
    """Where a key is in an open-addressed table, or else the empty slot where it belongs."""
    mask = unsigned(len(slots) - 1)
    slot = ((key ^ key >> 31) * SCRAMBLE >> 32) & mask  # keys such as packed ids would crowd together
    # One test and not two, since a key is as likely to be there as not.
    while min(np.uint64(slots[slot] ^ key), np.uint64(slots[slot])):
        slot = (slot + 1) & mask
    return slot


def slots_for(keys: int) -> int:
    """The size of an open-addressed table that so many keys leave at most half full."""
    return 2 << keys.bit_length()


@inlined
def _sieve_bit(sieve: Array, key: int) -> tuple[int, int]:
    return key >> 11 & unsigned(len(sieve) - 1), 1 << (key >> 8 & 7)


@inlined
def add_to_sieve(sieve: Array, key: int) -> None:
    """A sieve is a Bloom filter with one hash: bytes, as many as a power of two. It saves most look-ups that fail."""
    byte, mask = _sieve_bit(sieve, key)
    sieve[byte] |= mask


@inlined
def may_be_in(sieve: Array, key: int) -> bool:
    byte, mask = _sieve_bit(sieve, key)
    return sieve[byte] & mask != 0


@kernel
def _number(keys: Array, slots: Array, numbers: Array, ids: Array, firsts: Array, start: int, count: int) -> Any:
    for k in range(start, len(keys)):
        slot = slot_of(slots, keys[k])
        if slots[slot] == 0:
            if 2 * count >= len(slots):
                return k, count
            slots[slot], numbers[slot], firsts[count] = keys[k], count, k
            count += 1
        ids[k] = numbers[slot]
    return len(keys), count


@kernel
def _find(keys: Array, slots: Array, numbers: Array, ids: Array) -> None:
    for k in range(len(keys)):
        ids[k] = numbers[slot_of(slots, keys[k])]


class Index:
    """Numbers the distinct keys in the order of their first appearance. No key may be 0.

    >>> index = Index(np.array([7, 9, 7]))
    >>> index.ids.tolist(), index.firsts.tolist(), index.find(np.array([9, 8])).tolist()
    ([0, 1, 0], [0, 1], [1, -1])
    """

    def __init__(self, keys: Array) -> None:
        self.ids = np.empty(len(keys), np.int32)
        firsts = np.empty(len(keys), np.int64)
        size, done, count = min(1 << 17, 4 << len(keys).bit_length()), 0, 0
        while True:
            self.slots, self.numbers = np.zeros(size, np.int64), np.full(size, -1, np.int32)
            spare = np.empty(count, np.int64)
            _number(keys[firsts[:count]], self.slots, self.numbers, np.empty(count, np.int32), spare, 0, 0)
            done, count = _number(keys, self.slots, self.numbers, self.ids, firsts, done, count)
            if done == len(keys):
                break
            size *= 4
        self.firsts = firsts[:count]

    def find(self, keys: Array) -> Array:
        """Each key's number, or -1."""
        ids = np.empty(len(keys), np.int32)
        _find(keys, self.slots, self.numbers, ids)
        return ids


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
