"""Which language each post is in: naive Bayes over its words, with the posts around it as the prior.

The libraries that do this take longer than scoring does, and look at one post at a time. training/recognition.py makes
the model. Its numbers are log likelihood ratios, in EVIDENCE_STEPS.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from connote.runtime.files import BUNDLED
from connote.runtime.hashing import SCRAMBLE, numbered, slot_of
from connote.runtime.kernels import Array, inlined, int64, kernel_sized_by, unsigned
from connote.runtime.simd import adder, aligned, chooser
from connote.text import tokenizer as tok
from connote.text.shapes import FIRST_UNSPACED
from connote.text.tokenizer import Tokens

MODEL_FILE = BUNDLED / "recognition.npz"
UNKNOWN = "und"
WIDTH = 64  # of a row: room for the languages.
EVIDENCE_STEPS = 8  # to a unit of natural logarithm
GRAM_BITS, BLOCK_BITS = 14, 5
LAST_LETTER = 0x1FFFF
MOST_ROWS, LONGEST_WORD = 160, 40  # that are read of a post, so that its sums fit 16 bits; letters
RULED_OUT = -30_000
TRUST = 0.7  # in the evidence, since a post's words are not independent
ROUNDS = 6  # of expectation maximisation
# Before any post is seen: the chance of each other language that has a lexicon, and of each that has none.
LIKELY, UNLIKELY = 0.008, 0.0002
_add, _copy, _choose = adder(WIDTH), adder(WIDTH, onto=False), chooser(WIDTH, WIDTH, last_wins=False)


class Rows(NamedTuple):
    """The tables of evidence, each with a row for a feature and a column for each language."""

    keys: Array  # of the common words, open-addressed
    numbers: Array  # by slot: the word's row
    of_words: Array
    of_grams: Array  # by `gram_row`, for the other words
    of_scripts: Array  # by a letter's block


class Evidence(NamedTuple):
    """A row for each post."""

    by_language: Array
    likeliest: Array  # the column with the most


class Model(NamedTuple):
    codes: list[str]
    usual_shares: Array
    rows: Rows

    def column_of(self, code: str) -> int:
        return self.codes.index(code if code in self.codes else UNKNOWN)


@cache
def model() -> Model:
    with np.load(MODEL_FILE) as arrays:
        codes, keys = arrays["codes"].tolist(), arrays["keys"]
        of_words = aligned((len(keys), WIDTH), np.int8)
        of_words[np.repeat(np.arange(len(keys)), arrays["sizes"]), arrays["columns"]] = arrays["evidence"]
        rows = Rows(*numbered(keys), of_words, arrays["of_grams"], arrays["of_scripts"])
    has_lexicon = [(BUNDLED / code / "lexicon.parquet").exists() for code in codes]
    return Model(codes, np.where(has_lexicon, LIKELY, UNLIKELY), rows)


@inlined
def gram_row(first: int, second: int, third: int) -> int:
    """For three letters in a row. Before and after a word stands 0."""
    return ((first << 40 | second << 20 | third) * SCRAMBLE >> 40) & ((1 << GRAM_BITS) - 1)


@inlined
def _add_word(rows: Rows, letters: Array, start: int, end: int, row: int, sums: Array) -> int:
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


@kernel_sized_by("word_rows")
def weigh_evidence(rows: Rows, tokens: Tokens, prior: Array, word_rows: Array, sums: Array, out: Evidence) -> None:
    for token in range(len(word_rows)):  # a loop of its own, so that its cache misses overlap
        word_rows[token] = rows.numbers[slot_of(rows.keys, tokens.keys[token])]
    for post in range(len(out.likeliest)):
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
        _copy(sums, out.by_language[post])
        out.likeliest[post] = _choose(sums)


def room_for_evidence(tokens: int, posts: int) -> tuple[Array, Array, Evidence]:
    """The last three arguments of `weigh_evidence`."""
    out = Evidence(np.empty((posts, WIDTH), np.int16), np.empty(posts, np.int64))
    return np.empty(tokens, np.int32), aligned((WIDTH,), np.int16), out


def _evidence(tokens: Tokens, prior: Array) -> Evidence:
    word_rows, sums, out = room_for_evidence(len(tokens.keys), len(tokens.offsets) - 1)
    weigh_evidence(model().rows, tokens, prior, word_rows, sums, out)
    return out


def log_likelihoods(tokens: Tokens) -> Array:
    """By post and language."""
    evidence = _evidence(tokens, np.zeros(WIDTH, np.int16)).by_language
    return evidence[:, : len(model().codes)] * np.float32(TRUST / EVIDENCE_STEPS)


def _expecting(code: str) -> Array:
    """Each language's share, where posts are taken to be in one until they show otherwise."""
    shares, column = model().usual_shares.copy(), model().column_of(code)
    shares[column] += 1 - shares.sum()
    return shares


def shares_by_group(tokens: Tokens, expected: str, groups: Array, count: int) -> Array:
    """For each of `count` groups of posts, each language's share of it, as a prior for any one of its posts.

    What was `expected` counts as one post more. Each language counts one less, so that no post vouches for itself.
    """
    logs, usual = log_likelihoods(tokens).astype(np.float64), _expecting(expected)
    likelihoods, shares = np.exp(logs - logs.max(1, keepdims=True)), np.tile(usual, (count, 1))
    cells = (groups[:, None] * len(usual) + np.arange(len(usual))).ravel()
    for _ in range(ROUNDS):
        chances = likelihoods * shares[groups]
        sums = np.bincount(cells, (chances / chances.sum(1, keepdims=True)).ravel(), shares.size)
        posts = (sums.reshape(shares.shape) - 1).clip(0) + usual
        shares = posts / posts.sum(1, keepdims=True)
    return shares


def shares_among(tokens: Tokens, expected: str) -> Array:
    """The same for one group."""
    return shares_by_group(tokens, expected, np.zeros(len(tokens.offsets) - 1, np.int64), 1)[0]


def prior_of(shares: Array) -> Array:
    """As a row of evidence, or one for each row."""
    prior = np.full((*shares.shape[:-1], WIDTH), RULED_OUT, np.int16)
    prior[..., : shares.shape[-1]] = np.log(shares) * (EVIDENCE_STEPS / TRUST)
    return prior


@cache
def prior_expecting(code: str) -> Array:
    return prior_of(_expecting(code))


def likeliest(tokens: Tokens, prior: Array) -> Array:
    """Each post's language, as a place in the model's `codes`. The `prior` is one for all, or one for each."""
    if prior.ndim == 1:
        return _evidence(tokens, prior).likeliest
    return (_evidence(tokens, np.zeros(WIDTH, np.int16)).by_language + prior).argmax(1)
