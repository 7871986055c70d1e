"""Find the names that a corpus uses: of people, places, brands, parties and campaigns.

A lexicon that scores a politician's name can't measure feeling toward them. No list has every name, so they are also
known by their capitals and their tags.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from connote.corpus.corpus import Corpus
from connote.corpus.vocabulary import RARE
from connote.learn.coverage import least_posts
from connote.learn.prior import Prior
from connote.lexicon.entries import holds_any
from connote.lexicon.scorer import Scorer
from connote.runtime.hashing import Index
from connote.runtime.kernels import Array
from connote.schema import HAS_CONTEXT
from connote.text import tokenizer as tok
from connote.text.tags import PROPER_TAGS, TAGS

SAMPLE_TOKENS = 4_000_000
# A sentence is a headline, or shouted, if it has this many capitals after its first word, on this share of its words.
HEADLINE_CAPITALS, HEADLINE_SHARE = 3, 0.6
# A hashtag of several words is a slogan, whatever they say, in this share of the posts or in this many.
SLOGAN_SHARE, FEWEST_SLOGAN_POSTS, SURE_SLOGAN_POSTS = 0.005, 10, 300
FAINT_OPINION = 0.3  # a score


class _Bar(NamedTuple):
    """A name has a capital in more than this `share` of its uses, and in `more` besides."""

    share: float
    more: int


# Of a word's uses inside a sentence.
UNLISTED_BAR, LISTED_BAR, PAIR_BAR = _Bar(share=0.5, more=0), _Bar(share=0.5, more=1), _Bar(share=0.7, more=1)
PRAISE_BAR = _Bar(share=0.6, more=3)  # taking a word's score away costs more than withholding one
TAGGED_BAR = _Bar(share=0.2, more=-1)  # the tagger's word stands, unless writers who use capitals seldom give it one
# Of all its uses, since a name may only ever start a sentence or stand in a headline.
ANYWHERE_BAR, UNFAMILIAR_BAR = _Bar(share=0.8, more=0), _Bar(share=0.25, more=0)


class _Capitals(NamedTuple):
    uses: Array
    capitalised: Array  # of those

    @classmethod
    def counted(cls, items: Array, is_capitalised: Array, size: int) -> "_Capitals":
        return cls(np.bincount(items, minlength=size), np.bincount(items[is_capitalised], minlength=size))

    def reach(self, bar: _Bar) -> Array:
        return self.capitalised > bar.share * self.uses + bar.more


class _Cases:
    """How a sample of the corpus is written. Each mask is by token."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus, self.block = corpus, corpus.sample(SAMPLE_TOKENS)
        case = self.block.flags & (tok.CAPITAL | tok.SHOUTED)
        self.has_capital, self.is_title = case != 0, case == tok.CAPITAL
        self._is_proper = np.isin(list(TAGS), list(PROPER_TAGS))[self.block.tags]

        flags, starts = self.block.flags, self.block.offsets[:-1]
        is_word, is_start = flags >> tok.KIND_SHIFT == tok.WORD, flags & tok.SENTENCE != 0
        is_start[starts] = True
        is_inside = is_word & np.roll(is_word, 1) & ~is_start & (flags & tok.CLAUSE == 0)

        sentences = np.cumsum(is_start, dtype=np.int32) - 1
        words, capitals = (np.bincount(sentences, mask) for mask in (is_inside, is_inside & self.has_capital))
        is_headline = (capitals >= HEADLINE_CAPITALS) & (capitals > HEADLINE_SHARE * words)
        uses_capitals = np.logical_or.reduceat(is_word & self.has_capital, starts)
        self.in_headline = is_headline[sentences]
        self.are_mostly_capitals = capitals.sum() > HEADLINE_SHARE * words.sum()
        # A word's case says something after another word, outside a headline, and from a writer who uses capitals.
        self.is_telling = is_inside & ~self.in_headline & np.repeat(uses_capitals, self.block.lengths)

    def inside_sentences(self, is_capitalised: Array) -> _Capitals:
        ids = self.block.ids[self.is_telling]
        return _Capitals.counted(ids, is_capitalised[self.is_telling], len(self.corpus.vocabulary))

    def standing_alone(self) -> _Capitals:
        """Inside sentences, but not beside another word with a capital: "Best Buy" says nothing of "best"."""
        in_title = self.is_telling & self.is_title
        counts = self.is_telling & ~(in_title & (np.roll(in_title, 1) | np.roll(in_title, -1)))
        return _Capitals.counted(self.block.ids[counts], self.is_title[counts], len(self.corpus.vocabulary))

    def anywhere(self, is_familiar: Array) -> _Capitals:
        """But for the familiar words in headlines."""
        counts = ~(self.in_headline & is_familiar[self.block.ids])
        return _Capitals.counted(self.block.ids[counts], self.has_capital[counts], len(self.corpus.vocabulary))

    def is_tagged_proper(self) -> Array:
        """By word id. The tagger goes by capitals too, and so has no say in headlines."""
        ids = self.block.ids[~self.in_headline]
        size = len(self.corpus.vocabulary)
        return 2 * np.bincount(ids, self._is_proper[~self.in_headline], size) > np.bincount(ids, minlength=size)

    def pairs(self) -> pl.Series:
        """Such as "best buy", of which neither word is a name."""
        words, ids = self.corpus.vocabulary.words, self.block.ids
        may_be_part = self.is_telling & (words.str.len_chars() > 1).to_numpy()[ids] & (ids != RARE)
        starts = np.flatnonzero(may_be_part[:-1] & may_be_part[1:])
        keys = ids[starts].astype(np.int64) * len(words) + ids[starts + 1]
        is_name = self.is_title[starts] & self.is_title[starts + 1]
        if self.corpus.language.has_tags:
            is_name &= self._is_proper[starts] | self._is_proper[starts + 1]

        pairs = Index(candidates := np.unique(keys[is_name])).find(keys)
        capitals = _Capitals.counted(pairs[pairs >= 0], is_name[pairs >= 0], len(candidates))
        first, second = np.divmod(candidates[capitals.reach(PAIR_BAR)], len(words))
        return words.gather(first) + " " + words.gather(second)


class _Words(NamedTuple):
    """What is known of each word id, or of a hashtag's word."""

    is_listed: Array  # as an ordinary word
    is_opinion: Array  # the seed gives it a sign
    is_familiar: Array  # the tagger has met it; one that it hasn't, it tends to take for a name
    scores: Array  # by the starting lexicon


def _is_name(corpus: Corpus, cases: _Cases, words: _Words) -> Array:
    """By word id. Brands are named for good things ("Spirit", "Lucid"), so a word of blame is never taken for one."""
    is_tagged, anywhere = cases.is_tagged_proper(), cases.anywhere(words.is_familiar)
    # An unknown word in capitals is an abbreviation, while a known one is being shouted.
    as_title, with_capital = cases.inside_sentences(cases.is_title), cases.inside_sentences(cases.has_capital)

    is_name = ~words.is_opinion & is_tagged & words.is_familiar & with_capital.reach(TAGGED_BAR)
    is_name |= ~words.is_listed & (with_capital.reach(UNLISTED_BAR) | anywhere.reach(ANYWHERE_BAR))
    is_name |= ~words.is_listed & is_tagged & anywhere.reach(UNFAMILIAR_BAR)
    is_name |= ~words.is_opinion & as_title.reach(LISTED_BAR)
    is_name |= (words.scores > 0) & is_tagged & cases.standing_alone().reach(PRAISE_BAR)
    return is_name & (corpus.vocabulary.kinds == tok.WORD) & ~corpus.counts.is_function_word


def _is_campaign(corpus: Corpus, words: _Words, is_name: Array, is_frequent: Array) -> Array:
    """By word id. A hashtag that everybody repeats is a slogan. Others name a topic if their words hold no opinion."""
    vocabulary = corpus.vocabulary
    is_repeated = corpus.counts.posts >= np.clip(SLOGAN_SHARE * corpus.size, FEWEST_SLOGAN_POSTS, SURE_SLOGAN_POSTS)
    bare = vocabulary.ids_of(vocabulary.words.str.strip_prefix("#"))
    is_of_name, is_of_word = ((bare >= 0) & mask[bare] for mask in (is_name, is_frequent))
    is_topic = (np.abs(words.scores) < FAINT_OPINION) & ~is_of_word
    return (vocabulary.kinds == tok.HASHTAG) & (is_of_name | (~words.is_opinion & (is_repeated | is_topic)))


def _known_words(corpus: Corpus, prior: Prior, start: Scorer, is_frequent: Array) -> _Words:
    vocabulary, bare = corpus.vocabulary, corpus.vocabulary.words.str.strip_prefix("#")
    # A lexicon that was itself built from posts may have learned a name.
    listed = pl.concat(
        [prior.seeds["word"], start.entries.filter((pl.col("source") != "learned") | HAS_CONTEXT)["word"]]
    )
    scores = np.zeros(len(vocabulary))
    scores[is_frequent] = start.scores_of(vocabulary.words.filter(is_frequent))
    return _Words(
        is_listed=bare.is_in(listed.implode()).to_numpy(),
        is_opinion=bare.is_in(prior.polar_seeds["word"].implode()).to_numpy(),
        is_familiar=prior.vectors.index.find(vocabulary.keys) >= 0 if prior.vectors else np.ones(len(vocabulary), bool),
        scores=scores,
    )


def find_names(corpus: Corpus, prior: Prior, start: Scorer) -> pl.Series:
    """Words and hashtags, commonest first, and then pairs of words."""
    vocabulary = corpus.vocabulary
    is_frequent = (corpus.counts.posts >= least_posts(corpus)) & (vocabulary.kinds <= tok.HASHTAG)
    words = _known_words(corpus, prior, start, is_frequent)
    if corpus.language.capitalises_nouns or (cases := _Cases(corpus)).are_mostly_capitals:
        is_name, pairs = np.zeros(len(vocabulary), bool), vocabulary.words.clear()
    else:
        is_name, pairs = _is_name(corpus, cases, words), cases.pairs().sort()

    ids = np.flatnonzero(is_frequent & (is_name | _is_campaign(corpus, words, is_name, is_frequent)))
    names = vocabulary.words.gather(ids[np.argsort(corpus.ranks[ids])])
    # A pair that held one group's name would hide a word that scores beside another's.
    pairs = pairs.filter(start.scores_of(pairs) >= 0).to_frame("word").filter(~holds_any(prior.ignored))["word"]
    return pl.concat([names, pairs])
