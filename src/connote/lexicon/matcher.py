"""Find a lexicon's entries among tokens, and the shifters that act on each match.

Scoring, explaining and fitting all go through here, so they can't disagree.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl

from connote.lexicon.entries import completed
from connote.lexicon.lookup import (
    BY_TAG,
    NO_ENTRY,
    UNTAGGABLE,
    Lookup,
    lookup_of,
)
from connote.lexicon.phrases import goes_on, may_start_phrase, phrase_at
from connote.lexicon.shifter_kinds import ENDS_CLAUSE, ENDS_REACH
from connote.lexicon.shifters import roles_of
from connote.lexicon.shifting import MATCH, shift_all
from connote.lexicon.spelling import NO_WORDS, Speller, real_words_of, speller_of
from connote.lexicon.words import IN_HASHTAG, KeyedText, mark_taggable, words_in
from connote.runtime.kernels import Array, inlined, int64, kernel, unsigned
from connote.schema import IS_NEVER_GUESSED, WILDCARD
from connote.text import tokenizer as tok
from connote.text.keys import keys_of
from connote.text.language import Language
from connote.text.tags import BY_KIND
from connote.text.tokenizer import Tokens
from connote.text.words import types_of

HASHTAG_TAG = int(BY_KIND[tok.HASHTAG])
IN_ORDER = np.empty(0, np.int32)  # as `KeyedText.spellings`


class Matches(NamedTuple):
    offsets: Array  # where each post's matches start
    records: Array  # of MATCH

    @property
    def entries(self) -> Array:
        return self.records["entry"]

    @property
    def starts(self) -> Array:
        return self.records["start"]

    @property
    def lengths(self) -> Array:
        return self.records["length"]

    def spans(self, tokens: Tokens) -> tuple[Array, Array]:
        """Where each match starts and ends in its post's cleaned text."""
        return tokens.spans[self.starts, 0], tokens.spans[self.starts + self.lengths - 1, 1]


@inlined
def _tagged_entry(lookup: Lookup, word: Array, tags: Array, post_length: int) -> int:
    row = word["entry"]
    is_hashtag = word["flags"] >> tok.KIND_SHIFT == tok.HASHTAG or word["marks"] & IN_HASHTAG != 0
    entry = lookup.by_tag[row, HASHTAG_TAG if is_hashtag else tags[word["token"]]]
    has_no_context = is_hashtag or post_length == 1
    return lookup.by_tag[row, UNTAGGABLE] if entry == NO_ENTRY and has_no_context else entry


@kernel
def _match(lookup: Lookup, roles: Array, words: Array, fallbacks: Array, tags: Array, out: Matches) -> int:
    """`out.offsets` are those of the posts' words, and become those of their matches. Returns the most in a post."""
    count = at = most = int64(0)
    for post in range(len(out.offsets) - 1):
        first, end = at, out.offsets[post + 1]
        span = clause = sentence = -1
        while at < end:
            word, length = words[unsigned(at)], int64(1)
            flags, marks, entry = word["flags"], word["marks"], int64(word["entry"])
            following = words[unsigned(min(at + 1, end - 1))]
            is_last = (at + 1 == end) | (following["flags"] & tok.CLAUSE != 0)
            span += not goes_on(flags)
            clause += flags & tok.CLAUSE != 0
            sentence += flags & tok.SENTENCE != 0

            if marks & BY_TAG:
                entry = _tagged_entry(lookup, word, tags, end - first)
            if may_start_phrase(lookup, word, following, is_last):
                phrase, length = phrase_at(lookup, words, fallbacks, at, end)
                entry = entry if phrase == NO_ENTRY else phrase

            if entry != NO_ENTRY and not (marks & IN_HASHTAG and roles[entry]["is_exact"]):
                traits = roles[unsigned(entry)]["traits"]
                is_stop = is_last & (flags >> tok.KIND_SHIFT == tok.PUNCTUATION)
                span += (traits & ENDS_REACH != 0) | is_stop
                clause += traits & ENDS_CLAUSE != 0
                match = out.records[unsigned(count)]
                match["entry"], match["start"] = entry, word["token"]
                match["length"] = words[at + length - 1]["token"] + 1 - word["token"]
                match["first_word"], match["last_word"] = at, at + length - 1
                match["span"], match["clause"], match["sentence"] = span, clause, sentence
                match["shift_count"], match["weight"] = 0, 1
                match["is_face"] = tok.EMOTICON <= flags >> tok.KIND_SHIFT <= tok.EMOJI
                count += 1
            at += length
        most = max(most, count - out.offsets[post])
        out.offsets[post + 1] = count
    return most


def _speller_for(entries: pl.DataFrame, language: Language) -> Speller | None:
    """In a language whose real words aren't listed, any word might be one."""
    guessable = entries.select("word", "label", "count", "exact").filter(~IS_NEVER_GUESSED)
    if guessable.is_empty() or (real := real_words_of(language)) is NO_WORDS:
        return None
    return speller_of(guessable.filter(pl.col("label") != "neutral").sort("count", "word")["word"], real)


class Matcher:
    """`entries` is a lexicon's table, or has at least `word` and `label`. An entry is known by its row.

    With `guesses`, joined hashtags and misspellings are read.
    """

    def __init__(self, entries: pl.DataFrame, language: Language, *, guesses: bool = True) -> None:
        entries = completed(entries, language)
        self.language = language
        self.lookup = lookup_of(entries, language.words_that_are_names if guesses else [])
        self.roles = roles_of(entries)
        self.speller = _speller_for(entries, language) if guesses else None
        words = entries["word"]
        self._stems = set(words.filter(words.str.contains(WILDCARD)).str.strip_suffix("*"))
        self._stem_sizes = sorted(set(map(len, self._stems)), reverse=True)
        self._has_stand_ins = bool(self._stems or language.elisions)
        self.rewrites_words = self._has_stand_ins or language.has_lemmas

    def _wildcard_over(self, *spellings: str) -> str | None:
        """The longest that covers one of a word's spellings."""
        stems = (spelling.lstrip("#")[:size] for size in self._stem_sizes for spelling in spellings)
        return next((f"{stem}*" for stem in stems if stem in self._stems), None)

    def _fallbacks(self, tokens: Tokens) -> Array:
        """What a token without an entry may match: a wildcard, or its word without an elided article."""
        types = types_of(tokens)
        stand_ins = bare = self.language.without_elision(types.words)
        if self._stems:
            covering = map(self._wildcard_over, types.words, bare, self.language.lemmas(types.words))
            stand_ins = pl.Series(covering, dtype=pl.String).fill_null(bare)
        keys = keys_of(stand_ins)[types.ids]
        return np.where(keys != tokens.keys, keys, tokens.fallbacks)

    def match(self, text: KeyedText, tags_of: Callable[[Array], Array]) -> Matches:
        """`tags_of` is given a mask of the tokens whose entry depends on their tag, if there are any."""
        words, wanted = words_in(text, self.lookup, self.speller), np.empty(len(text.keys), np.bool_)
        tags = tags_of(wanted) if mark_taggable(words.records, wanted) else text.flags  # else none is read

        offsets, records = words.offsets.copy(), np.empty(len(words.records), MATCH)
        most = _match(self.lookup, self.roles, words.records, text.fallbacks, tags, Matches(offsets, records))
        shift_all(offsets, records, self.roles, np.zeros((4 << most.bit_length(), 3), np.int64))
        return Matches(offsets, records[: offsets[-1]])

    def keyed(self, tokens: Tokens) -> KeyedText:
        fallbacks = self._fallbacks(tokens) if self._has_stand_ins else tokens.fallbacks
        keys = self.language.lemma_keys(tokens)
        return KeyedText(tokens.offsets, keys, fallbacks, tokens.flags, tokens.letters, tokens.edges, IN_ORDER)

    def match_tokens(self, tokens: Tokens) -> Matches:
        return self.match(self.keyed(tokens), lambda wanted: self.language.tags(tokens, wanted))
