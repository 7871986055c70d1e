"""From a dimension's few seed words to a lexicon that a build can start from, with nothing of sentiment in it.

A word's lean is in standard deviations. It has two parts: where its general vector lies between the poles' seeds, and
how the rest of its posts lean. The constants were chosen on model-rated words and on training sets of posts.
"""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from connote.corpus.corpus import Corpus
from connote.errors import ConnoteError
from connote.learn.by_score import probabilities_by_score
from connote.learn.coverage import frequent_words
from connote.learn.features.pretrained_vectors import PretrainedVectors
from connote.learn.features.seed_axis import Places, SeedAxis
from connote.learn.method import VocabularyOptions
from connote.learn.prior import Prior
from connote.learn.validation import stem_groups
from connote.lexicon.entries import completed, holds_any
from connote.lexicon.shifters import with_shifters
from connote.runtime import progress
from connote.runtime.kernels import Array
from connote.runtime.runs import positions_of
from connote.schema import IS_PHRASE, PLAIN_WORD, SIGN, SUREST_WORD, with_probabilities
from connote.text.language import Language
from connote.text.tags import FUNCTION_TAGS, TAGS

MOST_WORDS, SAMPLE_TOKENS = 60_000, 4_000_000
COMMONEST_WORDS = 100  # of the language or, without a tagger, of the corpus; they get no score
UBIQUITOUS = 0.05  # a word in this share of the posts goes with everything
HALF_RELIABLE, ENOUGH_POSTS = 20, 70  # more posts make a word's lean in them surer, but no stronger
POSTS_WEIGHT, ONLY_POSTS_WEIGHT = 0.2, 0.7  # beside a general vector, and without one
ROUNDS = 2
SHORTEST_STEM, LONGEST_ENDING = 4, 3  # letters
# A score grows with the cube of the lean, or a post's many faint words would drown its telling one.
# It is full at the median lean of its pole's seed words, within these limits.
LEAST_FULL_LEAN, LEAST_ONE_SIDED_LEAN, MOST_FULL_LEAN = 3, 4.5, 5.5
SCORE_PER_FAINT_LEAN = 0.02  # which keeps the faint words in order
FAINTEST_UNSEEN = 0.1  # of a one-sided dimension's words that no post holds
SUGGESTED, FEWEST_POSTS = 12, 3
FITTING_LEAN, FITTING_ONE_SIDED_LEAN = -1, 1.5  # opposites have like vectors, so a seed may lean back a little


class SeedAdvice(NamedTuple):
    suggested: dict[str, list[str]]  # by pole, frequent words of the posts that lean furthest
    misfits: list[str]  # that the other seed words would not put at their pole
    unknown: list[str]  # that are in no post and have no vector, and so teach nothing


def _general_words(prior: Prior, vectors: PretrainedVectors) -> pl.Series:
    """The real words among those with a vector. The others are mostly names and misspellings."""
    words, real = vectors.words.to_frame("word"), prior.language.real_words
    is_real = pl.col("word").is_in(real.implode()) if real is not None else pl.lit(False)
    return words.filter(is_real, ~holds_any(prior.ignored), ~pl.col("word").is_in(prior.names.implode()))["word"]


def _candidates(corpus: Corpus, prior: Prior, ids: Array) -> pl.DataFrame:
    """The frequent words `ids`, then the others. Each has its `count`, and a `seed` score if it is one."""
    by_tag = corpus.counts.by_tag[ids]
    is_function_word = 2 * by_tag[:, [TAGS.index(tag) for tag in FUNCTION_TAGS]].sum(1) >= by_tag.sum(1)
    if not prior.language.has_tags:
        is_function_word = np.arange(len(ids)) < COMMONEST_WORDS
    parts = [pl.DataFrame({"word": corpus.vocabulary.words.gather(ids), "is_function_word": is_function_word})]
    parts += [prior.seeds.select("word")]
    parts += [_general_words(prior, prior.vectors).to_frame()] if prior.vectors else []
    words = pl.concat(parts, how="diagonal").unique("word", keep="first", maintain_order=True)
    seeds = prior.seeds.select("word", seed=pl.col("score") * SUREST_WORD / PLAIN_WORD)
    words = words.join(seeds, on="word", how="left", maintain_order="left")
    common = prior.vectors.words.head(COMMONEST_WORDS).to_list() if prior.vectors else []
    is_stop_word = pl.col("is_function_word").fill_null(False) | pl.col("word").is_in(common)
    words = words.select("word", "seed", count=corpus.posts_with(words["word"]), is_stop_word=is_stop_word)
    return words.with_columns(kin=_kin(words, prior.language))


def _kin(words: pl.DataFrame, language: Language) -> pl.Series:
    """The sign of the seed word that each is a form of, as "slowly" is of "slow"; or 0."""
    signs = words.filter(pl.col("seed") != 0).select("word", pl.col("seed").sign())
    stems = (pl.col("word").str.head(-size) for size in range(1, LONGEST_ENDING + 1))
    long_enough = signs.filter(pl.col("word").str.len_chars() >= SHORTEST_STEM)
    by_start = (stem.replace_strict(long_enough["word"], long_enough["seed"], default=None) for stem in stems)
    by_stem = pl.col("seed").sign().mean().over(pl.lit(pl.Series(stem_groups(words["word"], language))))
    return words.select(pl.coalesce(by_stem, *by_start, 0)).to_series()


def _scores(leans: Array, words: pl.DataFrame, is_one_sided: bool) -> Array:
    seeds, least = words["seed"].to_numpy(), LEAST_ONE_SIDED_LEAN if is_one_sided else LEAST_FULL_LEAN

    def full_lean(sign: int) -> float:
        known = sign * leans[(sign * seeds > 0) & (leans != 0)]
        return float(np.clip(np.median(known) if len(known) else 0, least, MOST_FULL_LEAN))

    full = np.where(leans > 0, full_lean(1), full_lean(-1))
    scores = (
        PLAIN_WORD * np.clip(leans / full, -1, 1) ** 3 * words["nearness"].to_numpy() + SCORE_PER_FAINT_LEAN * leans
    )
    kin = words["kin"].to_numpy()
    scores = np.where((kin != 0) & (kin * leans >= 0), kin * np.maximum(np.abs(scores), PLAIN_WORD), scores)
    scores = (scores.clip(0) if is_one_sided else scores) * ~words["is_stop_word"].to_numpy()
    return words["seed"].fill_null(pl.Series(scores)).to_numpy()


def _leans_in_posts(posts: csr_array, scores: Array) -> Array:
    """How far each word's posts score above the others, without the word itself."""
    totals, counts = posts @ scores, posts.sum(0)
    shares = counts / posts.shape[0]
    excess = (totals - totals.mean()) @ posts - scores * counts * (1 - shares)
    weights = np.sqrt(np.minimum(1, ENOUGH_POSTS / (counts + HALF_RELIABLE)) / (counts + HALF_RELIABLE))
    leans = excess / (totals.std() or 1) * weights * (shares < UBIQUITOUS)
    # Posts also differ by their writers and topics, which moves every common word by more than chance would.
    common = leans[counts >= HALF_RELIABLE]
    return leans / max(1, common.std() if len(common) else 1)


def _presence(corpus: Corpus, ids: Array, width: int) -> csr_array:
    posts = corpus.sample(SAMPLE_TOKENS)
    held = posts.presence(positions_of(ids, len(corpus.vocabulary))[posts.ids], len(ids))
    return csr_array((np.ones(len(held.items), np.float32), held.items, held.offsets), (len(posts), width))


def _spread(corpus: Corpus, prior: Prior, options: VocabularyOptions) -> pl.DataFrame:
    """The candidates, each with its `lean` by all the other words, its `score`, and whether it `has_vector`."""
    ids = frequent_words(corpus, prior, options, MOST_WORDS)
    words, is_one_sided = _candidates(corpus, prior, ids), prior.classes.is_one_sided
    seeds = words["seed"].fill_null(0).to_numpy()
    places = SeedAxis(prior.vectors).places(words["word"], seeds) if prior.vectors else Places.unknown(len(words))
    general, has_vector, words = places.leans, places.has_vector, words.with_columns(nearness=places.nearness)
    posts, leans = _presence(corpus, ids, len(words)), general
    for _ in range(ROUNDS):
        in_posts = _leans_in_posts(posts, _scores(leans, words, is_one_sided))
        leans = general + np.where(has_vector, POSTS_WEIGHT, ONLY_POSTS_WEIGHT) * in_posts
    return words.with_columns(lean=leans, score=_scores(leans, words, is_one_sided), has_vector=has_vector)


def _advice(words: pl.DataFrame, prior: Prior) -> SeedAdvice:
    seed, lean, classes = pl.col("seed"), pl.col("lean"), prior.classes
    words = words.filter(seed.is_not_null() | (pl.col("count") >= FEWEST_POSTS) & ~pl.col("is_stop_word"))
    words = words.with_columns(stem=stem_groups(words["word"], prior.language))
    new = words.filter(seed.is_null(), pl.col("kin") == 0, pl.col("word").str.contains(r"^\p{L}"))

    def furthest(sign: int) -> list[str]:
        leaning = new.filter(sign * lean > 1).sort(-sign * lean * pl.col("nearness"), "word")
        return leaning.unique("stem", keep="first", maintain_order=True)["word"].head(SUGGESTED).to_list()

    poles = {classes.positive: 1} if classes.is_one_sided else {classes.negative: -1, classes.positive: 1}
    seeds = words.filter(seed != 0).sort("word")
    least = pl.when(seed > 0, "has_vector", classes.is_one_sided).then(FITTING_ONE_SIDED_LEAN).otherwise(FITTING_LEAN)
    return SeedAdvice(
        suggested={name: furthest(sign) for name, sign in poles.items()},
        misfits=seeds.filter(seed.sign() * lean < least)["word"].to_list(),
        unknown=seeds.filter(~pl.col("has_vector"), ~IS_PHRASE, count=0)["word"].to_list(),
    )


def dimension_start(
    corpus: Corpus, prior: Prior, shifters: pl.DataFrame, options: VocabularyOptions
) -> tuple[pl.DataFrame, SeedAdvice | None]:
    """The entries to start from. Without a seed, they are only the shifters."""
    language, entries, advice = prior.language, prior.seeds, None
    if len(prior.seeds.filter(SIGN != 0)):
        progress.step("spreading the seed")
        words = _spread(corpus, prior, options)
        if not words.filter(pl.col("seed") != 0).select((pl.col("has_vector") | (pl.col("count") > 0)).any()).item():
            raise ConnoteError(f"no seed word is in these posts, read as {language.name}; choose words that they use")
        is_new = pl.col("seed").is_null()
        is_idle = (pl.col("count") == 0) & (pl.col("score") < FAINTEST_UNSEEN) & prior.classes.is_one_sided
        words = words.filter(~(is_new & (is_idle | pl.col("word").is_in(shifters["word"].implode()))))
        source = pl.when(is_new).then(pl.lit("learned")).otherwise(pl.lit("seed"))
        entries = words.select("word", "score", "count", source=source)
        entries = with_probabilities(entries, probabilities_by_score(entries["score"].to_numpy()))
        advice = _advice(words, prior)
    # A seed word such as "perhaps" is what the dimension is about, and no shifter there.
    shifters = shifters.join(prior.seeds, on="word", how="anti", maintain_order="left")
    return with_shifters(completed(entries, language), shifters, language, "bundled"), advice
