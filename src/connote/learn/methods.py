"""The methods that users can choose. Nothing else names them."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Literal

from connote.errors import ConnoteError
from connote.learn.blend import Blend
from connote.learn.method import Method, WordClassKeywords
from connote.learn.timeseries import Timeseries
from connote.learn.two_step import TwoStep, TwoStepKeywords
from connote.settings import Options, option

METHODS = (Blend, Timeseries, TwoStep)  # the first is the default


class MethodKeywords(WordClassKeywords, TwoStepKeywords, total=False):
    method: Literal["blend", "timeseries", "two-step"]


@dataclass(frozen=True, kw_only=True)
class MethodChoice(Options):
    method: str = option(
        METHODS[0].name, f"how to learn (default: {METHODS[0].name})", choices=tuple(each.name for each in METHODS)
    )


def users_of(option_name: str) -> list[str]:
    """The names of the methods that have this option."""
    return [each.name for each in METHODS if option_name in {spec.name for spec in fields(each)}]


def method_from(keywords: Mapping[str, Any]) -> Method:
    """The chosen method with its options. Those of other methods must be left at their defaults."""
    name = MethodChoice.among(keywords).method
    methods = {each.name: each.among(keywords) for each in METHODS}
    for setting in (setting for method in methods.values() for setting in method.items()):
        if not setting.is_default and name not in (users := users_of(setting.name)):
            raise ConnoteError(f"{setting.flag} has no effect without --method {' or '.join(users)}")
    return methods[name]
