"""Rebuild data/en/lexicon.parquet and data/ru/lexicon.parquet, through the public build."""

import sys

import polars as pl
from common import BUNDLED, CACHE, DATA, ROOT, corpus, prepared, texts

import connote
from connote.learn.features.contrast import usage_in
from connote.lexicon.entries import rounded
from connote.schema import ENTRY_COLUMNS
from connote.text.tags import TAGS

LONGEST_ENTRY = 30
# On new posts a lexicon finds less than it was fitted to, and calls too many neutral. Set on a split of SemEval-2016.
SCALE = {"en": 1.2, "ru": 1.0}


def labelled(path) -> pl.DataFrame:
    return connote.read(path).select("text", "label")


def english_posts() -> list[pl.DataFrame]:
    taught = pl.read_parquet(sorted(CACHE.glob("teacher_labels_*.parquet")))
    # A label of one number counts the teacher's doubt as neutrality, so its probabilities are sharpened first.
    negative, neutral, positive = (pl.col(name) ** 3 for name in ("negative", "neutral", "positive"))
    # It saw too few emoji to read them, so its labels say nothing of them.
    text = pl.col("text").str.replace_all(r"\p{Extended_Pictographic}", " ")
    taught = taught.select(text, label=(positive - negative) / (negative + neutral + positive))
    # Sentiment140's labels came from emoticons that were then removed. Put back, they count as emoticons again.
    faces = pl.when(pl.col("label") > 0).then(pl.lit(" :)")).otherwise(pl.lit(" :("))
    distant = labelled(corpus("sentiment140")).select(text=pl.col("text") + faces)
    others = [texts(name).to_frame() for name in ("general_2019", "emoji_2023", "stocks_2020_2022", "movie_reviews")]
    return [labelled(DATA / "labelled/train/semeval2016.csv"), taught, distant, *others]


def russian_posts() -> list[pl.DataFrame]:
    names = ("ru_tweets", "ru_political_tweets", "ru_app_reviews", "ru_movie_reviews")
    return [labelled(DATA / "labelled/train/ru_tweets.csv"), *(texts(name).to_frame() for name in names)]


def names_in(posts: list[pl.DataFrame], code: str) -> list[str]:
    """Words that are listed as names, or are mostly tagged or written as one, unless the seed gives them a sign."""
    given = prepared(posts, language=code, seeds=BUNDLED / code / "seed.tsv", labels="column")
    words, tags = given.corpus.vocabulary.words, given.corpus.counts.by_tag
    proper = tags[:, [TAGS.index(tag) for tag in "^ZM"]].sum(1) > 0.5 * tags.sum(1)
    usage = usage_in(given.corpus, given.prior.rules.shifters)
    capitalised = usage.capitalised > 0.7 * usage.inside_sentence + 2
    found = words.filter((proper | capitalised) & (given.corpus.counts.posts > 1))
    listed = pl.Series((ROOT / "training" / f"names_{code}.txt").read_text("utf-8").split())
    polar = given.prior.polar_seeds["word"]
    found = found.filter(~found.is_in(polar.str.split(" ").explode().implode()))
    spared = polar.to_list() + list(given.prior.language.common)
    names = pl.concat([found, listed]).unique().sort()
    return names.filter(~names.is_in(spared) & names.str.contains(r"^\p{L}[\p{L}\d'-]+$")).to_list()


def build(code: str, posts: list[pl.DataFrame]) -> connote.Lexicon:
    names = names_in(posts, code)
    lexicon = connote.build(posts, language=code, seeds=BUNDLED / code / "seed.tsv", ignore=",".join(names))
    # A hashtag is often someone's or something's name, and otherwise falls back on its word.
    unwanted = pl.col("word").str.contains(r"^#|\d\p{L}|\p{L}\d|\p{L}_|_\p{L}") & ~pl.col("word").str.contains("[A-Z]")
    unwanted |= pl.col("word").str.len_chars() > LONGEST_ENTRY
    table = lexicon.table.filter(~unwanted | (pl.col("source") == "seed")).select(*ENTRY_COLUMNS)
    table = rounded(table.with_columns(pl.col("score") * SCALE[code]))
    card = lexicon.card | {"settings": lexicon.card["settings"] | {"ignore": [f"{len(names):,} names"]}}
    card["quality"]["posts"].pop("bundled", None)  # the version before this one
    return connote.Lexicon(table, card | {"entries": dict(table["source"].value_counts().sort("source").rows())})


def main() -> None:
    for code in sys.argv[1:] or ("en", "ru"):
        lexicon = build(code, {"en": english_posts, "ru": russian_posts}[code]())
        lexicon.save(BUNDLED / code / "lexicon.parquet")
        print(lexicon, lexicon.card["quality"]["posts"])


if __name__ == "__main__":
    main()
