"""Unlabelled text of every kind that the bundled lexicons should read, in a fixed order."""

import hashlib
from functools import cache

import polars as pl
from common import DATA, texts
from recipes import RECIPES, labelled_by_people

from connote.text.languages import language_of

TEXT = pl.col("text")
LONGEST = 240  # characters
SMILEYS = r"[:;=]-?[()DdPpOo*|]+|[()]+|[oо]_[oо]"
EMOJI = r"[\p{Extended_Pictographic}\p{Emoji_Modifier}\x{200d}\x{fe0f}]"
POLITICS = (
    r"(?i)\b(trump|obama|clinton|biden|brexit|senat\w+|congress|president|democrats?|republicans?|gop|labour|tory"
    r"|tories|election|debate|government|minister|vote[sd]?|voters|policy|tax(es)?|parliament|campaign)\b"
)


def key_of(text: str) -> str:
    """What a post is known by in the files of labels, which hold no third party's text."""
    return hashlib.sha1(text.encode()).hexdigest()[:10]


def tidy(posts: pl.Series) -> pl.DataFrame:
    text = TEXT.str.replace(r"^RT @\w+: ", "").str.replace_all(r"\s+", " ").str.strip_chars()
    table = posts.alias("text").to_frame().select(text).unique(maintain_order=True)
    words = TEXT.str.replace_all(r"https?://\S+|[@#$]\w+", "").str.count_matches(r"\p{L}{2,}")
    return table.filter(words >= 2, TEXT.str.len_chars() <= LONGEST, ~TEXT.str.contains("…$"))


def sentences(documents: pl.Series, first: int) -> pl.DataFrame:
    """The first few sentences of each document."""
    marked = documents.str.replace_all(r"(<br />)+", " ").str.replace_all(r"([a-z)][.!?]+)\s+([A-Z])", "$1\x00$2")
    return tidy(marked.str.split("\x00").list.head(first).explode().shuffle(seed=0))


def of_targets(*names: str) -> pl.Series:
    return pl.concat(pl.read_csv(DATA / "targets" / f"{name}_train.csv")["text"] for name in names).shuffle(seed=0)


def english_pools() -> dict[str, pl.Series]:
    timelines, stocks, news = tidy(texts("general_2019")), tidy(texts("stocks_2020_2022")), texts("news")
    stocks = stocks.filter(TEXT.str.count_matches(r"[$#@]\p{L}") <= 3)
    stocks = stocks.unique(TEXT.str.replace_all(r"\$\w+|[^\p{L}]", "").str.slice(-40), maintain_order=True)
    is_headline = TEXT.str.contains("http") & ~TEXT.str.contains(r"@|\b(I|my|you|we)\b|\p{Extended_Pictographic}")
    # In the news corpus, a title ends at the first line break, and other line breaks only wrap the text.
    titled = news.str.contains(r"^[^\n]{15,70}[a-z]\n[A-Z][^\n]{80}")
    tables = {
        "market_news": stocks.filter(is_headline),
        "market_talk": stocks.filter(~is_headline),
        "politics": timelines.filter(TEXT.str.contains(POLITICS)),
        "timelines": timelines.filter(~TEXT.str.contains(POLITICS)),
        "diaries": tidy(texts("sentiment140")),
        "emoji": tidy(texts("emoji_2023")),
        "headlines": tidy(news.filter(titled).str.extract(r"^([^\n]+)")),
        "news": sentences(pl.concat([news.str.replace(r"^[^\n]{15,70}[a-z]\n([A-Z])", "$1"), of_targets("news")]), 4),
        "apps": sentences(texts("app_reviews"), 4),
        "products": tidy(of_targets("restaurants", "laptops")),
        "films": sentences(texts("movie_reviews"), 12),
        "plots": sentences(texts("movie_plots"), 2),
    }
    return {name: table["text"] for name, table in tables.items()}


def russian_pools() -> dict[str, pl.Series]:
    """The tweets were collected by their smileys, which would give every label away."""
    tweets = texts("ru_tweets").str.replace_all(SMILEYS, " ")
    return {"tweets": tidy(tweets)["text"], "apps": tidy(texts("ru_app_reviews"))["text"]}


@cache
def recipe_pool(code: str) -> pl.Series:
    """The short posts of a recipe's corpus that are not among its labelled ones."""
    language, recipe = language_of(code), RECIPES[code]
    posts = texts(recipe["corpus"]).str.replace(r"^(?i)RT @\w+ ?: ", "").str.replace_all(r"\s+", " ").str.strip_chars()
    posts = posts.filter(posts.str.len_chars() <= (LONGEST // 3 if language.unspaced else LONGEST))
    return posts.filter(~posts.is_in(labelled_by_people(code)["text"].implode())).unique(maintain_order=True)


def pools(code: str) -> dict[str, pl.Series]:
    if code in RECIPES and "corpus" in RECIPES[code]:
        # Some corpora were collected by their emoji, which would take the credit for the words.
        return {"posts": tidy(recipe_pool(code).str.replace_all(EMOJI, " "))["text"]}
    return {"en": english_pools, "ru": russian_pools}[code]()
