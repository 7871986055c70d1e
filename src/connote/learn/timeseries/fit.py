"""The first paper from start to end: tagged words, their series, and an SVM that the seed words train."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from connote.corpus.corpus import TAG_VALUES, Block, Corpus
from connote.errors import ConnoteError
from connote.learn.coverage import frequent_words, min_count
from connote.learn.features.series import orientation_series
from connote.learn.features.word_features import PAPER_VOCABULARY, WordFeatures
from connote.learn.labels.post_labels import Labels
from connote.learn.method import WordClassOptions
from connote.learn.model import Diagnostics, Model, SeedPredictions, WordTask
from connote.learn.prior import Prior
from connote.learn.svm import Setting, Svm
from connote.learn.validation import stem_groups
from connote.lexicon.entries import completed
from connote.runtime import progress
from connote.runtime.kernels import Array
from connote.runtime.runs import positions_of
from connote.schema import ANY, CLASSES, NO_CLASS, POLES, score_from_probabilities, with_probabilities
from connote.text.tags import POS

MOST_TRAINING_WORDS = 6000  # an SVM's time grows with their square
FEWEST_SEEDS = 3  # of each sign


def tagged_word_features(options: WordClassOptions, corpus: Corpus, labels: Labels, prior: Prior) -> WordFeatures:
    """For the commonest pairs of a word and a tag."""
    progress.step("counting tagged words")
    has_tags, most = corpus.language.has_tags, options.vocabulary_size or PAPER_VOCABULARY
    ids = frequent_words(corpus, prior, options, most)
    word_rows, cell_count = positions_of(ids, len(corpus.vocabulary)), len(ids) * TAG_VALUES

    def cells_of(block: Block) -> Array:
        """Each token's cell in a table of frequent words by tags, or -1."""
        return np.maximum(word_rows[block.ids] * TAG_VALUES + block.tags * has_tags, -1)

    def posts_by_cell(block: Block) -> Array:
        return np.bincount(block.presence(cells_of(block), cell_count).items, minlength=cell_count)

    counts = corpus.total(posts_by_cell)
    recurring = np.count_nonzero(counts >= min_count(corpus, options))
    if not recurring:
        raise ConnoteError("no word recurs with one part of speech; add posts, or use --method blend")
    cells = np.argsort(-counts, kind="stable")[: min(most, recurring)]

    progress.step("following each word's orientation")
    rows = positions_of(cells, cell_count + 1)  # with a last place for the cell -1
    series = orientation_series(labels, lambda block: rows[cells_of(block)], len(cells), options.window)
    sgd, pmi = series.features()
    words, tags = corpus.vocabulary.words.gather(ids[cells // TAG_VALUES]), cells % TAG_VALUES
    pos = pl.Series(POS).gather(tags) if has_tags else ANY
    return WordFeatures(
        words=pl.DataFrame({"word": words, "pos": pos, "count": counts[cells]}),
        classes=prior.seed_classes(words),
        series=series,
        sgd=sgd,
        pmi=pmi,
        tags=np.eye(len(POS), dtype=np.float32)[tags],
    )


@dataclass(frozen=True, kw_only=True)
class TimeseriesModel(Model):
    options: WordClassOptions
    prior: Prior
    setting: Setting

    def refitted(self, labels: Labels) -> Model:
        """All but the grid search is done again."""
        return fit_timeseries(self.options, labels.corpus, labels, self.prior, self.setting)


def fit_timeseries(
    options: WordClassOptions, corpus: Corpus, labels: Labels, prior: Prior, setting: Setting | None = None
) -> Model:
    features = tagged_word_features(options, corpus, labels, prior)
    classes, matrix = features.training_classes(), features.matrix("sgd", "pmi", "tags")
    train = np.flatnonzero(classes != NO_CLASS)[:MOST_TRAINING_WORDS]
    if np.bincount(classes[train], minlength=len(CLASSES))[POLES].min() < FEWEST_SEEDS:
        raise ConnoteError(
            f"timeseries needs at least {FEWEST_SEEDS} positive and {FEWEST_SEEDS} negative seed words among the "
            "frequent words of the posts; add posts or seeds, or use --method blend"
        )

    progress.step("training the word classifier")
    groups = stem_groups(features.words["word"].gather(train), corpus.language)
    svm = Svm(matrix[train], classes[train], groups, remove_outliers=options.remove_outliers, known_setting=setting)
    is_seed = features.classes != NO_CLASS
    learned = with_probabilities(features.words.filter(~is_seed), svm.probabilities(matrix[~is_seed]))
    learned = completed(learned.with_columns(score=score_from_probabilities()), corpus.language, "learned")
    seeds = completed(prior.seeds.with_columns(count=corpus.posts_with(prior.seeds["word"])), corpus.language)

    predictions = SeedPredictions(classes[train][is_seed[train]], svm.out_of_fold[is_seed[train]])
    return TimeseriesModel(
        entries=pl.concat([learned, corpus.with_phrase_counts(seeds)]),
        diagnostics=Diagnostics(features.words, features.series, seed_predictions=predictions),
        options=options,
        prior=prior,
        setting=svm.setting,
    )


def timeseries_task(options: WordClassOptions, corpus: Corpus, labels: Labels, prior: Prior) -> WordTask:
    return WordTask(tagged_word_features(options, corpus, labels, prior), options.remove_outliers)
