"""Lexicons side by side on labelled posts: as they are used, or by the first paper's protocol."""

from typing import Any

import numpy as np
import polars as pl

from connote.evaluation import overlap
from connote.evaluation.statistics import corrected_t_test, mark, precision_recall
from connote.labels.votes import majority
from connote.lexicon.lexicon import Lexicon
from connote.lexicon.matcher import Matcher
from connote.lexicon.scorer import NO_LABEL
from connote.lexicon.table import SIGN
from connote.methods.validation import Calibrator, auc, confusion, grouped_folds, kappa, macro_recall
from connote.runtime.kernels import Array, owners
from connote.runtime.threads import parallel
from connote.store.shard import fingerprints
from connote.text.language import Language
from connote.text.tags import ANY

RESAMPLES = 300
METRICS = ("auc", "macro_recall", "macro_f1", "kappa", "coverage")


def _metrics(truth: Array, ranks: Array, predicted: Array, covered: Array) -> list[float]:
    table = confusion(truth, predicted)
    present = table.sum(1) > 0
    f1 = (2 * table.diagonal()[present] / (table.sum(0) + table.sum(1))[present]).mean()
    return [auc(truth[truth != 1] == 2, ranks[truth != 1]), macro_recall(table), f1, kappa(table), covered.mean()]


def as_used(lexicon: Lexicon, texts: pl.Series, truth: Array) -> dict[str, Any]:
    """Nothing is fitted. Intervals are 95%, by the bootstrap."""
    tokens = lexicon.scorer.language.tokenize(texts)
    matches, _, totals = lexicon.scorer.run(tokens)
    predicted = np.where(totals[:, 0] == NO_LABEL, 1, totals[:, 0])
    columns = truth, totals[:, 1] + totals[:, 2], predicted, totals[:, 1] != totals[:, 2]
    random = np.random.default_rng(0)
    draws = (random.integers(len(truth), size=len(truth)) for _ in range(RESAMPLES))
    resampled = np.array([_metrics(*(column[draw] for column in columns)) for draw in draws])
    result: dict[str, Any] = {}
    for name, value, others in zip(METRICS, _metrics(*columns), resampled.T, strict=True):
        defined = not np.isnan(value)
        result[name] = float(value) if defined else None
        result[f"{name}_interval"] = np.nanquantile(others, [0.025, 0.975]).tolist() if defined else None
    votes, subjective = majority(matches, lexicon.table.select(SIGN).to_series().to_numpy())
    result["subjectivity"] = precision_recall(truth != 1, subjective)
    result["polarity"] = precision_recall(truth[truth != 1] == 2, votes[truth != 1] > 0)
    result["share_in_its_corpus"] = overlap.shared(lexicon.card.get("post_hashes", []), fingerprints(tokens)[1])
    return result


def trivial(truth: Array) -> dict[str, Any]:
    """What calling every post subjective, and every polar post positive, scores."""
    polar = truth[truth != 1]
    return {
        "subjectivity": precision_recall(truth != 1, np.ones(len(truth), bool)),
        "polarity": precision_recall(polar == 2, np.ones(len(polar), bool)),
    }


def _two_sums(table: pl.DataFrame, weight: pl.Expr, texts: pl.Series, language: Language) -> Array:
    """Over a post's positive words and over its negative ones, with no rule and no fallback."""
    tokens = language.tokenize(texts)
    matches = Matcher(table["word"], table["pos"], language).match_tokens(tokens._replace(fallbacks=tokens.keys))
    sides = table.select(*((weight * (side == SIGN)).alias(str(side)) for side in (1, -1))).to_numpy()
    posts = owners(matches.offsets)
    return np.column_stack([np.bincount(posts, values, len(texts)) for values in sides[matches.entries].T])


def _expansion(lexicon: Lexicon, texts: pl.Series) -> Array:
    """From the learned words' probabilities, or from all the scores of a lexicon that has no learned words."""
    learned = lexicon.table.filter(source="learned")
    if len(learned):
        return _two_sums(learned, pl.max_horizontal("positive", "negative"), texts, lexicon.scorer.language)
    return _two_sums(lexicon.table, pl.col("score").abs(), texts, lexicon.scorer.language)


def paper_protocol(
    lexicons: dict[str, Lexicon],
    seeds: pl.DataFrame,
    texts: pl.Series,
    truth: Array,
    repeats: int = 10,
    folds: int = 10,
) -> dict[str, Any]:
    """Bravo-Marquez et al. 2016 (4.4): logistic regression on the seed's two counts and each lexicon's two sums."""
    texts, truth = texts.filter(truth != 1), truth[truth != 1]
    language = next(iter(lexicons.values())).scorer.language
    base = _two_sums(seeds.with_columns(pos=pl.lit(ANY)), pl.lit(1.0), texts, language)
    added = {name: _expansion(lexicon, texts) for name, lexicon in lexicons.items()}
    # A lexicon that expands no seed stands alone, as the paper's two peers do.
    features = {"seed": base} | {
        name: np.hstack([base, sums]) if (lexicons[name].table["source"] == "learned").any() else sums
        for name, sums in added.items()
    }
    if len(added) > 1:
        features["ensemble"] = np.hstack([base, *added.values()])
    splits = [grouped_folds(np.arange(len(truth)), truth, folds, seed) for seed in range(repeats)]
    tests = [split == fold for split in splits for fold in range(folds)]

    def measured(values: Array) -> Array:
        def fold(test: Array) -> tuple[float, float]:
            shares = Calibrator(values[~test], truth[~test])(values[test])
            return auc(truth[test] == 2, shares[:, 2]), kappa(confusion(truth[test], shares.argmax(1)))

        return np.array([fold(test) for test in tests]).T

    both = dict(zip(features, parallel(measured, features.values()), strict=True))
    by_fold = {name: areas for name, (areas, _) in both.items()}
    result = {}
    for name, values in by_fold.items():
        tested = {other: corrected_t_test(values - theirs, folds) for other, theirs in by_fold.items() if other != name}
        marks = {other: mark(np.nanmean(values - by_fold[other]), p) for other, p in tested.items()}
        result[name] = {
            "auc": float(np.nanmean(values)),
            "auc_sd": float(np.nanstd(values)),
            "kappa": float(both[name][1].mean()),
            "p": tested,
            "marks": marks,
        }
    return result
