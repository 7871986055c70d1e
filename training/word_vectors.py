"""Rebuild data/en/vectors.npz: two sentence encoders' view of frequent words, cut down by PCA.

No sentiment label is involved, and the word list comes from the corpora alone.
"""

import numpy as np
import polars as pl
import torch
from common import BUNDLED, CACHE
from seed_candidates import ENGLISH, ranked
from sentence_transformers import SentenceTransformer

# Each encoder, and the prefix that it expects.
ENCODERS = {"sentence-transformers/all-mpnet-base-v2": "", "intfloat/e5-base-v2": "query: "}
WORDS = 64_000
DIMENSIONS = 120
PCA_WORDS = 30_000


def frequent_words() -> list[str]:
    saved = CACHE / "vector_words.txt"
    if not saved.exists():
        frequent = ranked(ENGLISH | {"movie_reviews": 6, "movie_plots": 2}, r"\p{L}+(?:['-]\p{L}+)*")
        stretched = "|".join(f"{letter}{{3}}" for letter in "abcdefghijklmnopqrstuvwxyz")
        plain = pl.col("text").str.contains(r"^[a-z'-]{1,20}$") & ~pl.col("text").str.contains(stretched)
        saved.write_text("\n".join(frequent.filter(plain)["text"].head(WORDS)))
    return saved.read_text().split()


def encoded(words: list[str], name: str) -> np.ndarray:
    """Centred, and scaled so that the two encoders count alike."""
    saved = CACHE / f"{name.split('/')[1]}.npy"
    if not saved.exists():
        encoder = SentenceTransformer(name).to(torch.bfloat16)
        # Batches of equal length in pieces need no padding.
        lengths = np.array([len(ids) for ids in encoder.tokenizer(words)["input_ids"]])
        vectors = np.empty((len(words), 768), np.float16)
        for length in np.unique(lengths):
            rows = np.flatnonzero(lengths == length)
            vectors[rows] = encoder.encode([ENCODERS[name] + words[row] for row in rows], batch_size=256)
        np.save(saved, vectors)
    vectors = np.load(saved).astype(np.float32)
    vectors -= vectors[:PCA_WORDS].mean(0)
    return vectors / vectors[:PCA_WORDS].std()


def main() -> None:
    words = frequent_words()
    vectors = np.hstack([encoded(words, name) for name in ENCODERS])
    axes = np.linalg.eigh(vectors[:PCA_WORDS].T @ vectors[:PCA_WORDS])[1][:, ::-1]
    reduced = vectors @ axes[:, :DIMENSIONS]
    levels = np.round(reduced * 63 / np.abs(reduced).max()).astype(np.int8)
    spelled = np.frombuffer("\n".join(words).encode(), np.uint8)
    np.savez_compressed(BUNDLED / "en" / "vectors.npz", words=spelled, vectors=levels)


if __name__ == "__main__":
    main()
