"""One batch of posts, tokenized, tagged and hashed. Making it is a pure function, shared by threads and clusters."""

import hashlib
import io
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import polars as pl

from connote.corpus.foreign import rivals_of
from connote.io.labels import Ends, LabelValues, resolved
from connote.io.reader import KEPT, Batch
from connote.lexicon.words import KeyedText
from connote.runtime.hashing import mix
from connote.runtime.kernels import Array, int64, kernel
from connote.runtime.runs import offsets_of, runs
from connote.text import tokenizer as tok
from connote.text.keys import keys_of
from connote.text.language import Language
from connote.text.languages import language_of
from connote.text.markup import column_of, utf8
from connote.text.tokenizer import Conventions, Tokens
from connote.text.words import Types, types_of

UNDATED = np.iinfo(np.int64).min
NO_WORDS = 0  # as a `words_hash`
TEXT_ARRAYS = ("texts", "text_sizes")
RETWEET = "rt"
TAG_SHIFT = 8  # a token's tag stands above its flag byte
# A state knows a batch by these bytes, so their layout is part of its format.
SHARD_POST = np.dtype(
    [
        ("time", np.int64),  # in seconds, or UNDATED
        ("text_hash", np.int64),  # of every token
        ("words_hash", np.int64),  # of the words and faces alone, which retweets and templated posts share
        ("label", np.float32),
        ("rating", np.float32),  # a label whose scale only the whole source shows
        ("length", np.int32),
    ]
)


def posts_digest(shard_name: str) -> str:
    """The part that covers its posts alone: a state that has them doesn't take them again under other ids."""
    return shard_name.partition("-")[0]


@dataclass(frozen=True)
class Shard:
    """A shard numbers its own words. Its `arrays` are:

    - by post: `posts`, of SHARD_POST, and `rivals` for its language, where that can be recognised;
    - by token: `ids`, and `marks` with the tag and flags;
    - by word: `keys`, `counts`, `kinds`, and `spellings` with their `spelling_sizes`;
    - `columns`, the posts' ids and kept columns as a Parquet file, if they have any;
    - `texts` and `text_sizes`, if a report or a teacher needs them.
    """

    arrays: Mapping[str, Array]
    name: str  # a digest of its posts, and then of any columns
    scale: Ends | None = None  # of its ratings
    source: str = ""  # unless it comes from a state
    label_values: LabelValues | None = None  # likewise
    has_labels: bool = False  # likewise

    @property
    def digest(self) -> str:
        return posts_digest(self.name)

    def posts(self) -> Array:
        """With each rating turned into a label."""
        posts = self.arrays["posts"].copy()
        posts["label"] = resolved(posts["label"], posts["rating"], self.scale)
        return posts

    def take(self, rows: Array) -> "Shard":
        """Some of its posts, without their columns and texts."""
        arrays, posts = self.arrays, self.arrays["posts"]
        _, tokens = runs(offsets_of(posts["length"]), rows)
        words, ids, counts = np.unique(arrays["ids"][tokens], return_inverse=True, return_counts=True)
        sizes = arrays["spelling_sizes"]
        taken = {
            "posts": posts.take(rows),
            "ids": ids,
            "marks": arrays["marks"][tokens],
            "keys": arrays["keys"][words],
            "counts": counts,
            "kinds": arrays["kinds"][words],
            "spellings": arrays["spellings"][runs(offsets_of(sizes), words.astype(np.int64))[1]],
            "spelling_sizes": sizes[words],
        }
        return replace(self, arrays=taken | ({"rivals": arrays["rivals"][rows]} if "rivals" in arrays else {}))

    def spellings(self, words: Array) -> pl.Series:
        return unpacked_text(self.arrays["spellings"], self.arrays["spelling_sizes"], words)

    def texts(self, rows: Array) -> pl.Series:
        return unpacked_text(self.arrays["texts"], self.arrays["text_sizes"], rows)

    def columns(self, rows: Array) -> pl.DataFrame:
        """These posts' `time`, and any `id` and kept columns."""
        times = pl.Series("time", self.arrays["posts"]["time"][rows]).replace(UNDATED, None).to_frame()
        if "columns" not in self.arrays:
            return times
        return times.hstack(pl.read_parquet(self.arrays["columns"].tobytes())[rows])

    @property
    def has_unconfirmed_labels(self) -> bool:
        return self.has_labels and self.label_values is not None and not self.label_values.is_confirmed


@cache
def retweet_key() -> int:
    return int(keys_of(pl.Series([RETWEET]))[0])


@kernel
def _hash_posts(offsets: Array, keys: Array, flags: Array, retweet: int, last_kind: int, posts: Array) -> None:
    for post in range(len(posts)):
        text_hash = words_hash = int64(NO_WORDS)
        for at in range(offsets[post], offsets[post + 1]):
            text_hash = mix(text_hash + flags[at], keys[at])
            if flags[at] >> tok.KIND_SHIFT <= last_kind and keys[at] != retweet:
                words_hash = mix(words_hash * 31, keys[at])
        posts[post]["text_hash"], posts[post]["words_hash"] = text_hash, words_hash


def hashed_posts(tokens: Tokens | KeyedText, last_kind: int = tok.EMOJI) -> Array:
    """Of SHARD_POST, with the hashes and lengths filled in.

    `words_hash` covers the kinds of token up to `last_kind`: never punctuation, numbers, tickers, names or links.
    """
    posts = np.zeros(len(tokens.offsets) - 1, SHARD_POST)
    _hash_posts(tokens.offsets, tokens.keys, tokens.flags, retweet_key(), last_kind, posts)
    posts["length"] = np.diff(tokens.offsets)
    return posts


def bare_hashes(tokens: Tokens | KeyedText) -> Array:
    """As `words_hash`, but without hashtags and faces."""
    return hashed_posts(tokens, last_kind=tok.WORD)["words_hash"]


def packed_text(texts: pl.Series) -> tuple[Array, Array]:
    """The texts' bytes end to end, and their sizes."""
    data, offsets = utf8(texts)
    return data, np.diff(offsets).astype(np.int32)


def unpacked_text(data: Array, sizes: Array, chosen: Array) -> pl.Series:
    offsets, positions = runs(offsets_of(sizes), chosen)
    return column_of(data[positions], offsets)


def _packed_columns(table: pl.DataFrame) -> dict[str, Array]:
    # No file can hold Python objects.
    columns = [column for column in table if column.dtype != pl.Object and re.fullmatch(f"id|{KEPT}.*", column.name)]
    if not columns:
        return {}
    pl.DataFrame(columns).write_parquet(file := io.BytesIO(), compression="lz4", statistics=False)
    return {"columns": np.frombuffer(file.getvalue(), np.uint8)}


def word_arrays(types: Types, marks: Array) -> dict[str, Array]:
    """A shard's arrays by token and by word."""
    spellings, starts = types.spellings
    return {
        "ids": types.ids.astype(np.uint16 if len(types.keys) <= 1 << 16 else np.uint32),
        "marks": marks,
        "keys": types.keys,
        "counts": np.bincount(types.ids, minlength=len(types.keys)).astype(np.int32),
        "kinds": marks[types.firsts].astype(np.uint8) >> tok.KIND_SHIFT,
        "spellings": spellings,
        "spelling_sizes": np.diff(starts).astype(np.int32),
    }


def tokens_to_hash(texts: pl.Series, written: Tokens, language: Language) -> Tokens:
    """States and cards know a post by its hashes, so those must not follow what a language declares."""
    conventions = Conventions(brackets=language.code == "ru")
    return written if language.conventions == conventions else tok.tokenize(texts, conventions)


def shard_of(language_code: str, batch: Batch, *, with_tags: bool, with_text: bool) -> Shard:
    language, table = language_of(language_code), batch.posts
    text = language.analyse(language.tokenize(table["text"]))
    posts = hashed_posts(tokens_to_hash(table["text"], text.written, language))
    for name, missing in (("time", UNDATED), ("label", np.nan), ("rating", np.nan)):
        posts[name] = table[name].fill_null(missing).to_numpy() if name in table.columns else missing
    arrays = {"posts": posts, **_packed_columns(table)}
    # Of the posts as they were written, so that better lemmas don't make them new to a state.
    shard_name = "-".join(hashlib.sha256(array.tobytes()).hexdigest()[:32] for array in arrays.values())

    posts["length"] = np.diff(text.words.offsets)
    arrays |= rivals_of(text.written, language)
    tags = language.word_tags(text) if with_tags else np.zeros_like(text.words.flags)
    arrays |= word_arrays(types_of(text.words), tags.astype(np.uint16) << TAG_SHIFT | text.words.flags)
    if with_text:
        arrays["texts"], arrays["text_sizes"] = packed_text(table["text"])
    has_labels = not (np.isnan(posts["label"]) & np.isnan(posts["rating"])).all()
    return Shard(arrays, shard_name, source=batch.source, has_labels=has_labels)
