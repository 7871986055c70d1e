"""Ordered parallel maps. Work is cut up without regard to the number of threads, so results don't depend on it."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def thread_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, int(os.environ.get("CONNOTE_THREADS") or min(cores, 16)))


def in_order(submit: Callable[[Item], Any], items: Iterable[Item], ahead: int) -> Iterator[Any]:
    """The results of futures in their order, with few enough pending that memory stays bounded."""
    pending: deque[Any] = deque()
    try:
        for item in items:
            pending.append(submit(item))
            if len(pending) > ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def parallel(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    items = iter(items)
    first = list(islice(items, 2))
    if len(first) < 2:
        yield from map(function, first)
        return
    threads = thread_count()
    with ThreadPoolExecutor(threads) as pool:
        yield from in_order(lambda item: pool.submit(function, item), chain(first, items), threads + 1)


def together(*jobs: Callable[[], Any]) -> list[Any]:
    """Run independent jobs side by side."""
    return list(parallel(lambda job: job(), jobs))
