"""The default method: word classes from all the evidence, and scores fitted to whatever labels the posts have."""

from functools import partial

import numpy as np
import polars as pl

from connote.labels.labelling import COLUMN, EMOTICONS, Labelled
from connote.lexicon.corrections import corrected
from connote.lexicon.matcher import Matcher
from connote.lexicon.rules import REPEATED
from connote.lexicon.scorer import Scorer
from connote.lexicon.table import GENERAL, IS_PHRASE, SCHEMA, SIGN, completed, holds_any, with_probabilities
from connote.methods import phrases, weights
from connote.methods.blend_evidence import evidence, joined_features
from connote.methods.materials import Learned, Materials
from connote.methods.reconcile import reconciled
from connote.methods.validation import stem_groups, word_quality
from connote.methods.weights import Prior
from connote.methods.word_classes import WordClassifier
from connote.methods.word_evidence import PAPER_VOCABULARY, WordEvidence
from connote.runtime import progress
from connote.runtime.kernels import Array
from connote.runtime.threads import together
from connote.store.corpus import Block
from connote.text.tags import ANY

OWN_TOKENS, EMOTICON_TOKENS = 6_000_000, 2_000_000
FEWEST_POSTS = 30  # of each sign, to learn from emoticons
REFIT_UNDER = 0.1  # when a smaller share is held out, fitting again on all posts gains nothing
SEED_SCALE = 0.8
COMPANY = 2.0
SPREAD, POLAR_SPREAD, VECTOR_SPREAD = 0.25, 0.35, 0.5
EMOTICON_POSTS, EMOTICON_SLOPE, EMOTICON_TRUST = 30_000, 0.5, 0.5


def classifier(
    materials: Materials, found: WordEvidence, features: Array, allowed: Array
) -> tuple[WordClassifier, Array]:
    """Trained on the `allowed` seed words of which anything is known. Also returns their rows."""
    classes, counts = found.training_classes(), found.words["count"].to_numpy()
    rows = np.flatnonzero(allowed & (classes >= 0) & ((counts > 0) | found.features.get("has_vector", True)))
    words, groups = found.words["word"].gather(rows), stem_groups(found.words["word"].gather(rows), materials.language)
    trust = np.where(counts[rows] >= materials.min_count(), 1, 0.2)
    model = WordClassifier(words, features[rows], classes[rows], groups, trust)
    if materials.settings.remove_outliers:
        trusted = model.held_out.argmax(1) == classes[rows]
        model = WordClassifier(words, features[rows], classes[rows], groups, trust, trusted)
    return model, rows


def _known(materials: Materials) -> pl.DataFrame:
    """The entries that exist before the posts are read: the seed's, under the bundled lexicon's, under corrections."""
    language, fixes = materials.language, materials.corrections
    known = completed(materials.seeds.with_columns(pl.col("score") * SEED_SCALE), language)
    if materials.bundled is not None:
        is_seed = pl.col("word").is_in(known["word"].implode()) & (pl.col("source") == "seed")
        bundled = materials.bundled.select(*SCHEMA).filter(~holds_any(materials.ignored))
        bundled = bundled.with_columns(source=pl.when(is_seed).then("source").otherwise(pl.lit("bundled")))
        known = pl.concat([bundled, known]).unique(["word", "pos"], keep="first", maintain_order=True)
    # A corrected word must not hide inside a phrase that was fitted before the correction.
    stale = IS_PHRASE & holds_any(fixes["word"].to_list()) & (pl.col("source") == "bundled")
    return corrected(known.filter(~stale).with_columns(pl.col("label").alias(GENERAL)), fixes, language)


def _entries(materials: Materials, known: pl.DataFrame, found: WordEvidence, guesses: Array) -> pl.DataFrame:
    """Known and new entries, each with its starting score and its `row` in the evidence."""
    words = found.words.with_row_index("row")
    new = with_probabilities(words, guesses).join(known.filter(pos=ANY), on="word", how="anti", maintain_order="left")
    new = new.filter(pl.col("count") > 0)
    lean = pl.col("positive") - pl.col("negative")
    new = new.with_columns(score=2 * lean.sign() * (lean.abs() - 0.3).clip(0))
    # A hashtag starts where its word stands.
    tagged = new["word"].str.strip_prefix("#").replace_strict(*known.filter(pos=ANY)["word", "score"], default=None)
    new = completed(new.with_columns(score=tagged.fill_null(new["score"])), materials.language, "learned")
    known = known.drop("count").join(words.drop("pos"), on="word", how="left", maintain_order="left")
    return pl.concat([new, known], how="diagonal").with_columns(start="score", count=pl.col("count").fill_null(0))


def _prior(entries: pl.DataFrame, found: WordEvidence, guesses: Array, start: Array) -> Prior:
    rows, is_word = entries["row"].fill_null(0).to_numpy(), entries["row"].is_not_null().to_numpy()
    polar = np.maximum(1 - guesses[rows, 1] * is_word - ~is_word, np.minimum(np.abs(start), 1))
    vectors = found.features.get("general", found.features["corpus"])[rows] * (0.3 + 0.7 * polar[:, None])
    of_words = [guesses[rows][:, ::2] * 0.3, found.features["company"][rows], vectors * VECTOR_SPREAD]
    sides = [np.maximum(start, 0) * 0.15, np.minimum(start, 0) * 0.15, (start - entries["start"].to_numpy()) * 0.5]
    features = np.column_stack([*sides, np.hstack(of_words) * is_word[:, None]]).astype(np.float32)
    spread = (SPREAD + POLAR_SPREAD * polar) * (entries["source"] != "corrected").to_numpy()
    return Prior(start, spread, features)


def _fitted(
    materials: Materials, entries: pl.DataFrame, prior: Prior, sample: Labelled, *, noisy: bool
) -> tuple[pl.DataFrame, Array]:
    """Fit the scores, add the phrases and tagged words that the errors point to, and fit again."""
    corpus, language = materials.corpus, materials.language
    slope = weights.slope_for(sample.block.posts["length"]) * (EMOTICON_SLOPE if noisy else 1)

    def fit(table: pl.DataFrame, belief: Prior) -> weights.Fit:
        matcher = Matcher(table["word"], table["pos"], language, table["count"].to_numpy())
        posts = weights.design(sample, matcher, corpus.vocabulary, EMOTICON_POSTS if noisy else None)
        return weights.fit(posts, belief, slope, with_bias=noisy)

    first = fit(entries, prior)
    fixed = corpus.vocabulary.words.is_in(materials.corrections["word"].implode()).to_numpy()
    added = phrases.candidates(sample, first, corpus, materials.learnable & ~fixed)
    added = added.join(
        pl.concat([entries["word", "pos"], materials.corrections["word", "pos"]]),
        on=["word", "pos"],
        how="anti",
        maintain_order="left",
    )
    if added.is_empty():
        return entries, first.scores
    by_words = Scorer(entries.with_columns(score=first.scores), language).score(added["word"])["score"]
    added = completed(added.with_columns(label=pl.lit("neutral"), start=by_words), language, "learned")
    entries = pl.concat([entries, added], how="diagonal")
    return entries, fit(entries, prior.extended(by_words.to_numpy(), np.full(len(added), phrases.PHRASE_SPREAD))).scores


def _counted(materials: Materials, table: pl.DataFrame) -> pl.DataFrame:
    """Count the posts in which each phrase and tagged word is matched."""
    special = table.select(IS_PHRASE | (pl.col("pos") != ANY)).to_series().to_numpy()
    corpus, size = materials.corpus, int(special.sum())
    matcher = Matcher(table["word"].filter(special), table["pos"].filter(special), materials.language)

    def count(block: Block) -> Array:
        matches = block.matches(matcher, corpus.vocabulary)
        return np.bincount(matches.entries[matches.rules & REPEATED == 0], minlength=size)

    counts = table["count"].to_numpy().copy()
    counts[special] = corpus.total(count)
    return table.with_columns(count=counts)


def _finished(entries: pl.DataFrame, scores: Array, materials: Materials) -> pl.DataFrame:
    table = reconciled(entries, scores)
    if materials.bundled is not None:
        table = table.with_columns(
            source=pl.when(pl.col("count") == 0, source="seed").then(pl.lit("bundled")).otherwise("source")
        )
    idle = (pl.col("count") == 0) & (pl.col("score") == 0) & ~IS_PHRASE & (pl.col("pos") == ANY) & (SIGN == 0)
    return table.filter(~(idle & (pl.col("source") == "bundled"))).select(*SCHEMA, GENERAL)


def learn(materials: Materials) -> Learned:
    labelling, known = materials.labelling, _known(materials)
    found = evidence(materials, known.filter(~IS_PHRASE)["word"], materials.held_out_share)
    progress.step("classifying words")
    features = joined_features(found)
    model, trained = classifier(materials, found, features, np.ones(len(features), bool))
    guesses = model.probabilities(found.words["word"], features)
    entries = _entries(materials, known, found, guesses)

    progress.step("fitting scores")
    rows, movable = (
        entries["row"].fill_null(0).to_numpy(),
        (entries["source"] != "corrected") & entries["row"].is_not_null(),
    )
    scores = entries["start"].to_numpy() + COMPANY * found.features["company"][rows, 0] * movable.to_numpy()
    if labelling.counts[EMOTICONS, ::2].min() >= FEWEST_POSTS:
        sample, prior = labelling.sample((EMOTICONS,), EMOTICON_TOKENS), _prior(entries, found, guesses, scores)
        entries, fitted = _fitted(materials, entries, prior, sample, noisy=True)
        scores = np.concatenate([scores, entries["start"].to_numpy()[len(scores) :]])
        scores += EMOTICON_TRUST * (fitted - scores)
    versions = [(entries, scores)]
    if np.count_nonzero(labelling.counts[COLUMN]) > 1:
        sample, prior = labelling.sample((COLUMN,), OWN_TOKENS), _prior(entries, found, guesses, scores)
        share = materials.held_out_share
        samples = [sample.take(np.flatnonzero(~sample.held_out(share)))] + [sample] * (share >= REFIT_UNDER)
        versions = together(*(partial(_fitted, materials, entries, prior, posts, noisy=False) for posts in samples))
    trial = reconciled(*versions[0]) if len(versions) > 1 else None
    entries, scores = versions[-1]
    table = _finished(_counted(materials, entries), scores, materials)

    measured = (found.classes[trained] >= 0) & (trained < min(PAPER_VOCABULARY, found.series.pmi.shape[1]))
    quality = {"words": word_quality(found.classes[trained][measured], model.held_out[measured])}
    return Learned(table, found.words, quality, found.series, features, trial=trial)
