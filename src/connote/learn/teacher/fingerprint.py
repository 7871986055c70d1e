"""What tells one teacher from another, so that none is given the stored answers of another."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from connote.learn.teacher.head import ENCODER, HEAD_FILE
from connote.learn.teacher.sources import DEFAULT

# How many attributes away from a function its fingerprint looks. Further in, a client's strings change with each run.
SETTINGS_DEPTH, WEIGHTS_DEPTH = 2, 8


def _attributes(value: Any) -> Iterator[Any]:
    """What a function or object carries with it."""
    if isinstance(value, partial):
        yield value.func
    elif isinstance(value, MethodType):
        yield from (value.__func__, value.__self__)
    elif isinstance(value, FunctionType):
        yield from (value.__globals__[name] for name in value.__code__.co_names if name in value.__globals__)
        for cell in value.__closure__ or ():
            with suppress(ValueError):  # a variable that has no value yet
                yield cell.cell_contents
    elif not isinstance(value, type | ModuleType):
        yield from getattr(value, "__dict__", {}).values()
        yield from [type(value).__call__] * callable(value)


def _arguments(value: Any) -> list[Any]:
    """What a function is always called with."""
    if isinstance(value, partial):
        return [*value.args, *value.keywords.values()]
    return (
        [*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()] if isinstance(value, FunctionType) else []
    )


def _code(code: CodeType) -> list[Any]:
    constants = (_code(each) if isinstance(each, CodeType) else each for each in code.co_consts)
    return [
        code.co_code,
        code.co_names,
        [sorted(map(repr, each)) if isinstance(each, frozenset) else each for each in constants],
    ]


def _traits(value: Any, depth: int, seen: set[int]) -> Iterator[Any]:
    """A function's code and settings, such as a model's name or a prompt, and any fitted weights that it leads to.

    Whole numbers and lists of texts are left out, since counters and logs change with every call.
    """
    if isinstance(value, str | float | bool):
        yield from [value] * (depth <= SETTINGS_DEPTH)
        return
    if id(value) in seen or depth > WEIGHTS_DEPTH:
        return
    seen.add(id(value))
    if hasattr(type(value), "shape"):  # an array, a tensor or a table
        is_numeric = isinstance(value, np.ndarray) and value.dtype.kind == "f"
        yield hashlib.sha256(value.tobytes()).digest() if is_numeric else repr(value) * (depth <= SETTINGS_DEPTH)
    elif isinstance(value, dict | tuple | list):
        items = value.values() if isinstance(value, dict) else value
        for item in items if not isinstance(value, list) else (item for item in items if isinstance(item, tuple)):
            yield from _traits(item, depth, seen)
    else:
        if depth <= SETTINGS_DEPTH and callable(value):
            yield _code(value.__code__) if isinstance(value, FunctionType) else getattr(value, "__qualname__", "")
            yield [each for each in _arguments(value) if isinstance(each, int)]
        if depth <= SETTINGS_DEPTH or not isinstance(value, FunctionType):
            for inner in (*_arguments(value), *_attributes(value)):
                yield from _traits(inner, depth + 1, seen)


def fingerprint(source: Any) -> str:
    """A digest, which gives away no key or prompt."""
    if callable(source):
        traits = list(_traits(source, 0, set()))
    elif source == DEFAULT:
        traits = [ENCODER, hashlib.sha256(HEAD_FILE.read_bytes()).hexdigest()]
    elif (folder := Path(source).expanduser()).is_dir():  # which may have been trained again
        traits = [f"{file.name} {file.stat().st_size} {file.stat().st_mtime_ns}" for file in sorted(folder.iterdir())]
    else:
        traits = [os.fspath(source)]
    return hashlib.sha256(repr(traits).encode("utf-8", "replace")).hexdigest()[:16]
