"""Ordered parallel maps. Work is cut up without regard to the number of threads, so results don't depend on it."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import reduce
from itertools import chain, islice
from typing import Any, TypeVar

from connote.errors import ConnoteError

Item = TypeVar("Item")
Result = TypeVar("Result")
MOST_BY_DEFAULT = 16


def thread_count() -> int:
    asked = os.environ.get("CONNOTE_THREADS", "").strip()
    if asked.lower() in ("", "auto"):
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        return min(cores, MOST_BY_DEFAULT)
    if not asked.isdecimal():
        raise ConnoteError(f"CONNOTE_THREADS is {asked!r}; set it to a number of threads, or to auto")
    return max(1, int(asked))


def one_blas_thread() -> AbstractContextManager[object]:
    """A matrix product's last bits depend on how it is shared among threads, so we share out whole products."""
    import scipy.linalg  # noqa: F401  (it brings a library of its own, and only a loaded one can be limited)
    from threadpoolctl import threadpool_limits

    return threadpool_limits(1)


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
    items, threads = iter(items), thread_count()
    first = list(islice(items, 2))
    if len(first) < 2:
        yield from map(function, first)
        return
    with ThreadPoolExecutor(threads) as pool:
        yield from in_order(lambda item: pool.submit(function, item), chain(first, items), threads + 1)


def summed(results: Iterable[Sequence[Any]]) -> list[Any]:
    """Add up tuples item by item, in their order.

    >>> summed([(1, 10), (2, 20)])
    [3, 30]
    """
    return list(reduce(lambda totals, more: [a + b for a, b in zip(totals, more, strict=True)], results))


def together(*jobs: Callable[[], Any]) -> list[Any]:
    """Run independent jobs side by side."""
    return list(parallel(lambda job: job(), jobs))
