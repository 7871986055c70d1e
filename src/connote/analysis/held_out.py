"""Whether a build helped, by the posts and seed words that its method didn't see."""

from typing import Any

import numpy as np
import polars as pl

from connote.corpus.given_labels import Examples
from connote.learn.labels.checks import Verdict
from connote.learn.labels.origins import Origin
from connote.learn.model import Model, SeedPredictions
from connote.learn.prepared import Prepared
from connote.learn.split import FEWEST_TO_SPLIT, Split
from connote.lexicon.scorer import Scorer
from connote.metrics import accuracy, calibration_error, confusion, kappa, macro_recall, polar_auc, reliability
from connote.runtime.kernels import Array
from connote.schema import classes_of
from connote.settings import Settings

FEWEST_WORDS = 20
DECIMALS = 4
SEED_LEAK = "a lexicon that holds the seed's words labelled posts, so none of those words is held out"


def post_quality(truth: Array, scores: Array, predicted: Array) -> dict[str, float | None]:
    """AUC over the polar posts, and the mean recall of the classes that occur."""
    ranking, recall = polar_auc(truth, scores), macro_recall(confusion(truth, predicted))
    return {"auc": None if np.isnan(ranking) else round(ranking, DECIMALS), "macro_recall": round(recall, DECIMALS)}


def _why_no_posts(prepared: Prepared, settings: Settings) -> str:
    if not settings.reads_labels:
        return f"with --labels {settings.labels}, no label of your own is read"
    if prepared.verdict is Verdict.NOISE:
        return "your labels were not used"
    if not (own := prepared.labels.posts(Origin.COLUMN)):
        return "no post had labels of your own"
    if own < FEWEST_TO_SPLIT:
        return f"fewer than {FEWEST_TO_SPLIT} posts had labels of your own"
    return "your labelled posts are too much alike to hold some out"


def _on_posts(entries: pl.DataFrame, held_out: Examples, prepared: Prepared) -> dict[str, Any]:
    prior, truth = prepared.prior, classes_of(held_out.labels)

    def quality(table: pl.DataFrame) -> dict[str, float | None]:
        totals = held_out.block.scored(Scorer(table, prior.language), prepared.corpus.vocabulary).totals
        return post_quality(truth, totals["score"], totals["label"])

    result = {"posts": len(truth), "lexicon": quality(entries)}
    return result if prepared.baseline is None else result | {"bundled": quality(prepared.baseline)}


def _on_words(predictions: SeedPredictions) -> dict[str, Any]:
    truth, probabilities = predictions
    table, bins = confusion(truth, probabilities.argmax(1)), reliability(truth, probabilities)
    return {
        "words": len(truth),
        "accuracy": round(accuracy(table), DECIMALS),
        "kappa": round(kappa(table), DECIMALS),
        "calibration_error": round(calibration_error(truth, probabilities), DECIMALS),
        "reliability": [{name: round(value, DECIMALS) for name, value in each._asdict().items()} for each in bins],
    }


def measure(
    entries: pl.DataFrame, model: Model, split: Split, prepared: Prepared, settings: Settings
) -> dict[str, Any]:
    """The card's `quality`. `entries` are the model's, once finished."""
    quality: dict[str, Any] = {}
    if split.held_out is None:
        quality["posts"] = {"unmeasured": _why_no_posts(prepared, settings)}
    else:
        quality["posts"] = _on_posts(entries, split.held_out, prepared)

    predictions = model.diagnostics.seed_predictions
    if predictions is None:
        return quality
    if split.training.leak_seed_words:
        return quality | {"words_unmeasured": SEED_LEAK}
    if len(predictions.classes) < FEWEST_WORDS:
        return quality | {"words_unmeasured": f"fewer than {FEWEST_WORDS} seed words are frequent in the posts"}
    return quality | {"words": _on_words(predictions)}
