"""Posts that repeat another's wording: adverts, bots' templates and near-duplicates.

An advert's footer under a new headline is no near-duplicate of the last one, yet it is no new opinion either.
"""

import numpy as np

from connote.corpus.corpus import SAMPLING, Block
from connote.corpus.near_duplicates import leaders_of
from connote.corpus.vocabulary import Vocabulary
from connote.lexicon.lookup import extended
from connote.lexicon.words import KeyedText
from connote.runtime.hashing import Index
from connote.runtime.kernels import Array, int64, kernel
from connote.runtime.runs import offsets_of, owners, sums_by_run
from connote.text import tokenizer as tok

RUN = 7  # words in a row; ordinary posts often share five
COPIED_SHARE = 0.3  # of a post's words that lie in runs which an earlier post has, from which it is a copy
ANY_NUMBER = 1  # a key: a template's numbers change from post to post


@kernel
def _run_keys(keys: Array, starts: Array, out: Array) -> None:
    for run in range(len(starts)):
        key = int64(0)
        for at in range(starts[run], starts[run] + RUN):
            key = extended(key, keys[at])
        out[run] = key


def _copied_shares(text: KeyedText) -> Array:
    """For each post, the share of its words that lie in a run which an earlier post has."""
    kinds = text.flags >> tok.KIND_SHIFT
    is_word = (kinds != tok.PUNCTUATION) & (kinds != tok.PLACEHOLDER)
    keys = np.where(kinds == tok.NUMBER, ANY_NUMBER, text.keys)[is_word]
    offsets = offsets_of(is_word)[text.offsets]
    posts = owners(offsets)

    starts = np.flatnonzero(np.arange(len(keys)) + RUN <= offsets[posts + 1])
    _run_keys(keys, starts, run_keys := np.empty(len(starts), np.int64))
    index = Index(run_keys | 1)  # an Index takes no 0
    copied = starts[posts[starts[index.firsts[index.ids]]] < posts[starts]]
    is_copied = np.zeros(len(keys), bool)
    for step in range(RUN):
        is_copied[copied + step] = True
    return sums_by_run(is_copied, offsets) / np.maximum(np.diff(offsets), 1)


def originals(block: Block, vocabulary: Vocabulary) -> Array:
    """The rows that stay when each campaign counts once. Hashes choose the one, so its date is any of its copies'."""
    order = np.argsort(SAMPLING.fractions(block.words_hashes), kind="stable")
    rows = order[_copied_shares(block.take(order).keyed(vocabulary)) < COPIED_SHARE]
    return np.sort(rows[np.unique(leaders_of(block.take(rows).keyed(vocabulary)))])
