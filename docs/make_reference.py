"""Write docs/reference/api.md from the signatures and docstrings of the public API.

Run `python docs/make_reference.py` after changing either. A test fails until the page is up to date.
"""

import dataclasses
import inspect
import re
import textwrap
import typing
from collections.abc import Iterator
from pathlib import Path

import connote
from connote import sklearn, vader
from connote.analysis.drift import Drift
from connote.api.results import Comparison, Finding, Measurement, TargetRanking
from connote.api.reviewing import Review
from connote.lexicon.explanation import Explanation, Part, Shift
from connote.lexicon.scorer import Score

PAGE = Path(__file__).parent / "reference" / "api.md"
RESULTS = (Score, Explanation, Part, Shift, Finding, Measurement, Comparison, TargetRanking, Drift, Review)
ADAPTERS = (vader.SentimentIntensityAnalyzer, sklearn.LexiconClassifier, sklearn.LexiconFeatures)
# Other modules of the package use these members, and users have no need of them.
INTERNAL = {"chosen", "found", "joined", "pieces", "study", "verdict", "with_table", "without"}
READING = "the [reading options](#reading-options)"

INTRODUCTION = """\
# Python API

`docs/make_reference.py` generates this page from the docstrings. To change it, edit them and run that script.

Tables come back as polars data frames. For pandas input, `score`, `read` and `tag` return pandas frames with the same
index.

Every call works in the workers of `multiprocessing.Pool`, although `score` already uses all the cores. The threads of
polars don't survive a fork, so a forked worker hands its calls to a helper process, which takes a second to start. The
usual methods of a returned frame, such as `to_pandas`, `filter` and `write_csv`, go there too. Other polars code can
still hang in a forked worker, so run it in the parent or use the `spawn` start method."""


def sections_of(doc: str) -> dict[str, str]:
    """A docstring's sections by their titles. The opening text has the title ""."""
    opening, *rest = re.split(r"^(Args|Options|Attributes|Returns|Example):\n", inspect.cleandoc(doc), flags=re.M)
    bodies = (textwrap.dedent(body).strip() for body in rest[1::2])
    return {"": opening.strip(), **dict(zip(rest[::2], bodies, strict=True))}


def items_of(section: str) -> dict[str, str]:
    """The descriptions in a section, by name."""
    return dict(line.split(": ", 1) for line in re.sub(r"\n +", " ", section).splitlines())


def linked(text: str) -> str:
    """Docstrings name a page by its path from the root of the checkout."""
    return re.sub(r"docs/([\w/]+\.md)", r"[docs/\1](../\1)", text)


def listed(names) -> str:
    return ", ".join(f"`{name}`" for name in names)


def choices_of(annotation) -> tuple:
    arguments = typing.get_args(annotation)
    if typing.get_origin(annotation) is typing.Literal:
        return arguments
    return tuple(choice for each in arguments for choice in choices_of(each))


def table(title: str, items: dict[str, str]) -> str:
    rows = (f"| `{name}` | {linked(text)} |" for name, text in items.items())
    return "\n".join([f"| {title} | Meaning |", "|---|---|", *rows])


def options_of(call) -> dict[str, str]:
    """The keywords that `spelled_out` added, each with its default and any choices."""
    parameters, options = inspect.signature(call).parameters, {}
    for name, text in items_of(sections_of(call.__doc__).get("Options", "")).items():
        choices = choices_of(parameters[name].annotation)
        options[f"{name}={parameters[name].default!r}"] = text + (f"; one of {listed(choices)}" if choices else "")
    return options


def signature(name: str, call) -> str:
    """Without annotations, whose spelling depends on Python's version, and with the options as one `**options`."""
    options = items_of(sections_of(call.__doc__).get("Options", ""))
    parameters = [
        each.replace(annotation=each.empty)
        for each in inspect.signature(call).parameters.values()
        if each.name != "self" and each.name not in options
    ]
    if options:
        parameters.append(inspect.Parameter("options", inspect.Parameter.VAR_KEYWORD))
    line = textwrap.fill(f"{name}{inspect.Signature(parameters)}", 100, subsequent_indent="    ")
    return f"```text\n{line}\n```"


class Page:
    """Describes each option and each inherited method once, and refers to that place afterwards."""

    def __init__(self) -> None:
        self.reading = options_of(connote.read)
        self.option_homes = dict.fromkeys(self.reading.items(), READING)
        self.member_homes: dict[object, str] = {}

    def options(self, name: str, call) -> Iterator[str]:
        new, shared = {}, {}
        for option in options_of(call).items():
            if option in self.option_homes:
                shared.setdefault(self.option_homes[option], []).append(option[0].partition("=")[0])
            else:
                new[option[0]], self.option_homes[option] = option[1], f"`{name}`"
        if new:
            yield table("Option", new)
        others = [home if home == READING else f"{listed(names)} as for {home}" for home, names in shared.items()]
        if others:
            yield f"It also takes {', and '.join(others)}."

    def docstring(self, name: str, thing) -> Iterator[str]:
        sections = sections_of(thing.__doc__)
        yield linked(sections[""])
        for section, title in (("Args", "Argument"), ("Attributes", "Attribute")):
            items = {key: text for key, text in items_of(sections.get(section, "")).items() if key[0] != "*"}
            if items:
                yield table(title, items)
        if "Options" in sections:
            yield from self.options(name, thing)
        if "Returns" in sections:
            yield f"**Returns:** {sections['Returns']}"
        if "Example" in sections:
            yield "```pycon\n" + sections["Example"].removeprefix(">>> import connote\n") + "\n```"

    def function(self, name: str, call, level: int = 3) -> Iterator[str]:
        yield f"{'#' * level} {name}"
        yield signature(name, call)
        yield from self.docstring(name, call)

    def members(self, cls: type) -> Iterator[str]:
        """One with a docstring of a single line is a row of a table, and any other has a heading."""
        own = [base for base in reversed(cls.__mro__) if base.__module__.startswith("connote.")]
        members = {name: member for base in own for name, member in vars(base).items()}
        short, long, inherited = {}, {}, {}
        for name, member in members.items():
            is_method = inspect.isfunction(member)
            if name[0] == "_" or name in INTERNAL or not (is_method or isinstance(member, property)):
                continue
            if member in self.member_homes:
                inherited.setdefault(self.member_homes[member], []).append(name)
            elif member.__doc__:
                self.member_homes[member] = cls.__name__
                if "\n" in member.__doc__:
                    long[name] = member
                else:
                    arguments = f"({', '.join(list(inspect.signature(member).parameters)[1:])})" if is_method else ""
                    short[name + arguments] = member.__doc__
        for home, names in inherited.items():
            yield f"It has {listed(names)} as `{home}` does."
        if short:
            yield table("Member", short)
        for name, member in long.items():
            yield from self.function(f"{cls.__name__}.{name}", member, level=4)

    def of_class(self, name: str, cls: type) -> Iterator[str]:
        yield f"### {name}"
        if cls in ADAPTERS:  # users construct no others
            yield signature(cls.__name__, cls)
        yield from self.docstring(name, cls)
        fields = [each.name for each in dataclasses.fields(cls)] if dataclasses.is_dataclass(cls) else []
        if fields := [each for each in getattr(cls, "_fields", fields) if each not in INTERNAL]:
            yield f"Its fields are {listed(fields)}."
        yield from self.members(cls)

    def blocks(self) -> Iterator[str]:
        public = {f"connote.{name}": getattr(connote, name) for name in connote.__all__}
        classes = {name: each for name, each in public.items() if inspect.isclass(each)}
        errors = {name: each for name, each in classes.items() if issubclass(each, Exception)}
        yield INTRODUCTION
        yield "## Reading options"
        yield "Every call that [reads posts](../input.md) takes these keywords."
        yield table("Option", self.reading)
        yield "## Functions"
        for name in (name for name in public if name not in classes):
            yield from self.function(name, public[name])
        yield "## Lexicons"
        for name in (name for name in classes if name not in errors):
            yield from self.of_class(name, classes[name])
        yield "## Results"
        for cls in RESULTS:
            yield from self.of_class(cls.__name__, cls)
        yield "## VADER and scikit-learn"
        for cls in ADAPTERS:
            yield from self.of_class(f"{cls.__module__}.{cls.__name__}", cls)
        yield "## Errors and warnings"
        yield table(
            "Class", {name: f"{cls.__doc__} It is a `{cls.__base__.__name__}`." for name, cls in errors.items()}
        )


def reference() -> str:
    return "\n\n".join(Page().blocks()) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8", newline="\n")
