"""Where an emoticon or an emoji that starts at a position ends. Each rule returns its start if there is none."""

from connote.runtime.kernels import Array, subroutine
from connote.text import characters as ch
from connote.text.characters import alphanumeric, among, code, is_in, kind

EYES = among(":;=")
MOUTHS = among(")(][/\\|*@$><}{3dposcx")
BRACKETS = among(")(][")
LEFT_MOUTHS = among(")(][dc")
SIDE_EYES = among("^-><ot;*=xun@0¬.~q")
DOTTED_EYES = among("^-><ot*=¬")
DASHED_EYES = among("^t;*")
SLASHES = among("/\\")
GREATER, LESS, TEAR, DASH, DOT, LOW_LINE, CARET, THREE, LETTER_O, LETTER_M, BACKSLASH, SLASH = b"><'-._^3om\\/"
OPEN_ROUND, CLOSE_ROUND = b"()"


@subroutine
def run_end(text: Array, at: int) -> int:
    """The end of a run of one character."""
    first = code(text[at])
    while code(text[at]) == first:
        at += 1
    return at


@subroutine
def _sideways(text: Array, start: int) -> int:
    """:) ;-D >:( :'((("""
    at = start + (code(text[start]) == GREATER)
    if not is_in(EYES, text[at]):
        return start
    at += 1 + (code(text[at + 1]) == TEAR)
    at += code(text[at]) == DASH or (code(text[at]) == LETTER_O and is_in(BRACKETS, text[at + 1]))
    if not is_in(MOUTHS, text[at]):
        return start
    end = run_end(text, at)
    if alphanumeric(text[end]) and (alphanumeric(text[start - 1]) or not is_in(BRACKETS, text[at])):
        return start
    if is_in(BRACKETS, text[at]):
        return end
    # A ratio such as 2:3, or an arrow such as ==>, has no face in it.
    arrow = code(text[at]) == GREATER and code(text[start]) != 58
    return start if arrow or (code(text[at]) == THREE and alphanumeric(text[start - 1])) else end


@subroutine
def _mirrored(text: Array, start: int) -> int:
    """(: )-: D:"""
    if not is_in(LEFT_MOUTHS, text[start]) or kind(text[start - 1]) > ch.NEWLINE:
        return start
    at = start + 1 + (code(text[start + 1]) == TEAR or code(text[start + 1]) == DASH)
    closed = not (alphanumeric(text[at + 1]) or is_in(BRACKETS, text[at + 1]) or is_in(SLASHES, text[at + 1]))
    return at + 1 if is_in(EYES, text[at]) and closed and code(text[at + 1]) != DASH else start


@subroutine
def _upright(text: Array, start: int) -> int:
    """^_^ -___- o.O T-T ^^"""
    if not is_in(SIDE_EYES, text[start]):
        return start
    eye, mouth, at = code(text[start]), code(text[start + 1]), start + 2
    if mouth == LOW_LINE:
        at = run_end(text, start + 1)
        found = is_in(SIDE_EYES, text[at])
    elif mouth == DOT and is_in(DOTTED_EYES, text[start]):
        found = code(text[at]) == eye or (eye == GREATER and code(text[at]) == LESS)
    elif (mouth == DASH and is_in(DASHED_EYES, text[start])) or (mouth == LETTER_O and eye == CARET):
        found = code(text[at]) == eye
    else:
        return run_end(text, start) if eye == mouth == CARET else start
    return at + 1 if found and not alphanumeric(text[at + 1]) else start


@subroutine
def _picture(text: Array, start: int) -> int:
    r"""<3 </3 \o/"""
    first, second = code(text[start]), code(text[start + 1])
    if first == BACKSLASH and (second == LETTER_O or second == LETTER_M) and code(text[start + 2]) == SLASH:
        return start + 3
    at = start + 1 + is_in(SLASHES, text[start + 1])
    if first != LESS or code(text[at]) != THREE:
        return start
    end = run_end(text, at)
    decimal = code(text[end]) == DOT and kind(text[end + 1]) == ch.DIGIT
    return start if decimal or kind(text[end]) == ch.DIGIT else end


@subroutine
def emoticon_end(text: Array, start: int) -> int:
    end = _upright(text, start)
    if end == start:
        end = _sideways(text, start)
    if end == start:
        end = _mirrored(text, start)
    return end if end > start else _picture(text, start)


@subroutine
def bracket_smiley(text: Array, start: int, end: int, depth: int, last_close: int) -> bool:
    """Whether a run of round brackets is a Russian smiley: it closes nothing, or is never closed."""
    if code(text[start]) == OPEN_ROUND:
        return end - start > 1 or (start > last_close and not alphanumeric(text[end]))
    numbering = end - start == 1 and kind(text[start - 1]) == ch.DIGIT and kind(text[start - 2]) <= ch.NEWLINE
    return end - start > depth and not numbering


@subroutine
def emoji_end(text: Array, start: int) -> int:
    """A flag, or pictures with their modifiers and the joiners between them."""
    at = start + 1
    if kind(text[start]) == ch.REGION:
        return at + (kind(text[at]) == ch.REGION)
    while True:
        if kind(text[at]) == ch.INVISIBLE or kind(text[at]) == ch.MARK:
            at += 1
        elif kind(text[at]) == ch.JOINER and kind(text[at + 1]) == ch.EMOJI:
            at += 2
        else:
            return at
