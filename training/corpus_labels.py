"""Let the default teacher label each recipe's unlabelled posts, into cache/."""

import polars as pl
from common import CACHE
from pool import recipe_pool
from recipes import RECIPES

from connote.learn.teacher.transformer import DefaultTeacher
from connote.schema import CLASSES

MOST_POSTS = 24_000  # of a language
AT_ONCE = 6000


def main() -> None:
    teacher = DefaultTeacher()
    for start in range(0, MOST_POSTS, AT_ONCE):
        for code in (code for code, recipe in RECIPES.items() if "corpus" in recipe):
            posts, path = recipe_pool(code).slice(start, AT_ONCE), CACHE / f"corpus_labels_{code}_{start:05}.parquet"
            if len(posts) and not path.exists():
                shares = pl.DataFrame(teacher(posts.to_list()), list(CLASSES), orient="row")
                posts.to_frame().hstack(shares).write_parquet(path)


if __name__ == "__main__":
    main()
