"""Fine-tune RoBERTa on the labelled English text, for teacher_labels.py."""

import html
import re

import polars as pl
import torch
from common import CACHE
from labelled import IS_HELD_OUT, english_by_people, model_labelled, model_written
from teacher import BASE, fine_tune
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from connote.schema import CLASSES

# Posts from each source. The second round is nearer to the text that the teacher will label.
FIRST_ROUND = {"semeval2016": 13_000, "goemotions": 12_000, "sst": 8000, "dynasent": 3000}
FIRST_ROUND |= {"products": 2000, "app_reviews": 2000}
SECOND_ROUND = {"semeval2016": 2500, "goemotions": 2500, "sst": 1500, "dynasent": 3000}
LONGEST_POST = 56  # pieces of words
RAREST_CLASS = 0.01


def plain(post: str) -> str:
    """Without links, leading mentions, and the blanks that some sets put before punctuation."""
    post = re.sub(r"https?://\S+|^(RT )?(@\w+:? )+", "", html.unescape(post))
    post = re.sub(r" (n't|'s|'re|'ve|'d|'ll|'m|[,.!?;:])(?= |$)", r"\1", post)
    return " ".join(re.sub(r"@\w+", "@user", post).split())


def encode(posts: pl.Series) -> list[list[int]]:
    tokenizer = AutoTokenizer.from_pretrained(BASE)
    return tokenizer(list(map(plain, posts)), truncation=True, max_length=LONGEST_POST)["input_ids"]


def drawn(sizes: dict[str, int], seed: int) -> pl.DataFrame:
    posts = english_by_people().filter(~IS_HELD_OUT).sample(fraction=1, shuffle=True, seed=seed)
    return pl.concat(posts.filter(source=source).head(size) for source, size in sizes.items())


def train(model, posts: pl.DataFrame, rate: float) -> None:
    """Each source's class shares are added to the logits, so that the model itself expects even classes."""
    targets = torch.tensor(posts.select(CLASSES).to_numpy(), dtype=torch.float32)
    shares = posts.select(pl.col(CLASSES).mean().over("source").clip(RAREST_CLASS))
    offsets = torch.tensor(shares.to_numpy(), dtype=torch.float32).log()

    def loss(logits: torch.Tensor, batch: list[int]) -> torch.Tensor:
        return torch.nn.functional.cross_entropy(logits + offsets[batch], targets[batch])

    fine_tune(model, encode(posts["text"]), loss, epochs=1, batch_size=32, rate=rate, frozen_layers=4)


def load(source):
    return AutoModelForSequenceClassification.from_pretrained(source, num_labels=len(CLASSES))


def main() -> None:
    first, second = CACHE / "sentiment_teacher_1", CACHE / "sentiment_teacher"
    if not first.exists():
        train(model := load(BASE), drawn(FIRST_ROUND, seed=0), rate=5e-5)
        model.save_pretrained(first)
    written = model_written("en").with_columns(source=pl.lit("written"))
    by_model = pl.concat([model_labelled("en"), written]).filter(~IS_HELD_OUT)
    train(model := load(first), pl.concat([drawn(SECOND_ROUND, seed=1), by_model]), rate=3e-5)
    model.save_pretrained(second)


if __name__ == "__main__":
    main()
