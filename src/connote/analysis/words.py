"""How well the seed's own words are classified when they are held out: the first paper's tables 7 to 10."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product
from typing import Any

import numpy as np

from connote.errors import ConnoteError
from connote.learn.features.series import SERIES_FEATURES
from connote.learn.features.word_features import WordFeatures
from connote.learn.model import SeedPredictions, WordTask
from connote.learn.svm import Svm
from connote.learn.validation import repeated_tests, stem_groups
from connote.metrics import (
    accuracy,
    auc,
    calibration_error,
    confusion,
    corrected_t_test,
    information_gain,
    kappa,
    significance_mark,
)
from connote.runtime import progress
from connote.runtime.kernels import Array
from connote.runtime.threads import parallel
from connote.schema import CLASSES, NEGATIVE, NEUTRAL, NO_CLASS, POSITIVE
from connote.text.language import Language

BASELINE = "PMI-SO"
# The paper's sets of features, as fields of WordFeatures.
SUBSETS = {
    BASELINE: ("last_pmi",),
    "ALL": ("sgd", "pmi", "tags"),
    "SGD-SO.TS+POS": ("sgd", "tags"),
    "PMI-SO.TS+POS": ("pmi", "tags"),
    "PMI-SO+POS": ("last_pmi", "tags"),
}
# Each task's class for a negative, a neutral and a positive word. Neutrality calls both poles by one of them.
TASKS = {
    "Neutrality": (NEGATIVE, NEUTRAL, NEGATIVE),
    "PosNeg": (NEGATIVE, NO_CLASS, POSITIVE),
    "PosNegNeu": (NEGATIVE, NEUTRAL, POSITIVE),
}
WORD_METRICS = ("accuracy", "kappa", "auc")
FEWEST_WORDS = 30


@dataclass(frozen=True)
class _Experiment:
    task: WordTask
    rows: Array  # of the features: the words that are tested
    groups: Array  # of all words, by stem
    tests: list[Array]  # masks over `rows`

    @cached_property
    def truths(self) -> dict[str, Array]:
        """For each of the TASKS whose classes all occur."""
        classes = self.task.features.classes[self.rows]
        truths = {name: np.array(mapping)[classes] for name, mapping in TASKS.items()}
        return {name: truth for name, truth in truths.items() if {*TASKS[name]} <= {*truth, NO_CLASS}}

    def by_svm(self, subsets: Mapping[str, tuple[str, ...]], thorough: bool) -> dict[tuple[str, str], list[Array]]:
        """For each task and subset, each test's probabilities."""
        matrices = {subset: self.task.features.matrix(*names)[self.rows] for subset, names in subsets.items()}
        train_svm = partial(Svm, quick=not thorough, remove_outliers=self.task.remove_outliers)

        def predict(job: tuple[str, str, Array]) -> Array:
            name, subset, test = job
            features, truth = matrices[subset], self.truths[name]
            train = ~test & (truth != NO_CLASS)
            return train_svm(features[train], truth[train], self.groups[self.rows][train]).probabilities(features[test])

        jobs, predictions = list(product(self.truths, subsets, self.tests)), defaultdict(list)
        for done, probabilities in enumerate(parallel(predict, jobs)):
            progress.step("cross-validating", done, len(jobs))
            name, subset, _ = jobs[done]
            predictions[name, subset].append(probabilities)
        return predictions

    def by_own_classifier(self, classify: Callable[[Array, Array], Array]) -> list[Array]:
        test_rows = (self.rows[test] for test in self.tests)
        return [classify(~np.isin(self.groups, self.groups[rows]), rows) for rows in test_rows]

    def outcomes(self, name: str, predictions: list[Array]) -> list[SeedPredictions]:
        """For each test that holds any of this task's words."""
        outcomes = []
        for test, probabilities in zip(self.tests, predictions, strict=True):
            truth = self.truths[name][test]
            if (counts := truth != NO_CLASS).any():
                outcomes.append(SeedPredictions(truth[counts], probabilities[counts]))
        return outcomes


def _for_task(probabilities: Array, name: str) -> Array:
    merged = probabilities @ (np.array(TASKS[name])[:, None] == np.arange(len(CLASSES)))
    return merged / np.maximum(merged.sum(1, keepdims=True), 1e-12)


def _fold_metrics(outcome: SeedPredictions) -> list[float]:
    """The WORD_METRICS. AUC is each class's against the rest, weighted by its size."""
    truth, probabilities = outcome
    table, present = confusion(truth, probabilities.argmax(1)), np.unique(truth)
    areas = [auc(truth == k, probabilities[:, k]) for k in present]
    return [accuracy(table), kappa(table), float(np.average(areas, weights=table.sum(1)[present]))]


def _row(outcomes: list[SeedPredictions], baseline: list[SeedPredictions], folds: int) -> dict[str, Any]:
    truth, probabilities = map(np.concatenate, zip(*outcomes, strict=True))
    row: dict[str, Any] = {"calibration_error": calibration_error(truth, probabilities)}
    by_fold = np.array(list(map(_fold_metrics, outcomes)))
    gains = by_fold - np.array(list(map(_fold_metrics, baseline)))
    for metric, values, gain in zip(WORD_METRICS, by_fold.T, gains.T, strict=True):
        row[metric], row[f"{metric}_sd"] = float(np.nanmean(values)), float(np.nanstd(values))
        row[f"{metric}_p"] = p = corrected_t_test(gain, folds)
        row[f"{metric}_mark"] = significance_mark(np.nanmean(gain), p)
    return row


def _information(features: WordFeatures, rows: Array, truth: Array) -> dict[str, float]:
    rows, truth = rows[truth != NO_CLASS], truth[truth != NO_CLASS]
    gains = {"pos-tag": information_gain(features.tags[rows].argmax(1), truth, nominal=True)}
    for series, values in (("sgd", features.sgd), ("pmi", features.pmi)):
        for column, feature in enumerate(SERIES_FEATURES):
            gains[f"{series}-so.{feature}"] = information_gain(values[rows, column], truth)
    return dict(sorted(gains.items(), key=lambda gain: -gain[1]))


def cross_validate(
    task: WordTask,
    method_name: str,
    language: Language,
    *,
    repeats: int = 1,
    folds: int = 10,
    thorough: bool = False,
    subsets: Mapping[str, tuple[str, ...]] = SUBSETS,
) -> dict[str, Any]:
    """The paper's SVM on each subset of its features and, if it has one, the method's own classifier."""
    features = task.features
    rows = np.flatnonzero(features.is_measured)
    if len(rows) < max(FEWEST_WORDS, 2 * folds):
        raise ConnoteError(f"only {len(rows)} seed words are frequent in the posts; that is too few to evaluate")
    groups = stem_groups(features.words["word"], language)
    experiment = _Experiment(task, rows, groups, repeated_tests(groups[rows], features.classes[rows], folds, repeats))

    predictions = experiment.by_svm(subsets, thorough)
    if task.classify:
        progress.step(f"cross-validating {method_name}")
        own = experiment.by_own_classifier(task.classify)
        predictions |= {(name, method_name): [_for_task(each, name) for each in own] for name in experiment.truths}

    tasks: dict[str, dict[str, Any]] = {name: {} for name in experiment.truths}
    for (name, subset), predicted in predictions.items():
        baseline = experiment.outcomes(name, predictions[name, BASELINE])
        tasks[name][subset] = _row(experiment.outcomes(name, predicted), baseline, folds)
    return {
        "words": len(rows),
        "repeats": repeats,
        "folds": folds,
        "tasks": tasks,
        "class_sizes": np.bincount(features.classes[rows], minlength=len(CLASSES)).tolist(),
        "information_gain": {name: _information(features, rows, truth) for name, truth in experiment.truths.items()},
    }
