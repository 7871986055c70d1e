"""Score any input batch by batch, in rows that join back to it."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import polars as pl

from connote.errors import LanguageWarning, warn
from connote.io.columns import Request
from connote.io.mapping import map_batches
from connote.io.reader import KEPT, Batch, peek
from connote.io.sources import Source
from connote.io.tally import Tally
from connote.lexicon.scorer import Score, Scorer
from connote.runtime import progress
from connote.text.languages import recognise

PEEKED_FILES = 20  # to see whether any of several files has ids
FEWEST_TO_CHECK = 50  # posts, to check a later file's language


class _ScoredBatch(NamedTuple):
    source: str
    posts: pl.DataFrame
    other_language: str | None  # that its posts seem to be in


class _SentScorer(Scorer):
    """For a cluster. A worker makes the hash tables itself, since they are several times the size of the entries."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Scorer, (self.entries, self.language, self.classes)


def _scored(scorer: Scorer, first_source: str, batch: Batch) -> _ScoredBatch:
    texts = batch.posts["text"]
    # Once a file is enough, and for a folder of tiny files the check would cost more than the scoring.
    is_checked = batch.is_first and (batch.source == first_source or len(texts) >= FEWEST_TO_CHECK)
    found = recognise(texts, scorer.language) if is_checked else scorer.language
    posts = batch.posts.drop("text").hstack(scorer.score_texts(texts))
    return _ScoredBatch(batch.source, posts, None if found.code == scorer.language.code else found.name)


def _warn_of_language(batch: _ScoredBatch, scorer: Scorer) -> None:
    message = (
        f"{batch.source}: the posts seem to be in {batch.other_language}, and this lexicon is for "
        f"{scorer.language.name}: its scores mean little (for a bare word list, pass --language)"
    )
    warn(message, LanguageWarning)


def _laid_out(batch: _ScoredBatch, keep: Sequence[str], *, with_file: bool, with_id: bool) -> pl.DataFrame:
    """What tells the posts apart, their scores, and the kept columns."""
    columns = {"file": pl.lit(batch.source)} if with_file else {}
    columns["row"] = pl.col("row")
    if with_id:
        columns["id"] = pl.col("id") if "id" in batch.posts.columns else pl.lit(None)
    columns |= {name: pl.col(name) for name in Score._fields}
    kept = [pl.col(KEPT + name).alias(f"input_{name}" if name in columns else name) for name in keep]
    frame = batch.posts.select(*(column.alias(name) for name, column in columns.items()), *kept)
    if not with_file:
        return frame
    # One file's ids may be numbers and another's text.
    copied = (column for column in frame if column.name not in ("row", *Score._fields))
    return frame.with_columns(column.cast(pl.String) for column in copied if not column.dtype.is_nested())


def _no_posts(scorer: Scorer, keep: Sequence[str]) -> pl.DataFrame:
    schema = {"row": pl.Int64, "text": pl.String, **{KEPT + name: pl.String for name in keep}}
    return _laid_out(_scored(scorer, "", Batch("", pl.DataFrame(schema=schema))), keep, with_file=False, with_id=False)


def score_frames(
    scorer: Scorer, sources: list[Source], request: Request, tally: Tally, scheduler: Any = None
) -> Iterator[pl.DataFrame]:
    """At least one frame, and all of one schema."""
    with_file = len(sources) > 1
    with_id = with_file and any("id" in batch.posts.columns for batch in peek(sources, request, PEEKED_FILES))
    is_first, has_warned = True, False
    sent = scorer if scheduler is None else _SentScorer(scorer.entries, scorer.language, scorer.classes)
    score = partial(_scored, sent, sources[0].name if sources else "")
    for batch in map_batches(score, sources, request, tally, scheduler):
        if batch.other_language and not has_warned:
            has_warned = True
            _warn_of_language(batch, scorer)
        tally.notes["with no label, as they are empty or in another script"] += batch.posts["label"].null_count()
        progress.step(f"scoring: {tally.read:,} posts")
        with_id |= is_first and "id" in batch.posts.columns
        is_first = False
        yield _laid_out(batch, request.keep, with_file=with_file, with_id=with_id)
    if is_first:
        yield _no_posts(scorer, request.keep)
