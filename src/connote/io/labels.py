"""Label cells to numbers from -1 (negative) to 1 (positive)."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache

import numpy as np
import polars as pl

from connote.errors import ConnoteError
from connote.poles import NEUTRAL, SENTIMENT, Classes, plain_name
from connote.runtime.kernels import Array

CLASS_NAMES = {
    name: value
    for value, names in {
        -1.0: "negative,neg,very negative,extremely negative,bearish,негативный,негатив,отрицательный,negativo",
        0.0: "neutral,neu,neut,objective,нейтральный,нейтрально,neutro",
        1.0: "positive,pos,very positive,extremely positive,bullish,позитивный,позитив,положительный,positivo",
    }.items()
    for name in names.split(",")
}
MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-", "?", "[]")
NUMBER = r"-?\d+(?:\.\d+)?"
PRESENT, ABSENT = ("yes", "y", "x"), ("no", "n", "none", "neutral", "other", "[]")  # of a one-sided dimension
LIKE_THE_POLE = 0.8  # as difflib measures it
CONFIRMED = "confirmed"
Ends = tuple[float, float]  # the ratings that mean wholly negative and wholly positive


def resolved(labels: Array, ratings: Array, ends: Ends | None) -> Array:
    """
    >>> resolved(np.array([1, np.nan, np.nan]), np.array([np.nan, 1, 4]), (1, 5)).tolist()
    [1.0, -1.0, 0.5]
    """
    if ends is None:
        return labels
    scaled = np.clip(2 * (ratings - ends[0]) / (ends[1] - ends[0]) - 1, -1, 1)
    return np.where(np.isnan(ratings), labels, scaled).astype(np.float32)


def as_numbers(cells: pl.Expr) -> pl.Expr:
    """Numbers as people write them (4,0 and +1 and −1), or null."""
    plain = cells.str.strip_chars().str.replace(",", ".", literal=True).str.replace("^[−–]", "-")
    return plain.cast(pl.Float64, strict=False).fill_nan(None)


def canonical(cell: str) -> str:
    """One spelling for each label.

    >>> [canonical(cell) for cell in ("Very_Positive ", "4,0 stars", "4.5 out of 5 stars", "TRUE", '["neg"]')]
    ['very positive', '4', '4.5', '1', 'neg']
    """
    cell = re.sub(r"""^\[["']([^"']*)["']\]$""", r"\1", cell.strip()).lower().replace("_", " ")
    written = re.sub("^[−–]", "-", cell).replace(",", ".")
    number = re.fullmatch(r"([-+]?\d*\.?\d+(?:e[-+]?\d+)?)\.?(?:/5| out of 5)?(?: stars?)?", written)
    return (
        np.format_float_positional(float(number[1]) + 0.0, trim="-")
        if number
        else {"true": "1", "false": "0"}.get(cell, cell)
    )


def listed_in(label: str) -> list[str]:
    """
    >>> listed_in("['anger', 'joy']"), listed_in("fear; sadness")
    (['anger', 'joy'], ['fear', 'sadness'])
    """
    return [name.strip("[]'\" ") for name in re.split("[,;|]", label)]


@cache
def names_for(classes: Classes) -> dict[str, float]:
    """The labels that need no explaining."""
    if classes.is_sentiment:
        return CLASS_NAMES
    own = {plain_name(classes[number]): float(number - NEUTRAL) for number in classes.of_posts}
    if classes.is_one_sided:
        return dict.fromkeys(PRESENT, 1.0) | dict.fromkeys(ABSENT, -1.0) | own
    return {name: value for name, value in CLASS_NAMES.items() if not value} | {"yes": 1.0, "no": -1.0} | own


def example_for(classes: Classes) -> str:
    scale = f"1..7 for a scale from {classes.negative} to {classes.positive}"
    return f"as in --label-values {classes.example_values}, or {scale}"


def option_for(values: str) -> str:
    """How to type these label values. After a blank, a leading minus would be taken for another option."""
    return f"--label-values{'=' if values.startswith('-') else ' '}{values}"


@dataclass(frozen=True)
class LabelValues:
    """What the user said that labels mean."""

    stated: dict[str, float | None]  # None skips a label
    ends: Ends | None
    is_confirmed: bool  # the user has seen that they oppose the starting lexicon, or has no need to
    classes: Classes = SENTIMENT

    def name_of(self, meaning: float) -> str:
        return plain_name(self.classes[NEUTRAL + int(meaning)])

    @property
    def meanings(self) -> dict[str, float | None]:
        """What is said of a class holds for all its names."""
        named = {name: self.stated.get(self.name_of(value), value) for name, value in names_for(self.classes).items()}
        return {**dict.fromkeys(MISSING), **named, **self.stated}

    def meanings_of(self, labels: Iterable[str]) -> dict[str, float | None]:
        """Also of these canonical labels. In one dimension's eyes, all others are its absence: joy is not anger."""
        if not self.classes.is_one_sided:
            return self.meanings
        own, names = self.name_of(1), (label for label in labels if not re.fullmatch(NUMBER, label))
        said = {name: 1.0 if own in listed_in(name) else -1.0 for name in names}
        # "angry" may well be meant as anger, so it stays unknown.
        doubtful = get_close_matches(own, [name for name in said if said[name] < 0], len(said) + 1, LIKE_THE_POLE)
        return {name: meaning for name, meaning in said.items() if name not in doubtful} | self.meanings

    def written(self, *, flipped: bool = False) -> str:
        """As the option takes them."""
        sign = -1 if flipped else 1
        items = ["{:g}..{:g}".format(*self.ends[::sign])] if self.ends else []
        for value, meaning in self.stated.items():
            items.append(f"{value.replace(' ', '_')}={'skip' if meaning is None else self.name_of(sign * meaning)}")
        return ",".join(items)

    @property
    def classes_numbers(self) -> bool:
        return any(re.fullmatch(NUMBER, value) and meaning is not None for value, meaning in self.stated.items())


@cache
def label_values_of(option: str | None, classes: Classes = SENTIMENT) -> LabelValues:
    stated: dict[str, float | None] = {}
    ends = None
    items = option.split(",") if option else []
    others = [item for item in items if item.strip() != CONFIRMED]
    for item in others:
        scale = re.fullmatch(rf"\s*({NUMBER})\s*\.\.\s*({NUMBER})\s*", item)
        value, _, meaning = map(canonical, item.rpartition("="))
        if scale and float(scale[1]) != float(scale[2]):
            ends = float(scale[1]), float(scale[2])
        elif meaning in names_for(classes) or meaning == "skip":
            stated[value] = names_for(classes).get(meaning)
        else:
            raise ConnoteError(f"{item[:60]!r} must end in {_endings(classes)} or =skip, {example_for(classes)}")
    # Two values need no stating, so stating them is deliberate. Three are often copied from a message's example.
    is_deliberate = sorted(meaning for meaning in stated.values() if meaning is not None) == [-1, 1]
    return LabelValues(stated, ends, is_deliberate or others != items, classes)


def _endings(classes: Classes) -> str:
    return ", ".join(f"={name.replace(' ', '_')}" for name in classes.post_labels)


def _refuse_unknown(cells: pl.Series, column: str, source: str, classes: Classes) -> None:
    if len(cells):
        shown = ", ".join(repr(cell[:40]) for cell in cells.head(5))
        raise ConnoteError(
            f"{source}: unknown label{'s' if len(cells) > 1 else ''} {shown} in the column {column!r}; "
            f"say what each means in --label-values, as {cells[0][:40]!r}=skip (or {_endings(classes)}), "
            "or choose --label-column"
        )


def _refuse_upside_down(column: pl.Series, values: LabelValues, source: str) -> None:
    """Numbers run from the low pole to the high one, but under the low pole's name a 1 is likelier to mean that."""
    low, high = (values.name_of(sign).replace(" ", "_") for sign in (-1, 1))
    is_named_low = not values.classes.is_sentiment and plain_name(column.name).removeprefix("is ") == values.name_of(-1)
    if is_named_low and not (values.stated or values.ends):
        raise ConnoteError(
            f"{source}: say what the column {column.name!r} means, as in --label-values 1={low},0={high}"
        )


def parse_labels(column: pl.Series, values: LabelValues, source: str) -> tuple[pl.Series, pl.Series]:
    """The labels whose meaning is plain, and the ratings whose scale only the whole file shows."""
    _refuse_upside_down(column, values, source)
    nothing = pl.repeat(None, len(column), dtype=pl.Float32, eager=True)
    if column.dtype.is_numeric() and not (values.stated or values.ends):
        return nothing, column.cast(pl.Float32).fill_nan(None)
    cells = (column.cast(pl.List(pl.String)).list.join(",") if column.dtype == pl.List else column).cast(pl.String)
    spelled = cells.unique(maintain_order=True).drop_nulls()
    plain = pl.Series("plain", map(canonical, spelled), pl.String)
    meanings = values.meanings_of(plain)
    known = plain.is_in(list(meanings))
    labels = plain.replace_strict(meanings, default=None, return_dtype=pl.Float32)
    ratings = pl.select(pl.when(~known).then(as_numbers(pl.lit(plain)).cast(pl.Float32))).to_series()
    if values.ends:
        unknown = ~ratings.is_between(min(values.ends), max(values.ends)).fill_null(False)
        labels = pl.Series(resolved(labels.to_numpy(), ratings.to_numpy(), values.ends), nan_to_null=True)
        ratings = ratings.clear(len(ratings))
    else:  # once one number has a class, the others' scale is anyone's guess
        unknown = ratings.is_null() | values.classes_numbers
    _refuse_unknown(spelled.filter(unknown & ~known), column.name, source, values.classes)
    places = cells.cast(pl.Enum(spelled)).to_physical()
    return labels.gather(places), ratings.gather(places)
