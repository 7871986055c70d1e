"""Emoticons and emoji whose sign leaves no doubt. 😭, 💀, 😂 and ;) are not among them."""

import numpy as np
import polars as pl

from connote.runtime.kernels import Array
from connote.store.corpus import Block, Vocabulary
from connote.text.tokenizer import EMOJI, EMOTICON

POSITIVE = r"^(?:[:=]-?(?:\)+|D+|\]+)|\(-?[:=]|\)+|\^_*\^|<3+|[😀😃😄😁😊☺😍🥰😘🤗🥳🤩😻❤♥💕💖💗💙💚💛💜🧡👍👏🎉📈💹])$"
NEGATIVE = r"^(?:>?[:=;]'?-?(?:\(+|\[+)|\)-?[:=]|\(+|D:|-_+-|T_+T|</3|[😞😔😟😕🙁☹😣😖😢😥😰😠😡🤬😒🤢🤮😿💔👎🖕📉🔻])$"


def signs_of(vocabulary: Vocabulary) -> Array:
    """1, -1 or 0 for each word."""
    words, faces = vocabulary.words, np.isin(vocabulary.kinds, (EMOTICON, EMOJI))
    signs = words.str.contains(POSITIVE).cast(pl.Int8) - words.str.contains(NEGATIVE).cast(pl.Int8)
    return signs.to_numpy() * faces


def emoticon_labels(block: Block, signs: Array) -> Array:
    """NaN for a post with no such emoticon, or with both kinds."""
    found, starts = signs[block.ids], block.offsets[:-1]
    total = np.maximum.reduceat(found, starts).clip(0) + np.minimum.reduceat(found, starts).clip(None, 0)
    return np.where(total == 0, np.nan, total).astype(np.float32)
