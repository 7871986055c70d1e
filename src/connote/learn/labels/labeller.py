"""Give each post the best label that it can have."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from connote.corpus.corpus import Block
from connote.corpus.given_labels import Examples, GivenLabels
from connote.corpus.vocabulary import Vocabulary
from connote.errors import ConnoteError
from connote.learn.labels.emoticons import emoticon_labels, emoticon_signs
from connote.learn.labels.origins import TEACHING, Origin
from connote.learn.labels.post_labels import Labels
from connote.learn.labels.taught import NOT_TAUGHT, TaughtLabels
from connote.learn.labels.transfer import TransferModel
from connote.learn.labels.votes import Voters
from connote.learn.prior import Prior
from connote.runtime.kernels import Array
from connote.schema import NEGATIVE, POSITIVE
from connote.text.language import Language

FEWEST_WITHOUT_SEED = 30  # posts of each sign
REMEDIES = {
    "column": "no post has a label; name the column with --label-column, or use --labels auto",
    "emoticons": "no post has an emoticon or emoji of clear sign; use --labels auto",
    "transfer": "no post got a label from the model; lower --threshold, or pass --transfer-from",
    "auto": "no post has a label or a clear emoticon; name --label-column, or pass --transfer-from",
}


@dataclass(frozen=True)
class Labeller:
    origins: Sequence[Origin]  # best first
    prior: Prior
    transfer: TransferModel | None = None
    threshold: float | None = None  # makes transferred labels hard, and drops those that are less sure
    taught: TaughtLabels = NOT_TAUGHT

    def label(self, given: GivenLabels) -> Labels:
        vocabulary, storage = given.corpus.vocabulary, given.corpus.workers.storage()
        signs = emoticon_signs(vocabulary)
        # Each gives NaN for a post that it can't label.
        sources: dict[Origin, Callable[[Examples], Array]] = {
            Origin.COLUMN: lambda posts: posts.labels,
            Origin.TEACHER: lambda posts: self.taught.labels_of(posts.block.words_hashes),
            Origin.EMOTICONS: lambda posts: emoticon_labels(posts.block, signs),
            Origin.TRANSFER: lambda posts: self._by_transfer(posts.block),
            Origin.SEED_WORDS: lambda posts: self._by_seed_words(posts.block, vocabulary),
        }

        # An emoticon says nothing of any other dimension than sentiment.
        usable = [each for each in self.origins if each != Origin.EMOTICONS or self.prior.classes.is_sentiment]

        def label_block(posts: Examples) -> Mapping[str, Array]:
            labels, origins = np.zeros(len(posts.block), np.float32), np.zeros(len(posts.block), np.uint8)
            for origin in usable:
                if len(rows := np.flatnonzero(origins == Origin.NONE)):
                    offered = sources[origin](posts.take(rows) if len(rows) < len(origins) else posts)
                    is_taken = ~np.isnan(offered)
                    labels[rows[is_taken]], origins[rows[is_taken]] = offered[is_taken], origin
            return storage.put(labels=labels, origins=origins)

        stored = list(given.map(label_block))
        return Labels(given.corpus, stored, signs, self.transfer, self.taught, self.prior.classes)

    def _by_transfer(self, block: Block) -> Array:
        if self.transfer is None:
            return np.full(len(block), np.nan)
        labels = self.transfer.predict(block).labels
        if self.threshold is None:
            return labels
        confidence = (1 + np.abs(labels)) / 2
        return np.where((confidence >= self.threshold) & (labels != 0), np.sign(labels), np.nan)

    @cached_property
    def _voters(self) -> Voters:
        return Voters(self.prior.polar_seeds, self.prior.language)

    def _by_seed_words(self, block: Block, vocabulary: Vocabulary) -> Array:
        votes = self._voters.majority(block.matches(self._voters.matcher, vocabulary))
        return np.where(votes.has_votes, votes.labels, np.nan)


def refuse_too_few_without_seed(labels: Labels, language: Language) -> None:
    if any(labels.has_both_signs(origin, FEWEST_WITHOUT_SEED) for origin in TEACHING):
        return
    if not (classes := labels.classes).is_sentiment:
        counts = labels.counts[list(TEACHING)].sum(0)
        raise ConnoteError(
            f"--poles needs --seeds, with about eight words for each pole, or {FEWEST_WITHOUT_SEED} posts that are "
            f"labelled {classes.positive} and as many {classes.negative}; there are {counts[POSITIVE]:,} and "
            f"{counts[NEGATIVE]:,}. To use a column that doesn't name the poles, pass --label-column"
        )
    raise ConnoteError(
        f"the posts are in {language.name}, for which no seed is bundled, so a build needs {FEWEST_WITHOUT_SEED} "
        "positive and as many negative posts, by their labels or their emoji; label some (`connote sample`), pass "
        "--teacher default or --seeds, or correct the language with --language"
    )


def refuse_useless(labels: Labels, mode: str) -> None:
    """Refuse labels that can teach nothing. `mode` is the value of `--labels`."""
    labelled = labels.corpus.size - labels.posts(Origin.NONE)
    if not labelled:
        raise ConnoteError(REMEDIES[mode])
    by_writers = labels.counts[[Origin.COLUMN, Origin.EMOTICONS]].sum(0)
    if by_writers.max() == labelled:
        raise ConnoteError(
            f"every labelled post is {labels.classes[by_writers.argmax()]}, so no word can be told from another; "
            "add posts of the other classes, or use --labels transfer"
        )
