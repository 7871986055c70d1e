"""One pass over the posts: score each batch, and boil it down to sums."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
import polars as pl

from connote.analysis.findings.plan import Plan
from connote.analysis.findings.sides import SHOWN, check_sides, on_sides
from connote.analysis.findings.sums import NO_BITS, Sums
from connote.corpus.shard import NO_WORDS, hashed_posts
from connote.errors import ConnoteError
from connote.io.dates import PERIODS
from connote.io.mapping import map_batches
from connote.io.reader import Batch
from connote.io.rows import plain
from connote.io.sources import Source
from connote.io.tally import Tally
from connote.lexicon.by_language import CACHED_BYTES
from connote.lexicon.coverage import Coverage
from connote.runtime import progress
from connote.runtime.hashing import slot_of, slots_for
from connote.runtime.kernels import Array, kernel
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
    coverage: Coverage = field(default_factory=Coverage)
    notes: list[str] = field(default_factory=list)


class _Counts(NamedTuple):
    """Of one batch."""

    posts: int
    dropped: Counter[str]
    sides: set[str]  # that have posts
    seen: set[str]  # some of the groups that the sides were chosen from
    coverage: Coverage


def _summarised(
    summarise: Callable[[Observed], Summary], plan: Plan, seen: _Seen | None, observed: Observed
) -> tuple[Summary, _Counts]:
    posts, dropped, sides, groups = observed.posts, Counter[str](), set[str](), set[str]()
    if plan.sides:
        key = plan.keys[0]
        groups.update(posts[key].drop_nulls().unique().sort().head(SHOWN + 1))
        posts = posts.with_columns(on_sides(posts[key], plan.sides, plan.by[0])).drop_nulls(key)
        dropped["in neither group"] = len(observed.posts) - len(posts)
        sides.update(posts[key].unique())
    if seen is not None:
        is_new = seen.are_new(posts.select(*plan.keys, "copy_key").hash_rows())
        posts, dropped["duplicates"] = posts.filter(is_new), int((~is_new).sum())
    return summarise(observed._replace(posts=posts)), _Counts(len(posts), +dropped, sides, groups, observed.coverage)


def _one_after_another(first: Callable[[Any], Any], second: Callable[[Any], Any], batch: Batch) -> Any:
    return second(first(batch))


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
) -> Iterator[Summary]:
    """One for each batch. Only duplicates must be found in one place; else the workers do it all."""
    tally, sides, seen = account.tally, set[str](), set[str]()
    if plan.drop_duplicates:
        observed = map_batches(observe, sources, plan.request, tally, scheduler)
        results: Iterator[Any] = map(partial(_summarised, summarise, plan, _Seen()), observed)
    else:
        work = partial(_one_after_another, observe, partial(_summarised, summarise, plan, None))
        results = map_batches(work, sources, plan.request, tally, scheduler)
    for summary, counts in results:
        account.counted += counts.posts
        account.coverage.add(counts.coverage)
        tally.dropped += counts.dropped
        sides |= counts.sides
        seen |= counts.seen if len(seen) <= SHOWN else set()
        progress.step(f"measuring: {tally.read:,} posts")
        yield summary

    tally.warn_of_damage()
    if not tally.read:
        raise ConnoteError("the input holds no posts")
    _check_dates(plan, tally)
    if plan.sides:
        check_sides(plan.sides, sides, seen, plan.by[0])


def settle_clusters(sums: Sums, groups: list[str], plan: Plan, account: Account) -> pl.DataFrame:
    """The final cells. Where each group is one author's, the finding is about them, and by default has no clusters."""
    cells, column = sums.cells(), plan.cluster_column or " and ".join(account.tally.read_as.get("author", []))
    is_one_each = cells.n_unique([*groups, "cluster"]) == (cells.n_unique(groups) if groups else 1)
    if is_one_each and not plan.cluster and not cells["cluster"].has_nulls():
        who = "each group is" if groups else "all the posts are"
        account.notes.append(f"{who} by a single author in {column!r}, so the posts count as independent")
        return sums.cells(NO_BITS)
    account.cluster = column if cells["cluster"].count() else None
    return cells
