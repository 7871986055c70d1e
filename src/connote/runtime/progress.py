"""Long work reports its steps here. Nothing shows unless a caller, such as the command line, listens."""

import logging
import time
from collections.abc import Callable
from typing import Self

LONG_WAIT = 5  # seconds
listeners: list[Callable[[str, int, int | None], None]] = []
compilation_listeners: list[Callable[[], None]] = []  # each is called when the process first has to compile


def step(description: str, done: int = 0, total: int | None = None) -> None:
    for listener in listeners:
        listener(description, done, total)


class Countdown:
    """For work on posts that takes minutes. If nobody listens, it draws its own bar in a terminal or notebook."""

    def __init__(self, description: str, total: int) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress

        self.description, self.total, self.done, self._start = description, total, 0, time.monotonic()
        console = Console(stderr=True)
        is_shown = not listeners and (console.is_terminal or console.is_jupyter)
        self._bar = Progress(BarColumn(20), "{task.description}", console=console, transient=True, disable=not is_shown)
        self._task = self._bar.add_task(description, total=total)

    def __enter__(self) -> Self:
        self._bar.start()
        step(self.description, 0, self.total)
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def _seconds_left(self) -> float:
        return (time.monotonic() - self._start) / self.done * (self.total - self.done)

    def time_left(self) -> str:
        seconds = self._seconds_left()
        return f"about {seconds:.0f} s left" if seconds < 100 else f"about {seconds / 60:.0f} min left"

    def announce(self) -> None:
        """Say once how long a long wait will be, for a log that shows no bar."""
        if self._seconds_left() >= LONG_WAIT:
            logging.getLogger("connote").info(f"{self.description} {self.total:,} posts, with {self.time_left()}")

    def advance(self, posts: int) -> None:
        self.done += posts
        description = f"{self.description}: {self.done:,} of {self.total:,} posts, {self.time_left()}"
        self._bar.update(self._task, completed=self.done, description=description)
        step(description, self.done, self.total)
