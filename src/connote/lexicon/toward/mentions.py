"""Find where posts name their targets."""

from typing import NamedTuple

import numpy as np
import polars as pl

from connote.lexicon.lookup import extended
from connote.runtime.hashing import Index, slot_of
from connote.runtime.kernels import Array, int64, kernel
from connote.runtime.runs import offsets_of, owners
from connote.text import tokenizer as tok
from connote.text.keys import keys_of
from connote.text.language import Language
from connote.text.tags import FUNCTION_TAGS, TAGS
from connote.text.tokenizer import Tokens

NAME = pl.col("name")
HANDLE = r"^(@|/?[ur]/)\S+$"  # which the tokenizer would spell alike for everybody
ANONYMOUS = "@user"  # which shared corpora have for every handle
LONGEST_NAME = 40  # words
NO_TARGET = -1
ANY_POST = 0  # as a scope
MENTION = np.dtype([("post", np.int32), ("target", np.int32), ("start", np.int32), ("end", np.int32)])  # in tokens


class Names(NamedTuple):
    """A hash table of the targets' spellings and their starts. A spelling counts only in the posts of its scope."""

    slots: Array
    targets: Array  # by slot; NO_TARGET for the start of a longer spelling
    case: Array  # by slot: the flags that its first word must have
    handles: pl.Series


def _cases(names: pl.Series, language: Language) -> Array:
    """ "US", "IT" and "WHO" are other words without their capitals."""
    cases, short = np.zeros(len(names), np.uint8), names.str.contains(r"^\p{Lu}{2,4}$").arg_true().to_numpy()
    tokens = language.tokenize(names.gather(short).str.to_lowercase())
    tags = language.tags(tokens)[tokens.offsets[:-1]]
    cases[short] = tok.SHOUTED * np.isin(tags, [TAGS.index(tag) for tag in FUNCTION_TAGS])
    return cases


def _spellings(names: pl.DataFrame, language: Language) -> pl.DataFrame:
    """Each name in normal spelling and in its other forms, and as a hashtag, a ticker and a handle."""
    names = names.with_columns(case=_cases(names["name"], language))
    handles = names.filter(NAME.str.contains(HANDLE)).with_columns(NAME.str.to_lowercase())
    names = names.filter(~NAME.str.contains(HANDLE))
    normal = names.with_columns(language.normalised(names["name"]))
    joined = names.with_columns(language.normalised(names["name"], as_written=True).str.replace_all(" ", ""))
    inflected = (normal.with_columns(name=forms) for forms in language.other_forms(normal["name"]))
    marked = (joined.with_columns(name=mark + NAME, case=pl.lit(0, pl.UInt8)) for mark in "#$@")
    spellings = pl.concat([handles, normal, *inflected, *marked]).filter(NAME.str.contains("[^#$@]"))
    return spellings.filter(NAME.str.count_matches(" ") < LONGEST_NAME, NAME != ANONYMOUS)


@kernel
def _chain(offsets: Array, scopes: Array, keys: Array) -> None:
    """Replace each word's key by that of its scope and its spelling up to and including it."""
    for name in range(len(scopes)):
        key = int64(scopes[name])
        for at in range(offsets[name], offsets[name + 1]):
            key = keys[at] = extended(key, keys[at])


def names_of(names: pl.DataFrame, language: Language) -> Names:
    """`names` has each `name` as it was typed, the number of its `target`, and its `scope`."""
    spellings = _spellings(names, language)
    words = spellings["name"].str.split(" ")
    offsets = offsets_of(words.list.len().to_numpy())
    keys = keys_of(words.explode()) if len(words) else np.empty(0, np.int64)
    _chain(offsets, spellings["scope"].to_numpy().astype(np.int64), keys)

    index = Index(keys)
    targets = np.full(len(index.firsts) + 1, NO_TARGET, np.int32)  # an empty slot's number counts from the end
    case = np.zeros(len(targets), np.uint8)
    # Backwards, so that a name as it was typed wins over another's form.
    whole = index.ids[offsets[1:] - 1][::-1]
    targets[whole], case[whole] = spellings.select("target", "case").to_numpy()[::-1].T
    handles = spellings["name"].filter(spellings["name"].str.contains(HANDLE))
    return Names(index.slots, targets[index.numbers], case[index.numbers], handles.unique())


def with_handles(words: Tokens, texts: pl.Series, holds_handle: Array) -> Tokens:
    """In the marked posts, a mention has the key of its handle."""
    is_placeholder = words.flags >> tok.KIND_SHIFT == tok.PLACEHOLDER
    chosen, keys = np.flatnonzero(holds_handle[owners(words.offsets)] & is_placeholder), words.keys.copy()
    keys[chosen] = keys_of(tok.as_typed(texts, words, chosen).str.to_lowercase())
    return words._replace(keys=keys)


@kernel
def _find(slots: Array, targets: Array, case: Array, words: Tokens, scopes: Array, out: Array) -> int:
    """Returns how many there are, also if `out` has no room for them all."""
    count, offsets = int64(0), words.offsets
    for post in range(len(scopes)):
        for start in range(offsets[post], offsets[post + 1]):
            key = int64(scopes[post])
            for last in range(start, offsets[post + 1]):
                key = extended(key, words.keys[last])
                slot = slot_of(slots, key)
                if slots[slot] == 0:
                    break
                is_found = targets[slot] != NO_TARGET and words.flags[start] & case[slot] == case[slot]
                if is_found and count < len(out):
                    mention = out[count]
                    mention["post"], mention["target"] = post, targets[slot]
                    mention["start"], mention["end"] = start, last + 1
                count += is_found
    return count


def find_mentions(names: Names, words: Tokens, scopes: Array) -> Array:
    """Of MENTION, by post, then by target, and then in their order. `scopes` has each post's."""
    mentions = np.empty(len(words.keys), MENTION)
    while (count := _find(names.slots, names.targets, names.case, words, scopes, mentions)) > len(mentions):
        mentions = np.empty(count, MENTION)
    mentions = mentions[:count]
    return mentions.take(np.argsort(mentions["post"].astype(np.int64) << 32 | mentions["target"], kind="stable"))
