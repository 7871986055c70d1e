"""What the page shows of each entry, packed small."""

import base64
import gzip
import json
from typing import Any

import numpy as np
import polars as pl

from connote.corpus.labels import CLASSES
from connote.evidence.vectors import corpus_vectors, general_vectors, unit
from connote.labels.labelling import ORIGINS
from connote.lexicon.lexicon import Lexicon
from connote.lexicon.table import GENERAL
from connote.methods.materials import Learned, Materials
from connote.report.examples import find_examples
from connote.runtime.kernels import Array
from connote.runtime.threads import parallel
from connote.store.ingest import Intake

SERIES_POINTS, SERIES_WORDS, SERIES_STEP = 24, 20_000, 0.02
SIMILAR, SIMILAR_WORDS, SIMILAR_AMONG = 6, 20_000, 8000


def entries_of(subjects: pl.DataFrame, table: pl.DataFrame) -> Array:
    """The lexicon's row for each word (and tag) that a method has evidence of, or -1."""
    rows = table.select("word", "pos").with_row_index("entry")
    exact = subjects.join(rows, on=["word", "pos"], how="left", maintain_order="left")["entry"]
    by_word = subjects.join(rows.unique("word", keep="first"), on="word", how="left", maintain_order="left")["entry"]
    return exact.fill_null(by_word).cast(pl.Int64).fill_null(-1).to_numpy()


def _series(learned: Learned, entries: Array) -> dict[int, list[list[int]]]:
    if learned.series is None or len(learned.series.pmi) < 2:
        return {}
    points = np.unique(np.linspace(0, len(learned.series.pmi) - 1, SERIES_POINTS).round().astype(int))
    both = np.stack([values[points, :SERIES_WORDS].T for values in (learned.series.pmi, learned.series.sgd)], 1)
    steps = np.diff(np.round(both / SERIES_STEP).astype(int), prepend=0)  # small numbers compress well
    # Reversed, so that of a word's tags the commonest has the last say.
    return dict(reversed([pair for pair in zip(entries.tolist(), steps.tolist(), strict=False) if pair[0] >= 0]))


def _similar(learned: Learned, materials: Materials, subjects: pl.DataFrame, entries: Array) -> dict[int, list[int]]:
    seen = np.flatnonzero((entries >= 0) & (subjects["count"] > 0).to_numpy())
    rows = np.sort(seen[np.unique(entries[seen], return_index=True)[1]])[:SIMILAR_WORDS]
    words, corpus = subjects["word"].gather(rows), materials.corpus
    if learned.vectors is not None:
        vectors = unit(learned.vectors[rows])
    elif general := general_vectors(materials.language):
        vectors = general.of(words)[0]
    else:
        sample = materials.labelling.sample(tuple(range(len(ORIGINS))), 3_000_000).block
        vectors = corpus_vectors(sample, corpus.vocabulary.ids_of(words), len(corpus.vocabulary))

    known = vectors.any(1)  # a word without a vector is no nearer to one word than to another
    rows, vectors = rows[known], vectors[known]

    def nearest(start: int) -> Array:
        likeness = vectors[start : start + 512] @ vectors[:SIMILAR_AMONG].T
        own, found = np.arange(len(likeness)), []
        likeness[own[own + start < likeness.shape[1]], own[own + start < likeness.shape[1]] + start] = -2
        for _ in range(min(SIMILAR, len(rows) - 1)):
            found.append(likeness.argmax(1))
            likeness[own, found[-1]] = -2
        return np.stack(found, 1)

    if len(rows) < 2:
        return {}
    neighbours = entries[rows][np.concatenate(list(parallel(nearest, range(0, len(rows), 512))))]
    return dict(zip(entries[rows].tolist(), neighbours.tolist(), strict=True))


def strongest_edges(graph: Any, word: int, count: int) -> list[tuple[int, float]]:
    span = slice(graph.indptr[word], graph.indptr[word + 1])
    best = np.argsort(-np.abs(graph.data[span]), kind="stable")[:count]
    return list(zip(graph.indices[span][best].tolist(), graph.data[span][best].round(3).tolist(), strict=True))


def _edges(graph: Any, entries: Array) -> dict[int, list[tuple[int, float]]]:
    if graph is None:
        return {}
    numbers = entries.tolist()
    edges = {entry: strongest_edges(graph, word, 10) for word, entry in enumerate(numbers) if entry >= 0}
    return {entry: [(numbers[k], w) for k, w in listed if numbers[k] >= 0] for entry, listed in edges.items()}


def payload(lexicon: Lexicon, learned: Learned, materials: Materials, intake: Intake) -> str:
    """JSON, gzipped and in base 64, which also keeps every post's text away from the HTML parser."""
    table, subjects = lexicon.table, learned.subjects
    entries = entries_of(subjects, table)
    counts = table["count"].to_numpy()
    priority = np.argsort(-np.log1p(counts) * (0.2 + table["score"].abs().to_numpy()), kind="stable")
    columns = table.select("word", "pos", "label", "score", "band", "count", "source", *CLASSES).to_dict(
        as_series=False
    )
    data = {
        "columns": columns | {"general": table[GENERAL].to_list() if GENERAL in table.columns else []},
        "series": _series(learned, entries),
        "seriesStep": SERIES_STEP,
        "similar": _similar(learned, materials, subjects, entries),
        "edges": _edges(learned.graph, entries),
        "examples": find_examples(intake, lexicon.scorer, priority[: np.count_nonzero(counts)]),
        "corrections": materials.corrections.with_columns(pl.col("label").fill_null("remove")).to_dicts(),
    }
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), 4, mtime=0)).decode()
