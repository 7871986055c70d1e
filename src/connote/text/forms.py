"""A language's table of forms: what each written word, or piece of one, stands for. training/forms.py makes it."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from connote.runtime.kernels import Array, add_to_sieve, formula, int64, kernel, mix, slot_of, slots_for
from connote.text.keys import code_points
from connote.text.tokenizer import EMPTY_KEY

# Where in a token a form may stand, as bits of `places`. A row with none folds one letter to another, or to nothing.
WHOLE, FIRST, LAST, INNER = (1 << bit for bit in range(4))
ANYWHERE, LETTER = WHOLE | FIRST | LAST | INNER, 0
PLACES = 4
AS_WRITTEN = "="  # as a row's `words`, which keeps the file small
MOST_WORDS, MOST_LETTERS = 2, 6  # of a row's words, for each letter of its form
DROPPED = 0  # as a folded letter
FOLDED_LETTERS = 0x10000
SIEVE_BYTES = 1 << 17
BLANK = ord(" ")

# A reading is one integer, so that one look-up gives it all: its first word, its number of words, and its cost.
COST_BITS, COUNT_BITS = 8, 4
NO_READING = -1
WORD = np.dtype([("key", np.int64), ("start", np.int32), ("end", np.int32)])  # the last two are places in `letters`


class Forms(NamedTuple):
    keys: Array  # by slot, open-addressed
    readings: Array  # by slot, and by the number of a place's bit
    sieve: Array  # of the pieces and their starts, so that most searches for a longer one stop at once
    words: Array  # of WORD
    letters: Array
    folds: Array  # by letter; empty if the language folds none


@formula
def cost_of(reading: Any) -> Any:
    """Minus the log of its frequency, in COST_STEPS."""
    return reading & ((1 << COST_BITS) - 1)


@formula
def words_of(reading: Any) -> tuple[Any, Any]:
    """Where its words start and end in `Forms.words`."""
    first = reading >> (COST_BITS + COUNT_BITS)
    return first, first + (reading >> COST_BITS & ((1 << COUNT_BITS) - 1))


@kernel
def _add_words(forms: Forms, edges: Array, costs: Array, readings: Array) -> None:
    """`edges` says where each row's words start in the letters."""
    count = int64(0)
    for row in range(len(costs)):
        first, start, key = count, edges[row], int64(EMPTY_KEY)
        for at in range(start, edges[row + 1]):
            key = mix(key, forms.letters[at])
            if at + 1 == edges[row + 1] or forms.letters[at + 1] == BLANK:
                forms.words[count]["key"], forms.words[count]["start"], forms.words[count]["end"] = key, start, at + 1
                count, start = count + 1, at + 2
            key = EMPTY_KEY if at < start else key
        readings[row] = (first << COUNT_BITS | count - first) << COST_BITS | costs[row]


@kernel
def _add_forms(forms: Forms, letters: Array, edges: Array, places: Array, readings: Array, keys: Array) -> None:
    for row in range(len(places)):
        keys[row] = EMPTY_KEY
        for at in range(edges[row], edges[row + 1]):
            keys[row] = mix(keys[row], letters[at])
            if places[row] != WHOLE:
                add_to_sieve(forms.sieve, keys[row])
    for row in range(len(places)):  # a loop of its own, so that its cache misses overlap
        slot = slot_of(forms.keys, keys[row])
        forms.keys[slot] = keys[row]
        for place in range(PLACES):
            if places[row] >> place & 1:
                forms.readings[slot, place] = readings[row]


def _folds(rows: pl.DataFrame) -> Array:
    folds = np.arange(FOLDED_LETTERS if len(rows) else 0, dtype=np.int32)
    for letter, to in rows.select("form", "words").iter_rows():
        folds[ord(letter)] = ord(to) if to else DROPPED
    return folds


def forms_of(table: pl.DataFrame) -> Forms:
    """`table` has `form`, `places`, `words` and `cost`."""
    folds, table = _folds(table.filter(places=LETTER)), table.filter(pl.col("places") != LETTER)
    letters, edges = code_points(table["form"].zip_with(table["words"] == AS_WRITTEN, table["words"]))
    size, readings = slots_for(len(table)), np.empty(len(table), np.int32)
    forms = Forms(
        keys=np.zeros(size, np.int64),
        readings=np.full((size, PLACES), NO_READING, np.int32),
        sieve=np.zeros(SIEVE_BYTES, np.uint8),
        words=np.zeros(len(table) + np.count_nonzero(letters == BLANK), WORD),
        letters=letters,
        folds=folds,
    )
    costs, places = (table[name].to_numpy(writable=True) for name in ("cost", "places"))
    _add_words(forms, edges, costs, readings)
    _add_forms(forms, *code_points(table["form"]), places, readings, np.empty(len(table), np.int64))
    return forms
