"""The work on one batch: tokenize, tag and fingerprint. It is a pure function, shared by threads and clusters."""

import hashlib
from dataclasses import dataclass

import numpy as np
import polars as pl

from connote.corpus.markup import column_of, utf8
from connote.corpus.reader import Batch
from connote.runtime.kernels import Array, int64, kernel, mix, offsets_of, runs
from connote.text import tokenizer as tok
from connote.text.keys import keys_of
from connote.text.languages import language_of
from connote.text.words import words_of

UNDATED = np.iinfo(np.int64).min
POST = np.dtype(
    [
        ("time", np.int64),
        ("content", np.int64),  # a hash of every token
        ("gist", np.int64),  # a hash of the words alone, which retweets and templated posts share; 0 for no words
        ("label", np.float32),
        ("rating", np.float32),
        ("length", np.int32),
    ]
)


@dataclass(frozen=True)
class Shard:
    source: str
    arrays: dict[str, Array]
    digest: str


@kernel
def _fingerprints(offsets: Array, keys: Array, flags: Array, retweet: int, contents: Array, gists: Array) -> None:
    for post in range(len(contents)):
        content = gist = int64(0)
        for at in range(offsets[post], offsets[post + 1]):
            content = mix(content + flags[at], keys[at])
            sort = flags[at] >> tok.KIND_SHIFT
            if sort <= tok.EMOJI and keys[at] != retweet:  # no punctuation, number, ticker, name or link
                gist = mix(gist * 31, keys[at])
        contents[post], gists[post] = content, gist


def fingerprints(tokens: tok.Tokens) -> tuple[Array, Array]:
    contents, gists = np.empty((2, len(tokens.offsets) - 1), np.int64)
    _fingerprints(tokens.offsets, tokens.keys, tokens.flags, keys_of(pl.Series(["rt"]))[0], contents, gists)
    return contents, gists


def packed_text(texts: pl.Series) -> tuple[Array, Array]:
    data, offsets = utf8(texts)
    return data, np.diff(offsets).astype(np.int32)


def unpacked_text(data: Array, sizes: Array, chosen: Array) -> pl.Series:
    offsets, positions = runs(offsets_of(sizes), chosen)
    return column_of(data[positions], offsets)


def shard_of(language_code: str, with_tags: bool, with_text: bool, batch: Batch) -> Shard:
    language, frame = language_of(language_code), batch.posts
    tokens = language.tokenize(frame["text"])
    types = words_of(tokens, language)
    posts = np.empty(len(frame), POST)
    posts["content"], posts["gist"] = fingerprints(tokens)
    posts["length"] = np.diff(tokens.offsets)
    for name, missing in (("time", UNDATED), ("label", np.nan), ("rating", np.nan)):
        posts[name] = frame[name].fill_null(missing).to_numpy() if name in frame.columns else missing
    tags = language.tags(tokens) if with_tags else np.zeros_like(tokens.flags)
    spellings, sizes = packed_text(types.words)
    arrays = {
        "posts": posts,
        "ids": types.ids.astype(np.uint16 if len(types.keys) <= 1 << 16 else np.uint32),
        "marks": tags.astype(np.uint16) << 8 | tokens.flags,
        "keys": types.keys,
        "counts": np.bincount(types.ids, minlength=len(types.keys)).astype(np.int32),
        "kinds": tokens.flags[types.firsts] >> tok.KIND_SHIFT,
        "spellings": spellings,
        "spelling_sizes": sizes,
    }
    if with_text:
        arrays["texts"], arrays["text_sizes"] = packed_text(frame["text"])
    return Shard(batch.source, arrays, hashlib.sha256(posts.tobytes()).hexdigest()[:32])
