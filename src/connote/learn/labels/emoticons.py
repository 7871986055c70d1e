"""Emoticons and emoji whose sign leaves no doubt. 😭, 💀, 😂 and ;) are not among them."""

import numpy as np
import polars as pl

from connote.corpus.corpus import Block
from connote.corpus.vocabulary import Vocabulary
from connote.runtime.kernels import Array
from connote.text.tokenizer import EMOJI, EMOTICON

HAPPY = r"^(?:[:=]-?(?:\)+|D+|\]+)|\(-?[:=]|\)+|\^_*\^|<3+|[😀😃😄😁😊☺😍🥰😘🤗🥳🤩😻❤♥💕💖💗💙💚💛💜🧡👍👏🎉📈💹])$"
UNHAPPY = r"^(?:>?[:=;]'?-?(?:\(+|\[+)|\)-?[:=]|\(+|D:|-_+-|T_+T|</3|[😞😔😟😕🙁☹😣😖😢😥😰😠😡🤬😒🤢🤮😿💔👎🖕📉🔻])$"


def emoticon_signs(vocabulary: Vocabulary) -> Array:
    """1, -1 or 0 for each word."""
    words, is_face = vocabulary.words, np.isin(vocabulary.kinds, (EMOTICON, EMOJI))
    signs = words.str.contains(HAPPY).cast(pl.Int8) - words.str.contains(UNHAPPY).cast(pl.Int8)
    return signs.to_numpy() * is_face


def emoticon_labels(block: Block, signs: Array) -> Array:
    """NaN for a post with no such emoticon, or with both kinds."""
    token_signs, starts = signs[block.ids], block.offsets[:-1]
    is_happy = np.maximum.reduceat(token_signs, starts) > 0
    is_unhappy = np.minimum.reduceat(token_signs, starts) < 0
    return np.where(is_happy == is_unhappy, np.nan, np.where(is_happy, 1, -1)).astype(np.float32)
