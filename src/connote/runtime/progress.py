"""Long work reports its steps here. Nothing shows unless a caller, such as the command line, listens."""

from collections.abc import Callable

listeners: list[Callable[[str], None]] = []


def step(description: str) -> None:
    for listener in listeners:
        listener(description)
