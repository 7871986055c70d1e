"""Apply a pure function to every batch, in order: on threads, or on a Dask cluster whose workers read the files."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from itertools import groupby
from typing import Any, TypeVar

import polars as pl

from connote.errors import ConnoteError, warn
from connote.io.columns import Request
from connote.io.objects import ROWS
from connote.io.reader import Batch, read_batches
from connote.io.sources import Source, paths_of
from connote.io.tally import MB, Tally
from connote.runtime.threads import in_order, parallel

Result = TypeVar("Result")
ROWS_A_TASK = 4 * ROWS  # so that batches end where local ones do: a state knows posts by their batch
CONNECT_SECONDS = 15
LARGEST_TASK = 128 * MB  # of one file's posts once they are read, whatever it took on disk
RESULT_BYTES = 100  # about what a post's results take, however short it is


@contextmanager
def client_for(scheduler: Any) -> Iterator[Any]:
    """A Dask client, from an address or as it was given. The cluster's faults come out as our own errors."""
    try:
        from distributed import Client, KilledWorker
        from distributed.client import ClosedClientError
        from distributed.comm import CommClosedError
    except ImportError as error:
        raise ConnoteError("--scheduler needs Dask; install it with: pip install 'connote[cluster]'") from error
    ours = isinstance(scheduler, str)
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False) if ours else scheduler
    except (OSError, ValueError) as error:
        raise ConnoteError(f"no Dask scheduler answers at {scheduler}: {error}") from error
    try:
        with client if ours else nullcontext():
            yield client
    except KilledWorker as error:
        raise ConnoteError("one batch killed several of the cluster's workers; they may need more memory") from error
    except (CancelledError, ClosedClientError, CommClosedError) as error:
        raise ConnoteError(
            "the cluster stopped before the work was done; check its scheduler, and run again"
        ) from error


def _parts(source: Source) -> list[Source]:
    """A Parquet file can be shared out by rows; any other file is offered to one worker."""
    assert source.file is not None
    file = source.file._replace(path=os.path.abspath(source.file.path))
    source = replace(source, file=file)
    if file.archive:
        return [source]
    try:
        rows = pl.scan_parquet(file.path, glob=False).select(pl.len()).collect().item()
    except pl.exceptions.PolarsError:
        return [source]
    return [replace(source, rows=(start, ROWS_A_TASK)) for start in range(0, max(rows, 1), ROWS_A_TASK)]


def _unless_large(batches: Iterable[Batch]) -> list[Batch] | None:
    held, size = [], 0.0
    for batch in batches:
        held.append(batch)
        size += batch.posts.estimated_size() + RESULT_BYTES * len(batch.posts)
        if size > LARGEST_TASK:
            return None
    return held


def _run(
    function: Callable[[Batch], Result], request: Request, part: Source | Batch
) -> tuple[list[Result], Tally] | Source:
    """On a worker. A file that proves too large is handed back: only reading it tells how much it holds."""
    tally = Tally()
    if isinstance(part, Batch):
        return [function(part)], tally
    if not part.is_file:
        raise ConnoteError(
            f"a worker can't find {paths_of([part])[0]}; every worker needs the files under the same path"
        )
    read, is_whole_file = read_batches([part], request, tally), part.rows[1] is None
    batches = _unless_large(read) if is_whole_file else read
    return part if batches is None else ([function(batch) for batch in batches], tally)


def _on_cluster(
    function: Callable[[Batch], Result], sources: list[Source], request: Request, tally: Tally, client: Any
) -> Iterator[Result]:
    def parts() -> Iterator[Source | Batch]:
        for are_files, group in groupby(sources, lambda source: source.is_file):
            if are_files:
                yield from (part for source in group for part in _parts(source))
            else:
                yield from read_batches(list(group), request, tally)

    if not (threads := sum(client.nthreads().values())):  # no error, since some clusters grow when there is work
        warn("the cluster has no workers yet; waiting for one (start it with `dask worker`)")
    # As a task's result the function is sent once, and is made again if the worker that holds it dies.
    shared = client.submit(lambda: function, pure=False)

    def submit(part: Source | Batch) -> Any:
        return client.submit(_run, shared, request, part, pure=False)

    def results_of(parts: Iterable[Source | Batch]) -> Iterator[Result]:
        for outcome in in_order(submit, parts, 2 * threads + 1):
            if isinstance(outcome, Source):  # too large for one worker, so it is read here and sent batch by batch
                yield from results_of(read_batches([outcome], request, tally))
            else:
                results, counted = outcome
                tally.add(counted)
                yield from results

    yield from results_of(parts())


def map_batches(
    function: Callable[[Batch], Result], sources: list[Source], request: Request, tally: Tally, scheduler: Any = None
) -> Iterator[Result]:
    if scheduler is None:
        yield from parallel(function, read_batches(sources, request, tally))
    else:
        with client_for(scheduler) as client:
            yield from _on_cluster(function, sources, request, tally, client)
