"""Posts to tokens, in linear time. A token is known by the 64-bit hash of its normal spelling."""

import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from connote.runtime.hashing import mix
from connote.runtime.kernels import Array, inlined, int64, kernel_sized_by, subroutine, unsigned
from connote.runtime.runs import offsets_of, owners, runs
from connote.text import characters as ch
from connote.text import emoticons, shapes
from connote.text.characters import alphanumeric, among, code, is_in, kind
from connote.text.markup import CLOSE_SQUARE, OPEN_SQUARE, clean, column_of, decode, encoded, normal_utf8, rank, strings

# A token's flag byte: five bits, and above them its kind. CLAUSE and SENTENCE say that it starts one.
CAPITAL, SHOUTED, STRETCHED, CLAUSE, SENTENCE = 1, 2, 4, 8, 16
OPENING = CLAUSE | SENTENCE
KIND_SHIFT = 5
WORD, HASHTAG, EMOTICON, EMOJI, PUNCTUATION, NUMBER, CASHTAG, PLACEHOLDER = range(8)
_LINK = 8  # a placeholder too, once spelled

HASH, AT, DOLLAR, SLASH, LETTER_S, DOT, BANG, QUERY, OPEN_ROUND, CLOSE_ROUND, COMMA = b"#@$/s.!?(),"
LETTER_A, LETTER_Z, CAPITAL_A = b"azA"
PERCENT, APOSTROPHE, SHARP_S, ELLIPSIS = 0x25, 0x27, 0xDF, 0x2026
POINT_BITS = 21  # of a code point
USER, URL = np.array(list(b"USER")), np.array(list(b"URL"))
SENTENCE_ENDS, CLAUSE_ENDS = among(".!?…"), among(",;:()[]-—|")
PLAIN_STOPS = among(".,!?")
REDDIT_NAMES = among("ur")  # u/someone and r/somewhere
# Seeds of the two hashes: of a spelling, and of its skeleton (every run of a letter cut to one).
SPELLING, SKELETON = 1, 2
SEED_SHIFT = 40  # clear of the letters, or one seed's "not" would be another's "mot"
EMPTY_KEY = SPELLING << SEED_SHIFT  # the hash of no letters


class Conventions(NamedTuple):
    """How a language's writers differ from the rest."""

    brackets: bool = False  # whether an unpaired round bracket is a smiley
    characters: tuple[tuple[str, str], ...] = ()  # each with the one that it is read as


USUAL = Conventions()


class Tokens(NamedTuple):
    offsets: Array  # where each post's tokens start
    keys: Array
    fallbacks: Array  # the key to try next: a hashtag's word, a stretched token's skeleton, or a number's %
    flags: Array
    spans: Array  # start and end in the cleaned text
    edges: Array  # where each token's spelling starts in `letters`
    letters: Array

    def utf8_spellings(self, chosen: Array) -> tuple[Array, Array]:
        edges, positions = runs(self.edges, chosen)
        return encoded(self.letters[positions], edges)

    def spellings(self, chosen: Array) -> pl.Series:
        return column_of(*self.utf8_spellings(chosen))


@inlined
def looks_like_name(flags: int) -> bool:
    """Whether a word has a capital inside its sentence, and is not shouted."""
    return flags & (CAPITAL | SHOUTED | SENTENCE) == CAPITAL


@subroutine
def _mention_end(text: Array, at: int) -> int:
    end = shapes.name_end(text, at)
    for letter in range(at + 1, end if code(text[at]) < shapes.FIRST_UNSPACED else at):
        if kind(text[letter]) == ch.LETTER and code(text[letter]) >= shapes.FIRST_UNSPACED:
            return letter  # a name in Latin letters needs no blank after it
    return max(end, shapes.host_end(text, at, end))


@subroutine
def _scan(text: Array, start: int) -> Any:
    """The end and kind of the token that starts here."""
    first, following = text[start], text[start + 1]
    if kind(first) == ch.EMOJI or kind(first) == ch.REGION:
        return emoticons.emoji_end(text, start), EMOJI
    end = start if alphanumeric(first) and alphanumeric(following) else emoticons.emoticon_end(text, start)
    if end > start:
        return end, EMOTICON
    if alphanumeric(first):
        end = shapes.name_end(text, start)
        if kind(text[end]) == ch.SYMBOL:
            if is_in(REDDIT_NAMES, first) and code(following) == SLASH and shapes.name_end(text, start + 2) > start + 4:
                return shapes.word_end(text, start + 2, shapes.name_end(text, start + 2)), PLACEHOLDER
            link = shapes.link_end(text, start, end)
            if link > start:
                return link, _LINK
            end = shapes.word_end(text, start, end)
        return end, WORD if kind(first) == ch.LETTER else NUMBER
    if code(first) == SLASH and is_in(REDDIT_NAMES, following) and code(text[start + 2]) == SLASH:
        end = shapes.name_end(text, start + 3)
        if end > start + 5:
            return shapes.word_end(text, start + 3, end), PLACEHOLDER
    if code(first) == AT and shapes.name_end(text, start + 1) > start + 1:
        return _mention_end(text, start + 1), PLACEHOLDER
    if alphanumeric(following):
        if code(first) == HASH:
            return shapes.name_end(text, start + 1), HASHTAG
        if code(first) == DOLLAR:
            end = shapes.name_end(text, start + 1)
            return (end, CASHTAG) if kind(following) == ch.LETTER else (shapes.word_end(text, start, end), NUMBER)
    return shapes.punctuation_end(text, start), PUNCTUATION


@subroutine
def _spell_stops(text: Array, start: int, end: int, letters: Array, size: int) -> int:
    """One of ? ?? ! !! ?! ... . and the comma, for any run that holds them."""
    queries = bangs = dots = commas = 0
    for at in range(start, end):
        point = code(text[at])
        queries, bangs, commas = queries + (point == QUERY), bangs + (point == BANG), commas + (point == COMMA)
        dots += (point == DOT) + 3 * (point == ELLIPSIS)
    if queries and bangs:
        letters[size], letters[size + 1] = QUERY, BANG
        return size + 2
    point = QUERY if queries else BANG if bangs else DOT if dots else COMMA if commas else code(text[start])
    repeats = min(queries + bangs, 2) if queries or bangs else 3 if dots > 1 else 1
    for k in range(repeats):
        letters[size + k] = point
    return size + repeats


@subroutine
def _spell(text: Array, start: int, end: int, token_kind: int, pairs: Array, letters: Array, first: int) -> Any:
    """Append a token's normal spelling to `letters`. Returns their new size and the token's flags."""
    if token_kind >= PLACEHOLDER:
        name = USER if token_kind == PLACEHOLDER else URL
        for k in range(len(name)):
            letters[first + k] = name[k]
        return first + len(name), 0
    if token_kind == PUNCTUATION and is_in(shapes.STOPS, text[start]):
        return _spell_stops(text, start, end, letters, first), 0
    size, capitals, flags, previous, repeats = first, 0, 0, -1, 0
    for at in range(start, end):
        point, sign = code(text[at]), kind(text[at])
        capitals += text[at] & ch.UPPER != 0
        if sign != ch.LETTER:
            if sign == ch.INVISIBLE or (sign == ch.JOINER and token_kind != EMOJI):
                continue
            if sign == ch.MARK and size > first:
                # An item of `pairs` packs a letter, a mark, and the one character that they compose to.
                pair = int64(letters[size - 1]) << POINT_BITS | point
                found = pairs[rank(pairs, pair << POINT_BITS)]
                if found >> POINT_BITS == pair:
                    size, point = size - 1, found & ((1 << POINT_BITS) - 1)
                    previous = letters[size - 1] if size > first else -1
                    repeats = 1 if size > first + 1 and letters[size - 2] == previous else 0
        elif token_kind == EMOTICON and LETTER_A <= point <= LETTER_Z:
            point -= LETTER_A - CAPITAL_A
        elif point == SHARP_S:
            repeats = repeats + 1 if previous == LETTER_S else 0  # the first of its two letters
            letters[size] = previous = point = LETTER_S
            size += repeats < 2
        repeats = repeats + 1 if point == previous else 0
        previous = point
        if repeats >= 2 and (sign != ch.DIGIT or token_kind == EMOTICON):
            flags = STRETCHED
        else:
            letters[size] = point
            size += 1
    return size, flags | (CAPITAL if text[start] & ch.UPPER else 0) | (SHOUTED if capitals > 1 else 0)


@inlined
def hash_of(letters: Array, start: int, end: int, seed: int) -> int:
    key = int64(seed) << SEED_SHIFT
    for at in range(start, end):
        if seed != SKELETON or at == start or letters[at] != letters[at - 1]:
            key = mix(key, letters[at])
    return key


@subroutine
def _bracket(text: Array, start: int, end: int, depth: int, last_close: int) -> Any:
    """The kind of a run of round brackets where they can be smileys, and how many are open after it."""
    is_smiley, opens = emoticons.bracket_smiley(text, start, end, depth, last_close), code(text[start]) == OPEN_ROUND
    for at in range(start, start if is_smiley else end):  # made square, or they would match the smileys' entries
        text[at] = (OPEN_SQUARE if opens else CLOSE_SQUARE) | ch.SYMBOL << ch.KIND_SHIFT
    return EMOTICON if is_smiley else PUNCTUATION, depth + (not is_smiley) if opens else max(0, depth - end + start)


@inlined
def _is_plain_stop(text: Array, at: int) -> bool:
    """A single mark before a blank, which can be part of no word, link or emoticon."""
    return kind(text[at + 1]) <= ch.NEWLINE and is_in(PLAIN_STOPS, text[at])


@inlined
def _plain_word(text: Array, start: int, letters: Array, size: int) -> Any:
    """Most tokens are letters, and then a blank or a stop. One pass gives their end, key and flags; else `start`."""
    start, size = unsigned(start), unsigned(size)
    at, key, capitals, odd, last, before = start, int64(EMPTY_KEY), 0, False, -1, -2
    while kind(text[at]) == ch.LETTER or (
        code(text[at]) == APOSTROPHE and at > start and kind(text[at + 1]) == ch.LETTER
    ):
        letters[unsigned(size + at - start)] = point = code(text[at])
        key, capitals = mix(key, point), capitals + (text[at] & ch.UPPER != 0)
        odd |= ((point == last) & (point == before)) | (point == SHARP_S)
        at, last, before = at + 1, point, last
    flags = CAPITAL * (text[start] & ch.UPPER != 0) | SHOUTED * (capitals > 1)
    is_ended = kind(text[at]) <= ch.NEWLINE or (at > start + 1 and _is_plain_stop(text, at))  # "u." may go on
    return at if is_ended and not odd else start, key, flags


@inlined
def _load_post(data: Array, start: int, end: int, table: Array, brackets: bool, text: Array) -> Any:
    """Put a post's classified characters into `text`, between two margins.

    Returns where they stop, and where the last closing bracket is, if `brackets` can be smileys.
    """
    first = int64(ch.MARGIN)
    stop, last_close = first + decode(data, start, end, table, text[first:]), int64(0)
    for at in range(first, stop if brackets else first):
        last_close = at if code(text[at]) == CLOSE_ROUND else last_close
    for k in range(ch.MARGIN):
        text[k] = text[stop + k] = 0
    return stop, last_close


@inlined
def _fallback_key(letters: Array, start: int, end: int, token_kind: int, flags: int, key: int) -> int:
    if token_kind == HASHTAG:
        return hash_of(letters, start + 1, end, int64(SPELLING))
    if token_kind == NUMBER and letters[end - 1] == PERCENT:
        return hash_of(letters, end - 1, end, int64(SPELLING))
    if flags & STRETCHED or token_kind == EMOTICON:
        return hash_of(letters, start, end, int64(SKELETON))
    return key


@inlined
def _opened_by(token_kind: int, first_letter: int) -> int:
    """Whether the token after this one starts a CLAUSE, or a SENTENCE too."""
    if token_kind == PUNCTUATION:
        mark = first_letter | ch.SYMBOL << ch.KIND_SHIFT
        return CLAUSE | SENTENCE if is_in(SENTENCE_ENDS, mark) else CLAUSE * is_in(CLAUSE_ENDS, mark)
    return CLAUSE if token_kind == EMOTICON or token_kind == EMOJI else 0


@kernel_sized_by("text")
def tokenize_into(
    data: Array, starts: Array, brackets: bool, table: Array, pairs: Array, text: Array, out: Tokens
) -> int:
    """`text` is room for one post's characters. Returns the number of tokens."""
    count, size = int64(0), int64(0)  # of the tokens so far, and of their letters
    out.offsets[0] = out.edges[0] = 0
    for post in range(len(starts) - 1):
        stop, last_close = _load_post(data, starts[post], starts[post + 1], table, brackets, text)
        at, depth, opening = int64(ch.MARGIN), int64(0), CLAUSE | SENTENCE
        while at < stop:
            at, count, size = unsigned(at), unsigned(count), unsigned(size)
            if kind(text[at]) <= ch.JOINER or kind(text[at]) == ch.MARK:  # between tokens
                opening |= CLAUSE | SENTENCE if kind(text[at]) == ch.NEWLINE else 0
                at += 1
                continue

            first, token_kind = size, WORD
            end, key, flags = _plain_word(text, at, out.letters, first)
            size, fallback = first + end - at, key
            if end == at and _is_plain_stop(text, at):
                out.letters[first], end, size, token_kind, flags = code(text[at]), at + 1, first + 1, PUNCTUATION, 0
                key = fallback = mix(int64(EMPTY_KEY), code(text[at]))
            elif end == at:  # anything else takes the long way
                end, token_kind = _scan(text, at)
                if brackets and token_kind == PUNCTUATION and OPEN_ROUND <= code(text[at]) <= CLOSE_ROUND:
                    token_kind, depth = _bracket(text, at, end, depth, last_close)
                size, flags = _spell(text, at, end, token_kind, pairs, out.letters, first)
                key = hash_of(out.letters, first, size, int64(SPELLING))
                fallback = _fallback_key(out.letters, first, size, token_kind, flags, key)

            out.keys[count], out.fallbacks[count] = key, fallback
            out.flags[count] = flags | opening | min(token_kind, PLACEHOLDER) << KIND_SHIFT
            out.spans[count, 0], out.spans[count, 1] = at - ch.MARGIN, end - ch.MARGIN
            count += 1
            out.edges[count] = size
            opening = _opened_by(token_kind, out.letters[first])
            at = end + (kind(text[end]) == ch.SPACE)
        out.offsets[post + 1] = count
    return count


def empty_tokens(posts: int, tokens: int, letters: int) -> Tokens:
    """Room for the worst case costs nothing: pages that are never written are never mapped."""
    return Tokens(
        offsets=np.empty(posts + 1, np.int64),
        keys=np.empty(tokens, np.int64),
        fallbacks=np.empty(tokens, np.int64),
        flags=np.empty(tokens, np.uint8),
        spans=np.empty((tokens, 2), np.int32),
        edges=np.empty(tokens + 1, np.int64),
        letters=np.empty(letters, np.int32),
    )


def room_for_tokens(size: int, posts: int) -> tuple[Array, Tokens]:
    """The `text` and `out` of `tokenize_into`, for so many bytes."""
    return np.empty(size + 2 * ch.MARGIN + 1, np.int32), empty_tokens(posts, size + 1, 2 * size + 2)


@inlined
def first_tokens(room: Tokens, count: int) -> Tokens:
    keys, fallbacks, flags = room.keys[:count], room.fallbacks[:count], room.flags[:count]
    return Tokens(room.offsets, keys, fallbacks, flags, room.spans[:count], room.edges[: count + 1], room.letters)


def tokenize_bytes(data: Array, starts: Array, conventions: Conventions) -> Tokens:
    """The posts that lie between `starts` in the UTF-8 of composed texts."""
    text, out = room_for_tokens(int(starts[-1] - starts[0]), len(starts) - 1)
    count = tokenize_into(data, starts, conventions.brackets, *ch.tables(conventions.characters), text, out)
    return first_tokens(out, count)


def tokenize(texts: pl.Series, conventions: Conventions = USUAL) -> Tokens:
    return tokenize_bytes(*normal_utf8(texts), conventions)


def tokenize_in_pieces(texts: pl.Series, conventions: Conventions, piece_bytes: int) -> Iterator[Tokens]:
    """At least one piece, each of whole texts."""
    data, starts = normal_utf8(texts)
    first_texts = np.unique(np.searchsorted(starts[:-1], np.arange(0, len(data) + 1, piece_bytes)))
    for first, end in pairwise([*first_texts.tolist(), len(texts)]):
        yield tokenize_bytes(data, starts[first : end + 1], conventions)


def composed_utf8(text: str) -> bytes:
    return unicodedata.normalize("NFC", text).encode("utf-8", "replace")


def tokenize_one(text: str, conventions: Conventions = USUAL) -> Tokens:
    """
    >>> tokens = tokenize_one("@Ann I DON’T loooove it :-(((")
    >>> tokens.spellings(np.arange(6)).to_list()
    ['USER', 'i', "don't", 'loove', 'it', ':-((']
    """
    data = np.frombuffer(composed_utf8(text), np.uint8)
    return tokenize_bytes(data, np.array((0, len(data))), conventions)


def by_post(values: pl.Series, offsets: Array) -> pl.Series:
    """A value for each token, as a list for each post."""
    if len(offsets) == 1:
        return values.implode().clear()
    cuts = pl.DataFrame({"start": offsets[:-1], "size": np.diff(offsets)})
    return cuts.select(pl.lit(values).implode().list.slice(pl.col("start"), pl.col("size"))).to_series()


def as_typed(texts: pl.Series, tokens: Tokens, chosen: Array) -> pl.Series:
    """Some tokens as their authors typed them."""
    cleaned = clean(texts)
    codes = np.frombuffer(cleaned.str.join("").item().encode("utf-32-le"), "<u4")
    starts = offsets_of(cleaned.str.len_chars().to_numpy())[owners(tokens.offsets)]
    edges, positions = runs((tokens.spans + starts[:, None]).ravel(), 2 * chosen)
    return strings(codes[positions], edges)


def as_written(texts: pl.Series, tokens: Tokens) -> pl.Series:
    """The same for all, as a list for each post."""
    return by_post(as_typed(texts, tokens, np.arange(len(tokens.keys))), tokens.offsets)


def split(texts: pl.Series) -> pl.Series:
    """
    >>> split(pl.Series(["Sooo good!!! :)", ""])).to_list()
    [['Sooo', 'good', '!!!', ':)'], []]
    """
    return as_written(texts, tokenize(texts))
