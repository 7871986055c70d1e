"""The Russian lexicon's second step. With no teacher its listed words miss too much, so a build adds more."""

import polars as pl
from common import prepared, texts

import connote
from connote.learn.features.contrast import usage_in
from connote.text.tags import TAGS

CORPORA = ("ru_tweets", "ru_political_tweets", "ru_app_reviews", "ru_movie_reviews")
LONGEST_ENTRY = 30  # letters
WORD = pl.col("word")


def names_in(posts: list[pl.DataFrame]) -> list[str]:
    """Words that are mostly tagged or written as a name, unless the seed gives them a sign."""
    given = prepared(posts, language="ru", labels="column")
    words, tags = given.corpus.vocabulary.words, given.corpus.counts.by_tag
    proper = tags[:, [TAGS.index(tag) for tag in "^ZM"]].sum(1) > 0.5 * tags.sum(1)
    usage = usage_in(given.corpus, given.prior.language.shifters)
    capitalised = usage.capitalised > 0.7 * usage.inside_sentence + 2
    names = words.filter((proper | capitalised) & (given.corpus.counts.posts > 1)).sort()
    spared = [*given.prior.polar_seeds["word"].str.split(" ").explode(), *given.prior.language.common]
    return names.filter(~names.is_in(spared) & names.str.contains(r"^\p{L}[\p{L}\d'-]+$")).to_list()


def built_on_bundled(labelled: pl.DataFrame) -> connote.Lexicon:
    """From the bundled lexicon as it now stands. `labelled` has `text` and `label`."""
    posts = [labelled, *(texts(name).to_frame() for name in CORPORA)]
    lexicon = connote.build(posts, language="ru", ignore=",".join(names_in(posts)))
    # A hashtag is often someone's or something's name, and otherwise falls back on its word.
    is_odd = WORD.str.contains(r"^#|\d\p{L}|\p{L}\d|\p{L}_|_\p{L}") & ~WORD.str.contains("[A-Z]")
    is_odd |= WORD.str.len_chars() > LONGEST_ENTRY
    return lexicon.with_table(lexicon.table.filter(~is_odd | (pl.col("source") != "learned")))
