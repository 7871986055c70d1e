"""A lexicon's entries as a hash table, in which the matcher looks up tokens' keys."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from connote.runtime.hashing import add_to_sieve, insert, mix, slots_for
from connote.runtime.kernels import Array, inlined
from connote.runtime.runs import offsets_of
from connote.schema import CLAUSE_END, GAP, IS_NEVER_GUESSED
from connote.text import tokenizer as tok
from connote.text.keys import keys_of
from connote.text.tags import POS

# What a key can be, as bits: the start of a phrase, and of one of the forms "a ... b", ". a b" and "a ."; a word with
# entries for its tags; and a word such as "joy", which with a capital is a name.
STARTS_PHRASE, STARTS_GAPPED, OPENS_CLAUSE, ENDS_CLAUSE_ALONE, BY_TAG, ALSO_A_NAME = (1 << bit for bit in range(6))
NO_ENTRY = -1
GAPPED_LENGTH = 3  # a word, the gap, and a word
UNTAGGABLE = len(POS)  # the column of `by_tag` with a word's commonest entry
SIEVE_BYTES = 1 << 15  # small enough to stay in the processor's first cache


class Lookup(NamedTuple):
    keys: Array  # by slot, open-addressed
    entries: Array  # by slot: the entry or NO_ENTRY; with the mark BY_TAG, a row of `by_tag`
    marks: Array  # by slot
    by_tag: Array  # for each word with tagged entries, its entry under each tag
    sieve: Array  # of the phrases and their starts: most pairs of words need no look-up


@inlined
def extended(phrase_key: Any, word_key: Any) -> Any:
    """The key of a phrase with one more word."""
    return mix(phrase_key * 31, word_key)


def _chain(offsets: Array, keys: Array, sieve: Array) -> None:
    """Replace each word's key by that of its entry up to and including it."""
    starts, lengths = offsets[:-1], np.diff(offsets)
    for place in range(1, lengths.max(initial=0)):
        at = starts[lengths > place] + place
        keys[at] = extended(keys[at - 1], keys[at])
    add_to_sieve(sieve, np.delete(keys, starts))


def _empty_lookup(most_keys: int) -> Lookup:
    size = slots_for(most_keys)
    return Lookup(
        keys=np.zeros(size, np.int64),
        entries=np.full(size, NO_ENTRY, np.int32),
        marks=np.zeros(size, np.uint8),
        by_tag=np.empty((0, 0), np.int32),
        sieve=np.zeros(SIEVE_BYTES, np.uint8),
    )


def _with_tagged(lookup: Lookup, slots: Array, tagged: Array, tags: Array, counts: Array | None) -> Lookup:
    """Give each word of the `tagged` entries a row of `by_tag`. Its other tags keep its entry for any tag."""
    word_slots, rows = np.unique(slots[tagged], return_inverse=True)
    by_tag = np.repeat(lookup.entries[word_slots, None], UNTAGGABLE + 1, axis=1)
    by_tag[rows, tags[tagged]] = tagged
    if counts is not None:
        commonest_last = np.argsort(counts[tagged], kind="stable")
        by_tag[rows[commonest_last], UNTAGGABLE] = tagged[commonest_last]
    lookup.entries[word_slots] = np.arange(len(word_slots))
    lookup.marks[word_slots] |= BY_TAG
    return lookup._replace(by_tag=by_tag)


def _add_aliases(lookup: Lookup, keys: Array, slots: Array) -> None:
    """Make each key stand for the first of the words in `slots` that has it."""
    firsts = np.sort(np.unique(keys, return_index=True)[1])
    copies, originals = insert(lookup.keys, keys[firsts]), slots[firsts]
    lookup.entries[copies] = lookup.entries[originals]
    lookup.marks[copies] = lookup.marks[originals] & BY_TAG


def lookup_of(entries: pl.DataFrame, names: list[str], stem_keys: Callable[[pl.Series], Array] | None) -> Lookup:
    """Of two entries with the same word and tag, the first is used.

    `names` are the words that with a capital are names. `stem_keys` gives what words' unlisted forms fall back on.
    """
    counts = entries["count"].to_numpy() if "count" in entries.columns else None
    words = entries["word"].str.split(" ")
    lengths = words.list.len().to_numpy()
    offsets = offsets_of(lengths)
    keys = keys_of(words.explode()) if len(entries) else np.empty(0, np.int64)
    single = np.flatnonzero(lengths == 1)
    lookup = _empty_lookup(len(keys) + len(entries) * (1 + bool(stem_keys)))

    opens_clause = entries["word"].str.starts_with(f"{CLAUSE_END} ").to_numpy()
    openers = insert(lookup.keys, keys[offsets[:-1][opens_clause] + 1])
    _chain(offsets, keys, lookup.sieve)
    word_slots, last_words = insert(lookup.keys, keys), offsets[1:] - 1
    lookup.marks[np.delete(word_slots, last_words)] = STARTS_PHRASE
    is_gapped = (lengths == GAPPED_LENGTH) & (words.list.get(1, null_on_oob=True) == GAP).fill_null(False).to_numpy()
    lookup.marks[word_slots[offsets[:-1][is_gapped]]] |= STARTS_GAPPED
    is_final = (lengths == 2) & entries["word"].str.ends_with(f" {CLAUSE_END}").to_numpy()
    lookup.marks[word_slots[offsets[:-1][is_final]]] |= ENDS_CLAUSE_ALONE
    lookup.marks[openers] |= OPENS_CLAUSE
    slots = word_slots[last_words]

    tags = entries["pos"].replace_strict(POS, range(len(POS)), default=-1, return_dtype=pl.Int8).to_numpy()
    is_tagged = (tags >= 0) & (lengths == 1)
    # Backwards, since the last write to a slot counts.
    untagged, tagged = np.flatnonzero(~is_tagged)[::-1], np.flatnonzero(is_tagged)[::-1]
    lookup.entries[slots[untagged]] = untagged
    lookup = _with_tagged(lookup, slots, tagged, tags, counts)

    lookup.marks[slots[entries.select(pl.col("word").is_in(names) & ~IS_NEVER_GUESSED).to_series().to_numpy()]] |= (
        ALSO_A_NAME
    )

    if counts is not None:
        single = single[np.argsort(-counts[single], kind="stable")]
    singles, single_slots = entries["word"].gather(single), slots[single]
    _add_aliases(lookup, keys_of(singles, tok.SKELETON), single_slots)  # "gooood" falls back on "good"
    if stem_keys is not None:
        stems = stem_keys(singles)
        is_unlisted = (stems != lookup.keys[single_slots]) & singles.str.contains(r"^\p{L}").to_numpy()
        _add_aliases(lookup, stems[is_unlisted], single_slots[is_unlisted])
    return lookup
