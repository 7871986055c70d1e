"""Options, each with its default, its check and its help. The command line's are made from these.

Those here apply whatever the method. A method declares its own in the same way.
"""

import os
import re
import reprlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from enum import Enum, auto
from numbers import Integral
from typing import Any, NamedTuple, Self

from connote.errors import ConnoteError
from connote.poles import Classes

HUB_NAME = r"\w[\w.-]*/[\w.-]+"


class Input(Enum):
    """What a file option names. In Python, it may also be the thing itself."""

    WORDS = auto()  # a table of them
    BARE_WORDS = auto()  # which may be typed in place of the file's name
    POSTS = auto()
    LABELLED_POSTS = auto()
    MODEL = auto()  # a folder, or else a name on a hub


@dataclass(frozen=True, kw_only=True)
class Option:
    help: str
    metavar: str | None = None
    choices: tuple[str, ...] | None = None
    number: type | None = None  # int or float
    within: tuple[float, float] | None = None
    repeatable: bool = False
    holds: Input | None = None

    @property
    def holds_posts(self) -> bool:
        return self.holds in (Input.POSTS, Input.LABELLED_POSTS)


def option(default: Any, help: str, **details: Any) -> Any:
    """A field of an `Options` class. `details` are the fields of `Option`."""
    return field(default=default, metadata={"option": Option(help=help, **details)})


class Setting(NamedTuple):
    """An option and the value that it was given."""

    name: str
    value: Any
    default: Any
    option: Option

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    @property
    def is_default(self) -> bool:
        if self.option.repeatable:
            return not self.value
        return self.value is None if self.default is None else bool(self.value == self.default)

    def paths(self) -> list[Any]:
        items = self.value if self.option.repeatable else [self.value]
        is_read = self.option.holds not in (None, Input.MODEL)
        return [item for item in items if is_read and isinstance(item, str | os.PathLike)]

    def described(self) -> Any:
        """For a card. Files go by name alone and tables by their type, since cards get shared."""

        def plain(value: Any) -> Any:
            if self.option.holds is Input.MODEL and isinstance(value, str) and re.fullmatch(HUB_NAME, value):
                return os.path.basename(value) if os.path.isdir(value) else value
            if self.option.holds and isinstance(value, str | os.PathLike):
                return os.path.basename(os.path.normpath(value))
            return value if isinstance(value, str | int | float | None) else f"<{type(value).__name__}>"

        return list(map(plain, self.value)) if self.option.repeatable else plain(self.value)


def _is_prose(item: Any) -> bool:
    return isinstance(item, str) and " " in item and not os.path.exists(item)


def _are_words(value: Any) -> bool:
    """Whether it is a list of several words, and not of files."""
    is_list = isinstance(value, list) and len(value) > 1
    return is_list and all(isinstance(item, str) and not re.search(r"[./\\]", item) for item in value)


def _repeated(value: Any, option: Option) -> tuple[Any, ...]:
    """A list stands for several values, unless it is one collection of texts."""
    if value is None:
        return ()
    if isinstance(value, tuple):
        return value
    if option.holds is Input.BARE_WORDS and hasattr(value, "dtype"):  # a column or an array
        return tuple(value)
    is_list = isinstance(value, list | set | frozenset)
    return tuple(value) if is_list and not (option.holds_posts and any(map(_is_prose, value))) else (value,)


def _checked(name: str, value: Any, option: Option, is_text: bool) -> Any:
    if option.number:
        try:
            value = option.number(value)
        except (TypeError, ValueError):
            raise ConnoteError(f"{name} is {reprlib.repr(value)}; it must be a number") from None
    if is_text and not isinstance(value, str):
        raise ConnoteError(f"{name} must be a string, not {type(value).__name__}")
    if option.choices and value not in option.choices:
        raise ConnoteError(f"{name} is {reprlib.repr(value)}; choose from {', '.join(option.choices)}")
    if option.within and not option.within[0] <= value <= option.within[1]:
        raise ConnoteError(f"{name} is {value}; it must be from {' to '.join(map(str, option.within))}")
    return value


def checked_whole(name: str, value: Any, lowest: int, highest: int) -> int:
    if not isinstance(value, Integral) or not lowest <= int(value) <= highest:
        raise ConnoteError(f"{name} is {value!r}; it must be a whole number from {lowest} to {highest:,}")
    return int(value)


def refuse_unknown(keywords: Iterable[str]) -> None:
    for name in keywords:
        raise ConnoteError(f"unknown setting {name!r}; `help` on the call lists the known ones")


@dataclass(frozen=True, kw_only=True)
class Options:
    """A group of options, which checks its values when it is made."""

    def __post_init__(self) -> None:
        for spec in fields(self):
            value, option = getattr(self, spec.name), spec.metadata["option"]
            if option.repeatable:
                value = _repeated(value, option)
            elif value is not None or spec.default is not None:
                value = _checked(spec.name, value, option, is_text=spec.type in (str, str | None))
            object.__setattr__(self, spec.name, value)

    @classmethod
    def among(cls, keywords: Mapping[str, Any]) -> Self:
        """From those of the keywords that belong to this group."""
        return cls(**{spec.name: keywords[spec.name] for spec in fields(cls) if spec.name in keywords})

    @classmethod
    def only(cls, keywords: Mapping[str, Any]) -> Self:
        """From keywords that must all belong to this group."""
        names = {spec.name for spec in fields(cls)}
        refuse_unknown(name for name in keywords if name not in names)
        return cls(**keywords)

    def items(self) -> list[Setting]:
        return [
            Setting(spec.name, getattr(self, spec.name), spec.default, spec.metadata["option"]) for spec in fields(self)
        ]


def default_settings(*groups: type[Options]) -> dict[str, Setting]:
    """By name. An option that several groups share stands once."""
    return {setting.name: setting for group in groups for setting in group().items()}


@dataclass(frozen=True, kw_only=True)
class Reading(Options):
    """How to read posts."""

    text_column: str | None = option(None, "the column or JSON path that holds the text", metavar="NAME")
    label_column: str | None = option(None, "the column that holds labels or ratings", metavar="NAME")
    time_column: str | None = option(None, "the column that holds dates", metavar="NAME")
    label_values: str | None = option(
        None, "what labels mean, as in 0=negative,1=neutral,2=positive,x=skip, or a scale such as 1..7"
    )
    date_order: str | None = option(None, "how to read 01/02/24", choices=("day-first", "month-first", "year-first"))
    encoding: str | None = option(None, "the files' encoding (default: recognise it)", metavar="NAME")
    sheet: str | None = option(None, "the sheet of a workbook", metavar="NAME")


@dataclass(frozen=True, kw_only=True)
class Settings(Options):
    """What is known before learning, and where the labels come from."""

    poles: str | None = option(
        None, "measure another dimension: two poles from low to high, as dovish,hawkish, or one", metavar="NAMES"
    )
    seeds: Sequence[Any] = option(
        (), "a lexicon to start from in place of the bundled one", repeatable=True, holds=Input.WORDS
    )
    labels: str = option(
        "auto",
        "where posts get their labels (default: auto)",
        choices=("auto", "column", "emoticons", "transfer"),
    )
    language: str | None = option(None, "the posts' language (default: recognise it)", metavar="CODE")
    corrections: Any = option(None, "a table of entries to fix or remove", holds=Input.WORDS)
    ignore: Sequence[str] = option(
        (), "a word that must get no score, or a file of them", repeatable=True, holds=Input.BARE_WORDS
    )
    score_identities: bool = option(False, "let plain names of groups, people and places get a score")
    keep_duplicates: bool = option(False, "count every retweet and duplicate")
    teacher: Any = option(
        None,
        "a model that labels a sample of the posts: default, or a Hugging Face classifier's name or folder",
        metavar="MODEL",
        holds=Input.MODEL,
    )
    teacher_posts: int | None = option(
        None, "how many posts the teacher labels (default: up to 20,000)", number=int, within=(10, 500_000)
    )
    teacher_labels: str | None = option(None, "what the teacher's labels mean, as in joy=positive,anger=negative")
    transfer_from: Sequence[Any] = option(
        (), "labelled posts that teach the transfer model", repeatable=True, holds=Input.LABELLED_POSTS
    )
    threshold: float | None = option(
        None, "make transferred labels hard, and drop those less sure than this", number=float, within=(0.5, 1)
    )

    def __post_init__(self) -> None:
        if isinstance(self.poles, list | tuple):
            object.__setattr__(self, "poles", ",".join(map(str, self.poles)))
        if isinstance(self.poles, str) and self.classes.is_one_sided and _are_words(self.seeds):
            object.__setattr__(self, "seeds", {self.classes.positive: self.seeds})
        super().__post_init__()
        object.__setattr__(self, "poles", self.classes.poles)

    @property
    def classes(self) -> Classes:
        return Classes.named(self.poles)

    @property
    def reads_labels(self) -> bool:
        return self.labels in ("auto", "column")
