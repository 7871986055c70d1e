"""Score texts one at a time, as a loop does: all the steps in one call of compiled code, in arrays that are reused.

The steps are those of `Scorer.score_tokens`, whose allocations and calls take ten times as long as one post's work.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from connote.lexicon.lookup import Lookup
from connote.lexicon.matcher import IN_ORDER, Matches, match_all
from connote.lexicon.scorer import LONGEST_QUICK_TEXT, OWN_LANGUAGE, Scorer, add_up_all, unlabel_foreign
from connote.lexicon.shifting import MATCH, room_for_repeats, shift_all
from connote.lexicon.spelling import Speller
from connote.lexicon.words import WORD_RECORD, KeyedText, Words, correct_spellings, look_up, mark_taggable, split_joined
from connote.runtime.kernels import Array, Kernel, inlined, int64
from connote.runtime.pinning import content_at, pinned
from connote.schema import TOTALS
from connote.text import characters, morphology, recognition, tagger
from connote.text.compounds import new_splits
from connote.text.tokenizer import Tokens, first_tokens, room_for_tokens, tokenize_into

LONGEST_TEXT = 12 * LONGEST_QUICK_TEXT  # bytes: the normal form may make three letters of one, each of four bytes


class _Tokenizing(NamedTuple):
    buffer: Array
    data: Array  # the same bytes, but read-only as all others are, or the tokenizer would be compiled again
    starts: Array
    brackets: bool
    table: Array
    pairs: Array
    text: Array
    tokens: Tokens


class _Recognising(NamedTuple):
    rows: recognition.Rows
    prior: Array
    own_column: int
    word_rows: Array
    sums: Array
    evidence: recognition.Evidence


class _Analysing(NamedTuple):
    rules: morphology.Morphology
    readings: Array
    work: morphology.Work


class _Guessing(NamedTuple):
    speller: Speller
    splits: Array
    words: Words


class _Tagging(NamedTuple):
    network: tagger.Network
    known: Array
    cached: Array


class _Matching(NamedTuple):
    lookup: Lookup
    roles: Array
    spellings: Array
    words: Array
    unknown: Array
    wanted: Array
    tags: Array
    matches: Matches
    seen: Array


class _Adding(NamedTuple):
    values: Array
    is_one_sided: bool
    script: tuple[int, int]
    contributions: Array
    totals: Array


class _Steps(NamedTuple):
    """Each step's tables, and room for its results. One that a lexicon doesn't need is None, and isn't compiled."""

    tokenizing: _Tokenizing
    recognising: _Recognising | None
    analysing: _Analysing | None
    guessing: _Guessing | None
    tagging: _Tagging | None
    matching: _Matching
    adding: _Adding


@inlined
def _tokens(step: _Tokenizing, text: bytes) -> Tokens:
    for at in range(len(text)):
        step.buffer[at] = text[at]
    step.starts[1] = len(text)
    count = tokenize_into(step.data, step.starts, step.brackets, step.table, step.pairs, step.text, step.tokens)
    return first_tokens(step.tokens, count)


@inlined
def _language(step: _Recognising | None, tokens: Tokens) -> int:
    if step is None:
        return OWN_LANGUAGE
    word_rows = step.word_rows[: len(tokens.keys)]
    recognition.weigh_evidence(step.rows, tokens, step.prior, word_rows, step.sums, step.evidence)
    column = step.evidence.likeliest[0]
    return OWN_LANGUAGE if column == step.own_column else column


@inlined
def _lemmas(step: _Analysing | None, tokens: Tokens) -> Tokens:
    if step is None:
        return tokens
    readings = step.readings[: len(tokens.keys)]
    morphology.look_up_forms(step.rules, tokens, readings)
    return first_tokens(step.work.out, morphology.analyse_into(step.rules, tokens, readings, step.work))


@inlined
def _words(step: _Matching, guessing: _Guessing | None, text: KeyedText) -> Words:
    records = step.words[: len(text.keys)]
    if guessing is None:
        look_up(step.lookup, text, np.bool_(False), records, step.unknown)
        return Words(text.offsets, records)
    count = look_up(step.lookup, text, guessing.speller.compounds, records, step.unknown)
    count = correct_spellings(step.lookup, guessing.speller, text, records, step.unknown[:count])
    if not count:
        return Words(text.offsets, records)
    out = guessing.words
    split_joined(step.lookup, guessing.speller, text, step.unknown[:count], guessing.splits, records, out)
    return Words(out.offsets, out.records[: out.offsets[1]])


@inlined
def _tag(step: _Matching, tagging: _Tagging | None, tokens: Tokens, words: Array) -> None:
    if tagging is not None:  # noqa: SIM102  (Numba drops the branch only for a test that stands alone)
        if mark_taggable(words, step.wanted):
            tagger.tag_into(tagging.network, tokens, step.wanted, tagging.known, tagging.cached, step.tags)


@inlined
def _matches(step: _Matching, words: Array, fallbacks: Array) -> Matches:
    step.matches.offsets[1] = len(words)
    most = match_all(step.lookup, step.roles, words, fallbacks, step.tags, step.matches)
    rows = int64(4)
    while rows <= 2 * most:
        rows *= 2
    for row in range(rows):
        step.seen[row, 0] = 0
    shift_all(step.matches.offsets, step.matches.records, step.roles, step.seen[:rows])
    return step.matches


def _score(address: Any, text: bytes) -> Any:
    steps: _Steps = content_at(address)  # type: ignore[call-arg]
    tokens, adding = _tokens(steps.tokenizing, text), steps.adding
    language = _language(steps.recognising, tokens)
    if language == OWN_LANGUAGE:
        lemmas = _lemmas(steps.analysing, tokens)
        offsets, spellings = lemmas.offsets, steps.matching.spellings
        keyed = KeyedText(offsets, lemmas.keys, lemmas.fallbacks, lemmas.flags, lemmas.letters, lemmas.edges, spellings)
        words = _words(steps.matching, steps.guessing, keyed).records
        _tag(steps.matching, steps.tagging, tokens, words)
        matches = _matches(steps.matching, words, lemmas.fallbacks)
        add_up_all(offsets, matches, adding.values, adding.is_one_sided, adding.contributions, adding.totals)
        unlabel_foreign(lemmas, adding.script, adding.is_one_sided, adding.totals)

    total = adding.totals[0]
    sums = total["score"], total["positive"], total["negative"], total["matched"]
    probabilities = total["p_negative"], total["p_neutral"], total["p_positive"], total["valence"]
    return language, total["label"], sums + probabilities


_SCORE = Kernel(_score, nogil=False)  # with the interpreter's lock, threads can share the arrays


def _recognising(code: str) -> _Recognising:
    model, room = recognition.model(), recognition.room_for_evidence(tokens=LONGEST_TEXT, posts=1)
    return _Recognising(model.rows, recognition.prior_expecting(code), model.column_of(code), *room)


def _matching(scorer: Scorer, most_words: int) -> _Matching:
    return _Matching(
        scorer.matcher.lookup,
        scorer.matcher.roles,
        spellings=IN_ORDER,
        words=np.empty(most_words, WORD_RECORD),
        unknown=np.empty(most_words, np.int32),
        wanted=np.empty(most_words, np.bool_),
        tags=np.empty(most_words, np.uint8),
        matches=Matches(np.zeros(2, np.int64), np.empty(most_words, MATCH)),
        seen=room_for_repeats(most_words),
    )


def _is_all_compiled(scorer: Scorer) -> bool:
    """Wildcards and Russian's tags take steps in Python."""
    matcher = scorer.matcher
    return not matcher.has_wildcards and (matcher.network is not None or not len(matcher.lookup.by_tag))


def one_text_kernel(scorer: Scorer, *, recognises: bool) -> Callable[[bytes], Any] | None:
    """A function of the UTF-8 of a composed text, of up to LONGEST_TEXT bytes; or None, if this scorer has none.

    It gives OWN_LANGUAGE, the class, and the other fields of `Score`. If it `recognises` another language, it gives
    that one's column in the model instead, and the rest means nothing.
    """
    if not _is_all_compiled(scorer):
        return None
    language, speller = scorer.language, scorer.matcher.speller
    most_words = morphology.MOST_WORDS * LONGEST_TEXT  # a word, or a piece of a hashtag, has at least one byte
    tokenizing = _Tokenizing(
        buffer := np.empty(LONGEST_TEXT, np.uint8),
        np.frombuffer(buffer.data.toreadonly(), np.uint8),
        np.zeros(2, np.int64),
        language.conventions.brackets,
        *characters.tables(language.conventions.characters),
        *room_for_tokens(LONGEST_TEXT, posts=1),
    )
    analysing = guessing = tagging = None
    if language.morphology is not None:
        work = morphology.room_for_words(len(tokenizing.tokens.letters), posts=1, spells_all=False)
        analysing = _Analysing(language.morphology, np.empty(LONGEST_TEXT, np.int32), work)
    if speller is not None:
        guessing = _Guessing(speller, new_splits(), Words(np.zeros(2, np.int64), np.empty(most_words, WORD_RECORD)))
    if scorer.matcher.network is not None:
        tagging = _Tagging(scorer.matcher.network, *tagger.empty_memory())
    is_one_sided = scorer.classes.is_one_sided
    adding = _Adding(scorer.values, is_one_sided, language.script, np.empty(most_words), np.zeros(1, TOTALS))
    recognising = _recognising(language.code) if recognises else None
    steps = _Steps(tokenizing, recognising, analysing, guessing, tagging, _matching(scorer, most_words), adding)
    return pinned(_SCORE, steps)
