"""What a lexicon's classes are called. Sentiment is one dimension among others, which differ only in these names."""

import re
from typing import NamedTuple

from connote.errors import ConnoteError

# The three classes, as arrays number them and as tables name them inside connote, whatever the dimension.
CLASSES = ("negative", "neutral", "positive")
NEGATIVE, NEUTRAL, POSITIVE = range(len(CLASSES))

NAME = r"[^\W\d_][\w .'&+-]{0,59}"
RESERVED = (*CLASSES, "remove", "delete", "unchanged", "skip")  # each means something else as a label
# That results have already. A pole with such a name gets a suffix there.
RESULT_COLUMNS = (
    "file row id label score matched valence language posts authors low high checked first second target feeling "
    "group name line period number"
)


def plain_name(name: str) -> str:
    """As labels are compared."""
    return name.strip().lower().replace("_", " ")


class Classes(NamedTuple):
    """The names of the low pole, the middle and the high pole.

    A one-sided dimension's low pole is the lack of its high one, and its posts are never neutral.

    >>> Classes.named("dovish, hawkish").poles, Classes.named("urgent").negative
    ('dovish,hawkish', 'not urgent')
    """

    negative: str
    neutral: str
    positive: str

    @classmethod
    def named(cls, poles: str | None) -> "Classes":
        """From the value of `--poles`."""
        if poles is None:
            return SENTIMENT
        names = [name.strip() for name in poles.split(",")]
        if len(names) > 2 or len(set(map(plain_name, names))) < len(names):
            raise ConnoteError(f"poles is {poles[:80]!r}; give one name, or two from low to high, as dovish,hawkish")
        for name in names:
            if plain_name(name) in RESERVED:
                raise ConnoteError(f"a pole can't be called {name!r}; for sentiment, leave out --poles")
            if not re.fullmatch(NAME, name):
                raise ConnoteError(f"a pole can't be called {name[:80]!r}; use a word or a few, starting with a letter")
        return cls(names[0] if names[1:] else f"not {names[0]}", CLASSES[NEUTRAL], names[-1])

    @property
    def is_sentiment(self) -> bool:
        return self == SENTIMENT

    @property
    def is_one_sided(self) -> bool:
        return self.negative == f"not {self.positive}"

    @property
    def poles(self) -> str | None:
        """The reverse of `named`."""
        if self.is_sentiment:
            return None
        return self.positive if self.is_one_sided else f"{self.negative},{self.positive}"

    @property
    def title(self) -> str:
        """What is measured, for a sentence."""
        return "sentiment" if self.is_sentiment else (self.poles or "").replace(",", " or ")

    @property
    def names(self) -> dict[str, str]:
        """By those of CLASSES."""
        return dict(zip(CLASSES, self, strict=True))

    @property
    def columns(self) -> "Classes":
        """The same as the names of a result's columns."""
        names = (name.replace(" ", "_") for name in self)
        return Classes(*(f"{name}_pole" if name in RESULT_COLUMNS.split() else name for name in names))

    @property
    def probability_columns(self) -> dict[str, str]:
        """By the names of CLASSES."""
        return {ours: f"p_{name.replace(' ', '_')}" for ours, name in self.names.items()}

    @property
    def of_posts(self) -> tuple[int, ...]:
        """The classes that a post can have."""
        return (NEGATIVE, POSITIVE) if self.is_one_sided else (NEGATIVE, NEUTRAL, POSITIVE)

    @property
    def post_labels(self) -> list[str]:
        """Their names."""
        return [self[k] for k in self.of_posts]

    @property
    def shown(self) -> dict[int, str]:
        """The classes whose shares a result gives, and their columns. "not urgent" would only repeat "urgent"."""
        return {k: self.columns[k] for k in ((POSITIVE,) if self.is_one_sided else self.of_posts)}

    @property
    def valence_ends(self) -> tuple[int, int]:
        return 0 if self.is_one_sided else -1, 1

    @property
    def example_values(self) -> str:
        """Of `--label-values`, for a message."""
        return ",".join(f"{place}={name.replace(' ', '_')}" for place, name in enumerate(self.post_labels))

    @property
    def choices(self) -> str:
        """For a message."""
        return f"{self.negative}, {self.neutral} or {self.positive}"


SENTIMENT = Classes(*CLASSES)
