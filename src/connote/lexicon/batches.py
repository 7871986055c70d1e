"""Score any input batch by batch, in rows that join back to it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby, islice
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from connote.io.columns import Request, kept_columns
from connote.io.fields import as_names
from connote.io.mapping import map_batches
from connote.io.reader import KEPT, Batch, peek
from connote.io.sources import Source
from connote.io.tally import Tally
from connote.lexicon.by_language import AnyScorer
from connote.lexicon.coverage import Coverage, mismatch_of, why_unlabelled
from connote.lexicon.panel import Panel
from connote.lexicon.scorer import Scorer
from connote.lexicon.toward.scoring import Targets, Toward
from connote.runtime import progress
from connote.runtime.kernels import Array
from connote.text.languages import language_of

PEEKED_FILES = 20  # to see whether any of several files has ids
SMALL_FILE_POSTS, SMALL_FILE_BYTES = 200, 1 << 15  # under both, a file is scored with others
FILES_AT_ONCE = 250


def _received(entries: pl.DataFrame, code: str, leader: Scorer | None) -> Scorer:
    return Scorer(entries, language_of(code), leader.matcher if leader else None)


class _SentScorer(Scorer):
    """For a cluster. A worker makes the hash tables itself, since they are several times the size of the entries."""

    leader: Scorer | None = None  # whose matcher it shares

    def __reduce__(self) -> tuple[Any, ...]:
        return _received, (self.entries, self.language.code, self.leader)


def for_scheduler(scorer: AnyScorer, scheduler: Any) -> AnyScorer:
    if scheduler is not None and isinstance(scorer, Scorer):
        return _SentScorer(scorer.entries, scorer.language, scorer.matcher)
    return scorer


def _sent(panel: Panel, scheduler: Any) -> Panel:
    members = tuple(each._replace(scorer=for_scheduler(each.scorer, scheduler)) for each in panel.members)
    leaders: dict[int, Scorer] = {}
    for scorer in (each.scorer for each in members if isinstance(each.scorer, _SentScorer)):
        scorer.leader = leaders.get(id(scorer.matcher))
        leaders.setdefault(id(scorer.matcher), scorer)
    return Panel(members)


def target_cells(posts: pl.DataFrame, toward: Toward | None) -> pl.Series | None:
    return as_names(posts[KEPT + toward.column], toward.column) if toward and toward.column else None


def targets_in(batch: Batch, toward: Toward | None) -> Targets | None:
    if toward is None:
        return None
    if (cells := target_cells(batch.posts, toward)) is None:
        return Targets.shared(batch.posts["text"], (toward.names,))
    return Targets.by_post(batch.posts["text"], cells)


class _ScoredBatch(NamedTuple):
    source: str | pl.Series  # of all the posts, or of each
    posts: pl.DataFrame
    results: pl.DataFrame
    coverage: Coverage


def _scored(
    panel: Panel, toward: Toward | None, first_source: str, batch: Batch, files: Array | None = None
) -> _ScoredBatch:
    results, pieces, is_unlabelled = panel.results(batch.posts["text"], targets_in(batch, toward), files)
    coverage = Coverage.of(batch, pieces, is_unlabelled, first_source)
    return _ScoredBatch(batch.source, batch.posts.drop("text"), results, coverage)


def _scored_unless_small(score: Callable[[Batch], _ScoredBatch], batch: Batch) -> _ScoredBatch | Batch:
    return batch if _is_small(batch) else score(batch)


def _scored_together(panel: Panel, toward: Toward | None, first_source: str, batches: list[Batch]) -> _ScoredBatch:
    """Small files that have the same columns."""
    posts = pl.concat([batch.posts for batch in batches], rechunk=True)
    files = np.repeat(np.arange(len(batches)), [len(batch.posts) for batch in batches])
    scored, scorer = _scored(panel, toward, first_source, Batch("", posts), files), panel.members[0].scorer
    if isinstance(scorer, Scorer):
        mismatches = (mismatch_of(scorer, batch, first_source) for batch in batches)
        scored.coverage.mismatch = next(filter(None, mismatches), None)
    return scored._replace(source=pl.Series([batch.source for batch in batches]).gather(files))


def _is_small(batch: Batch) -> bool:
    texts = batch.posts["text"]
    return batch.is_first and len(texts) < SMALL_FILE_POSTS and texts.estimated_size() < SMALL_FILE_BYTES


def _scored_batches(
    panel: Panel, toward: Toward | None, sources: list[Source], request: Request, tally: Tally, scheduler: Any
) -> Iterator[_ScoredBatch]:
    """Small files come back as they were read and are scored together here, as a batch has a fixed cost."""
    first_source = sources[0].name if sources else ""
    score: Callable[[Batch], Any] = partial(_scored, _sent(panel, scheduler), toward, first_source)
    if len(sources) > 1:
        score = partial(_scored_unless_small, score)
    batches = map_batches(score, sources, request, tally, scheduler)
    for schema, run in groupby(batches, lambda batch: batch.posts.schema if isinstance(batch, Batch) else None):
        if schema is None:
            yield from run
        else:
            while small := list(islice(run, FILES_AT_ONCE)):
                yield _scored_together(panel, toward, first_source, small)


def _laid_out(batch: _ScoredBatch, keep: Sequence[str], *, with_file: bool, with_id: bool) -> pl.DataFrame:
    """What tells the posts apart, their scores, and the kept columns."""
    columns = {"file": pl.lit(batch.source)} if with_file else {}
    columns["row"] = pl.col("row")
    if with_id:
        columns["id"] = pl.col("id") if "id" in batch.posts.columns else pl.lit(None)
    columns |= {column.name: pl.lit(column) for column in batch.results}
    kept = [pl.col(KEPT + name).alias(f"input_{name}" if name in columns else name) for name in keep]
    frame = batch.posts.select(*(column.alias(name) for name, column in columns.items()), *kept)
    if not with_file:
        return frame
    # One file's ids may be numbers and another's text.
    copied = (column for column in frame if column.name not in ("row", *batch.results.columns))
    return frame.with_columns(column.cast(pl.String) for column in copied if not column.dtype.is_nested())


def _no_posts(panel: Panel, keep: Sequence[str]) -> pl.DataFrame:
    schema = {"row": pl.Int64, "text": pl.String, **{KEPT + name: pl.String for name in keep}}
    batch = _scored(panel, None, "", Batch("", pl.DataFrame(schema=schema)))
    return _laid_out(batch, keep, with_file=False, with_id=False)


def score_frames(
    panel: Panel, toward: Toward | None, sources: list[Source], request: Request, tally: Tally, scheduler: Any
) -> Iterator[pl.DataFrame]:
    """At least one frame, and all of one schema."""
    with_file, keep = len(sources) > 1, request.keep
    if toward and toward.column:
        request = replace(request, keep=kept_columns((*keep, toward.column)))
    with_id = with_file and any("id" in batch.posts.columns for batch in peek(sources, request, PEEKED_FILES))
    is_first, coverage = True, Coverage()
    for batch in _scored_batches(panel, toward, sources, request, tally, scheduler):
        coverage.add(batch.coverage)
        progress.step(f"scoring: {tally.read:,} posts")
        with_id |= is_first and "id" in batch.posts.columns
        is_first = False
        yield _laid_out(batch, keep, with_file=with_file, with_id=with_id)
    coverage.note(tally, why_unlabelled(toward))
    if is_first:
        yield _no_posts(panel, keep)
