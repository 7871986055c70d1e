"""List the frequent words, phrases and emoji that a language model then labels for the seeds.

The labelling instructions are in README.md beside this file.
"""

import emoji
import polars as pl
import pymorphy3
from common import CACHE, texts

ENGLISH = {"sentiment140": 3, "general_2019": 3, "emoji_2023": 2, "stocks_2020_2022": 1, "movie_reviews": 2, "news": 1}
RUSSIAN = {"ru_tweets": 5, "ru_political_tweets": 1, "ru_movie_reviews": 3, "ru_app_reviews": 1}


def words(name: str, pattern: str) -> pl.Series:
    plain = texts(name).str.to_lowercase().str.replace_all(r"https?://\S+|[@#$]\w+|<br />|&\w+;", " . ")
    return plain.str.replace_all("’", "'").str.replace_all("ё", "е").str.extract_all(pattern)


def ranked(corpora: dict[str, int], pattern: str) -> pl.DataFrame:
    """Words by their weighted share of each corpus, so that no large corpus decides alone."""
    shares = [
        words(name, pattern)
        .list.unique()
        .explode()
        .drop_nulls()
        .value_counts(name="share")
        .with_columns(pl.col("share") / pl.col("share").sum() * weight)
        for name, weight in corpora.items()
    ]
    return pl.concat(shares).group_by("text").sum().sort("share", "text", descending=True)


def collocations(size: int, keep: int) -> list[str]:
    tokens = (
        pl.concat(
            words(name, r"[a-z]+(?:'[a-z]+)?|[.,!?:]|$").head(200_000).explode()
            for name in ("sentiment140", "general_2019", "emoji_2023")
        )
        .to_frame("w")
        .with_columns(p=pl.len().over("w") / pl.len())
    )
    grams = tokens.select(
        text=pl.concat_str([pl.col("w").shift(-i) for i in range(size)], separator=" "),
        chance=pl.sum_horizontal(pl.col("p").shift(-i).log() for i in range(size)),
    )
    counts = grams.filter(pl.col("text").str.contains(r"^[a-z']+( [a-z']+)+$")).group_by("text")
    table = counts.agg(pl.len(), pl.col("chance").first()).filter(pl.col("len") >= 20)
    pmi = (pl.col("len") / len(tokens)).log() - pl.col("chance")
    return table.sort(pmi * pl.col("len").log(), "text", descending=True)["text"].head(keep).to_list()


def main() -> None:
    english = ranked(ENGLISH, r"\p{L}+(?:['-]\p{L}+)*").filter(pl.col("text").str.contains(r"^[a-z'-]{2,20}$"))
    russian = ranked(RUSSIAN, r"[а-я]{2,}").head(120_000)
    morph = pymorphy3.MorphAnalyzer()
    lemmas = [morph.parse(word)[0].normal_form.replace("ё", "е") for word in russian["text"]]
    russian = russian.with_columns(text=pl.Series(lemmas)).group_by("text").sum()
    pictures = ranked(ENGLISH, r"\p{Extended_Pictographic}")["text"]
    lists = {
        "en_words": english["text"].head(24_000),
        "en_phrases": collocations(2, 6000) + collocations(3, 2000),
        "emoji": [f"{e} {emoji.demojize(e)}" for e in pictures.head(700)],
        "ru_words": russian.sort("share", "text", descending=True)["text"].head(14_000),
    }
    for name, items in lists.items():
        (CACHE / f"{name}.txt").write_text("\n".join(items) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
