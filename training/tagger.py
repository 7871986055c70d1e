"""Rebuild data/en/tagger.npz from oct27 and the tags of tagger_teacher.py."""

import numpy as np
import polars as pl
import torch
from common import BUNDLED, CACHE, oct27

from connote.runtime.kernels import Index, owners
from connote.runtime.simd import interleaved
from connote.text import tagger as t
from connote.text.tags import TAGS
from connote.text.tokenizer import tokenize

EPOCHS, BATCH, GOLD_REPEATS = 20, 1024, 4
SURE_TOKENS, SURE_SHARE = 12, 0.985
UNIT = 64  # of the hidden layer and the scores; their sums stay far inside 16 bits


def examples() -> pl.DataFrame:
    one_hot = np.eye(len(TAGS), dtype=np.float32)
    gold = [(tokens, one_hot[[TAGS.index(tag) for tag in tags]].tolist()) for tokens, tags in oct27()]
    taught = pl.read_parquet(sorted(CACHE.glob("teacher_tags_*.parquet")))
    return pl.concat([taught, pl.DataFrame(gold * GOLD_REPEATS, schema=taught.schema, orient="row")])


def arrays(posts: pl.DataFrame) -> tuple[np.ndarray, ...]:
    """Features, capitals, borders and targets of our own tokens; each takes the tag of the token it lies in."""
    tokens = tokenize(posts["tokens"].list.join(" "))
    pieces = np.diff(tokenize(posts["tokens"].explode()).offsets)
    if pieces.sum() != len(tokens.keys):
        whole = pl.Series(pieces).to_frame("n").group_by(pl.Series(owners_of(posts)), maintain_order=True).sum()["n"]
        return arrays(posts.filter(whole.to_numpy() == np.diff(tokens.offsets)))
    targets = np.repeat(posts["shares"].explode().list.to_array(len(TAGS)).to_numpy(), pieces, axis=0)
    features = np.empty((len(targets), t.FEATURES), np.int64)
    post = owners(tokens.offsets)
    for token in range(len(targets)):
        t.word_features(tokens, token, features[token])
    cases = np.array([t.case_of(flags) for flags in range(256)])[tokens.flags]
    borders = np.array([t.border_of(k, tokens.offsets[p], tokens.offsets[p + 1]) for k, p in enumerate(post)])
    return features, cases, borders, post, targets


def owners_of(posts: pl.DataFrame) -> np.ndarray:
    return np.repeat(np.arange(len(posts)), posts["tokens"].list.len())


class Student(torch.nn.Module):
    def __init__(self, features: int):
        super().__init__()
        self.embeddings = torch.nn.EmbeddingBag(features + 1, t.WIDTH, mode="sum", padding_idx=features, sparse=True)
        self.window = torch.nn.Linear(t.WINDOW * (t.WIDTH + 8), t.HIDDEN, bias=False)
        self.borders = torch.nn.Embedding((t.REACH + 1) ** 2, t.HIDDEN)
        self.output = torch.nn.Linear(t.HIDDEN, len(TAGS))
        self.embeddings.weight.data *= 0.02
        self.borders.weight.data *= 0.02

    def forward(self, rows, cases, borders, inside):
        words = torch.nn.functional.dropout(self.embeddings(rows), 0.15, self.training)
        words = torch.cat([words, torch.nn.functional.one_hot(cases, 8)], 1)
        window = torch.cat([words.roll(t.REACH - k, 0) * inside[:, k, None] for k in range(t.WINDOW)], 1)
        return self.output(torch.relu(self.window(window) + self.borders(borders)))


def train(rows, cases, borders, post, targets, features: int) -> Student:
    torch.manual_seed(0)
    model = Student(features)
    dense = [p for name, p in model.named_parameters() if not name.startswith("embeddings")]
    optimisers = [torch.optim.SparseAdam(model.embeddings.parameters()), torch.optim.AdamW(dense, fused=True)]
    # Hiding rare words teaches the network to read unknown ones from their letters and neighbours.
    hide = torch.tensor(0.05 + 1 / (1 + np.bincount(rows[:, 0])[rows[:, 0]]))
    rows, cases, borders, post, targets = map(torch.tensor, (rows, cases, borders, post, targets))
    for epoch in range(EPOCHS):
        order = torch.randperm(int(post[-1]) + 1)[post].argsort(stable=True)
        for step, batch in enumerate(order.split(BATCH)):
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = 0.008 * (1 - (epoch + step * BATCH / len(order)) / EPOCHS)
            seen = rows[batch]
            seen[torch.rand(len(batch)) < hide[batch], 0] = features
            inside = torch.stack([post[batch].roll(t.REACH - k) == post[batch] for k in range(t.WINDOW)], 1)
            loss = torch.nn.functional.cross_entropy(model(seen, cases[batch], borders[batch], inside), targets[batch])
            loss.backward()
            for optimiser in optimisers:
                optimiser.step()
                optimiser.zero_grad()
    return model


def sure_tags(words: np.ndarray, targets: np.ndarray, size: int) -> np.ndarray:
    """The tag of each word that was seen often and nearly always with that one."""
    totals = np.stack([np.bincount(words, column, size + 1) for column in targets.T], 1)[:size]
    is_sure = (totals.sum(1) >= SURE_TOKENS) & (totals.max(1) >= SURE_SHARE * totals.sum(1))
    return np.where(is_sure, totals.argmax(1), t.UNSURE).astype(np.uint8)


def in_integers(weights: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    def whole(values: np.ndarray, dtype=np.int16) -> np.ndarray:
        assert np.abs(values).max() < np.iinfo(dtype).max + 0.5
        return np.ascontiguousarray(np.round(values), dtype)

    embeddings, padding = weights["embeddings.weight"][:-1], (0, t.OUTPUTS - len(TAGS))
    step = np.abs(embeddings).max() / 127
    window = weights["window.weight"].reshape(t.HIDDEN, t.WINDOW, -1).transpose(1, 2, 0) * UNIT
    return {
        "embeddings": whole(embeddings / step, np.int8),
        "window": interleaved(whole(window[:, : t.WIDTH] * step * 2**t.WINDOW_SHIFT)),
        "cases": whole(window[:, t.WIDTH :].swapaxes(0, 1)),
        "borders": whole(weights["borders.weight"] * UNIT),
        "output": interleaved(whole(np.pad(weights["output.weight"].T, ((0, 0), padding)) * 2**t.OUTPUT_SHIFT)),
        "bias": whole(np.pad(weights["output.bias"], padding) * UNIT),
    }


def main() -> None:
    features, *rest = arrays(examples())
    keys, counts = np.unique(features, return_counts=True)
    keys = keys[counts >= 2]
    rows = Index(keys).find(features.ravel()).reshape(features.shape)
    rows[rows < 0] = len(keys)
    weights = in_integers({name: value.numpy() for name, value in train(rows, *rest, len(keys)).state_dict().items()})
    sure = sure_tags(rows[:, 0], rest[-1], len(keys))
    np.savez_compressed(BUNDLED / "en" / "tagger.npz", features=keys, sure=sure, **weights)


if __name__ == "__main__":
    main()
