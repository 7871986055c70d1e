"""The features by which Chetviorkin and Loukachevitch 2014 (4.1) tell opinion words from others."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from connote.runtime.kernels import Array, owners
from connote.store.corpus import Block, Corpus
from connote.text import tokenizer as tok
from connote.text.tags import TAGS

LONG_TEXT = 80  # tokens; nearly every text of more holds some polar word
FEATURES = (
    *("adjective", "noun", "ambiguous", "prefix", "capitalised", "after negator", "after intensifier"),
    *(
        f"{kind} {pair}"
        for pair in ("rich/contrast", "rich/general", "contrast/general")
        for kind in ("tfidf", "weirdness")
    ),
    "log weirdness rich/contrast",
)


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


def frequencies(corpus: Corpus) -> Frequencies:
    tokens = corpus.tag_counts.sum(1)
    return Frequencies(tokens, corpus.counts, int(tokens.sum()), corpus.size)


def split_frequencies(corpus: Corpus, subjective: Array) -> tuple[Frequencies, Frequencies]:
    """In the posts (or a long text's sentences) that hold a `subjective` word, and in the others."""
    size = len(corpus.vocabulary)

    def counted(block: Block) -> list[Frequencies]:
        starts = (block.flags & tok.SENTENCE != 0) & (block.posts["length"] > LONG_TEXT)[owners(block.offsets)]
        starts[block.offsets[:-1]] = True
        units = Block(np.append(np.flatnonzero(starts), len(starts)), block.tokens, block.posts)
        rich = np.logical_or.reduceat(subjective[block.ids], units.offsets[:-1])
        held = units.presence(block.ids, size)
        tokens = np.bincount(block.ids + size * rich[owners(units.offsets)], minlength=2 * size).reshape(2, -1)
        texts = np.bincount(held.items + size * rich[owners(held.offsets)], minlength=2 * size).reshape(2, -1)
        return [Frequencies(tokens[k], texts[k], int(tokens[k].sum()), int((rich == k).sum())) for k in (1, 0)]

    parts = corpus.map(counted)
    rich, contrast = next(parts)
    for more_rich, more_contrast in parts:
        rich, contrast = rich + more_rich, contrast + more_contrast
    return rich, contrast


def weirdness(special: Frequencies, general: Frequencies) -> Array:
    """The ratio of a word's relative frequencies. Both get the share of half a token in the smaller collection."""
    floor = 0.5 / max(1, min(special.all_tokens, general.all_tokens))
    return (special.tokens / max(1, special.all_tokens) + floor) / (general.tokens / max(1, general.all_tokens) + floor)


def tfidf(special: Frequencies, general: Frequencies) -> Array:
    return np.log1p(special.tokens) * np.log((general.all_texts + 1) / (general.texts + 0.5))


def habits(corpus: Corpus) -> Array:
    """For each word: its tokens inside a sentence, those with a capital, after a negator, and after an intensifier."""
    language, size = corpus.language, len(corpus.vocabulary)
    shifters = [language.negators, f"{language.intensifiers} {language.softeners}"]
    is_shifter = [corpus.vocabulary.words.is_in(words.split()).to_numpy() for words in shifters]

    def counted(block: Block) -> Array:
        inside, joined = block.flags & tok.SENTENCE == 0, block.flags & tok.CLAUSE == 0
        capital = block.flags & (tok.CAPITAL | tok.SHOUTED) == tok.CAPITAL
        masks = inside, inside & capital, *(np.roll(kind[block.ids], 1) & joined for kind in is_shifter)
        return np.stack([np.bincount(block.ids[mask], minlength=size) for mask in masks])

    return corpus.total(counted)


def opinion_features(
    corpus: Corpus, ids: Array, rich: Frequencies, contrast: Frequencies, general: Frequencies
) -> Array:
    """FEATURES of the words `ids`, to which the three collections' counts are already cut.

    Frequencies become ranks among these words, so that one model serves corpora of any size and language.
    """
    words, tags, language = corpus.vocabulary.words.gather(ids), corpus.tag_counts[ids], corpus.language
    inside, capital, *after_shifters = habits(corpus)[:, ids]
    total, usual_tag = tags.sum(1), tags.argmax(1)
    prefixes = "|".join(language.prefixes.split()) or "$"
    linguistic = [
        usual_tag == TAGS.index("A"),
        np.isin(usual_tag, [TAGS.index("N"), TAGS.index("^")]),
        language.ambiguous(words.to_list(), tags),
        words.str.contains(f"^(?:{prefixes})...").to_numpy(),
    ]
    pairs = (rich, contrast), (rich, general), (contrast, general)
    counted = [(shifted + 10 * shifted.sum() / total.sum()) / (total + 10) for shifted in after_shifters]
    counted += [measure(*pair) for pair in pairs for measure in (tfidf, weirdness)]
    ranks = [pl.Series(values).rank().to_numpy() / len(ids) for values in counted]
    return np.column_stack([*linguistic, capital / (inside + 1), *ranks, np.log(weirdness(rich, contrast))]).astype(
        np.float32
    )


def general_table(corpus: Corpus) -> pl.DataFrame:
    """A collection's counts for bundling. The row of the empty word holds its totals."""
    counts = frequencies(corpus)
    table = pl.DataFrame({"word": corpus.vocabulary.words, "tokens": counts.tokens, "texts": counts.texts})
    totals = pl.DataFrame({"word": "", "tokens": counts.all_tokens, "texts": counts.all_texts}, schema=table.schema)
    return pl.concat([totals, table.filter(corpus.vocabulary.kinds == tok.WORD, pl.col("tokens") > 1).sort("word")])


def from_table(table: pl.DataFrame, words: pl.Series) -> Frequencies:
    counts = words.to_frame("word").join(table, on="word", how="left", maintain_order="left").fill_null(0)
    return Frequencies(counts["tokens"].to_numpy(), counts["texts"].to_numpy(), *table.row(0)[1:])
