"""The labelled text and words that train the bundled emotions. A label is a probability for each emotion."""

import polars as pl
from common import CACHE, DATA, SOURCES
from labelled import with_keys
from pool import english_pools

# By the letters that stand for them in the sources.
EMOTIONS = {"a": "anger", "d": "disgust", "f": "fear", "j": "joy", "s": "sadness", "u": "surprise"}
NAMES = list(EMOTIONS.values())
CLEAR, FAINT = 0.95, 0.45  # a capital, and a small letter
FOLDER = SOURCES / "emotions"
TAUGHT = CACHE / "emotion_teacher_labels.parquet"


def _read(name: str) -> pl.DataFrame:
    return pl.read_csv(FOLDER / name, separator="\t", quote_char=None, infer_schema=False)


def _with_probabilities(posts: pl.DataFrame, source: str) -> pl.DataFrame:
    has = pl.col("emotions").str.contains
    shares = {
        name: pl.when(has(letter.upper())).then(CLEAR).when(has(letter)).then(FAINT).otherwise(0)
        for letter, name in EMOTIONS.items()
    }
    return posts.select("key", "text", **shares, source=pl.lit(source))


def by_people() -> pl.DataFrame:
    posts = with_keys(pl.read_csv(DATA / "emotions" / "goemotions_train.csv").drop_nulls())
    return posts.select("key", "text", pl.col(NAMES).cast(pl.Float64), source=pl.lit("goemotions"))


def model_labelled() -> pl.DataFrame:
    """Real posts of the pool, none of them from Reddit."""
    pool = with_keys(pl.concat(english_pools().values()).unique(maintain_order=True).to_frame("text"))
    return _with_probabilities(pool.join(_read("posts.tsv"), on="key", maintain_order="left"), "labelled")


def model_written() -> pl.DataFrame:
    return _with_probabilities(with_keys(_read("sentences.tsv")), "written")


def graded_words() -> pl.DataFrame:
    """`word`, and a grade from 0 to 3 for each emotion."""
    grades = {
        name: pl.col("grades").str.extract(rf"{letter}(\d)").cast(pl.Int8).fill_null(0)
        for letter, name in EMOTIONS.items()
    }
    return _read("words.tsv").select("word", **grades)
