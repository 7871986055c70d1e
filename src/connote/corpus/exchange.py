"""Send records to their partitions, so that each partition can be worked on alone: a shuffle, in bounded memory.

A sender stores its records once, grouped by where they go. If each had a piece for every partition, the pieces would
grow with the square of the corpus. So past FAN_OUT partitions, records go to a range of them first, and on from there.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

import numpy as np

from connote.corpus.spill import Spilled, Storage
from connote.corpus.workers import Threads
from connote.runtime.kernels import Array
from connote.runtime.runs import offsets_of, taken_runs

Item = TypeVar("Item")
FAN_OUT = 128
BYTES_AT_ONCE = 24 << 20
NO_TOKENS = np.empty(0, np.uint32)


class Parcel(NamedTuple):
    records: Array
    tokens: Array = NO_TOKENS  # if there are any, each record has a `length` of them


class Piece(NamedTuple):
    """The part of a sender's parcel that goes to one place."""

    arrays: Spilled
    first_partition: int  # of that place
    records: tuple[int, int]  # where they start and end
    tokens: tuple[int, int]
    size: int  # in bytes


def joined(pieces: Sequence[Piece]) -> Parcel:
    return Parcel(
        records=np.concatenate([piece.arrays.part("records", *piece.records) for piece in pieces]),
        tokens=np.concatenate([piece.arrays.part("tokens", *piece.tokens) for piece in pieces]),
    )


def in_batches(items: Iterable[Item], sizes: Iterable[int], least: int) -> Iterator[list[Item]]:
    """
    >>> list(in_batches("abcd", [1, 2, 5, 1], least=3))
    [['a', 'b'], ['c'], ['d']]
    """
    batch, total = [], 0
    for item, size in zip(items, sizes, strict=True):
        batch.append(item)
        total += size
        if total >= least:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


@dataclass(frozen=True)
class Exchange:
    partition_of: Callable[[Array], Array]  # each record's number
    width: int  # the partitions of one place
    workers: Threads
    storage: Storage

    @classmethod
    def among(cls, partitions: int, partition_of: Callable[[Array], Array], workers: Threads) -> "Exchange":
        width = 1
        while width * FAN_OUT < partitions:
            width *= FAN_OUT
        return cls(partition_of, width, workers, workers.storage())

    def send(self, parcel: Parcel) -> list[Piece]:
        """Any worker may call this."""
        places = self.partition_of(parcel.records) // self.width
        order = np.argsort((places % FAN_OUT).astype(np.uint16), kind="stable")  # a parcel's places are that close
        records, tokens = parcel.records.take(order), parcel.tokens
        token_offsets = np.zeros(len(records) + 1, np.int64)
        if len(tokens):
            token_offsets, tokens = taken_runs(tokens, offsets_of(parcel.records["length"]), order)
        arrays, places = self.storage.put(records=records, tokens=tokens), places[order]

        def piece(start: int, end: int) -> Piece:
            first, last = int(token_offsets[start]), int(token_offsets[end])
            size = (end - start) * records.itemsize + (last - first) * tokens.itemsize
            return Piece(arrays, int(places[start]) * self.width, (start, end), (first, last), size)

        edges = np.flatnonzero(np.diff(places, prepend=-1, append=-1)).tolist()
        return list(map(piece, edges[:-1], edges[1:]))

    def received(self, sent: Iterable[list[Piece]]) -> list[list[Piece]]:
        """The pieces of each partition that got any. Partitions, and their records' senders, are in order."""
        by_place = defaultdict(list)
        for piece in (piece for pieces in sent for piece in pieces):
            by_place[piece.first_partition].append(piece)
        places = [by_place[first] for first in sorted(by_place)]
        if self.width == 1:
            return places
        finer = replace(self, width=self.width // FAN_OUT, storage=self.workers.storage())
        batches = [each for place in places for each in in_batches(place, (p.size for p in place), BYTES_AT_ONCE)]
        return finer.received(self.workers.map(lambda batch: finer.send(joined(batch)), batches))


def by_hash(field: str, partitions: int) -> Callable[[Array], Array]:
    """As the `partition_of` records with a hash in this field."""
    return lambda records: (records[field] >> 16) % partitions
