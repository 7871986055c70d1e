"""Run a kernel as plain Python, with the results that it has when compiled.

Numba widens every small integer to 64 bits, while NumPy's scalars overflow at their own size and add truth values as
"or". So an interpreted kernel sees only Python's numbers, which wrap around at 64 bits where they are cast or
stored. One that is too large for a narrower array is an error here.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

BITS_64, SIGN_BIT = (1 << 64) - 1, 1 << 63


def _as_uint64(number: Any) -> int:
    return int(number) & BITS_64


def _as_int64(number: Any) -> int:
    return (int(number) + SIGN_BIT & BITS_64) - SIGN_BIT


class _View:
    """An array or a record, whose items are Python's numbers."""

    __slots__ = ("array",)

    def __init__(self, array: Any) -> None:
        self.array = array

    def __len__(self) -> int:
        return len(self.array)

    def __iter__(self) -> Iterator[Any]:
        return map(_plain, self.array)

    def __getitem__(self, index: Any) -> Any:
        return _plain(self.array[index])

    def __setitem__(self, index: Any, value: Any) -> None:
        self.array[index] = _as_int64(value) if isinstance(value, int) else _bare(value)


def _bare(value: Any) -> Any:
    return value.array if isinstance(value, _View) else value


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.void):
        return _View(value)
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, tuple):
        return tuple.__new__(type(value), map(_plain, value))
    return value


def _call_numpy(function: Callable[..., Any], *arguments: Any) -> Any:
    return _plain(function(*map(_bare, arguments)))


def _translated(value: Any, names: tuple[str, ...]) -> Any:
    """What stands for a global of a function that uses these `names`."""
    if value is np.int64 or value is np.uint64:
        return _as_int64 if value is np.int64 else _as_uint64
    if isinstance(value, ModuleType):
        used = {name: vars(value)[name] for name in names if name in vars(value)}
        return SimpleNamespace(**{name: _translated(each, ()) for name, each in used.items()})
    if isinstance(value, np.ufunc) or value is np.uint8:
        return partial(_call_numpy, value)
    if hasattr(value, "on_arrays"):  # see simd.py
        return partial(_call_numpy, value.on_arrays)
    if hasattr(value, "__wrapped__"):  # another kernel, or a part of one
        return _twin_of(value.__wrapped__)
    return _plain(value)


@cache
def _twin_of(function: Any) -> Callable[..., Any]:
    """The same code, among translated globals."""
    names, scope = function.__code__.co_names, function.__globals__
    translated = {name: _translated(scope[name], names) for name in names if name in scope}
    return FunctionType(function.__code__, translated)


def interpreted(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    return _twin_of(function)(*_plain(arguments))
