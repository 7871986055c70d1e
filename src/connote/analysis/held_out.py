"""Whether a build helped, by the posts and seed words that its method didn't see."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from connote.analysis.comparison import DECIMALS, figures_of, for_ranking, gain_of, verdict_on
from connote.corpus.given_labels import Examples
from connote.learn.config import Config
from connote.learn.labels.checks import Verdict
from connote.learn.labels.origins import Origin
from connote.learn.model import SeedPredictions
from connote.learn.prepared import Prepared
from connote.learn.split import FEWEST_TO_CROSS_VALIDATE, FEWEST_TO_HOLD_OUT, Split
from connote.lexicon.entries import completed
from connote.lexicon.scorer import Scorer
from connote.metrics import accuracy, calibration_error, confusion, kappa, reliability
from connote.runtime.kernels import Array
from connote.schema import NEGATIVE, NEUTRAL, POSITIVE, START_NAMES, classes_of

FEWEST_WORDS = 20
SEED_LEAK = "a lexicon that holds the seed's words labelled posts, so none of those words is held out"


class Trial(NamedTuple):
    """A lexicon, and posts whose labels it wasn't fitted to."""

    entries: pl.DataFrame
    posts: Examples
    totals: Array  # what it gives them

    @classmethod
    def of(cls, entries: pl.DataFrame, posts: Examples, prepared: Prepared) -> "Trial":
        return cls(entries, posts, _totals(entries, posts, prepared))


def _totals(entries: pl.DataFrame, posts: Examples, prepared: Prepared) -> Array:
    scorer = Scorer(entries, prepared.prior.language)
    return for_ranking(posts.block.scored(scorer, prepared.corpus.vocabulary.as_read_by(scorer.matcher)).totals, scorer)


def starting_entries(prepared: Prepared) -> tuple[str, pl.DataFrame]:
    """The starting lexicon's key on a card, and its entries."""
    if prepared.prior.lexicon is not None and not prepared.prior.classes.is_sentiment:
        return "seed" if len(prepared.seed.words) else "empty", prepared.prior.lexicon
    if prepared.prior.lexicon is not None:
        return "bundled", prepared.prior.lexicon
    return "seed" if prepared.prior.has_seed else "empty", completed(prepared.seed.words, prepared.prior.language)


def why_unmeasured(prepared: Prepared, config: Config) -> str:
    if not config.settings.reads_labels:
        return f"with --labels {config.settings.labels}, no label of your own is read"
    if prepared.verdict is Verdict.NOISE:
        return "your labels were not used"
    if not (own := prepared.labels.posts(Origin.COLUMN)):
        return "no post had labels of your own"
    if own < (fewest := FEWEST_TO_CROSS_VALIDATE if config.method.learns_own_labels_last else FEWEST_TO_HOLD_OUT):
        return f"fewer than {fewest} posts had labels of your own"
    return "your labelled posts are too much alike to hold some out"


def on_own_labels(trials: Sequence[Trial], prepared: Prepared, *, fell_back: bool = False) -> dict[str, Any]:
    """Several trials are the folds of a cross-validation. `fell_back` says that they hold the starting scores."""
    posts, (start, start_entries) = Examples.joined(trial.posts for trial in trials), starting_entries(prepared)
    totals = {
        "lexicon": np.concatenate([trial.totals for trial in trials]),
        start: _totals(start_entries, posts, prepared),
    }
    if prepared.baseline is not None and start != "bundled":
        totals["bundled"] = _totals(prepared.baseline, posts, prepared)

    truth = classes_of(posts.labels, prepared.prior.classes)
    gain = gain_of(truth, totals["lexicon"], totals[start])
    outcome, sentence = verdict_on(gain, START_NAMES[start])
    if fell_back:
        sentence = f"Learning made it worse on your labels, so this lexicon keeps the scores of {START_NAMES[start]}."
    return {
        "posts": len(truth),
        "folds": len(trials),
        **{name: figures_of(truth, each) for name, each in totals.items()},
        "gain": {"over": start, **gain},
        "verdict": outcome.value,
        "summary": sentence,
    }


def on_teachers_labels(trial: Trial, prepared: Prepared) -> dict[str, Any]:
    taught, (start, start_entries) = prepared.labels.taught, starting_entries(prepared)
    truth = taught.of(trial.posts.block.words_hashes).argmax(1)

    def agreement(totals: Array) -> dict[str, Any]:
        labels = totals["label"]
        # A teacher of two classes can't agree with "neutral".
        if not taught.probabilities[:, NEUTRAL].any() and not prepared.prior.classes.is_one_sided:
            labels = np.where(totals["score"] < 0, NEGATIVE, POSITIVE)
        table = confusion(truth, labels)
        same = {"same_label": round(accuracy(table), DECIMALS), "kappa": round(kappa(table), DECIMALS)}
        return same | {"auc": figures_of(truth, totals)["auc"]}

    return {
        "posts": len(truth),
        "lexicon": agreement(trial.totals),
        start: agreement(_totals(start_entries, trial.posts, prepared)),
    }


def on_words(predictions: SeedPredictions | None, split: Split) -> dict[str, Any]:
    """The card's `words`, or why it has none."""
    if predictions is None:
        return {}
    if split.training.leak_seed_words:
        return {"words_unmeasured": SEED_LEAK}
    truth, probabilities = predictions
    if len(truth) < FEWEST_WORDS:
        return {"words_unmeasured": f"fewer than {FEWEST_WORDS} seed words are frequent in the posts"}
    table, bins = confusion(truth, probabilities.argmax(1)), reliability(truth, probabilities)
    words = {
        "words": len(truth),
        "accuracy": round(accuracy(table), DECIMALS),
        "kappa": round(kappa(table), DECIMALS),
        "calibration_error": round(calibration_error(truth, probabilities), DECIMALS),
        "reliability": [{name: round(value, DECIMALS) for name, value in each._asdict().items()} for each in bins],
    }
    return {"words": words}
