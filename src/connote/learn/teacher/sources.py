"""What `--teacher` may name."""

import os
import re
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from connote.errors import ConnoteError
from connote.settings import HUB_NAME

Teacher = Callable[[list[str]], Any]
DEFAULT = "default"
ABSENT = "<function>"  # what a state has in place of a function, which it can't store


def check_teacher(source: Any) -> None:
    """Before any post is read."""
    if callable(source) or source is None or source == ABSENT:
        return
    if not isinstance(source, str | os.PathLike):
        raise ConnoteError(f"teacher must be a model's name, a folder or a function, not {type(source).__name__}")
    is_path = not isinstance(source, str) or not re.fullmatch(rf"{HUB_NAME}|\w[\w.-]*", source)
    if is_path and not Path(source).expanduser().is_dir():
        raise ConnoteError(f"there is no folder {source}; --teacher takes default, or a model's name or folder")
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
