"""Which words a corpus holds often enough to learn, and why it holds too few."""

import numpy as np
import polars as pl

from connote.corpus.arrange import DUPLICATE
from connote.corpus.corpus import Corpus
from connote.errors import ConnoteError
from connote.learn.method import VocabularyOptions
from connote.learn.prior import Prior
from connote.lexicon.seeds import Seed
from connote.poles import Classes
from connote.runtime.kernels import Array
from connote.schema import POLES, SIGN
from connote.text import tokenizer as tok

MIN_COUNTS = {0: 2, 50_000: 3, 500_000: 5}  # by the corpus's posts; in a larger one, more typos recur by chance
FEW_POSTS = 10
FEWEST_SEED_WORDS = 3  # that must occur in the posts, or a quarter of a smaller seed


def least_posts(corpus: Corpus) -> int:
    """The posts that a word needs by default."""
    return max(count for posts, count in MIN_COUNTS.items() if corpus.size >= posts)


def min_count(corpus: Corpus, options: VocabularyOptions, at_least: int = 1) -> int:
    """The posts that a word needs. `at_least` is for the default alone."""
    return options.min_count or max(least_posts(corpus), at_least)


def _too_little_text(corpus: Corpus) -> str | None:
    """Why no word can be learned from this corpus, if the posts themselves are the cause."""
    if not corpus.counts.posts[corpus.vocabulary.kinds == tok.WORD].any():
        return "the posts hold only emoji, emoticons or hashtags, and no words to learn; add posts with words"
    if corpus.size >= FEW_POSTS:
        return None
    if (copies := corpus.tally.dropped[DUPLICATE]) > corpus.size:
        return (
            f"{copies:,} of the posts are duplicates or retweets, which leaves only {corpus.size} to learn from; "
            "add different posts"
        )
    return f"{corpus.size} post{' is' if corpus.size == 1 else 's are'} too few to learn from; add posts"


def frequent_words(corpus: Corpus, prior: Prior, options: VocabularyOptions, most: int, fewest_posts: int = 1) -> Array:
    """The ids of the learnable words with enough evidence, commonest first. The options overrule the two limits."""
    least, counts = min_count(corpus, options, fewest_posts), corpus.counts.posts
    ids = np.flatnonzero(prior.is_learnable(corpus.vocabulary) & (counts >= least))
    if not len(ids):
        too_rare = f"no word occurs in {least} different posts or more; add posts, or lower --min-count"
        raise ConnoteError(_too_little_text(corpus) or too_rare)
    order = np.lexsort((corpus.ranks[ids], -counts[ids]))
    return ids[order[: options.vocabulary_size or most]]


def check_seed(seed: Seed, corpus: Corpus, *, is_bundled: bool) -> None:
    """Refuse a seed that lacks a sign, or has next to nothing to do with the posts."""
    polar = seed.words.filter(SIGN != 0)
    if polar["label"].n_unique() < len(POLES):
        raise ConnoteError("the seed needs both positive and negative words; add the others with --seeds")
    # The bundled seed's emoji occur in any language, and so show nothing.
    telling = polar.filter(pl.col("word").str.contains(r"\p{L}{2}")) if is_bundled else polar
    parts = telling.select("word", part=pl.col("word").str.split(" ")).explode("part")
    parts = parts.with_columns(occurs=corpus.posts_with(parts["part"]) > 0)
    found = parts.group_by("word").agg(pl.col("occurs").all())["occurs"].sum()
    if found < max(1, min(FEWEST_SEED_WORDS, len(polar) // 4)):
        raise ConnoteError(
            _too_little_text(corpus)
            or f"{found or 'none'} of the seed's positive and negative words occur in {corpus.tally.named('text')}, "
            f"read as {corpus.language.name}; pass --seeds for these posts, or correct the column or language if it "
            "is wrong"
        )


def check_poles_seed(seed: Seed | None, classes: Classes) -> None:
    wanted = ("positive",) if classes.is_one_sided else ("positive", "negative")
    if seed is not None and (missing := [label for label in wanted if label not in seed.words["label"]]):
        raise ConnoteError(f"the seed has no word for {classes.names[missing[0]]}; give about eight for each pole")
