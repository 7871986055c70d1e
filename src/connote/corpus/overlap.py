"""A small sample of a corpus's post hashes, by which a card notices its own posts when they are used as a test."""

import base64
from functools import reduce
from typing import NamedTuple

import numpy as np
import polars as pl

from connote.corpus.given_labels import Examples, GivenLabels
from connote.corpus.shard import NO_WORDS, bare_hashes, hashed_posts, tokens_to_hash
from connote.runtime.kernels import Array
from connote.text.language import Language
from connote.text.tokenizer import Tokens

SKETCH_SIZE = 1000
FEWEST_SHARED, LEAST_SHARE = 3, 0.05  # fewer posts in common may be stock phrases
FEWEST_COMPARABLE = 10


def _shortened(words_hashes: Array) -> Array:
    """To the 48 bits that cards hold."""
    return (words_hashes[words_hashes != NO_WORDS] >> 8 & ((1 << 48) - 1)).astype("<u8")


def _smallest(hashes: Array) -> Array:
    ordered = np.sort(hashes)  # several times quicker than np.unique
    return ordered[np.diff(ordered, prepend=ordered[:1] + 1) != 0][:SKETCH_SIZE]


class Sketches(NamedTuple):
    """Bottom-k sketches: the smallest hashes of all posts, and the smallest bare ones of the labelled."""

    of_all: Array
    of_labelled: Array

    def joined(self, other: "Sketches") -> "Sketches":
        return Sketches(*(_smallest(np.concatenate(pair)) for pair in zip(self, other, strict=True)))

    def encoded(self) -> list[str]:
        """In base 64, for a card."""
        return sorted({base64.b64encode(sketch.tobytes()).decode() for sketch in self if len(sketch)})


def sketches(given: GivenLabels) -> Sketches:
    vocabulary = given.corpus.vocabulary

    def of_block(posts: Examples) -> Sketches:
        labelled = posts.block.take(np.flatnonzero(~np.isnan(posts.labels)))
        bare = bare_hashes(labelled.keyed(vocabulary))
        return Sketches(_smallest(_shortened(posts.block.words_hashes)), _smallest(_shortened(bare)))

    return reduce(Sketches.joined, given.map(of_block))


def _comparable(sketch: Array, hashes: Array) -> Array:
    return hashes[hashes <= sketch[-1]] if len(sketch) == SKETCH_SIZE else hashes


def _share(sketch: Array, hashes: Array) -> float:
    comparable = _comparable(sketch, hashes)
    found = int(np.isin(comparable, sketch).sum())
    return found / len(comparable) if found >= max(FEWEST_SHARED, LEAST_SHARE * len(comparable)) else 0.0


def _decoded(sketches: list[str]) -> list[Array]:
    return [np.frombuffer(base64.b64decode(sketch), "<u8") for sketch in sketches]


def _both_kinds(written: Tokens, words: Tokens) -> list[Array]:
    """A sketch doesn't say which kind of hash it holds."""
    return [np.unique(_shortened(hashes)) for hashes in (hashed_posts(written)["words_hash"], bare_hashes(words))]


def share_in(sketches: list[str], written: Tokens, words: Tokens) -> float:
    """The estimated share of these posts that were in the corpus; 0 where that may be chance."""
    kinds = _both_kinds(written, words)
    return max((_share(sketch, hashes) for sketch in _decoded(sketches) for hashes in kinds), default=0.0)


def _hashed_and_words(texts: pl.Series, language: Language) -> tuple[Tokens, Tokens]:
    text = language.analyse(language.tokenize(texts))
    return tokens_to_hash(texts, text.written, language), text.words


def share_of_texts(sketches: list[str], texts: pl.Series, language: Language) -> float:
    """The same for posts that are not yet tokenized."""
    return share_in(sketches, *_hashed_and_words(texts, language))


def may_have_learned(sketches: list[str], texts: pl.Series, language: Language) -> bool:
    """Whether the labels of these posts went into a build that had labels, or its sketch is too thin to tell."""
    if not sketches:
        return True
    # That of the labelled posts stands for the fewer: it is shorter, or reaches further.
    sketch = min(_decoded(sketches), key=lambda each: (len(each), -int(each[-1])))
    kinds = _both_kinds(*_hashed_and_words(texts, language))
    return any(
        _share(sketch, hashes) > 0 or len(_comparable(sketch, hashes)) < min(FEWEST_COMPARABLE, len(hashes))
        for hashes in kinds
    )
