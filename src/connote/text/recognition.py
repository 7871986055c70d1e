"""Which language each post is in: naive Bayes over its words, with the posts around it as the prior.

The libraries that do this take longer than scoring does, and look at one post at a time. training/recognition.py makes
the model. Its numbers are log likelihood ratios, in EVIDENCE_STEPS.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from connote.runtime.files import BUNDLED
from connote.runtime.kernels import SCRAMBLE, Array, Index, formula, inlined, int64, kernel, slot_of, unsigned
from connote.runtime.simd import adder, aligned
from connote.text import tokenizer as tok
from connote.text.shapes import FIRST_UNSPACED
from connote.text.tokenizer import Tokens

MODEL_FILE = BUNDLED / "recognition.npz"
UNKNOWN = "und"
WIDTH = 64  # of a row: room for the languages. LLVM adds up a vector at once only if its size is a power of two.
EVIDENCE_STEPS = 8  # to a unit of natural logarithm
GRAM_BITS, BLOCK_BITS = 14, 5
LAST_LETTER = 0x1FFFF
MOST_ROWS, LONGEST_WORD = 160, 40  # that are read of a post, so that its sums fit 16 bits; letters
RULED_OUT = -30_000
TRUST = 0.7  # in the evidence, since a post's words are not independent
ROUNDS = 6  # of expectation maximisation
# Before any post is seen: the chance of each other language that has a lexicon, and of each that has none.
LIKELY, UNLIKELY = 0.008, 0.0002
_add, _copy = adder(WIDTH), adder(WIDTH, onto=False)


class _Rows(NamedTuple):
    """The tables of evidence, each with a row for a feature and a column for each language."""

    keys: Array  # of the common words, open-addressed
    numbers: Array  # by slot: the word's row
    of_words: Array
    of_grams: Array  # by `gram_row`, for the other words
    of_scripts: Array  # by a letter's block


class Model(NamedTuple):
    codes: list[str]
    usual_shares: Array
    rows: _Rows

    def column_of(self, code: str) -> int:
        return self.codes.index(code if code in self.codes else UNKNOWN)


@cache
def model() -> Model:
    with np.load(MODEL_FILE) as arrays:
        codes, index = arrays["codes"].tolist(), Index(arrays["keys"])
        of_words = np.zeros((len(index.ids), WIDTH), np.int8)
        of_words[np.repeat(index.ids, arrays["sizes"]), arrays["columns"]] = arrays["evidence"]
        rows = _Rows(index.slots, index.numbers, of_words, arrays["of_grams"], arrays["of_scripts"])
    has_lexicon = [(BUNDLED / code / "lexicon.parquet").exists() for code in codes]
    return Model(codes, np.where(has_lexicon, LIKELY, UNLIKELY), rows)


@formula
def gram_row(first: int, second: int, third: int) -> int:
    """For three letters in a row. Before and after a word stands 0."""
    return ((first << 40 | second << 20 | third) * SCRAMBLE >> 40) & ((1 << GRAM_BITS) - 1)


@inlined
def _add_word(rows: _Rows, letters: Array, start: int, end: int, row: int, sums: Array) -> int:
    """`row` is that of a common word, or -1. Returns the number of rows that were added."""
    if max(letters[start], letters[end - 1]) >= FIRST_UNSPACED:  # the script says all, and a token may be a sentence
        end = min(end, start + LONGEST_WORD)
        for at in range(start, end):
            if letters[at] >= FIRST_UNSPACED:
                _add(rows.of_scripts[unsigned(min(letters[at], LAST_LETTER) >> BLOCK_BITS)], sums)
        return end - start
    _add(rows.of_scripts[unsigned(letters[start] >> BLOCK_BITS)], sums)
    if row >= 0:
        _add(rows.of_words[unsigned(row)], sums)
        return 2
    before, end = int64(0), min(end, start + LONGEST_WORD)
    for at in range(start, end):
        letter, after = int64(letters[unsigned(at)]), int64(letters[unsigned(at + 1)] if at + 1 < end else 0)
        _add(rows.of_grams[gram_row(before, letter, after)], sums)
        before = letter
    return end - start + 1


@kernel
def _add_up(rows: _Rows, tokens: Tokens, word_rows: Array, prior: Array, sums: Array, evidence: Array) -> None:
    for token in range(len(word_rows)):  # a loop of its own, so that its cache misses overlap
        word_rows[token] = rows.numbers[slot_of(rows.keys, tokens.keys[token])]
    for post in range(len(evidence)):
        _copy(prior, sums)
        added = 0
        for token in range(tokens.offsets[post], tokens.offsets[post + 1]):
            token = unsigned(token)
            kind, start, end = tokens.flags[token] >> tok.KIND_SHIFT, tokens.edges[token], tokens.edges[token + 1]
            runs_on = (kind == tok.HASHTAG or kind == tok.NUMBER) and tokens.letters[end - 1] >= FIRST_UNSPACED
            if kind == tok.WORD or runs_on:
                added += _add_word(rows, tokens.letters, unsigned(start), unsigned(end), word_rows[token], sums)
                if added >= MOST_ROWS:
                    break
        _copy(sums, evidence[post])


def _evidence(tokens: Tokens, prior: Array) -> Array:
    evidence = np.empty((len(tokens.offsets) - 1, WIDTH), np.int16)
    sums = aligned((WIDTH,), np.int16)
    _add_up(model().rows, tokens, np.empty(len(tokens.keys), np.int32), prior, sums, evidence)
    return evidence


def log_likelihoods(tokens: Tokens) -> Array:
    """By post and language."""
    return _evidence(tokens, np.zeros(WIDTH, np.int16))[:, : len(model().codes)] * np.float32(TRUST / EVIDENCE_STEPS)


def _expecting(code: str) -> Array:
    """Each language's share, where posts are taken to be in one until they show otherwise."""
    shares, column = model().usual_shares.copy(), model().column_of(code)
    shares[column] += 1 - shares.sum()
    return shares


def shares_among(tokens: Tokens, expected: str) -> Array:
    """Each language's share of these posts, as a prior for any one of them.

    What was `expected` counts as one post more. Each language counts one less, so that no post vouches for itself.
    """
    logs = log_likelihoods(tokens).astype(np.float64)
    likelihoods, shares = np.exp(logs - logs.max(1, keepdims=True)), _expecting(expected)
    for _ in range(ROUNDS):
        chances = likelihoods * shares
        posts = ((chances / chances.sum(1, keepdims=True)).sum(0) - 1).clip(0) + _expecting(expected)
        shares = posts / posts.sum()
    return shares


def prior_of(shares: Array) -> Array:
    """As a row of evidence."""
    logs = np.log(shares) * (EVIDENCE_STEPS / TRUST)
    return np.pad(logs, (0, WIDTH - len(logs)), constant_values=RULED_OUT).astype(np.int16)


@cache
def prior_expecting(code: str) -> Array:
    return prior_of(_expecting(code))


def likeliest(tokens: Tokens, prior: Array) -> Array:
    """Each post's language, as a place in the model's `codes`."""
    return _evidence(tokens, prior).argmax(1)
