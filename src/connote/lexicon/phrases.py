"""Find the phrase that starts at a word: a plain one, one at an end of its clause, or one with a gap."""

from connote.lexicon.lookup import (
    ENDS_CLAUSE_ALONE,
    NO_ENTRY,
    OPENS_CLAUSE,
    STARTS_GAPPED,
    STARTS_PHRASE,
    Lookup,
    extended,
)
from connote.lexicon.words import IN_HASHTAG
from connote.runtime.hashing import may_be_in, slot_of
from connote.runtime.kernels import Array, inlined, int64, subroutine
from connote.schema import CLAUSE_END, GAP
from connote.text import tokenizer as tok
from connote.text.keys import key_of

# The kinds of token that a span is made of, as bits.
WORDLIKE = sum(1 << kind for kind in (tok.WORD, tok.NUMBER, tok.CASHTAG, tok.PLACEHOLDER, tok.PUNCTUATION))
GAP_KEY, CLAUSE_END_KEY = key_of(GAP), key_of(CLAUSE_END)
LONGEST_GAP = 4  # words


@inlined
def goes_on(flags: int) -> bool:
    """Whether a word is in the same span as the one before it."""
    return (flags & tok.CLAUSE == 0) & (WORDLIKE >> (flags >> tok.KIND_SHIFT) & 1 == 1)


@inlined
def _is_clause_end(words: Array, at: int, end: int) -> bool:
    """Whether the word before `at` is its clause's last. Before a quotation mark or a hashtag, it is not."""
    if at == end:
        return True
    kind = words[at]["flags"] >> tok.KIND_SHIFT
    if tok.EMOTICON <= kind <= tok.PUNCTUATION:
        return at + 1 == end or words[at + 1]["flags"] & tok.CLAUSE != 0
    return words[at]["flags"] & tok.SENTENCE != 0 or (
        words[at]["token"] != words[at - 1]["token"] and words[at - 1]["marks"] & IN_HASHTAG != 0
    )


@inlined
def _phrase_entry(lookup: Lookup, key: int) -> int:
    return lookup.entries[slot_of(lookup.keys, key)] if may_be_in(lookup.sieve, key) else NO_ENTRY


@inlined
def _longest_phrase(lookup: Lookup, words: Array, start: int, end: int, key: int, entry: int) -> tuple[int, int]:
    """The entry and length of the longest phrase that starts here, or `entry` and 1. `key` is its first word's."""
    length = int64(1)
    for at in range(start + 1, end + 1):
        if _is_clause_end(words, at, end):
            final = _phrase_entry(lookup, extended(key, CLAUSE_END_KEY))
            entry, length = (entry, length) if final == NO_ENTRY else (final, at - start)
        if at == end:
            break
        key = extended(key, words[at]["key"])
        if not may_be_in(lookup.sieve, key):
            break
        # A phrase crosses no line, but may hold a full stop of its own.
        if words[at]["flags"] & tok.SENTENCE and words[at - 1]["flags"] >> tok.KIND_SHIFT != tok.PUNCTUATION:
            break
        if (words[at]["marks"] | words[at - 1]["marks"]) & IN_HASHTAG and words[at]["flags"] & tok.CLAUSE:
            break  # nor does it lead into a hashtag, or out of one
        slot = slot_of(lookup.keys, key)
        if lookup.entries[slot] != NO_ENTRY and words[at]["key"] != CLAUSE_END_KEY:
            entry, length = lookup.entries[slot], at + 1 - start
        if not lookup.marks[slot] & STARTS_PHRASE:
            break
    return entry, length


@subroutine
def _gapped_phrase(lookup: Lookup, words: Array, fallbacks: Array, start: int, end: int) -> int:
    """The entry of a phrase such as "can't ... enough", or NO_ENTRY. Its last word then matches nothing else."""
    opening = extended(words[start]["key"], GAP_KEY)
    for at in range(start + 1, min(end, start + LONGEST_GAP + 2)):
        word = words[at]
        if not goes_on(word["flags"]):
            break
        entry = _phrase_entry(lookup, extended(opening, word["key"]))
        entry = _phrase_entry(lookup, extended(opening, fallbacks[word["token"]])) if entry == NO_ENTRY else entry
        if entry != NO_ENTRY:
            word["entry"], word["marks"] = NO_ENTRY, 0
            return entry
    return NO_ENTRY


@inlined
def may_start_phrase(lookup: Lookup, word: Array, following: Array, is_last: bool) -> bool:
    """Most words fail this test. It has no branches, since half of all words start some phrase."""
    may_go_on = may_be_in(lookup.sieve, extended(word["key"], following["key"]))
    may_end = is_last | (following["flags"] >> tok.KIND_SHIFT != tok.WORD)
    possible = STARTS_GAPPED | STARTS_PHRASE * may_go_on | ENDS_CLAUSE_ALONE * may_end
    possible |= OPENS_CLAUSE * (word["flags"] & tok.CLAUSE != 0)
    return (word["marks"] & possible != 0) & (word["key"] != CLAUSE_END_KEY)


@subroutine
def phrase_at(lookup: Lookup, words: Array, fallbacks: Array, at: int, end: int) -> tuple[int, int]:
    """The entry and length of the phrase that starts here, or NO_ENTRY and 1."""
    word = words[at]
    entry, length = _longest_phrase(lookup, words, at, end, word["key"], int64(NO_ENTRY))
    if word["marks"] & OPENS_CLAUSE and word["flags"] & tok.CLAUSE:
        key = extended(CLAUSE_END_KEY, word["key"])
        opening, its_length = _longest_phrase(lookup, words, at, end, key, int64(_phrase_entry(lookup, key)))
        if opening != NO_ENTRY and its_length >= length:
            return opening, its_length
    if entry == NO_ENTRY and word["marks"] & STARTS_GAPPED:
        entry = _gapped_phrase(lookup, words, fallbacks, at, end)
    return entry, length
