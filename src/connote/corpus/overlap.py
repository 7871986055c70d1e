"""A small sample of a corpus's post hashes, by which a card notices its own posts when they are used as a test."""

import base64

import numpy as np

from connote.corpus.given_labels import GivenLabels
from connote.corpus.shard import NO_WORDS
from connote.runtime.kernels import Array

SKETCH_SIZE = 1000
FEWEST_SHARED, LEAST_SHARE = 3, 0.05  # fewer posts in common may be stock phrases


def _shortened(words_hashes: Array) -> Array:
    """To the 48 bits that cards hold."""
    return (words_hashes[words_hashes != NO_WORDS] >> 8 & ((1 << 48) - 1)).astype("<u8")


def _smallest(hashes: Array) -> Array:
    enough = 4 * SKETCH_SIZE  # which leaves room for repeats, and spares a full sort
    return np.unique(np.partition(hashes, enough)[:enough] if len(hashes) > enough else hashes)[:SKETCH_SIZE]


def sketches(given: GivenLabels) -> list[str]:
    """Bottom-k sketches in base 64: the smallest hashes of all posts, and of the labelled ones."""
    of_all = of_labelled = np.empty(0, "<u8")
    for posts, labels in zip(given.corpus.posts(), given.labels(), strict=True):
        hashes = posts["words_hash"]
        of_all = _smallest(np.concatenate([of_all, _shortened(hashes)]))
        of_labelled = _smallest(np.concatenate([of_labelled, _shortened(hashes[~np.isnan(labels)])]))
    return sorted({base64.b64encode(sketch.tobytes()).decode() for sketch in (of_all, of_labelled) if len(sketch)})


def share_in(sketches: list[str], words_hashes: Array) -> float:
    """The estimated share of these posts that were in the corpus; 0 where that may be chance."""
    hashes, shares = np.unique(_shortened(words_hashes)), [0.0]
    for sketch in (np.frombuffer(base64.b64decode(text), "<u8") for text in sketches):
        comparable = hashes[hashes <= sketch[-1]] if len(sketch) == SKETCH_SIZE else hashes
        found = int(np.isin(comparable, sketch).sum())
        if found >= FEWEST_SHARED and found >= LEAST_SHARE * len(comparable):
            shares.append(found / len(comparable))
    return max(shares)
