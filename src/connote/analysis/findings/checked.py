"""Correct the shares by a labelled random sample: prediction-powered inference (Angelopoulos et al. 2023).

The labels are regressed on a lexicon's probabilities. A group's share is what that predicts for all its posts, plus its
rectifier: the mean error on its own labelled posts. The interval holds however poor the lexicon is.
"""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from connote.analysis.findings.estimates import in_groups, jackknife_of
from connote.analysis.findings.jackknife import Jackknife, Means, least_variance, quotient
from connote.analysis.findings.label_weights import design_of
from connote.analysis.findings.plan import Plan
from connote.analysis.findings.stream import copy_keys
from connote.analysis.findings.sums import ALL_BITS, Sums, combined
from connote.corpus.overlap import may_have_learned
from connote.errors import ConnoteError
from connote.io.columns import Request
from connote.io.reader import read_posts
from connote.io.tally import Tally
from connote.lexicon.batches import target_cells
from connote.lexicon.by_language import AnyScorer
from connote.lexicon.lexicon import Lexicon
from connote.lexicon.multilingual import bundled_lexicon
from connote.runtime.kernels import Array
from connote.schema import CLASSES, classes_of

PREDICTORS = ("f_negative", "f_positive")  # the probabilities by a lexicon that never saw the labels
FEWEST_FOUND = 10  # labelled posts, in all
FEWEST_LABELS, ENOUGH_LABELS = 5, 30  # in a group: for any figure, and for one that isn't marked
UNLIKELY_Z = 4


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
        return bool((lexicon.entries["source"] == "learned").any())
    labelled = sum(lexicon.card.get("labels", {}).get("column", {}).values())
    return labelled > 0 and may_have_learned(lexicon.card.get("post_hashes", []), texts, lexicon.scorer.language)


def read_checked(posts: Any, lexicon: Lexicon, plan: Plan, notes: list[str]) -> Checked:
    column = plan.toward.column if plan.toward else None
    request = Request(
        plan.reading, labels=True, classes=lexicon.classes, keep=(column,) if column else (), has_other_sources=True
    )
    table = read_posts(posts, request, tally := Tally())
    tally.warn_of_damage()
    labelled = table.drop_nulls("label")
    if labelled.is_empty():
        wanted = ", ".join(lexicon.classes.post_labels)
        raise ConnoteError(
            f"the checked sample has no labels ({wanted}); fill in its `label` column, or give --label-column"
        )
    if len(labelled) < len(table) and labelled["label"].n_unique() == 1 and lexicon.classes.is_one_sided:
        raise ConnoteError(
            f"the checked sample has one label and blanks; a blank is no label, so write {lexicon.classes.negative!r}"
        )
    if blank := len(table) - len(labelled):
        notes.append(f"{blank:,} posts of the checked sample have no label; if they are the hard ones, label them too")

    keys = keys_for(labelled["text"], target_cells(labelled, plan.toward))
    classes = pl.DataFrame(
        np.eye(len(CLASSES))[classes_of(labelled["label"].to_numpy(), lexicon.classes)], CLASSES, orient="row"
    )
    labels = classes.with_columns(copy_key=keys).group_by("copy_key").mean()
    if not _has_learned(lexicon, labelled["text"]):
        return Checked(labels, plan.scorer, is_substitute=False)

    # On its own training labels a lexicon makes too few mistakes. Any predictor will do that has not seen them.
    bundled = bundled_lexicon(lexicon.language) if lexicon.classes.is_sentiment else None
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


def _warn_if_not_random(gaps: Array, notes: list[str]) -> None:
    """`gaps` are the labelled posts' weighted predictors, less their groups' means."""
    if (np.abs(gaps.sum(0)) > UNLIKELY_Z * np.sqrt((gaps**2).sum(0))).any():
        notes.append("the checked posts score unlike the rest; unless they were drawn at random, the shares are wrong")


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
    cells: pl.DataFrame, groups: pl.DataFrame, labelled: pl.DataFrame, checked: Checked, copies: Sums, notes: list[str]
) -> tuple[list[Means], Array]:
    """Each class's shares, and each group's labels. `labelled` is from `once_each`, with clusters like the cells'."""
    labelled = in_groups(labelled, groups).join(checked.labels, on="copy_key").sort("group", "copy_key")
    texts, group = in_groups(copies.cells(), groups), labelled["group"].to_numpy()
    design = design_of(labelled, texts, len(groups), are_merged=copies.bits != ALL_BITS)
    predictors, truth = labelled.select(PREDICTORS).to_numpy(), labelled.select(CLASSES).to_numpy()
    slopes, inflation = _slopes(predictors, truth, group, design.weights)

    # A labelled post without a cluster is a cluster of its own, since it has a weight of its own.
    units = labelled.select(pl.coalesce("cluster", pl.struct("group", "copy_key").hash())).to_series()
    of_all, numbers = jackknife_of(cells, len(groups), units)
    places, rows = np.unique(np.stack([group, numbers]), axis=1, return_inverse=True)
    of_labelled = Jackknife(places[0], places[1], np.bincount(rows, design.weights), of_all.shape)
    labels = np.bincount(group, minlength=len(groups))
    means = np.transpose([of_all.by_group(cells[name].to_numpy()) / of_all.totals for name in PREDICTORS])
    _warn_if_not_random((predictors - means[group]).round() * design.weights[:, None], notes)

    def share(its_slopes: Array, its_truth: Array) -> Means:
        predicted = of_all.means(*combined(cells, dict(zip(PREDICTORS, its_slopes, strict=True))))
        errors = its_truth - predictors @ its_slopes
        rectifier = of_labelled.means(np.bincount(rows, design.weights * errors), np.zeros(places.shape[1]))
        residuals = errors - rectifier.values[group]
        # A labelled text's copies are known. An unlabelled one's all share one unknown error.
        known = np.bincount(group, (labelled["copies"].to_numpy() - 1) * residuals, len(groups)) / of_all.totals
        rectifier = rectifier._replace(
            values=np.where(labels >= FEWEST_LABELS, rectifier.values + known, np.nan),
            influence=rectifier.influence * np.sqrt(inflation),
            lone_variance=np.mean(residuals**2) * design.unseen_pairs / of_all.totals**2 + least_variance(labels),
        )
        return predicted.plus(rectifier)

    shares = list(map(share, slopes.T, truth.T))
    total = sum(each.values.clip(0) for each in shares)
    return [each._replace(values=each.values.clip(0) / total) for each in shares], labels
