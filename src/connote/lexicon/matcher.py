"""Find a lexicon's entries among tokens, and the shifters that act on each match.

Scoring, explaining and fitting all go through here, so they can't disagree.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from connote.lexicon.entries import completed, with_exact_words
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
from connote.lexicon.shifting import MATCH, room_for_repeats, shift_all
from connote.lexicon.spelling import NO_WORDS, Speller, real_words_of, speller_of
from connote.lexicon.words import IN_HASHTAG, KeyedText, mark_taggable, words_in
from connote.runtime.kernels import Array, inlined, int64, kernel_sized_by, unsigned
from connote.runtime.recall import Recall
from connote.schema import CONTEXT_COLUMNS, IS_NEVER_GUESSED, IS_SHIFTER, WILDCARD, classes_in
from connote.text import tokenizer as tok
from connote.text.keys import keys_of
from connote.text.language import Language
from connote.text.morphology import Analysed
from connote.text.tags import BY_KIND
from connote.text.tokenizer import Tokens
from connote.text.words import types_of

HASHTAG_TAG = int(BY_KIND[tok.HASHTAG])
IN_ORDER = np.empty(0, np.int32)  # as `KeyedText.spellings`
_lookups, _spellers = Recall[Lookup](), Recall[Speller]()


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


@kernel_sized_by("words")
def match_all(lookup: Lookup, roles: Array, words: Array, fallbacks: Array, tags: Array, out: Matches) -> int:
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
    if guessable.is_empty() or (real := real_words_of(language.code)) is NO_WORDS:
        return None
    # Where words inflect, no list has all their real forms, and so none is taken for a misspelling.
    meant = guessable.filter(pl.col("label") != "neutral", language.morphology is None)
    meant = meant.sort("count", "word").select("word")
    return _spellers.get(meant, language.code, lambda: speller_of(meant["word"], real, language.compounds))


def _lookup_for(entries: pl.DataFrame, language: Language, guesses: bool) -> Lookup:
    names = language.words_that_are_names if guesses else []
    stem_keys = language.fallback_keys if guesses and language.morphology else None
    keyed = entries.select("word", "pos", "count", "exact")
    return _lookups.get(keyed, (language.code, guesses), lambda: lookup_of(keyed, names, stem_keys))


def as_matched(entries: pl.DataFrame) -> pl.DataFrame:
    """All that matching depends on.

    In a one-sided lexicon, shifters act on every other entry, whatever its label. So those of a set match alike.
    """
    label = pl.col("label")
    if classes_in(entries).is_one_sided:
        label = pl.when(IS_SHIFTER).then(pl.lit("neutral")).otherwise(pl.lit("positive"))
    return entries.select("word", "pos", "count", "language", *CONTEXT_COLUMNS, label=label)


class Matcher:
    """`entries` is a lexicon's table, or has at least `word` and `label`. An entry is known by its row.

    With `guesses`, joined hashtags, compounds and misspellings are read.
    """

    def __init__(self, entries: pl.DataFrame, language: Language, *, guesses: bool = True) -> None:
        entries = as_matched(completed(entries, language))
        self.language = language = with_exact_words(language, entries)
        self.lookup = _lookup_for(entries, language, guesses)
        self.network = language.network if len(self.lookup.by_tag) else None
        self.roles = roles_of(entries)
        self.speller = _speller_for(entries, language) if guesses else None
        words = entries["word"]
        self._stems = set(words.filter(words.str.contains(WILDCARD)).str.strip_suffix("*"))
        self._stem_sizes = sorted(set(map(len, self._stems)), reverse=True)
        self.has_wildcards = bool(self._stems)

    def _wildcard_over(self, spelling: str) -> str:
        """The longest that covers it, or nothing."""
        stems = (spelling.lstrip("#")[:size] for size in self._stem_sizes)
        return next((f"{stem}*" for stem in stems if stem in self._stems), "")

    def wildcards_over(self, words: pl.Series) -> tuple[Array, Array]:
        """The key and the length of each word's."""
        covering = pl.Series(map(self._wildcard_over, words), dtype=pl.String)
        return keys_of(covering), covering.str.len_chars().to_numpy()

    def _wildcards(self, tokens: Tokens) -> tuple[Array, Array]:
        types = types_of(tokens)
        keys, lengths = self.wildcards_over(types.words)
        return keys[types.ids], lengths[types.ids]

    def _fallbacks(self, text: Analysed) -> Array:
        """A word without an entry matches the longest wildcard over its lemma, or over it as it was written."""
        keys, lengths = self._wildcards(text.words)
        if text.sources is not None:
            written_keys, written_lengths = map(text.of_words, self._wildcards(text.written))
            is_longer = (written_lengths > lengths) & (np.diff(text.sources, prepend=-1) > 0)
            is_longer &= not self.language.unspaced
            keys, lengths = np.where(is_longer, written_keys, keys), np.where(is_longer, written_lengths, lengths)
        return np.where(lengths > 0, keys, text.words.fallbacks)

    def match(self, text: KeyedText, tags_of: Callable[[Array], Array]) -> Matches:
        """`tags_of` is given a mask of the tokens whose entry depends on their tag, if there are any."""
        words, wanted = words_in(text, self.lookup, self.speller), np.empty(len(text.keys), np.bool_)
        tags = tags_of(wanted) if mark_taggable(words.records, wanted) else text.flags  # else none is read

        offsets, records = words.offsets.copy(), np.empty(len(words.records), MATCH)
        most = match_all(self.lookup, self.roles, words.records, text.fallbacks, tags, Matches(offsets, records))
        shift_all(offsets, records, self.roles, room_for_repeats(most))
        return Matches(offsets, records[: offsets[-1]])

    def keyed(self, text: Analysed) -> KeyedText:
        words = text.words
        fallbacks = self._fallbacks(text) if self.has_wildcards else words.fallbacks
        return KeyedText(words.offsets, words.keys, fallbacks, words.flags, words.letters, words.edges, IN_ORDER)

    def match_words(self, text: Analysed) -> Matches:
        """`text` must come from this matcher's `language`, and the matches point to its `words`."""
        return self.match(self.keyed(text), partial(self.language.word_tags, text))

    def match_tokens(self, tokens: Tokens) -> Matches:
        return self.match_words(self.language.analyse(tokens))
