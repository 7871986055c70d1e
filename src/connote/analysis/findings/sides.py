"""Which two groups a comparison is between."""

import csv
import re
from collections.abc import Iterable
from datetime import date
from typing import Any

import polars as pl

from connote.analysis.findings.plan import PERIODS, sorted_groups
from connote.errors import ConnoteError
from connote.io.fields import as_names

OTHERS = "others"
RANGE = ".."
DAY_OR_LONGER = r"\d{4}(-\d\d){0,2}"
NUMBER = r"-?\d+(\.\d+)?"
SHOWN = 8  # groups, in a message


def sides_of(groups: Any) -> tuple[str, ...]:
    """None, one or two names, from what the user typed."""
    if groups is None:
        return ()
    items = next(csv.reader([groups], skipinitialspace=True), []) if isinstance(groups, str) else groups
    items = items if isinstance(items, Iterable) else [items]
    names = tuple(as_names(pl.Series([item]), "groups")[0] for item in items)
    if None in names or len(set(names)) != len(names) or len(names) not in (1, 2):
        raise ConnoteError("--groups takes two groups, as in A,B, or one to compare with all the others")
    return names


def _period_of(text: str, period: str) -> str:
    """A whole date stands for the period that holds it."""
    try:
        return str(pl.Series([date.fromisoformat(text)]).dt.truncate(PERIODS.get(period, "1d"))[0])
    except ValueError:
        return text[:4] if period == "year" else text


def _is_in(group: pl.Expr, name: str, by: str) -> pl.Expr:
    """Besides a group itself, a name may be a month or a year of dates, or a range of dates or numbers."""
    low, has_range, high = (part.strip() for part in name.partition(RANGE))
    high = high if has_range else low
    ends, is_it = [end for end in (low, high) if end], group == name
    if ends and all(re.fullmatch(DAY_OR_LONGER, end) for end in ends):
        low, high = _period_of(low, by), _period_of(high, by)
        is_within = (group.str.head(len(low)) >= low) & (group.str.head(len(high)) <= high)
        is_it |= group.str.contains(r"^\d{4}-\d\d-\d\d") & is_within
    if has_range and ends and all(re.fullmatch(NUMBER, end) for end in ends):
        is_it |= group.cast(pl.Float64, strict=False).is_between(float(low or "-inf"), float(high or "inf"))
    return is_it.fill_null(False)


def on_sides(groups: pl.Series, sides: tuple[str, ...], by: str) -> pl.Series:
    """Each post's side by its name, or null. Without `sides`, the groups are the sides."""
    if not sides:
        return groups
    distinct = groups.unique().drop_nulls().to_frame("group")
    is_on = [distinct.select(_is_in(pl.col("group"), name, by)).to_series() for name in sides]
    if len(sides) == 1:
        sides, is_on = (OTHERS if sides[0] != OTHERS else "the rest", *sides), [~is_on[0], *is_on]
    if (both := is_on[0] & is_on[1]).any():
        raise ConnoteError(f"the two groups overlap, as in {distinct['group'].filter(both)[0]!r}")
    names = pl.select(pl.when(is_on[0]).then(pl.lit(sides[0])).when(is_on[1]).then(pl.lit(sides[1]))).to_series()
    return groups.replace_strict(distinct["group"], names, default=None, return_dtype=pl.String)


def _listed(found: set[str]) -> str:
    return ", ".join(repr(name[:40]) for name in sorted(found)[:SHOWN]) + ", ..." * (len(found) > SHOWN)


def refuse_more_than_two(found: set[str], by: str) -> None:
    if len(found) > 2:
        raise ConnoteError(f"{by!r} has more than two groups ({_listed(found)}); choose with --groups A,B")


def in_order(with_posts: set[str], seen: set[str], sides: tuple[str, ...], by: str) -> list[str]:
    """The two sides, first and second. `seen` are some of the input's groups."""
    has = f"it has {_listed(seen)}" if seen else "it is empty"
    for name in (name for name in sides if name not in with_posts):
        raise ConnoteError(f"no scored post has {name!r} as its {by}; {has}")
    if len(with_posts) < 2:
        raise ConnoteError(f"a comparison needs scored posts of two groups in {by!r}; {has}")
    unnamed = pl.DataFrame({"name": list(with_posts.difference(sides))}, {"name": pl.String})
    return [*sorted_groups(unnamed, ["name"])["name"], *sides]
