"""What a method knows of each entry: its series, its edges and the words most like it."""

from functools import partial
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from connote.corpus.corpus import Corpus
from connote.learn.features.context_vectors import context_vectors
from connote.learn.features.pretrained_vectors import PretrainedVectors, unit_rows
from connote.learn.features.series import Series
from connote.learn.model import WORD_COLUMNS, Diagnostics
from connote.runtime.kernels import Array
from connote.runtime.threads import parallel
from connote.schema import IS_PHRASE

SERIES_POINTS, SERIES_WORDS = 24, 10_000
SERIES_STEP = 0.02  # values are whole numbers of these
SIMILAR = 6  # words for each entry
SIMILAR_FOR, SIMILAR_AMONG = 12_000, 6000  # the commonest entries
ROWS_AT_ONCE = 512
EDGES = 10  # for each word


def entry_rows(words: pl.DataFrame, table: pl.DataFrame) -> Array:
    """The lexicon's row for each word (and tag) that a method has evidence of, or -1."""
    rows = table.select("word", "pos").with_row_index("entry")
    exact = words.join(rows, on=["word", "pos"], how="left", maintain_order="left")["entry"]
    by_word = words.join(rows.unique("word", keep="first"), on="word", how="left", maintain_order="left")["entry"]
    return exact.fill_null(by_word).cast(pl.Int64).fill_null(-1).to_numpy()


def _series(series: Series | None, entries: Array) -> dict[int, list[list[int]]]:
    if series is None or series.points < 2:
        return {}
    points = np.unique(np.linspace(0, series.points - 1, SERIES_POINTS).round().astype(int))
    both = np.stack([values[points, :SERIES_WORDS].T for values in (series.pmi, series.sgd)], 1)
    steps = np.diff(np.round(both / SERIES_STEP).astype(int), prepend=0)  # small numbers compress well
    # Reversed, so that of a word's tags the commonest has the last say.
    pairs = reversed(list(zip(entries.tolist(), steps.tolist(), strict=False)))
    return {entry: of_word for entry, of_word in pairs if entry >= 0}


def _unit_vectors(diagnostics: Diagnostics, rows: Array, corpus: Corpus, pretrained: PretrainedVectors | None) -> Array:
    """The best that there are for these rows of the method's words."""
    words = diagnostics.words["word"].gather(rows)
    if diagnostics.features is not None:
        return unit_rows(diagnostics.features[rows])
    if pretrained is not None:
        return pretrained.embed(words).vectors
    return context_vectors(corpus, corpus.vocabulary.ids_of(words))


def _nearest(vectors: Array, start: int) -> Array:
    """For ROWS_AT_ONCE rows from `start`: the other rows that are most like each, best first."""
    similarities = vectors[start : start + ROWS_AT_ONCE] @ vectors[:SIMILAR_AMONG].T
    np.fill_diagonal(similarities[:, start:], -np.inf)
    nearest = []
    for _ in range(min(SIMILAR, len(vectors) - 1)):  # a few passes are quicker than a partial sort
        nearest.append(similarities.argmax(1))
        similarities[np.arange(len(similarities)), nearest[-1]] = -np.inf
    return np.stack(nearest, 1)


def _similar(
    diagnostics: Diagnostics, corpus: Corpus, pretrained: PretrainedVectors | None, entries: Array
) -> dict[int, list[int]]:
    seen = np.flatnonzero((entries >= 0) & (diagnostics.words["count"] > 0).to_numpy())
    _, first_of_entry = np.unique(entries[seen], return_index=True)
    rows = np.sort(seen[first_of_entry])[:SIMILAR_FOR]
    vectors = _unit_vectors(diagnostics, rows, corpus, pretrained)
    has_vector = vectors.any(1)  # a word without one is no nearer to one word than to another
    entries, vectors = entries[rows[has_vector]], vectors[has_vector]
    if len(entries) < 2:
        return {}
    nearest = np.concatenate(list(parallel(partial(_nearest, vectors), range(0, len(vectors), ROWS_AT_ONCE))))
    return dict(zip(entries.tolist(), entries[nearest].tolist(), strict=True))


def strongest_edges(graph: csr_array, word: int) -> list[tuple[int, float]]:
    """Each one's other word and weight."""
    span = slice(graph.indptr[word], graph.indptr[word + 1])
    best = np.argsort(-np.abs(graph.data[span]), kind="stable")[:EDGES]
    return list(zip(graph.indices[span][best].tolist(), graph.data[span][best].round(3).tolist(), strict=True))


def _edges(graph: csr_array | None, entries: list[int]) -> dict[int, list[tuple[int, float]]]:
    if graph is None:
        return {}
    return {
        entry: [(entries[other], weight) for other, weight in strongest_edges(graph, word) if entries[other] >= 0]
        for word, entry in enumerate(entries)
        if entry >= 0
    }


def details_of(
    table: pl.DataFrame, diagnostics: Diagnostics, corpus: Corpus, pretrained: PretrainedVectors | None
) -> dict[str, Any]:
    """By entry. Without a method's diagnostics, there are only similar words."""
    if diagnostics.words.is_empty():
        words = table.filter(~IS_PHRASE).sort("count", descending=True, maintain_order=True)
        diagnostics = Diagnostics(words=words.select(*WORD_COLUMNS))
    entries = entry_rows(diagnostics.words, table)
    return {
        "series": _series(diagnostics.series, entries),
        "seriesStep": SERIES_STEP,
        "similar": _similar(diagnostics, corpus, pretrained, entries),
        "edges": _edges(diagnostics.graph, entries.tolist()),
    }
