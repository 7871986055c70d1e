"""Bravo-Marquez et al. 2016 (4.4): logistic regression on the seed's two counts and each lexicon's two sums."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from connote.corpus.near_duplicates import groups_of
from connote.errors import ConnoteError
from connote.learn.validation import calibrated, calibration_of, repeated_tests
from connote.lexicon.lexicon import Lexicon
from connote.lexicon.matcher import Matcher
from connote.metrics import auc, confusion, corrected_t_test, kappa, significance_mark
from connote.runtime.kernels import Array
from connote.runtime.runs import sums_by_run
from connote.runtime.threads import parallel
from connote.schema import ANY, NEUTRAL, POLES, POSITIVE, SIGN
from connote.text.language import Language

REPEATS, FOLDS = 10, 10
FEWEST_POSTS = 10  # of each sign


class _ByFold(NamedTuple):
    aucs: Array
    kappas: Array


def _two_sums(entries: pl.DataFrame, weight: pl.Expr, texts: pl.Series, language: Language) -> Array:
    """Over a post's positive words and over its negative ones, with no rule and no fallback."""
    text = language.analyse(language.tokenize(texts))
    matcher = Matcher(entries.select("word", "pos", "label"), language, guesses=False)
    matches = matcher.match_words(text._replace(words=text.words._replace(fallbacks=text.words.keys)))
    sides = entries.select(positive=weight * (SIGN > 0), negative=weight * (SIGN < 0))
    return np.column_stack([sums_by_run(side.to_numpy()[matches.entries], matches.offsets) for side in sides])


def _feature_sets(
    lexicons: dict[str, Lexicon], seeds: pl.DataFrame, texts: pl.Series, language: Language
) -> dict[str, Array]:
    of_seed = _two_sums(seeds.with_columns(pos=pl.lit(ANY)), pl.lit(1.0), texts, language)
    features, all_sums = {"seed": of_seed}, []
    for name, lexicon in lexicons.items():
        if len(learned := lexicon.entries.filter(source="learned")):
            sums = _two_sums(learned, pl.max_horizontal("positive", "negative"), texts, lexicon.scorer.language)
            features[name] = np.hstack([of_seed, sums])
        else:  # a lexicon that expands no seed stands alone, as the paper's two peers do
            features[name] = sums = _two_sums(lexicon.entries, pl.col("score").abs(), texts, lexicon.scorer.language)
        all_sums.append(sums)
    return features | {"ensemble": np.hstack([of_seed, *all_sums])} if len(lexicons) > 1 else features


def _cross_validated(features: Array, truth: Array, tests: list[Array]) -> _ByFold:
    aucs, kappas = [], []
    for test in tests:
        probabilities = calibrated(features[test], calibration_of(features[~test], truth[~test]))
        aucs.append(auc(truth[test] == POSITIVE, probabilities[:, POSITIVE]))
        kappas.append(kappa(confusion(truth[test], probabilities.argmax(1))))
    return _ByFold(np.array(aucs), np.array(kappas))


def paper_protocol(lexicons: dict[str, Lexicon], seeds: pl.DataFrame, texts: pl.Series, truth: Array) -> dict[str, Any]:
    """On the polar posts, in folds that keep near-duplicates together. All sets of features are compared in pairs."""
    texts, truth = texts.filter(truth != NEUTRAL), truth[truth != NEUTRAL]
    language = next(iter(lexicons.values())).scorer.language
    groups = groups_of(language.words_in(texts))
    if min(len(np.unique(groups[truth == pole])) for pole in POLES) < FEWEST_POSTS:
        raise ConnoteError(
            f"the paper's protocol needs {FEWEST_POSTS} positive and {FEWEST_POSTS} negative posts or more, "
            "not counting near-duplicates"
        )
    features = _feature_sets(lexicons, seeds, texts, language)
    tests = repeated_tests(groups, truth, FOLDS, REPEATS)
    measured = parallel(lambda values: _cross_validated(values, truth, tests), features.values())
    by_fold = dict(zip(features, measured, strict=True))

    result = {}
    for name, (aucs, kappas) in by_fold.items():
        gains = {other: aucs - theirs.aucs for other, theirs in by_fold.items() if other != name}
        p_values = {other: corrected_t_test(gain, FOLDS) for other, gain in gains.items()}
        result[name] = {
            "auc": float(np.nanmean(aucs)),
            "auc_sd": float(np.nanstd(aucs)),
            "kappa": float(kappas.mean()),
            "p": p_values,
            "marks": {other: significance_mark(np.nanmean(gains[other]), p) for other, p in p_values.items()},
        }
    return result
