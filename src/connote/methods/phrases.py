"""Find the phrases, and the words under one tag, whose posts a fitted lexicon keeps getting wrong."""

import numpy as np
import polars as pl

from connote.labels.labelling import Labelled
from connote.methods.weights import Fit
from connote.runtime.kernels import Array, Index, owners
from connote.store.corpus import Corpus
from connote.text import tokenizer as tok
from connote.text.tags import ANY, POS, TAGS

ID_BITS = 19
FEWEST_POSTS, MOST_PHRASES = 4, 8000
PHRASE_SPREAD = 0.5
PHRASE_SURPRISE, PHRASE_SHIFT = 2.5, 0.15  # in standard errors, and in points of score
SPLIT_SURPRISE, SPLIT_SHIFT = 3.5, 0.3
BOUND_SHARE, BOUND_LIFT = 0.3, 10  # of the rarer word's tokens; and how many times commoner than by chance
SPLIT_TAGS = [TAGS.index(tag) for tag in "NVARP!"]


def _surprising(keys: Array, posts: Array, fit: Fit, surprise: float, shift: float) -> tuple[Array, Array]:
    """The keys whose posts err on one side by more than chance, most surprising first, and the way to mend each."""
    index = Index(keys)
    counts = np.bincount(index.ids)
    error, curvature = (np.bincount(index.ids, values[posts]) for values in (fit.errors, fit.curvatures))
    noise = np.sqrt(np.maximum(np.bincount(index.ids, fit.errors[posts] ** 2), 0.5 * curvature) + 1e-9)
    step = np.abs(error) / (curvature + PHRASE_SPREAD**-2)
    found = np.flatnonzero((counts >= FEWEST_POSTS) & (np.abs(error) >= surprise * noise) & (step >= shift))
    found = found[np.argsort(-np.abs(error[found]) / noise[found], kind="stable")]
    return keys[index.firsts[found]], np.where(error[found] < 0, 1, -1)


def _bound(pairs: Array, word_counts: Array, moves: Array) -> Array:
    """The fixed pairs whose words the fit moved. "time" is then likely to have taken the credit for "on time"."""
    index = Index(pairs)
    pairs, counts = pairs[index.firsts], np.bincount(index.ids)
    first, second = pairs >> ID_BITS, pairs & ((1 << ID_BITS) - 1)
    fixed = counts >= np.maximum(2 * FEWEST_POSTS, BOUND_SHARE * np.minimum(word_counts[first], word_counts[second]))
    fixed &= counts * word_counts.sum() >= BOUND_LIFT * word_counts[first] * word_counts[second]
    return pairs[fixed & (np.abs(moves[first] + moves[second]) >= PHRASE_SPREAD)]


def candidates(sample: Labelled, fit: Fit, moves: Array, corpus: Corpus, learnable: Array) -> pl.DataFrame:
    """`word` and `pos` of the entries worth adding, and the sign of the `change` that their posts ask for.

    `moves` says, by word id, how far the fit moved each word's score.
    """
    block, vocabulary, language = sample.block, corpus.vocabulary, corpus.language
    ids, posts = block.ids, owners(block.offsets)

    def among(words: str) -> Array:
        return vocabulary.words.is_in(words.split()).to_numpy()

    # A phrase takes its words out of the rules, so it may hold no contrast, and may not end in a word that shifts.
    inside = learnable & (vocabulary.kinds == tok.WORD) & ~among(language.contrasts)
    word_counts = np.bincount(ids, minlength=len(vocabulary))
    inside &= word_counts >= FEWEST_POSTS
    ending = inside & ~among(f"{language.negators} {language.intensifiers} {language.softeners}")
    usable, joins = inside[ids], np.append(block.flags[1:] & tok.CLAUSE == 0, False)
    starts, keys, tables = np.flatnonzero(usable), ids[usable].astype(np.int64), []
    for size in (2, 3):
        going = joins[starts + size - 2]
        going[going] = usable[starts[going] + size - 1]
        starts = starts[going]
        keys = keys[going] << ID_BITS | ids[starts + size - 1]
        whole = ending[keys & ((1 << ID_BITS) - 1)]
        surprise, most = PHRASE_SURPRISE + (size - 2) / 2, MOST_PHRASES // (size - 1) ** 2
        found, change = _surprising(keys[whole], posts[starts[whole]], fit, surprise, PHRASE_SHIFT)
        if size == 2:
            bound = _bound(keys[whole], word_counts, moves)
            free = ~np.isin(found, bound)
            found, change = np.append(bound, found[free]), np.append(0 * bound, change[free])
        parts = [vocabulary.words.gather(found >> ID_BITS * k & ((1 << ID_BITS) - 1)) for k in reversed(range(size))]
        words = pl.select(pl.concat_str(map(pl.lit, parts), separator=" ")).to_series()
        tables.append(pl.DataFrame({"word": words, "change": change}).with_columns(pos=pl.lit(ANY)).head(most))
        if size == 2:  # only a pair that recurs can start a phrase of three that does
            pairs = Index(keys).ids
            common = np.bincount(pairs)[pairs] >= FEWEST_POSTS
            starts, keys = starts[common], keys[common]
    if language.has_tags and not language.has_lemmas:
        counts, totals = corpus.tag_counts, corpus.tag_counts.sum(1, keepdims=True)
        secondary = (20 * counts > totals) & (counts < 0.6 * totals) & np.isin(np.arange(len(TAGS)), SPLIT_TAGS)
        tokens = np.flatnonzero((secondary & ending[:, None])[ids, block.tags])
        keys = ids[tokens].astype(np.int64) << 8 | block.tags[tokens]
        found, change = _surprising(keys, posts[tokens], fit, SPLIT_SURPRISE, SPLIT_SHIFT)
        words, tags = vocabulary.words.gather(found >> 8), pl.Series(POS).gather(found & 255)
        tables.append(pl.DataFrame({"word": words, "change": change, "pos": tags}))
    return pl.concat(tables)
