"""A language's table of forms: what each written word, or piece of one, stands for. training/forms.py makes it."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from connote.runtime.hashing import add_to_sieve, insert, slots_for
from connote.runtime.kernels import Array, inlined
from connote.runtime.runs import offsets_of
from connote.text.keys import code_points, keys_of, keys_of_runs, keys_of_starts

# Where in a token a form may stand, as bits of `places`. A row with none folds one letter to another, or to nothing.
WHOLE, FIRST, LAST, INNER = (1 << bit for bit in range(4))
ANYWHERE, LETTER = WHOLE | FIRST | LAST | INNER, 0
PLACES = 4
AS_WRITTEN = "="  # as a row's `words`, which keeps the file small
MOST_WORDS, MOST_LETTERS = 2, 6  # of a row's words, for each letter of its form
DROPPED = 0  # as a folded letter
FOLDED_LETTERS = 0x10000
SIEVE_BYTES = 1 << 17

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


@inlined
def cost_of(reading: Any) -> Any:
    """Minus the log of its frequency, in COST_STEPS."""
    return reading & ((1 << COST_BITS) - 1)


@inlined
def words_of(reading: Any) -> tuple[Any, Any]:
    """Where its words start and end in `Forms.words`."""
    first = reading >> (COST_BITS + COUNT_BITS)
    return first, first + (reading >> COST_BITS & ((1 << COUNT_BITS) - 1))


def _words_in(readings: pl.Series) -> tuple[Array, Array, Array]:
    """The WORD records of some rows' `words`, their letters, and where each row's records start."""
    lists = readings.replace("", None).str.split(" ")
    words = lists.explode().drop_nulls()
    letters, edges = code_points(words)
    records = np.empty(len(words), WORD)
    records["key"], records["start"], records["end"] = keys_of_runs(letters, edges), edges[:-1], edges[1:]
    return records, letters, offsets_of(lists.list.len().fill_null(0).to_numpy())


def _folds(rows: pl.DataFrame) -> Array:
    folds = np.arange(FOLDED_LETTERS if len(rows) else 0, dtype=np.int32)
    for letter, to in rows.select("form", "words").iter_rows():
        folds[ord(letter)] = ord(to) if to else DROPPED
    return folds


def forms_of(table: pl.DataFrame) -> Forms:
    """`table` has `form`, `places`, `words` and `cost`."""
    folds, table = _folds(table.filter(places=LETTER)), table.filter(pl.col("places") != LETTER)
    words, letters, firsts = _words_in(table["form"].zip_with(table["words"] == AS_WRITTEN, table["words"]))
    of_rows = (firsts[:-1] << COUNT_BITS | np.diff(firsts)) << COST_BITS | table["cost"].to_numpy()

    keys, sieve = np.zeros(slots_for(len(table)), np.int64), np.zeros(SIEVE_BYTES, np.uint8)
    slots, readings = insert(keys, keys_of(table["form"])), np.full((len(keys), PLACES), NO_READING, np.int32)
    for place in range(PLACES):
        may_stand = table["places"].to_numpy() >> place & 1 == 1
        readings[slots[may_stand], place] = of_rows[may_stand]
    add_to_sieve(sieve, keys_of_starts(table.filter(pl.col("places") != WHOLE)["form"]))
    return Forms(keys, readings, sieve, words, letters, folds)
