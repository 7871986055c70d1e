"""Blend from start to end. A word's class and its weight in a post are learned apart, and then reconciled."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from connote.corpus.corpus import Corpus
from connote.learn.blend.band import rescaled_to_band
from connote.learn.blend.classifier import train_classifier
from connote.learn.blend.draft import Draft
from connote.learn.blend.entries import first_draft, known_entries, worth_keeping
from connote.learn.blend.features import blend_features
from connote.learn.blend.reconcile import reconciled
from connote.learn.blend.stages import ScoreStages
from connote.learn.labels.origins import Origin
from connote.learn.labels.post_labels import Labels
from connote.learn.method import WordClassOptions
from connote.learn.model import Diagnostics, Model, SeedPredictions, WordTask
from connote.learn.prior import Prior
from connote.runtime import progress
from connote.runtime.kernels import Array
from connote.schema import IS_PHRASE


@dataclass(frozen=True, kw_only=True)
class BlendModel(Model):
    stages: ScoreStages
    start: Draft  # before any labelled post
    fitted: Draft  # after the last stage

    def refitted(self, labels: Labels) -> Model:
        """The word classes and the earlier stages of the scores stay as they are."""
        fitted = self.stages.from_own_labels(self.fitted, labels)
        return _finished(self.stages, self.start, fitted, labels, self.diagnostics)

    def trial_entries(self, labels: Labels) -> pl.DataFrame:
        fitted = self.stages.from_own_labels(self.fitted, labels)
        return reconciled(rescaled_to_band(fitted, self.start, self.stages.corpus, labels).table())

    def unfitted(self) -> Model:
        entries = worth_keeping(
            reconciled(self.stages.corpus.with_phrase_counts(self.start.table())), self.stages.prior
        )
        return Model(entries, self.parameters, self.diagnostics)


def fit_blend(options: WordClassOptions, corpus: Corpus, labels: Labels, prior: Prior) -> BlendModel:
    """Describe the words, classify them, and then move their scores in stages."""
    known = known_entries(prior)
    features = blend_features(options, corpus, labels, prior, other_words=known.filter(~IS_PHRASE)["word"])

    progress.step("classifying words")
    classifier, training_rows = train_classifier(options, corpus, features, np.ones(len(features.words), bool))
    probabilities = classifier.probabilities(features.words["word"], features.combined)
    measured = features.is_measured[training_rows]
    predictions = SeedPredictions(features.classes[training_rows][measured], classifier.out_of_fold[measured])

    # From the weakest evidence to the strongest. Each stage starts from the one before.
    progress.step("fitting scores")
    stages = ScoreStages(corpus, prior, features, probabilities)
    start = first_draft(known, features, probabilities, prior)
    draft = stages.from_context(start, labels)
    draft = stages.from_emoticons(draft, labels)
    draft = stages.from_teacher(draft, labels)
    draft = stages.from_own_labels(draft, labels)

    diagnostics = Diagnostics(features.words, features.series, features.combined, seed_predictions=predictions)
    return _finished(stages, start, draft, labels, diagnostics)


def _finished(stages: ScoreStages, start: Draft, fitted: Draft, labels: Labels, diagnostics: Diagnostics) -> BlendModel:
    """Suit the scores to the band, count the phrases, and reconcile each entry's class with its score."""
    corpus, prior = stages.corpus, stages.prior
    rescaled = rescaled_to_band(fitted, start, corpus, labels)
    entries = reconciled(corpus.with_phrase_counts(rescaled.table()))

    notes: tuple[str, ...] = ()
    if labels.posts(Origin.COLUMN) and not labels.has_both_signs(Origin.COLUMN):
        notes = ("the scores were not fitted to your labels, which need both positive and negative posts",)
    frequent = stages.features.series.word_count  # the first rows
    parameters = {
        "word_ids": corpus.vocabulary.ids_of(stages.features.words["word"].head(frequent)),
        "probabilities": stages.probabilities[:frequent].astype(np.float32),
        "context_sentiment": stages.features.context_sentiment[:frequent],
    }
    return BlendModel(
        entries=worth_keeping(entries, prior),
        parameters=parameters,
        diagnostics=replace(diagnostics, notes=notes),
        stages=stages,
        start=start,
        fitted=fitted,
    )


def blend_task(options: WordClassOptions, corpus: Corpus, labels: Labels, prior: Prior) -> WordTask:
    features = blend_features(options, corpus, labels, prior, other_words=prior.seeds.filter(~IS_PHRASE)["word"])

    def classify(is_training: Array, test_rows: Array) -> Array:
        classifier, _ = train_classifier(options, corpus, features, is_training)
        return classifier.probabilities(features.words["word"].gather(test_rows), features.combined[test_rows])

    return WordTask(features, options.remove_outliers, classify)
