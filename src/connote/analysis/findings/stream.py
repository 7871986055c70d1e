"""One pass over the posts: score each batch, and boil it down to sums."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
import polars as pl

from connote.analysis.findings.plan import PERIODS, Plan
from connote.analysis.findings.sums import merged
from connote.corpus.shard import NO_WORDS, hashed_posts
from connote.errors import ConnoteError
from connote.io.mapping import map_batches
from connote.io.reader import Batch
from connote.io.rows import plain
from connote.io.sources import Source
from connote.io.tally import Tally
from connote.lexicon.batches import Coverage, why_unlabelled
from connote.lexicon.by_language import CACHED_BYTES
from connote.runtime import progress
from connote.runtime.kernels import Array, kernel, slot_of, slots_for
from connote.text.tokenizer import USUAL, tokenize_in_pieces

Summary = TypeVar("Summary")
FIRST_SLOTS = 1 << 16


class Observed(NamedTuple):
    """A scored batch."""

    texts: pl.Series
    posts: pl.DataFrame  # those that count, with the columns of `Plan.places` and any `copy_key`
    details: tuple[pl.DataFrame, ...]  # each with any number of rows for a `post`
    coverage: Coverage

    def placed(self, details: pl.DataFrame, *columns: str) -> pl.DataFrame:
        """The rows of the posts that count, with these columns of their posts."""
        rows = np.full(len(self.texts), -1)
        rows[self.posts["post"].to_numpy()] = np.arange(len(self.posts))
        rows = rows[details["post"].to_numpy()]
        return details.filter(rows >= 0).hstack(self.posts.select(columns)[rows[rows >= 0]])


def copy_keys(texts: pl.Series) -> pl.Series:
    """What retweets and other copies of a post share. A post without words is a copy only of the very same text."""
    hashed = [hashed_posts(tokens) for tokens in tokenize_in_pieces(texts, USUAL, CACHED_BYTES)]
    keys = [np.where(each["words_hash"] == NO_WORDS, each["text_hash"], each["words_hash"]) for each in hashed]
    return pl.Series("copy_key", np.concatenate(keys))


@kernel
def _insert(slots: Array, keys: Array, is_new: Array) -> None:
    for at in range(len(keys)):
        slot = slot_of(slots, keys[at])
        is_new[at], slots[slot] = slots[slot] == 0, keys[at]


class _Seen:
    """A set of hashes."""

    def __init__(self) -> None:
        self._slots, self._count = np.zeros(FIRST_SLOTS, np.int64), 0

    def are_new(self, hashes: pl.Series) -> Array:
        if 2 * (needed := self._count + len(hashes)) > len(self._slots):
            held, self._slots = self._slots[self._slots != 0], np.zeros(slots_for(needed), np.int64)
            _insert(self._slots, held, np.empty(len(held), np.bool_))
        _insert(self._slots, hashes.to_numpy().view(np.int64) | 1, is_new := np.empty(len(hashes), np.bool_))
        self._count += int(is_new.sum())
        return is_new


@dataclass
class Account:
    """How the posts were read and counted, for the summary and the methods paragraph."""

    tally: Tally = field(default_factory=Tally)
    counted: int = 0  # posts
    cluster: str | None = None  # the column that the intervals allow for
    languages: list[str] = field(default_factory=list)  # that were recognised, commonest first
    notes: list[str] = field(default_factory=list)


def _summarised(observe: Callable[[Batch], Observed], summarise: Callable[[Observed], Summary], batch: Batch) -> Any:
    observed = observe(batch)
    return summarise(observed), len(observed.posts), observed.coverage


def _without_duplicates(
    batches: Iterator[Observed], summarise: Callable[[Observed], Summary], plan: Plan, tally: Tally
) -> Iterator[Any]:
    seen = _Seen()
    for observed in batches:
        posts = observed.posts.filter(seen.are_new(observed.posts.select(*plan.keys, "copy_key").hash_rows()))
        tally.drop("duplicates", len(observed.posts) - len(posts))
        yield summarise(observed._replace(posts=posts)), len(posts), observed.coverage


def _check_dates(plan: Plan, tally: Tally) -> None:
    for period in (name for name in plan.by if name in PERIODS):
        is_column = period in map(plain, tally.read_as.get("group", []))
        if not is_column and "time" not in tally.read_as:
            raise ConnoteError(f"--by {period} needs dates, and no column has any; name one with --time-column")


def summaries(
    observe: Callable[[Batch], Observed],
    summarise: Callable[[Observed], Summary],
    plan: Plan,
    sources: list[Source],
    account: Account,
    scheduler: Any,
    why_left_out: str | None = None,
) -> Iterator[Summary]:
    """One for each batch. Only duplicates must be found in one place; else the workers do it all."""
    tally, coverage = account.tally, Coverage()
    if plan.drop_duplicates:
        observed = map_batches(observe, sources, plan.request, tally, scheduler)
        results = _without_duplicates(observed, summarise, plan, tally)
    else:
        results = map_batches(partial(_summarised, observe, summarise), sources, plan.request, tally, scheduler)
    for summary, counted, covered in results:
        account.counted += counted
        coverage.add(covered)
        progress.step(f"measuring: {tally.read:,} posts")
        yield summary

    coverage.note(tally, why_left_out or why_unlabelled(plan.toward))
    tally.warn_of_damage()
    if not tally.read:
        raise ConnoteError("the input holds no posts")
    _check_dates(plan, tally)
    account.languages = [code for code, _ in coverage.by_language.most_common()]
    account.cluster = plan.cluster_column or " and ".join(tally.read_as.get("author", [])) or None


def alone_if_one_author(cells: pl.DataFrame, keys: list[str], plan: Plan, account: Account) -> bool:
    """Whether the default gives way: where each group is one author's, a finding is about those authors themselves."""
    if cells["cluster"].count() == 0:
        account.cluster = None
    if plan.cluster or not account.cluster or cells["cluster"].has_nulls():
        return False
    if cells.n_unique([*keys, "cluster"]) > (cells.n_unique(keys) if keys else 1):
        return False
    who = "each group is" if keys else "all the posts are"
    account.notes.append(f"{who} by a single author in {account.cluster!r}, so the posts count as independent")
    account.cluster = None
    return True


def as_lone(cells: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
    return merged(cells, keys, pl.lit(None, pl.UInt64))
