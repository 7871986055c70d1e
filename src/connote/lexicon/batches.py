"""Score any input batch by batch, in rows that join back to it."""

from collections import Counter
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
from connote.lexicon.by_language import ScorerByLanguage
from connote.lexicon.scorer import Score, Scorer
from connote.runtime import progress
from connote.schema import Classes
from connote.text.languages import ENGLISH, WITH_LEXICONS, language_of, recognise

PEEKED_FILES = 20  # to see whether any of several files has ids
FEWEST_TO_CHECK = 50  # posts, to check a later file's language
RESULTS = (*Score._fields, "language")
NO_LEXICON = " with no label, as it has no lexicon"
AnyScorer = Scorer | ScorerByLanguage


class _ScoredBatch(NamedTuple):
    source: str
    posts: pl.DataFrame
    mismatch: str | None  # a warning, if its posts seem to be in another language than the lexicon


def _received(entries: pl.DataFrame, code: str, classes: Classes) -> Scorer:
    return Scorer(entries, language_of(code), classes)


class _SentScorer(Scorer):
    """For a cluster. A worker makes the hash tables itself, since they are several times the size of the entries."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _received, (self.entries, self.language.code, self.classes)


def _scored(scorer: AnyScorer, first_source: str, batch: Batch) -> _ScoredBatch:
    texts = batch.posts["text"]
    posts = batch.posts.drop("text").hstack(scorer.score_texts(texts))
    if isinstance(scorer, ScorerByLanguage):
        return _ScoredBatch(batch.source, posts, None)
    # Once a file is enough, and for a folder of tiny files the check would cost more than the scoring.
    is_checked = batch.is_first and (batch.source == first_source or len(texts) >= FEWEST_TO_CHECK)
    found = recognise(texts, scorer.language) if is_checked else scorer.language
    mismatch = (
        f"{batch.source}: the posts seem to be in {found.name}, and this lexicon is for {scorer.language.name}: "
        "its scores mean little (for a bare word list, pass --language)"
    )
    return _ScoredBatch(batch.source, posts, None if found.code == scorer.language.code else mismatch)


def _note_languages(posts: Counter[str], unlabelled: int, tally: Tally) -> None:
    """`posts` are by their language's code. That they are all in English goes without saying."""
    for code in sorted(posts, key=lambda code: (-posts[code], code)) if set(posts) != {ENGLISH.code} else ():
        tally.notes[f"in {language_of(code).name}" + NO_LEXICON * (code not in WITH_LEXICONS)] = posts[code]
    lacking = sum(count for code, count in posts.items() if code not in WITH_LEXICONS)
    tally.notes["with no label, as they are empty or in another script"] += unlabelled - lacking
    if 2 * lacking > tally.read:
        warn("most posts got no label, as their language has no bundled lexicon; `build` can make one", LanguageWarning)


def _laid_out(batch: _ScoredBatch, keep: Sequence[str], *, with_file: bool, with_id: bool) -> pl.DataFrame:
    """What tells the posts apart, their scores, and the kept columns."""
    columns = {"file": pl.lit(batch.source)} if with_file else {}
    columns["row"] = pl.col("row")
    if with_id:
        columns["id"] = pl.col("id") if "id" in batch.posts.columns else pl.lit(None)
    columns |= {name: pl.col(name) for name in RESULTS if name in batch.posts.columns}
    kept = [pl.col(KEPT + name).alias(f"input_{name}" if name in columns else name) for name in keep]
    frame = batch.posts.select(*(column.alias(name) for name, column in columns.items()), *kept)
    if not with_file:
        return frame
    # One file's ids may be numbers and another's text.
    copied = (column for column in frame if column.name not in ("row", *Score._fields))
    return frame.with_columns(column.cast(pl.String) for column in copied if not column.dtype.is_nested())


def _no_posts(scorer: AnyScorer, keep: Sequence[str]) -> pl.DataFrame:
    schema = {"row": pl.Int64, "text": pl.String, **{KEPT + name: pl.String for name in keep}}
    return _laid_out(_scored(scorer, "", Batch("", pl.DataFrame(schema=schema))), keep, with_file=False, with_id=False)


def score_frames(
    scorer: AnyScorer, sources: list[Source], request: Request, tally: Tally, scheduler: Any = None
) -> Iterator[pl.DataFrame]:
    """At least one frame, and all of one schema."""
    with_file = len(sources) > 1
    with_id = with_file and any("id" in batch.posts.columns for batch in peek(sources, request, PEEKED_FILES))
    is_first, has_warned, unlabelled, by_language = True, False, 0, Counter[str]()
    if scheduler is not None and isinstance(scorer, Scorer):
        scorer = _SentScorer(scorer.entries, scorer.language, scorer.classes)
    score = partial(_scored, scorer, sources[0].name if sources else "")
    for batch in map_batches(score, sources, request, tally, scheduler):
        if batch.mismatch and not has_warned:
            has_warned = True
            warn(batch.mismatch, LanguageWarning)
        unlabelled += batch.posts["label"].null_count()
        if "language" in batch.posts.columns:
            by_language.update(dict(batch.posts["language"].drop_nulls().value_counts().rows()))
        progress.step(f"scoring: {tally.read:,} posts")
        with_id |= is_first and "id" in batch.posts.columns
        is_first = False
        yield _laid_out(batch, request.keep, with_file=with_file, with_id=with_id)
    _note_languages(by_language, unlabelled, tally)
    if is_first:
        yield _no_posts(scorer, request.keep)
