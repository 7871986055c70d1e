"""Find a lexicon's entries among tokens, and the rules that apply to each match.

Scoring, explaining and fitting all go through here, so they can't disagree.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl

from connote.lexicon.lookup import (
    BY_TAG,
    CONTRAST,
    INTENSIFIER,
    NEGATOR,
    NO_ENTRY,
    SOFTENER,
    STARTS_PHRASE,
    UNTAGGABLE,
    Lookup,
    extended,
    lookup_of,
    sieve_bit,
)
from connote.lexicon.rules import AFTER_CONTRAST, BEFORE_CONTRAST, NEGATED, REPEATED, STRONGER, WEAKER, Rules
from connote.runtime.kernels import Array, inlined, kernel, slot_of
from connote.schema import WILDCARD
from connote.text import tokenizer as tok
from connote.text.keys import keys_of
from connote.text.language import Language
from connote.text.tokenizer import Tokens
from connote.text.words import types_of

# The kinds of token that negation and intensifiers reach, as bits.
WORDLIKE = sum(1 << kind for kind in (tok.WORD, tok.NUMBER, tok.CASHTAG, tok.PLACEHOLDER))


class KeyedText(NamedTuple):
    """The little that matching needs to know of a batch of posts. The fields are as in `Tokens`."""

    offsets: Array
    keys: Array
    fallbacks: Array
    flags: Array


class Matches(NamedTuple):
    """Every array but `offsets` has an item for each match."""

    offsets: Array  # where each post's matches start
    entries: Array
    starts: Array  # its first token
    lengths: Array  # in tokens
    clauses: Array  # its clause, counted from 0 in each post; punctuation, a face or a contrast starts a new one
    rule_bits: Array

    def spans(self, tokens: Tokens) -> tuple[Array, Array]:
        """Where each match starts and ends in its post's cleaned text."""
        return tokens.spans[self.starts, 0], tokens.spans[self.starts + self.lengths - 1, 1]

    @property
    def is_first(self) -> Array:
        """Whether each match is its entry's first in its post."""
        return self.rule_bits & REPEATED == 0


@kernel
def _look_up(lookup: Lookup, text: KeyedText, entries: Array, roles: Array) -> int:
    """Fill in each token's entry and roles. Returns how many tokens' entries depend on their tags."""
    by_tag = 0
    for at in range(len(entries)):
        slot = slot_of(lookup.keys, text.keys[at])
        role = lookup.roles[slot]
        if text.fallbacks[at] != text.keys[at] and lookup.entries[slot] == NO_ENTRY and role < NEGATOR:
            slot = slot_of(lookup.keys, text.fallbacks[at])
            role |= lookup.roles[slot]  # the token's own key may still start a phrase
        entries[at], roles[at] = lookup.entries[slot], role
        by_tag += role & BY_TAG != 0
    return by_tag


@inlined
def _tagged_entry(lookup: Lookup, row: int, tag: int, flags: int, post_length: int) -> int:
    entry = lookup.by_tag[row, tag]
    has_no_context = flags >> tok.KIND_SHIFT == tok.HASHTAG or post_length == 1
    return lookup.by_tag[row, UNTAGGABLE] if entry == NO_ENTRY and has_no_context else entry


@inlined
def _longest_phrase(lookup: Lookup, text: KeyedText, start: int, end: int) -> tuple[int, int]:
    """The entry and length of the longest phrase that starts here, or NO_ENTRY and 1."""
    entry, length, key = NO_ENTRY, 1, text.keys[start]
    for at in range(start + 1, end):
        key = extended(key, text.keys[at])
        byte, mask = sieve_bit(key)
        if not lookup.sieve[byte] & mask:
            break
        # A phrase crosses no line, but may hold a full stop of its own.
        if text.flags[at] & tok.SENTENCE and text.flags[at - 1] >> tok.KIND_SHIFT != tok.PUNCTUATION:
            break
        slot = slot_of(lookup.keys, key)
        if lookup.entries[slot] != NO_ENTRY:
            entry, length = lookup.entries[slot], at + 1 - start
        if not lookup.roles[slot] & STARTS_PHRASE:
            break
    return entry, length


@inlined
def _seen_before(seen: Array, post: int, entry: int) -> bool:
    """A hash set that needs no clearing: a slot left by an earlier post counts as empty."""
    stamp = (post + 1) << 32 | entry
    slot = entry * 40503 & (len(seen) - 1)  # Knuth's multiplier for 16 bits
    while 0 < seen[slot] ^ stamp < 1 << 32:  # this post's, and another entry
        slot = (slot + 1) & (len(seen) - 1)
    before, seen[slot] = seen[slot] == stamp, stamp
    return before


@kernel
def _match(
    lookup: Lookup, text: KeyedText, entries: Array, roles: Array, tags: Array, scope: int, seen: Array, out: Matches
) -> int:
    """Fill `out` from each token's `entries`, `roles` and `tags`. Returns the number of matches."""
    count = out.offsets[0] = 0
    for post in range(len(text.offsets) - 1):
        at, end = text.offsets[post], text.offsets[post + 1]
        clause = -1
        negated_until = 0  # a token's position
        degree = contrast = 0  # rule bits for the next match
        first_uncontrasted = count  # the first match that a "but" would play down
        while at < end:
            flags, role, entry, length = text.flags[at], roles[at], entries[at], 1
            # Multiplied, since a branch here would often be mispredicted.
            in_reach = (flags & tok.CLAUSE == 0) & (WORDLIKE >> (flags >> tok.KIND_SHIFT) & 1)
            negated_until, degree = negated_until * in_reach, degree * in_reach
            if flags & tok.SENTENCE:
                contrast, first_uncontrasted = 0, count

            if role & BY_TAG:
                entry = _tagged_entry(lookup, entry, tags[at], flags, end - text.offsets[post])
            if role & STARTS_PHRASE:
                phrase, length = _longest_phrase(lookup, text, at, end)
                if phrase != NO_ENTRY:
                    entry, role = phrase, 0  # a shifter inside a phrase shifts nothing

            clause += (flags & tok.CLAUSE != 0) | (role & CONTRAST != 0)
            if role & CONTRAST:
                for earlier in range(first_uncontrasted, count):
                    out.rule_bits[earlier] = out.rule_bits[earlier] & ~AFTER_CONTRAST | BEFORE_CONTRAST
                contrast, first_uncontrasted, negated_until = AFTER_CONTRAST, count, 0

            if entry != NO_ENTRY:
                rule_bits = contrast | REPEATED * _seen_before(seen, post, entry)
                rule_bits |= NEGATED if at < negated_until and not role & NEGATOR else degree
                out.entries[count], out.starts[count], out.lengths[count] = entry, at, length
                out.clauses[count], out.rule_bits[count] = clause, rule_bits
                count += 1

            at += length
            negated_until = at + scope if role & NEGATOR else negated_until
            degree = STRONGER if role & INTENSIFIER else WEAKER if role & SOFTENER else 0
        out.offsets[post + 1] = count
    return count


class Matcher:
    """`entries` has `word`, `pos` and perhaps `count`, by which ties are settled. An entry is known by its row."""

    def __init__(self, entries: pl.DataFrame, language: Language, rules: Rules) -> None:
        self.language, self.rules = language, rules
        self.lookup = lookup_of(entries, rules.shifters)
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
        size = len(text.keys)
        entries, roles = np.empty(size, np.int32), np.empty(size, np.uint8)
        needs_tags = _look_up(self.lookup, text, entries, roles)
        tags = tags_of(roles & BY_TAG != 0) if needs_tags else roles  # any bytes will do where none is read

        is_one_post = len(text.offsets) == 2
        longest = size if is_one_post else int(np.diff(text.offsets).max(initial=0))
        seen = np.zeros(max(1024, 2 << longest.bit_length()), np.int64)
        offsets = np.empty(len(text.offsets), np.int64)
        matched, starts, clauses = np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.int32)
        lengths, rule_bits = np.empty(size, np.uint8), np.empty(size, np.uint8)
        out = Matches(offsets, matched, starts, lengths, clauses, rule_bits)
        n = _match(self.lookup, text, entries, roles, tags, self.rules.negation_scope, seen, out)
        return Matches(offsets, matched[:n], starts[:n], lengths[:n], clauses[:n], rule_bits[:n])

    def match_tokens(self, tokens: Tokens) -> Matches:
        fallbacks = self._fallbacks(tokens) if self._has_stand_ins else tokens.fallbacks
        text = KeyedText(tokens.offsets, self.language.lemma_keys(tokens), fallbacks, tokens.flags)
        return self.match(text, lambda wanted: self.language.tags(tokens, wanted))
