"""Apply a pure function to every batch, in order: on threads, or on a Dask cluster whose workers read the files."""

import os
from collections.abc import Callable, Iterator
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
from connote.io.tally import Tally
from connote.runtime.threads import in_order, parallel

Result = TypeVar("Result")
ROWS_A_TASK = 4 * ROWS  # so that batches end where local ones do: a state knows posts by their batch
CONNECT_SECONDS = 15


@contextmanager
def client_for(scheduler: Any) -> Iterator[Any]:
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
    """A Parquet file can be shared out by rows; any other file goes to one worker."""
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


def _run(function: Callable[[Batch], Result], request: Request, part: Source | Batch) -> tuple[list[Result], Tally]:
    if isinstance(part, Source) and not part.is_file:
        raise ConnoteError(
            f"a worker can't find {paths_of([part])[0]}; every worker needs the files under the same path"
        )
    tally = Tally()
    batches = [part] if isinstance(part, Batch) else read_batches([part], request, tally)
    return [function(batch) for batch in batches], tally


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
    submitted = in_order(lambda part: client.submit(_run, shared, request, part, pure=False), parts(), 2 * threads + 1)
    for results, counted in submitted:
        tally.add(counted)
        yield from results


def map_batches(
    function: Callable[[Batch], Result], sources: list[Source], request: Request, tally: Tally, scheduler: Any = None
) -> Iterator[Result]:
    if scheduler is None:
        yield from parallel(function, read_batches(sources, request, tally))
    else:
        with client_for(scheduler) as client:
            yield from _on_cluster(function, sources, request, tally, client)
