"""Everything that blend knows of a word before it looks at the seed's labels."""

import numpy as np
import polars as pl

from connote.evidence.series import FEATURES, orientation_series
from connote.evidence.vectors import corpus_vectors, general_vectors
from connote.labels.labelling import COLUMN, EMOTICONS, NONE, TRANSFER, Labelled
from connote.methods.materials import Materials
from connote.methods.word_evidence import WordEvidence
from connote.runtime import progress
from connote.runtime.kernels import Array, owners, positions_of
from connote.runtime.threads import together
from connote.text.tags import ANY

MOST_WORDS, SERIES_POINTS = 60_000, 48
VECTOR_TOKENS, COMPANY_TOKENS = 6_000_000, 12_000_000
COMPANY_DOUBT = 20  # posts of average mood that every word starts with
# How far each kind of evidence sets two words apart, where general vectors count 1.
WEIGHTS = {"corpus": 0.35, "orientation": 0.3, "tags": 0.2, "company": 0.2}


def _company(materials: Materials, rows: Array, size: int) -> Array:
    """How much more positive, and how much more polar, the model finds the rest of a word's posts than others."""
    labelling, totals = materials.labelling, np.zeros((3, size + 1))
    if labelling.teacher is None or not labelling.posts(TRANSFER):
        return np.zeros((size, 2), np.float32)
    teacher, share = labelling.teacher, COMPANY_TOKENS / labelling.tokens[TRANSFER]

    def sums(part: Labelled) -> Array:
        block = part.drawn((TRANSFER,), share).block
        held = block.presence(rows[block.ids], size)
        # Or a word's company would be that of the long posts it stands in.
        weights = np.minimum(1, 20 / block.posts["length"])[owners(held.offsets)]
        labels = teacher(block).without_each(held)
        return np.stack([np.bincount(held.items, weights * v, size + 1) for v in (1, labels, np.abs(labels))])

    totals += sum(labelling.map(sums))
    posts, sums_of = totals[0, :size], totals[1:, :size]
    usual = sums_of.sum(1, keepdims=True) / max(1, posts.sum())
    return ((sums_of - usual * posts) / (posts + COMPANY_DOUBT)).T.astype(np.float32)


def evidence(materials: Materials, others: pl.Series, held_out: float = 0.0) -> WordEvidence:
    """For the corpus's frequent words, and then for those of `others` that are not among them."""
    corpus, labelling = materials.corpus, materials.labelling
    labelling.check()
    progress.step("gathering evidence for each word")
    ids = materials.frequent_words(MOST_WORDS)
    rows = positions_of(ids, len(corpus.vocabulary))
    frequent = corpus.vocabulary.words.gather(ids)
    words = pl.concat([frequent, others.filter(~others.is_in(frequent.implode())).unique().sort()])
    table = pl.DataFrame({"word": words, "pos": ANY, "count": corpus.counts_of(words)})
    series, company, vectors = together(
        lambda: orientation_series(
            labelling,
            lambda block: rows[block.ids],
            len(ids),
            materials.settings.window,
            most_points=SERIES_POINTS,
            transferred=False,
            held_out=held_out,
        ),
        lambda: _company(materials, rows, len(ids)),
        lambda: corpus_vectors(
            labelling.sample((NONE, COLUMN, EMOTICONS, TRANSFER), VECTOR_TOKENS).block, ids, len(rows)
        ),
    )
    tags = (corpus.tag_counts[ids] / corpus.tag_counts[ids].sum(1, keepdims=True)).astype(np.float32)
    seen = dict(zip(("sgd", "pmi"), series.features(), strict=True), pos=tags, company=company, corpus=vectors)
    features = {name: np.pad(values, ((0, len(words) - len(ids)), (0, 0))) for name, values in seen.items()}
    if general := general_vectors(materials.language):
        features["general"], features["has_vector"] = general.of(words)
    return WordEvidence(table, materials.seed_classes(words), series, features)


def _standardised(values: Array, sure: Array) -> Array:
    """Centred and scaled on the words that are seen often, and drawn to zero for the others."""
    centred = values - np.average(values, 0, sure + 1e-9)
    spread = np.sqrt(np.average(centred**2, 0, sure + 1e-9)) + 1e-3
    return np.tanh(centred / spread / 3) * 3 * sure[:, None]


def joined_features(found: WordEvidence) -> Array:
    features, counts = found.features, found.words["count"].to_numpy()
    sure = counts / (counts + 10) * features["pos"].any(1)
    mean, last, spread = (FEATURES.index(name) for name in ("mean", "last.element", "sd"))
    orientation = np.hstack([features["sgd"][:, [mean, spread]], features["pmi"][:, [mean, last]]])
    parts = {
        "corpus": features["corpus"] * sure[:, None],
        "orientation": _standardised(orientation, sure) / 2,
        "tags": features["pos"] * np.sqrt(sure)[:, None],
        "company": _standardised(features["company"], sure),
    }
    scale = 1 if "general" in features else 2.5
    columns = [values * WEIGHTS[name] * scale for name, values in parts.items()] + [0.2 * sure[:, None]]
    return np.hstack([*columns, *([features["general"]] if "general" in features else [])], dtype=np.float32)
