"""What an update needs of the last fit to all the posts."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from connote.corpus.foreign import Census
from connote.corpus.ingest import RawPosts
from connote.corpus.overlap import Sketches
from connote.learn.config import Config
from connote.learn.coverage import min_count
from connote.learn.method import VocabularyOptions
from connote.learn.model import Model
from connote.pipeline import Build
from connote.runtime.hashing import Index
from connote.runtime.kernels import Array
from connote.schema import IS_PHRASE

FEWEST_POSTS = 100_000  # a smaller corpus takes little longer to fit again


@dataclass(frozen=True)
class FullFit:
    shards: int  # how many of the state's shards it was fitted to, from the first
    model: Model
    card: dict[str, Any]
    names: pl.Series
    word_keys: Array
    word_posts: Array  # how many posts held each of those words
    least_posts: int  # that a word needed
    label_counts: Array  # by origin and class
    verdict: str  # on the user's labels
    census: Census
    post_hashes: Sketches
    dropped: Counter[str]  # after they were read
    notes: Counter[str]

    def posts_with(self, keys: Array) -> Array:
        rows = Index(self.word_keys).find(keys)
        return np.where(rows >= 0, self.word_posts[rows], 0)


def full_fit_of(built: Build, raw: RawPosts, config: Config) -> FullFit | None:
    """None where every update must fit again: a teacher, another corpus or seed words' spread would need all posts."""
    prepared, settings, options = built.prepared, config.settings, VocabularyOptions.among(vars(config.method))
    corpus, needs_all = prepared.corpus, settings.teacher or settings.transfer_from or options.vocabulary_size
    if corpus.size < FEWEST_POSTS or not config.method.can_update or not prepared.prior.has_seed or needs_all:
        return None
    learned = built.model.entries.filter(pl.col("source") == "learned", ~IS_PHRASE, pl.col("count") > 0)
    return FullFit(
        shards=len(raw.shards),
        model=built.model,
        card=built.lexicon.card,
        names=prepared.prior.names,
        word_keys=corpus.vocabulary.keys,
        word_posts=corpus.counts.posts,
        least_posts=max(min_count(corpus, options), *learned["count"].bottom_k(1), 1),
        label_counts=prepared.labels.counts,
        verdict=prepared.verdict.name,
        census=raw.census,
        post_hashes=prepared.post_hashes,
        dropped=corpus.tally.dropped - raw.tally.dropped,
        notes=corpus.tally.notes - raw.tally.notes,
    )
