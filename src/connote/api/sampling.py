"""Draw posts for a person to label."""

import os
from collections.abc import Sequence
from functools import partial
from typing import Any, Unpack

import numpy as np
import polars as pl

from connote.corpus.drawing import first_drawn, varied_rows
from connote.corpus.ingest import language_for
from connote.corpus.shard import NO_WORDS, hashed_posts
from connote.errors import ConnoteError, warn
from connote.io.columns import SAMPLE_COLUMNS, Request, kept_columns
from connote.io.mapping import map_batches
from connote.io.objects import to_pandas
from connote.io.reader import KEPT, Batch, read_posts
from connote.io.sources import paths_of, sources_of
from connote.io.tally import Tally
from connote.io.writing import write_frames
from connote.keywords import ReadingKeywords, spelled_out
from connote.lexicon.batches import targets_in
from connote.lexicon.toward.scoring import TargetNames, Toward, toward_of
from connote.runtime import progress
from connote.runtime.files import PathLike, check_output
from connote.runtime.forks import fork_safe
from connote.settings import Reading, Settings, checked_whole
from connote.text.language import Language

LARGEST_SAMPLE = 100_000
LARGEST_SEED = 2**32 - 1


def _drawn(posts: pl.DataFrame, size: int, seed: int) -> pl.DataFrame:
    return posts[first_drawn(posts["hash"].to_numpy(), size, seed)]


def _candidates(language: Language, toward: Toward | None, size: int, seed: int, batch: Batch) -> pl.DataFrame:
    """A post without an id goes by its file and its row, from 1."""
    tokens = language.tokenize(batch.posts["text"])
    posts = batch.posts.with_columns(hash=hashed_posts(tokens)["words_hash"])
    if targets := targets_in(batch, toward):
        posts = posts[np.unique(targets.mentions(language, language.analyse(tokens), np.arange(len(posts)))["post"])]
    posts = _drawn(posts.filter(pl.col("hash") != NO_WORDS), size, seed)
    given = pl.col("id").cast(pl.String) if "id" in posts.columns else pl.lit(None, pl.String)
    return posts.with_columns(id=given, source=pl.lit(os.path.basename(batch.source)))


def _refuse_to_replace_labels(output: PathLike) -> None:
    """Running the command again must not wipe out hours of labelling."""
    if os.path.isfile(output) and os.path.getsize(output):
        try:
            labels = read_posts(output, Request(Reading(), labels=True), Tally())["label"].count()
        except ConnoteError:  # such as a label of the user's own making
            labels = 1
        if labels:
            raise ConnoteError(f"{output} may hold labels, which a new sample would replace; write to another file")


@fork_safe
@spelled_out(Reading)
def sample(
    posts: Any,
    n: int = 200,
    *,
    seed: int = 0,
    output: PathLike | None = None,
    keep: Sequence[str] = (),
    target: TargetNames = None,
    language: str | None = None,
    poles: Any = None,
    **reading: Unpack[ReadingKeywords],
) -> Any:
    """Draw a random sample without near-duplicates, to be labelled for `build` or for `measure`.

    Args:
        posts: As for `build`.
        n: How many to draw.
        seed: The same posts and seed give the same sample, and a larger sample starts with a smaller one.
        output: A file to write it to. In xlsx, each label is chosen from a list.
        keep: Columns to copy from the input.
        target: Draw only posts that name this, as for `measure`.
        language: The posts' language. By default it is recognised.
        poles: As for `build`. The list in a workbook then has their names.
        **reading: How to read the posts.

    Returns:
        A frame with `id`, `text` and an empty `label`. For pandas input it is pandas'.

    Example:
        >>> import connote
        >>> drawn = connote.sample("examples/rail_posts.csv", 50)
        >>> drawn.columns, len(drawn)
        (['id', 'text', 'label'], 50)
    """
    size, seed = checked_whole("n", n, 1, LARGEST_SAMPLE), checked_whole("seed", seed, 0, LARGEST_SEED)
    classes = Settings(poles=poles).classes
    kept, toward = kept_columns(keep), toward_of(target)
    sources, tally, request = sources_of(posts), Tally(), Request(Reading.only(reading), keep=kept)
    if output is not None:
        check_output(output, paths_of(sources))
        _refuse_to_replace_labels(output)
    spoken, sources = language_for(sources, language, request, tally)

    candidates = pl.DataFrame(schema={"hash": pl.Int64})
    for more in map_batches(partial(_candidates, spoken, toward, size, seed), sources, request, tally):
        candidates = _drawn(pl.concat([candidates, more], how="diagonal_relaxed"), size, seed)
        progress.step(f"reading: {tally.read:,} posts")
    tally.warn_of_damage()
    if candidates.is_empty():
        lack = f"names {toward}" if toward else "has any words"
        raise ConnoteError(f"none of the {tally.read:,} posts {lack}, so there is nothing to label")
    drawn = candidates[varied_rows(spoken.words_in(candidates["text"]), size)]
    if len(drawn) < size:
        warn(f"the sample has only {len(drawn):,} posts, since the others are copies or near-duplicates of these")

    place = pl.format("{}:{}", "source", pl.col("row") + 1) if sources[1:] else (pl.col("row") + 1).cast(pl.String)
    drawn = drawn.with_columns(id=pl.coalesce("id", place), label=pl.lit(None, pl.String))
    others = (pl.col(KEPT + name).alias(f"{name}_kept" if name in SAMPLE_COLUMNS else name) for name in kept)
    table = drawn.select(*SAMPLE_COLUMNS, *others)
    if output is not None:
        write_frames([table], output, choices={"label": classes.post_labels})
    return to_pandas(table) if all(source.indexes for source in sources) else table
