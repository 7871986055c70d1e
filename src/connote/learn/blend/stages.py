"""The three stages that move blend's scores: by unlabelled posts, by emoticons, and by the user's labels."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from connote.corpus.corpus import Block, Corpus
from connote.learn.blend.draft import SCORES, Draft
from connote.learn.blend.features import BlendFeatures
from connote.learn.blend.likelihood import slope_for, training_posts
from connote.learn.blend.phrases import NEW_ENTRY_DEVIATION, PhraseFinder
from connote.learn.blend.regression import Fit, fit_values
from connote.learn.blend.score_prior import BAND_DEVIATION, Deviations, GaussianPrior, score_prior
from connote.learn.features.context_sentiment import LEAN
from connote.learn.labels.origins import Origin
from connote.learn.labels.post_labels import Labels
from connote.learn.prior import Prior
from connote.lexicon.entries import completed
from connote.lexicon.matcher import Matcher
from connote.lexicon.scorer import Scorer
from connote.runtime.kernels import Array
from connote.schema import ANY, POLES

FEWEST_EMOTICON_POSTS = 30  # of each sign
ALREADY_POLAR = 1.0  # a phrase whose words give it this much in its direction only says them louder: "the worst"


class _Supervision(NamedTuple):
    """How far one kind of label is believed."""

    origin: Origin
    sample_tokens: int
    most_weight: float  # of all its posts together
    sharpness: float  # as a share of the usual
    with_bias: bool
    trust: float  # the share of the way that the scores go towards the fit


OWN_LABELS = _Supervision(Origin.COLUMN, 6_000_000, most_weight=np.inf, sharpness=1, with_bias=False, trust=1)
# Emoticons mark a writer's mood more than a post's, and most of them are happy.
EMOTICONS = _Supervision(Origin.EMOTICONS, 1_500_000, most_weight=30_000, sharpness=0.5, with_bias=True, trust=0.7)


@dataclass(frozen=True)
class ScoreStages:
    corpus: Corpus
    prior: Prior
    features: BlendFeatures
    probabilities: Array  # the word classifier's, for each row of the features

    def from_context(self, draft: Draft) -> Draft:
        """A word leans as the rest of its unlabelled posts do."""
        values = draft.values.copy()
        values[:, SCORES] += (draft.by_entry(self.features.context_sentiment) * draft.is_movable)[:, LEAN]
        return replace(draft, values=values)

    def from_emoticons(self, draft: Draft, labels: Labels) -> Draft:
        has_enough = labels.counts[Origin.EMOTICONS, POLES].min() >= FEWEST_EMOTICON_POSTS
        return self._fitted(draft, labels, EMOTICONS) if has_enough else draft

    def from_own_labels(self, draft: Draft, labels: Labels) -> Draft:
        return self._fitted(draft, labels, OWN_LABELS) if labels.column_has_both_signs else draft

    def _fitted(self, draft: Draft, labels: Labels, supervision: _Supervision) -> Draft:
        """Fit, add the phrases and tagged words that the errors point to, and fit again."""
        language, rules = self.prior.language, self.prior.rules
        sample = labels.sample([supervision.origin], supervision.sample_tokens)
        slope = slope_for(sample.block.lengths, rules.band) * supervision.sharpness

        def fit(entries: pl.DataFrame, expected: GaussianPrior, earlier: Fit | None = None) -> Fit:
            matches = sample.block.matches(Matcher(entries, language, rules), self.corpus.vocabulary)
            posts = training_posts(sample, matches, rules.band, supervision.most_weight)
            return fit_values(posts, expected, rules, slope, with_bias=supervision.with_bias, earlier=earlier)

        expected = score_prior(draft, self.features, self.probabilities)
        first = fit(draft.entries, expected)

        added = self._missing_entries(draft, sample.block, first)
        starts = self._values_by_words(added["word"], replace(draft, values=first.values))
        says_more = starts[:, SCORES] * added["direction"].to_numpy() < ALREADY_POLAR
        added, starts = added.filter(says_more).drop("direction"), starts[says_more]
        new = completed(added.with_columns(label=pl.lit("neutral"), start=starts[:, SCORES]), language, "learned")
        entries = pl.concat([draft.entries, new], how="diagonal")

        expected = expected.extended(starts, Deviations(score=NEW_ENTRY_DEVIATION, band=BAND_DEVIATION))
        values = fit(entries, expected, earlier=first).values
        if supervision.trust < 1:
            before = np.concatenate([draft.values, self._values_by_words(added["word"], draft)])
            values = before + supervision.trust * (values - before)
        return Draft(entries, values)

    def _missing_entries(self, draft: Draft, posts: Block, fit: Fit) -> pl.DataFrame:
        vocabulary, corrections = self.corpus.vocabulary, self.prior.corrections
        ids = vocabulary.ids_of(draft.entries["word"])
        is_plain_word = (ids >= 0) & (draft.entries["pos"] == ANY).to_numpy()
        moves = (fit.values - draft.values)[is_plain_word, SCORES]

        is_learnable = self.prior.is_learnable(vocabulary) & ~vocabulary.is_among(corrections["word"])
        finder = PhraseFinder(posts, self.corpus, self.prior.rules.shifters, is_learnable)
        candidates = finder.candidates(fit.post_residuals, np.bincount(ids[is_plain_word], moves, len(vocabulary)))
        taken = pl.concat(table["word", "pos"] for table in (draft.entries, corrections))
        return candidates.join(taken, on=["word", "pos"], how="anti", maintain_order="left")

    def _values_by_words(self, texts: pl.Series, draft: Draft) -> Array:
        """What the draft gives for each new entry's text, which is where it starts."""
        language = self.prior.language
        totals = Scorer(draft.table(), language, self.prior.rules).score_tokens(language.tokenize(texts)).totals
        return np.stack([totals["score"], totals["widening"]], 1)
