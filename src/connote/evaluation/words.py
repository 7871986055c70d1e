"""How well the seed's own words are classified when they are held out, and how a lexicon agrees with rated words."""

from collections.abc import Callable, Mapping
from itertools import product
from typing import Any

import numpy as np
import polars as pl

from connote.errors import ConnoteError
from connote.evaluation.statistics import corrected_t_test, information_gain, mark
from connote.evidence.series import FEATURES
from connote.lexicon.table import IS_PHRASE, SIGN
from connote.methods import blend, blend_evidence, timeseries
from connote.methods.materials import Materials
from connote.methods.svm import Svm
from connote.methods.validation import auc, calibration_error, confusion, grouped_folds, kappa, stem_groups
from connote.methods.word_evidence import PAPER_VOCABULARY, WordEvidence
from connote.runtime import progress
from connote.runtime.kernels import Array
from connote.runtime.threads import parallel

BASELINE = "PMI-SO"
SUBSETS = {
    BASELINE: ("pmi.last",),
    "ALL": ("sgd", "pmi", "pos"),
    "SGD-SO.TS+POS": ("sgd", "pos"),
    "PMI-SO.TS+POS": ("pmi", "pos"),
    "PMI-SO+POS": ("pmi.last", "pos"),
}
# Each task's classes for a negative, a neutral and a positive word; -1 leaves the word out.
TASKS = {"Neutrality": (0, 1, 0), "PosNeg": (0, -1, 2), "PosNegNeu": (0, 1, 2)}
METRICS = ("accuracy", "kappa", "auc")
FEWEST_WORDS = 30
TOP = (100, 1000)


def _fold_metrics(truth: Array, probabilities: Array) -> list[float]:
    """AUC is each class's against the rest, weighted by its size."""
    table, present = confusion(truth, probabilities.argmax(1)), np.unique(truth)
    areas = [auc(truth == k, probabilities[:, k]) for k in present]
    return [table.trace() / len(truth), kappa(table), float(np.average(areas, weights=table.sum(1)[present]))]


def _for_task(probabilities: Array, task: str) -> Array:
    merged = probabilities @ (np.array(TASKS[task])[:, None] == np.arange(3))
    return merged / np.maximum(merged.sum(1, keepdims=True), 1e-12)


def _information(found: WordEvidence, rows: Array, truth: Array) -> dict[str, float]:
    gains = {"pos-tag": information_gain(found.features["pos"][rows].argmax(1), truth, nominal=True)}
    for series, (column, feature) in product(("sgd", "pmi"), enumerate(FEATURES)):
        gains[f"{series}-so.{feature}"] = information_gain(found.features[series][rows, column], truth)
    return dict(sorted(gains.items(), key=lambda gain: -gain[1]))


def _blend_predictor(materials: Materials, found: WordEvidence, groups: Array) -> Callable[[Array], Array]:
    features = blend_evidence.joined_features(found)

    def predict(test: Array) -> Array:
        model = blend.classifier(materials, found, features, ~np.isin(groups, groups[test]))[0]
        return model.probabilities(found.words["word"].gather(test), features[test])

    return predict


def cross_validate(
    materials: Materials, repeats: int, folds: int, thorough: bool, subsets: Mapping[str, tuple[str, ...]] = SUBSETS
) -> dict[str, Any]:
    """On the seed words among the 10,000 most frequent words (for timeseries, tagged words)."""
    is_blend = materials.settings.method == "blend"
    others = materials.seeds.filter(~IS_PHRASE)["word"]
    found = blend_evidence.evidence(materials, others) if is_blend else timeseries.evidence(materials)
    rows = np.flatnonzero(found.classes[: min(PAPER_VOCABULARY, found.series.pmi.shape[1])] >= 0)
    if len(rows) < max(FEWEST_WORDS, 2 * folds):
        raise ConnoteError(f"only {len(rows)} seed words are frequent in the posts; that is too few to evaluate")
    groups, classes = stem_groups(found.words["word"], materials.language), found.classes[rows]
    splits = [grouped_folds(groups[rows], classes, folds, seed) for seed in range(repeats)]
    tests = [split == fold for split in splits for fold in range(folds)]
    truths = {task: np.array(mapping)[classes] for task, mapping in TASKS.items()}
    truths = {task: truth for task, truth in truths.items() if len(set(truth) - {-1}) == len(set(TASKS[task]) - {-1})}

    def by_svm(job: tuple[str, str, Array]) -> Array:
        task, subset, test = job
        features, train = found.paper_features(*subsets[subset])[rows], ~test & (truths[task] >= 0)
        options = {"quick": not thorough, "remove_outliers": materials.settings.remove_outliers}
        return Svm(features[train], truths[task][train], groups[rows][train], **options).probabilities(features[test])

    predictions: dict[tuple[str, str], list[Array]] = {}
    jobs = list(product(truths, subsets, tests))
    for done, ((task, subset, _), outcome) in enumerate(zip(jobs, parallel(by_svm, jobs), strict=True)):
        progress.step("cross-validating", done, len(jobs))
        predictions.setdefault((task, subset), []).append(outcome)
    if is_blend:
        progress.step("cross-validating blend")
        predicted = list(map(_blend_predictor(materials, found, groups), (rows[test] for test in tests)))
        predictions |= {(task, "blend"): [_for_task(p, task) for p in predicted] for task in truths}

    result: dict[str, Any] = {"words": len(rows), "repeats": repeats, "folds": folds, "tasks": {}}
    by_fold = {}
    for (task, subset), each in predictions.items():
        pairs = [(truths[task][test], p) for test, p in zip(tests, each, strict=True)]
        pairs = [(truth[truth >= 0], p[truth >= 0]) for truth, p in pairs if (truth >= 0).any()]
        values = by_fold[task, subset] = np.array([_fold_metrics(*pair) for pair in pairs])
        row: dict[str, Any] = {"calibration_error": calibration_error(*map(np.concatenate, zip(*pairs, strict=True)))}
        for name, column, gains in zip(METRICS, values.T, (values - by_fold[task, BASELINE]).T, strict=True):
            p = corrected_t_test(gains, folds)
            mean, spread = float(np.nanmean(column)), float(np.nanstd(column))
            row |= {name: mean, f"{name}_sd": spread, f"{name}_p": p, f"{name}_mark": mark(np.nanmean(gains), p)}
        result["tasks"].setdefault(task, {})[subset] = row
    result["class_sizes"] = np.bincount(classes, minlength=3).tolist()
    result["information_gain"] = {task: _information(found, rows[t >= 0], t[t >= 0]) for task, t in truths.items()}
    return result


def against_ratings(table: pl.DataFrame, rated: pl.DataFrame) -> dict[str, Any]:
    """Rank correlation, and precision at n: the share of polar words among those that the lexicon is surest of."""
    entries = table.sort("count", descending=True, maintain_order=True).unique(
        "word", keep="first", maintain_order=True
    )
    both = entries.join(rated.select("word", rating="score", polar=SIGN != 0), on="word", maintain_order="left")
    lean = pl.col("positive") - pl.col("negative") + 1e-3 * pl.col("score")
    result: dict[str, Any] = {}
    for name, part in {"all entries": both, "learned entries": both.filter(source="learned")}.items():
        if len(part) >= 3 and part["rating"].n_unique() > 1:
            polar = part.sort("neutral", maintain_order=True)["polar"]
            result[name] = {
                "words": len(part),
                "spearman": part.select(pl.corr(lean, "rating", method="spearman")).item(),
                **{f"precision_at_{n}": polar.head(n).mean() for n in TOP if n <= len(part)},
                "precision_by_chance": polar.mean(),
            }
    return result
