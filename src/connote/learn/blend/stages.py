"""The stages that move blend's scores: by unlabelled posts, by emoticons, by a teacher, and by the user's labels."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from connote.corpus.corpus import Block, Corpus
from connote.learn.blend.draft import SCORES, Draft, entry_values
from connote.learn.blend.features import BlendFeatures
from connote.learn.blend.likelihood import training_posts
from connote.learn.blend.phrases import NEW_ENTRY_DEVIATION, PhraseFinder
from connote.learn.blend.regression import Fit, fit_values
from connote.learn.blend.score_prior import BAND_DEVIATION, Deviations, GaussianPrior, score_prior
from connote.learn.blend.shifter_search import learned_shifters
from connote.learn.blend.supervision import Supervision, by_emoticons, by_own_labels, by_teacher
from connote.learn.blend.unlabelled import unlabelled_moves
from connote.learn.by_score import BORDERLINE, probabilities_by_score
from connote.learn.labels.post_labels import Labels
from connote.learn.prior import Prior
from connote.lexicon.entries import completed
from connote.lexicon.matcher import Matcher
from connote.lexicon.scorer import Scorer
from connote.lexicon.shifter_kinds import VALUE_COLUMNS
from connote.runtime.kernels import Array
from connote.schema import ANY, IS_SHIFTER, label_of

ALREADY_POLAR = 1.0  # a phrase whose words give it this much in its direction only says them louder: "the worst"


@dataclass(frozen=True)
class _FittedDraft(Draft):
    """A draft with the fit that gave its values, from which another can go on."""

    entry_prior: GaussianPrior
    fit: Fit
    origin: str  # of the labels that it was fitted to


@dataclass(frozen=True)
class ScoreStages:
    corpus: Corpus
    prior: Prior
    features: BlendFeatures
    probabilities: Array | None  # the word classifier's, for each row of the features; without a seed there is none
    # An update moves few entries. What all entries share, and which phrases are missing, can't be told from those.
    is_update: bool = False

    @property
    def word_classes(self) -> Array:
        """The `probabilities`, or else those of a word that has no score yet."""
        if self.probabilities is None:
            return probabilities_by_score(np.zeros(len(self.features.words)))
        return self.probabilities

    def from_context(self, draft: Draft, labels: Labels) -> Draft:
        if labels.transfer is None or not self.prior.classes.is_sentiment:  # its seed has been spread already
            return draft
        moves = unlabelled_moves(draft, self.corpus, labels.transfer, self.features, self.prior.connotations)
        return replace(draft, values=draft.values + moves * draft.is_movable).after("context", draft.values)

    def from_emoticons(self, draft: Draft, labels: Labels) -> Draft:
        return self._fitted(draft, by_emoticons(labels))

    def from_teacher(self, draft: Draft, labels: Labels) -> Draft:
        def scores_of(posts: Block) -> Array:
            return posts.scored(Scorer(draft.table(), self.prior.language), self.corpus.vocabulary).totals["score"]

        return self._fitted(draft, by_teacher(labels, scores_of))

    def from_own_labels(self, draft: Draft, labels: Labels) -> Draft:
        """A draft that has most of them already keeps its phrases, which saves over half the time."""
        supervision = by_own_labels(labels)
        if supervision is None or not isinstance(draft, _FittedDraft) or draft.origin != supervision.name:
            return self._fitted(draft, supervision)
        fit = self._fit(draft.entries, draft.entry_prior, supervision, earlier=draft.fit)
        return replace(draft, values=fit.values, fit=fit)

    def _fit(
        self, entries: pl.DataFrame, entry_prior: GaussianPrior, supervision: Supervision, earlier: Fit | None = None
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
        posts = training_posts(supervision.sample, supervision.posts(), match, values)
        return fit_values(posts, entry_prior, with_bias=supervision.with_bias, earlier=earlier)

    def _fitted(self, draft: Draft, supervision: Supervision | None) -> Draft:
        """Fit, add the phrases that the errors point to, and fit again."""
        if supervision is None:
            return draft
        if not self.prior.has_seed:  # there is no start to stay near
            supervision = supervision._replace(step_share=1)
        draft = self._with_shifters(draft, supervision)
        entry_prior = score_prior(draft, self.features, self.probabilities)
        if self.is_update:
            fit = self._fit(draft.entries, entry_prior.without_shared_part(), supervision)
            return Draft(draft.entries, draft.values + supervision.step_share * (fit.values - draft.values))
        first = self._fit(draft.entries, entry_prior, supervision)

        new = self._new_entries(draft, supervision.sample.block, first)
        entries = pl.concat([draft.entries, new.entries], how="diagonal")
        band_deviation = 0 if supervision.is_one_sided else BAND_DEVIATION
        entry_prior = entry_prior.extended(new.values, Deviations(score=NEW_ENTRY_DEVIATION, band=band_deviation))
        fit = self._fit(entries, entry_prior, supervision, earlier=first)

        if supervision.step_share == 1:
            return _FittedDraft(entries, fit.values, entry_prior, fit, supervision.name)
        before = np.concatenate([draft.values, self._values_by_words(new.entries["word"], draft)])
        values = before + supervision.step_share * (fit.values - before)
        return Draft(entries, values).after(supervision.name, before)

    def _with_shifters(self, draft: Draft, supervision: Supervision) -> Draft:
        """Where the language brings none, the labels may show some."""
        if draft.entries.select((IS_SHIFTER & (pl.col("source") != "learned")).any()).item():
            return draft
        vocabulary = self.corpus.vocabulary
        is_open = vocabulary.is_among(draft.entries.filter(~IS_SHIFTER, source="learned")["word"])
        found = learned_shifters(supervision, vocabulary, is_open & self.prior.is_learnable(vocabulary))
        is_found = draft.entries["word"].is_in(found["word"].implode())
        blanks = found.with_columns(label=pl.lit("neutral"), negative=0.0, neutral=1.0, positive=0.0, start=0.0)
        return Draft(draft.entries.update(blanks, on="word"), np.where(is_found.to_numpy()[:, None], 0, draft.values))

    def _new_entries(self, draft: Draft, posts: Block, fit: Fit) -> Draft:
        """The entries to add after this fit, each starting from what its words give."""
        found = self._missing_entries(draft, posts, fit)
        values = self._values_by_words(found["word"], replace(draft, values=fit.values))
        says_more = values[:, SCORES] * found["direction"].to_numpy() < ALREADY_POLAR
        entries = found.drop("direction").with_columns(label=pl.lit("neutral"), start=values[:, SCORES])
        return Draft(completed(entries.filter(says_more), self.prior.language, "learned"), values[says_more])

    def _missing_entries(self, draft: Draft, posts: Block, fit: Fit) -> pl.DataFrame:
        vocabulary = self.corpus.vocabulary
        ids = vocabulary.ids_of(draft.entries["word"])
        is_plain_word = (ids >= 0) & (draft.entries["pos"] == ANY).to_numpy()
        moves = (fit.values - draft.values)[is_plain_word, SCORES]

        is_learnable = self.prior.is_learnable(vocabulary)
        finder = PhraseFinder(posts, vocabulary, draft.entries.filter(IS_SHIFTER), is_learnable)
        candidates = finder.candidates(fit.post_derivatives, np.bincount(ids[is_plain_word], moves, len(vocabulary)))
        return candidates.join(draft.entries, on=["word", "pos"], how="anti", maintain_order="left")

    def _values_by_words(self, texts: pl.Series, draft: Draft) -> Array:
        """What the draft gives for each new entry's text, which is where it starts."""
        if texts.is_empty():  # as it mostly is with few labels, where a scorer would take much of the time
            return np.empty((0, draft.values.shape[1]))
        language = self.prior.language
        totals = Scorer(draft.table(), language).score_tokens(language.tokenize(texts)).totals
        return entry_values(scores=totals["score"], widenings=totals["widening"])
