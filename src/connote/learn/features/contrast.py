"""The features by which Chetviorkin and Loukachevitch 2014 (4.1) tell opinion words from others, and a few more."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from connote.corpus.corpus import Block, Corpus
from connote.learn.features.usage import usage_features
from connote.metrics import relative_ranks
from connote.runtime.kernels import Array
from connote.runtime.runs import owners
from connote.runtime.threads import summed
from connote.text import tokenizer as tok
from connote.text.tags import TAGS

LONG_TEXT = 80  # tokens; nearly every text of more holds some polar word
PAPER_FEATURES = (
    "adjective",
    "noun",
    "ambiguous",
    "prefix",
    "capitalised",
    "after negator",
    "after intensifier",
    "tfidf rich/contrast",
    "weirdness rich/contrast",
    "tfidf rich/general",
    "weirdness rich/general",
    "tfidf contrast/general",
    "weirdness contrast/general",
    "log weirdness rich/contrast",
)
CONTRAST_FEATURES = (*PAPER_FEATURES, "verb", "adverb", "interjection", "frequency", "ends a clause")


@dataclass(frozen=True)
class Frequencies:
    """How often some words occur in a collection."""

    tokens: Array
    texts: Array
    all_tokens: int
    all_texts: int

    def __add__(self, other: "Frequencies") -> "Frequencies":
        totals = self.all_tokens + other.all_tokens, self.all_texts + other.all_texts
        return Frequencies(self.tokens + other.tokens, self.texts + other.texts, *totals)

    def of(self, ids: Array) -> "Frequencies":
        """-1 is a word that never occurs."""
        return Frequencies(self.tokens[ids] * (ids >= 0), self.texts[ids] * (ids >= 0), self.all_tokens, self.all_texts)


class Collections(NamedTuple):
    """The same words' frequencies in the paper's three collections."""

    rich: Frequencies  # in opinion
    contrast: Frequencies  # of the same domain, and poor in opinion
    general: Frequencies


def frequencies_in(corpus: Corpus) -> Frequencies:
    tokens = corpus.counts.tokens
    return Frequencies(tokens, corpus.counts.posts, int(tokens.sum()), corpus.size)


def _texts_of(block: Block) -> Block:
    """A long post's sentences count as texts of their own. Only the result's tokens and offsets mean anything."""
    is_in_long_post = (block.lengths > LONG_TEXT)[owners(block.offsets)]
    is_start = is_in_long_post & (block.flags & tok.SENTENCE != 0)
    is_start[block.offsets[:-1]] = True
    return replace(block, offsets=np.append(np.flatnonzero(is_start), len(is_start)))


def split_frequencies(corpus: Corpus, is_subjective: Array) -> tuple[Frequencies, Frequencies]:
    """In the texts that hold a subjective word, and in the others. The mask is by word id."""
    size = len(corpus.vocabulary)

    def counted(block: Block) -> tuple[Frequencies, Frequencies]:
        texts = _texts_of(block)
        presence, text_of_token = texts.presence(block.ids, size), owners(texts.offsets)

        def among(is_chosen: Array) -> Frequencies:
            tokens = np.bincount(block.ids[is_chosen[text_of_token]], minlength=size)
            holders = np.bincount(presence.items[is_chosen[presence.posts]], minlength=size)
            return Frequencies(tokens, holders, int(tokens.sum()), int(is_chosen.sum()))

        is_rich = np.logical_or.reduceat(is_subjective[block.ids], texts.offsets[:-1])
        return among(is_rich), among(~is_rich)

    rich, contrast = summed(corpus.map(counted))
    return rich, contrast


def weirdness(special: Frequencies, general: Frequencies) -> Array:
    """The ratio of a word's relative frequencies. Both get the share of half a token in the smaller collection."""
    floor = 0.5 / max(1, min(special.all_tokens, general.all_tokens))
    return (special.tokens / max(1, special.all_tokens) + floor) / (general.tokens / max(1, general.all_tokens) + floor)


def tfidf(special: Frequencies, general: Frequencies) -> Array:
    return np.log1p(special.tokens) * np.log((general.all_texts + 1) / (general.texts + 0.5))


def contrast_features(corpus: Corpus, ids: Array, collections: Collections) -> Array:
    """The CONTRAST_FEATURES of the words `ids`, which are those of `collections`.

    Frequencies become ranks among these words, so that one model serves corpora of any size and language.
    """
    words, tags, language = corpus.vocabulary.words.gather(ids), corpus.counts.by_tag[ids], corpus.language
    usual_tag = tags.argmax(1)
    rich, contrast, general = collections

    prefixes = "|".join(language.prefixes) or "$"
    features = usage_features(corpus, ids) | {
        "adjective": usual_tag == TAGS.index("A"),
        "noun": np.isin(usual_tag, [TAGS.index("N"), TAGS.index("^")]),
        "ambiguous": language.ambiguous(words.to_list(), tags),
        "prefix": words.str.contains(f"^(?:{prefixes})...").to_numpy(),
        "tfidf rich/contrast": relative_ranks(tfidf(rich, contrast)),
        "weirdness rich/contrast": relative_ranks(weirdness(rich, contrast)),
        "tfidf rich/general": relative_ranks(tfidf(rich, general)),
        "weirdness rich/general": relative_ranks(weirdness(rich, general)),
        "tfidf contrast/general": relative_ranks(tfidf(contrast, general)),
        "weirdness contrast/general": relative_ranks(weirdness(contrast, general)),
        "log weirdness rich/contrast": np.log(weirdness(rich, contrast)),
        "verb": usual_tag == TAGS.index("V"),
        "adverb": usual_tag == TAGS.index("R"),
        "interjection": usual_tag == TAGS.index("!"),
        "frequency": relative_ranks(corpus.counts.posts[ids]),
    }
    return np.column_stack([features[name] for name in CONTRAST_FEATURES]).astype(np.float32)


def counts_table(corpus: Corpus) -> pl.DataFrame:
    """A collection's counts for bundling. Its first row, of the empty word, holds the totals."""
    counts = frequencies_in(corpus)
    table = pl.DataFrame({"word": corpus.vocabulary.words, "tokens": counts.tokens, "texts": counts.texts})
    totals = pl.DataFrame({"word": "", "tokens": counts.all_tokens, "texts": counts.all_texts}, schema=table.schema)
    return pl.concat([totals, table.filter(corpus.vocabulary.kinds == tok.WORD, pl.col("tokens") > 1).sort("word")])


def frequencies_from(table: pl.DataFrame, words: pl.Series) -> Frequencies:
    """From what `counts_table` gave."""
    counts = words.to_frame("word").join(table, on="word", how="left", maintain_order="left").fill_null(0)
    return Frequencies(counts["tokens"].to_numpy(), counts["texts"].to_numpy(), table["tokens"][0], table["texts"][0])
