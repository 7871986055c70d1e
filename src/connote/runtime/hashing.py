"""Hashes, open-addressed tables of them, and sieves.

A lexicon's tables are filled by NumPy, all keys at once, so that nothing need be compiled to load one.
"""

from typing import Any

import numpy as np

from connote.runtime.kernels import Array, inlined, kernel_sized_by, unsigned

SCRAMBLE = 0x2545F4914F6CDD1D  # a product with this has high bits that look random


@inlined
def mix(state: Any, value: Any) -> Any:
    """Fold a value into a 64-bit hash. The result is never 0, which marks an empty slot."""
    mixed = (np.uint64(state) ^ np.uint64(value)) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(0x632BE59BD9B4E019)
    return np.int64(mixed ^ (np.uint64(mixed) >> np.uint64(29))) | (1 << 62)


@inlined
def _home_of(key: Any, mask: int) -> Any:
    """The first slot to try."""
    return ((key ^ key >> 31) * SCRAMBLE >> 32) & mask  # keys such as packed ids would crowd together


@inlined
def slot_of(slots: Array, key: int) -> int:
    """Where a key is in an open-addressed table, or else the empty slot where it belongs."""
    mask = unsigned(len(slots) - 1)
    slot = _home_of(key, mask)
    # One test and not two, since a key is as likely to be there as not.
    while min(np.uint64(slots[slot] ^ key), np.uint64(slots[slot])):
        slot = (slot + 1) & mask
    return slot


def slots_for(keys: int) -> int:
    """The size of an open-addressed table that so many keys leave at most half full."""
    return 2 << keys.bit_length()


def _probed(table: Array, keys: Array, slots: Array) -> Array:
    """Move each of the `slots` on, until it holds its key or nothing."""
    rows, held = np.arange(len(keys)), table[slots]
    while len(rows := rows[(held != 0) & (held != keys[rows])]):
        slots[rows] = moved = (slots[rows] + 1) & (len(table) - 1)
        held = table[moved]
    return slots


def slots_of(table: Array, keys: Array) -> Array:
    """`slot_of` for many keys at once."""
    return _probed(table, keys, _home_of(keys, len(table) - 1))


def insert(table: Array, keys: Array) -> Array:
    """Put keys into a table, and return their slots. Of two that want one slot, the earlier gets it.

    >>> table = np.zeros(8, np.int64)
    >>> table[insert(table, np.array([7, 9, 7]))].tolist(), int(np.count_nonzero(table))
    ([7, 9, 7], 2)
    """
    slots = _home_of(keys, len(table) - 1)
    rows = np.arange(len(keys))[::-1]  # backwards, since the last write to a slot counts
    while len(rows):
        waiting = keys[rows]
        slots[rows] = found = _probed(table, waiting, slots[rows])
        table[found] = waiting
        rows = rows[table[found] != waiting]
    return slots


def numbered(keys: Array) -> tuple[Array, Array]:
    """A table of distinct keys, and by slot each one's position among them, or -1."""
    table = np.zeros(slots_for(len(keys)), np.int64)
    numbers = np.full(len(table), -1, np.int32)
    numbers[insert(table, keys)] = np.arange(len(keys))
    return table, numbers


@inlined
def _sieve_bit(sieve: Array, key: Any) -> tuple[Any, Any]:
    return key >> 11 & unsigned(len(sieve) - 1), key >> 8 & 7


def add_to_sieve(sieve: Array, keys: Array) -> None:
    """A sieve is a Bloom filter with one hash: bytes, as many as a power of two. It saves most look-ups that fail."""
    bits = np.zeros((len(sieve), 8), np.bool_)
    bits[_sieve_bit(sieve, keys)] = True
    sieve |= np.packbits(bits.ravel(), bitorder="little")


@inlined
def may_be_in(sieve: Array, key: int) -> bool:
    byte, bit = _sieve_bit(sieve, key)
    return sieve[byte] >> bit & 1 != 0


@kernel_sized_by("keys")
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


@kernel_sized_by("keys")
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
