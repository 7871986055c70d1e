"""The first step of matching: from tokens to words, each with its own entry. A hashtag or compound may be several."""

from typing import NamedTuple

import numpy as np

from connote.lexicon.lookup import ALSO_A_NAME, BY_TAG, NO_ENTRY, Lookup
from connote.lexicon.spelling import NO_KEY, SHORTEST_MISSPELT, Speller, corrected_key, is_real
from connote.runtime.hashing import slot_of
from connote.runtime.kernels import Array, inlined, int64, kernel_sized_by, unsigned
from connote.text import tokenizer as tok
from connote.text.compounds import MOST_PIECES, new_splits, split_words

IN_HASHTAG = 2 * ALSO_A_NAME  # one more of the marks
SHORTEST_COMPOUND, SHORTEST_PART, MOST_PARTS = 7, 3, 4  # letters; letters; with any linking s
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
def _may_be_guessed(flags: int, letters: int, compounds: bool) -> bool:
    """A hashtag may, and a long word. One that opens a sentence with a capital may be a name, and must be longer."""
    kind, shortest = flags >> tok.KIND_SHIFT, SHORTEST_MISSPELT + (flags & tok.CAPITAL != 0)
    is_long = letters >= SHORTEST_COMPOUND if compounds else (letters >= shortest) & (not tok.looks_like_name(flags))
    return (kind == tok.HASHTAG) | ((kind == tok.WORD) & is_long)


@kernel_sized_by("words")
def look_up(lookup: Lookup, text: KeyedText, compounds: bool, words: Array, unknown: Array) -> int:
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
        if marks & ALSO_A_NAME and tok.looks_like_name(word["flags"]):
            word["entry"], word["marks"] = NO_ENTRY, marks & ~BY_TAG

        # Counted, since a branch here would often be mispredicted.
        start, end = _spelling(text, token)
        unknown[unsigned(count)] = token
        count += (word["entry"] == NO_ENTRY) & (marks == 0) & _may_be_guessed(word["flags"], end - start, compounds)
    return count


@kernel_sized_by("words")
def correct_spellings(lookup: Lookup, speller: Speller, text: KeyedText, words: Array, unknown: Array) -> int:
    """Give misspelt words their entries. Returns how many hashtags and compounds are left at the start of `unknown`."""
    unreal = joined = 0
    for token in unknown:  # a loop of its own, so that its cache misses overlap
        is_hashtag = text.flags[token] >> tok.KIND_SHIFT == tok.HASHTAG
        key = text.fallbacks[token] if is_hashtag else text.keys[token]
        unknown[unreal] = token
        unreal += not is_real(speller, key)

    for token in unknown[:unreal]:
        if speller.compounds or text.flags[token] >> tok.KIND_SHIFT == tok.HASHTAG:
            unknown[joined] = token
            joined += 1
            continue
        start, end = _spelling(text, token)
        meant = corrected_key(speller, text.letters, start, end)
        if meant != NO_KEY:
            slot = slot_of(lookup.keys, meant)
            words[token]["entry"], words[token]["marks"] = lookup.entries[slot], lookup.marks[slot] & BY_TAG
    return joined


@inlined
def _is_compound(splits: Array, letters: Array, start: int, end: int) -> bool:
    """Most long names can be cut into short words."""
    at = parts = int64(0)
    while start + at < end:
        size = splits[at]["end"] - at
        is_link = size == 1 and letters[start + at] == tok.LETTER_S and at > 0
        if size < SHORTEST_PART and not is_link:
            return False
        at, parts = at + size, parts + 1
    return parts <= MOST_PARTS


@inlined
def _add_pieces(
    lookup: Lookup, speller: Speller, splits: Array, size: int, whole: Array, out: Array, count: int
) -> int:
    """A hashtag's words make a clause of their own. Returns the new number of words."""
    is_hashtag = whole["flags"] >> tok.KIND_SHIFT == tok.HASHTAG
    at, flags = int64(0), whole["flags"] & (tok.SENTENCE | tok.CLAUSE) | tok.CLAUSE * is_hashtag
    while at < size:
        key = speller.lemmas[slot_of(speller.words.keys, splits[at]["key"])]
        word, slot = out[count], slot_of(lookup.keys, key)
        word["key"], word["token"], word["flags"] = key, whole["token"], flags
        word["entry"], word["marks"] = lookup.entries[slot], lookup.marks[slot] | IN_HASHTAG * is_hashtag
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


@kernel_sized_by("words")
def split_joined(
    lookup: Lookup, speller: Speller, text: KeyedText, joined: Array, splits: Array, words: Array, out: Words
) -> None:
    """Copy the `words`, with the parts of each of the `joined` in its place."""
    copied = count = post = int64(0)
    for token in joined:
        is_hashtag = text.flags[token] >> tok.KIND_SHIFT == tok.HASHTAG
        start, end = _spelling(text, token)
        start += is_hashtag
        if not split_words(speller.words, text.letters, start, end, splits):
            continue
        if is_hashtag or _is_compound(splits, text.letters, start, end):
            post = _move_offsets(text.offsets, post, token, count - copied, out.offsets)
            count = _copy(words, copied, token, out.records, count)
            count = _add_pieces(lookup, speller, splits, end - start, words[token], out.records, count)
            copied = token + 1
            if is_hashtag and copied < len(words):
                words[copied]["flags"] |= tok.CLAUSE
    _move_offsets(text.offsets, post, len(words), count - copied, out.offsets)
    _copy(words, copied, len(words), out.records, count)


def words_in(text: KeyedText, lookup: Lookup, speller: Speller | None) -> Words:
    """Without a speller, nothing is guessed."""
    records, unknown = np.empty(len(text.keys), WORD_RECORD), np.empty(len(text.keys), np.int32)
    count = look_up(lookup, text, speller is not None and speller.compounds, records, unknown)
    if speller is None or not count:
        return Words(text.offsets, records)
    count = correct_spellings(lookup, speller, text, records, unknown[:count])
    if not count:
        return Words(text.offsets, records)
    out = Words(np.empty(len(text.offsets), np.int64), np.empty(len(records) + count * (MOST_PIECES - 1), WORD_RECORD))
    split_joined(lookup, speller, text, unknown[:count], new_splits(), records, out)
    return Words(out.offsets, out.records[: out.offsets[-1]])


@kernel_sized_by("words")
def mark_taggable(words: Array, wanted: Array) -> bool:
    """Mark the tokens whose entries depend on their tags, and say whether there are any."""
    has_any = False
    for word in words:
        wanted[word["token"]] = word["marks"] & (BY_TAG | IN_HASHTAG) == BY_TAG
        has_any |= wanted[word["token"]]
    return has_any
