"""The labelled text that trains the bundled lexicons. A label is three probabilities."""

import numpy as np
import polars as pl
from common import CACHE, DATA, SOURCES, corpus, texts
from pool import LONGEST, SMILEYS, TEXT, key_of, pools
from recipes import RECIPES

from connote.lexicon.seeds import bundled_seed
from connote.schema import CLASSES, label_of
from connote.text.languages import language_of

# A model's grade from -2 to 2, as the probabilities of negative, neutral and positive.
GRADES = np.array([[0.95, 0.05, 0], [0.65, 0.33, 0.02], [0.05, 0.9, 0.05], [0.02, 0.33, 0.65], [0, 0.05, 0.95]])
MARKS = {"-": "negative", "0": "neutral", "+": "positive"}
IS_HELD_OUT = pl.col("key").str.slice(0, 2).str.to_integer(base=16) < 26  # a tenth, to choose settings by
NEVER_HELD_OUT = "ff"
FILLER = "@a " * 6  # tokens that match nothing, for a short sentence's length


def with_keys(posts: pl.DataFrame, of: str = "text") -> pl.DataFrame:
    return posts.with_columns(key=pl.Series(map(key_of, posts[of]), dtype=pl.String))


def one_hot(posts: pl.DataFrame, source: str) -> pl.DataFrame:
    shares = [(pl.col("label") == name).cast(pl.Float64).alias(name) for name in CLASSES]
    return posts.select("key", "text", *shares, source=pl.lit(source))


def by_people(name: str) -> pl.DataFrame:
    return one_hot(with_keys(pl.read_csv(DATA / "labelled" / "train" / f"{name}.csv").drop_nulls()), name)


def product_sentences() -> pl.DataFrame:
    """Sentences of reviews in which every target has one polar label. A neutral target says little of its sentence."""
    rows = pl.concat(pl.read_csv(DATA / "targets" / f"{name}_train.csv") for name in ("restaurants", "laptops"))
    agreed = rows.filter(pl.col("label").n_unique().over("text") == 1, pl.col("label") != "neutral")
    return one_hot(with_keys(agreed.unique("text", maintain_order=True)), "products")


def rated_reviews() -> pl.DataFrame:
    reviews = pl.read_parquet(corpus("app_reviews")).filter(TEXT.str.len_chars() <= LONGEST)
    return one_hot(with_keys(reviews.unique("text", maintain_order=True)), "app_reviews")


def english_by_people() -> pl.DataFrame:
    sets = [by_people(name) for name in ("semeval2016", "goemotions", "sst", "dynasent")]
    return pl.concat([*sets, product_sentences(), rated_reviews()])


def model_labelled(code: str) -> pl.DataFrame:
    """Real posts of the pool, which a language model graded."""
    grades = pl.read_csv(SOURCES / code / "grades.tsv", separator="\t", schema={"key": pl.String, "grade": pl.Int64})
    pool = pl.concat(posts.to_frame().with_columns(source=pl.lit(name)) for name, posts in pools(code).items())
    posts = with_keys(pool.unique("text", maintain_order=True)).join(grades, on="key", maintain_order="left")
    shares = dict(zip(CLASSES, GRADES[posts["grade"].to_numpy() + 2].T, strict=True))
    return posts.with_columns(**shares).select("key", "text", *CLASSES, source="graded_" + pl.col("source"))


def model_written(code: str, name: str = "contrasts.txt") -> pl.DataFrame:
    """A line is a kind and a set of contrasting sentences. They share a key, and so are held out together."""
    lines = pl.DataFrame({"line": (SOURCES / code / name).read_text("utf-8").splitlines()})
    cells = pl.col("line").str.split(" | ")
    rows = with_keys(lines, of="line").select("key", kind=cells.list.first(), cell=cells.list.slice(1)).explode("cell")
    rows = rows.with_columns(text=pl.col("cell").str.slice(2), label=pl.col("cell").str.head(1).replace_strict(MARKS))
    return one_hot(rows, "").with_columns(source="written_" + rows["kind"])


def seed_words(code: str) -> pl.DataFrame:
    """Each opinion word as a short text. Without these, a rare one could end up too faint to decide a sentence."""
    seed = bundled_seed(language_of(code)).words.filter(pl.col("score") != 0)
    grades = seed["score"].clip(-2, 2).cast(pl.Int64).to_numpy()
    posts = seed.select(key=pl.lit(NEVER_HELD_OUT), text=FILLER + pl.col("word"))
    return posts.with_columns(**dict(zip(CLASSES, GRADES[grades + 2].T, strict=True)), source=pl.lit("seed"))


def teacher_labelled() -> pl.DataFrame:
    posts = with_keys(pl.read_parquet(sorted(CACHE.glob("teacher_labels_*.parquet"))))
    return posts.select("key", "text", *CLASSES, source="teacher_" + pl.col("source"))


def by_smileys() -> pl.DataFrame:
    """Russian tweets, labelled by the smileys that they were collected by."""
    smiles, frowns = (TEXT.str.contains(pattern) for pattern in (r"\)|:-?D", r"\("))
    posts = texts("ru_tweets").to_frame().filter(smiles != frowns)
    label = pl.when(smiles).then(pl.lit("positive")).otherwise(pl.lit("negative"))
    return one_hot(with_keys(posts.select(TEXT.str.replace_all(SMILEYS, " "), label=label)), "smileys")


def by_stars() -> pl.DataFrame:
    reviews = pl.read_parquet(corpus("ru_app_reviews")).filter(TEXT.str.len_chars() <= LONGEST, pl.col("rating") != 3)
    reviews = reviews.unique("text", maintain_order=True).with_columns(label=label_of(pl.col("rating") - 3))
    return one_hot(with_keys(reviews), "app_reviews")


def by_recipe(code: str) -> list[pl.DataFrame]:
    recipe = RECIPES[code]
    parts = [by_people(recipe["labelled"])] if "labelled" in recipe else []
    if (SOURCES / code / "grades.tsv").exists():
        parts.append(model_labelled(code))
    if paths := sorted(CACHE.glob(f"corpus_labels_{code}_*.parquet")):
        posts = with_keys(pl.read_parquet(paths))
        parts.append(posts.select("key", "text", pl.col(CLASSES).cast(pl.Float64), source=pl.lit("corpus")))
    return parts


def labelled(code: str) -> pl.DataFrame:
    """All of a language's. A text keeps its best label: a person's, then a language model's, then any other."""
    if code == "en":
        parts = [english_by_people(), model_labelled(code), teacher_labelled()]
    elif code == "ru":
        parts = [by_people("ru_tweets"), model_labelled(code), by_stars(), by_smileys()]
    else:
        parts = by_recipe(code)
    return pl.concat(
        [pl.concat(parts).unique("text", keep="first", maintain_order=True), model_written(code), seed_words(code)]
    )
