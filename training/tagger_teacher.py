"""Tag unlabelled tweets with RoBERTa fine-tuned on oct27, for tagger.py to learn from."""

import polars as pl
import torch
from common import CACHE, oct27, texts
from teacher import BASE, fine_tune, padded, predict
from transformers import AutoModelForTokenClassification, AutoTokenizer

from connote.text.tags import TAGS
from connote.text.tokenizer import split

ROUND = {"sentiment140": 3600, "general_2019": 1000, "emoji_2023": 300, "stocks_2020_2022": 100}
ROUNDS = 10
LONGEST = 32


def encode(tokenizer, posts: list[list[str]]) -> tuple[list[list[int]], list[list[int]]]:
    """Each post's pieces, and the position of each token's first piece."""
    short = [["@user" if t[0] == "@" and t[1:] else "http" if t[:4] == "http" else t for t in post] for post in posts]
    pieces = tokenizer(short, is_split_into_words=True)
    firsts = [[pieces.word_to_tokens(row, k).start for k in range(len(post))] for row, post in enumerate(posts)]
    return pieces["input_ids"], firsts


def trained(tokenizer):
    saved = CACHE / "tagger_teacher"
    if not saved.exists():
        posts = oct27()
        ids, firsts = encode(tokenizer, [tokens for tokens, _ in posts])
        targets = [[-100] * len(pieces) for pieces in ids]
        for target, positions, (_, tags) in zip(targets, firsts, posts, strict=True):
            for position, tag in zip(positions, tags, strict=True):
                target[position] = TAGS.index(tag)
        model = AutoModelForTokenClassification.from_pretrained(BASE, num_labels=len(TAGS))

        def loss(logits: torch.Tensor, batch: list[int]) -> torch.Tensor:
            wanted = padded([targets[row] for row in batch], -100)
            return torch.nn.functional.cross_entropy(logits.flatten(0, -2), wanted.flatten())

        fine_tune(model, ids, loss, epochs=4, batch_size=16, rate=1e-4, frozen_layers=3)
        model.save_pretrained(saved)
    return AutoModelForTokenClassification.from_pretrained(saved)


def main() -> None:
    tokenizer = AutoTokenizer.from_pretrained(BASE, add_prefix_space=True)
    model = trained(tokenizer)
    pools = {name: texts(name) for name in ROUND}
    for turn in range(ROUNDS):
        output = CACHE / f"teacher_tags_{turn:02}.parquet"
        if output.exists():
            continue
        chosen = pl.concat(pools[name].slice(turn * size, size) for name, size in ROUND.items())
        posts = [tokens for tokens in split(chosen).to_list() if 2 <= len(tokens) <= LONGEST]
        ids, firsts = encode(tokenizer, posts)
        rows = [(posts[row], shares[firsts[row]].tolist()) for row, shares in predict(model, ids)]
        schema = {"tokens": pl.List(pl.String), "shares": pl.List(pl.List(pl.Float32))}
        pl.DataFrame(rows, schema=schema, orient="row").write_parquet(output)


if __name__ == "__main__":
    main()
