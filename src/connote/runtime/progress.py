"""Long work reports its steps here. Nothing shows unless a caller, such as the command line, listens."""

from collections.abc import Callable

listeners: list[Callable[[str, int, int | None], None]] = []


def step(description: str, done: int = 0, total: int | None = None) -> None:
    for listener in listeners:
        listener(description, done, total)
