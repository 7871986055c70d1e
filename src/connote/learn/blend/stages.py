"""The three stages that move blend's scores: by unlabelled posts, by emoticons, and by the user's labels."""

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from connote.corpus.corpus import Block, Corpus
from connote.learn.blend.draft import SCORES, Draft, entry_values
from connote.learn.blend.features import BlendFeatures
from connote.learn.blend.likelihood import training_posts
from connote.learn.blend.phrases import NEW_ENTRY_DEVIATION, PhraseFinder
from connote.learn.blend.reconcile import BORDERLINE
from connote.learn.blend.regression import Fit, fit_values
from connote.learn.blend.score_prior import BAND_DEVIATION, Deviations, GaussianPrior, score_prior
from connote.learn.features.context_sentiment import CONTEXT_LEAN
from connote.learn.labels.origins import Origin
from connote.learn.labels.post_labels import LabelledBlock, Labels
from connote.learn.prior import Prior
from connote.lexicon.entries import completed
from connote.lexicon.matcher import Matcher
from connote.lexicon.scorer import Scorer
from connote.lexicon.shifter_kinds import VALUE_COLUMNS
from connote.runtime.kernels import Array
from connote.schema import ANY, IS_SHIFTER, POLES, label_of

FEWEST_EMOTICON_POSTS = 30  # of each sign
ALREADY_POLAR = 1.0  # a phrase whose words give it this much in its direction only says them louder: "the worst"


class _Supervision(NamedTuple):
    """How one kind of label is learned from."""

    origin: Origin
    sample_tokens: int
    most_weight: float  # of all its posts together, so that mere numbers can't drown the prior
    sharpness: float  # see likelihood.py
    with_bias: bool  # whether the labels' overall mood is kept out of the scores
    step_share: float  # of the way to the fit; labels that measure something a little different shouldn't win outright


OWN_LABELS = _Supervision(Origin.COLUMN, 6_000_000, most_weight=np.inf, sharpness=1, with_bias=False, step_share=1)
# Emoticons mark a writer's mood more than a post's, and most of them are happy.
EMOTICONS = _Supervision(Origin.EMOTICONS, 1_500_000, most_weight=30_000, sharpness=0.5, with_bias=True, step_share=0.7)


@dataclass(frozen=True)
class _FittedDraft(Draft):
    """A draft with the fit that gave its values, from which another can go on."""

    entry_prior: GaussianPrior
    fit: Fit


@dataclass(frozen=True)
class ScoreStages:
    corpus: Corpus
    prior: Prior
    features: BlendFeatures
    probabilities: Array  # the word classifier's, for each row of the features

    def from_context(self, draft: Draft) -> Draft:
        """Add to each word's score the teacher's lean for the other words in its posts."""
        values = draft.values.copy()
        leans = draft.per_entry(self.features.context_sentiment)[:, CONTEXT_LEAN]
        values[:, SCORES] += leans * draft.is_movable[:, SCORES]
        return replace(draft, values=values)

    def from_emoticons(self, draft: Draft, labels: Labels) -> Draft:
        has_enough = labels.counts[Origin.EMOTICONS, POLES].min() >= FEWEST_EMOTICON_POSTS
        return self._fitted(draft, labels, EMOTICONS) if has_enough else draft

    def from_own_labels(self, draft: Draft, labels: Labels) -> Draft:
        return self._fitted(draft, labels, OWN_LABELS) if labels.column_has_both_signs else draft

    def from_more_labels(self, draft: Draft, labels: Labels) -> Draft:
        """Go on from `from_own_labels` with a few more of them. Its phrases stay, which saves over half the time."""
        if not isinstance(draft, _FittedDraft):
            return self.from_own_labels(draft, labels)
        sample = labels.sample([Origin.COLUMN], OWN_LABELS.sample_tokens)
        fit = self._fit(draft.entries, draft.entry_prior, sample, OWN_LABELS, earlier=draft.fit)
        return replace(draft, values=fit.values, fit=fit)

    def _fit(
        self,
        entries: pl.DataFrame,
        entry_prior: GaussianPrior,
        sample: LabelledBlock,
        supervision: _Supervision,
        earlier: Fit | None = None,
    ) -> Fit:
        # Shifters act on polar entries, and a neutral one whose score has grown will end up as one.
        scores = entry_prior.means[:, SCORES].copy()
        if earlier is not None:
            scores[: len(earlier.values)] = earlier.values[:, SCORES]
        has_grown = pl.Series(np.abs(scores) > BORDERLINE)
        label = pl.when(has_grown).then(label_of(pl.lit(pl.Series(scores)))).otherwise("label")
        matcher = Matcher(entries.with_columns(label=label), self.prior.language)
        values = entries.select(VALUE_COLUMNS).to_numpy()
        match = partial(Block.matches, matcher=matcher, vocabulary=self.corpus.vocabulary)
        posts = training_posts(
            sample, match, values, most_weight=supervision.most_weight, sharpness=supervision.sharpness
        )
        return fit_values(posts, entry_prior, with_bias=supervision.with_bias, earlier=earlier)

    def _fitted(self, draft: Draft, labels: Labels, supervision: _Supervision) -> Draft:
        """Fit, add the phrases that the errors point to, and fit again."""
        sample = labels.sample([supervision.origin], supervision.sample_tokens)
        entry_prior = score_prior(draft, self.features, self.probabilities)
        first = self._fit(draft.entries, entry_prior, sample, supervision)

        new = self._new_entries(draft, sample.block, first)
        entries = pl.concat([draft.entries, new.entries], how="diagonal")
        entry_prior = entry_prior.extended(new.values, Deviations(score=NEW_ENTRY_DEVIATION, band=BAND_DEVIATION))
        fit = self._fit(entries, entry_prior, sample, supervision, earlier=first)

        if supervision.step_share == 1:
            return _FittedDraft(entries, fit.values, entry_prior, fit)
        before = np.concatenate([draft.values, self._values_by_words(new.entries["word"], draft)])
        return Draft(entries, before + supervision.step_share * (fit.values - before))

    def _new_entries(self, draft: Draft, posts: Block, fit: Fit) -> Draft:
        """The entries to add after this fit, each starting from what its words give."""
        found = self._missing_entries(draft, posts, fit)
        values = self._values_by_words(found["word"], replace(draft, values=fit.values))
        says_more = values[:, SCORES] * found["direction"].to_numpy() < ALREADY_POLAR
        entries = found.drop("direction").with_columns(label=pl.lit("neutral"), start=values[:, SCORES])
        return Draft(completed(entries.filter(says_more), self.prior.language, "learned"), values[says_more])

    def _missing_entries(self, draft: Draft, posts: Block, fit: Fit) -> pl.DataFrame:
        vocabulary, corrections = self.corpus.vocabulary, self.prior.corrections
        ids = vocabulary.ids_of(draft.entries["word"])
        is_plain_word = (ids >= 0) & (draft.entries["pos"] == ANY).to_numpy()
        moves = (fit.values - draft.values)[is_plain_word, SCORES]

        is_learnable = self.prior.is_learnable(vocabulary) & ~vocabulary.is_among(corrections["word"])
        finder = PhraseFinder(posts, vocabulary, draft.entries.filter(IS_SHIFTER), is_learnable)
        candidates = finder.candidates(fit.post_derivatives, np.bincount(ids[is_plain_word], moves, len(vocabulary)))
        taken = pl.concat(table["word", "pos"] for table in (draft.entries, corrections))
        return candidates.join(taken, on=["word", "pos"], how="anti", maintain_order="left")

    def _values_by_words(self, texts: pl.Series, draft: Draft) -> Array:
        """What the draft gives for each new entry's text, which is where it starts."""
        language = self.prior.language
        totals = Scorer(draft.table(), language).score_tokens(language.tokenize(texts)).totals
        return entry_values(scores=totals["score"], widenings=totals["widening"])
