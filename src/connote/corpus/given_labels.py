"""The labels that came with the posts. They are kept apart from the corpus, so that some can be held out."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from connote.corpus.corpus import Block, Corpus
from connote.runtime.kernels import Array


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

    def labels(self) -> Iterator[Array]:
        return (stored["labels"] for stored in self.stored_blocks)

    def examples(self) -> Iterator[Examples]:
        return map(Examples, self.corpus.blocks(), self.labels())

    @cached_property
    def count(self) -> int:
        return sum(int(np.count_nonzero(~np.isnan(labels))) for labels in self.labels())
