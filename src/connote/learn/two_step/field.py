"""The external field of section 5.1: how much more positive the posts with a word are than all."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl

from connote.corpus.corpus import Block
from connote.learn.labels.post_labels import LabelledBlock, Labels
from connote.learn.labels.votes import Voters
from connote.runtime.kernels import Array
from connote.runtime.runs import owners, positions_of
from connote.runtime.threads import summed


class Field(NamedTuple):
    strengths: Array  # by word
    posts: Array  # the weight of those behind each


class _Evidence(NamedTuple):
    """What a block's posts say of the words."""

    # For each use of a word:
    words: Array
    posts: Array
    signs: Array  # -1 if the post's label counts the other way
    # For each post:
    weights: Array
    weights_in_mean: Array


def _field(labels: Labels, size: int, evidence_in: Callable[[Block], _Evidence]) -> Field:
    origin_weights = labels.weights()

    def totals(part: LabelledBlock) -> tuple[Array, Array]:
        evidence, trust = evidence_in(part.block), origin_weights[part.origins].astype(np.float64)
        weights, in_mean = (trust * evidence.weights)[evidence.posts], trust * evidence.weights_in_mean
        by_use = weights, weights * evidence.signs, weights * evidence.signs * part.labels[evidence.posts]
        by_word = [np.bincount(evidence.words, values, size) for values in by_use]
        return np.array(by_word, np.float64), np.array([in_mean.sum(), (in_mean * part.labels).sum()])

    (posts, signed_posts, label_sums), (all_posts, label_sum) = summed(labels.map(totals))
    mean_label = label_sum / all_posts if all_posts else 0
    return Field((label_sums - mean_label * signed_posts) / np.where(posts > 0, posts, 1), posts)


def literal_field(labels: Labels, ids: Array) -> Field:
    """The paper's h(i) = E(c | w) - E(c), for the words `ids`."""
    rows = positions_of(ids, len(labels.corpus.vocabulary))

    def evidence_in(block: Block) -> _Evidence:
        presence, ones = block.presence(rows[block.ids], len(ids)), np.ones(len(block))
        return _Evidence(presence.items, presence.posts, np.ones(len(presence.items)), ones, ones)

    return _field(labels, len(ids), evidence_in)


def adjusted_field(labels: Labels, ids: Array) -> Field:
    """The same, but a negated word counts the other way, and a long post says less of each of its words.

    E(c) is then the mean over tokens. Over posts, every word would lean the way that long posts do.
    """
    corpus = labels.corpus
    words = pl.DataFrame({"word": corpus.vocabulary.words.gather(ids), "label": "positive"})
    voters, mean_length = Voters(words, corpus.language), labels.tokens.sum() / corpus.size
    rows = voters.words.replace_strict(words["word"], range(len(ids)), default=-1).to_numpy()

    def evidence_in(block: Block) -> _Evidence:
        matches, weights = block.matches(voters.matcher, corpus.vocabulary), np.sqrt(mean_length / block.lengths)
        matched_words = rows[matches.entries]
        is_counted = matches.records["is_first"] & (matched_words >= 0)
        return _Evidence(
            words=matched_words[is_counted],
            posts=owners(matches.offsets)[is_counted],
            signs=voters.votes(matches)[is_counted],
            weights=weights,
            weights_in_mean=weights * block.lengths,
        )

    return _field(labels, len(ids), evidence_in)
