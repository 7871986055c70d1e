"""How input was read and what was dropped, and the limits on input."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import polars as pl

from connote.errors import DamageWarning, warn

MB = 1 << 20
LONGEST_POST = 5 * MB
LONGEST_LINE = 32 * MB
LARGEST_DOCUMENT = 512 * MB  # what must be held whole: one JSON value, or a workbook once unzipped
DEEPEST_JSON = 200
SHOWN_DAMAGE, SHOWN_NAMES, SHOWN_WORDS = 5, 20, 3
SKIPPED = "\0skipped"  # a column that marks the records which are counted as dropped, but keep their positions


def listed_counts(by_name: Mapping[str, int]) -> str:
    """For a summary or a message."""
    return ", ".join(f"{count:,} {name}" for name, count in by_name.items())


def some_of(words: pl.Series) -> str:
    """For a message.

    >>> some_of(pl.Series(["a", "b", "c", "d", "e"]))
    "'a', 'b', 'c' and 2 more"
    """
    shown = ", ".join(repr(word[:60]) for word in words.head(SHOWN_WORDS))
    return f"{shown} and {len(words) - SHOWN_WORDS:,} more" if len(words) > SHOWN_WORDS else shown


@dataclass
class Tally:
    """Every record that was read, and the reason for each one that went no further."""

    read: int = 0
    dropped: Counter[str] = field(default_factory=Counter)
    notes: Counter[str] = field(default_factory=Counter)
    damage: list[str] = field(default_factory=list)
    read_as: dict[str, list[str]] = field(default_factory=dict)  # each role's columns, the scales and the encodings

    def used(self, role: str, *names: str | None) -> None:
        if found := {name for name in (*self.read_as.get(role, ()), *names) if name}:
            self.read_as = dict(sorted({**self.read_as, role: sorted(found)[:SHOWN_NAMES]}.items()))

    def named(self, role: str) -> str:
        """A role's columns, for a message."""
        return " and ".join(map(repr, self.read_as.get(role, [role])))

    def drop(self, reason: str, count: int) -> None:
        if count:
            self.dropped[reason] += int(count)

    def damaged(self, name: str, place: str, cause: str) -> None:
        self.drop("damaged", 1)
        if len(self.damage) < SHOWN_DAMAGE:
            self.damage.append(f"{name}, {place}: {cause}")

    def add(self, other: "Tally") -> None:
        self.read += other.read
        self.dropped += other.dropped
        self.notes += other.notes
        self.damage = (self.damage + other.damage)[:SHOWN_DAMAGE]
        for role, names in other.read_as.items():
            self.used(role, *names)

    def warn_of_damage(self) -> None:
        if count := self.dropped["damaged"]:
            message = f"skipped {count:,} damaged record{'s' * (count > 1)}: {'; '.join(self.damage)}"
            warn(message, DamageWarning)
