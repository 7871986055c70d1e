"""Rebuild data/en/connotations.parquet: what the words that the bundled lexicon leaves at zero tend to go with.

"jail" and "birthday" are no opinions, so the lexicon has no score for them. But they are a build's best guess at what
such a word will mean in its posts. They are fitted to the lexicon's own labelled text, with its entries held fixed.
"""

import numpy as np
import polars as pl
from common import BUNDLED
from labelled import labelled
from value_fit import Sample, stacked

import connote
from connote.learn.blend.draft import SCORES, WIDENINGS
from connote.learn.blend.likelihood import POST
from connote.learn.blend.regression import fit_values
from connote.learn.blend.score_prior import Deviations, GaussianPrior
from connote.learn.knowledge import read_vectors
from connote.lexicon.entries import completed
from connote.lexicon.matcher import Matcher
from connote.lexicon.rules import plain_band
from connote.schema import CLASSES, ENTRY_COLUMNS, HAS_CONTEXT
from connote.text.languages import ENGLISH

OWN, SHARED = Deviations(score=0.15, band=0.1), Deviations(score=0.3, band=0.2)
CENTRES, GAMMA = 380, 2  # of an RBF kernel on the words' vectors
WORDS = 40_000  # the commonest
NEGLIGIBLE = 0.05
WORD = pl.col("word")


def features_of(vectors: np.ndarray) -> np.ndarray:
    centres = vectors[np.random.default_rng(0).choice(len(vectors) // 2, CENTRES, replace=False)]
    similarities = np.exp(GAMMA * (vectors @ centres.T - 1))
    return np.hstack([vectors, similarities - similarities.mean(1, keepdims=True)], dtype=np.float32)


def labelled_sample() -> Sample:
    table = labelled("en").filter(~pl.col("source").str.contains("^(written|seed)"))
    tokens, posts = ENGLISH.tokenize(table["text"]), np.zeros(len(table), POST)
    posts["targets"], posts["plain_band"] = table.select(CLASSES).to_numpy(), plain_band(np.diff(tokens.offsets))
    posts["sharpness"] = posts["may_be_neutral"] = 1
    return Sample(ENGLISH, tokens, posts)


def main() -> None:
    bundled, vectors = connote.load("en").table.select(*ENTRY_COLUMNS), read_vectors(ENGLISH.bundled("vectors.npz"))
    taken = [*bundled.filter((pl.col("score") != 0) | HAS_CONTEXT)["word"], *ENGLISH.identity_terms]
    free = vectors.words.head(WORDS).to_frame("word").filter(~WORD.is_in(taken))
    free = free.filter(connote.load("en").scorer.scores_of(free["word"]) == 0)
    table = completed(free.with_columns(label=pl.lit("neutral")), ENGLISH)
    table = pl.concat([table, bundled.join(free, on="word", how="anti")])

    means = stacked(table)
    features = np.pad(features_of(vectors.embed(free["word"]).vectors), ((0, len(means) - len(free)), (0, 0)))
    deviations = np.outer(np.arange(len(means)) < len(free), OWN)
    prior = GaussianPrior(means, deviations, features, np.tile(SHARED, (features.shape[1], 1)))
    sample = labelled_sample()
    training = sample.training(sample.matches(Matcher(table, ENGLISH)), len(table))
    values = fit_values(training, prior, earlier=fit_values(training, prior)).values[: len(free)].round(2)

    found = free.with_columns(score=values[:, SCORES], band=values[:, WIDENINGS])
    found = found.filter(pl.max_horizontal(pl.col("score", "band").abs()) >= NEGLIGIBLE).sort("word")
    found.write_parquet(BUNDLED / "en" / "connotations.parquet", compression_level=19)
    print(f"{len(found):,} words")


if __name__ == "__main__":
    main()
