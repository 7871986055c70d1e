"""Models that label posts: a lexicon, or the first paper's logistic regression on another corpus's words."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Protocol

import numpy as np
from scipy.sparse import csr_array

from connote.corpus.corpus import Block, Presence
from connote.corpus.vocabulary import RARE, Vocabulary
from connote.errors import ConnoteError
from connote.lexicon.scorer import Scorer
from connote.runtime.kernels import Array


class Prediction(NamedTuple):
    log_odds: Array  # of each post being positive
    contributions: Array  # what each token adds to them

    @property
    def labels(self) -> Array:
        return _soft_labels(self.log_odds)

    def labels_without_each(self, presence: Presence) -> Array:
        """For each word of each post, the label that the post would get without it.

        A word that the model knows would otherwise vote for itself.
        """
        is_counted = presence.places >= 0
        own = np.bincount(presence.places[is_counted], self.contributions[is_counted], len(presence.items))
        return _soft_labels(self.log_odds[presence.posts] - own)


def _soft_labels(log_odds: Array) -> Array:
    """P(positive) - P(negative)."""
    return np.tanh(log_odds.astype(np.float32) / 2)


class TransferModel(Protocol):
    knows_seed_words: ClassVar[bool]

    def predict(self, block: Block) -> Prediction: ...


@dataclass(frozen=True)
class LexiconTransfer:
    """A post's score serves as its log odds."""

    scorer: Scorer
    vocabulary: Vocabulary
    knows_seed_words: ClassVar[bool] = True

    def predict(self, block: Block) -> Prediction:
        matches, of_matches, totals = block.scored(self.scorer, self.vocabulary)
        of_tokens = np.zeros(len(block.tokens), np.float32)
        of_tokens[matches.starts] = of_matches
        for step in range(1, matches.lengths.max(initial=0)):  # each word of a phrase answers for all of it
            starts = matches.starts[matches.lengths > step]
            of_tokens[starts + step] = of_tokens[starts]
        # Where a one-sided dimension's words are missing, so is the dimension.
        threshold = totals["band"] if self.scorer.classes.is_one_sided else 0
        return Prediction(totals["score"] - threshold, of_tokens)


@dataclass(frozen=True)
class UnigramTransfer:
    weights: Array  # by word id
    bias: float
    knows_seed_words: ClassVar[bool] = False

    def predict(self, block: Block) -> Prediction:
        places = block.presence(block.ids, len(self.weights)).places
        contributions = self.weights[block.ids] / np.bincount(places)[places]  # a word counts once in a post
        return Prediction(np.add.reduceat(contributions, block.offsets[:-1]) + self.bias, contributions)


def unigram_transfer(posts: Presence, labels: Array, source: Vocabulary, target: Vocabulary) -> UnigramTransfer:
    """L2 logistic regression with C = 1 on which words of `source` the posts hold, for posts in `target`'s ids."""
    from sklearn.linear_model import LogisticRegression

    if not ((labels > 0).any() and (labels < 0).any()):
        raise ConnoteError("--transfer-from needs labelled posts of both poles; for sentiment, emoticons will do")
    shape, polar = (len(labels), len(source)), np.flatnonzero(labels != 0)
    matrix = csr_array((np.ones(len(posts.items)), posts.items, posts.offsets.astype(np.int32)), shape)
    model = LogisticRegression(C=1, max_iter=300, class_weight="balanced").fit(matrix[polar], labels[polar] > 0)
    ids = source.ids_of(target.words)
    return UnigramTransfer(np.where(ids > RARE, model.coef_[0][ids], 0).astype(np.float32), model.intercept_[0])
