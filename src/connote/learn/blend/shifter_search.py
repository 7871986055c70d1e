"""Find a language's shifters in labelled posts, where it comes with none.

A word shifts if the scores of the words beside it count for less, or for more, than they do elsewhere. Those scores
come from other posts than the one at hand: a fit to all of them would have explained each negation away.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from connote.corpus.corpus import FOLDING, Block
from connote.corpus.vocabulary import Vocabulary
from connote.learn.blend.draft import SCORES, entry_values
from connote.learn.blend.likelihood import TERM, Likelihood, TrainingPosts
from connote.learn.blend.regression import fit_values
from connote.learn.blend.score_prior import BAND_DEVIATION, GaussianPrior
from connote.learn.blend.supervision import Supervision
from connote.lexicon.shifter_kinds import KINDS
from connote.runtime.kernels import Array
from connote.runtime.runs import offsets_of, owners
from connote.schema import SHIFTER_COLUMNS
from connote.text import tokenizer as tok

MOST_TOKENS, FOLDS = 600_000, 5
MOST_SHIFTERS, FEWEST_USES = 16, 12
WORD_DEVIATION, MULTIPLIER_DEVIATION = 0.7, 0.3  # of the priors
LEAST_SCORE = 0.35  # of a word that can be shifted
LEAST_Z = 3.5  # some thousand pairs of a word and a pattern are tried
NEWTON_STEPS = 4
TINY = 1e-6
PRAISE = 1.0  # a word with this score is an opinion. A negator may have as low a one, from the complaints that hold it.
WEAKEST_NEGATOR = 0.3  # a multiplier; a word that leaves more of a positive score only softens it


class _Pattern(NamedTuple):
    kind: str
    side: str
    reach: str
    least_change: float  # of the multiplier, from 1
    least_share: float = 0  # of its uses, in which it has something to act on


PATTERNS = (
    _Pattern("negator", "after", "3", -0.8),
    _Pattern("negator", "before", "2", -0.8),
    _Pattern("intensifier", "after", "1", 0.3, least_share=0.4),  # "is" and "a" also come before the words that matter
    _Pattern("contrast", "before", "sentence", -0.4),
)


@dataclass
class _Text:
    """Labelled posts as a term for each token. A word is an entry of its own in each fold."""

    block: Block
    likelihood: Likelihood
    values: Array

    @property
    def terms(self) -> Array:
        return self.likelihood.training.terms

    def contributions(self) -> Array:
        """By token, of the words that can be shifted."""
        scores = self.values[self.terms["entry"], SCORES]
        sizes = np.abs(scores) * (np.abs(scores) >= LEAST_SCORE)
        return sizes * np.where(scores > 0, self.terms["up"], self.terms["down"])

    def in_reach(self, pattern: _Pattern) -> tuple[Array, Array]:
        """For each token, where the tokens start and end that it would act on."""
        is_sentence, tokens = pattern.reach == "sentence", np.arange(len(self.block.tokens))
        opens = self.block.flags & (tok.SENTENCE if is_sentence else tok.CLAUSE) != 0
        edges, spans = np.append(np.flatnonzero(opens), len(tokens)), np.cumsum(opens) - 1
        reach = len(tokens) if is_sentence else int(pattern.reach)
        if pattern.side == "after":
            return tokens + 1, np.minimum(tokens + 1 + reach, edges[spans + 1])
        return np.maximum(tokens - reach, edges[spans]), tokens

    def derivatives(self) -> tuple[Array, Array]:
        """By token, of its post's loss."""
        self.likelihood.loss(self.values)
        posts = owners(self.block.offsets)
        gradients, curvatures = self.likelihood.post_derivatives()
        return gradients[posts], curvatures[posts]


def _out_of_fold(block: Block, posts: Array, size: int) -> _Text:
    terms = np.zeros(len(block.tokens), TERM)
    is_word = block.flags >> tok.KIND_SHIFT == tok.WORD
    terms["entry"], terms["up"], terms["down"], terms["band_weight"] = block.ids, is_word, -1.0 * is_word, is_word
    deviations = np.tile([WORD_DEVIATION, BAND_DEVIATION], (size, 1))
    prior = GaussianPrior(np.zeros((size, 2)), deviations, np.zeros((size, 1), np.float32), np.zeros((1, 2)))

    folds, values = (FOLDING.fractions(block.words_hashes) * FOLDS).astype(np.int32), []
    for fold in range(FOLDS):
        others = folds != fold
        training = TrainingPosts(
            offsets_of(block.lengths[others]), terms[np.repeat(others, block.lengths)], posts[others]
        )
        values.append(
            fit_values(training, prior).values
            if others.any()
            else entry_values(scores=np.zeros(size), widenings=np.zeros(size))
        )
    terms["entry"] += np.repeat(folds, block.lengths) * size
    return _Text(block, Likelihood(TrainingPosts(block.offsets, terms, posts)), np.concatenate(values))


def _evidence(text: _Text, pattern: _Pattern, size: int) -> Array:
    """A score test for each word id: by how many standard errors it shifts in this way, or 0."""
    (gradients, curvatures), sums = text.derivatives(), np.append(0, np.cumsum(text.contributions()))
    starts, ends = text.in_reach(pattern)
    reached = sums[ends] - sums[starts]
    slopes, bends = gradients * reached, curvatures * reached**2
    slopes -= bends * slopes.sum() / (bends.sum() + 1)  # all scores may be too large or too small

    ids = text.block.ids
    slope = np.bincount(ids, slopes, size)
    change = -slope / (np.bincount(ids, bends, size) + 1)
    z = np.abs(slope) / np.sqrt(np.bincount(ids, slopes**2, size) + 1)
    fewest = np.maximum(FEWEST_USES, pattern.least_share * np.bincount(ids, minlength=size))
    return z * (change / pattern.least_change >= 1) * (np.bincount(ids, np.abs(reached) > TINY, size) >= fewest)


def _shift(text: _Text, word: int, pattern: _Pattern) -> Array:
    """Make the word a shifter. Returns its multipliers, of positive and of negative words.

    It keeps its own score here, or they would have to make up for "not" being common in complaints.
    """
    uses, contributions, terms = np.flatnonzero(text.block.ids == word), text.contributions(), text.terms
    starts, ends = (np.bincount(edge[uses], minlength=len(terms) + 1) for edge in text.in_reach(pattern))
    targets = np.flatnonzero((np.cumsum(starts - ends)[:-1] > 0) & (contributions != 0) & (text.block.ids != word))
    signs, reached, before = (contributions[targets] < 0).astype(int), contributions[targets], terms[targets]

    kind = KINDS[pattern.kind]
    effect = getattr(kind, pattern.side) or kind.after
    assert effect is not None
    multipliers = usual = np.array([effect.positive, effect.negative])
    for step in range(NEWTON_STEPS + 1):
        for part in ("up", "down"):
            terms[part][targets] = before[part] * multipliers[signs]
        if step < NEWTON_STEPS:
            gradients, curvatures = (each[targets] for each in text.derivatives())
            slope = np.bincount(signs, gradients * reached, 2) + (multipliers - usual) / MULTIPLIER_DEVIATION**2
            multipliers = multipliers - slope / (
                np.bincount(signs, curvatures * reached**2, 2) + MULTIPLIER_DEVIATION**-2
            )
    return multipliers


def learned_shifters(supervision: Supervision, vocabulary: Vocabulary, is_learnable: Array) -> pl.DataFrame:
    """`word` and the SHIFTER_COLUMNS. The surest is taken first, since the words around it seem to shift too."""
    block, size = supervision.sample.block, len(vocabulary)
    rows = np.flatnonzero(block.is_sampled(MOST_TOKENS / len(block.tokens)))
    block = block.take(rows)
    text = _out_of_fold(block, supervision.posts(rows), size)

    found, patterns, is_open = [], list(PATTERNS), is_learnable & (vocabulary.kinds == tok.WORD)
    is_open &= np.bincount(block.ids, minlength=size) < len(block)  # what every post holds sets none apart
    is_open &= text.values[:, SCORES].reshape(FOLDS, size).mean(0) < PRAISE
    for _ in range(MOST_SHIFTERS):
        evidence = np.array([_evidence(text, pattern, size) * is_open for pattern in patterns])
        if evidence.max() < LEAST_Z:
            break
        number, word = divmod(int(evidence.argmax()), size)
        pattern, is_open[word] = patterns[number], False
        # A language negates on one side. On the other stand the words that are negated.
        patterns = [each for each in patterns if each.kind != pattern.kind or each.side == pattern.side]
        positive, negative = _shift(text, word, pattern)
        kind = "softener" if pattern.kind == "negator" and positive > WEAKEST_NEGATOR else pattern.kind
        effect = {"positive": positive, "negative": negative, "reach": pattern.reach}
        found.append(
            {"word": vocabulary.words[word], "shifter": kind}
            | {f"{pattern.side}_{name}": value for name, value in effect.items()}
        )
    return pl.DataFrame(found, {"word": pl.String, **SHIFTER_COLUMNS})
