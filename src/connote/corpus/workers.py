"""Who does the work that grows with a corpus: this process's threads, or a Dask cluster.

A cluster's tasks pass their arrays through files in a folder that all can reach. So the driver sees only small
results, no worker holds more than a task's data, and one that dies costs only its own task.
"""

import logging
import os
import pickle
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from connote.corpus.spill import SharedFolder, Spilled, SpillFile, Storage
from connote.io.mapping import client_for
from connote.runtime.kernels import Array
from connote.runtime.threads import in_order, one_blas_thread, parallel, thread_count

Item = TypeVar("Item")
Result = TypeVar("Result")
TASKS_A_THREAD, MOST_ITEMS_A_TASK = 4, 16  # a task costs the driver about a millisecond
NOT_SHARED = "the workers only read the posts; to let them do the rest, set TMPDIR to a folder that all machines share"


class Threads:
    def __init__(self, scheduler: Any = None) -> None:
        self.scheduler = scheduler  # whose workers read the input
        self.readers_can_store = scheduler is None  # in our `storage`

    def __reduce__(self) -> tuple[Any, ...]:
        return Threads, ()

    @property
    def count(self) -> int:
        return thread_count()

    def storage(self) -> Storage:
        """A new one. A function that is mapped may use it."""
        return SpillFile()

    def within_reach(self, arrays: Mapping[str, Array]) -> Mapping[str, Array]:
        """The same arrays, where a function that is mapped can read them cheaply."""
        return arrays

    def map(self, function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        return parallel(function, items)


@lru_cache(maxsize=2)
def _loaded(pickled: bytes) -> Callable[[Any], Any]:
    return pickle.loads(pickle.loads(pickled)["function"])


def _run(function: bytes, items: bytes) -> bytes:
    """All is pickled by us, since Dask's own way may leave arrays read-only or unaligned."""
    with one_blas_thread():
        return pickle.dumps(list(map(_loaded(function), pickle.loads(items))))


class Cluster(Threads):
    def __init__(self, scheduler: Any, folder: SharedFolder) -> None:
        super().__init__(scheduler)
        self.folder, self.readers_can_store = folder, True

    @property
    def count(self) -> int:
        return max(1, sum(self.scheduler.nthreads().values()))

    def storage(self) -> Storage:
        return self.folder

    def within_reach(self, arrays: Mapping[str, Array]) -> Mapping[str, Array]:
        return arrays if isinstance(arrays, Spilled) and arrays.is_shared else self.folder.put(**arrays)

    def _kept(self, function: Callable[[Item], Result]) -> Spilled:
        """It may hold a vocabulary or a lexicon, and so is read once by each worker."""
        import cloudpickle

        return self.folder.put(function=np.frombuffer(cloudpickle.dumps(function), np.uint8))

    def map(self, function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        if len(items) < 2:
            return map(function, items)
        threads = self.count
        size = min(max(len(items) // (TASKS_A_THREAD * threads), 1), MOST_ITEMS_A_TASK)
        tasks = (pickle.dumps(items[start : start + size]) for start in range(0, len(items), size))
        submit = partial(self.scheduler.submit, _run, pickle.dumps(self._kept(function)), pure=False)
        return chain.from_iterable(map(pickle.loads, in_order(submit, tasks, 2 * threads + 1)))


@contextmanager
def workers_for(scheduler: Any) -> Iterator[Threads]:
    """`scheduler` is None, a Dask client, or its scheduler's address."""
    if scheduler is None:
        yield Threads()
        return
    with (
        client_for(scheduler) as client,
        tempfile.TemporaryDirectory(prefix="connote-", ignore_cleanup_errors=True) as folder,
    ):
        can_use = client.run(os.access, folder, os.R_OK | os.W_OK | os.X_OK)
        if can_use and all(can_use.values()):
            yield Cluster(client, SharedFolder(Path(folder)))
        else:
            logging.getLogger("connote").info(NOT_SHARED)
            yield Threads(client)
