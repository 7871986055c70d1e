"""The first step of matching: from tokens to words, each with its own entry. A joined hashtag is several words."""

from typing import NamedTuple

import numpy as np

from connote.lexicon.lookup import BY_TAG, NO_ENTRY, Lookup
from connote.lexicon.spelling import NO_KEY, SHORTEST_MISSPELT, Speller, corrected_key, is_real
from connote.runtime.kernels import Array, inlined, int64, kernel, slot_of
from connote.text import tokenizer as tok
from connote.text.compounds import split_words

IN_HASHTAG = 2 * BY_TAG  # one more of the marks
WORD_RECORD = np.dtype(
    [
        ("key", np.int64),
        ("entry", np.int32),  # as in `Lookup.entries`
        ("token", np.int32),
        ("marks", np.uint8),
        ("flags", np.uint8),  # as a token's
    ],
    align=True,
)


class KeyedText(NamedTuple):
    """What matching needs to know of a batch of posts. The fields are as in `Tokens`, but for the last."""

    offsets: Array
    keys: Array
    fallbacks: Array
    flags: Array
    letters: Array
    edges: Array
    spellings: Array  # each token's place in `edges`; empty where the tokens are spelled in their order


@inlined
def _spelling(text: KeyedText, token: int) -> tuple[int, int]:
    place = text.spellings[token] if len(text.spellings) else token
    return text.edges[place], text.edges[place + 1]


@inlined
def _may_be_misspelt(flags: int, letters: int) -> bool:
    """A word with a capital inside a sentence is more likely a name."""
    is_name = flags & (tok.CAPITAL | tok.SHOUTED | tok.SENTENCE) == tok.CAPITAL
    return flags >> tok.KIND_SHIFT == tok.WORD and letters >= SHORTEST_MISSPELT and not is_name


@inlined
def _is_compound(speller: Speller, text: KeyedText, token: int, splits: Array) -> bool:
    """Whether a token is a hashtag of several words. If so, they are in `splits`."""
    if text.flags[token] >> tok.KIND_SHIFT != tok.HASHTAG or is_real(speller, text.fallbacks[token]):
        return False
    start, end = _spelling(text, token)
    return split_words(speller.words, speller.costs, text.letters, start + 1, end, splits)


@inlined
def _add_pieces(lookup: Lookup, splits: Array, size: int, token: int, flags: int, words: Array, count: int) -> int:
    """A hashtag's words make a clause of their own. Returns the new number of words."""
    at, flags = int64(0), flags & tok.SENTENCE | tok.CLAUSE
    while at < size:
        word, slot = words[count], slot_of(lookup.keys, splits[at]["key"])
        word["key"], word["token"], word["flags"] = splits[at]["key"], token, flags
        word["entry"], word["marks"] = lookup.entries[slot], lookup.marks[slot] | IN_HASHTAG
        at, flags, count = splits[at]["end"], 0, count + 1
    return count


@kernel
def look_up(lookup: Lookup, speller: Speller, text: KeyedText, splits: Array, offsets: Array, words: Array) -> None:
    """Fill in `words`, and the `offsets` of each post's."""
    count = offsets[0] = int64(0)
    for post in range(len(offsets) - 1):
        opening = 0
        for token in range(text.offsets[post], text.offsets[post + 1]):
            key, flags = text.keys[token], text.flags[token] | opening
            slot = slot_of(lookup.keys, key)
            marks, opening = lookup.marks[slot], 0
            if lookup.entries[slot] == NO_ENTRY and text.fallbacks[token] != key:
                slot = slot_of(lookup.keys, text.fallbacks[token])

            if lookup.entries[slot] == NO_ENTRY:
                start, end = _spelling(text, token)
                if _is_compound(speller, text, token, splits):
                    count = _add_pieces(lookup, splits, end - start - 1, token, flags, words, count)
                    opening = tok.CLAUSE
                    continue
                if not marks and _may_be_misspelt(flags, end - start):
                    meant = corrected_key(speller, text.letters, start, end, key)
                    slot = slot if meant == NO_KEY else slot_of(lookup.keys, meant)

            word = words[count]
            word["key"], word["token"], word["flags"] = key, token, flags
            word["entry"] = lookup.entries[slot]
            word["marks"] = marks | lookup.marks[slot] & BY_TAG  # only the token's own key may start a phrase
            count += 1
        offsets[post + 1] = count


@kernel
def mark_taggable(words: Array, wanted: Array) -> bool:
    """Mark the tokens whose entries depend on their tags, and say whether there are any."""
    has_any = False
    for word in words:
        wanted[word["token"]] = word["marks"] & (BY_TAG | IN_HASHTAG) == BY_TAG
        has_any |= wanted[word["token"]]
    return has_any


@kernel
def hashtags_in(flags: Array) -> int:
    count = 0
    for at in range(len(flags)):
        count += flags[at] >> tok.KIND_SHIFT == tok.HASHTAG
    return count
