"""Every setting, with its default, its check and its help. The command line's options are made from these."""

import os
import reprlib
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Self

from connote.errors import ConnoteError


def option(default: Any, help: str, **more: Any) -> Any:
    """`more` may hold `choices`, `within` (bounds), `type`, `metavar`, a `hint` for a value of the wrong type, and
    `many` for a repeatable option.

    Such an option may also take `posts` or `words` themselves, in place of files of them.
    """
    return field(default=default, metadata={"help": help, **more})


def _is_prose(item: Any) -> bool:
    return isinstance(item, str) and " " in item and not os.path.exists(item)


def _number(name: str, value: Any, kind: type) -> Any:
    try:
        return kind(value)
    except (TypeError, ValueError):
        raise ConnoteError(f"{name} is {reprlib.repr(value)}; it must be a number") from None


@dataclass(frozen=True, kw_only=True)
class Options:
    def __post_init__(self) -> None:
        for spec in fields(self):
            value, rules = getattr(self, spec.name), spec.metadata
            if rules.get("words") and hasattr(value, "dtype"):  # a column or an array
                value = list(value)
            if "type" in rules and value is not None:
                object.__setattr__(self, spec.name, value := _number(spec.name, value, rules["type"]))
            if rules.get("many") and not isinstance(value, tuple):
                is_list = isinstance(value, list | set | frozenset) and not (
                    rules.get("posts") and any(map(_is_prose, value))
                )
                listed = () if value is None else tuple(value) if is_list else (value,)
                object.__setattr__(self, spec.name, listed)
            if value is None:
                continue
            if spec.type in (str, str | None) and not isinstance(value, str):
                raise ConnoteError(f"{spec.name} must be a string, not {type(value).__name__}{rules.get('hint', '')}")
            if "choices" in rules and value not in rules["choices"]:
                raise ConnoteError(f"{spec.name} is {reprlib.repr(value)}; choose from {', '.join(rules['choices'])}")
            if "within" in rules and not rules["within"][0] <= value <= rules["within"][1]:
                raise ConnoteError(f"{spec.name} is {value}; it must be from {' to '.join(map(str, rules['within']))}")

    @classmethod
    def take(cls, given: dict[str, Any]) -> Self:
        """Move this class's settings out of keyword arguments."""
        return cls(**{spec.name: given.pop(spec.name) for spec in fields(cls) if spec.name in given})

    @classmethod
    def only(cls, given: dict[str, Any]) -> Self:
        """As `take`, but no keyword may be left over."""
        options = cls.take(given)
        if given:
            raise ConnoteError(f"unknown setting {next(iter(given))!r}; see docs/api.md for the names")
        return options

    def files(self) -> list[Any]:
        """The paths that these settings read."""
        values = [getattr(self, spec.name) for spec in fields(self) if spec.metadata.get("metavar") == "FILE"]
        items = [item for value in values for item in (value if isinstance(value, tuple) else [value])]
        return [item for item in items if isinstance(item, str | os.PathLike)]

    def described(self) -> dict[str, Any]:
        """The settings for a card. Files go by name alone, since cards get shared."""

        def plain(value: Any, is_file: bool) -> Any:
            if isinstance(value, tuple):
                return [plain(item, is_file) for item in value]
            if is_file and isinstance(value, str | os.PathLike):
                return os.path.basename(os.path.normpath(value))
            return value if isinstance(value, str | int | float | None) else f"<{type(value).__name__}>"

        return {s.name: plain(getattr(self, s.name), s.metadata.get("metavar") == "FILE") for s in fields(self)}


@dataclass(frozen=True, kw_only=True)
class Reading(Options):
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
    method: str = option("blend", "how to learn (default: blend)", choices=("blend", "timeseries", "two-step"))
    seeds: Sequence[Any] = option((), "a lexicon to start from in place of the bundled one", many=True, metavar="FILE")
    labels: str = option(
        "auto",
        "where posts get their labels (default: auto)",
        choices=("auto", "column", "emoticons", "transfer"),
        hint='; to give the posts their labels, pass a table such as {"text": texts, "label": labels}',
    )
    language: str | None = option(None, "the posts' language (default: recognise it)", metavar="CODE")
    corrections: Any = option(None, "a table of entries to fix or remove", metavar="FILE")
    ignore: Sequence[str] = option(
        (), "a word that must get no score, or a file of them", many=True, words=True, metavar="FILE"
    )
    score_identities: bool = option(False, "let names of religions, peoples, genders and orientations get a score")
    keep_duplicates: bool = option(False, "count every retweet and duplicate")
    transfer_from: Sequence[Any] = option(
        (), "labelled posts that teach the transfer model", many=True, posts=True, metavar="FILE"
    )
    threshold: float | None = option(
        None, "make transferred labels hard, and drop those less sure than this", type=float, within=(0.5, 1)
    )
    vocabulary_size: int | None = option(
        None, "the most words to learn (default: 60,000; timeseries 10,000)", type=int, within=(10, 400_000)
    )
    min_count: int | None = option(
        None, "posts that a word needs (default: by the corpus's size)", type=int, within=(1, 10**9)
    )
    window: int | None = option(
        None, "posts between two points of a series (default: by the corpus's size)", type=int, within=(1, 10**10)
    )
    remove_outliers: bool = option(False, "leave out of training the seed words that cross-validation gets wrong")
    contrast: Sequence[Any] = option(
        (), "two-step: texts of the domain, low in opinion", many=True, posts=True, metavar="FILE"
    )
    general: Sequence[Any] = option((), "two-step: general texts, such as news", many=True, posts=True, metavar="FILE")
    subjective_words: Any = option(None, "two-step: a word list that marks opinionated posts", metavar="FILE")
    solver: str = option("mean-field", "two-step: the Ising solver", choices=("mean-field", "belief", "gibbs"))
    beta: float | None = option(None, "two-step: the inverse temperature (default: 0.4)", type=float, within=(0, 10))
    paper_weights: bool = option(False, "two-step: the paper's literal edge weights, which collapse on large corpora")
    combined: bool = option(False, "two-step: add the seed's strong words (the paper's section 6)")

    def __post_init__(self) -> None:
        super().__post_init__()
        is_two_step = self.method == "two-step"
        transfers = self.labels == "transfer" or (self.labels == "auto" and not is_two_step)
        needs = {
            "--method two-step": (is_two_step, "contrast general subjective_words solver beta paper_weights combined"),
            "--method blend or timeseries": (not is_two_step, "window remove_outliers"),
            "--labels transfer": (transfers, "transfer_from threshold"),
        }
        defaults = {spec.name: spec.default for spec in fields(self)}
        for need, (met, names) in needs.items():
            for name in () if met else names.split():
                value = getattr(self, name)
                if not isinstance(value, type(defaults[name])) or (
                    len(value) if isinstance(value, tuple) else value != defaults[name]
                ):
                    raise ConnoteError(f"--{name.replace('_', '-')} has no effect without {need}")

    @property
    def reads_labels(self) -> bool:
        return self.labels in ("auto", "column")
