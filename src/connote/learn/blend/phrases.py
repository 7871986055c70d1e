"""Find the phrases whose posts a fitted lexicon keeps getting wrong.

No word gets an entry for one of its tags. The tagger reads its neighbours, so a group's name could change the score.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from connote.corpus.corpus import Block
from connote.corpus.vocabulary import LARGEST_VOCABULARY, Vocabulary
from connote.learn.blend.likelihood import PostDerivatives
from connote.runtime.hashing import Index
from connote.runtime.kernels import Array
from connote.runtime.runs import owners
from connote.runtime.threads import together
from connote.schema import ANY
from connote.text import tokenizer as tok

ID_BITS = LARGEST_VOCABULARY.bit_length()  # a phrase's key is its words' ids, packed
FEWEST_POSTS = 4
NEW_ENTRY_DEVIATION = 0.35  # the prior's, for the score of an entry that is added here
LEAST_VARIANCE = 0.5  # as a share of the model's own; a few posts' errors can be small by chance
# A collocation has this share of its rarer word's tokens, and is this many times commoner than by chance.
COLLOCATION_SHARE, COLLOCATION_LIFT = 0.3, 10


class _Threshold(NamedTuple):
    """What a candidate must reach. Where there are more candidates, more would pass by chance."""

    z: float  # its posts' summed error, in standard errors
    step: float  # the change of score that would mend it


PAIR_THRESHOLD, TRIPLE_THRESHOLD = _Threshold(z=2.5, step=0.15), _Threshold(z=3.0, step=0.15)
MOST_PAIRS, MOST_TRIPLES = 8000, 2000


class _Candidates(NamedTuple):
    keys: Array
    directions: Array  # the sign of the change of score that their posts ask for; 0 for one to keep regardless


class _Grams(NamedTuple):
    """The places where phrases of one length occur."""

    length: int
    starts: Array  # tokens
    keys: Array

    def where(self, is_chosen: Array) -> "_Grams":
        return _Grams(self.length, self.starts[is_chosen], self.keys[is_chosen])

    def recurring(self) -> "_Grams":
        numbers = Index(self.keys).ids
        return self.where(np.bincount(numbers)[numbers] >= FEWEST_POSTS)


def _word_ids(keys: Array, from_end: int = 0) -> Array:
    return keys >> ID_BITS * from_end & ((1 << ID_BITS) - 1)


def _mispredicted(keys: Array, posts: Array, derivatives: PostDerivatives, threshold: _Threshold) -> _Candidates:
    """A score test. The keys whose `posts` err on one side by more than chance, the surest first."""
    index = Index(keys)
    counts = np.bincount(index.ids)
    gradient = np.bincount(index.ids, derivatives.gradients[posts])
    curvature = np.bincount(index.ids, derivatives.curvatures[posts])
    variance = np.maximum(np.bincount(index.ids, derivatives.gradients[posts] ** 2), LEAST_VARIANCE * curvature)
    z = np.abs(gradient) / np.sqrt(variance + 1e-9)
    newton_step = np.abs(gradient) / (curvature + NEW_ENTRY_DEVIATION**-2)
    passed = np.flatnonzero((counts >= FEWEST_POSTS) & (z >= threshold.z) & (newton_step >= threshold.step))
    passed = passed[np.argsort(-z[passed], kind="stable")]
    return _Candidates(keys[index.firsts[passed]], np.where(gradient[passed] < 0, 1, -1))


class PhraseFinder:
    """For one sample of posts. `shifters` are entries, and `is_learnable` says by word id what a new one may hold."""

    def __init__(self, block: Block, vocabulary: Vocabulary, shifters: pl.DataFrame, is_learnable: Array) -> None:
        self.block, self.vocabulary = block, vocabulary
        self.post_of_token = owners(block.offsets)
        self.word_counts = np.bincount(block.ids, minlength=len(self.vocabulary))
        # A phrase takes its words out of the rules, so it may hold no contrast, and may not end in a word that shifts.
        is_usable = is_learnable & (self.vocabulary.kinds == tok.WORD) & (self.word_counts >= FEWEST_POSTS)
        self.may_be_inside = is_usable & ~self.vocabulary.is_among(shifters.filter(shifter="contrast")["word"])
        shifts_next = self.vocabulary.is_among(shifters.drop_nulls("after_reach")["word"])
        self.may_be_last = self.may_be_inside & ~shifts_next

    def candidates(self, derivatives: PostDerivatives, moves: Array) -> pl.DataFrame:
        """The `word`, `pos` and `direction` of the entries worth adding.

        `moves` says, by word id, how far the fit that left these `derivatives` moved each word's score.
        """
        pairs = self._longer(self._single_words())
        searches = partial(self._pairs, pairs, derivatives, moves), partial(self._triples, pairs, derivatives)
        return pl.concat(together(*searches))

    def _single_words(self) -> _Grams:
        starts = np.flatnonzero(self.may_be_inside[self.block.ids]).astype(np.int32)
        return _Grams(1, starts, self.block.ids[starts].astype(np.int64))

    def _longer(self, grams: _Grams) -> _Grams:
        """Each with its next token, where that is a usable word in the same clause."""
        may_continue = (self.block.flags & tok.CLAUSE == 0) & self.may_be_inside[self.block.ids]
        grams = grams.where(np.append(may_continue, False)[grams.starts + grams.length])
        next_ids = self.block.ids[grams.starts + grams.length]
        return _Grams(grams.length + 1, grams.starts, grams.keys << ID_BITS | next_ids)

    def _with_valid_end(self, grams: _Grams) -> _Grams:
        return grams.where(self.may_be_last[_word_ids(grams.keys)])

    def _table(self, found: _Candidates, length: int) -> pl.DataFrame:
        parts = [self.vocabulary.words.gather(_word_ids(found.keys, k)) for k in reversed(range(length))]
        words = pl.select(pl.concat_str(map(pl.lit, parts), separator=" ")).to_series()
        return pl.DataFrame({"word": words, "direction": found.directions}).with_columns(pos=pl.lit(ANY))

    def _collocations(self, keys: Array, moves: Array) -> Array:
        """The collocations whose words the fit moved. "time" is then likely to have taken the credit for "on time"."""
        index = Index(keys)
        keys, counts = keys[index.firsts], np.bincount(index.ids)
        first, second = _word_ids(keys, 1), _word_ids(keys)
        first_count, second_count = self.word_counts[first], self.word_counts[second]
        is_collocation = counts >= np.maximum(
            2 * FEWEST_POSTS, COLLOCATION_SHARE * np.minimum(first_count, second_count)
        )
        is_collocation &= counts * self.word_counts.sum() >= COLLOCATION_LIFT * first_count * second_count
        return keys[is_collocation & (np.abs(moves[first] + moves[second]) >= NEW_ENTRY_DEVIATION)]

    def _pairs(self, pairs: _Grams, derivatives: PostDerivatives, moves: Array) -> pl.DataFrame:
        pairs = self._with_valid_end(pairs)
        collocations = self._collocations(pairs.keys, moves)
        wrong = _mispredicted(pairs.keys, self.post_of_token[pairs.starts], derivatives, PAIR_THRESHOLD)
        is_new = ~np.isin(wrong.keys, collocations)
        keys, directions = (
            np.append(collocations, wrong.keys[is_new]),
            np.append(np.zeros_like(collocations), wrong.directions[is_new]),
        )
        return self._table(_Candidates(keys, directions), pairs.length).head(MOST_PAIRS)

    def _triples(self, pairs: _Grams, derivatives: PostDerivatives) -> pl.DataFrame:
        triples = self._with_valid_end(
            self._longer(pairs.recurring())
        )  # only a pair that recurs can start one that does
        wrong = _mispredicted(triples.keys, self.post_of_token[triples.starts], derivatives, TRIPLE_THRESHOLD)
        return self._table(wrong, triples.length).head(MOST_TRIPLES)
