"""Label columns to numbers from -1 (negative) to 1 (positive)."""

import re
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from connote.errors import ConnoteError
from connote.runtime.kernels import Array

CLASSES = ("negative", "neutral", "positive")
CLASS_NAMES = {
    name: value
    for value, names in {
        -1.0: "negative,neg,very negative,extremely negative,bearish,негативный,негатив,отрицательный,negativo",
        0.0: "neutral,neu,neut,objective,нейтральный,нейтрально,neutro",
        1.0: "positive,pos,very positive,extremely positive,bullish,позитивный,позитив,положительный,positivo",
    }.items()
    for name in names.split(",")
}
MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-", "?")
# Two and four stars out of five are polar; five and six out of ten are not.
POLAR_FROM = 0.25
EXAMPLE = "as in --label-values 0=negative,1=neutral,2=positive"


def classes_of(labels: Array) -> Array:
    """0, 1 or 2, the places in CLASSES."""
    return (labels > -POLAR_FROM).astype(np.int8) + (labels >= POLAR_FROM)


def as_numbers(cells: pl.Expr) -> pl.Expr:
    """Numbers as people write them (4,0 and +1 and −1), or null."""
    plain = cells.str.strip_chars().str.replace(",", ".", literal=True).str.replace("^[−–]", "-")
    return plain.cast(pl.Float64, strict=False).fill_nan(None)


def _canonical(value: str) -> str:
    return re.sub(r"^\+?(-?\d+)([.,]0*)?( stars?)?$", r"\1", value.strip().lower().replace("_", " ").replace("−", "-"))


def _meanings(label_values: str | None) -> dict[str, float | None]:
    meanings: dict[str, float | None] = {**CLASS_NAMES, **dict.fromkeys(MISSING)}
    for pair in str(label_values).split(",") if label_values else ():
        value, _, meaning = map(_canonical, pair.rpartition("="))
        if meaning not in CLASS_NAMES and meaning != "skip":
            raise ConnoteError(f"{pair!r} must end in =negative, =neutral, =positive or =skip, {EXAMPLE}")
        meanings[value] = CLASS_NAMES.get(meaning)
    return meanings


def parse_labels(column: pl.Series, label_values: str | None, source: str) -> tuple[pl.Series, pl.Series]:
    """The labels whose meaning is plain, and the ratings whose scale only the whole file shows."""
    nothing = pl.repeat(None, len(column), dtype=pl.Float32, eager=True)
    if column.dtype.is_numeric() and not label_values:
        return nothing, column.cast(pl.Float32).fill_nan(None)
    cells, meanings = column.cast(pl.String), _meanings(label_values)
    spelled = cells.unique(maintain_order=True).drop_nulls()
    plain = pl.Series([{"true": "1", "false": "0"}.get(v, v) for v in map(_canonical, spelled)], dtype=pl.String)
    table = pl.DataFrame({"plain": plain}).select(
        known=pl.col("plain").is_in(list(meanings)),
        label=pl.col("plain").replace_strict(meanings, default=None, return_dtype=pl.Float32),
        rating=as_numbers(pl.col("plain").str.strip_suffix(" stars")).cast(pl.Float32),
    )
    unknown = spelled.filter(~table["known"] & table["rating"].is_null())
    if len(unknown):
        raise ConnoteError(
            f"{source}: unknown label {unknown[0][:40]!r} in the column {column.name!r}; say what it means with "
            f"--label-values {unknown[0][:40]!r}=skip (or =negative, =neutral, =positive), or choose --label-column"
        )
    ratings = table.select(pl.when(~pl.col("known")).then("rating")).to_series()
    places = cells.cast(pl.Enum(spelled)).to_physical()
    return table["label"].gather(places), ratings.gather(places)


@dataclass
class Scale:
    """The numbers seen in a label column, from which its scale follows."""

    values: set[float] = field(default_factory=set)
    count: int = 0

    def see(self, ratings: Array) -> None:
        seen = ratings[~np.isnan(ratings)]
        self.add(Scale(set(np.unique(seen).tolist()), len(seen)))

    def add(self, other: "Scale") -> None:
        ordered = sorted(self.values | other.values)
        self.values = set(ordered[:12] + ordered[-12:])
        self.count += other.count

    def ends(self, source: str) -> tuple[float, float]:
        """The numbers that mean wholly negative and wholly positive."""
        low, high = min(self.values), max(self.values)
        if -10 <= low < 0 and high <= 10 and not (low == -1 and high > 1):  # there -1 may mean "unknown"
            return -max(-low, high), max(-low, high)
        if low >= 0 and high <= 1:
            return 0, 1
        if low == 0 and high == 4:
            return 0, 4
        if (low >= 0.5 and 4 < high <= 5) or low == high == 4:
            return 1, 5
        if low >= 0 and 8 < high <= 10:
            return 1, 10
        shown = ", ".join(f"{value:g}" for value in sorted(self.values)[:8])
        raise ConnoteError(f"{source}: the labels {shown} could mean several things; say what, {EXAMPLE}")


def resolved(labels: Array, ratings: Array, ends: tuple[float, float] | None) -> Array:
    """
    >>> resolved(np.array([1, np.nan, np.nan]), np.array([np.nan, 1, 4]), (1, 5)).tolist()
    [1.0, -1.0, 0.5]
    """
    if ends is None:
        return labels
    scaled = np.clip(2 * (ratings - ends[0]) / (ends[1] - ends[0]) - 1, -1, 1)
    return np.where(np.isnan(ratings), labels, scaled).astype(np.float32)


def settle(scales: dict[str, Scale], earlier: Scale | None = None) -> dict[str, tuple[float, float]]:
    """Each source's scale. A source too small or uniform to show its own takes that of all together."""
    pooled = Scale()
    for scale in (*scales.values(), earlier or Scale()):
        pooled.add(scale)
    return {
        source: (scale if len(scale.values) > 1 and scale.count >= 200 else pooled).ends(source)
        for source, scale in scales.items()
        if scale.count
    }
