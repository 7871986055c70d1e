"""Rebuild data/en/words.parquet: the corpora's real words and names, each with its cost as a piece of a hashtag.

A word is real if a spelling dictionary lists it (Debian's wamerican-large and wbritish), or if it is common and is
not one slip away from a far commoner opinion word.
"""

from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl
from common import BUNDLED, TWEETS, texts

from connote.lexicon.seeds import bundled_seed
from connote.lexicon.spelling import NO_KEY, NO_WORDS, corrected_key, speller_of
from connote.runtime.kernels import kernel
from connote.text.compounds import COST_STEPS, LONGEST_WORD, NO_PIECE
from connote.text.keys import code_points, keys_of
from connote.text.languages import ENGLISH
from connote.text.words import types_of

DICTIONARIES = [Path("/usr/share/dict") / name for name in ("american-english-large", "british-english")]
CORPORA = (*TWEETS, "movie_reviews", "movie_plots", "news", "app_reviews")
POSTS_EACH = 300_000
COMMON = 10  # tokens
FAR_COMMONER = 8  # times
# The tokens that a piece needs, by its letters. Any string can be cut into rare short words.
FEWEST_TOKENS = {1: 200_000, 2: 8000, 3: 150, 4: 20}
WORD, COUNT = pl.col("word"), pl.col("count")


def counted(name: str) -> pl.DataFrame:
    types = types_of(ENGLISH.tokenize(texts(name).head(POSTS_EACH)))
    words = pl.DataFrame({"word": types.words, "count": np.bincount(types.ids)})
    return words.with_columns(WORD.str.replace("'", "")).filter(WORD.str.contains(f"^[a-z]{{1,{LONGEST_WORD}}}$"))


def count_of_meant(words: pl.DataFrame) -> pl.Series:
    """For each word, the count of the opinion word that it would be read as if it weren't real, or 0."""
    opinions = words.join(bundled_seed(ENGLISH).words.filter(pl.col("score") != 0), on="word").sort("count", "word")
    speller = speller_of(opinions["word"], NO_WORDS, compounds=False)
    letters, edges = code_points(words["word"])
    keys = keys_of(words["word"])
    corrected = kernel(corrected_key.__wrapped__)
    meant = [corrected(speller, letters, start, end) for start, end in pairwise(edges)]
    counts = dict(zip(keys.tolist(), words["count"], strict=True)) | {NO_KEY: 0}
    return pl.Series([0 if key == own else counts[key] for key, own in zip(meant, keys, strict=True)])


def main() -> None:
    listed = {word.lower() for path in DICTIONARIES for word in path.read_text("utf-8").split()}
    names = [word for term in ENGLISH.identity_terms for word in term.split() if word.isalpha()]
    known = pl.DataFrame({"word": sorted(listed | set(names))}).filter(WORD.str.contains("^[a-z]+$"))
    words = (
        pl.concat([*map(counted, CORPORA), known.with_columns(count=pl.lit(0, pl.Int64))])
        .group_by("word")
        .sum()
        .sort("word")
    )

    # A word that the corpora lack is only worth keeping if it would be taken for a misspelling.
    of_meant = count_of_meant(words)
    is_real = WORD.is_in(known["word"].implode()) & ((COUNT > 0) | (of_meant > 0) | WORD.is_in(names))
    is_real |= (COUNT >= COMMON) & (of_meant < COUNT * FAR_COMMONER)

    fewest = WORD.str.len_chars().replace_strict(FEWEST_TOKENS, default=2)
    cost = (-(COUNT / COUNT.sum()).log() * COST_STEPS).round()
    words = words.filter(is_real).select("word", cost=pl.when(fewest <= COUNT).then(cost).otherwise(NO_PIECE))
    words.cast({"cost": pl.UInt8}).write_parquet(BUNDLED / "en" / "words.parquet", compression_level=19)
    print(f"{len(words):,} words")


if __name__ == "__main__":
    main()
