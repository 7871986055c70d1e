"""Tell a real word from an opinion word with one wrong letter."""

from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl

from connote.runtime.kernels import Array, inlined, int64, kernel, mix, slot_of
from connote.text.compounds import LONGEST_WORD, NO_PIECE
from connote.text.keys import code_points, keys_of
from connote.text.language import Language
from connote.text.tokenizer import EMPTY_KEY, LETTER_A

# A shorter word has too many neighbours: "bate" could be "hate", "late" or "date".
SHORTEST_MISSPELT = 5  # letters
NO_KEY = 0
EMPTY_TABLE = 2  # slots
WHOLE = 0  # as a position, it stands for no letter: a slip seldom hits the first
ANY_POSITION = -1  # all bits
WORD_KEY, POSITIONS = range(2)


class Speller(NamedTuple):
    """Two open-addressed tables. The second holds the opinion words, whole and with each letter left out in turn."""

    words: Array  # the keys of the language's real words and names
    costs: Array  # by slot: the word's cost as a piece of a hashtag
    variants: Array
    meant: Array  # by slot: the opinion word's WORD_KEY, and as bits the POSITIONS whose letter may have been left out


@inlined
def _key_without(letters: Array, start: int, end: int, left_out: int) -> int:
    key = int64(EMPTY_KEY)
    for at in range(start, end):
        key = key if WHOLE != left_out == at - start else mix(key, letters[at])
    return key


@inlined
def _key_swapped(letters: Array, start: int, end: int, first: int) -> int:
    """With the letter at the position `first` and the next one exchanged."""
    key = int64(EMPTY_KEY)
    for at in range(end - start):
        key = mix(key, letters[start + at + (at == first) - (at == first + 1)])
    return key


@kernel
def _add_variants(speller: Speller, letters: Array, edges: Array) -> None:
    """Of two words with a variant in common, the later one keeps it, unless the variant is the earlier one itself."""
    for word in range(len(edges) - 1):
        start, end = edges[word], edges[word + 1]
        whole = _key_without(letters, start, end, int64(WHOLE))
        for left_out in range(end - start):
            key = _key_without(letters, start, end, left_out)
            slot = slot_of(speller.variants, key)
            if speller.meant[slot, WORD_KEY] != whole:
                if speller.meant[slot, POSITIONS] >> WHOLE & 1:
                    continue
                speller.variants[slot], speller.meant[slot, WORD_KEY], speller.meant[slot, POSITIONS] = key, whole, 0
            speller.meant[slot, POSITIONS] |= 1 << left_out


@inlined
def is_real(speller: Speller, key: int) -> bool:
    return speller.words[slot_of(speller.words, key)] == key


@inlined
def _meant(speller: Speller, variant: int, positions: int) -> int:
    """The word that gives this variant when a letter at one of these `positions` is left out, or NO_KEY."""
    slot = slot_of(speller.variants, variant)
    is_found = speller.variants[slot] == variant and speller.meant[slot, POSITIONS] & positions != 0
    return speller.meant[slot, WORD_KEY] if is_found else NO_KEY


@kernel
def corrected_key(speller: Speller, letters: Array, start: int, end: int, key: int) -> int:
    """The key of the opinion word that this one misspells, or NO_KEY. A real word misspells nothing."""
    if len(speller.variants) == EMPTY_TABLE or end - start > LONGEST_WORD or is_real(speller, key):
        return NO_KEY
    for at in range(start, end):
        if letters[at] < LETTER_A:  # a digit, a hyphen or an apostrophe, which is seldom a slip
            return NO_KEY
    meant = _meant(speller, key, int64(ANY_POSITION))  # a letter is missing
    for at in range(1, end - start):
        if meant == NO_KEY:  # one too many, or a wrong one
            meant = _meant(speller, _key_without(letters, start, end, at), 1 << WHOLE | 1 << at)
        if meant == NO_KEY and at + 1 < end - start:
            meant = _meant(speller, _key_swapped(letters, start, end, at), int64(1 << WHOLE))
    return meant


def _slots_for(keys: int) -> int:
    return 2 << keys.bit_length()  # at most half full


class RealWords(NamedTuple):
    """As `words` and `costs` in a Speller."""

    keys: Array
    costs: Array


@kernel
def _add_words(real: RealWords, keys: Array, costs: Array) -> None:
    for k in range(len(keys)):
        slot = slot_of(real.keys, keys[k])
        real.keys[slot], real.costs[slot] = keys[k], costs[k]


def real_words(words: pl.DataFrame) -> RealWords:
    """From a table with `word` and `cost`."""
    size = _slots_for(len(words))
    real = RealWords(np.zeros(size, np.int64), np.full(size, NO_PIECE, np.uint8))
    _add_words(real, keys_of(words["word"]), words["cost"].to_numpy().astype(np.uint8))
    return real


NO_WORDS = RealWords(np.zeros(EMPTY_TABLE, np.int64), np.full(EMPTY_TABLE, NO_PIECE, np.uint8))


@cache
def real_words_of(language: Language) -> RealWords:
    path = language.bundled("words.parquet")
    return real_words(pl.read_parquet(path, glob=False)) if path else NO_WORDS


def speller_of(opinion_words: pl.Series, real: RealWords) -> Speller:
    """The commonest `opinion_words` come last. With NO_WORDS nothing is guessed, since any word might be real."""
    is_long = opinion_words.str.contains(rf"^\p{{L}}{{{SHORTEST_MISSPELT},{LONGEST_WORD}}}$")
    meant = opinion_words.filter(is_long & (real is not NO_WORDS))
    size = _slots_for(int(meant.str.len_chars().sum()))
    speller = Speller(*real, np.zeros(size, np.int64), np.zeros((size, 2), np.int64))
    if len(meant):
        _add_variants(speller, *code_points(meant))
    return speller
