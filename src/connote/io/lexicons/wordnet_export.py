"""SentiWordNet's lines. Its readers in NLTK find a line by WordNet's id for a sense, and others by its words."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import polars as pl

HEADER = "# POS\tID\tPosScore\tNegScore\tSynsetTerms\tGloss"
FIRST_UNUSED_ID = 90_000_000  # an id is a position in one of WordNet's files, which are far shorter


class Sense(NamedTuple):
    tag: str
    id: int
    rank: int  # among its word's senses, from 1


def installed_wordnet() -> Any:
    """NLTK's, or None."""
    try:
        from nltk.corpus import wordnet

        wordnet.ensure_loaded()
    except (ImportError, LookupError):
        return None
    return wordnet


def _senses(wordnet: Any, term: str, tag: str, number: int) -> Iterator[Sense]:
    if wordnet is None:
        yield Sense(tag, FIRST_UNUSED_ID + number, 1)
        return
    synsets = dict.fromkeys(lemma.synset() for lemma in wordnet.lemmas(term, tag))
    yield from (Sense(tag, synset.offset(), rank) for rank, synset in enumerate(synsets, 1))


def sense_lines(entries: pl.DataFrame, wordnet: Any) -> tuple[list[str], set[int]]:
    """From `entry`, `term`, `tag`, `positive` and `negative`: the lines, and the entries that are in one.

    Synonyms share a sense. It gets the mean of their probabilities, each weighted by one over the sense's rank.
    """
    members = defaultdict(list)
    for number, entry in enumerate(entries.iter_rows(named=True)):
        for sense in _senses(wordnet, entry["term"], entry["tag"], number):
            members[sense.tag, sense.id].append(entry | {"rank": sense.rank})
    lines = [HEADER]
    for (tag, offset), words in sorted(members.items()):
        total = sum(1 / word["rank"] for word in words)
        positive, negative = (
            sum(word[side] / word["rank"] for word in words) / total for side in ("positive", "negative")
        )
        terms = " ".join(f"{word['term']}#{word['rank']}" for word in words)
        lines.append(f"{tag}\t{offset:08}\t{positive:.4f}\t{negative:.4f}\t{terms}\tfrom connote")
    return lines, {word["entry"] for words in members.values() for word in words}
