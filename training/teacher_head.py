"""Rebuild data/teacher_head.npz: the small network that `--teacher default` puts on a frozen multilingual encoder."""

import numpy as np
import polars as pl
import torch
from common import CACHE
from labelled import by_people, english_by_people, model_labelled, model_written, teacher_labelled
from rich.progress import track

from connote.learn.teacher.head import HEAD_FILE, Head
from connote.learn.teacher.transformer import Encoder
from connote.schema import CLASSES

# Posts from each source.
ENGLISH = {
    "semeval2016": 6000,
    "goemotions": 6000,
    "sst": 3000,
    "dynasent": 3000,
    "products": 2000,
    "app_reviews": 2000,
}
BY_ROBERTA, OTHER_LANGUAGE = 45_000, 1500
OTHER_LANGUAGES = [f"{code}_tweets" for code in ("ar", "de", "fr", "it", "pt", "ru", "tr")]
OTHER_LANGUAGES += [f"{code}_reviews" for code in ("id", "ja", "ko", "pl", "zh")] + ["nl_headlines", "uk_posts"]
HIDDEN, DROPOUT, EPOCHS, BATCH, RATE, DECAY = 256, 0.2, 5, 256, 1e-3, 0.05
RAREST_CLASS = 0.01
AT_ONCE = 5000


def some(posts: pl.DataFrame, size: int) -> pl.DataFrame:
    return posts.sort("key", "text").head(size)


def labelled_posts() -> pl.DataFrame:
    """Each set of people's labels has a mood of its own, which `offsets` takes out."""
    english = english_by_people()
    by_humans = [some(english.filter(source=source), size) for source, size in ENGLISH.items()]
    by_humans += [some(by_people(name), OTHER_LANGUAGE) for name in OTHER_LANGUAGES]
    moods = pl.concat_arr(pl.col(CLASSES).mean().over("source").clip(RAREST_CLASS).log())
    by_models = [model_labelled("en"), model_labelled("ru"), model_written("en"), some(teacher_labelled(), BY_ROBERTA)]
    even = pl.concat_arr([0.0] * len(CLASSES))
    return pl.concat(
        [pl.concat(by_humans).with_columns(offsets=moods), pl.concat(by_models).with_columns(offsets=even)]
    )


def vectors_of(texts: pl.Series) -> np.ndarray:
    encoder, parts = Encoder(), []
    for start in track(range(0, len(texts), AT_ONCE), "encoding"):
        if not (saved := CACHE / f"teacher_vectors_{start:06}.npy").exists():
            np.save(saved, encoder(texts.slice(start, AT_ONCE).to_list()).astype(np.float16))
        parts.append(np.load(saved))
    return np.concatenate(parts, dtype=np.float32)


def fitted_head(vectors: np.ndarray, posts: pl.DataFrame) -> Head:
    torch.manual_seed(0)
    means, deviations = vectors.mean(0), vectors.std(0)
    inputs = torch.from_numpy((vectors - means) / deviations)
    targets = torch.tensor(posts.select(CLASSES).to_numpy(), dtype=torch.float32)
    offsets = torch.tensor(posts["offsets"].to_numpy(), dtype=torch.float32)

    hidden, output = torch.nn.Linear(len(means), HIDDEN), torch.nn.Linear(HIDDEN, len(CLASSES))
    network = torch.nn.Sequential(torch.nn.Dropout(DROPOUT), hidden, torch.nn.ReLU(), torch.nn.Dropout(DROPOUT), output)
    batches = [batch for _ in range(EPOCHS) for batch in torch.randperm(len(inputs)).split(BATCH)]
    optimiser = torch.optim.AdamW(network.parameters(), RATE, weight_decay=DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, total_steps=len(batches), pct_start=0.1)
    for batch in track(batches, "fitting"):
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(network(inputs[batch]) + offsets[batch], targets[batch]).backward()
        optimiser.step()
        schedule.step()
    weights = (each.detach().numpy() for layer in (hidden, output) for each in (layer.weight.T, layer.bias))
    return Head(means, deviations, *weights)


def main() -> None:
    posts = labelled_posts()
    head = fitted_head(vectors_of(posts["text"]), posts)
    np.savez_compressed(HEAD_FILE, **{name: values.astype(np.float16) for name, values in head._asdict().items()})


if __name__ == "__main__":
    main()
