"""How much an entry says of a target, by where it stands. training/target_weights.py fits the coefficients."""

import tomllib
from functools import cache

import numpy as np

from connote.lexicon.matcher import Matches
from connote.lexicon.shifter_kinds import ENDS_CLAUSE
from connote.lexicon.shifters import OF_NEGATIVE, OF_POSITIVE
from connote.lexicon.shifting import drop_shifts, multiply
from connote.lexicon.toward.passages import TARGET_KEY
from connote.lexicon.words import KeyedText
from connote.runtime.files import BUNDLED
from connote.runtime.kernels import Array, inlined, int64, kernel
from connote.text import tokenizer as tok

# A weight is exp(features · coefficients). "Between" is between an entry and the nearest mention.
FEATURES = (
    "base",
    "words_before",  # log(1 + words between), of an entry before the mention
    "words_after",
    "clauses",  # that start between, up to MOST_CLAUSES
    "sentences",
    "contrast",  # whether a word such as "but" is between
    "sentences_if_judged",  # the same two, where an opinion stands by a mention with neither between
    "contrast_if_judged",
    "rivalled",  # whether an opinion of the other sign is nearer
)
BASE, WORDS_BEFORE, WORDS_AFTER, CLAUSES, SENTENCES, CONTRAST = range(6)
SENTENCES_IF_JUDGED, CONTRAST_IF_JUDGED, RIVALLED = range(6, len(FEATURES))
MOST_CLAUSES = 2
CLAUSE_WORDS = 3  # in deciding what is nearer, a clause's end counts as this many words
LEAST_OPINION = 0.5  # the least contribution that makes a rival
FAR = 1 << 30
# What lies between a token and a mention on one side of it.
GAP = np.dtype([("words", np.int32), ("clauses", np.int32), ("sentences", np.int32), ("contrasts", np.int32)])
LEFT, RIGHT = range(2)


@cache
def coefficients() -> Array:
    fitted = tomllib.loads((BUNDLED / "target_weights.toml").read_text("utf-8"))
    return np.array([fitted[name] for name in FEATURES])


@inlined
def _measure_gaps(text: KeyedText, is_contrast: Array, first: int, end: int, side: int, gaps: Array) -> None:
    words, clauses, sentences, contrasts = int64(FAR), int64(0), int64(0), int64(0)
    for step in range(end - first):
        token = first + step if side == LEFT else end - 1 - step
        if step:
            flags = text.flags[token if side == LEFT else token + 1]  # of the later of the two
            clauses += flags & tok.CLAUSE != 0
            sentences += flags & tok.SENTENCE != 0
        gap = gaps[token, side]
        gap["words"], gap["clauses"], gap["sentences"], gap["contrasts"] = words, clauses, sentences, contrasts
        words, contrasts = words + 1, contrasts + is_contrast[token]
        if text.keys[token] == TARGET_KEY:
            words = clauses = sentences = contrasts = int64(0)


@inlined
def _distance(gap: Array) -> int:
    return gap["words"] + CLAUSE_WORDS * (gap["clauses"] + gap["sentences"] + gap["contrasts"])


@inlined
def _nearer_gap(match: Array, gaps: Array) -> tuple[int, int]:
    """Its token and side in `gaps`."""
    first, last = int64(match["start"]), int64(match["start"] + match["length"] - 1)
    is_before = _distance(gaps[last, RIGHT]) < _distance(gaps[first, LEFT])
    return (last, int64(RIGHT)) if is_before else (first, int64(LEFT))


@inlined
def _contribution(match: Array, entries: Array) -> float:
    value = entries[match["entry"]]["values"][match["value"]]
    return value * match["factors"][OF_NEGATIVE if value < 0 else OF_POSITIVE]


@kernel
def _count_afresh(matches: Array, roles: Array, is_contrast: Array) -> None:
    """Either side of a contrast, and any repeat of a word, may be the one that is about the target."""
    for at in range(len(matches)):
        match = matches[at]
        is_contrast[match["start"]] |= roles[match["entry"]]["traits"] & ENDS_CLAUSE != 0
        drop_shifts(matches, roles, at, int64(ENDS_CLAUSE), int64(ENDS_CLAUSE))
        multiply(matches, roles, at)
        match["weight"] = match["weight"] != 0
        match["factors"][OF_POSITIVE] *= match["weight"]
        match["factors"][OF_NEGATIVE] *= match["weight"]


@kernel
def _describe(text: KeyedText, matches: Matches, entries: Array, is_contrast: Array, gaps: Array, out: Array) -> None:
    for passage in range(len(text.offsets) - 1):
        for side in range(2):
            _measure_gaps(text, is_contrast, text.offsets[passage], text.offsets[passage + 1], side, gaps)

        nearest_positive, nearest_negative, is_judged = int64(FAR), int64(FAR), False
        for at in range(matches.offsets[passage], matches.offsets[passage + 1]):
            match = matches.records[at]
            gap = gaps[_nearer_gap(match, gaps)]
            contribution, distance = _contribution(match, entries), _distance(gap)
            is_judged |= abs(contribution) >= LEAST_OPINION and gap["sentences"] + gap["contrasts"] == 0
            nearest_positive = min(nearest_positive, distance if contribution >= LEAST_OPINION else FAR)
            nearest_negative = min(nearest_negative, distance if contribution <= -LEAST_OPINION else FAR)

        for at in range(matches.offsets[passage], matches.offsets[passage + 1]):
            match = matches.records[at]
            token, side = _nearer_gap(match, gaps)
            gap = gaps[token, side]
            rival = nearest_positive if _contribution(match, entries) < 0 else nearest_negative
            out[at, BASE] = 1
            out[at, WORDS_BEFORE if side == RIGHT else WORDS_AFTER] = np.log(np.float32(1 + gap["words"]))
            out[at, CLAUSES], out[at, SENTENCES] = min(gap["clauses"], MOST_CLAUSES), gap["sentences"]
            out[at, CONTRAST], out[at, RIVALLED] = gap["contrasts"] > 0, rival < _distance(gap)
            out[at, SENTENCES_IF_JUDGED] = is_judged * out[at, SENTENCES]
            out[at, CONTRAST_IF_JUDGED] = is_judged * out[at, CONTRAST]


def features_of(passages: KeyedText, matches: Matches, roles: Array, entries: Array) -> Array:
    """A row for each match. It takes the contrasts and the discounts for repeats off `matches`."""
    is_contrast, gaps = np.zeros(len(passages.keys), np.bool_), np.empty((len(passages.keys), 2), GAP)
    features = np.zeros((len(matches.records), len(FEATURES)), np.float32)
    _count_afresh(matches.records, roles, is_contrast)
    _describe(passages, matches, entries, is_contrast, gaps, features)
    return features


@kernel
def weigh(matches: Array, features: Array, coefficients: Array) -> None:
    for at in range(len(matches)):
        exponent = 0.0
        for k in range(len(coefficients)):
            exponent += features[at, k] * coefficients[k]
        match, weight = matches[at], np.exp(exponent)
        match["weight"] *= weight
        match["band_weight"] = weight
        match["factors"][OF_POSITIVE] *= weight
        match["factors"][OF_NEGATIVE] *= weight
