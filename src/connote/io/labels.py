"""Label cells to numbers from -1 (negative) to 1 (positive)."""

import re
from dataclasses import dataclass
from functools import cache

import numpy as np
import polars as pl

from connote.errors import ConnoteError
from connote.runtime.kernels import Array
from connote.schema import class_name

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
EXAMPLE = "as in --label-values 0=negative,1=neutral,2=positive, or 1..7 for a scale from negative to positive"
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


def option_for(values: str) -> str:
    """How to type these label values. After a blank, a leading minus would be taken for another option."""
    return f"--label-values{'=' if values.startswith('-') else ' '}{values}"


@dataclass(frozen=True)
class LabelValues:
    """What the user said that labels mean."""

    stated: dict[str, float | None]  # None skips a label
    ends: Ends | None
    is_confirmed: bool  # the user has seen that they oppose the starting lexicon, or has no need to

    @property
    def meanings(self) -> dict[str, float | None]:
        """What is said of a class holds for all its names."""
        named = {name: self.stated.get(class_name(value), value) for name, value in CLASS_NAMES.items()}
        return {**named, **dict.fromkeys(MISSING), **self.stated}

    def written(self, *, flipped: bool = False) -> str:
        """As the option takes them."""
        sign = -1 if flipped else 1
        items = ["{:g}..{:g}".format(*self.ends[::sign])] if self.ends else []
        for value, meaning in self.stated.items():
            items.append(f"{value.replace(' ', '_')}={'skip' if meaning is None else class_name(sign * meaning)}")
        return ",".join(items)

    @property
    def classes_numbers(self) -> bool:
        return any(re.fullmatch(NUMBER, value) and meaning is not None for value, meaning in self.stated.items())


@cache
def label_values_of(option: str | None) -> LabelValues:
    stated: dict[str, float | None] = {}
    ends = None
    items = option.split(",") if option else []
    others = [item for item in items if item.strip() != CONFIRMED]
    for item in others:
        scale = re.fullmatch(rf"\s*({NUMBER})\s*\.\.\s*({NUMBER})\s*", item)
        value, _, meaning = map(canonical, item.rpartition("="))
        if scale and float(scale[1]) != float(scale[2]):
            ends = float(scale[1]), float(scale[2])
        elif meaning in CLASS_NAMES or meaning == "skip":
            stated[value] = CLASS_NAMES.get(meaning)
        else:
            raise ConnoteError(f"{item[:60]!r} must end in =negative, =neutral, =positive or =skip, {EXAMPLE}")
    # Two values need no stating, so stating them is deliberate. Three are often copied from a message's example.
    is_deliberate = sorted(meaning for meaning in stated.values() if meaning is not None) == [-1, 1]
    return LabelValues(stated, ends, is_deliberate or others != items)


def _refuse_unknown(cells: pl.Series, column: str, source: str) -> None:
    if len(cells):
        shown = ", ".join(repr(cell[:40]) for cell in cells.head(5))
        raise ConnoteError(
            f"{source}: unknown label{'s' if len(cells) > 1 else ''} {shown} in the column {column!r}; "
            f"say what each means in --label-values, as {cells[0][:40]!r}=skip (or =negative, =neutral, =positive), "
            "or choose --label-column"
        )


def parse_labels(column: pl.Series, values: LabelValues, source: str) -> tuple[pl.Series, pl.Series]:
    """The labels whose meaning is plain, and the ratings whose scale only the whole file shows."""
    nothing = pl.repeat(None, len(column), dtype=pl.Float32, eager=True)
    if column.dtype.is_numeric() and not (values.stated or values.ends):
        return nothing, column.cast(pl.Float32).fill_nan(None)
    cells = (column.cast(pl.List(pl.String)).list.join(",") if column.dtype == pl.List else column).cast(pl.String)
    spelled, meanings = cells.unique(maintain_order=True).drop_nulls(), values.meanings
    plain = pl.Series("plain", map(canonical, spelled), pl.String)
    known = plain.is_in(list(meanings))
    labels = plain.replace_strict(meanings, default=None, return_dtype=pl.Float32)
    ratings = pl.select(pl.when(~known).then(as_numbers(pl.lit(plain)).cast(pl.Float32))).to_series()
    if values.ends:
        unknown = ~ratings.is_between(min(values.ends), max(values.ends)).fill_null(False)
        labels = pl.Series(resolved(labels.to_numpy(), ratings.to_numpy(), values.ends), nan_to_null=True)
        ratings = ratings.clear(len(ratings))
    else:  # once one number has a class, the others' scale is anyone's guess
        unknown = ratings.is_null() | values.classes_numbers
    _refuse_unknown(spelled.filter(unknown & ~known), column.name, source)
    places = cells.cast(pl.Enum(spelled)).to_physical()
    return labels.gather(places), ratings.gather(places)
