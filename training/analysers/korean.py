"""Korean, as Kiwi analyses it. A word is its stems in dictionary form; particles and most endings are dropped."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

import wordfreq
from kiwipiepy import Kiwi, Token
from recipes import LISTED_FREQUENCY, OWN_TEXT_SHARE, grades, group_terms, own_texts, stays_apart

from analysers import Piece
from connote.text.forms import ANYWHERE, FIRST, INNER, LAST, WHOLE

IS_HANGUL = re.compile("[가-힣ㄱ-ㅣ]+").fullmatch
PREDICATES = ("VV", "VA", "VX", "VCN")
GRAMMAR = ("J", "E", "XSV", "XSA", "XSM", "XSN", "VCP", "Z")  # the starts of their tags
# The endings that shift: "but", "though", "and", "because", "if" and "even if".
KEPT = {"지만": "지만", "으나": "지만", "는데": "는데", "은데": "는데", "ᆫ데": "는데"}
KEPT |= {"고": "고", "어서": "어서", "아서": "어서", "니까": "어서", "으니까": "어서"}
KEPT |= {"면": "면", "으면": "면", "다면": "면", "라면": "면", "어도": "어도", "아도": "어도", "더라도": "어도"}
SUFFIXES = {"스럽": "스럽다", "롭": "롭다", "적": "적", "질": "질"}  # they can make an opinion of a neutral noun
# These fuse with a stem's last syllable, so the stem's form before each is a piece of its own.
FUSING = (("어", "EC"), ("었", "EP"), ("은", "ETM"), ("을", "ETM"), ("음", "ETN"), ("습니다", "EF"), ("다", "EF"))
OPINION_NOUN = 2e-5  # a frequency
FUSED_SHARE, RARE = 0.02, 1e-6


def _word(token: Token) -> str:
    if token.tag.startswith("XS") and token.form in SUFFIXES:
        return SUFFIXES[token.form]
    if token.tag.startswith(GRAMMAR):
        return KEPT.get(token.form, "") if token.tag == "EC" else ""
    return token.form + "다" * token.tag.startswith(PREDICATES)


def _syllable_runs(text: str, tokens: list[Token]) -> list[tuple[str, list[str]]]:
    """Morphemes that share a syllable make one run. Each run's spelling and words."""
    runs: list[tuple[int, int, list[str]]] = []
    for token in tokens:
        start, end, words = runs.pop() if runs and token.start < runs[-1][1] else (token.start, token.end, [])
        runs.append((start, max(end, token.end), [*words, *_word(token).split()]))
    return [(text[start:end], words) for start, end, words in runs if end > start]


def _pieces_of(runs: list[tuple[str, list[str]]]) -> Iterator[tuple[str, int, str]]:
    """A written word whole, each of its runs, and each tail of it that starts with grammar."""
    spans = {(0, len(runs)), *((k, k + 1) for k in range(len(runs)))}
    spans |= {(k, len(runs)) for k in range(len(runs)) if not runs[k][1]}
    for start, end in sorted(spans):
        form = "".join(spelling for spelling, _ in runs[start:end])
        words = " ".join(word for _, its_words in runs[start:end] for word in its_words)
        yield form, (WHOLE | FIRST if start == 0 else INNER | LAST), words


def _rejoined(words: str, whole: set[str]) -> str:
    result: list[str] = []
    for word in words.split():
        result.append(result.pop() + word if result and result[-1] + word in whole else word)
    return " ".join(result)


def pieces(code: str) -> list[Piece]:
    kiwi, texts = Kiwi(), [*own_texts(code), *grades(code), *grades(code)]
    counts: Counter[tuple[str, int, str]] = Counter()
    predicates: Counter[tuple[str, str]] = Counter()
    for text, tokens in zip(texts, kiwi.tokenize(texts), strict=True):
        hangul = [token for token in tokens if IS_HANGUL(text[token.start : token.end])]
        predicates.update((token.form, token.tag) for token in hangul if token.tag.startswith(PREDICATES))
        for _, word in groupby(hangul, lambda token: (token.sent_position, token.word_position)):
            counts.update(_pieces_of(_syllable_runs(text, list(word))))
    total = counts.total() / 2
    result = [Piece(*piece, OWN_TEXT_SHARE * count / total) for piece, count in counts.items() if count > 1]

    for (stem, tag), count in predicates.items():
        forms = [stem, *(kiwi.join([(stem, tag), ending]) for ending in FUSING)]
        result += [Piece(form, ANYWHERE, f"{stem}다", FUSED_SHARE * count / total) for form in forms]
    result += [
        Piece(term, WHOLE | FIRST, term, LISTED_FREQUENCY) for term in sorted(group_terms(code)) if " " not in term
    ]
    for word, tokens in zip(grades(code), kiwi.tokenize(list(grades(code))), strict=True):
        words = " ".join(filter(None, map(_word, tokens)))
        if " " not in word + words and word != words and stays_apart(word, words, code):
            result.append(Piece(word, WHOLE | FIRST, word, LISTED_FREQUENCY))
    # wordfreq lists morphemes. The longer ones that posts on films lack are mostly nouns.
    for form, share in wordfreq.get_frequency_dict(code).items():
        if len(form) > 1 and IS_HANGUL(form):
            words = " ".join(filter(None, map(_word, kiwi.tokenize(form))))
            result.append(Piece(form, ANYWHERE, words, min(share * FUSED_SHARE, RARE) + share / 10))
    # An opinion noun that is one word anywhere must be one before its particles too.
    lemmas = {word for each in result for word in each.words.split() if len(word) > 1}
    opinions = {word for word in lemmas if grades(code).get(word) and word[-1] != "다"}
    result = [each._replace(words=_rejoined(each.words, opinions)) for each in result]
    result += [Piece(word, FIRST, word, OPINION_NOUN) for word in sorted(opinions)]
    return [piece for piece in result if IS_HANGUL(piece.form) and IS_HANGUL(piece.words.replace(" ", "") or "가")]
