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
from connote.learn.labels.checks import Verdict, judge_labels
from connote.learn.labels.taught import NOT_TAUGHT, TaughtLabels
from connote.learn.teacher.answers import BATCH, answers_of, understood
from connote.learn.teacher.fingerprint import fingerprint
from connote.learn.teacher.sources import ABSENT, open_teacher
from connote.learn.teacher.store import AnswerStore
from connote.lexicon.scorer import Scorer
from connote.poles import Classes
from connote.runtime import progress
from connote.runtime.kernels import Array
from connote.settings import Settings

USUAL_POSTS, USUAL_TOKENS = 20_000, 1_000_000  # a sample ends at whichever comes first, unless its size is given

NOT_NEEDED = "the teacher was not asked, since every post has a label of yours"
REUSED = "{} of the teacher's answers came from the state; if its function has changed, delete teacher/ there"
BY_OTHERS = "{} posts keep the labels of an earlier teacher"
UNANSWERED = "the teacher gave no usable answer for {} posts"
UNSEEN = "no teacher saw {} posts of the sample; a state keeps no texts or functions, so pass both to `update`"
DOUBTS = {
    Verdict.UNRELATED: "the starting lexicon predicts the teacher's labels no better than chance; check the teacher",
    Verdict.NOISE: "the teacher's labels were not used, since the posts' words predict them little better than chance",
}


class TeacherRun(NamedTuple):
    labels: TaughtLabels
    teachers: dict[str, str | None]  # as in the store
    asked: int  # posts, in this run
    notes: list[str]


def _chosen_posts(given: GivenLabels, skips_own: bool, size: int | None) -> Block:
    """A varied sample of those without a label of the user's, in the order of the draw."""
    wanted = size or USUAL_POSTS

    def drawn(block: Block) -> Block:
        return block.take(first_drawn(block.words_hashes, wanted))

    def unlabelled(posts: Examples) -> Block:
        return drawn(posts.block.take(np.flatnonzero(np.isnan(posts.labels) | (not skips_own))))

    parts = given.map(unlabelled)
    candidates = next(parts)
    for part in parts:
        candidates = drawn(Block.joined([candidates, part]))
    if not len(candidates):
        return candidates
    posts = candidates.take(varied_rows(candidates.keyed(given.corpus.vocabulary), wanted))
    return posts if size else posts.take(np.flatnonzero(posts.offsets[:-1] < USUAL_TOKENS))


class _Reader:
    """Turns answers into labels, and judges them by the starting lexicon as the user's own labels are."""

    def __init__(
        self, posts: Block, vocabulary: Vocabulary, start: Scorer | None, store: AnswerStore, classes: Classes
    ) -> None:
        self.posts, self.vocabulary, self.start, self.store = posts, vocabulary, start, store
        self.classes = classes

    def labels(self, teacher: str) -> tuple[TaughtLabels, Verdict]:
        """Those that are upside down are refused."""
        values, hashes = label_values_of(self.store.teachers[teacher], self.classes), self.posts.words_hashes
        taught = understood(
            self.store.answers(teacher).filter(pl.col("hash").is_in(pl.Series(hashes).implode())), values
        )
        if self.start is None or values.is_confirmed or not len(taught.hashes):
            return taught, Verdict.USABLE
        verdict = judge_labels(Examples(self.posts, taught.labels_of(hashes)), self.vocabulary, self.start)
        if verdict is Verdict.OPPOSED:
            raise ConnoteError(
                "the teacher's labels oppose the starting lexicon; check that it reads this language, or say what "
                "they mean, as in --teacher-labels 0=positive,1=negative"
            )
        return taught, verdict


def _ask(source: Any, name: str, raw: RawPosts, posts: Array, reader: _Reader) -> None:
    """Add the teacher's answers for these posts to the store."""
    progress.step("loading the teacher")
    teacher, texts = open_teacher(source), raw.texts_of(posts)
    with progress.Countdown("the teacher labels", len(posts)) as countdown:
        for first in range(0, len(posts), BATCH):
            hashes = posts["words_hash"][first : first + BATCH]
            reader.store.add(name, answers_of(teacher(texts.slice(first, BATCH).to_list()), hashes))
            countdown.advance(len(hashes))
            if first == 0 and len(posts) > BATCH:
                reader.labels(name)  # a mistake should show before the long wait
                countdown.announce()


def _counted_notes(counts: dict[str, int]) -> list[str]:
    return [note.format(f"{count:,}") for note, count in counts.items() if count]


def teach(
    raw: RawPosts, given: GivenLabels, start: Scorer | None, settings: Settings, store: AnswerStore, *, skips_own: bool
) -> TeacherRun:
    """With `skips_own`, the posts that the user labelled are left out."""
    posts = _chosen_posts(given, skips_own, settings.teacher_posts)
    if not len(posts):
        return TeacherRun(NOT_TAUGHT, store.teachers, asked=0, notes=[NOT_NEEDED])
    reader, hashes = _Reader(posts, given.corpus.vocabulary, start, store, settings.classes), posts.words_hashes
    present = fingerprint(settings.teacher) if callable(settings.teacher) or settings.teacher != ABSENT else None
    if present:
        store.enrol(present, settings.teacher_labels)

    answered = {name: np.isin(hashes, store.answers(name)["hash"].to_numpy()) for name in store.teachers}
    is_new = ~np.any([np.zeros(len(posts), bool), *answered.values()], axis=0)
    is_asked = is_new & raw.has_texts(posts.posts) & (present is not None)
    if present and is_asked.any():
        _ask(settings.teacher, present, raw, posts.posts[is_asked], reader)

    results = [reader.labels(name) for name in store.teachers]
    has_label = ~np.isnan(TaughtLabels.joined([labels for labels, _ in results]).labels_of(hashes))
    if is_asked.all() and not has_label.any():
        raise ConnoteError(f"the teacher gave no label to any of {len(posts):,} posts")
    counts = {
        REUSED: answered[present].sum() if present and callable(settings.teacher) else 0,
        BY_OTHERS: (~is_new & ~answered[present]).sum() if present else 0,
        UNANSWERED: (~has_label & (is_asked | ~is_new)).sum(),
        UNSEEN: (is_new & ~is_asked).sum(),
    }
    notes = _counted_notes(counts) + [DOUBTS[verdict] for _, verdict in results if verdict in DOUBTS]
    taught = TaughtLabels.joined([labels for labels, verdict in results if verdict is not Verdict.NOISE])
    return TeacherRun(taught, store.teachers, int(is_asked.sum()), notes)
