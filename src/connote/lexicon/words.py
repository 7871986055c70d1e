"""The first step of matching: from tokens to words, each with its own entry. A joined hashtag is several words."""

from typing import NamedTuple

import numpy as np

from connote.lexicon.lookup import ALSO_A_NAME, BY_TAG, NO_ENTRY, Lookup
from connote.lexicon.spelling import NO_KEY, SHORTEST_MISSPELT, Speller, corrected_key, is_real
from connote.runtime.kernels import Array, inlined, int64, kernel, slot_of, unsigned
from connote.text import tokenizer as tok
from connote.text.compounds import MOST_PIECES, new_splits, split_words

IN_HASHTAG = 2 * ALSO_A_NAME  # one more of the marks
WORD_RECORD = np.dtype(
    [
        ("key", np.int64),
        ("entry", np.int32),  # as in `Lookup.entries`
        ("token", np.int32),
        ("marks", np.uint8),
        ("flags", np.uint8),  # as a token's
    ],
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


class Words(NamedTuple):
    offsets: Array  # where each post's words start
    records: Array  # of WORD_RECORD


@inlined
def _spelling(text: KeyedText, token: int) -> tuple[int, int]:
    place = unsigned(text.spellings[token] if len(text.spellings) else token)
    return text.edges[place], text.edges[place + 1]


@inlined
def _looks_like_name(flags: int) -> bool:
    """Whether a word has a capital inside its sentence, and is not shouted."""
    return flags & (tok.CAPITAL | tok.SHOUTED | tok.SENTENCE) == tok.CAPITAL


@inlined
def _may_be_guessed(flags: int, letters: int) -> bool:
    """A hashtag may, and a long word. One that opens a sentence with a capital may be a name, and must be longer."""
    kind, shortest = flags >> tok.KIND_SHIFT, SHORTEST_MISSPELT + (flags & tok.CAPITAL != 0)
    return (kind == tok.HASHTAG) | ((kind == tok.WORD) & (letters >= shortest) & (not _looks_like_name(flags)))


@kernel
def look_up(lookup: Lookup, text: KeyedText, words: Array, unknown: Array) -> int:
    """Fill in a word for each token. Returns how many are `unknown`: with no entry, and worth a guess."""
    count = 0
    for token in range(len(text.keys)):
        key, word = text.keys[token], words[token]
        slot = slot_of(lookup.keys, key)
        marks = lookup.marks[slot]  # only the token's own key may start a phrase
        if text.fallbacks[token] != key and lookup.entries[slot] == NO_ENTRY:
            slot = slot_of(lookup.keys, text.fallbacks[token])
            marks |= lookup.marks[slot] & BY_TAG
        word["key"], word["token"], word["flags"] = key, token, text.flags[token]
        word["entry"], word["marks"] = lookup.entries[slot], marks
        if marks & ALSO_A_NAME and _looks_like_name(word["flags"]):
            word["entry"], word["marks"] = NO_ENTRY, marks & ~BY_TAG

        # Counted, since a branch here would often be mispredicted.
        start, end = _spelling(text, token)
        unknown[unsigned(count)] = token
        count += (word["entry"] == NO_ENTRY) & (marks == 0) & _may_be_guessed(word["flags"], end - start)
    return count


@kernel
def correct_spellings(lookup: Lookup, speller: Speller, text: KeyedText, words: Array, unknown: Array) -> int:
    """Give misspelt words their entries. Returns the number of hashtags that are left at the start of `unknown`."""
    unreal = hashtags = 0
    for token in unknown:  # a loop of its own, so that its cache misses overlap
        is_hashtag = text.flags[token] >> tok.KIND_SHIFT == tok.HASHTAG
        key = text.fallbacks[token] if is_hashtag else text.keys[token]
        unknown[unreal] = token
        unreal += not is_real(speller, key)

    for token in unknown[:unreal]:
        if text.flags[token] >> tok.KIND_SHIFT == tok.HASHTAG:
            unknown[hashtags] = token
            hashtags += 1
            continue
        start, end = _spelling(text, token)
        meant = corrected_key(speller, text.letters, start, end)
        if meant != NO_KEY:
            slot = slot_of(lookup.keys, meant)
            words[token]["entry"], words[token]["marks"] = lookup.entries[slot], lookup.marks[slot] & BY_TAG
    return hashtags


@inlined
def _add_pieces(lookup: Lookup, splits: Array, size: int, hashtag: Array, out: Array, count: int) -> int:
    """A hashtag's words make a clause of their own. Returns the new number of words."""
    at, flags = int64(0), hashtag["flags"] & tok.SENTENCE | tok.CLAUSE
    while at < size:
        word, slot = out[count], slot_of(lookup.keys, splits[at]["key"])
        word["key"], word["token"], word["flags"] = splits[at]["key"], hashtag["token"], flags
        word["entry"], word["marks"] = lookup.entries[slot], lookup.marks[slot] | IN_HASHTAG
        at, flags, count = splits[at]["end"], 0, count + 1
    return count


@inlined
def _copy(words: Array, start: int, end: int, out: Array, count: int) -> int:
    for at in range(end - start):
        out[count + at] = words[start + at]
    return count + end - start


@inlined
def _move_offsets(offsets: Array, post: int, token: int, by: int, out: Array) -> int:
    """Of the posts from `post` on that start at or before this token. Returns the next post."""
    while post < len(offsets) and offsets[post] <= token:
        out[post] = offsets[post] + by
        post += 1
    return post


@kernel
def split_hashtags(
    lookup: Lookup, speller: Speller, text: KeyedText, hashtags: Array, splits: Array, words: Array, out: Words
) -> None:
    """Copy the `words`, with those of each of the `hashtags` in its place."""
    copied = count = post = int64(0)
    for hashtag in hashtags:
        start, end = _spelling(text, hashtag)
        if split_words(speller.words, speller.costs, text.letters, start + 1, end, splits):
            post = _move_offsets(text.offsets, post, hashtag, count - copied, out.offsets)
            count = _copy(words, copied, hashtag, out.records, count)
            count, copied = (
                _add_pieces(lookup, splits, end - start - 1, words[hashtag], out.records, count),
                hashtag + 1,
            )
            if copied < len(words):
                words[copied]["flags"] |= tok.CLAUSE
    _move_offsets(text.offsets, post, len(words), count - copied, out.offsets)
    _copy(words, copied, len(words), out.records, count)


def words_in(text: KeyedText, lookup: Lookup, speller: Speller | None) -> Words:
    """Without a speller, nothing is guessed."""
    records, unknown = np.empty(len(text.keys), WORD_RECORD), np.empty(len(text.keys), np.int32)
    count = look_up(lookup, text, records, unknown)
    if speller is None or not count:
        return Words(text.offsets, records)
    count = correct_spellings(lookup, speller, text, records, unknown[:count])
    if not count:
        return Words(text.offsets, records)
    out = Words(np.empty(len(text.offsets), np.int64), np.empty(len(records) + count * (MOST_PIECES - 1), WORD_RECORD))
    split_hashtags(lookup, speller, text, unknown[:count], new_splits(), records, out)
    return Words(out.offsets, out.records[: out.offsets[-1]])


@kernel
def mark_taggable(words: Array, wanted: Array) -> bool:
    """Mark the tokens whose entries depend on their tags, and say whether there are any."""
    has_any = False
    for word in words:
        wanted[word["token"]] = word["marks"] & (BY_TAG | IN_HASHTAG) == BY_TAG
        has_any |= wanted[word["token"]]
    return has_any
