"""Tag unlabelled tweets with two RoBERTas fine-tuned on oct27, for tagger.py to learn from."""

from typing import NamedTuple

import polars as pl
import torch
from common import CACHE, SOURCES, oct27, texts
from teacher import BASE, fine_tune, padded, predict
from transformers import AutoModelForTokenClassification, AutoTokenizer

from connote.text.tags import TAGS
from connote.text.tokenizer import split

# Posts from each corpus. A round is saved when it is done, so a run can be stopped and taken up again.
ROUND = {"sentiment140": 5500, "general_2019": 2200, "emoji_2023": 2200, "stocks_2020_2022": 100}
LONGEST = 32  # tokens
FEWEST_USES = 3  # of a word that is worth a lesson


class Teacher(NamedTuple):
    model: str
    rate: float
    frozen_layers: int
    rounds: int  # the large one is too slow to tag them all


TEACHERS = {"base": Teacher(BASE, 1e-4, 3, rounds=17), "large": Teacher("FacebookAI/roberta-large", 4e-5, 8, rounds=8)}


def encode(tokenizer, posts: list[list[str]]) -> tuple[list[list[int]], list[list[int]]]:
    """Each post's pieces, and the position of each token's first piece."""
    short = [["@user" if t[0] == "@" and t[1:] else "http" if t[:4] == "http" else t for t in post] for post in posts]
    pieces = tokenizer(short, is_split_into_words=True)
    firsts = [[pieces.word_to_tokens(row, k).start for k in range(len(post))] for row, post in enumerate(posts)]
    return pieces["input_ids"], firsts


def trained(size: str, tokenizer):
    teacher, saved = TEACHERS[size], CACHE / f"tagger_teacher_{size}"
    if not saved.exists():
        posts = oct27()
        ids, firsts = encode(tokenizer, [tokens for tokens, _ in posts])
        targets = [[-100] * len(pieces) for pieces in ids]
        for target, positions, (_, tags) in zip(targets, firsts, posts, strict=True):
            for position, tag in zip(positions, tags, strict=True):
                target[position] = TAGS.index(tag)
        model = AutoModelForTokenClassification.from_pretrained(teacher.model, num_labels=len(TAGS))

        def loss(logits: torch.Tensor, batch: list[int]) -> torch.Tensor:
            wanted = padded([targets[row] for row in batch], -100)
            return torch.nn.functional.cross_entropy(logits.flatten(0, -2), wanted.flatten())

        fine_tune(model, ids, loss, epochs=4, batch_size=16, rate=teacher.rate, frozen_layers=teacher.frozen_layers)
        model.save_pretrained(saved)
    return AutoModelForTokenClassification.from_pretrained(saved)


def lessons(name: str) -> pl.Series:
    """A corpus's tokenized posts. Those that hold the first uses of some word come first, since they teach most."""
    posts = split(texts(name)).to_frame("tokens").filter(pl.col("tokens").list.len().is_between(2, LONGEST))
    words = posts.with_row_index().select("index", word="tokens").explode("word")
    words = words.with_columns(pl.col("word").str.to_lowercase()).filter(pl.col("word").str.contains("^[a-z']+$"))
    words = words.filter(pl.len().over("word") >= FEWEST_USES).with_columns(use=pl.int_range(pl.len()).over("word"))
    order = words.group_by("index").agg(pl.col("use").min()).sort("use", "index")
    return posts["tokens"].gather(order["index"])


def written_sentences() -> list[list[str]]:
    """Tweets seldom hold the plain uses of the words that the bundled lexicon scores by their tags."""
    lines = pl.Series((SOURCES / "en" / "uses.txt").read_text("utf-8").splitlines())
    return split(lines.str.split(" | ").list.slice(1).explode().str.slice(2)).to_list()


def teach(size: str, pools: dict[str, pl.Series]) -> None:
    tokenizer = AutoTokenizer.from_pretrained(TEACHERS[size].model, add_prefix_space=True)
    model = trained(size, tokenizer)
    rounds = {"written": written_sentences()}
    for turn in range(TEACHERS[size].rounds):
        chosen = pl.concat(pools[name].slice(turn * count, count) for name, count in ROUND.items())
        rounds[f"{turn:02}"] = chosen.to_list()
    for name, posts in rounds.items():
        output = CACHE / f"teacher_tags_{size}_{name}.parquet"
        if output.exists():
            continue
        ids, firsts = encode(tokenizer, posts)
        rows = [(posts[row], shares[firsts[row]].tolist()) for row, shares in predict(model, ids)]
        schema = {"tokens": pl.List(pl.String), "shares": pl.List(pl.List(pl.Float32))}
        pl.DataFrame(rows, schema=schema, orient="row").write_parquet(output)


def main() -> None:
    pools = {name: lessons(name) for name in ROUND}
    for size in TEACHERS:
        teach(size, pools)


if __name__ == "__main__":
    main()
