"""Whether the user's labels can be trusted: they may be upside down, or have nothing to do with the text."""

from collections import defaultdict
from dataclasses import replace
from enum import Enum
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from connote.corpus.labels import CONFIRMED, LabelValues, classes_of, label_values_of, option_for
from connote.errors import ConnoteError
from connote.lexicon.scorer import Scorer
from connote.methods.validation import auc
from connote.runtime.kernels import Array, Index, owners
from connote.store.arrange import block_of
from connote.store.corpus import Block, Corpus, joined
from connote.store.ingest import Intake, Stored

CHECKED_POSTS = 2000  # of each part of the input
# Labels oppose a lexicon if it ranks them this badly, and chance would do so this rarely. Four of each sign can.
OPPOSED_AUC, OPPOSED_P = 0.4, 0.015
# Labels can be learned if their posts' words rank them this well, and chance would do so this rarely.
LEARNABLE_AUC, LEARNABLE_P = 0.55, 0.001
LOWEST_REAL_AUC = 0.7  # the bundled lexicon gets 0.78 on the hardest set of people's labels that was tried
UNRELATED_AUC = 0.6
FOLDS = 5
FOLD_SHIFT, ORDER_BITS = 32, 0xFFFF00  # parts of a post's hash


class Verdict(Enum):
    """With what a summary says of it."""

    USABLE = ""
    OPPOSED = "your labels oppose the starting lexicon, and were used as they are"
    UNRELATED = "the starting lexicon predicts your labels no better than chance, so this one may not measure sentiment"
    NOISE = "your labels teach nothing, since the posts' words predict them little better than chance"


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
    error = np.sqrt((high.sum() + low.sum() + 1) / (12 * high.sum() * low.sum()))
    return Agreement(auc(high[high | low], scores[high | low]), float(error), int((high | low).sum()))


def _labelled(block: Block) -> Block:
    """Distinct labelled posts, chosen by their hashes so that their order doesn't matter."""
    rows = np.flatnonzero(~np.isnan(block.posts["label"]) & (block.posts["gist"] != 0))
    rows = rows[Index(block.posts["gist"][rows]).firsts]
    return block.take(rows[np.argsort(block.posts["gist"][rows] & ORDER_BITS, kind="stable")[:CHECKED_POSTS]])


def _scores(block: Block, scorer: Scorer, corpus: Corpus) -> Array:
    totals = block.totals(scorer, corpus.vocabulary)
    return totals[:, 1] + totals[:, 2]


def _as_read(shards: list[Stored]) -> LabelValues:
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
    return replace(given, stated={"positive": 1, "negative": -1, **given.stated})


def _to_confirm(values: LabelValues) -> str:
    written = values.written()
    return option_for(written if label_values_of(written).is_confirmed else f"{written},{CONFIRMED}")


def refuse_unrelated(intake: Intake) -> None:
    """Numbers under a name such as `target` may well mark spam or a topic. Class names say what they are."""
    if shards := [shard for shard in intake.shards if shard.scale and shard.has_unconfirmed_labels]:
        raise ConnoteError(
            f"the labels in {intake.tally.named('label')} don't look like sentiment: the starting lexicon predicts "
            f"them no better than chance; confirm them with {_to_confirm(_as_read(shards))}, choose --label-column, "
            "or do without them by --labels transfer"
        )


def refuse_opposed(intake: Intake, corpus: Corpus, scorer: Scorer) -> None:
    """Check the labels that were just read and not confirmed: all together, and each input's by themselves."""
    shards = [shard for shard in intake.shards if shard.has_unconfirmed_labels]
    blocks = (_labelled(block_of(shard, corpus.vocabulary)) for shard in shards)
    evidence = [(block.posts["label"], _scores(block, scorer, corpus)) for block in blocks]
    by_source = defaultdict[str, list[int]](list)
    for number, shard in enumerate(shards):
        by_source[shard.source].append(number)
    checks = [(source, numbers, len(by_source)) for source, numbers in by_source.items()]
    if len(by_source) > 1:
        checks.insert(0, ("the inputs", list(range(len(shards))), 1))
    for name, numbers, tests in checks:
        labels, scores = map(np.concatenate, zip(*(evidence[number] for number in numbers), strict=True))
        if (found := agreement(labels, scores)) and found.is_opposed(tests):
            values = _as_read([shards[number] for number in numbers])
            raise ConnoteError(
                f"{name}: the labels in {intake.tally.named('label')} oppose the starting lexicon (AUC {found.auc:.2f} "
                f"on {found.posts:,} posts); flip them with {option_for(values.written(flipped=True))}, confirm them "
                f"with {_to_confirm(values)}, or choose --label-column"
            )


def _held_out_scores(block: Block, vocabulary_size: int) -> Array:
    """Each post's score by naive Bayes on the other folds: enough to see whether any words go with the labels."""
    classes, folds = classes_of(block.posts["label"]), (block.posts["gist"] >> FOLD_SHIFT) % FOLDS
    held = block.presence(block.ids, vocabulary_size)
    posts, scores = owners(held.offsets), np.zeros(len(block))
    for fold in range(FOLDS):
        low, high = (
            np.bincount(held.items, ((classes == side) & (folds != fold))[posts], vocabulary_size)
            for side in (classes.min(), classes.max())
        )
        share = (high.sum() + 1) / (high.sum() + low.sum() + 2)
        # Smoothed towards the classes' sizes, so that an unseen word says nothing.
        log_ratios = np.log((high / share + 2) / (low / (1 - share) + 2))
        scores += np.bincount(posts, log_ratios[held.items], len(block)) * (folds == fold)
    return scores


def judged(corpus: Corpus, scorer: Scorer | None) -> Verdict:
    """Labels are noise if the starting lexicon predicts them worse than any real ones, and their words no better."""
    block = joined(list(corpus.map(_labelled)))
    labels = block.posts["label"]
    by_lexicon = agreement(labels, _scores(block, scorer, corpus)) if scorer else None
    if by_lexicon and by_lexicon.is_opposed():
        return Verdict.OPPOSED
    if not by_lexicon or by_lexicon.auc + by_lexicon.error >= LOWEST_REAL_AUC:
        return Verdict.USABLE
    by_words = agreement(labels, _held_out_scores(block, len(corpus.vocabulary)))
    if by_words and by_words.auc >= max(LEARNABLE_AUC, by_lexicon.auc) and 1 - by_words.p_below <= LEARNABLE_P:
        return Verdict.UNRELATED if by_lexicon.auc + by_lexicon.error < UNRELATED_AUC else Verdict.USABLE
    return Verdict.NOISE
