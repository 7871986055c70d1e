"""Rebuild data/en/vectors.npz: a sentence encoder's view of frequent words, cut down by PCA.

No sentiment label is involved, and the word list comes from the corpora alone.
"""

import numpy as np
import polars as pl
import torch
from common import BUNDLED, CACHE
from seed_candidates import ENGLISH, ranked
from sentence_transformers import SentenceTransformer

ENCODER = "sentence-transformers/all-mpnet-base-v2"
WORDS = 64_000
DIMENSIONS = 112
PCA_WORDS = 30_000


def encoded() -> tuple[list[str], np.ndarray]:
    saved = CACHE / "encoded_words.npz"
    if not saved.exists():
        frequent = ranked(ENGLISH | {"movie_reviews": 6, "movie_plots": 2}, r"\p{L}+(?:['-]\p{L}+)*")["text"]
        stretched = "|".join(f"{letter}{{3}}" for letter in "abcdefghijklmnopqrstuvwxyz")
        plain = pl.col("text").str.contains(r"^[a-z'-]{1,20}$") & ~pl.col("text").str.contains(stretched)
        words = frequent.to_frame().filter(plain)["text"].head(WORDS).to_list()
        encoder = SentenceTransformer(ENCODER).to(torch.bfloat16)
        # Batches of equal length in pieces need no padding.
        lengths = np.array([len(ids) for ids in encoder.tokenizer(words)["input_ids"]])
        vectors = np.empty((len(words), 768), np.float16)
        for length in np.unique(lengths):
            rows = np.flatnonzero(lengths == length)
            vectors[rows] = encoder.encode([words[row] for row in rows], batch_size=256)
        np.savez(saved, words=np.array(words), vectors=vectors)
    with np.load(saved) as arrays:
        return arrays["words"].tolist(), arrays["vectors"].astype(np.float32)


def main() -> None:
    words, vectors = encoded()
    vectors -= vectors[:PCA_WORDS].mean(0)
    axes = np.linalg.eigh(vectors[:PCA_WORDS].T @ vectors[:PCA_WORDS])[1][:, ::-1]
    reduced = vectors @ axes[:, :DIMENSIONS]
    levels = np.round(reduced * 127 / np.abs(reduced).max()).astype(np.int8)
    spelled = np.frombuffer("\n".join(words).encode(), np.uint8)
    np.savez_compressed(BUNDLED / "en" / "vectors.npz", words=spelled, vectors=levels)


if __name__ == "__main__":
    main()
