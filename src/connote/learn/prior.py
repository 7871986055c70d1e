"""What is known before any post is read. It comes to a method ready for use: see knowledge.py for its sources."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from connote.corpus.corpus import Corpus
from connote.corpus.vocabulary import Vocabulary
from connote.learn.features.opinion_model import OpinionModel
from connote.learn.features.pretrained_vectors import PretrainedVectors
from connote.lexicon.entries import holds_any
from connote.poles import Classes
from connote.runtime.kernels import Array
from connote.schema import CLASSES, NO_CLASS, SIGN
from connote.text import tokenizer as tok
from connote.text.language import Language

# The only punctuation that may get a score.
EXPRESSIVE_MARKS = ("!", "!!", "?", "??", "?!", "...")
LONGEST_WORD = 60  # letters
LONG_NUMBER = r"\d{5}"  # a phone's or a booking's, which a lexicon that gets shared must not hold


@dataclass(frozen=True)
class Prior:
    language: Language
    classes: Classes
    seeds: pl.DataFrame  # `word`, `label` and `score`, without what is ignored
    has_seed: bool  # that can train a word classifier; a dimension's few seed words can't
    lexicon: pl.DataFrame | None  # to start from: a bundled one, or a dimension's seed when it has been spread
    connotations: pl.DataFrame | None  # a `score` and `band` for the words that it leaves at zero
    ignored: list[str]  # words that get no score, nor does any entry that holds them
    names: pl.Series  # that the corpus uses, and that get no score
    vectors: PretrainedVectors | None
    news_counts: pl.DataFrame | None
    opinion_model: OpinionModel
    # What the method's own file options hold, by option. Those that were not given are missing.
    corpora: Mapping[str, Corpus]
    word_lists: Mapping[str, pl.Series]

    @property
    def polar_seeds(self) -> pl.DataFrame:
        return self.seeds.filter(SIGN != 0)

    def seed_classes(self, words: pl.Series) -> Array:
        """Each word's class by the seed, or NO_CLASS."""
        classes = self.seeds["label"].replace_strict(CLASSES, range(len(CLASSES)), return_dtype=pl.Int8)
        return words.replace_strict(self.seeds["word"], classes, default=NO_CLASS).to_numpy().astype(np.int8)

    def is_learnable(self, vocabulary: Vocabulary) -> Array:
        """For each word id, whether it may become a learned entry."""
        if self._learnable.get("vocabulary") is not vocabulary:
            self._learnable.update(mask=self._find_learnable(vocabulary), vocabulary=vocabulary)
        return self._learnable["mask"]

    @cached_property
    def _learnable(self) -> dict[str, Any]:
        """The last answer, which a build asks for several times."""
        return {}

    def _find_learnable(self, vocabulary: Vocabulary) -> Array:
        is_ignored = vocabulary.words.to_frame().select(holds_any(self.ignored)).to_series().to_numpy()
        is_word_or_face = (vocabulary.kinds <= tok.EMOJI) | vocabulary.is_among(EXPRESSIVE_MARKS)
        is_short = (vocabulary.words.str.len_chars() <= LONGEST_WORD).to_numpy()
        is_private = vocabulary.words.str.contains(LONG_NUMBER).to_numpy()
        return is_word_or_face & is_short & ~is_private & ~is_ignored & ~vocabulary.is_among(self.names)

    def with_names(self, names: pl.Series) -> "Prior":
        return replace(self, names=names, seeds=self.seeds.filter(~pl.col("word").is_in(names.implode())))

    def with_emoticons(self, emoticons: pl.DataFrame) -> "Prior":
        """Add the emoticons that labelled posts to the seeds: hidden from the evidence, they can't be learned."""
        unlisted = emoticons.join(self.seeds, on="word", how="anti")
        seeds = pl.concat([self.seeds, unlisted.filter(~holds_any(self.ignored))], how="diagonal")
        return replace(self, seeds=seeds.sort("word"))
