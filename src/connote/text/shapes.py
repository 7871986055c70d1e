"""Where a word, link, name or run of punctuation that starts at a position ends."""

import numpy as np

from connote.runtime.kernels import Array, inlined, subroutine
from connote.text import characters as ch
from connote.text.characters import alphanumeric, among, code, is_in, kind
from connote.text.emoticons import run_end
from connote.text.markup import packed, rank

INSIDE_WORD = among("'-&")
INSIDE_NUMBER = among(".,:/")
INSIDE_HOST = among(".-_@")
AFTER_LINK = among(".,!?;:'\")]…")
STOPS = among(".?!,…\"'")
ARROWS = among("<>-=")
DOT, SLASH, COLON, LOW_LINE, STAR, PERCENT, LETTER_W, QUOTE, LESS, THREE = b'./:_*%w"<3'
HTTP, HTTPS, WWW = packed("http"), packed("https"), packed("www")
DOMAINS = np.sort(
    [packed(name) for name in ["com", "org", "net", "edu", "gov", "info", "io", "ru", "uk", "tv", "fm", "ly", "social"]]
)
LONGEST_HOST = 64
FIRST_UNSPACED = 0x2E80  # from here on, a letter can be a whole word


@inlined
def name_end(text: Array, at: int) -> int:
    """The end of a run of letters, digits and underscores, with their marks."""
    while kind(text[at]) >= ch.MARK or code(text[at]) == LOW_LINE or ch.INVISIBLE <= kind(text[at]) <= ch.JOINER:
        at += 1
    return at


@subroutine
def _initials_end(text: Array, start: int) -> int:
    """U.S. a.m."""
    at = start
    while kind(text[at]) == ch.LETTER and code(text[at]) < FIRST_UNSPACED and code(text[at + 1]) == DOT:
        at += 2
    at += kind(text[at]) == ch.LETTER and not alphanumeric(text[at + 1])
    return at if at - start >= 3 else start


@subroutine
def word_end(text: Array, start: int, at: int) -> int:
    """Carry a name that ends `at` on through the signs that can stand inside a word or a number."""
    if at == start + 1 and kind(text[start]) == ch.LETTER:
        if code(text[at]) == DOT:
            return max(at, _initials_end(text, start))
        if code(text[at]) == SLASH:  # b/c, w/
            if kind(text[at + 1]) == ch.LETTER and not alphanumeric(text[at + 2]):
                return at + 2
            return at + (code(text[start]) == LETTER_W)
    while True:
        numeric = kind(text[at - 1]) == ch.DIGIT
        inside = is_in(INSIDE_WORD, text[at]) or (
            numeric and kind(text[at + 1]) == ch.DIGIT and is_in(INSIDE_NUMBER, text[at])
        )
        after = run_end(text, at) if code(text[at]) == STAR else at + 1  # f**k
        if not (inside or code(text[at]) == STAR) or not alphanumeric(text[after]):
            return at + (numeric and code(text[at]) == PERCENT)
        at = name_end(text, after)


@subroutine
def _packed(text: Array, start: int, end: int) -> int:
    name = 0
    for at in range(start, min(end, start + 7)):
        name = name << 8 | min(code(text[at]), 255)
    return name


@subroutine
def host_end(text: Array, start: int, at: int) -> int:
    """The end of a host or e-mail address whose first name ends `at`, or `start` if it is none."""
    end = start
    while at < start + LONGEST_HOST and is_in(INSIDE_HOST, text[at]) and alphanumeric(text[at + 1]):
        dot, at = at, at + 1
        while alphanumeric(text[at]) and at < start + 2 * LONGEST_HOST:
            at += 1
        if code(text[dot]) == DOT and kind(text[dot + 1]) == ch.LETTER:
            name = _packed(text, dot + 1, at)
            shortened = at - dot == 3 and code(text[at]) == SLASH and alphanumeric(text[at + 1])
            if shortened or DOMAINS[rank(DOMAINS, name)] == name:
                end = at
    return end


@subroutine
def link_end(text: Array, start: int, at: int) -> int:
    """The end of a link whose first name ends `at`, or `start` if it is none."""
    name = _packed(text, start, at)
    scheme = (name == HTTP or name == HTTPS) and code(text[at]) == COLON and code(text[at + 1]) == SLASH
    if not (scheme or (name == WWW and code(text[at]) == DOT and alphanumeric(text[at + 1]))):
        at = host_end(text, start, at)
        if at == start or code(text[at]) != SLASH:
            return at
    while kind(text[at]) > ch.NEWLINE and kind(text[at]) != ch.EMOJI and code(text[at]) != QUOTE:
        at += 1
    while is_in(AFTER_LINK, text[at - 1]):
        at -= 1
    return at


@subroutine
def punctuation_end(text: Array, start: int) -> int:
    at = start + 1
    if is_in(STOPS, text[start]):
        while is_in(STOPS, text[at]):
            at += 1
    elif is_in(ARROWS, text[start]):
        while is_in(ARROWS, text[at]) and not (code(text[at]) == LESS and code(text[at + 1]) == THREE):
            at += 1
    else:
        at = run_end(text, start)
    return at
