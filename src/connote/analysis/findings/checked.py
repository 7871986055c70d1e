"""Correct the shares by a labelled random sample: prediction-powered inference (Angelopoulos et al. 2023).

The labels are regressed on a lexicon's probabilities. A group's share is what that predicts for all its posts, plus its
rectifier: the mean error on its own labelled posts. The interval holds however poor the lexicon is.
"""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from connote.analysis.findings.estimates import in_groups, jackknife_of
from connote.analysis.findings.jackknife import Jackknife, Means, quotient
from connote.analysis.findings.plan import Plan
from connote.analysis.findings.stream import copy_keys
from connote.analysis.findings.sums import Sums, combined, folded
from connote.corpus.overlap import may_have_learned
from connote.errors import ConnoteError
from connote.io.columns import Request
from connote.io.fields import as_names
from connote.io.reader import KEPT, read_posts
from connote.io.tally import Tally
from connote.lexicon.by_language import AnyScorer
from connote.lexicon.lexicon import Lexicon
from connote.lexicon.storage import read_lexicon
from connote.runtime.kernels import Array
from connote.schema import CLASSES, classes_of
from connote.text.languages import WITH_LEXICONS

PREDICTORS = ("f_negative", "f_positive")  # the probabilities by a lexicon that never saw the labels
FEWEST_FOUND = 10  # labelled posts, in all
FEWEST_LABELS, ENOUGH_LABELS = 5, 30  # in a group: for any figure, and for one that isn't marked
COPY_LEVELS = (2, 8, 32)  # a stratum of texts starts at so many copies
FEWEST_IN_STRATUM = 4  # labels
STRATUM_SPREAD = 1 / 12  # the variance of a stratum's mean error, for a post's of 1; chosen by simulation


class Checked(NamedTuple):
    labels: pl.DataFrame  # `copy_key`, and each class's share of the text's labels
    predictor: AnyScorer | None  # None where the labels must stand alone
    is_substitute: bool  # whether the lexicon in use had to give way


def keys_for(texts: pl.Series, targets: pl.Series | None) -> pl.Series:
    """A text that has several targets has a label for each."""
    keys = copy_keys(texts)
    return keys if targets is None else keys ^ targets.hash().reinterpret(signed=True)


def _has_learned(lexicon: Lexicon, texts: pl.Series) -> bool:
    """Without a card, nothing shows what learned entries were learned from."""
    if not lexicon.card:
        return bool((lexicon.table["source"] == "learned").any())
    labelled = sum(lexicon.card.get("labels", {}).get("column", {}).values())
    return labelled > 0 and may_have_learned(lexicon.card.get("post_hashes", []), texts, lexicon.scorer.language)


def read_checked(posts: Any, lexicon: Lexicon, plan: Plan, notes: list[str]) -> Checked:
    column = plan.toward.column if plan.toward else None
    request = Request(plan.reading, labels=True, keep=(column,) if column else (), has_other_sources=True)
    table = read_posts(posts, request, tally := Tally())
    tally.warn_of_damage()
    labelled = table.drop_nulls("label")
    if labelled.is_empty():
        raise ConnoteError("the checked sample has no labels; fill in its `label` column, or give --label-column")
    if blank := len(table) - len(labelled):
        notes.append(f"{blank:,} posts of the checked sample have no label; if they are the hard ones, label them too")

    keys = keys_for(labelled["text"], as_names(labelled[KEPT + column], column) if column else None)
    classes = pl.DataFrame(np.eye(len(CLASSES))[classes_of(labelled["label"].to_numpy())], CLASSES, orient="row")
    labels = classes.with_columns(copy_key=keys).group_by("copy_key").mean()
    if not _has_learned(lexicon, labelled["text"]):
        return Checked(labels, plan.scorer, is_substitute=False)

    # On its own training labels a lexicon makes too few mistakes. Any predictor will do that has not seen them.
    bundled = Lexicon(*read_lexicon(lexicon.language, None)) if lexicon.language in WITH_LEXICONS else None
    usable = bundled if bundled and not _has_learned(bundled, labelled["text"]) else None
    remedy = "the bundled lexicon predicts them in its place" if usable else "the shares rest on the labels alone"
    notes.append(f"the lexicon may have been built from the checked labels, so {remedy}")
    return Checked(labels, usable.scorer if usable else None, is_substitute=True)


def labelled_among(posts: pl.DataFrame, keys: list[str], checked: Checked) -> pl.DataFrame:
    found = posts.filter(pl.col("copy_key").is_in(checked.labels["copy_key"].implode()))
    return once_each(found.with_columns(copies=pl.lit(1.0)), keys)


def once_each(labelled: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
    """One row for each text in each group."""
    return labelled.group_by(*keys, "copy_key").agg(pl.col("copies").sum(), pl.col("cluster", *PREDICTORS).min())


def copy_cells(posts: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
    """For `Sums`, with a text in the place of a cluster."""
    text = pl.col("copy_key").reinterpret(signed=False).alias("cluster")
    return posts.group_by(*keys, text).agg(posts=pl.len().cast(pl.Float64))


class _Design(NamedTuple):
    """`connote sample` draws a text once however often it was posted, while every post counts."""

    weights: Array  # of each labelled text, with a mean of 1 in each group
    # By group: the pairs of its posts that share an error which no label shows. They are copies of one unlabelled
    # text or, as far as that matters, in a stratum that had too few labels.
    unseen_pairs: Array


def _design(labelled: pl.DataFrame, texts: pl.DataFrame, groups: int) -> _Design:
    """Texts are stratified by their number of copies. A stratum with few labels joins the one below."""
    group, text_group, copies = labelled["group"].to_numpy(), texts["group"].to_numpy(), texts["posts"].to_numpy()
    strata = np.digitize(labelled["as_counted"].to_numpy(), COPY_LEVELS)
    labels, posts = np.zeros((2, groups, len(COPY_LEVELS) + 1))
    np.add.at(labels, (group, strata), 1)
    np.add.at(posts, (text_group, np.digitize(copies, COPY_LEVELS)), copies)

    pairs = np.bincount(text_group, copies * (copies - 1), groups)
    seen = labelled["copies"].to_numpy()
    pairs -= np.bincount(group, seen * (seen - 1), groups)
    unseen = posts.copy()
    np.subtract.at(unseen, (group, strata), seen)

    for level in range(len(COPY_LEVELS), 0, -1):
        joins = (labels[:, level] < FEWEST_IN_STRATUM) | (labels[:, :level].sum(1) < FEWEST_IN_STRATUM)
        pairs += joins * unseen[:, level] ** 2 * STRATUM_SPREAD
        strata -= joins[group] & (strata == level)
        for counts in (labels, posts):
            counts[joins, level - 1] += counts[joins, level]
            counts[joins, level] = 0
    weights = posts[group, strata] / labels[group, strata] * (labels.sum(1) / posts.sum(1))[group]
    return _Design(weights, pairs)


def _slopes(predictors: Array, truth: Array, group: Array, weights: Array) -> tuple[Array, float]:
    """By least squares within the groups. Also by what factor that makes the errors' variance too small."""

    def centred(values: Array) -> Array:
        means = [quotient(np.bincount(group, weights * column), np.bincount(group, weights)) for column in values.T]
        return (values - np.transpose(means)[group]) * np.sqrt(weights)[:, None]

    free = len(group) - len(np.unique(group))
    if free < ENOUGH_LABELS // 2:
        return np.zeros((len(PREDICTORS), len(CLASSES))), 1.0
    slopes, _, rank, _ = np.linalg.lstsq(centred(predictors), centred(truth))
    return slopes, free / (free - rank)


def _found(labelled: pl.DataFrame, checked: Checked, copies: Sums, groups: pl.DataFrame) -> tuple[pl.DataFrame, ...]:
    """The labelled texts with their labels, and all the texts."""
    texts = in_groups(copies.cells(), groups)
    labelled = in_groups(labelled, groups).join(checked.labels, on="copy_key").sort("group", "copy_key")
    text = folded(pl.col("copy_key").reinterpret(signed=False), copies.bits)
    counted = texts.select("group", text=pl.col("cluster"), as_counted="posts")
    return labelled.with_columns(text=text).join(counted, on=["group", "text"], maintain_order="left"), texts


def check_found(labelled: pl.DataFrame, checked: Checked, notes: list[str]) -> int:
    """How many of the labels belong to posts that count."""
    found, given = labelled["copy_key"].n_unique(), len(checked.labels)
    if found < FEWEST_FOUND:
        raise ConnoteError(
            f"only {found:,} of the {given:,} checked posts are among those measured, and it takes {FEWEST_FOUND}; "
            "draw the sample from these posts with `connote sample`, or pass its file as posts too"
        )
    if found < given:
        notes.append(f"{given - found:,} checked posts are not among those measured, and were not used")
    return found


def corrected_shares(
    cells: pl.DataFrame, groups: pl.DataFrame, labelled: pl.DataFrame, checked: Checked, copies: Sums
) -> tuple[list[Means], Array]:
    """And each group's number of labels. `labelled` is as `once_each` gives it, with clusters like the cells'."""
    labelled, texts = _found(labelled, checked, copies, groups)
    group, design = labelled["group"].to_numpy(), _design(labelled, texts, len(groups))
    predictors, truth = labelled.select(PREDICTORS).to_numpy(), labelled.select(CLASSES).to_numpy()
    slopes, inflation = _slopes(predictors, truth, group, design.weights)

    # A labelled post without a cluster is a cluster of its own, since it has a weight of its own.
    units = labelled.select(pl.coalesce("cluster", pl.struct("group", "copy_key").hash())).to_series()
    of_all, numbers = jackknife_of(cells, len(groups), units)
    places, rows = np.unique(np.stack([group, numbers]), axis=1, return_inverse=True)
    of_labelled = Jackknife(places[0], places[1], np.bincount(rows, design.weights), of_all.shape)
    labels = np.bincount(group, minlength=len(groups))

    def share(its_slopes: Array, its_truth: Array) -> Means:
        predicted = of_all.means(*combined(cells, dict(zip(PREDICTORS, its_slopes, strict=True))))
        errors = its_truth - predictors @ its_slopes
        rectifier = of_labelled.means(np.bincount(rows, design.weights * errors), np.zeros(places.shape[1]))
        residuals = errors - rectifier.values[group]
        # A labelled text's copies are known. An unlabelled one's all share one unknown error.
        known = np.bincount(group, (labelled["copies"].to_numpy() - 1) * residuals, len(groups)) / of_all.totals
        rectifier = rectifier._replace(
            values=np.where(labels >= FEWEST_LABELS, rectifier.values + known, np.nan),
            pulls=rectifier.pulls * np.sqrt(inflation),
            lone_variance=np.mean(residuals**2) * design.unseen_pairs / of_all.totals**2,
        )
        return predicted.plus(rectifier)

    shares = list(map(share, slopes.T, truth.T))
    total = sum(each.values.clip(0) for each in shares)
    return [each._replace(values=each.values.clip(0) / total) for each in shares], labels
