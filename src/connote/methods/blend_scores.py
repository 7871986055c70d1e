"""Blend's scores, in three stages from the weakest labels to the user's own. Each starts from the one before."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from connote.labels.labelling import COLUMN, EMOTICONS, ORIGINS, Labelled
from connote.lexicon.matcher import Matcher
from connote.lexicon.rules import OFFSET, multipliers, plain_band
from connote.lexicon.scorer import UNITS, Scorer
from connote.lexicon.table import completed
from connote.methods import phrases, weights
from connote.methods.materials import Materials
from connote.methods.weights import Prior
from connote.methods.word_evidence import WordEvidence
from connote.runtime.kernels import Array, owners
from connote.runtime.threads import together
from connote.store.corpus import Block
from connote.text.tags import ANY

OWN_TOKENS, EMOTICON_TOKENS = 6_000_000, 1_500_000
FEWEST_POSTS = 30  # of each sign, to learn from emoticons
REFIT_OVER = 0.1  # when a smaller share is held out, fitting again on all posts gains nothing
# The prior's widths: of any score, more for a polar word's, of a band, and of the coefficients of word vectors.
SPREAD, POLAR_SPREAD, BAND_SPREAD, VECTOR_SPREAD = 0.25, 0.35, 0.3, 0.3
PLAINLY_POLAR = 1.0
COMPANY = 1.0
# Emoticons mark a writer's mood more than a post's: at most this many count, as weak labels, for part of a move.
EMOTICON_POSTS, EMOTICON_SLOPE, EMOTICON_TRUST = 30_000, 0.5, 0.7
BAND_TOKENS, FEWEST_FOR_BAND, LEAST_POLAR = 300_000, 2000, 0.6


@dataclass(frozen=True)
class Scores:
    materials: Materials
    found: WordEvidence
    guesses: Array  # the word classifier's, for each row of the evidence
    entries: pl.DataFrame
    values: Array  # each entry's score and band

    def _of_words(self, by_row: Array) -> Array:
        rows = self.entries["row"]
        return by_row[rows.fill_null(0).to_numpy()] * rows.is_not_null().to_numpy()[:, None]

    def _movable(self) -> Array:
        return (self.entries["source"] != "corrected").to_numpy()[:, None]

    def _prior(self) -> Prior:
        (scores, bands), features = self.values.T, self.found.features
        sides = self._of_words(self.guesses[:, ::2].astype(np.float32))
        polar = np.maximum(sides.sum(1), np.minimum(np.abs(scores), 1)).astype(np.float32)
        vectors = self._of_words(features.get("general", features["corpus"]))
        # Vectors can stand in for part of a starting score, so the entries without one need coefficients of their own.
        known = self._of_words(features["has_vector"][:, None]) if "has_vector" in features else np.ones((1, 1), bool)
        parts = np.stack([np.maximum(scores, 0), np.minimum(scores, 0)], 1)
        # Each feature, and the widths of its coefficients for the score and for the band.
        columns = [
            (parts * known, 0.15, 0.05),
            (parts * ~known, 0.05, 0.02),
            ((scores - self.entries["start"].to_numpy())[:, None], 0.5, 0),
            (bands[:, None], 0, 0.3),
            (np.ones((len(scores), 1)), 0, 0.02),
            (sides, 0.3, 0.1),
            (self._of_words(features["company"]), 1, 1),
            (vectors * (0.3 + 0.7 * polar[:, None]), VECTOR_SPREAD, VECTOR_SPREAD),
        ]
        scales = np.array([widths for values, *widths in columns for _ in range(values.shape[1])])
        spread = np.stack([SPREAD + POLAR_SPREAD * polar, np.full(len(polar), BAND_SPREAD)], 1) * self._movable()
        return Prior(self.values, spread, np.hstack([values for values, *_ in columns], dtype=np.float32), scales)

    def _matcher(self, entries: pl.DataFrame) -> Matcher:
        return Matcher(entries["word"], entries["pos"], self.materials.language, entries["count"].to_numpy())

    def _by_their_words(self, added: pl.DataFrame, matcher: Matcher, values: Array) -> Array:
        """What the rules give for each new entry's text, which is where it starts."""
        matches = matcher.match_tokens(self.materials.language.tokenize(added["word"]))
        scores, bands = values[matches.entries].T
        scores = scores * multipliers()[matches.rules, (scores < 0).astype(int)]
        return (
            np.stack([np.bincount(owners(matches.offsets), column, len(added)) for column in (scores, bands)], 1) * 1.0
        )

    def _fitted(self, sample: Labelled, prior: Prior, *, weak: bool) -> "Scores":
        """Fit, add the phrases and tagged words that the errors point to, and fit again."""
        materials, corpus = self.materials, self.materials.corpus
        slope = weights.slope_for(sample.block.posts["length"]) * (EMOTICON_SLOPE if weak else 1)

        def fit(matcher: Matcher, belief: Prior, earlier: weights.Fit | None = None) -> weights.Fit:
            posts = weights.design(sample, matcher, corpus.vocabulary, EMOTICON_POSTS if weak else None)
            return weights.fit(posts, belief, slope, with_bias=weak, earlier=earlier)

        first = fit(matcher := self._matcher(self.entries), prior)
        fixed = corpus.vocabulary.words.is_in(materials.corrections["word"].implode()).to_numpy()
        taken = pl.concat(table["word", "pos"] for table in (self.entries, materials.corrections))
        ids, moves = corpus.vocabulary.ids_of(self.entries["word"]), (first.values - prior.start)[:, 0]
        plain = (ids >= 0) & (self.entries["pos"] == ANY).to_numpy()
        moves = np.bincount(ids[plain], moves[plain], len(corpus.vocabulary))
        added = phrases.candidates(sample, first, moves, corpus, materials.learnable & ~fixed)
        added = added.join(taken, on=["word", "pos"], how="anti", maintain_order="left")
        starts = self._by_their_words(added, matcher, first.values)
        # "the worst" only says "worst" louder, and would clutter the lexicon.
        novel = starts[:, 0] * added["change"].to_numpy() < PLAINLY_POLAR
        added, starts = added.filter(novel).drop("change"), starts[novel]
        new = completed(added.with_columns(label=pl.lit("neutral"), start=starts[:, 0]), materials.language, "learned")
        entries = pl.concat([self.entries, new], how="diagonal")
        prior = prior.extended(starts, np.array([phrases.PHRASE_SPREAD, BAND_SPREAD]))
        values = fit(self._matcher(entries), prior, first).values
        if weak:
            before = np.concatenate([self.values, self._by_their_words(added, matcher, self.values)])
            values = before + EMOTICON_TRUST * (values - before)
        return replace(self, entries=entries, values=values)

    def with_company(self) -> "Scores":
        """A word leans as the rest of its unlabelled posts do."""
        lean = self._of_words(self.found.features["company"]) * [COMPANY, 0]
        return replace(self, values=self.values + lean * self._movable())

    def with_emoticons(self) -> "Scores":
        labelling = self.materials.labelling
        if labelling.counts[EMOTICONS, ::2].min() < FEWEST_POSTS:
            return self
        return self._fitted(labelling.sample((EMOTICONS,), EMOTICON_TOKENS), self._prior(), weak=True)

    def with_own_labels(self) -> list["Scores"]:
        """From all but the held-out posts and then, if that is worth it, from all."""
        labelling, share = self.materials.labelling, self.materials.held_out_share
        if not labelling.own_labels_teach:
            return [self]
        sample, prior = labelling.sample((COLUMN,), OWN_TOKENS), self._prior()
        samples = [sample.take(np.flatnonzero(~sample.held_out(share)))] + [sample] * (share >= REFIT_OVER)
        return together(*(partial(self._fitted, posts, prior, weak=False) for posts in samples))

    def _margins(self, posts: Block) -> tuple[Array, Array]:
        """For each post, the side that must reach the band, and what its entries add to the band."""
        table = self.entries.with_columns(score=self.values[:, 0], band=self.values[:, 1])
        totals = posts.totals(Scorer(table, self.materials.language), self.materials.corpus.vocabulary)
        sides = np.sort(np.abs(totals[:, 1:3]), axis=1) / UNITS
        return sides[:, 1] - OFFSET * sides[:, 0], totals[:, 4] / UNITS - plain_band(posts.posts["length"])

    def with_inherited_band(self, start: "Scores") -> "Scores":
        """With no neutral labels to fit it, the band comes from the starting lexicon, and the scores must suit it."""
        labelling = self.materials.labelling
        if labelling.own_labels_teach and weights.has_neutral(labelling.counts[COLUMN]):
            return self
        posts = labelling.sample(tuple(range(len(ORIGINS))), BAND_TOKENS).block
        plain, (sides, added), scale = plain_band(posts.posts["length"]), self._margins(posts), 1.0
        if labelling.own_labels_teach:  # a fit to two classes is free to shrink or swell
            old_sides, old_added = start._margins(posts)
            polar = np.clip(np.mean(old_sides >= plain + old_added), LEAST_POLAR, 0.97)
            scale = np.clip(1 / (np.quantile(sides / (plain + added), 1 - polar) + 1e-6), 0.5, 4)
        # Where nearly every post has words that mark a post as factual elsewhere, they mark nothing.
        kept = [k for k in np.linspace(1, 0, 11) if np.mean(scale * sides >= plain + k * added) >= LEAST_POLAR]
        share = max(kept, default=0) if labelling.corpus.size >= FEWEST_FOR_BAND else 1
        return replace(self, values=np.where(self._movable(), self.values * [scale, share], self.values))
