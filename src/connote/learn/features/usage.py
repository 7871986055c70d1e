"""Where words stand in their sentences. Opinion words follow "not" and "very", end clauses, and have no capital."""

from typing import NamedTuple

import numpy as np

from connote.corpus.corpus import Block, Corpus
from connote.metrics import relative_ranks
from connote.runtime.kernels import Array
from connote.text import tokenizer as tok

SMOOTHING = 10  # tokens of average behaviour that every word starts with


class Usage(NamedTuple):
    """Counts of tokens, by word id."""

    inside_sentence: Array
    capitalised: Array  # of those
    after_negator: Array
    after_intensifier: Array  # or softener
    ending_clause: Array


def usage_in(corpus: Corpus) -> Usage:
    shifters = corpus.language.shifters
    is_negator = corpus.vocabulary.is_among(shifters.negators)
    is_intensifier = corpus.vocabulary.is_among(shifters.intensifiers + shifters.softeners)

    def counted(block: Block) -> Array:
        inside_sentence, inside_clause = block.flags & tok.SENTENCE == 0, block.flags & tok.CLAUSE == 0
        previous_ids = np.roll(block.ids, 1)
        is_word = block.flags >> tok.KIND_SHIFT == tok.WORD
        masks = Usage(
            inside_sentence=inside_sentence,
            capitalised=inside_sentence & (block.flags & (tok.CAPITAL | tok.SHOUTED) == tok.CAPITAL),
            after_negator=inside_clause & is_negator[previous_ids],
            after_intensifier=inside_clause & is_intensifier[previous_ids],
            ending_clause=~np.roll(inside_clause & is_word, -1),
        )
        return np.stack([np.bincount(block.ids[mask], minlength=len(is_negator)) for mask in masks])

    return Usage(*corpus.total(counted))


def usage_features(corpus: Corpus, ids: Array) -> dict[str, Array]:
    """For the words `ids`, each from 0 to 1. Shares become ranks among them, which mean the same in any corpus."""
    usage, tokens = usage_in(corpus), corpus.counts.tokens[ids]

    def rank_of_share(counts: Array) -> Array:
        average = counts[ids].sum() / tokens.sum()
        return relative_ranks((counts[ids] + SMOOTHING * average) / (tokens + SMOOTHING))

    return {
        "capitalised": usage.capitalised[ids] / (usage.inside_sentence[ids] + 1),
        "after negator": rank_of_share(usage.after_negator),
        "after intensifier": rank_of_share(usage.after_intensifier),
        "ends a clause": rank_of_share(usage.ending_clause),
    }
