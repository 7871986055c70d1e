"""What each entry does in the posts: how many it scores in, what it adds to them, and what their labels say."""

from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from connote.corpus.corpus import Presence, presence_of
from connote.corpus.vocabulary import Vocabulary
from connote.learn.labels.origins import TEACHING, Origin
from connote.learn.labels.post_labels import LabelledBlock, Labels
from connote.lexicon.matcher import Matcher, Matches
from connote.lexicon.scorer import Scorer
from connote.report.examples import Draw, Places
from connote.runtime.kernels import Array
from connote.schema import CLASSES, IS_PHRASE, classes_of

MOST_ROUNDS = 3  # of looking for phrases that longer ones hide


class Usage(NamedTuple):
    """A post's class is that of its given label. Without one, it is what the post scores without the entry."""

    classes: Array  # posts, by entry and class
    contributions: Array  # by entry, summed over the posts
    corpus_classes: Array  # all posts, by class

    @property
    def posts(self) -> Array:
        return self.classes.sum(1)


def _places(matches: Matches, presence: Presence) -> Places:
    firsts = presence.first_tokens
    return Places(presence.items, presence.posts, matches.starts[firsts], matches.lengths[firsts])


def _classes(labels: Array, is_given: Array, scores: Array) -> Array:
    return classes_of(np.where(is_given, labels, np.tanh(scores / 2)))


def _of_block(scorer: Scorer, vocabulary: Vocabulary, part: LabelledBlock) -> tuple[LabelledBlock, Places, Usage]:
    size = len(scorer.entries)
    matches, contributions, totals = part.block.scored(scorer, vocabulary)
    presence = presence_of(matches.offsets, np.ascontiguousarray(matches.entries), size)
    places, own = _places(matches, presence), np.bincount(presence.places, contributions, len(presence.items))

    is_given, scores = np.isin(part.origins, TEACHING), np.ascontiguousarray(totals["score"])
    is_evidence = is_given[places.posts]
    if (part.origins == Origin.EMOTICONS).any():
        is_evidence &= ~part.is_hidden()[places.starts]
    classes = _classes(part.labels[places.posts], is_evidence, scores[places.posts] - own)
    cells = np.bincount(places.items * len(CLASSES) + classes, minlength=size * len(CLASSES))
    usage = Usage(
        classes=cells.reshape(size, len(CLASSES)),
        contributions=np.bincount(places.items, own, size),
        corpus_classes=np.bincount(_classes(part.labels, is_given, scores), minlength=len(CLASSES)),
    )
    return part, places, usage


def usage_of(scorer: Scorer, labels: Labels, draw: Draw | None) -> Usage:
    """`draw` is given the places where the entries score."""
    size, vocabulary = len(scorer.entries), labels.corpus.vocabulary.as_read_by(scorer.matcher)
    total = Usage(np.zeros((size, len(CLASSES)), np.int64), np.zeros(size), np.zeros(len(CLASSES), np.int64))
    for part, places, usage in labels.map(partial(_of_block, scorer, vocabulary)):
        total = Usage(*map(np.add, total, usage))
        if draw is not None:
            draw.add(part, places)
    return total


def _draw_alone(entries: pl.DataFrame, labels: Labels, draw: Draw) -> None:
    """As if the lexicon had no others, and no parts of speech."""
    words, vocabulary = entries.unique("word", keep="first", maintain_order=True), labels.corpus.vocabulary
    matcher = Matcher(words.select("word", "label"), vocabulary.language, guesses=False)

    def places_in(part: LabelledBlock) -> tuple[LabelledBlock, Places]:
        matches = part.block.matches(matcher, vocabulary)
        places = _places(matches, presence_of(matches.offsets, np.ascontiguousarray(matches.entries), len(words)))
        return part, places._replace(items=words["entry"].to_numpy()[places.items])

    for part, places in labels.map(places_in):
        draw.add(part, places)


def draw_hidden(table: pl.DataFrame, labels: Labels, draw: Draw) -> None:
    """Find examples of the entries that posts hold only inside phrases. `table` has each one's `entry`."""
    missing = table.filter(pl.col("count") > 0)
    for _ in range(MOST_ROUNDS):
        missing = missing.filter(~pl.col("entry").is_in(draw.table["item"].implode()))
        for entries in missing.with_columns(is_phrase=IS_PHRASE).partition_by("is_phrase"):
            _draw_alone(entries, labels, draw)
