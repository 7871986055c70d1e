"""Score a batch with several lexicons at once, and name the columns of their results."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

from connote.lexicon.by_language import AnyScorer, Pieces
from connote.lexicon.scorer import Scorer, as_frame, put, unlabelled
from connote.lexicon.toward.scoring import Targets
from connote.runtime.kernels import Array
from connote.schema import NO_CLASS


def totals_of(pieces: Pieces, targets: Targets | None = None) -> Array:
    """Of each post of a batch. One that doesn't name its target has no label."""
    totals, blank = unlabelled(len(pieces.texts)), unlabelled(1)
    for piece in pieces:
        if targets is None:
            put(totals, piece.rows, piece.scorer.score_tokens(piece.tokens).totals)
            put(totals, piece.rows[~piece.is_own], blank)
        else:
            for _, firsts, scored in targets.scored_in(piece):
                put(totals, piece.rows[firsts["post"]], scored.totals)
    return totals


class Member(NamedTuple):
    scorer: AnyScorer
    name: str = ""  # which no other has
    origin: str = ""  # the name of its file or set
    is_brief: bool = False  # whether it gives only its probability, under its name


class Results(NamedTuple):
    frame: pl.DataFrame
    pieces: Pieces  # of the first member
    is_unlabelled: Array  # by that one


def _shared_totals(scorers: Mapping[int, Scorer], pieces: Pieces) -> dict[int, Array]:
    """The posts are tokenized once, and matched once for all the scorers that have one matcher."""
    by_matcher: dict[int, list[int]] = defaultdict(list)
    for number, scorer in scorers.items():
        by_matcher[id(scorer.matcher)].append(number)
    parts: dict[int, list[Array]] = {number: [unlabelled(0)] for number in scorers}
    for piece in pieces:
        for numbers in by_matcher.values():
            first = scorers[numbers[0]]
            text = first.analyse(piece.tokens)
            matches = first.matcher.match_words(text)
            for number in numbers:
                parts[number].append(scorers[number].score_matches(text.words, matches).totals)
    return {number: np.concatenate(each) for number, each in parts.items()}


def _told_apart(frames: list[pl.DataFrame], prefixes: list[str]) -> list[pl.DataFrame]:
    """Where frames of different prefixes share a column, all the columns with those prefixes get them in front."""
    pairs = list(zip(prefixes, frames, strict=True))
    uses = Counter(name for _, name in {(prefix, name) for prefix, frame in pairs for name in frame.columns})
    clashing = {prefix for prefix, frame in pairs if any(uses[name] > 1 for name in frame.columns)}
    return [
        frame.select(pl.all().name.prefix(f"{prefix}_")) if prefix in clashing else frame for prefix, frame in pairs
    ]


class Panel(NamedTuple):
    members: tuple[Member, ...]

    def _passes(
        self, texts: pl.Series, targets: Targets | None, files: Array | None
    ) -> Iterator[tuple[Pieces, dict[int, Array]]]:
        """Each time that the posts are tokenized: the pieces, and some members' totals by their numbers."""
        by_language: dict[str, dict[int, Scorer]] = defaultdict(dict)
        for number, scorer in enumerate(member.scorer for member in self.members):
            if isinstance(scorer, Scorer) and targets is None and len(self.members) > 1:
                by_language[scorer.language.code][number] = scorer
            else:
                yield (pieces := Pieces(scorer, texts, files)), {number: totals_of(pieces, targets)}
        for scorers in by_language.values():
            pieces = Pieces(max(scorers.values(), key=lambda scorer: scorer.matcher.has_wildcards), texts)
            yield pieces, _shared_totals(scorers, pieces)

    def _frame(self, member: Member, pieces: Pieces, totals: Array) -> pl.DataFrame:
        classes = member.scorer.classes
        if member.is_brief:
            return pl.DataFrame(
                {classes.columns.positive: np.ascontiguousarray(totals["p_positive"])}, nan_to_null=True
            )
        frame, languages = as_frame(totals, classes), pieces.languages()
        return frame if languages is None else frame.with_columns(languages)

    def results(self, texts: pl.Series, targets: Targets | None, files: Array | None = None) -> Results:
        """`files` is as for `Pieces`."""
        passes = self._passes(texts, targets, files)
        found = {k: (pieces, totals) for pieces, some in passes for k, totals in some.items()}
        frames = [self._frame(member, *found[k]) for k, member in enumerate(self.members)]
        frames = _told_apart(frames, [member.origin for member in self.members])
        frames = _told_apart(frames, [member.name for member in self.members])
        pieces, totals = found[0]
        return Results(
            pl.DataFrame([column for frame in frames for column in frame]), pieces, totals["label"] == NO_CLASS
        )
