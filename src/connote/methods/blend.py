"""The default method: word classes from all the evidence, and scores fitted to whatever labels the posts have."""

import numpy as np

from connote.errors import ConnoteError
from connote.labels.labelling import COLUMN
from connote.lexicon.table import IS_PHRASE
from connote.methods.blend_entries import all_entries, known_entries, trimmed
from connote.methods.blend_evidence import evidence, joined_features
from connote.methods.blend_scores import Scores
from connote.methods.materials import Learned, Materials
from connote.methods.reconcile import reconciled
from connote.methods.validation import stem_groups, word_quality
from connote.methods.word_classes import WordClassifier
from connote.methods.word_evidence import PAPER_VOCABULARY, WordEvidence
from connote.runtime import progress
from connote.runtime.kernels import Array


def classifier(
    materials: Materials, found: WordEvidence, features: Array, allowed: Array
) -> tuple[WordClassifier, Array]:
    """Trained on the `allowed` seed words of which anything is known. Also returns their rows."""
    classes, counts = found.training_classes(), found.words["count"].to_numpy()
    rows = np.flatnonzero(allowed & (classes >= 0) & ((counts > 0) | found.features.get("has_vector", True)))
    if not ((classes[rows] == 0).any() and (classes[rows] == 2).any()):
        raise ConnoteError(
            "the posts need both positive and negative words of the seed; add posts, or words to --seeds"
        )
    words = found.words["word"].gather(rows)
    groups = stem_groups(words, materials.language)
    trust = np.where(counts[rows] >= materials.min_count(), 1, 0.2)
    model = WordClassifier(words, features[rows], classes[rows], groups, trust)
    if materials.settings.remove_outliers:
        trusted = model.held_out.argmax(1) == classes[rows]
        model = WordClassifier(words, features[rows], classes[rows], groups, trust, trusted)
    return model, rows


def learn(materials: Materials) -> Learned:
    known = known_entries(materials)
    found = evidence(materials, known.filter(~IS_PHRASE)["word"], materials.held_out_share)

    progress.step("classifying words")
    features = joined_features(found)
    model, trained = classifier(materials, found, features, np.ones(len(features), bool))
    guesses = model.probabilities(found.words["word"], features)
    measured = (found.classes[trained] >= 0) & (trained < min(PAPER_VOCABULARY, found.series.pmi.shape[1]))
    quality = {"words": word_quality(found.classes[trained][measured], model.held_out[measured])}

    notes = []
    if materials.labelling.posts(COLUMN) and not materials.labelling.own_labels_teach:
        notes.append("the scores were not fitted to your labels, which need both positive and negative posts")

    progress.step("fitting scores")
    entries = all_entries(materials, known, found, guesses)
    scores = Scores(materials, found, guesses, entries, entries.select("score", "band").to_numpy())
    *trial, final = (
        fit.with_inherited_band(scores) for fit in scores.with_company().with_emoticons().with_own_labels()
    )
    table = trimmed(materials, reconciled(materials.counted(final.entries), final.values))
    tried = reconciled(trial[0].entries, trial[0].values) if trial else None
    return Learned(table, found.words, quality, found.series, features, trial=tried, notes=notes)
