"""The two groups that `--groups` chooses, which are called sides here."""

import csv
import re
from collections.abc import Iterable
from datetime import date
from typing import Any

import polars as pl

from connote.errors import ConnoteError
from connote.io.dates import PERIODS

RANGE = ".."
DAY_OR_LONGER, WHOLE_NUMBER = r"\d{4}(-\d\d){0,2}", r"-?\d+"
SHOWN = 8  # groups, in a message
GROUP = pl.col("group")


def _ends(name: str) -> tuple[str, str]:
    """Of a range. An open end is empty, and any other name is both of its ends."""
    low, is_range, high = (part.strip() for part in name.partition(RANGE))
    return low, high if is_range else low


def _are_all(pattern: str, *ends: str) -> bool:
    return any(ends) and all(re.fullmatch(pattern, end) for end in ends if end)


def sides_of(groups: Any) -> tuple[str, ...]:
    """No names, one or two, from what the user typed."""
    if groups is None:
        return ()
    items = next(csv.reader([groups], skipinitialspace=True), []) if isinstance(groups, str) else groups
    items = list(items) if isinstance(items, Iterable) else [items]
    names = tuple(str(item).strip() for item in items if isinstance(item, str) or not isinstance(item, Iterable))
    if not all(names) or len(set(names)) != len(items) or len(names) not in (1, 2):
        raise ConnoteError(
            "--groups takes two groups or ranges, as in A,B or 1..2,4..5, or one to set against the rest"
        )
    for name in names:
        if RANGE in name and _are_all(r"[\d.]+", *_ends(name)) and not _are_all(WHOLE_NUMBER, *_ends(name)):
            raise ConnoteError(
                f"the range {name} must have whole numbers or dates, since 1.10 may come before or after 1.9"
            )
    return names


def _days_of(name: str, by: str) -> tuple[str, str]:
    """As `_ends`, but a lone day stands for the period that holds it."""
    try:
        start = pl.Series([date.fromisoformat(name)]).dt.truncate(step := PERIODS.get(by, "1d"))
    except ValueError:
        return _ends(name)
    return str(start[0]), str(start.dt.offset_by(step).dt.offset_by("-1d")[0])


def _is_in(name: str, by: str) -> pl.Expr:
    """Besides a group itself, a name may be a month or a year of dates, or a range of dates or whole numbers."""
    is_it = GROUP.is_in([name, f"{name}.0"])  # as pandas writes a column with gaps
    if _are_all(DAY_OR_LONGER, *_ends(name)):
        low, high = _days_of(name, by)
        is_within = (GROUP.str.head(len(low)) >= low) & (GROUP.str.head(len(high)) <= high)
        is_it |= GROUP.str.contains(r"^\d{4}-\d\d-\d\d") & is_within
    if RANGE in name and _are_all(WHOLE_NUMBER, *_ends(name)):
        low, high = _ends(name)
        is_it |= GROUP.cast(pl.Float64, strict=False).is_between(float(low or "-inf"), float(high or "inf"))
    return is_it.fill_null(False)


def on_sides(groups: pl.Series, sides: tuple[str, ...], by: str) -> pl.Series:
    """Each post's side, as an Enum in their order, or null. For a period, `groups` are the posts' own days."""
    distinct = groups.unique().drop_nulls().to_frame("group")
    is_on = [distinct.select(_is_in(name, by)).to_series() for name in sides]
    if len(sides) == 1:
        sides, is_on = ("the rest" if sides[0] == "others" else "others", *sides), [~is_on[0], *is_on]
    if (both := is_on[0] & is_on[1]).any():
        raise ConnoteError(f"the two groups overlap, as in {distinct['group'].filter(both)[0]!r}")
    names = pl.select(pl.when(is_on[0]).then(pl.lit(sides[0])).when(is_on[1]).then(pl.lit(sides[1]))).to_series()
    return groups.replace_strict(distinct["group"], names, default=None, return_dtype=pl.String).cast(pl.Enum(sides))


def listed(groups: set[str]) -> str:
    return ", ".join(repr(name[:40]) for name in sorted(groups)[:SHOWN]) + ", ..." * (len(groups) > SHOWN)


def check_sides(sides: tuple[str, ...], with_posts: set[str], seen: set[str], by: str) -> None:
    """`seen` are some of the input's groups."""
    has = f"it has {listed(seen)}" if seen else "it is empty"
    if missing := [name for name in sides if name not in with_posts]:
        raise ConnoteError(f"no scored post has {missing[0]!r} as its {by}; {has}")
    if len(with_posts) < 2:
        raise ConnoteError(f"a comparison needs scored posts of two groups in {by!r}; {has}")
