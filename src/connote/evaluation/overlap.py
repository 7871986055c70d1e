"""A small sample of a corpus's post hashes, by which a card notices its own posts when they are used as a test."""

import base64

import numpy as np

from connote.runtime.kernels import Array
from connote.store.corpus import Corpus

SKETCH_SIZE = 1000
FEWEST_SHARED, SHARE = 3, 0.05


def _short(gists: Array) -> Array:
    return (gists[gists != 0] >> 8 & 0xFFFFFFFFFFFF).astype("<u8")


def _smallest(hashes: Array) -> Array:
    return np.unique(
        np.partition(hashes, 4 * SKETCH_SIZE)[: 4 * SKETCH_SIZE] if len(hashes) > 4 * SKETCH_SIZE else hashes
    )[:SKETCH_SIZE]


def sketches(corpus: Corpus) -> list[str]:
    """The smallest hashes of all posts, and of the labelled ones."""
    every = labelled = np.empty(0, "<u8")
    for record in corpus.records:
        posts = record["posts"]
        every = _smallest(np.concatenate([every, _short(posts["gist"])]))
        labelled = _smallest(np.concatenate([labelled, _short(posts["gist"][~np.isnan(posts["label"])])]))
    return sorted({base64.b64encode(sketch.tobytes()).decode() for sketch in (every, labelled) if len(sketch)})


def shared(encoded: list[str], gists: Array) -> float:
    """The estimated share of these posts that were in the corpus; 0 where that may be chance."""
    hashes, shares = np.unique(_short(gists)), [0.0]
    for sketch in (np.frombuffer(base64.b64decode(text), "<u8") for text in encoded):
        comparable = hashes[hashes <= sketch[-1]] if len(sketch) == SKETCH_SIZE else hashes
        found = int(np.isin(comparable, sketch).sum())
        if found >= FEWEST_SHARED and found >= SHARE * len(comparable):
            shares.append(found / len(comparable))
    return max(shares)
