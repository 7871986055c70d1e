"""What the transfer model makes of the rest of each word's posts, among those that nobody labelled."""

import numpy as np

from connote.corpus.corpus import Block
from connote.learn.labels.origins import Origin
from connote.learn.labels.post_labels import LabelledBlock, Labels
from connote.runtime.kernels import Array
from connote.runtime.runs import positions_of
from connote.runtime.threads import summed

CONTEXT_LEAN = 0  # the column of the result that has a sign
SENTIMENT_TOKENS = 12_000_000  # a sample of this size serves
PRIOR_POSTS = 20  # of average sentiment, that every word starts with
SHORT_POST = 20  # tokens; a longer post counts for less, or a word would take on the mood of every review it is in


def post_weights(block: Block) -> Array:
    return np.minimum(1, SHORT_POST / block.lengths)


def context_sentiment(labels: Labels, ids: Array) -> Array:
    """For each of the words `ids`: how much more positive, and how much more polar, it is than other words'."""
    transfer, size = labels.transfer, len(ids)
    if transfer is None or not labels.posts(Origin.TRANSFER):
        return np.zeros((size, 2), np.float32)
    rows, share = positions_of(ids, len(labels.corpus.vocabulary)), SENTIMENT_TOKENS / labels.tokens[Origin.TRANSFER]

    def sums(part: LabelledBlock) -> list[Array]:
        block = part.sampled([Origin.TRANSFER], share).block
        presence = block.presence(rows[block.ids], size)
        weights = post_weights(block)[presence.posts]
        of_rest = transfer.predict(block).labels_without_each(presence)
        each = weights, weights * of_rest, weights * np.abs(of_rest)
        return [np.bincount(presence.items, values, size) for values in each]

    posts, leans, intensities = summed(labels.map(sums))

    def above_average(totals: Array) -> Array:
        average = totals.sum() / max(1, posts.sum())
        return (totals - average * posts) / (posts + PRIOR_POSTS)

    return np.stack([above_average(leans), above_average(intensities)], 1).astype(np.float32)
