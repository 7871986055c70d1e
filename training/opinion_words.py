"""Rebuild data/opinion_words.npz (two-step's ensemble) and each language's general.parquet (news frequencies)."""

import zlib

import numpy as np
import polars as pl
from common import BUNDLED, corpus, materials_of
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from connote.evidence.contrast import general_table
from connote.lexicon.seeds import load_seeds
from connote.methods.extractor import opinion_probabilities
from connote.methods.two_step import candidates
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
    materials = materials_of(corpus("ru_movie_reviews"), general=corpus("ru_news"), **options)
    ids, features = candidates(materials)
    words, seeds = materials.corpus.vocabulary.words.gather(ids), materials.seeds
    strengths = words.replace_strict(seeds["word"], seeds["score"].abs(), default=None).to_numpy()
    rows = ~np.isnan(strengths) & is_for_training(words)
    # A strong word is the surer example of opinion.
    return features[rows], strengths[rows] > 0, np.maximum(strengths[rows], 1)


def main() -> None:
    for code, news in (("en", "news"), ("ru", "ru_news")):
        general_table(materials_of(corpus(news), language=code).corpus).write_parquet(
            BUNDLED / code / "general.parquet"
        )
    # The reviews against their plots, and the reviews split by a word list, as posts are when there is no contrast.
    seed = load_seeds((), RUSSIAN)[0]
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
    np.testing.assert_allclose(opinion_probabilities(x), expected, atol=1e-5)


if __name__ == "__main__":
    main()
