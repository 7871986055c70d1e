"""Rebuild data/en/tagger.npz from oct27 and the tags of tagger_teacher.py."""

import numpy as np
import polars as pl
import torch
from common import BUNDLED, CACHE, oct27
from numba import njit

from connote.runtime.hashing import Index
from connote.runtime.runs import offsets_of, owners, sums_by_run
from connote.runtime.simd import interleaved
from connote.text import tagger as t
from connote.text.languages import ENGLISH
from connote.text.tags import TAGS
from connote.text.tokenizer import Tokens, tokenize
from connote.text.window import AT_NAME, IS_AMBIGUOUS, REACH, SIDES, Vocabulary, row_of, sides_of

EPOCHS, BATCH = 7, 1024
GOLD_REPEATS, LARGE_REPEATS, WRITTEN_REPEATS = 6, 2, 3
FEWEST_USES = 8  # of a feature, repeats included
SURE_TOKENS, SURE_SHARE = 12, 0.97
UNIT = 64  # of the hidden layer and the scores; their sums stay far inside 16 bits


def examples() -> pl.DataFrame:
    one_hot = np.eye(len(TAGS), dtype=np.float32)
    gold = [(tokens, one_hot[[TAGS.index(tag) for tag in tags]].tolist()) for tokens, tags in oct27()]
    # A post that both teachers tagged counts with each one's tags, and more with the better one's.
    base, large = (sorted(CACHE.glob(f"teacher_tags_{size}_*.parquet")) for size in ("base", "large"))
    written = [path for path in large if path.stem.endswith("written")]
    taught = pl.concat(pl.read_parquet(path) for path in base + large * LARGE_REPEATS + written * WRITTEN_REPEATS)
    return pl.concat([taught, pl.DataFrame(gold * GOLD_REPEATS, schema=taught.schema, orient="row")])


def aligned(posts: pl.DataFrame) -> tuple[Tokens, np.ndarray]:
    """Our own tokens and their targets. Each takes that of the token that it lies in."""
    tokens = tokenize(posts["tokens"].list.join(" "))
    pieces = np.diff(tokenize(posts["tokens"].explode()).offsets)
    if pieces.sum() != len(tokens.keys):
        by_post = sums_by_run(pieces, offsets_of(posts["tokens"].list.len().to_numpy()))
        return aligned(posts.filter(by_post == np.diff(tokens.offsets)))
    return tokens, np.repeat(posts["shares"].explode().list.to_array(len(TAGS)).to_numpy(), pieces, axis=0)


@njit
def describe(tokens: Tokens, features: np.ndarray, cases: np.ndarray) -> None:
    for token in range(len(cases)):
        t.word_features(tokens, token, features[token])
        cases[token] = t.case_of(tokens.flags[token])


@njit
def find_sides(vocabulary: Vocabulary, tokens: Tokens, sides: np.ndarray) -> None:
    for post in range(len(tokens.offsets) - 1):
        for token in range(tokens.offsets[post], tokens.offsets[post + 1]):
            row = row_of(vocabulary, tokens.keys[token])
            sides[token, 0], sides[token, 1] = sides_of(vocabulary, tokens, token, row, post)


class Student(torch.nn.Module):
    def __init__(self, features: int):
        super().__init__()
        self.embeddings = torch.nn.EmbeddingBag(features + 1, t.WIDTH, mode="sum", padding_idx=features, sparse=True)
        self.window = torch.nn.Linear(t.WINDOW * (t.WIDTH + 8), t.HIDDEN, bias=False)
        self.borders = torch.nn.Embedding(SIDES**2, t.HIDDEN)
        self.output = torch.nn.Linear(t.HIDDEN, len(TAGS))
        self.embeddings.weight.data *= 0.02
        self.borders.weight.data *= 0.02

    def forward(self, rows, cases, sides):
        words = torch.nn.functional.dropout(self.embeddings(rows), 0.15, self.training)
        words = torch.cat([words, torch.nn.functional.one_hot(cases, 8)], 1)
        before, after = sides[:, :1] % AT_NAME, sides[:, 1:] % AT_NAME
        seen = [words.roll(-step, 0) * ((-before <= step) & (step <= after)) for step in range(-REACH, REACH + 1)]
        borders = self.borders(sides[:, 0] * SIDES + sides[:, 1])
        return self.output(torch.relu(self.window(torch.cat(seen, 1)) + borders))


def train(rows, cases, sides, post, targets, features: int) -> Student:
    torch.manual_seed(0)
    model = Student(features)
    dense = [p for name, p in model.named_parameters() if not name.startswith("embeddings")]
    optimisers = [torch.optim.SparseAdam(model.embeddings.parameters()), torch.optim.AdamW(dense, fused=True)]
    # Hiding rare words teaches the network to read unknown ones from their letters and neighbours.
    hide = torch.tensor(0.05 + 1 / (1 + np.bincount(rows[:, 0])[rows[:, 0]]))
    rows, cases, sides, post, targets = map(torch.tensor, (rows, cases, sides, post, targets))
    for epoch in range(EPOCHS):
        order = torch.randperm(int(post[-1]) + 1)[post].argsort(stable=True)
        for step, batch in enumerate(order.split(BATCH)):
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = 0.008 * (1 - (epoch + step * BATCH / len(order)) / EPOCHS)
            seen = rows[batch]
            seen[torch.rand(len(batch)) < hide[batch], 0] = features
            loss = torch.nn.functional.cross_entropy(model(seen, cases[batch], sides[batch]), targets[batch])
            loss.backward()
            for optimiser in optimisers:
                optimiser.step()
                optimiser.zero_grad()
    return model


def sure_tags(totals: np.ndarray, vocabulary: Vocabulary) -> np.ndarray:
    """The tag of each word that was seen often and nearly always with that one. It spares the network."""
    is_sure = (totals.sum(1) >= SURE_TOKENS) & (totals.max(1) >= SURE_SHARE * totals.sum(1))
    is_sure &= vocabulary.marks[:-1] & IS_AMBIGUOUS == 0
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
        "borders": whole(weights["borders.weight"].reshape(SIDES, SIDES, -1) * UNIT),
        "output": interleaved(whole(np.pad(weights["output.weight"].T, ((0, 0), padding)) * 2**t.OUTPUT_SHIFT)),
        "bias": whole(np.pad(weights["output.bias"], padding) * UNIT),
    }


def main() -> None:
    tokens, targets = aligned(examples())
    features, cases = np.empty((len(targets), t.FEATURES), np.int64), np.empty(len(targets), np.int64)
    describe(tokens, features, cases)
    keys, counts = np.unique(features, return_counts=True)
    keys = keys[counts >= FEWEST_USES]
    rows = Index(keys).find(features.ravel()).reshape(features.shape)
    rows[rows < 0] = len(keys)
    totals = np.stack([np.bincount(rows[:, 0], column, len(keys) + 1) for column in targets.T], 1)[:-1]
    usual = np.where(totals.any(1), totals.argmax(1), t.UNSURE).astype(np.uint8)
    sides = np.empty((len(targets), 2), np.int64)
    vocabulary = Vocabulary.of(keys, usual, *ENGLISH.ambiguous_words_and_names())
    find_sides(vocabulary, tokens, sides)

    student = train(rows, cases, sides, owners(tokens.offsets), targets, len(keys))
    weights = in_integers({name: value.numpy() for name, value in student.state_dict().items()})
    np.savez_compressed(
        BUNDLED / "en" / "tagger.npz", features=keys, usual_tags=usual, sure=sure_tags(totals, vocabulary), **weights
    )


if __name__ == "__main__":
    main()
