"""Cut letters that are no listed form into the likeliest pieces of a language's table, by Viterbi's algorithm."""

import numpy as np

from connote.runtime.hashing import may_be_in, mix, slot_of
from connote.runtime.kernels import Array, inlined, int64, unsigned
from connote.text import tokenizer as tok
from connote.text.compounds import COST_STEPS
from connote.text.forms import NO_READING, Forms, cost_of, words_of
from connote.text.shapes import FIRST_UNSPACED
from connote.text.tokenizer import EMPTY_KEY, hash_of

STEM = 3  # one more seed of the tokenizer's hash
SHORTEST_STEM, LONGEST_ENDING = 4, 6  # letters
NO_CUT = 1 << 30
# Without blanks, letters that are in no piece cost this much: each by itself, or a whole run of a foreign script.
UNKNOWN_LETTER, UNKNOWN_RUN = 18 * COST_STEPS, 22 * COST_STEPS
NATIVE, SPACED, KATAKANA = range(3)  # kinds of letter; Latin ones and digits are SPACED
FIRST_KATAKANA, LAST_KATAKANA = 0x30A1, 0x30FC
CUT = np.dtype([("cost", np.int32), ("end", np.int32), ("reading", np.int32)])  # of the pieces from one letter onward


@inlined
def reading_of(forms: Forms, key: int, has_before: bool, has_after: bool) -> int:
    """Of a form with other letters of its token before it, after it, or neither."""
    return forms.readings[slot_of(forms.keys, key), 2 * has_before + has_after]


@inlined
def _script_of(letter: int) -> int:
    return SPACED if letter < FIRST_UNSPACED else KATAKANA * (FIRST_KATAKANA <= letter <= LAST_KATAKANA)


@inlined
def cut(forms: Forms, is_unspaced: bool, letters: Array, start: int, end: int, cuts: Array) -> bool:
    """Say whether there are any pieces. `cuts[start]` is then the first, `cuts[its end]` the second, and so on."""
    run_end = end
    cuts[end]["cost"] = 0
    for first in range(end - 1, start - 1, -1):
        first = unsigned(first)
        cost, stop, chosen = int64(NO_CUT), first + 1, int64(NO_READING)
        if is_unspaced:
            script = _script_of(letters[first])
            run_end = run_end if script != NATIVE and stop < end and _script_of(letters[stop]) == script else stop
            cost, stop = (UNKNOWN_LETTER if script == NATIVE else UNKNOWN_RUN) + cuts[run_end]["cost"], run_end
        key = int64(EMPTY_KEY)
        for last in range(first + 1, end + 1):
            key = mix(key, letters[unsigned(last - 1)])
            if not may_be_in(forms.sieve, key):
                break
            rest = cuts[unsigned(last)]["cost"]
            if is_unspaced or rest < cost:
                reading = reading_of(forms, key, first > start, last < end)
                total = NO_CUT if reading == NO_READING else cost_of(reading) + rest
                cost, stop, chosen = (total, last, int64(reading)) if total < cost else (cost, stop, chosen)
        cuts[first]["cost"], cuts[first]["end"], cuts[first]["reading"] = cost, stop, chosen
    return cuts[start]["cost"] < NO_CUT


@inlined
def unknown_end(letters: Array, start: int, end: int, cuts: Array) -> int:
    """Letters in a row that are in no piece make one word, if they are of one script."""
    stop, script = int64(cuts[start]["end"]), _script_of(letters[start])
    while stop < end and cuts[stop]["reading"] == NO_READING and _script_of(letters[stop]) == script:
        stop = cuts[stop]["end"]
    return stop


@inlined
def stem_key(forms: Forms, letters: Array, start: int, end: int) -> int:
    """Of an unknown word without its ending, so that a lexicon's own words match when they are inflected."""
    for stem_end in range(max(start + SHORTEST_STEM, end - LONGEST_ENDING), end):
        key = hash_of(letters, stem_end, end, int64(tok.SPELLING))
        reading = reading_of(forms, key, True, False) if may_be_in(forms.sieve, key) else NO_READING
        first, last = words_of(reading)
        if reading != NO_READING and first == last:
            return hash_of(letters, start, stem_end, int64(STEM))
    return hash_of(letters, start, end, int64(STEM))
