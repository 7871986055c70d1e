"""A lexicon on labelled posts, as it is used: with nothing fitted."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from connote.corpus.near_duplicates import groups_of
from connote.corpus.overlap import share_in
from connote.corpus.shard import tokens_to_hash
from connote.learn.labels.votes import Voters
from connote.lexicon.by_language import Pieces
from connote.lexicon.lexicon import Lexicon
from connote.lexicon.panel import totals_of
from connote.metrics import confusion, kappa, macro_f1, macro_recall, polar_auc, precision_recall
from connote.runtime.kernels import Array
from connote.runtime.runs import offsets_of, runs
from connote.schema import NEUTRAL, NO_CLASS, POSITIVE

RESAMPLES = 300
FEWEST_GROUPS = 20  # of near-duplicates; resamples of fewer are so alike that an interval would be far too narrow
INTERVAL = (0.025, 0.975)
POST_METRICS = ("auc", "macro_recall", "macro_f1", "kappa", "coverage")


def _metrics(truth: Array, totals: Array) -> list[float]:
    """The POST_METRICS. A post that can't be read counts as neutral."""
    table = confusion(truth, np.where(totals["label"] == NO_CLASS, NEUTRAL, totals["label"]))
    coverage = np.mean(totals["positive"] != totals["negative"])
    return [polar_auc(truth, totals["score"]), macro_recall(table), macro_f1(table), kappa(table), coverage]


def bootstrap(groups: Array) -> Iterator[Array]:
    """The rows of each resample. Near-duplicates are drawn together, or the intervals would be too narrow."""
    rows, random = np.argsort(groups, kind="stable"), np.random.default_rng(0)
    offsets = offsets_of(np.unique(groups, return_counts=True)[1])
    for _ in range(RESAMPLES):
        drawn = random.integers(len(offsets) - 1, size=len(offsets) - 1)
        yield rows[runs(offsets, drawn)[1]]


def _by_counting(truth: Array, is_subjective: Array, is_positive: Array) -> dict[str, Any]:
    """The second paper's two tasks."""
    is_polar = truth != NEUTRAL
    return {
        "subjectivity": precision_recall(is_polar, is_subjective),
        "polarity": precision_recall(truth[is_polar] == POSITIVE, is_positive[is_polar]),
    }


def trivial(truth: Array) -> dict[str, Any]:
    """What calling every post subjective, and every polar post positive, scores."""
    return _by_counting(truth, np.ones(len(truth), bool), np.ones(len(truth), bool))


def as_used(lexicon: Lexicon, texts: pl.Series, truth: Array) -> dict[str, Any]:
    language = lexicon.scorer.language
    text = language.analyse(language.tokenize(texts))
    pieces = Pieces(lexicon.batch_scorer, texts)
    totals, languages = totals_of(pieces), pieces.languages()
    groups = groups_of(text.words)
    resampled = np.array([_metrics(truth[rows], totals[rows]) for rows in bootstrap(groups)])
    are_mostly_copies = len(np.unique(groups)) < min(FEWEST_GROUPS, len(groups) / 2)

    result: dict[str, Any] = {}
    for name, value, others in zip(POST_METRICS, _metrics(truth, totals), resampled.T, strict=True):
        is_defined = not np.isnan(value)
        result[name] = float(value) if is_defined else None
        result[f"{name}_interval"] = (
            np.nanquantile(others, INTERVAL).tolist() if is_defined and not are_mostly_copies else None
        )

    voters = Voters(lexicon.entries, language)
    votes = voters.majority(voters.matcher.match_words(text))
    # The other languages' entries cast no votes here, so their posts go by their sums.
    is_own = True if languages is None else languages.eq_missing(language.code).to_numpy()
    has_votes = np.where(is_own, votes.has_votes, totals["positive"] != totals["negative"])
    result |= _by_counting(truth, has_votes, np.where(is_own, votes.labels, totals["score"]) > 0)
    hashed = tokens_to_hash(texts, text.written, language)
    return result | {"share_in_its_corpus": share_in(lexicon.card.get("post_hashes", []), hashed, text.words)}
