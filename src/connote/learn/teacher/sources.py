"""What `--teacher` may name, and the fingerprint under which each one's answers are stored."""

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from types import CodeType
from typing import Any

from connote.errors import ConnoteError
from connote.learn.teacher.head import ENCODER, HEAD_FILE

Teacher = Callable[[list[str]], Any]
DEFAULT = "default"
ABSENT = "<function>"  # what a state has in place of a function, which it can't store
BOUND_DEPTH = 3  # how far into a function's settings the fingerprint looks


def check_teacher(source: Any) -> None:
    """Before any post is read."""
    if callable(source) or source is None or source == ABSENT:
        return
    if not isinstance(source, str | os.PathLike):
        raise ConnoteError(f"teacher must be a model's name, a folder or a function, not {type(source).__name__}")
    if not (find_spec("torch") and find_spec("transformers")):
        raise ConnoteError(
            "--teacher needs PyTorch and Transformers; install them with: pip install 'connote[teacher]'"
        )


def open_teacher(source: Any) -> Teacher:
    if callable(source):
        return source
    check_teacher(source)
    from connote.learn.teacher.transformer import Classifier, DefaultTeacher

    return DefaultTeacher() if source == DEFAULT else Classifier(os.path.expanduser(source))


def _bound_to(value: Any) -> Iterator[Any]:
    """What a function or object carries with it."""
    if isinstance(value, partial):
        yield from (value.func, *value.args, *value.keywords.values())
    elif isinstance(value, CodeType):
        yield from value.co_consts
    elif hasattr(value, "__code__"):
        yield from (value.__code__, *(value.__defaults__ or ()), getattr(value, "__self__", None))
        for cell in value.__closure__ or ():
            with suppress(ValueError):  # a variable that has no value yet
                yield cell.cell_contents
    elif not isinstance(value, type):
        yield from getattr(value, "__dict__", {}).values()


def _traits(value: Any, depth: int = BOUND_DEPTH) -> Iterator[str]:
    """A function's code, and the strings bound to it, such as a model's name or a prompt.

    Numbers and lists are left out, since counters and logs change with every call.
    """
    if isinstance(value, str):
        yield value
    elif isinstance(value, CodeType):
        yield repr((value.co_code, value.co_names, [each for each in value.co_consts if isinstance(each, int | float)]))
    elif callable(value):
        yield getattr(value, "__qualname__", type(value).__qualname__)
    for bound in _bound_to(value) if depth else ():
        yield from _traits(bound, depth - 1)


def fingerprint(source: Any) -> str:
    """A digest, which gives away no key or prompt."""
    if callable(source):
        traits = list(_traits(source))
    elif source == DEFAULT:
        traits = [ENCODER, hashlib.sha256(HEAD_FILE.read_bytes()).hexdigest()]
    elif (folder := Path(source).expanduser()).is_dir():  # which may have been trained again
        traits = [f"{file.name} {file.stat().st_size} {file.stat().st_mtime_ns}" for file in sorted(folder.iterdir())]
    else:
        traits = [os.fspath(source)]
    return hashlib.sha256(repr(traits).encode("utf-8", "replace")).hexdigest()[:16]
