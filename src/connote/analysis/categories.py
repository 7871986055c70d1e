"""One-sided lexicons and sets of them, on posts that are labelled with their categories."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from connote.analysis.posts import INTERVAL, bootstrap
from connote.corpus.near_duplicates import groups_of
from connote.corpus.overlap import share_of_texts
from connote.errors import ConnoteError
from connote.io.columns import Request
from connote.io.reader import read_posts
from connote.io.rows import plain
from connote.io.sources import Source
from connote.io.tally import Tally
from connote.lexicon.lexicon import Lexicon
from connote.lexicon.sets import LexiconSet, members_of
from connote.metrics import auc, precision_recall
from connote.poles import Classes, plain_name
from connote.runtime.kernels import Array
from connote.settings import Reading

CATEGORY_METRICS = ("auc", "f1", "precision", "recall")
ByCategory = dict[str, Lexicon]
Labels = dict[str, Array]  # by category; above 0 where a post has it, and NaN where that is unknown


def _one_sided(loaded: Lexicon | LexiconSet, name: str) -> ByCategory:
    members = members_of(loaded, name).values()
    found = {plain_name(each.classes.positive): each for each in members if each.classes.is_one_sided}
    if not found:
        raise ConnoteError(f"{name} has two poles, and the others have categories; evaluate them apart")
    return found


def _read_labels(sources: list[Source], names: list[str], reading: Reading, tally: Tally) -> tuple[pl.Series, Labels]:
    """The texts, and each category's labels."""
    if len(names) > 1 and not all(source.can_be_reread for source in sources):
        raise ConnoteError("to evaluate a set, the posts must be in a file or a table")

    def read(name: str, reading: Reading, tally: Tally) -> pl.DataFrame:
        return read_posts(sources, Request(reading, labels=True, classes=Classes.named(name)), tally)

    if reading.label_column:  # which may be one category's own
        names = [name for name in names if plain(name) == plain(reading.label_column)] or names
    first = read(names[0], reading, tally)
    labels = {names[0]: first["label"]}
    for name in names[1:]:
        labels[name] = read(name, reading, its_tally := Tally())["label"]
        tally.used("label", *its_tally.read_as.get("label", ()))
    # A column that names the categories is found by a sample of its cells, which a rare one may miss.
    used = tally.read_as.get("label", [])
    if len(used) == 1 and not any(plain(used[0]).endswith(plain(name)) for name in names):
        for name in (name for name in names if not labels[name].count()):
            labels[name] = read(name, replace(reading, label_column=used[0]), Tally())["label"]
    present = [column for column in labels.values() if (column > 0).any()]
    if reading.label_column and present[1:] and all(column.equals(present[0]) for column in present):
        raise ConnoteError(
            f"the column {reading.label_column!r} doesn't say which category; choose one, as in SET:{names[0]}"
        )
    tally.read_as.pop("possible label", None)
    return first["text"], {name: column.to_numpy() for name, column in labels.items()}


def _metrics(labels: Array, probabilities: Array) -> list[float]:
    """The CATEGORY_METRICS, over the posts that have a label."""
    is_labelled = ~np.isnan(labels)
    truth, probabilities = labels[is_labelled] > 0, probabilities[is_labelled]
    counted = precision_recall(truth, probabilities > 0.5)
    return [auc(truth, probabilities), counted["f"], counted["precision"], counted["recall"]]


def _described(name: str, value: float, resampled: Array) -> dict[str, Any]:
    return {name: float(value), f"{name}_interval": np.nanquantile(resampled, INTERVAL).tolist()}


def _figures(lexicons: ByCategory, texts: pl.Series, labels: Labels, groups: Array) -> dict[str, Any]:
    scores = LexiconSet(lexicons).panel.results(texts, None).frame.fill_null(0)
    pairs = [(labels[name], column.to_numpy()) for name, column in zip(lexicons, scores, strict=True)]
    values = np.array([_metrics(*pair) for pair in pairs])
    resampled = np.array([[_metrics(truth[rows], found[rows]) for truth, found in pairs] for rows in bootstrap(groups)])

    by_category: dict[str, dict[str, Any]] = {name: {} for name in lexicons}
    for row, name in enumerate(lexicons):
        for column, metric in enumerate(CATEGORY_METRICS):
            by_category[name] |= _described(metric, values[row, column], resampled[:, row, column])
    aucs = np.where(np.isnan(resampled[:, :, 0]), values[:, 0], resampled[:, :, 0])  # a resample may lack a category
    means = _described("auc", values[:, 0].mean(), aucs.mean(1))
    return means | _described("macro_f1", values[:, 1].mean(), resampled[:, :, 1].mean(1)) | {"categories": by_category}


def _caveats(name: str, lexicons: ByCategory, texts: pl.Series, categories: list[str]) -> Iterator[str]:
    if lacking := [category for category in categories if category not in lexicons]:
        yield f"{name} lacks {', '.join(lacking)}, so its means are over other categories than the rest's"
    first = next(iter(lexicons.values()))
    if share := share_of_texts(first.card.get("post_hashes", []), texts, first.scorer.language):
        yield f"{name} was built from about {share:.0%} of these posts, so its figures are no test"


def evaluate_categories(
    sources: list[Source], loaded: Mapping[str, Lexicon | LexiconSet], reading: Reading
) -> dict[str, Any]:
    """A category counts if some posts have it and some lack it, by a column of its name or one that names it."""
    members, tally = {name: _one_sided(each, name) for name, each in loaded.items()}, Tally()
    names = list(dict.fromkeys(category for each in members.values() for category in each))
    texts, labels = _read_labels(sources, names, reading, tally)
    tally.warn_of_damage()
    labels = {name: column for name, column in labels.items() if (column > 0).any() and (column <= 0).any()}

    figures, notes = {}, list[str]()
    language = next(iter(next(iter(members.values())).values())).scorer.language
    groups = groups_of(language.words_in(texts))
    for name, lexicons in members.items():
        if not (judged := {category: each for category, each in lexicons.items() if category in labels}):
            raise ConnoteError(
                f"the posts have no labels for {name}, whose categories are {', '.join(list(lexicons)[:12])}; give "
                "each a column of 0 and 1 under its name, or name them in one column"
            )
        figures[name] = _figures(judged, texts, labels, groups)
        notes += _caveats(name, judged, texts, list(labels))
    return {
        "posts": len(texts),
        "categories": {name: int((column > 0).sum()) for name, column in labels.items()},
        "read_as": tally.read_as,
        "lexicons": figures,
        "notes": notes,
    }
