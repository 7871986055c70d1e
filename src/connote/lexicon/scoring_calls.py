"""The calls that score many posts, which a lexicon and a set of them share."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Unpack

import polars as pl

from connote.errors import ConnoteError
from connote.io.columns import Request, kept_columns
from connote.io.sources import Source, like_input, paths_of, sources_of
from connote.io.tally import Tally
from connote.io.writing import write_frames
from connote.keywords import ReadingKeywords, spelled_out
from connote.lexicon.batches import score_frames
from connote.lexicon.panel import Panel
from connote.lexicon.toward.scoring import TargetNames, toward_of
from connote.runtime.files import PathLike, check_output
from connote.runtime.forks import Resident, fork_safe
from connote.settings import Reading


def _sources(posts: Any) -> list[Source]:
    try:
        return sources_of(posts)
    except ConnoteError as error:
        is_text = isinstance(posts, str) and " " in posts and "no such file" in str(error)
        raise ConnoteError(f"{error}; to score one text, use score_text (--text)") if is_text else error from None


class ScoresPosts(Resident):
    @cached_property
    def panel(self) -> Panel:
        raise NotImplementedError

    @fork_safe
    @spelled_out(Reading)
    def score(
        self,
        posts: Any,
        *,
        keep: Sequence[str] = (),
        target: TargetNames = None,
        target_column: str | None = None,
        scheduler: Any = None,
        **reading: Unpack[ReadingKeywords],
    ) -> Any:
        """Score many posts. For one text, `score_text` is quicker.

        Args:
            posts: A path, a list of paths, texts, or a pandas, polars or Arrow column or table.
            keep: Columns to copy from the input.
            target: Count only what is said of this: its names, in a list or with commas between them.
            target_column: The column that has each post's target.
            scheduler: A Dask client, or its scheduler's address.

        Returns:
            A row for each post, in order, with `row`, `label`, `score`, `positive`, `negative`, `matched`,
            `p_negative`, `p_neutral`, `p_positive` and `valence`; the default lexicon adds `language`, and
            other dimensions have their poles' names. It is a polars frame or, for pandas input, a pandas frame with
            the same index.

        Example:
            >>> import connote
            >>> connote.load({"good": "positive"}).score(["a good day", "a day"])["score"].to_list()
            [1.5, 0.0]
        """
        sources, tally, toward = _sources(posts), Tally(), toward_of(target, target_column)
        request = Request(Reading.only(reading), keep=kept_columns(keep))
        scores = pl.concat(list(score_frames(self.panel, toward, sources, request, tally, scheduler)))
        tally.warn_of_damage()
        return like_input(scores, sources)

    @fork_safe
    @spelled_out(Reading)
    def score_to(
        self,
        posts: Any,
        output: PathLike | None,
        *,
        keep: Sequence[str] = (),
        target: TargetNames = None,
        target_column: str | None = None,
        scheduler: Any = None,
        **reading: Unpack[ReadingKeywords],
    ) -> Tally:
        """Score posts into a file, in bounded memory.

        Args:
            posts: As for `score`.
            output: A file, whose extension picks the format, or None for standard output.
            keep: Columns to copy from the input.
            target: Count only what is said of this: its names, in a list or with commas between them.
            target_column: The column that has each post's target.
            scheduler: A Dask client, or its scheduler's address.

        Returns:
            How many posts were `read`, and how many records were `dropped` for each reason.

        Example:
            >>> import connote
            >>> connote.load().score_to(["a good day", "a day"], "scores.csv").read
            2
        """
        sources, tally, toward = _sources(posts), Tally(), toward_of(target, target_column)
        request = Request(Reading.only(reading), keep=kept_columns(keep))
        if output is not None:
            check_output(output, paths_of(sources))
        write_frames(score_frames(self.panel, toward, sources, request, tally, scheduler), output)
        tally.warn_of_damage()
        return tally
