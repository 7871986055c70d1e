"""What is to be measured, and the group and the writer of each post."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from connote.errors import ConnoteError
from connote.io.columns import Request, kept_columns
from connote.io.dates import PERIODS
from connote.io.fields import as_names
from connote.io.reader import KEPT, Batch
from connote.lexicon.by_language import AnyScorer
from connote.lexicon.toward.scoring import Toward
from connote.settings import Reading

NO_CLUSTER = "none"
# What platforms put in place of many different writers.
NOBODY = ["[deleted]", "[removed]", "anonymous", "a google user", "amazon customer", "kindle customer", "unknown"]
NOBODY += ["nan", "null", "none", "na", "n/a"]
DIGITS = 20  # to which a number inside a name is padded
PLAIN_INTEGER, ISO_DAY = r"^(0|-?[1-9]\d{0,17})$", r"^\d{4}-\d\d-\d\d$"


@dataclass(frozen=True)
class Plan:
    scorer: AnyScorer
    reading: Reading
    by: tuple[str, ...] = ()
    sides: tuple[str, ...] = ()  # the groups that were chosen from the first of those
    cluster: str | None = None  # a column, or NO_CLUSTER; by default the input's author column, if it has one
    toward: Toward | None = None
    drop_duplicates: bool = False
    with_examples: bool = False

    @property
    def keys(self) -> list[str]:
        """The tables' own names for the columns in `by`, which can't clash with their others."""
        return [f"group_{number}" for number in range(len(self.by))]

    @property
    def cluster_column(self) -> str | None:
        return None if self.cluster == NO_CLUSTER else self.cluster

    @property
    def request(self) -> Request:
        """A column called "month" or "file" is taken as it is, unless --time-column says that the dates are meant."""
        derived = [name for name in self.by if name in (*PERIODS, "file", "language")]
        named = [name for name in self.by if name not in derived]
        named += filter(None, (self.cluster_column, self.toward and self.toward.column))
        return Request(
            self.reading,
            authors=self.cluster is None,
            keep=kept_columns(named),
            optional=tuple(name for name in derived if not (name in PERIODS and self.reading.time_column)),
            periods=tuple(name for name in derived if name in PERIODS),
        )

    def _groups(self, name: str, batch: Batch, languages: pl.Series | None) -> pl.Series | pl.Expr:
        posts = batch.posts
        if KEPT + name in posts.columns:
            return as_names(posts[KEPT + name], name)
        if name == "file":
            return pl.lit(os.path.relpath(batch.source) if os.path.isabs(batch.source) else batch.source)
        if name == "language" and languages is None:
            raise ConnoteError(
                f"{batch.source} has no column 'language'; leave out --lexicon and --language to have it recognised"
            )
        if name == "language":
            return pl.lit(languages)
        if "time" not in posts.columns:
            return pl.lit(None, pl.String)
        step = PERIODS["day" if self.sides and name == self.by[0] else name]  # a side may start on any day
        return pl.from_epoch(posts["time"]).dt.date().dt.truncate(step).cast(pl.String)

    def _clusters(self, batch: Batch) -> pl.Expr:
        """A hash, or null for a post that stands by itself."""
        column = KEPT + self.cluster_column if self.cluster_column else "author"
        if column not in batch.posts.columns or (not self.cluster and batch.posts[column].dtype.is_nested()):
            return pl.lit(None, pl.UInt64)
        names = as_names(batch.posts[column], column.removeprefix(KEPT)).str.to_lowercase()
        return pl.when(~names.is_in(NOBODY)).then(names.hash())

    def places(self, batch: Batch, languages: pl.Series | None) -> pl.DataFrame:
        """Each post's number in the batch, its groups and its cluster."""
        groups = {key: self._groups(name, batch, languages) for key, name in zip(self.keys, self.by, strict=True)}
        posts = pl.int_range(len(batch.posts), dtype=pl.UInt32, eager=True).to_frame("post")
        return posts.with_columns(**groups, cluster=self._clusters(batch))


def _order_of(names: pl.Series) -> pl.Series:
    """Numbers go by their size. So do those inside a name or a version: 1.9 comes before 1.10."""
    if names.dtype != pl.String:
        return names
    numbers = names.cast(pl.Float64, strict=False)
    if numbers.count() == names.count() and not names.str.contains(r"^\d+\.\d+0$").any():
        return numbers
    return names.str.replace_all(r"\d+", "0" * DIGITS + "$0").str.replace_all(rf"0*(\d{{{DIGITS}}})", "$1")


def sorted_groups(table: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
    """The posts without a group come last."""
    return table.sort([each for key in keys for each in (_order_of(table[key]), key)], nulls_last=True)


def look_alike(names: pl.Series) -> list[str]:
    """Some groups that may be one, typed in several ways.

    >>> look_alike(pl.Series(["Left", "left.", "right"]))
    ['Left', 'left.']
    """
    distinct = names.cast(pl.String).drop_nulls().unique(maintain_order=True)
    bare = distinct.str.normalize("NFKC").str.to_lowercase().str.strip_chars_end(".,;")
    doubled = bare.filter(bare.is_duplicated())
    return distinct.filter(bare == doubled[0]).to_list() if len(doubled) else []


def typed(names: pl.Series) -> pl.Series:
    """Groups are read as text. Whole numbers and days get their types back."""
    if names.dtype != pl.String or not names.count():
        return names
    if names.str.contains(PLAIN_INTEGER).all():
        return names.cast(pl.Int64)
    if names.str.contains(ISO_DAY).all():
        days = names.str.to_date("%Y-%m-%d", strict=False)
        return days if days.count() == names.count() else names
    return names
