"""Have the teacher give three probabilities to a varied sample of the unlabelled English text, for lexicons.py."""

import polars as pl
from common import CACHE
from pool import TEXT, english_pools
from sentiment_teacher import encode, load
from teacher import predict

from connote.schema import CLASSES

# Posts from each pool. A round is saved when it is done, so a run can be stopped and taken up again.
ROUND = {"timelines": 2000, "diaries": 2500, "emoji": 1000, "politics": 260, "market_talk": 800, "market_news": 790}
ROUND |= {"headlines": 108, "news": 1200, "apps": 1500, "products": 140, "films": 3000, "plots": 400}
ROUNDS = 20


def main() -> None:
    model, unlabelled = load(CACHE / "sentiment_teacher"), english_pools()
    for turn in range(ROUNDS):
        output = CACHE / f"teacher_labels_{turn:02}.parquet"
        if output.exists():
            continue
        parts = (
            unlabelled[name].slice(turn * size, size).to_frame().with_columns(source=pl.lit(name))
            for name, size in ROUND.items()
        )
        # The teacher saw too few emoji to read them, so its labels must say nothing of them.
        posts = pl.concat(parts).with_columns(TEXT.str.replace_all(r"\p{Extended_Pictographic}", " "))
        shares = dict(predict(model, encode(posts["text"])))
        labels = pl.DataFrame([shares[row].tolist() for row in range(len(posts))], schema=CLASSES, orient="row")
        posts.hstack(labels).write_parquet(output)


if __name__ == "__main__":
    main()
