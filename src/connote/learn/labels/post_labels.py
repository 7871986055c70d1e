"""A label for each post of a corpus, and where it came from."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TypeVar

import numpy as np
import polars as pl

from connote.corpus.corpus import Block, Corpus, Presence
from connote.learn.labels.origins import Origin
from connote.learn.labels.taught import TaughtLabels
from connote.learn.labels.transfer import TransferModel
from connote.poles import SENTIMENT, Classes
from connote.runtime.kernels import Array
from connote.runtime.runs import owners
from connote.runtime.threads import summed
from connote.schema import CLASSES, PLAIN_WORD, POLES, classes_of, label_of

Result = TypeVar("Result")
StoredPair = tuple[Mapping[str, Array], Mapping[str, Array]]  # a block, and its labels
FEWEST_OF_A_SIGN = 3
NEGLIGIBLE_SHARE = 0.01  # of the posts
# In a series, one of the user's labels counts as this many others. It counts more, the more they outnumber it.
LEAST_OWN_WEIGHT, MOST_OWN_WEIGHT = 2, 50


@dataclass(frozen=True)
class LabelledBlock:
    block: Block
    labels: Array  # from -1 to 1; 0 where the origin is NONE
    origins: Array
    emoticon_signs: Array  # by word id

    @classmethod
    def read(cls, pair: StoredPair, emoticon_signs: Array) -> "LabelledBlock":
        return cls(Block.read(pair[0]), pair[1]["labels"], pair[1]["origins"], emoticon_signs)

    def take(self, rows: Array) -> "LabelledBlock":
        return LabelledBlock(self.block.take(rows), self.labels[rows], self.origins[rows], self.emoticon_signs)

    def sampled(self, origins: Sequence[Origin], share: float) -> "LabelledBlock":
        """A share of the posts of these origins."""
        return self.take(np.flatnonzero(self.block.is_sampled(share) & np.isin(self.origins, origins)))

    def is_hidden(self) -> Array:
        """For each token, whether it gave its post its label, and so is no evidence of it."""
        is_by_emoticon = (self.origins == Origin.EMOTICONS)[owners(self.block.offsets)]
        return is_by_emoticon & (self.emoticon_signs[self.block.ids] != 0)

    def presence(self, items: Array, size: int) -> Presence:
        """As `Block.presence`, without the hidden tokens."""
        if (self.origins == Origin.EMOTICONS).any():
            items = np.where(self.is_hidden(), np.int32(-1), items)
        return self.block.presence(items, size)


def _sizes_of(pair: StoredPair, classes: Classes) -> tuple[Array, Array]:
    """One block's part of `Labels.counts` and of `Labels.tokens`."""
    block, stored = pair
    origins = stored["origins"]
    cells = origins * len(CLASSES) + classes_of(stored["labels"], classes)
    counts = np.bincount(cells, minlength=len(Origin) * len(CLASSES)).reshape(len(Origin), len(CLASSES))
    return counts, np.bincount(origins, block["posts"]["length"], len(Origin))


@dataclass(frozen=True)
class Labels:
    corpus: Corpus
    stored_blocks: list[Mapping[str, Array]]  # each with `labels` and `origins`
    emoticon_signs: Array
    transfer: TransferModel | None  # that gave the labels of the origin TRANSFER
    taught: TaughtLabels  # the probabilities behind those of the origin TEACHER
    classes: Classes = SENTIMENT

    def of_posts(self, block: Block, labels: Array, origin: Origin) -> "Labels":
        """Labels for a corpus of these posts alone."""
        stored = {"labels": labels, "origins": np.full(len(block), origin, np.uint8)}
        return replace(self, corpus=self.corpus.of_posts(block), stored_blocks=[stored])

    @property
    def _pairs(self) -> list[StoredPair]:
        return list(zip(self.corpus.stored_blocks, self.stored_blocks, strict=True))

    def blocks(self) -> Iterator[LabelledBlock]:
        return (LabelledBlock.read(pair, self.emoticon_signs) for pair in self._pairs)

    def map(self, function: Callable[[LabelledBlock], Result]) -> Iterator[Result]:
        signs = self.emoticon_signs
        return self.corpus.workers.map(lambda pair: function(LabelledBlock.read(pair, signs)), self._pairs)

    def without(self, rows_of: Callable[[LabelledBlock], Array]) -> "Labels":
        """Take the labels from the rows that the function picks in each block."""
        storage = self.corpus.workers.storage()

        def of_block(part: LabelledBlock) -> Mapping[str, Array]:
            rows, labels, origins = rows_of(part), part.labels.copy(), part.origins.copy()
            labels[rows], origins[rows] = 0, Origin.NONE
            return storage.put(labels=labels, origins=origins)

        return replace(self, stored_blocks=list(self.map(of_block)))

    @cached_property
    def _sizes(self) -> list[Array]:
        return summed(self.corpus.workers.map(partial(_sizes_of, classes=self.classes), self._pairs))

    @property
    def counts(self) -> Array:
        """Posts, by origin and class."""
        return self._sizes[0]

    @property
    def tokens(self) -> Array:
        """By origin."""
        return self._sizes[1]

    def posts(self, origin: Origin) -> int:
        return int(self.counts[origin].sum())

    def has_both_signs(self, origin: Origin, fewest: int = FEWEST_OF_A_SIGN) -> bool:
        """Without posts of both, a fit would learn that the missing sign never occurs."""
        return bool(self.counts[origin, POLES].min() >= fewest)

    @property
    def leak_seed_words(self) -> bool:
        """Whether a model that knows the seed's words labelled posts, so that no seed word can be held out."""
        is_informed = self.transfer is not None and self.transfer.knows_seed_words
        return is_informed and self.posts(Origin.TRANSFER) > NEGLIGIBLE_SHARE * self.corpus.size

    def sample(self, origins: Sequence[Origin], tokens: int) -> LabelledBlock:
        """The posts of these origins, or as many as hold about `tokens`."""
        share = tokens / max(1, self.tokens[list(origins)].sum())
        parts = list(self.map(lambda part: part.sampled(origins, share)))
        return LabelledBlock(
            block=Block.joined([part.block for part in parts]),
            labels=np.concatenate([part.labels for part in parts]),
            origins=np.concatenate([part.origins for part in parts]),
            emoticon_signs=self.emoticon_signs,
        )

    def thinned(self, origins: Sequence[Origin], tokens: int) -> "Labels":
        """With labels on only so many posts of each of these origins as hold about `tokens`."""
        shares = np.ones(len(Origin))
        shares[list(origins)] = tokens / np.maximum(self.tokens[list(origins)], 1)
        if shares.min() >= 1:
            return self
        return self.without(lambda part: np.flatnonzero(~part.block.is_sampled(shares[part.origins])))

    def weights(self) -> Array:
        """How much a post of each origin counts."""
        weights = np.ones(len(Origin), np.float32)
        weights[Origin.NONE] = 0
        if others := sum(map(self.posts, (Origin.TEACHER, Origin.EMOTICONS, Origin.TRANSFER))):
            outnumbered = others / max(1, self.posts(Origin.COLUMN))
            weights[Origin.COLUMN] = np.clip(LEAST_OWN_WEIGHT * np.sqrt(outnumbered), LEAST_OWN_WEIGHT, MOST_OWN_WEIGHT)
        return weights

    def labelling_emoticons(self) -> pl.DataFrame:
        """As seeds, with `word`, `label` and `score`."""
        is_used = (self.emoticon_signs != 0) & (self.posts(Origin.EMOTICONS) > 0)
        words, signs = self.corpus.vocabulary.words.filter(is_used), self.emoticon_signs[is_used]
        return pl.DataFrame({"word": words, "score": signs * PLAIN_WORD}).with_columns(label=label_of(pl.col("score")))

    def described(self) -> dict[str, dict[str, int]]:
        return described(self.counts, self.classes)


def described(counts: Array, classes: Classes) -> dict[str, dict[str, int]]:
    """`Labels.counts`, for a card or a summary."""
    used = (origin for origin in Origin if origin is not Origin.NONE and counts[origin].any())
    return {origin.title: {classes[k]: int(counts[origin, k]) for k in classes.of_posts} for origin in used}
