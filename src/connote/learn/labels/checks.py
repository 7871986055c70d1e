"""Whether the user's labels can be trusted: they may be upside down, or have nothing to do with the text."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from enum import Enum
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from connote.corpus.arrange import examples_of
from connote.corpus.corpus import CHECKING, FOLDING
from connote.corpus.given_labels import Examples, GivenLabels
from connote.corpus.ingest import RawPosts
from connote.corpus.near_duplicates import groups_of
from connote.corpus.shard import NO_WORDS, Shard
from connote.corpus.vocabulary import Vocabulary
from connote.errors import ConnoteError
from connote.io.labels import CONFIRMED, LabelValues, label_values_of, option_for
from connote.lexicon.scorer import Scorer
from connote.metrics import auc
from connote.runtime.hashing import Index
from connote.runtime.kernels import Array
from connote.runtime.runs import sums_by_run
from connote.schema import classes_of

CHECKED_POSTS = 2000  # of each part of the input
MOST_JUDGED = 30_000  # posts in all
# Labels oppose a lexicon if it ranks them this badly, and chance would do so this rarely. It takes 4 of each sign.
OPPOSED_AUC, OPPOSED_P = 0.4, 0.015
# Labels can be learned if their posts' words rank them this well, and chance would do so this rarely.
LEARNABLE_AUC, LEARNABLE_P = 0.55, 0.001
LOWEST_REAL_AUC = 0.7  # the bundled lexicon gets 0.78 on the hardest set of people's labels that was tried
UNRELATED_AUC = 0.6
FOLDS = 5
SMOOTHING = 2  # posts that every word starts with, in each class


class Verdict(Enum):
    """What the checks make of the user's labels. Each value is the summary's note."""

    USABLE = ""
    OPPOSED = "your labels oppose the starting lexicon, and were used as they are"
    UNRELATED = "the starting lexicon predicts your labels no better than chance, so this one may not measure sentiment"
    NOISE = "your labels teach nothing, since the posts' words predict them little better than chance"

    @property
    def notes(self) -> list[str]:
        if self is Verdict.NOISE:
            return [f"{self.value}; they were not used, so check their rows and column"]
        return [] if self is Verdict.USABLE else [self.value]


class Agreement(NamedTuple):
    """How well scores rank the posts of the highest class above those of the lowest."""

    auc: float
    error: float  # the standard error of the AUC, for labels given at random
    posts: int

    @property
    def p_below(self) -> float:
        """The chance that random labels would agree this little (Mann and Whitney's test)."""
        return float(ndtr((self.auc - 0.5) / self.error))

    def is_opposed(self, tests: int = 1) -> bool:
        return self.auc <= OPPOSED_AUC and self.p_below * tests <= OPPOSED_P


def agreement(labels: Array, scores: Array) -> Agreement | None:
    """None without two classes. A post with no score is no evidence.

    >>> agreement(np.array([1, 1, -1, -1, 0]), np.array([-2, 0, 1, -3, 9])).auc
    0.5
    """
    classes, scores = classes_of(labels[scores != 0]), scores[scores != 0]
    if len(np.unique(classes)) < 2:
        return None
    high, low = classes == classes.max(), classes == classes.min()
    compared = high | low
    error = np.sqrt((compared.sum() + 1) / (12 * high.sum() * low.sum()))
    return Agreement(auc(high[compared], scores[compared]), float(error), int(compared.sum()))


def _checked_sample(posts: Examples, vocabulary: Vocabulary, scorer: Scorer) -> tuple[Examples, Array]:
    """Labelled posts and their scores, chosen by their hashes so that their order doesn't matter.

    Near-duplicates of one class count once, or they would pass for independent evidence.
    """
    hashes = posts.block.words_hashes
    rows = np.flatnonzero(~np.isnan(posts.labels) & (hashes != NO_WORDS))
    rows = rows[Index(hashes[rows]).firsts]
    sample = posts.take(rows[np.argsort(CHECKING.fractions(hashes[rows]), kind="stable")[:CHECKED_POSTS]])
    sample = sample.take(Index(groups_of(sample.block.keyed(vocabulary)) ^ classes_of(sample.labels)).firsts)
    return sample, sample.block.scored(scorer, vocabulary).totals["score"]


def _as_read(shards: list[Shard]) -> LabelValues:
    """The label values that spell out how these labels were read."""
    given, ends = shards[0].label_values, next((shard.scale for shard in shards if shard.scale), None)
    assert given is not None
    if ends:
        ratings = np.concatenate([shard.arrays["posts"]["rating"] for shard in shards])
        if not np.isin(ratings[~np.isnan(ratings)], ends).all():
            return replace(given, ends=ends)
        return replace(given, stated={f"{ends[1]:g}": 1, f"{ends[0]:g}": -1, **given.stated})
    if given.ends or given.classes_numbers or {-1, 1} <= set(given.stated.values()):
        return given
    return replace(given, stated={given.name_of(1): 1, given.name_of(-1): -1, **given.stated})


def _to_confirm(values: LabelValues) -> str:
    written = values.written()
    return option_for(written if label_values_of(written, values.classes).is_confirmed else f"{written},{CONFIRMED}")


def _refuse_unrelated(raw: RawPosts) -> None:
    """Numbers under a name such as `target` may well mark spam or a topic. Class names say what they are."""
    if shards := [shard for shard in raw.shards if shard.scale and shard.has_unconfirmed_labels]:
        raise ConnoteError(
            f"the labels in {raw.tally.named('label')} don't look like sentiment: the starting lexicon predicts "
            f"them no better than chance; confirm them with {_to_confirm(_as_read(shards))}, choose --label-column, "
            "or do without them by --labels transfer"
        )


def _refuse_opposed(raw: RawPosts, vocabulary: Vocabulary, scorer: Scorer) -> None:
    """Check the labels that were just read and not confirmed: all together, and each input's by themselves."""
    shards = [shard for shard in raw.shards if shard.has_unconfirmed_labels]
    labels, scores, by_source = [], [], defaultdict[str, list[int]](list)

    def labels_and_scores(shard: Shard) -> tuple[Array, Array]:
        sample, its_scores = _checked_sample(examples_of(shard, vocabulary), vocabulary, scorer)
        return sample.labels, its_scores

    for number, (its_labels, its_scores) in enumerate(raw.workers.map(labels_and_scores, shards)):
        labels.append(its_labels)
        scores.append(its_scores)
        by_source[shards[number].source].append(number)

    def check(name: str, numbers: Sequence[int], tests: int) -> None:
        found = agreement(np.concatenate([labels[k] for k in numbers]), np.concatenate([scores[k] for k in numbers]))
        if found and found.is_opposed(tests):
            values = _as_read([shards[k] for k in numbers])
            raise ConnoteError(
                f"{name}: the labels in {raw.tally.named('label')} oppose the starting lexicon (AUC {found.auc:.2f} "
                f"on {found.posts:,} posts); flip them with {option_for(values.written(flipped=True))}, confirm them "
                f"with {_to_confirm(values)}, or choose --label-column"
            )

    if len(by_source) > 1:
        check("the inputs", range(len(shards)), tests=1)
    for source, numbers in by_source.items():
        check(source, numbers, tests=len(by_source))


def _naive_bayes_scores(posts: Examples, vocabulary: Vocabulary) -> Array:
    """Each post's score by a model of the other folds: enough to see whether any words go with the labels."""
    block, classes = posts.block, classes_of(posts.labels)
    folds = (FOLDING.fractions(groups_of(block.keyed(vocabulary))) * FOLDS).astype(int)
    presence, scores = block.presence(block.ids, len(vocabulary)), np.zeros(len(block))
    for fold in range(FOLDS):
        low, high = (
            np.bincount(presence.items, ((classes == side) & (folds != fold))[presence.posts], len(vocabulary))
            for side in (classes.min(), classes.max())
        )
        high_share = (high.sum() + 1) / (high.sum() + low.sum() + 2)
        # Smoothed towards the classes' sizes, so that an unseen word says nothing.
        log_ratios = np.log((high / high_share + SMOOTHING) / (low / (1 - high_share) + SMOOTHING))
        scores += sums_by_run(log_ratios[presence.items], presence.offsets) * (folds == fold)
    return scores


def judge_labels(labelled: Examples, vocabulary: Vocabulary, scorer: Scorer) -> Verdict:
    return _verdict(*_checked_sample(labelled, vocabulary, scorer), vocabulary)


def _judge_given(given: GivenLabels, scorer: Scorer) -> Verdict:
    """By a sample of each block or, where those would be too many, of evenly spaced ones."""
    vocabulary, blocks = given.corpus.vocabulary, np.flatnonzero(given.counts)
    spaced = blocks[:: math.ceil(np.minimum(given.counts, CHECKED_POSTS).sum() / MOST_JUDGED)].tolist()
    samples, scores = zip(*given.map(lambda posts: _checked_sample(posts, vocabulary, scorer), spaced), strict=True)
    return _verdict(Examples.joined(samples), np.concatenate(scores), vocabulary)


def _verdict(sample: Examples, scores: Array, vocabulary: Vocabulary) -> Verdict:
    """Labels are noise if the starting lexicon predicts them worse than any real ones, and their words no better."""
    by_lexicon = agreement(sample.labels, scores)
    if by_lexicon and by_lexicon.is_opposed():
        return Verdict.OPPOSED
    if not by_lexicon or by_lexicon.auc + by_lexicon.error >= LOWEST_REAL_AUC:
        return Verdict.USABLE
    by_words = agreement(sample.labels, _naive_bayes_scores(sample, vocabulary))
    if by_words and by_words.auc >= max(LEARNABLE_AUC, by_lexicon.auc) and 1 - by_words.p_below <= LEARNABLE_P:
        return Verdict.UNRELATED if by_lexicon.auc + by_lexicon.error < UNRELATED_AUC else Verdict.USABLE
    return Verdict.NOISE


def check_own_labels(
    raw: RawPosts, given: GivenLabels, scorer: Scorer | None, mode: str, known: Verdict | None = None
) -> Verdict:
    """Refuse labels that are probably misread, and judge the rest, unless the verdict is `known` from far more.

    `scorer` is the starting lexicon's.
    """
    if scorer is None or not given.count:
        return known or Verdict.USABLE
    _refuse_opposed(raw, given.corpus.vocabulary, scorer)
    verdict = known or _judge_given(given, scorer)
    if verdict is Verdict.UNRELATED and not scorer.classes.is_sentiment:  # a few seed words may well miss the mark
        return Verdict.USABLE
    if verdict is Verdict.UNRELATED:
        _refuse_unrelated(raw)
    if verdict is Verdict.NOISE and mode == "column":
        raise ConnoteError(f"{verdict.value}; check their rows and column, or do without by --labels auto")
    return verdict


def check_transfer_labels(raw: RawPosts, given: GivenLabels, scorer: Scorer | None) -> None:
    if scorer is not None and any(shard.has_unconfirmed_labels for shard in raw.shards):
        _refuse_opposed(raw, given.corpus.vocabulary, scorer)
        if given.count and _judge_given(given, scorer) is Verdict.NOISE:
            raise ConnoteError(f"--transfer-from: {Verdict.NOISE.value}; check their rows and column")
