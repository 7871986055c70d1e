"""What each entry does in the posts: how many it scores in, what it adds to them, and what their labels say."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from connote.corpus.corpus import Corpus
from connote.corpus.vocabulary import Vocabulary
from connote.learn.labels.origins import TEACHING
from connote.learn.labels.post_labels import LabelledBlock, Labels
from connote.lexicon.matcher import Matcher, Matches
from connote.lexicon.scorer import Scorer
from connote.report.examples import Draw, Places
from connote.runtime.kernels import Array, inlined, kernel
from connote.schema import CLASSES, CLAUSE_END, GAP, IS_PHRASE, NEUTRAL, NO_CLASS, classes_of

MOST_ROUNDS = 3  # of looking for phrases that longer ones hide
POLAR_SCORE = 0.5  # from which the rest of an unlabelled post counts as positive or negative


class Usage(NamedTuple):
    """A post's class is that of its given label. Without one, it is what the post scores without the entry."""

    classes: Array  # posts, by entry and class
    contributions: Array  # by entry, summed over the posts
    corpus_classes: Array  # all posts, by class

    @property
    def posts(self) -> Array:
        return self.classes.sum(1)


@inlined
def _class_by_score(score: Any, is_one_sided: Any) -> Any:
    is_high = score >= POLAR_SCORE
    return NEUTRAL + is_high - (not is_high if is_one_sided else score <= -POLAR_SCORE)


@kernel
def _gather(matches: Matches, contributions: Array, last_place: Array, places: Places, sums: Array) -> int:
    """One place for each entry of each post, with the sum of its matches there. Returns their number."""
    count = 0
    for post in range(len(matches.offsets) - 1):
        first = count
        for at in range(matches.offsets[post], matches.offsets[post + 1]):
            match = matches.records[at]
            entry = match["entry"]
            if last_place[entry] < first:
                last_place[entry], sums[count] = count, 0
                places.items[count], places.posts[count] = entry, post
                places.starts[count], places.lengths[count] = match["start"], match["length"]
                count += 1
            sums[last_place[entry]] += contributions[at]
    return count


def _places(matches: Matches, contributions: Array, entries: int) -> tuple[Places, Array]:
    places, sums = Places(*np.empty((len(Places._fields), len(contributions)), np.int32)), np.empty(len(contributions))
    count = _gather(matches, contributions, np.full(entries, -1, np.int32), places, sums)
    return Places(*(column[:count] for column in places)), sums[:count]


@kernel
def _tally(
    places: Places, sums: Array, given: Array, scores: Array, is_hidden: Array, is_one_sided: bool, out: Usage
) -> None:
    """`given` has each post's class, or NO_CLASS. `is_hidden` marks the tokens that gave a post its label."""
    for at in range(len(sums)):
        entry, post = places.items[at], places.posts[at]
        is_evidence = given[post] != NO_CLASS and not is_hidden[places.starts[at]]
        out.classes[entry, given[post] if is_evidence else _class_by_score(scores[post] - sums[at], is_one_sided)] += 1
        out.contributions[entry] += sums[at]
    for post in range(len(given)):
        out.corpus_classes[given[post] if given[post] != NO_CLASS else _class_by_score(scores[post], is_one_sided)] += 1


def _unused(entries: int) -> Usage:
    return Usage(np.zeros((entries, len(CLASSES)), np.int64), np.zeros(entries), np.zeros(len(CLASSES), np.int64))


def _of_block(scorer: Scorer, vocabulary: Vocabulary, part: LabelledBlock) -> tuple[LabelledBlock, Places, Usage]:
    matches, contributions, totals = part.block.scored(scorer, vocabulary)
    (places, sums), usage = _places(matches, contributions, len(scorer.entries)), _unused(len(scorer.entries))
    given = np.where(np.isin(part.origins, TEACHING), classes_of(part.labels, scorer.classes), NO_CLASS).astype(
        np.int64
    )
    _tally(places, sums, given, totals["score"].copy(), part.is_hidden(), scorer.classes.is_one_sided, usage)
    return part, places, usage


def usage_of(scorer: Scorer, labels: Labels, draw: Draw | None) -> Usage:
    """`draw` is given the places where the entries score."""
    total, vocabulary = _unused(len(scorer.entries)), labels.corpus.vocabulary.as_read_by(scorer.matcher)
    for part, places, usage in labels.map(partial(_of_block, scorer, vocabulary)):
        total = Usage(*map(np.add, total, usage))
        if draw is not None:
            draw.add(part, places)
    return total


def _rarest_words(entries: pl.Series, corpus: Corpus) -> Array:
    """The id of one word of each entry, without which no post can hold it."""
    parts = pl.DataFrame({"entry": entries, "word": entries.str.split(" ")}).explode("word")
    parts = parts.filter(~pl.col("word").is_in([GAP, CLAUSE_END]) | (pl.col("word") == pl.col("entry")))
    parts = parts.with_columns(id=corpus.vocabulary.ids_of(parts["word"]), posts=corpus.posts_with(parts["word"]))
    return parts.filter(pl.col("posts") > 0).sort("posts", "word").unique("entry", keep="first")["id"].to_numpy()


def _draw_alone(entries: pl.DataFrame, labels: Labels, draw: Draw) -> None:
    """As if the lexicon had no others, and no parts of speech."""
    words, vocabulary = entries.unique("word", keep="first", maintain_order=True), labels.corpus.vocabulary
    matcher = Matcher(words.select("word", "label"), vocabulary.language, guesses=False)

    is_clue = np.zeros(len(vocabulary), bool)
    is_clue[_rarest_words(words["word"], labels.corpus)] = True

    def places_in(part: LabelledBlock) -> tuple[LabelledBlock, Places]:
        clues = np.flatnonzero(is_clue[part.block.ids])
        part = part.take(np.unique(np.searchsorted(part.block.offsets, clues, "right") - 1))
        matches = part.block.matches(matcher, vocabulary)
        places, _ = _places(matches, np.zeros(len(matches.records)), len(words))
        return part, places._replace(items=words["entry"].to_numpy()[places.items])

    for part, places in labels.map(places_in):
        draw.add(part, places)


def draw_hidden(table: pl.DataFrame, labels: Labels, draw: Draw) -> None:
    """Find examples of the entries that posts hold only inside phrases. `table` has each one's `entry`."""
    missing = table.filter(pl.col("count") > 0)
    for _ in range(MOST_ROUNDS):
        missing = missing.filter(~draw.has_any[missing["entry"].to_numpy()])
        for entries in missing.with_columns(is_phrase=IS_PHRASE).partition_by("is_phrase"):
            _draw_alone(entries, labels, draw)
