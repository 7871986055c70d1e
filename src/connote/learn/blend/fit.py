"""Blend from start to end. A word's class and its weight in a post are learned apart, and then reconciled."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from connote.corpus.corpus import Corpus
from connote.learn.blend.band import SCALE, rescaled, scale_to_band
from connote.learn.blend.classifier import train_classifier
from connote.learn.blend.draft import Draft
from connote.learn.blend.entries import first_draft, known_entries, worth_keeping
from connote.learn.blend.features import BlendFeatures, blend_features, blend_series
from connote.learn.blend.reconcile import reconciled
from connote.learn.blend.stages import ScoreStages
from connote.learn.blend.word_classes import WordClasses
from connote.learn.labels.origins import Origin
from connote.learn.labels.post_labels import Labels
from connote.learn.method import WordClassOptions
from connote.learn.model import Diagnostics, Model, SeedPredictions, WordTask
from connote.learn.prior import Prior
from connote.runtime import progress
from connote.runtime.kernels import Array
from connote.schema import IS_PHRASE

WORTH_REFITTING = 0.1  # when a smaller share of the labels was held out, fitting again with them gains nothing


@dataclass(frozen=True, kw_only=True)
class BlendModel(Model):
    options: WordClassOptions
    stages: ScoreStages
    start: Draft  # before any post
    fitted: Draft  # after the last stage
    own_labels: int  # that it was fitted to

    def refitted(self, labels: Labels) -> Model:
        """The word classes and the earlier stages of the scores stay as they are."""
        if self.own_labels > (1 - WORTH_REFITTING) * labels.posts(Origin.COLUMN):
            return self
        diagnostics = replace(self.diagnostics, notes=_notes(labels))
        if not self.own_labels:  # for the report
            features = self.stages.features
            ids = labels.corpus.vocabulary.ids_of(features.words["word"].head(features.series.word_count))
            diagnostics = replace(diagnostics, series=blend_series(self.options, labels, ids))
        draft, scale = self._scored(labels)
        return Model(_counted(draft, self.stages), diagnostics, {**self.parameters, SCALE: np.array(scale)})

    def trial_entries(self, labels: Labels) -> pl.DataFrame:
        return reconciled(self._scored(labels)[0].table())

    def unfitted(self) -> Model:
        return Model(_counted(self.start, self.stages), self.diagnostics, {**self.parameters, SCALE: np.array(1.0)})

    def _scored(self, labels: Labels) -> tuple[Draft, float]:
        """And the scale that its scores were given."""
        fitted = self.stages.from_own_labels(self.fitted, labels)
        scale = scale_to_band(fitted, self.start, labels, has_seed=self.stages.prior.has_seed)
        return rescaled(fitted, scale), scale


def fit_blend(options: WordClassOptions, corpus: Corpus, labels: Labels, prior: Prior) -> BlendModel:
    """Describe the words, classify them, and then move their scores in stages."""
    known = known_entries(prior)
    features = blend_features(options, corpus, labels, prior, other_words=known.filter(~IS_PHRASE)["word"])

    word_classes, predictions = _classifier(options, corpus, features) if prior.has_seed else (None, None)
    probabilities = word_classes.probabilities(features.words["word"], features.combined) if word_classes else None

    # From the weakest evidence to the strongest. Each stage starts from the one before.
    progress.step("fitting scores")
    stages = ScoreStages(corpus, prior, features, probabilities)
    start = first_draft(known, features, stages.word_classes, prior)
    draft = stages.from_context(start, labels)
    draft = stages.from_emoticons(draft, labels)
    draft = stages.from_teacher(draft, labels)
    draft = stages.from_own_labels(draft, labels)
    scale = scale_to_band(draft, start, labels, has_seed=prior.has_seed)

    return BlendModel(
        entries=_counted(rescaled(draft, scale), stages),
        diagnostics=Diagnostics(
            features.words, features.series, features.combined, seed_predictions=predictions, notes=_notes(labels)
        ),
        parameters={**(word_classes._asdict() if word_classes else {}), SCALE: np.array(scale)},
        options=options,
        stages=stages,
        start=start,
        fitted=draft,
        own_labels=labels.posts(Origin.COLUMN),
    )


def _classifier(
    options: WordClassOptions, corpus: Corpus, features: BlendFeatures
) -> tuple[WordClasses, SeedPredictions]:
    """And what it made of the seed's words when they were held out."""
    progress.step("classifying words")
    classifier, training_rows = train_classifier(options, corpus, features, np.ones(len(features.words), bool))
    measured = features.is_measured[training_rows]
    predictions = SeedPredictions(features.classes[training_rows][measured], classifier.out_of_fold[measured])
    return classifier.word_classes, predictions


def _counted(draft: Draft, stages: ScoreStages) -> pl.DataFrame:
    """Count the phrases, and reconcile each entry's class with its score."""
    return worth_keeping(reconciled(stages.corpus.with_phrase_counts(draft.table())), stages.prior)


def _notes(labels: Labels) -> tuple[str, ...]:
    low, _, high = labels.classes
    return tuple(
        f"the scores were not fitted to {whose} labels, which need both {high} and {low} posts"
        for origin, whose in ((Origin.COLUMN, "your"), (Origin.TEACHER, "the teacher's"))
        if labels.posts(origin) and not labels.has_both_signs(origin)
    )


def blend_task(options: WordClassOptions, corpus: Corpus, labels: Labels, prior: Prior) -> WordTask:
    features = blend_features(options, corpus, labels, prior, other_words=prior.seeds.filter(~IS_PHRASE)["word"])

    def classify(is_training: Array, test_rows: Array) -> Array:
        word_classes = train_classifier(options, corpus, features, is_training)[0].word_classes
        return word_classes.probabilities(features.words["word"].gather(test_rows), features.combined[test_rows])

    return WordTask(features, options.remove_outliers, classify)
