"""Options as keywords of the public calls.

An editor reads them from a TypedDict. `help`, notebooks and `inspect` read them from the signature, with the defaults
and help that their `Options` class gives.
"""

import inspect
from collections.abc import Callable
from typing import Any, Literal, TypedDict, TypeVar, get_args

from connote.settings import Options, default_settings

Function = TypeVar("Function", bound=Callable[..., Any])


class ReadingKeywords(TypedDict, total=False):
    text_column: str | None
    label_column: str | None
    time_column: str | None
    label_values: str | None
    date_order: Literal["day-first", "month-first", "year-first"] | None
    encoding: str | None
    sheet: str | None


class OriginKeyword(TypedDict, total=False):
    """It stands apart, since `build` also takes the labels themselves under this name."""

    labels: Literal["auto", "column", "emoticons", "transfer"]


class LabellingKeywords(TypedDict, total=False):
    poles: Any
    seeds: Any
    language: str | None
    ignore: Any
    score_identities: bool
    keep_duplicates: bool
    transfer_from: Any
    threshold: float | None


def spelled_out(*groups: type[Options]) -> Callable[[Function], Function]:
    """Put the keys of a function's `**options: Unpack[...]` into its signature and its docstring."""
    known = default_settings(*groups)

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        *parameters, options = signature.parameters.values()
        (keywords,) = get_args(options.annotation)
        lines = []
        for name in (name for name in known if name in keywords.__annotations__):
            default, annotation = known[name].default, keywords.__annotations__[name]
            parameters.append(inspect.Parameter(name, options.KEYWORD_ONLY, default=default, annotation=annotation))
            lines.append(f"    {name}: {known[name].option.help}")
        function.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        listed = "\n".join(["Options:", *lines, "", "Returns:"])
        function.__doc__ = inspect.cleandoc(function.__doc__ or "").replace("Returns:", listed)
        return function

    return decorate
