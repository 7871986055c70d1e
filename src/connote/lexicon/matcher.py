"""Find a lexicon's entries among tokens, and the rules that apply to each match.

Scoring, explaining and fitting all go through here, so they can't disagree.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl

from connote.lexicon import rules
from connote.runtime.kernels import Array, Index, inlined, kernel, mix, slot_of
from connote.text import tokenizer as tok
from connote.text.keys import keys_of
from connote.text.language import Language
from connote.text.tags import POS
from connote.text.tokenizer import Tokens
from connote.text.words import types_of

WILDCARD = r"^\p{L}[^ *]*\*$"
UNTAGGABLE = len(POS)  # the column of `by_tag` with a word's commonest entry
SIEVE = 1 << 15
# The kinds of token that negation and intensifiers reach, as bits.
WORDLIKE = sum(1 << kind for kind in (tok.WORD, tok.NUMBER, tok.CASHTAG, tok.PLACEHOLDER))
# What a key can be, as bits.
STARTS_PHRASE, BY_TAG, NEGATOR, CONTRAST, INTENSIFIER, SOFTENER = (1 << bit for bit in range(6))


class Table(NamedTuple):
    slots: Array
    entries: Array  # by slot: the entry, or for BY_TAG a row of `by_tag`, or -1
    roles: Array
    by_tag: Array
    sieve: Array  # a bit for each phrase and start of one: most pairs of words need no look-up


class Text(NamedTuple):
    """The little that matching needs to know of a batch of posts."""

    offsets: Array
    keys: Array
    fallbacks: Array
    flags: Array


class Matches(NamedTuple):
    offsets: Array  # where each post's matches start
    entries: Array
    starts: Array  # tokens
    lengths: Array
    rules: Array


@kernel
def _chain(offsets: Array, keys: Array, prefixes: Array) -> None:
    for entry in range(len(offsets) - 1):
        for at in range(offsets[entry], offsets[entry + 1]):
            prefixes[at] = keys[at] if at == offsets[entry] else mix(prefixes[at - 1] * 31, keys[at])


@kernel
def _place(slots: Array, keys: Array, places: Array) -> None:
    for k in range(len(keys)):
        places[k] = slot_of(slots, keys[k])
        slots[places[k]] = keys[k]


@kernel
def _look_up(table: Table, text: Text, found: Array, roles: Array) -> int:
    """Each token's entry and roles. Returns how many tokens' entries depend on their tags."""
    count = 0
    for at in range(len(found)):
        slot = slot_of(table.slots, text.keys[at])
        role = table.roles[slot]
        if text.fallbacks[at] != text.keys[at] and table.entries[slot] < 0 and role < NEGATOR:
            slot = slot_of(table.slots, text.fallbacks[at])
            role |= table.roles[slot]  # the token's own key may still start a phrase
        found[at], roles[at] = table.entries[slot], role
        count += role & BY_TAG != 0
    return count


@inlined
def _longest(table: Table, text: Text, start: int, end: int) -> tuple[int, int]:
    """The longest phrase that starts here, and its length."""
    entry, length, key = -1, 1, text.keys[start]
    for at in range(start + 1, end):
        key = mix(key * 31, text.keys[at])
        if not table.sieve[key >> 11 & (SIEVE - 1)] >> (key >> 8 & 7) & 1:
            break
        # A phrase crosses no line, but may hold a full stop of its own.
        if text.flags[at] & tok.SENTENCE and text.flags[at - 1] >> tok.KIND_SHIFT != tok.PUNCTUATION:
            break
        slot = slot_of(table.slots, key)
        if table.entries[slot] >= 0:
            entry, length = table.entries[slot], at + 1 - start
        if not table.roles[slot] & STARTS_PHRASE:
            break
    return entry, length


@inlined
def _seen_before(seen: Array, post: int, entry: int) -> bool:
    """A hash set that needs no clearing: a slot left by an earlier post counts as empty."""
    stamp, slot = (post + 1) << 32 | entry, entry * 40503 & (len(seen) - 1)
    while 0 < seen[slot] ^ stamp < 1 << 32:  # this post's, and another entry
        slot = (slot + 1) & (len(seen) - 1)
    before, seen[slot] = seen[slot] == stamp, stamp
    return before


@kernel
def _match(table: Table, text: Text, found: Array, roles: Array, tags: Array, seen: Array, out: Matches) -> int:
    count = out.offsets[0] = 0
    for post in range(len(text.offsets) - 1):
        at, end = text.offsets[post], text.offsets[post + 1]
        negated_until = degree = contrast = 0
        uncontrasted = count
        while at < end:
            flags, role, entry, length = text.flags[at], roles[at], found[at], 1
            goes_on = (flags & tok.CLAUSE == 0) & (WORDLIKE >> (flags >> tok.KIND_SHIFT) & 1)
            negated_until, degree = negated_until * goes_on, degree * goes_on
            if flags & tok.SENTENCE:
                contrast, uncontrasted = 0, count
            if role & BY_TAG:
                row, entry = entry, table.by_tag[entry, tags[at]]
                if entry < 0 and (flags >> tok.KIND_SHIFT == tok.HASHTAG or end - text.offsets[post] == 1):
                    entry = table.by_tag[row, UNTAGGABLE]  # a hashtag or a lone word has no context to be tagged by
            if role & STARTS_PHRASE:
                phrase, length = _longest(table, text, at, end)
                if phrase >= 0:
                    entry, role = phrase, 0
            if role & CONTRAST:
                for earlier in range(uncontrasted, count):
                    out.rules[earlier] = out.rules[earlier] & ~rules.AFTER_CONTRAST | rules.BEFORE_CONTRAST
                contrast, uncontrasted, negated_until = rules.AFTER_CONTRAST, count, 0
            if entry >= 0:
                bits = contrast | rules.REPEATED * _seen_before(seen, post, entry)
                bits |= rules.NEGATED if at < negated_until and not role & NEGATOR else degree
                out.entries[count], out.starts[count], out.lengths[count], out.rules[count] = entry, at, length, bits
                count += 1
            at += length
            negated_until = at + rules.NEGATION_SCOPE if role & NEGATOR else negated_until
            degree = rules.STRONGER if role & INTENSIFIER else rules.WEAKER if role & SOFTENER else 0
        out.offsets[post + 1] = count
    return count


class Matcher:
    """Entries are known by their position. Of two with the same word and tag, the first is used."""

    def __init__(self, words: pl.Series, pos: pl.Series, language: Language, counts: Array | None = None) -> None:
        self.language = language
        wild = words.str.contains(WILDCARD)
        self._stems = set(words.filter(wild).str.strip_suffix("*"))
        roles = {NEGATOR: language.negators, CONTRAST: language.contrasts}
        roles |= {INTENSIFIER: language.intensifiers, SOFTENER: language.softeners}
        self._stem_sizes = sorted(set(map(len, self._stems)), reverse=True)
        self.rewrites = bool(self._stems or language.elisions) or language.has_lemmas
        parts = words.str.split(" ")
        offsets = np.concatenate([[0], parts.list.len().cum_sum().to_numpy()]).astype(np.int64)
        keys = keys_of(parts.explode()) if len(words) else np.empty(0, np.int64)
        _chain(offsets, keys, keys)
        single = np.flatnonzero(np.diff(offsets) == 1)
        if counts is not None:  # a stretched word falls back on the commonest word with its skeleton
            single = single[np.argsort(-counts[single], kind="stable")]
        skeletons = keys_of(words.gather(single), tok.SKELETON)
        size = 2 << (len(keys) + len(single) + len("".join(roles.values()))).bit_length()
        self._slots = np.zeros(size, np.int64)
        entries, marks = np.full(size, -1, np.int32), np.zeros(size, np.uint8)
        places = self._places(keys)
        last = places[offsets[1:] - 1]
        marks[np.delete(places, offsets[1:] - 1)] = STARTS_PHRASE
        tags = pos.replace_strict(POS, range(len(POS)), default=-1, return_dtype=pl.Int8).to_numpy()
        tagged = (tags >= 0) & (np.diff(offsets) == 1)
        plain, tagged = np.flatnonzero(~tagged)[::-1], np.flatnonzero(tagged)[::-1]
        entries[last[plain]] = plain
        split, rows = np.unique(last[tagged], return_inverse=True)
        by_tag = np.repeat(entries[split, None], len(POS) + 1, axis=1)
        by_tag[rows, tags[tagged]] = tagged
        if counts is not None:
            commonest_last = np.argsort(counts[tagged], kind="stable")
            by_tag[rows[commonest_last], UNTAGGABLE] = tagged[commonest_last]
        entries[split] = np.arange(len(split))
        marks[split] |= BY_TAG
        for role, listed in roles.items():
            marks[self._places(keys_of(pl.Series(listed.split(), dtype=pl.String)))] |= role
        first = Index(skeletons).firsts
        shadows, originals = self._places(skeletons[first]), last[single[first]]
        entries[shadows], marks[shadows] = entries[originals], marks[originals] & ~np.uint8(STARTS_PHRASE)
        sieve, longer = np.zeros(SIEVE, np.uint8), np.delete(keys, offsets[:-1])
        np.bitwise_or.at(sieve, longer >> 11 & (SIEVE - 1), (1 << (longer >> 8 & 7)).astype(np.uint8))
        self.table = Table(self._slots, entries, marks, by_tag, sieve)

    def _places(self, keys: Array) -> Array:
        places = np.empty(len(keys), np.int64)
        _place(self._slots, keys, places)
        return places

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

    def match(self, text: Text, tags_of: Callable[[Array], Array]) -> Matches:
        """`tags_of` is given the tokens whose entry depends on their tag, if there are any."""
        size = len(text.keys)
        found, roles = np.empty(size, np.int32), np.empty(size, np.uint8)
        tags = tags_of(roles & BY_TAG != 0) if _look_up(self.table, text, found, roles) else text.flags
        longest = size if len(text.offsets) == 2 else int(np.diff(text.offsets).max(initial=0))
        entries, starts = np.empty(size, np.int32), np.empty(size, np.int32)
        lengths, bits = np.empty(size, np.uint8), np.empty(size, np.uint8)
        out = Matches(np.empty(len(text.offsets), np.int64), entries, starts, lengths, bits)
        n = _match(self.table, text, found, roles, tags, np.zeros(max(1024, 2 << longest.bit_length()), np.int64), out)
        return Matches(out.offsets, entries[:n], starts[:n], lengths[:n], bits[:n])

    def match_tokens(self, tokens: Tokens) -> Matches:
        fallbacks = self._fallbacks(tokens) if self._stems or self.language.elisions else tokens.fallbacks
        text = Text(tokens.offsets, self.language.lemma_keys(tokens), fallbacks, tokens.flags)
        return self.match(text, lambda wanted: self.language.tags(tokens, wanted))
