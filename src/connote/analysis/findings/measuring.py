"""Mean valence and the classes' shares, by group and period."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from connote.analysis.findings import checked as ppi
from connote.analysis.findings.checked import ENOUGH_LABELS, PREDICTORS, Checked
from connote.analysis.findings.estimates import (
    CHANCES,
    POST_SUMS,
    are_too_small,
    grouped,
    in_groups,
    in_units,
    jackknife_of,
    post_columns,
    shares_of,
    size_columns,
    valence_columns,
    valence_of,
    with_interval,
)
from connote.analysis.findings.examples import Examples, examples_among
from connote.analysis.findings.jackknife import Means, least_variance
from connote.analysis.findings.plan import Plan, look_alike, sorted_groups, typed
from connote.analysis.findings.stream import Account, Observed, settle_clusters, summaries
from connote.analysis.findings.sums import Sums, cells_of, moments
from connote.errors import ConnoteError
from connote.io.reader import Batch
from connote.io.sources import Source
from connote.lexicon.batches import target_cells, targets_in
from connote.lexicon.by_language import Pieces
from connote.lexicon.coverage import Coverage, why_unlabelled
from connote.lexicon.panel import totals_of
from connote.runtime.kernels import Array
from connote.schema import NO_CLASS


class Measured(NamedTuple):
    table: pl.DataFrame
    groups: list[str]  # the names of its first columns
    difference: pl.DataFrame | None
    compared: str | None  # the column whose two groups that is between
    pairs: list[tuple[int, int]]  # for each of its rows, the two rows of the table
    examples: pl.DataFrame | None  # with the `group`, which is a row of the table
    labels: int  # of a checked sample


class _Summary(NamedTuple):
    cells: pl.DataFrame
    examples: pl.DataFrame | None
    labelled: pl.DataFrame | None
    copies: pl.DataFrame | None


def _predictions(plan: Plan, checked: Checked, batch: Batch, totals: Array) -> dict[str, Array]:
    if checked.predictor is None:
        return dict.fromkeys(PREDICTORS, np.zeros(len(totals)))
    if checked.is_substitute:
        totals = totals_of(Pieces(checked.predictor, batch.posts["text"]), targets_in(batch, plan.toward))
    return {name: np.nan_to_num(in_units(totals[chance])) for name, chance in zip(PREDICTORS, CHANCES, strict=True)}


def _observe(plan: Plan, checked: Checked | None, first_source: str, batch: Batch) -> Observed:
    pieces = Pieces(plan.scorer, texts := batch.posts["text"])
    totals = totals_of(pieces, targets_in(batch, plan.toward))
    posts = plan.places(batch, pieces.languages()).with_columns(**post_columns(totals))
    if checked or plan.drop_duplicates:
        posts = posts.with_columns(copy_key=ppi.keys_for(texts, target_cells(batch.posts, plan.toward)))
    if checked:
        posts = posts.with_columns(**_predictions(plan, checked, batch, totals))
    coverage = Coverage.of(batch, pieces, totals["label"] == NO_CLASS, first_source)
    return Observed(texts, posts.filter(pl.col("class") != NO_CLASS), (), coverage)


def _summarise(plan: Plan, checked: Checked | None, observed: Observed) -> _Summary:
    posts, keys = observed.posts, plan.keys
    unmarked = posts.with_columns(start=0, end=0)
    return _Summary(
        cells=cells_of(posts, keys, *POST_SUMS, *(moments(*PREDICTORS) if checked else ())),
        examples=examples_among(unmarked, [*keys, "class"], observed.texts) if plan.with_examples else None,
        labelled=ppi.labelled_among(posts, keys, checked) if checked else None,
        copies=ppi.copy_cells(posts, keys) if checked else None,
    )


def _refuse_nothing_counted(plan: Plan, account: Account) -> None:
    if not account.counted:
        cause = f"names {plan.toward}" if plan.toward else "could be scored; see the columns that `score` reads"
        raise ConnoteError(f"none of the {account.tally.read:,} posts {cause}")


def _pairs(groups: pl.DataFrame) -> tuple[str, pl.DataFrame] | None:
    """A column with two groups, and a row for each two that differ only in it. A period comes last in the choice."""
    keys = [name for name in groups.columns if name != "group"]
    twofold = [key for key in keys if groups[key].drop_nulls().n_unique() == 2]
    if not twofold:
        return None
    key = min(twofold, key=lambda name: groups[name].dtype == pl.Date)
    others, names = [name for name in keys if name != key], groups[key].drop_nulls().unique()
    names = sorted_groups(names.to_frame(), [key])[key]
    first = groups.filter(pl.col(key) == names[0]).rename({key: "first", "group": "first_row"})
    second = groups.filter(pl.col(key) == names[1]).rename({key: "second", "group": "second_row"})
    if not others:
        return key, first.hstack(second)
    pairs = first.join(second, on=others, nulls_equal=True, maintain_order="left")
    return (key, pairs.select(*others, pl.exclude(others))) if len(pairs) else None


def _differences(
    pairs: pl.DataFrame, valence: Means, shares: dict[str, Means], sizes: Array, marks: pl.DataFrame
) -> pl.DataFrame:
    """The second group less the first."""
    first, second = pairs["first_row"].to_numpy(), pairs["second_row"].to_numpy()
    columns = valence_columns(valence.take(second).plus(valence.take(first), -1), ends=(-2, 2))
    for name, share in shares.items():
        share = share._replace(lone_variance=share.lone_variance + least_variance(sizes))
        difference = share.take(second).plus(share.take(first), -1)
        low, high = np.clip(difference.interval(), -1, 1)
        columns |= with_interval(name, difference.values, (low, high), f"{name}_")
    either = (marks[name].gather(first) | marks[name].gather(second) for name in marks.columns)
    return pairs.drop("first_row", "second_row").with_columns(**columns).with_columns(either).fill_nan(None)


def _shown_names(plan: Plan, taken: set[str]) -> dict[str, str]:
    names: dict[str, str] = {}
    for key, name in zip(plan.keys, plan.by, strict=True):
        while name in taken or name in names.values():
            name = f"input_{name}"
        names[key] = name
    return names


class _Gathered:
    def __init__(self, keys: list[str]) -> None:
        self.keys, self.sums, self.copies, self.examples = keys, Sums(keys), Sums(keys), Examples([*keys, "class"])
        self.labelled = pl.DataFrame()

    def add(self, summary: _Summary) -> None:
        self.sums.add(summary.cells)
        self.examples.add(summary.examples)
        if summary.labelled is not None and summary.copies is not None:
            self.labelled = ppi.once_each(pl.concat([self.labelled, summary.labelled], how="diagonal"), self.keys)
            self.copies.add(summary.copies)


def _tabulated(gathered: _Gathered, plan: Plan, checked: Checked | None, account: Account) -> Measured:
    groups, cells = grouped(settle_clusters(gathered.sums, plan.keys, plan, account), plan.keys)
    for alike in filter(None, (look_alike(groups[key]) for key in plan.keys)):
        account.notes.append(f"{alike[0]!r} and {alike[1]!r} count as two groups; if they are one, spell them alike")
    jackknife, found = jackknife_of(cells, len(groups))[0], 0
    classes, marks, more = plan.scorer.classes, pl.DataFrame({"too_small": are_too_small(jackknife)}), {}
    valence, shares, sizes = valence_of(cells, jackknife, classes), shares_of(cells, jackknife), jackknife.units

    if checked:
        found = ppi.check_found(gathered.labelled, checked, account.notes)
        more = {f"uncorrected_{name}": shares[k].values for k, name in classes.shown.items()}
        labelled = gathered.labelled.with_columns(cluster=gathered.sums.clusters)
        shares, more["checked"] = ppi.corrected_shares(cells, groups, labelled, checked, gathered.copies, account.notes)
        sizes = np.minimum(sizes, more["checked"])
        marks = marks.with_columns(too_few_checked=more["checked"] < ENOUGH_LABELS)

    columns: dict[str, Array | pl.Series] = {}
    columns |= size_columns(jackknife, is_clustered=bool(account.cluster), bits=gathered.sums.bits)
    columns |= valence_columns(valence, classes.valence_ends)
    shown = {name: shares[k] for k, name in classes.shown.items()}
    for name, share in shown.items():
        columns |= with_interval(name, share.values, share.share_interval(sizes), f"{name}_")
    examples = gathered.examples.table()
    examples = None if examples is None else in_groups(examples, groups)

    groups = groups.with_columns(typed(groups[key]) for key in plan.keys)
    table = groups.with_columns(**columns, **more).drop("group").hstack(marks).fill_nan(None)
    names = _shown_names(plan, {*table.columns, "first", "second"})
    compared, difference, rows = None, None, []
    if pairs := _pairs(groups):
        difference = _differences(pairs[1], valence, shown, sizes, marks)
        compared, difference = names[pairs[0]], difference.rename(names, strict=False)
        rows = pairs[1].select("first_row", "second_row").rows()
    return Measured(table.rename(names), list(names.values()), difference, compared, rows, examples, found)


def measure(plan: Plan, checked: Checked | None, sources: list[Source], account: Account, scheduler: Any) -> Measured:
    observe = partial(_observe, plan, checked, sources[0].name)
    gathered = _Gathered(plan.keys)
    for summary in summaries(observe, partial(_summarise, plan, checked), plan, sources, account, scheduler):
        gathered.add(summary)
    account.coverage.note(account.tally, why_unlabelled(plan.toward))
    _refuse_nothing_counted(plan, account)
    return _tabulated(gathered, plan, checked, account)
