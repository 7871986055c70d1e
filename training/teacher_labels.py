"""Label unlabelled tweets with RoBERTa fine-tuned on SemEval-2016, for english_lexicon.py."""

import html
import re

import polars as pl
from common import CACHE, DATA, texts
from teacher import BASE, fine_tune, predict
from transformers import AutoModelForSequenceClassification, AutoTokenizer

CLASSES = ["negative", "neutral", "positive"]
ROUND = {"sentiment140": 5000, "general_2019": 3200, "emoji_2023": 1000, "stocks_2020_2022": 800}
ROUNDS = 15
TRAINING_POSTS = 15_000


def encode(tokenizer, posts) -> list[list[int]]:
    plain = [" ".join(re.sub(r"https?://\S+|^(RT )?(@\w+:? )+", "", html.unescape(post)).split()) for post in posts]
    return tokenizer([re.sub(r"@\w+", "@user", post) for post in plain], truncation=True, max_length=48)["input_ids"]


def trained(tokenizer):
    saved = CACHE / "sentiment_teacher"
    if not saved.exists():
        posts = pl.read_csv(DATA / "labelled/train/semeval2016.csv").sample(fraction=1, shuffle=True, seed=0)
        posts = posts.group_by("label", maintain_order=True).head(TRAINING_POSTS // 3)
        model = AutoModelForSequenceClassification.from_pretrained(BASE, num_labels=3)
        targets = [[CLASSES.index(label)] for label in posts["label"]]
        ids = encode(tokenizer, posts["text"])
        fine_tune(model, ids, targets, epochs=1, batch_size=24, rate=5e-5, frozen_layers=5)
        model.save_pretrained(saved)
    return AutoModelForSequenceClassification.from_pretrained(saved)


def main() -> None:
    tokenizer = AutoTokenizer.from_pretrained(BASE)
    model = trained(tokenizer)
    pools = {name: texts(name) for name in ROUND}
    for turn in range(ROUNDS):
        output = CACHE / f"teacher_labels_{turn:02}.parquet"
        if not output.exists():
            posts = pl.concat(pools[name].slice(turn * size, size) for name, size in ROUND.items())
            rows = [(posts[row], *shares.tolist()) for row, shares in predict(model, encode(tokenizer, posts))]
            pl.DataFrame(rows, schema=["text", *CLASSES], orient="row").write_parquet(output)


if __name__ == "__main__":
    main()
