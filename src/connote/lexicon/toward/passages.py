"""A passage is what one post says around its mentions of one target. It is matched as a post of its own."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from connote.lexicon.words import KeyedText
from connote.runtime.kernels import Array, int64, kernel
from connote.runtime.runs import offsets_of
from connote.text import tokenizer as tok
from connote.text.keys import key_of

REACH = 40  # tokens on each side of a mention
MOST_TOKENS = 1 << 17  # at a time, since a long post may have a passage for each of many targets
# It takes the place of the target's words, so that they neither score, nor shift, nor make a phrase.
TARGET_KEY = key_of("TARGET")
TARGET_FLAGS = tok.PLACEHOLDER << tok.KIND_SHIFT


class Passages(NamedTuple):
    mentions: Array  # the first of each
    text: KeyedText  # whose `spellings` are the tokens that it was copied from

    @property
    def offsets(self) -> Array:
        """As if each mention were one token, so that a longer name doesn't widen the neutral band."""
        is_target = self.text.keys == TARGET_KEY
        goes_on = is_target & np.roll(is_target, 1)
        goes_on[self.text.offsets[:-1]] = False
        return offsets_of(~goes_on)[self.text.offsets]


@kernel
def _copy(text: KeyedText, mentions: Array, firsts: Array, out: KeyedText) -> None:
    count = out.offsets[0] = int64(0)
    for passage in range(len(firsts) - 1):
        post = mentions[firsts[passage]]["post"]
        copied = text.offsets[post]  # the token after the last that was
        for mention in mentions[firsts[passage] : firsts[passage + 1]]:
            start = max(copied, mention["start"] - REACH)
            for token in range(start, min(text.offsets[post + 1], mention["end"] + REACH)):
                out.keys[count], out.fallbacks[count] = text.keys[token], text.fallbacks[token]
                out.flags[count] = text.flags[token] | tok.OPENING * (token > copied)
                out.spellings[count] = token
                count, copied = count + 1, token + 1
            for at in range(count - (copied - mention["start"]), count - (copied - mention["end"])):
                out.keys[at] = out.fallbacks[at] = TARGET_KEY
                out.flags[at] = out.flags[at] & tok.OPENING | TARGET_FLAGS
        out.offsets[passage + 1] = count


def _copied(text: KeyedText, mentions: Array, firsts: Array, room: int) -> KeyedText:
    keys, fallbacks, flags = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room, np.uint8)
    offsets, sources = np.empty(len(firsts), np.int64), np.empty(room, np.int32)
    _copy(text, mentions, firsts, KeyedText(offsets, keys, fallbacks, flags, text.letters, text.edges, sources))
    n = offsets[-1]
    return KeyedText(offsets, keys[:n], fallbacks[:n], flags[:n], text.letters, text.edges, sources[:n])


def passages_of(text: KeyedText, mentions: Array) -> Iterator[Passages]:
    """`mentions` are in the order that `find_mentions` gives."""
    if not len(mentions):
        return
    is_first = (np.diff(mentions["post"], prepend=-1) != 0) | (np.diff(mentions["target"], prepend=-1) != 0)
    firsts = np.append(np.flatnonzero(is_first), len(mentions))
    leading = mentions.take(firsts[:-1])
    in_reach = np.add.reduceat(mentions["end"] - mentions["start"] + 2 * REACH, firsts[:-1], dtype=np.int64)
    room = offsets_of(np.minimum(in_reach, np.diff(text.offsets)[leading["post"]]))

    cuts = np.unique(np.searchsorted(room, np.arange(0, room[-1], MOST_TOKENS)))
    for start, end in pairwise(np.union1d(cuts, len(leading))):
        yield Passages(leading[start:end], _copied(text, mentions, firsts[start : end + 1], room[end] - room[start]))
