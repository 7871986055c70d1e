"""Fine-tune a small RoBERTa on the posts with emotions, and have it label varied text, for emotions.py."""

import polars as pl
import torch
from common import CACHE
from emotion_labels import NAMES, TAUGHT, by_people, model_labelled, model_written
from labelled import IS_HELD_OUT, with_keys
from pool import english_pools
from sentiment_teacher import encode
from teacher import fine_tune, predict
from transformers import AutoModelForSequenceClassification

BASE = "distilbert/distilroberta-base"  # it has RoBERTa's tokenizer
REDDIT_POSTS = 24_000
POSTS = {"timelines": 35_000, "diaries": 45_000, "emoji": 12_000, "politics": 4000, "headlines": 2000, "news": 6000}
POSTS |= {"apps": 6000, "products": 1500, "films": 10_000, "plots": 5000}


def train(model, posts: pl.DataFrame, rate: float, epochs: int) -> None:
    targets = torch.tensor(posts.select(NAMES).to_numpy(), dtype=torch.float32)

    def loss(logits: torch.Tensor, batch: list[int]) -> torch.Tensor:
        return torch.nn.functional.binary_cross_entropy_with_logits(logits, targets[batch])

    fine_tune(model, encode(posts["text"]), loss, epochs=epochs, batch_size=32, rate=rate, frozen_layers=1)


def load(source):
    return AutoModelForSequenceClassification.from_pretrained(source, num_labels=len(NAMES))


def main() -> None:
    first, second = CACHE / "emotion_teacher_1", CACHE / "emotion_teacher"
    if not first.exists():
        # Those with the rarer emotions come first.
        posts = by_people().filter(~IS_HELD_OUT).sample(fraction=1, shuffle=True, seed=0)
        posts = posts.sort(pl.col("disgust") + pl.col("fear") == 0, maintain_order=True).head(REDDIT_POSTS)
        train(model := load(BASE), posts, rate=8e-5, epochs=1)
        model.save_pretrained(first)
    if not second.exists():
        posts = pl.concat([model_labelled(), model_written()]).filter(~IS_HELD_OUT)
        train(model := load(first), posts, rate=6e-5, epochs=2)
        model.save_pretrained(second)

    pools = english_pools()
    texts = pl.concat([pools[name].head(size) for name, size in POSTS.items()]).unique(maintain_order=True)
    posts = with_keys(texts.to_frame("text"))
    logits = dict(predict(load(second), encode(posts["text"]), as_probabilities=False))
    labels = torch.stack([logits[row] for row in range(len(posts))]).sigmoid().double().numpy()
    posts.select("key", "text").hstack(pl.DataFrame(labels, NAMES)).write_parquet(TAUGHT)


if __name__ == "__main__":
    main()
