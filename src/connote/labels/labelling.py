"""Give each post the best label that it can have."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from connote.corpus.labels import CLASSES, classes_of
from connote.errors import ConnoteError
from connote.labels.emoticons import emoticon_labels, signs_of
from connote.labels.transfer import Teacher, soft_labels
from connote.runtime.kernels import Array, owners
from connote.runtime.threads import parallel
from connote.store.corpus import Block, Corpus, joined
from connote.store.shelf import Record, Shelf

Result = TypeVar("Result")
ORIGINS = ("none", "column", "emoticons", "transfer")
NONE, COLUMN, EMOTICONS, TRANSFER = range(4)
FEWEST_OF_A_SIGN = 3
REMEDIES = {
    "column": "no post has a label; name the column with --label-column, or use --labels auto",
    "emoticons": "no post has an emoticon or emoji of clear sign; use --labels auto",
    "transfer": "no post got a label from the model; lower --threshold, or pass --transfer-from",
    "auto": "no post has a label or a clear emoticon; name --label-column, or pass --transfer-from",
}


@dataclass(frozen=True)
class Labelled:
    block: Block
    labels: Array  # from -1 to 1; 0 where the origin is NONE
    origins: Array
    signs: Array  # of each word as a labelling emoticon

    def take(self, chosen: Array) -> "Labelled":
        return Labelled(self.block.take(chosen), self.labels[chosen], self.origins[chosen], self.signs)

    def drawn(self, origins: tuple[int, ...], share: float) -> "Labelled":
        """A share of the posts of these origins. Their hashes choose them, so more posts don't change the choice."""
        lucky = (self.block.posts["gist"] >> 24 & 0xFFFFFF) < share * 0x1000000
        return self.take(np.flatnonzero(lucky & np.isin(self.origins, origins)))

    def held_out(self, share: float) -> Array:
        """The user's labelled posts that are kept back to measure a build."""
        return (self.origins == COLUMN) & ((self.block.posts["gist"] & 0xFFFF) < share * 0x10000)

    def hidden(self) -> Array:
        """The tokens that gave their post its label, and so are no evidence of it."""
        return (self.signs[self.block.ids] != 0) & (self.origins == EMOTICONS)[owners(self.block.offsets)]

    def visible(self, items: Array) -> Array:
        return np.where(self.hidden(), np.int32(-1), items) if (self.origins == EMOTICONS).any() else items


class Labelling:
    def __init__(
        self,
        corpus: Corpus,
        mode: str,
        teacher: Teacher | None,
        threshold: float | None = None,
        *,
        own_labels: bool = True,
    ) -> None:
        self.own_labels = own_labels
        self.corpus, self.mode, self.teacher, self.threshold = corpus, mode, teacher, threshold
        self.signs = signs_of(corpus.vocabulary)
        self._shelf = Shelf()
        self.counts = np.zeros((len(ORIGINS), len(CLASSES)), np.int64)
        self.tokens = np.zeros(len(ORIGINS))
        self._records = []
        for record, counts, tokens in corpus.map(self._label):
            self._records.append(record)
            self.counts += counts.reshape(self.counts.shape)
            self.tokens += tokens

    def _label(self, block: Block) -> tuple[Record, Array, Array]:
        labels, origins = np.zeros(len(block), np.float32), np.zeros(len(block), np.uint8)
        sources = {
            COLUMN: lambda: block.posts["label"] if self.own_labels else np.full(len(block), np.nan),
            EMOTICONS: lambda: emoticon_labels(block, self.signs),
            TRANSFER: lambda: self._transferred(block),
        }
        for origin, source in sources.items():
            if self.mode in ("auto", ORIGINS[origin]) and not origins.all():
                offered = source()
                taken = (origins == NONE) & ~np.isnan(offered)
                labels[taken], origins[taken] = offered[taken], origin
        counts = np.bincount(origins * len(CLASSES) + classes_of(labels), minlength=self.counts.size)
        tokens = np.bincount(origins, block.posts["length"], len(ORIGINS))
        return self._shelf.put(labels=labels, origins=origins), counts, tokens

    def _transferred(self, block: Block) -> Array:
        if self.teacher is None:
            return np.full(len(block), np.nan)
        labels = soft_labels(self.teacher(block).log_odds)
        if self.threshold is None:
            return labels
        return np.where(((1 + np.abs(labels)) / 2 >= self.threshold) & (labels != 0), np.sign(labels), np.nan)

    def posts(self, origin: int) -> int:
        return int(self.counts[origin].sum())

    @property
    def own_labels_teach(self) -> bool:
        """Without posts of both signs, a fit would learn that the missing sign never occurs."""
        return bool(self.counts[COLUMN, ::2].min() >= FEWEST_OF_A_SIGN)

    def check(self) -> None:
        """Refuse labels that can teach nothing."""
        if self.posts(NONE) == self.corpus.size:
            raise ConnoteError(REMEDIES[self.mode])
        for counts in (self.counts[COLUMN], self.counts[COLUMN:TRANSFER].sum(0)):
            if np.count_nonzero(counts) == 1 and counts.sum() == self.counts[COLUMN:].sum():
                raise ConnoteError(
                    f"every labelled post is {CLASSES[counts.argmax()]}, so no word can be told from another; "
                    "add posts of the other classes, or use --labels transfer"
                )

    def parts(self) -> Iterator[Labelled]:
        for block, record in zip(self.corpus.blocks(), self._records, strict=True):
            yield Labelled(block, record["labels"], record["origins"], self.signs)

    def map(self, function: Callable[[Labelled], Result]) -> Iterator[Result]:
        return parallel(function, self.parts())

    def sample(self, origins: tuple[int, ...], tokens: int) -> Labelled:
        """The posts of these origins, or as many as hold about `tokens`."""
        share = tokens / max(1, self.tokens[list(origins)].sum())
        parts = list(self.map(lambda part: part.drawn(origins, share)))
        labels, found = (np.concatenate([getattr(part, name) for part in parts]) for name in ("labels", "origins"))
        return Labelled(joined([part.block for part in parts]), labels, found, self.signs)

    def weights(self) -> Array:
        """How much a post of each origin counts. The user's labels count more, the more they are outnumbered."""
        others = self.posts(EMOTICONS) + self.posts(TRANSFER)
        own = np.clip(2 * np.sqrt(others / max(1, self.posts(COLUMN))), 2, 50) if others else 1
        return np.array([0, own, 1, 1], np.float32)

    def described(self) -> dict[str, dict[str, int]]:
        counts = {ORIGINS[k]: dict(zip(CLASSES, self.counts[k].tolist(), strict=True)) for k in range(COLUMN, 4)}
        return {origin: classes for origin, classes in counts.items() if any(classes.values())}
