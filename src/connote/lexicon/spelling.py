"""Tell a real word from an opinion word with one wrong letter.

As in SymSpell, two spellings are one slip apart if they are the same once a letter is left out. Here a spelling's
hash is the sum of its letters times a number for each position, so that each such variant takes one step.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl

from connote.runtime.kernels import Array, add_to_sieve, inlined, int64, kernel, may_be_in, slot_of, slots_for
from connote.text.compounds import LONGEST_WORD, NO_PIECE
from connote.text.forms import NO_READING, Forms, cost_of, words_of
from connote.text.keys import code_points, keys_of
from connote.text.languages import language_of
from connote.text.tokenizer import LETTER_A

# A shorter word has too many neighbours: "bate" could be "hate", "late" or "date".
SHORTEST_MISSPELT = 5  # letters
NO_KEY = 0
EMPTY_TABLE = 2  # slots
BY_POSITION = np.random.default_rng(0).integers(1 << 62, size=LONGEST_WORD + 1)
SIEVE_BYTES = 1 << 17
# The positions that a variant may lack a letter at, as bits. A slip seldom hits the first, so its bit means none.
WHOLE, ANY_POSITION = 1, -1
WORD_KEY, POSITIONS = range(2)


class RealWords(NamedTuple):
    """An open-addressed table of a language's words and names."""

    keys: Array
    costs: Array  # by slot: the word's cost as a piece of a hashtag
    lemmas: Array  # by slot: the key of the word's lemma


class Speller(NamedTuple):
    words: Array  # this and the next two are those of RealWords
    costs: Array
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
    return whole, rest


@inlined
def _without_next(variant: int, letters: Array, start: int, at: int) -> int:
    """From the variant that lacks the letter before the position `at`, to the one that lacks the letter at it."""
    return variant + (letters[start + at - 1] - letters[start + at]) * BY_POSITION[at - 1]


@inlined
def _add_variant(speller: Speller, variant: int, key: int, position: int) -> None:
    """Of two words with a variant in common, the later one keeps it, unless the variant is the earlier one itself."""
    slot = slot_of(speller.variants, variant)
    if speller.meant[slot, WORD_KEY] == key:
        speller.meant[slot, POSITIONS] |= position
    elif not speller.meant[slot, POSITIONS] & WHOLE:
        speller.variants[slot], speller.meant[slot, WORD_KEY], speller.meant[slot, POSITIONS] = variant, key, position
    add_to_sieve(speller.sieve, variant)


@kernel
def _add_variants(speller: Speller, keys: Array, letters: Array, edges: Array) -> None:
    for word in range(len(keys)):
        start, end = edges[word], edges[word + 1]
        whole, variant = _hashes(letters, start, end)
        _add_variant(speller, whole, keys[word], int64(WHOLE))
        for at in range(1, end - start):
            variant = _without_next(variant, letters, start, at)
            _add_variant(speller, variant, keys[word], 1 << at)


@inlined
def is_real(speller: Speller, key: int) -> bool:
    return speller.words[slot_of(speller.words, key)] == key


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
            meant = _meant(speller, whole + change, int64(WHOLE))
    return meant


@kernel
def _add_words(real: RealWords, keys: Array, costs: Array) -> None:
    for k in range(len(keys)):
        slot = slot_of(real.keys, keys[k])
        real.keys[slot], real.costs[slot] = keys[k], costs[k]


@kernel
def _add_forms(forms: Forms, real: RealWords) -> None:
    """A form that stands for several words, as a negated verb may, is no piece."""
    for slot in range(len(forms.keys)):
        reading = forms.readings[slot, 0]
        first, last = words_of(reading)
        if reading != NO_READING and last == first + 1 and cost_of(reading) != NO_PIECE:
            real.costs[slot], real.lemmas[slot] = cost_of(reading), forms.words[first]["key"]


def _empty_table(size: int) -> RealWords:
    keys = np.zeros(size, np.int64)
    return RealWords(keys, np.full(size, NO_PIECE, np.uint8), lemmas=keys)


NO_WORDS = _empty_table(EMPTY_TABLE)


@cache
def real_words_of(code: str) -> RealWords:
    language = language_of(code)
    if language.morphology is not None and not language.unspaced:
        forms = language.morphology.forms
        real = RealWords(forms.keys, np.full(len(forms.keys), NO_PIECE, np.uint8), np.empty_like(forms.keys))
        _add_forms(forms, real)
        return real
    if not (path := language.bundled("words.parquet")):
        return NO_WORDS
    # The commonest go in first, and so are found at the first try.
    words = pl.read_parquet(path, glob=False).sort("cost", maintain_order=True)
    real = _empty_table(slots_for(len(words)))
    _add_words(real, keys_of(words["word"]), words["cost"].to_numpy(writable=True))
    return real


def speller_of(opinion_words: pl.Series, real: RealWords, compounds: bool) -> Speller:
    """The commonest `opinion_words` come last."""
    meant = opinion_words.filter(opinion_words.str.contains(rf"^\p{{L}}{{{SHORTEST_MISSPELT},{LONGEST_WORD}}}$"))
    size = slots_for(int(meant.str.len_chars().sum()))
    speller = Speller(
        *real, compounds, np.zeros(size, np.int64), np.zeros((size, 2), np.int64), np.zeros(SIEVE_BYTES, np.uint8)
    )
    if len(meant):
        _add_variants(speller, keys_of(meant), *code_points(meant))
    return speller
