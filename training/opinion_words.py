"""Rebuild data/opinion_words.npz (two-step's ensemble) and each language's general.parquet (news frequencies)."""

import zlib

import numpy as np
import polars as pl
from common import BUNDLED, corpus, prepared
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from connote.learn.features.contrast import counts_table
from connote.learn.features.opinion_model import OpinionModel
from connote.learn.two_step import TwoStep
from connote.learn.two_step.extraction import candidate_features
from connote.lexicon.seeds import bundled_seed
from connote.text.languages import RUSSIAN


def is_for_training(words: pl.Series) -> np.ndarray:
    """Half of the words, by their first letters, so that the other half and its relatives can test the model."""
    return np.array([zlib.crc32(word[:4].encode()) % 2 == 0 for word in words])


def flattened(name: str, trees, output) -> dict[str, np.ndarray]:
    roots = np.cumsum([0] + [tree.node_count for tree in trees[:-1]])
    links = [
        np.stack([t.feature, t.children_left + r, t.children_right + r], 1) for t, r in zip(trees, roots, strict=True)
    ]
    values = [np.where(tree.feature < 0, output(tree.value), tree.threshold) for tree in trees]
    arrays = {"roots": roots, "links": np.concatenate(links).astype(np.int32), "values": np.concatenate(values)}
    return {f"{name}_{part}": array for part, array in arrays.items()}


def examples(**options) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    given = prepared(corpus("ru_movie_reviews"), method="two-step", general=corpus("ru_news"), **options)
    ids, features = candidate_features(TwoStep(), given.corpus, given.prior)
    words, seeds = given.corpus.vocabulary.words.gather(ids), given.prior.seeds
    strengths = words.replace_strict(seeds["word"], seeds["score"].abs(), default=None).to_numpy()
    rows = ~np.isnan(strengths) & is_for_training(words)
    # A strong word is the surer example of opinion.
    return features[rows], strengths[rows] > 0, np.maximum(strengths[rows], 1)


def main() -> None:
    for code, news in (("en", "news"), ("ru", "ru_news")):
        counts_table(prepared(corpus(news), language=code).corpus).write_parquet(BUNDLED / code / "general.parquet")
    # The reviews against their plots, and the reviews split by a word list, as posts are when there is no contrast.
    seed = bundled_seed(RUSSIAN).words
    listed = seed.filter(pl.col("score") != 0).sample(fraction=0.5, seed=0)
    ways = {"contrast": corpus("ru_movie_plots")}, {"subjective_words": listed}
    x, y, weights = map(np.concatenate, zip(*(examples(**way) for way in ways), strict=True))
    linear = LogisticRegression(max_iter=1000).fit(x, y, weights)
    boosting = GradientBoostingClassifier(
        init="zero", n_estimators=200, learning_rate=0.04, subsample=0.7, random_state=0
    )
    forest = RandomForestClassifier(100, max_depth=9, min_samples_leaf=10, random_state=0).fit(x, y, weights)
    stages = [stage[0].tree_ for stage in boosting.fit(x, y, weights).estimators_]
    np.savez_compressed(
        BUNDLED / "opinion_words.npz",
        weights=linear.coef_[0],
        bias=linear.intercept_,
        **flattened("boosting", stages, lambda value: value[:, 0, 0] * boosting.learning_rate),
        **flattened("forest", [tree.tree_ for tree in forest.estimators_], lambda value: value[:, 0, 1]),
    )
    expected = np.mean([model.predict_proba(x)[:, 1] for model in (linear, boosting, forest)], axis=0)
    with np.load(BUNDLED / "opinion_words.npz") as arrays:
        np.testing.assert_allclose(OpinionModel.of(arrays).probabilities(x), expected, atol=1e-5)


if __name__ == "__main__":
    main()
