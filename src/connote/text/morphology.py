"""From tokens as they were written to the words that a lexicon lists, by a language's table of forms.

A listed form gives its lemma. Any other is cut at its hyphens, and then into pieces: a stem and an ending, a clitic
and a word or, where a language has no blanks, word after word. A function that adds words returns their new number.
"""

from typing import NamedTuple

import numpy as np

from connote.runtime.hashing import mix, slot_of
from connote.runtime.kernels import Array, inlined, int64, kernel_sized_by, unsigned
from connote.text import tokenizer as tok
from connote.text.forms import DROPPED, MOST_LETTERS, MOST_WORDS, NO_READING, Forms, cost_of, words_of
from connote.text.pieces import CUT, cut, reading_of, stem_key, unknown_end
from connote.text.shapes import FIRST_UNSPACED
from connote.text.tokenizer import EMPTY_KEY, Tokens, empty_tokens, first_tokens, hash_of

ZERO, NINE = b"09"
KIND_BITS = 0xFF >> tok.KIND_SHIFT << tok.KIND_SHIFT
UNCHANGED = -2  # in place of a reading


class Morphology(NamedTuple):
    forms: Forms
    joiners: Array  # by ASCII code, whether it joins two words in one token
    is_unspaced: bool
    kept: Array  # open-addressed: the keys of tokens that stay as they were written


class Analysed(NamedTuple):
    written: Tokens
    words: Tokens  # those of one piece share its span
    sources: Array | None  # each word's token, or None if the words are the tokens

    def of_words(self, by_token: Array) -> Array:
        return by_token if self.sources is None else by_token[self.sources]


class Work(NamedTuple):
    out: Tokens
    sources: Array
    spells_all: bool  # if not, a listed word gets only its first letter, which is all that scoring reads
    letters: Array  # room for one token's, folded
    cuts: Array


@inlined
def _add_letters(letters: Array, start: int, end: int, out: Tokens, count: int) -> None:
    size = unsigned(out.edges[count])
    for at in range(end - start):
        out.letters[size + at] = letters[unsigned(start + at)]
    out.edges[count + 1] = size + end - start


@inlined
def _add_word(letters: Array, start: int, end: int, out: Tokens, count: int) -> int:
    _add_letters(letters, start, end, out, count)
    out.keys[count] = out.fallbacks[count] = hash_of(letters, start, end, int64(tok.SPELLING))
    return count + 1


@inlined
def _add_reading(forms: Forms, reading: int, work: Work, count: int) -> int:
    out, (first, last) = work.out, words_of(reading)
    for number in range(first, last):
        word, count = forms.words[unsigned(number)], unsigned(count)
        out.keys[count] = out.fallbacks[count] = word["key"]
        if work.spells_all:
            _add_letters(forms.letters, word["start"], word["end"], out, count)
        else:
            out.letters[unsigned(out.edges[count])] = forms.letters[unsigned(word["start"])]
            out.edges[count + 1] = out.edges[count] + 1
        count += 1
    return count


@inlined
def _set_spans(out: Tokens, first: int, count: int, start: int, end: int) -> None:
    for word in range(first, count):
        out.spans[unsigned(word), 0], out.spans[unsigned(word), 1] = start, end


@inlined
def _add_pieces(forms: Forms, work: Work, start: int, end: int, count: int) -> int:
    while start < end:
        first, stop, reading = count, int64(work.cuts[start]["end"]), work.cuts[start]["reading"]
        if reading == NO_READING:
            stop = unknown_end(work.letters, start, end, work.cuts)
            count = _add_word(work.letters, start, stop, work.out, count)
        else:
            count = _add_reading(forms, reading, work, count)
        _set_spans(work.out, first, count, start, stop)
        start = stop
    return count


@inlined
def _unstretched(forms: Forms, letters: Array, start: int, end: int, reading: int) -> int:
    """The commonest of a stretched word's `reading`, and those with its last letter single and with all single."""
    all_single = mix(int64(EMPTY_KEY), letters[start])
    for at in range(start + 1, end):
        all_single = all_single if letters[at] == letters[at - 1] else mix(all_single, letters[at])
    has_last_double = end - start > 1 and letters[end - 1] == letters[end - 2]
    for key in (hash_of(letters, start, end - has_last_double, int64(tok.SPELLING)), all_single):
        other = reading_of(forms, key, False, False)
        if reading == NO_READING or (other != NO_READING and cost_of(other) < cost_of(reading)):
            reading = other
    return reading


@inlined
def _add_part(rules: Morphology, work: Work, start: int, end: int, is_stretched: bool, count: int) -> int:
    """The words of some letters that hold no joiner. Their spans count from the token's first letter."""
    forms, letters, first = rules.forms, work.letters, count
    reading = reading_of(forms, hash_of(letters, start, end, int64(tok.SPELLING)), False, False)
    if is_stretched and not rules.is_unspaced:
        reading = _unstretched(forms, letters, start, end, int64(reading))
    if reading != NO_READING:
        count = _add_reading(forms, reading, work, count)
    elif cut(forms, rules.is_unspaced, letters, start, end, work.cuts):
        count = _add_pieces(forms, work, start, end, count)
        if rules.is_unspaced:
            return count
    else:
        count = _add_word(letters, start, end, work.out, count)
        skeleton = hash_of(letters, start, end, int64(tok.SKELETON)) if is_stretched else 0
        work.out.fallbacks[first] = skeleton or stem_key(forms, letters, start, end)
    _set_spans(work.out, first, count, start, end)
    return count


@inlined
def _load(forms: Forms, tokens: Tokens, token: int, letters: Array) -> int:
    """Copy a token's letters, folded. Returns their number."""
    size = int64(0)
    for at in range(tokens.edges[token], tokens.edges[token + 1]):
        letter = unsigned(tokens.letters[unsigned(at)])
        letters[unsigned(size)] = letter = forms.folds[letter] if letter < len(forms.folds) else letter
        size += letter != DROPPED
    return size


@inlined
def _place(tokens: Tokens, token: int, work: Work, size: int, first: int, count: int) -> None:
    """Make the spans count from the post's start. A word's takes in any letters that it may have lost."""
    start, end = tokens.spans[token, 0], tokens.spans[token, 1]
    lost, first_loss, last_loss = end - start - size, int64(0), size
    if tokens.flags[token] & tok.STRETCHED:  # they were lost after a double letter
        for at in range(2, size + 1):
            if work.letters[at - 1] == work.letters[at - 2]:
                first_loss, last_loss = first_loss or at, at
    if count == first + 1 or lost < 0:
        _set_spans(work.out, first, count, start, end)
        return
    for word in range(first, count):
        span = work.out.spans[word]
        span[0] += start + lost * (span[0] >= last_loss)
        span[1] += start + lost * (span[1] >= first_loss)


@inlined
def _add_unlisted(rules: Morphology, tokens: Tokens, token: int, work: Work, count: int) -> int:
    first, size, start = count, _load(rules.forms, tokens, token, work.letters), int64(0)
    is_stretched = tokens.flags[token] & tok.STRETCHED != 0
    for at in range(size + 1):
        if at == size or (work.letters[at] < len(rules.joiners) and rules.joiners[work.letters[at]]):
            count = _add_part(rules, work, start, at, is_stretched, count) if at > start else count
            start = at + 1
    _place(tokens, token, work, size, first, count)
    return count


@inlined
def _lemma_key(forms: Forms, key: int, otherwise: int) -> int:
    """Of a listed form that stands for one word."""
    reading = reading_of(forms, key, False, False)
    first, last = words_of(reading)
    return forms.words[first]["key"] if reading != NO_READING and last == first + 1 else otherwise


@inlined
def _add_hashtag(forms: Forms, tokens: Tokens, token: int, work: Work, count: int) -> int:
    """It keeps its spelling, and falls back on its word's lemma."""
    size = _load(forms, tokens, token, work.letters)
    _add_word(work.letters, int64(0), size, work.out, count)
    key = hash_of(work.letters, int64(1), size, int64(tok.SPELLING))
    work.out.fallbacks[count] = _lemma_key(forms, key, key)
    return count + 1


@inlined
def _is_text(rules: Morphology, tokens: Tokens, token: int) -> bool:
    """Without blanks, a hashtag or a number runs on into the sentence."""
    kind = tokens.flags[token] >> tok.KIND_SHIFT
    if rules.is_unspaced and (kind == tok.HASHTAG or kind == tok.NUMBER):
        for at in range(tokens.edges[token], tokens.edges[token + 1]):
            if tokens.letters[at] >= FIRST_UNSPACED:
                return True
    return kind == tok.WORD


@kernel_sized_by("readings")
def look_up_forms(rules: Morphology, tokens: Tokens, readings: Array) -> None:
    """A loop of its own, so that its cache misses overlap."""
    for token in range(len(readings)):
        key = tokens.keys[token]
        may_change = _is_text(rules, tokens, token) or tokens.flags[token] >> tok.KIND_SHIFT == tok.HASHTAG
        may_change &= rules.kept[slot_of(rules.kept, key)] != key
        reading = NO_READING if tokens.flags[token] & tok.STRETCHED else reading_of(rules.forms, key, False, False)
        readings[token] = reading if may_change else UNCHANGED


@inlined
def _add_token(rules: Morphology, tokens: Tokens, token: int, reading: int, work: Work, count: int) -> int:
    out, first, flags = work.out, count, tokens.flags[token]
    is_cut = reading == NO_READING and _is_text(rules, tokens, token)
    if is_cut:
        count = _add_unlisted(rules, tokens, token, work, count)
    elif reading == NO_READING:
        count = _add_hashtag(rules.forms, tokens, token, work, count)
    elif reading != UNCHANGED:
        count = _add_reading(rules.forms, reading, work, count)
    if count == first:  # every token gives a word
        _add_letters(tokens.letters, tokens.edges[token], tokens.edges[token + 1], out, count)
        out.keys[count], out.fallbacks[count] = tokens.keys[token], tokens.fallbacks[token]
        if reading == UNCHANGED and flags >> tok.KIND_SHIFT == tok.WORD:  # it may be kept only for a phrase
            out.fallbacks[count] = _lemma_key(rules.forms, tokens.keys[token], tokens.fallbacks[token])
        count, is_cut = count + 1, False
    if not is_cut:
        _set_spans(out, first, count, tokens.spans[token, 0], tokens.spans[token, 1])

    for word in range(first, count):
        word = unsigned(word)
        if is_cut:
            kind = tok.NUMBER if ZERO <= out.letters[out.edges[word]] <= NINE else tok.WORD
            flags = flags & ~KIND_BITS | kind << tok.KIND_SHIFT
        # In a corpus, this flag is all that tells a word to fall back on its skeleton.
        is_listed = is_cut and out.fallbacks[word] == out.keys[word]
        out.flags[word] = flags & ~tok.STRETCHED if is_listed else flags
        work.sources[word], flags = token, flags & ~tok.OPENING
    return count


@kernel_sized_by("readings")
def analyse_into(rules: Morphology, tokens: Tokens, readings: Array, work: Work) -> int:
    count = work.out.offsets[0] = work.out.edges[0] = int64(0)
    for post in range(len(tokens.offsets) - 1):
        for token in range(tokens.offsets[post], tokens.offsets[post + 1]):
            count = _add_token(rules, tokens, unsigned(token), readings[unsigned(token)], work, unsigned(count))
        work.out.offsets[post + 1] = count
    return count


def room_for_words(letters: int, posts: int, *, spells_all: bool) -> Work:
    size = letters + 1
    out = empty_tokens(posts, MOST_WORDS * size, MOST_LETTERS * size)
    return Work(out, np.empty(MOST_WORDS * size, np.int32), spells_all, np.empty(size, np.int32), np.empty(size, CUT))


def analysed(tokens: Tokens, rules: Morphology, *, spells_all: bool = True) -> Analysed:
    look_up_forms(rules, tokens, readings := np.empty(len(tokens.keys), np.int32))
    work = room_for_words(int(tokens.edges[-1]), len(tokens.offsets) - 1, spells_all=spells_all)
    count = analyse_into(rules, tokens, readings, work)
    return Analysed(tokens, first_tokens(work.out, count), work.sources[:count])
