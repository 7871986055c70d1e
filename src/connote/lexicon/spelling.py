"""Tell a real word from an opinion word with one wrong letter.

As in SymSpell, two spellings are one slip apart if they are the same once a letter is left out. Here a spelling's
hash is the sum of its letters times a number for each position, so that each such variant takes one step.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl

from connote.runtime.hashing import SCRAMBLE, add_to_sieve, insert, may_be_in, mix, slot_of, slots_for
from connote.runtime.kernels import Array, inlined, int64
from connote.text.compounds import LONGEST_WORD, NO_PIECE, WordCosts, word_costs_of
from connote.text.forms import NO_READING, Forms, cost_of, words_of
from connote.text.keys import code_points, keys_of
from connote.text.languages import language_of
from connote.text.tokenizer import LETTER_A

# A shorter word has too many neighbours: "bate" could be "hate", "late" or "date".
SHORTEST_MISSPELT = 5  # letters
NO_KEY = 0
BY_POSITION = mix(mix(np.arange(LONGEST_WORD + 1), SCRAMBLE), 0)  # as good as random
SIEVE_BYTES = 1 << 17
# The positions that a variant may lack a letter at, as bits. A slip seldom hits the first, so its bit means none.
WHOLE, ANY_POSITION = 1, -1
WORD_KEY, POSITIONS = range(2)


class RealWords(NamedTuple):
    """An open-addressed table of a language's words and names."""

    words: WordCosts  # with each one's cost as a piece of a hashtag
    lemmas: Array  # by slot: the key of the word's lemma


class Speller(NamedTuple):
    words: WordCosts  # this and the next are those of RealWords
    lemmas: Array
    compounds: bool  # whether an unknown word may be made of others
    variants: Array  # open-addressed: the opinion words, whole and with each letter left out in turn
    meant: Array  # by slot: the opinion word's WORD_KEY, and the POSITIONS
    sieve: Array  # of the variants


@inlined
def _hashes(letters: Array, start: int, end: int) -> tuple[int, int]:
    """Of a spelling, and of the spelling without its first letter."""
    whole, rest = letters[start] * BY_POSITION[0], 0
    for at in range(1, end - start):
        whole += letters[start + at] * BY_POSITION[at]
        rest += letters[start + at] * BY_POSITION[at - 1]
    return int64(whole), int64(rest)


@inlined
def _without_next(variant: int, letters: Array, start: int, at: int) -> int:
    """From the variant that lacks the letter before the position `at`, to the one that lacks the letter at it."""
    return int64(variant + (letters[start + at - 1] - letters[start + at]) * BY_POSITION[at - 1])


@inlined
def is_real(speller: Speller, key: int) -> bool:
    return speller.words.keys[slot_of(speller.words.keys, key)] == key


@inlined
def _meant(speller: Speller, variant: int, positions: int) -> int:
    """The key of the word that gives this variant when a letter at one of these `positions` is left out, or NO_KEY."""
    if not may_be_in(speller.sieve, variant):
        return NO_KEY
    slot = slot_of(speller.variants, variant)
    return speller.meant[slot, WORD_KEY] if speller.meant[slot, POSITIONS] & positions else NO_KEY


@inlined
def corrected_key(speller: Speller, letters: Array, start: int, end: int) -> int:
    """The key of the opinion word that this one is one slip away from, or NO_KEY."""
    if end - start > LONGEST_WORD:
        return NO_KEY
    whole, variant = _hashes(letters, start, end)
    meant = _meant(speller, whole, int64(ANY_POSITION))  # a letter is missing
    for at in range(1, end - start):
        if letters[start + at] < LETTER_A:  # a digit, a hyphen or an apostrophe, which is seldom a slip
            return NO_KEY
        variant = _without_next(variant, letters, start, at)
        if meant == NO_KEY:  # one too many, or a wrong one
            meant = _meant(speller, variant, WHOLE | 1 << at)
        if meant == NO_KEY and at > 1:  # this one and the last are swapped
            change = (letters[start + at] - letters[start + at - 1]) * (BY_POSITION[at - 1] - BY_POSITION[at])
            meant = _meant(speller, int64(whole + change), int64(WHOLE))
    return meant


def _of_forms(forms: Forms) -> RealWords:
    """A form that stands for several words, as a negated verb may, is no piece."""
    costs, lemmas = np.full(len(forms.keys), NO_PIECE, np.uint8), np.zeros_like(forms.keys)
    slots = np.flatnonzero(forms.keys)
    readings = forms.readings[slots, 0]
    first, last = words_of(readings)
    is_piece = (readings != NO_READING) & (last == first + 1)
    costs[slots[is_piece]] = cost_of(readings[is_piece])
    lemmas[slots[is_piece]] = forms.words["key"][first[is_piece]]
    return RealWords(word_costs_of(forms.keys, costs), lemmas)


def _of_list(word_keys: Array, word_costs: Array) -> RealWords:
    keys = np.zeros(slots_for(len(word_keys)), np.int64)
    costs = np.full(len(keys), NO_PIECE, np.uint8)
    costs[insert(keys, word_keys)] = word_costs
    return RealWords(word_costs_of(keys, costs), lemmas=keys)


NO_WORDS = _of_list(np.empty(0, np.int64), np.empty(0, np.uint8))


@cache
def real_words_of(code: str) -> RealWords:
    language = language_of(code)
    if language.morphology is not None and not language.unspaced:
        return _of_forms(language.morphology.forms)
    if not (path := language.bundled("words.parquet")):
        return NO_WORDS
    # The commonest go in first, and so are found at the first try.
    words = pl.read_parquet(path, glob=False).sort("cost", maintain_order=True)
    return _of_list(keys_of(words["word"]), words["cost"].to_numpy())


def _variants_of(words: pl.Series) -> tuple[Array, Array, Array]:
    """The hashes of the words, whole and with each letter but the first left out; their rows; and their positions."""
    letters, edges = code_points(words)
    has_position = np.arange(LONGEST_WORD) < np.diff(edges)[:, None]
    padded = np.zeros(has_position.shape, np.int64)
    padded[has_position] = letters
    # A letter before the missing one keeps its position, and one after it moves up.
    in_place, moved_up = padded * BY_POSITION[:-1], padded[:, 1:] * BY_POSITION[:-2]
    before, after = in_place.cumsum(1)[:, :-1], moved_up.sum(1, keepdims=True) - moved_up.cumsum(1)
    hashes = np.column_stack([in_place.sum(1), before + after])
    rows, positions = np.nonzero(has_position)
    return hashes[has_position], rows, positions


def speller_of(opinion_words: pl.Series, real: RealWords, compounds: bool) -> Speller:
    """The commonest `opinion_words` come last. Of two with a variant in common, that one keeps it."""
    words = opinion_words.filter(opinion_words.str.contains(rf"^\p{{L}}{{{SHORTEST_MISSPELT},{LONGEST_WORD}}}$"))
    hashes, rows, positions = _variants_of(words)
    variants, sieve = np.zeros(slots_for(len(hashes)), np.int64), np.zeros(SIEVE_BYTES, np.uint8)
    add_to_sieve(sieve, hashes)

    slots, keys, bits = insert(variants, hashes), keys_of(words)[rows], 1 << positions
    meant = np.zeros((len(variants), 2), np.int64)
    meant[slots, WORD_KEY] = keys
    meant[slots[bits == WHOLE], WORD_KEY] = keys[bits == WHOLE]  # a word itself is no variant of another
    is_kept = meant[slots, WORD_KEY] == keys
    np.bitwise_or.at(meant[:, POSITIONS], slots[is_kept], bits[is_kept])
    return Speller(*real, compounds, variants, meant, sieve)
