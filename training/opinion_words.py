"""Rebuild data/opinion_words.npz (two-step's ensemble) and each language's general.parquet (news frequencies)."""

import zlib
from typing import NamedTuple

import numpy as np
import polars as pl
from common import BUNDLED, SOURCES, corpus, prepared
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from connote.learn.features.contrast import PAPER_FEATURES, counts_table
from connote.learn.features.opinion_model import OpinionModel
from connote.learn.two_step import TwoStep
from connote.learn.two_step.extraction import FEATURES, candidate_features
from connote.lexicon.seeds import bundled_seed
from connote.text.languages import RUSSIAN

HALF_SEED, SMALL_SEED = 0.5, 0.01
FOLDS, BEST = 3, 1000


class Examples(NamedTuple):
    """All of a corpus's candidates. Half have no label here: they are for the benchmark to judge."""

    features: np.ndarray
    is_labelled: np.ndarray
    is_opinion: np.ndarray
    folds: np.ndarray  # by their first letters, so that relatives stay together


def flattened(name: str, trees, output) -> dict[str, np.ndarray]:
    roots = np.cumsum([0] + [tree.node_count for tree in trees[:-1]])
    links = [
        np.stack([t.feature, t.children_left + r, t.children_right + r], 1) for t, r in zip(trees, roots, strict=True)
    ]
    values = [np.where(tree.feature < 0, output(tree.value), tree.threshold) for tree in trees]
    arrays = {"roots": roots, "links": np.concatenate(links).astype(np.int32), "values": np.concatenate(values)}
    return {f"{name}_{part}": array for part, array in arrays.items()}


def examples(posts, seed_share: float, **options) -> Examples:
    """With only a share of the seed, since the words that matter are those that a user's seed lacks."""
    seed = bundled_seed(RUSSIAN).words.sample(fraction=seed_share, seed=0)
    given = prepared(posts, method="two-step", seeds=seed, **options)
    ids, features = candidate_features(TwoStep(), given.corpus, given.prior)
    words = given.corpus.vocabulary.words.gather(ids)
    labels = pl.read_csv(SOURCES / "ru" / "opinion_words.tsv", separator="\t", quote_char=None)
    is_opinion = words.replace_strict(labels["word"], labels["sentiment"] != "none", default=None)
    folds = np.array([zlib.adler32(word[:4].encode()) % FOLDS for word in words])
    return Examples(features, is_opinion.is_not_null().to_numpy(), is_opinion.fill_null(False).to_numpy(), folds)


def fitted(sets: list[Examples], columns: int, without_fold: int | None = None) -> list:
    """The three classifiers, on so many of the first features."""
    features, is_labelled, is_opinion, folds = map(np.concatenate, zip(*sets, strict=True))
    rows = is_labelled & (folds != without_fold)
    classifiers = [
        LogisticRegression(max_iter=1000),
        GradientBoostingClassifier(init="zero", n_estimators=150, learning_rate=0.08, subsample=0.5, random_state=0),
        RandomForestClassifier(60, max_depth=9, min_samples_leaf=20, max_samples=0.5, random_state=0),
    ]
    return [classifier.fit(features[rows, :columns], is_opinion[rows]) for classifier in classifiers]


def probabilities(classifiers: list, features: np.ndarray) -> np.ndarray:
    return np.mean([each.predict_proba(features[:, : each.n_features_in_])[:, 1] for each in classifiers], axis=0)


def show_cross_validation(title: str, training: list[Examples], columns: int, tested: dict[str, Examples]) -> None:
    """The share of opinion words among the labelled ones of each corpus's best."""
    by_fold = [fitted(training, columns, fold) for fold in range(FOLDS)]
    for name, each in tested.items():
        held_out = np.choose(each.folds, [probabilities(classifiers, each.features) for classifiers in by_fold])
        best = np.argsort(-held_out)[:BEST]
        print(f"{title}; {name}: precision at {BEST} is {each.is_opinion[best[each.is_labelled[best]]].mean():.2f}")


def save(classifiers: list, features: np.ndarray) -> None:
    """`features` check that the stored arrays say what scikit-learn does."""
    linear, boosting, forest = classifiers
    stages = [stage[0].tree_ for stage in boosting.estimators_]
    np.savez_compressed(
        BUNDLED / "opinion_words.npz",
        weights=linear.coef_[0],
        bias=linear.intercept_,
        **flattened("boosting", stages, lambda value: value[:, 0, 0] * boosting.learning_rate),
        **flattened("forest", [tree.tree_ for tree in forest.estimators_], lambda value: value[:, 0, 1]),
    )
    with np.load(BUNDLED / "opinion_words.npz") as arrays:
        stored = OpinionModel.of(arrays).probabilities(features)
    np.testing.assert_allclose(stored, probabilities(classifiers, features), atol=1e-5)


def main() -> None:
    for code, news in (("en", "news"), ("ru", "ru_news")):
        counts_table(prepared(corpus(news), language=code).corpus).write_parquet(BUNDLED / code / "general.parquet")

    reviews, tweets = corpus("ru_movie_reviews"), [corpus("ru_tweets"), corpus("ru_political_tweets")]
    against_plots = examples(reviews, HALF_SEED, contrast=corpus("ru_movie_plots"))
    of_reviews = [against_plots, examples(reviews, HALF_SEED), examples(reviews, SMALL_SEED)]
    of_tweets = [examples(tweets, HALF_SEED), examples(tweets, SMALL_SEED)]
    save(fitted(of_reviews + of_tweets, len(FEATURES)), against_plots.features)

    tested = {"reviews": against_plots, "tweets": of_tweets[0], "tweets, with a small seed": of_tweets[1]}
    show_cross_validation("The paper's features, trained on reviews", of_reviews, len(PAPER_FEATURES), tested)
    show_cross_validation("All features, trained on reviews", of_reviews, len(FEATURES), tested)
    show_cross_validation("All features, trained on both", of_reviews + of_tweets, len(FEATURES), tested)


if __name__ == "__main__":
    main()
