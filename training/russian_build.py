"""The Russian lexicon's second step. With no teacher its listed words miss too much, so a build adds more."""

import polars as pl
from common import texts

import connote

CORPORA = ("ru_tweets", "ru_political_tweets", "ru_app_reviews", "ru_movie_reviews")
LONGEST_ENTRY = 30  # letters
WORD = pl.col("word")


def built_on_bundled(labelled: pl.DataFrame) -> connote.Lexicon:
    """From the bundled lexicon as it now stands. `labelled` has `text` and `label`."""
    posts = [labelled, *(texts(name).to_frame() for name in CORPORA)]
    lexicon = connote.build(posts, language="ru")
    # A hashtag is often someone's or something's name, and otherwise falls back on its word.
    is_odd = WORD.str.contains(r"^#|\d\p{L}|\p{L}\d|\p{L}_|_\p{L}") & ~WORD.str.contains("[A-Z]")
    is_odd |= WORD.str.len_chars() > LONGEST_ENTRY
    return lexicon.with_table(lexicon.table.filter(~is_odd | (pl.col("source") != "learned")))
