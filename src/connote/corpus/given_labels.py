"""The labels that came with the posts. They are kept apart from the corpus, so that some can be held out."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from connote.corpus.corpus import Block, Corpus
from connote.runtime.kernels import Array

Result = TypeVar("Result")


class Examples(NamedTuple):
    """Posts and their labels, from -1 to 1 or NaN."""

    block: Block
    labels: Array

    @classmethod
    def joined(cls, parts: Iterable["Examples"]) -> "Examples":
        blocks, labels = zip(*parts, strict=True)
        return cls(Block.joined(blocks), np.concatenate(labels))

    def take(self, rows: Array) -> "Examples":
        return Examples(self.block.take(rows), self.labels[rows])


@dataclass(frozen=True)
class GivenLabels:
    corpus: Corpus
    stored_blocks: list[Mapping[str, Array]]  # each with `labels`

    def map(self, function: Callable[[Examples], Result], blocks: Sequence[int] | None = None) -> Iterator[Result]:
        """Over all the blocks, or those of these numbers."""
        pairs = list(zip(self.corpus.stored_blocks, self.stored_blocks, strict=True))
        pairs = pairs if blocks is None else [pairs[number] for number in blocks]
        return self.corpus.workers.map(lambda pair: function(Examples(Block.read(pair[0]), pair[1]["labels"])), pairs)

    @cached_property
    def counts(self) -> Array:
        """The labelled posts of each block."""
        counts = self.corpus.workers.map(lambda stored: (~np.isnan(stored["labels"])).sum(), self.stored_blocks)
        return np.array(list(counts))

    @property
    def count(self) -> int:
        return int(self.counts.sum())
