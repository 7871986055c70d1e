"""Choose the posts for a teacher, ask it about those that it hasn't seen, and check what it says."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from connote.corpus.corpus import Block
from connote.corpus.drawing import first_drawn, varied_rows
from connote.corpus.given_labels import Examples, GivenLabels
from connote.corpus.ingest import RawPosts
from connote.corpus.vocabulary import Vocabulary
from connote.errors import ConnoteError
from connote.io.labels import label_values_of
from connote.learn.labels.checks import Verdict, verdict_on
from connote.learn.labels.taught import NOT_TAUGHT, TaughtLabels
from connote.learn.teacher.answers import answers_of, understood
from connote.learn.teacher.sources import ABSENT, fingerprint, open_teacher
from connote.learn.teacher.store import AnswerStore
from connote.lexicon.scorer import Scorer
from connote.runtime import progress
from connote.runtime.kernels import Array
from connote.runtime.threads import parallel
from connote.settings import Settings

USUAL_POSTS, USUAL_TOKENS = 20_000, 1_000_000  # a sample ends at whichever comes first, unless its size is given
BATCH = 256  # posts


class Lessons(NamedTuple):
    labels: TaughtLabels
    teachers: list[str]  # the fingerprints of those that gave them
    asked: int  # posts, in this run
    notes: list[str]


def _chosen_posts(given: GivenLabels, skips_own: bool, size: int | None) -> Block:
    """A varied sample of those without a label of the user's, in the order of the draw."""
    wanted = size or USUAL_POSTS

    def drawn(block: Block) -> Block:
        return block.take(first_drawn(block.words_hashes, wanted))

    def unlabelled(posts: Examples) -> Block:
        return drawn(posts.block.take(np.flatnonzero(np.isnan(posts.labels) | (not skips_own))))

    parts = parallel(unlabelled, given.examples())
    candidates = next(parts)
    for part in parts:
        candidates = drawn(Block.joined([candidates, part]))
    if not len(candidates):
        return candidates
    posts = candidates.take(varied_rows(candidates.keyed(given.corpus.vocabulary), wanted))
    return posts if size else posts.take(np.flatnonzero(posts.offsets[:-1] < USUAL_TOKENS))


class _Checker:
    """Turns answers into labels, and judges them by the starting lexicon as the user's own labels are."""

    def __init__(self, posts: Block, vocabulary: Vocabulary, start: Scorer | None, teacher_labels: str | None) -> None:
        self.posts, self.vocabulary, self.values = posts, vocabulary, label_values_of(teacher_labels)
        self.start = None if self.values.is_confirmed else start

    def labels(self, answers: pl.DataFrame) -> TaughtLabels:
        return understood(
            answers.filter(pl.col("hash").is_in(pl.Series(self.posts.words_hashes).implode())), self.values
        )

    def verdict(self, taught: TaughtLabels) -> Verdict:
        """Labels that are upside down are refused."""
        if self.start is None or not len(taught.hashes):
            return Verdict.USABLE
        examples = Examples(self.posts, taught.labels_of(self.posts.words_hashes))
        if (verdict := verdict_on([examples], self.vocabulary, self.start)) is Verdict.OPPOSED:
            raise ConnoteError(
                "the teacher's labels oppose the starting lexicon; "
                "say what they mean, as in --teacher-labels 0=positive,1=negative"
            )
        return verdict


def _ask(source: Any, raw: RawPosts, posts: Array, store: AnswerStore, checker: _Checker) -> None:
    """Add the teacher's answers for these posts to the store."""
    progress.step("loading the teacher")
    teacher, name, texts = open_teacher(source), store.teachers[-1], raw.texts_of(posts)
    with progress.Countdown("the teacher labels", len(posts)) as countdown:
        for first in range(0, len(posts), BATCH):
            hashes = posts["words_hash"][first : first + BATCH]
            store.add(name, answers_of(teacher(texts.slice(first, BATCH).to_list()), hashes))
            countdown.advance(len(hashes))
            if first == 0 and len(posts) > BATCH:
                checker.verdict(checker.labels(store.answers(name)))  # a mistake should show before the long wait
                countdown.announce()


def teach(
    raw: RawPosts, given: GivenLabels, start: Scorer | None, settings: Settings, store: AnswerStore, *, skips_own: bool
) -> Lessons:
    """With `skips_own`, the posts that the user labelled are left out."""
    posts = _chosen_posts(given, skips_own, settings.teacher_posts)
    if not len(posts):
        return Lessons(
            NOT_TAUGHT,
            store.teachers,
            asked=0,
            notes=["the teacher was not asked, since every post has a label of yours"],
        )
    checker = _Checker(posts, given.corpus.vocabulary, start, settings.teacher_labels)
    is_present = callable(settings.teacher) or settings.teacher != ABSENT
    if is_present:
        store.enrol(fingerprint(settings.teacher))

    answered = pl.concat(map(store.answers, store.teachers))["hash"].to_numpy()
    new = posts.posts[~np.isin(posts.words_hashes, answered) & raw.has_texts(posts.posts)]
    notes = []
    if len(new) and is_present:
        _ask(settings.teacher, raw, new, store, checker)
    elif len(new):
        notes.append(f"a state can't keep a function, so no teacher saw {len(new):,} new posts; pass it to `update`")

    taught = TaughtLabels.joined([checker.labels(store.answers(name)) for name in store.teachers])
    if not len(taught.hashes):
        raise ConnoteError(f"the teacher gave no label to any of {len(posts):,} posts")
    if checker.verdict(taught) is Verdict.NOISE:
        taught = NOT_TAUGHT
        notes.append(
            "the teacher's labels were not used, since the posts' words predict them little better than chance"
        )
    return Lessons(taught, store.teachers, len(new) * is_present, notes)
