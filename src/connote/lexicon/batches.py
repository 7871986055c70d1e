"""Score any input batch by batch, in rows that join back to it."""

import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import polars as pl

from connote.errors import LanguageWarning
from connote.io.columns import Request
from connote.io.mapping import map_batches
from connote.io.reader import KEPT, Batch, peek
from connote.io.sources import Source
from connote.io.tally import Tally
from connote.lexicon.scorer import Score, Scorer
from connote.runtime import progress
from connote.text.languages import recognise

PEEKED_FILES, FEWEST_TO_CHECK = 20, 50


def _scored(scorer: Scorer, first_source: str, batch: Batch) -> tuple[Batch, str | None]:
    texts = batch.posts["text"]
    # Once a file is enough, and for a folder of tiny files the check would cost more than the scoring.
    checked = batch.is_first and (batch.source == first_source or len(texts) >= FEWEST_TO_CHECK)
    found = recognise(texts, scorer.language) if checked else scorer.language
    posts = batch.posts.drop("text").hstack(scorer.score_texts(texts))
    return Batch(batch.source, posts), None if found.code == scorer.language.code else found.name


def score_frames(
    scorer: Scorer, sources: list[Source], request: Request, tally: Tally, scheduler: Any = None
) -> Iterator[pl.DataFrame]:
    """At least one frame, and all of one schema."""
    several = len(sources) > 1
    with_id = several and any("id" in batch.posts.columns for batch in peek(sources, request, PEEKED_FILES))
    schema, warned = None, False
    for batch, foreign in map_batches(
        partial(_scored, scorer, sources[0].name if sources else ""), sources, request, tally, scheduler
    ):
        if foreign and not warned:
            warned = True
            message = (
                f"{batch.source}: the posts seem to be in {foreign}, and this lexicon is for {scorer.language.name}"
            )
            warnings.warn(
                f"{message}: its scores mean little (for a bare word list, pass --language)",
                LanguageWarning,
                stacklevel=3,
            )
        posts = batch.posts
        tally.notes["with no label, as they are empty or in another script"] += posts["label"].null_count()
        progress.step(f"scoring: {tally.read:,} posts")
        if schema is None:
            with_id |= "id" in posts.columns
        front = [pl.lit(batch.source).alias("file")] * several + [pl.col("row")]
        front += [pl.col("id") if "id" in posts.columns else pl.lit(None).alias("id")] * with_id
        taken = {"row", *Score._fields, *["file"] * several, *["id"] * with_id}
        kept = [pl.col(KEPT + name).alias(f"input_{name}" if name in taken else name) for name in request.keep]
        frame = posts.select(*front, *Score._fields, *kept)
        if several:  # one file's ids may be numbers and another's text
            loose = [name for name in frame.columns if name not in ("row", *Score._fields)]
            frame = frame.with_columns(
                pl.col(name).cast(pl.String) for name in loose if not frame[name].dtype.is_nested()
            )
        schema = frame.schema
        yield frame
    if schema is None:
        empty = scorer.score_texts(pl.Series([], dtype=pl.String)).select(pl.col("matched").alias("row"), pl.all())
        kept = [pl.col("label").alias(f"input_{name}" if name in empty.columns else name) for name in request.keep]
        yield empty.with_columns(kept)
