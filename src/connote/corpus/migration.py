"""The shards of an older state, in today's spelling of words."""

from dataclasses import replace

import numpy as np
import polars as pl

from connote.corpus.shard import Shard, word_arrays
from connote.corpus.spill import SpillFile
from connote.runtime.hashing import Index
from connote.runtime.runs import offsets_of, runs, sums_by_run
from connote.text import tokenizer as tok
from connote.text.keys import keys_of
from connote.text.language import Language
from connote.text.markup import composed, utf8
from connote.text.words import Types


def migrated(shard: Shard, language: Language, storage: SpillFile) -> Shard:
    """Before format 3 only Russian had lemmas, and format 1 kept some letters in two spellings.

    A word may now be several. The posts keep their hashes, and so are known when they are read again.
    """
    arrays = shard.arrays
    old = shard.spellings(np.arange(len(arrays["keys"])))
    new = composed(old)
    if language.morphology is not None:
        new = language.normalised(old).zip_with(pl.Series(arrays["kinds"] <= tok.HASHTAG), new)
    if new.equals(old):
        return shard

    parts = new.str.split(" ")
    starts, positions = runs(offsets_of(parts.list.len().to_numpy()), arrays["ids"].astype(np.int64))
    sizes, words = np.diff(starts), parts.explode()
    marks = np.repeat(arrays["marks"] & ~np.uint16(tok.OPENING), sizes)
    marks[starts[:-1]] = arrays["marks"]
    posts = arrays["posts"].copy()
    posts["length"] = sums_by_run(sizes, offsets_of(posts["length"]))

    keys = keys_of(words)[positions]
    index = Index(keys)
    types = Types(index.ids, utf8(words.gather(positions[index.firsts])), keys[index.firsts], index.firsts)
    return replace(shard, arrays=storage.put(**{**arrays, **word_arrays(types, marks), "posts": posts}))
