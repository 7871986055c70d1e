"""Calls that still work after a fork, as in the workers of `multiprocessing.Pool` on Linux.

Polars' threads don't survive a fork, and a child that waits for them waits for ever. So a forked process hands each
public call to a helper: one freshly started Python, which lives as long as it does.
"""

import os
import pickle
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from functools import cache, partialmethod, wraps
from typing import Any, NamedTuple, ParamSpec, TypeVar
from weakref import WeakValueDictionary

from connote.errors import ConnoteError, warn

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
REMEDY = 'start the workers with multiprocessing.get_context("spawn")'
FRAME_METHODS = (
    "to_pandas to_numpy to_arrow write_csv write_ndjson write_parquet select filter with_columns sort drop rename join "
    "hstack mean sum describe"
)


class Resident:
    """An object that is costly to send. The helper keeps its copy for as long as the original lives."""


class _Key(NamedTuple):
    """Stands for a Resident in a call."""

    number: int


class _Call(NamedTuple):
    function: Callable[..., Any]
    args: list[Any]
    kwargs: dict[str, Any]
    folder: str
    residents: dict[int, Resident | None]  # all that are alive; None for one that the helper has


class _Helper:
    def __init__(self) -> None:
        import subprocess
        from multiprocessing.connection import Pipe

        self.connection, theirs = Pipe()
        self.sent = WeakValueDictionary[int, Resident]()
        # Not a multiprocessing.Process, which a pool's worker may not start.
        code = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve({theirs.fileno()})"
        with theirs:
            self.process = subprocess.Popen([sys.executable, "-c", code, *sys.path], pass_fds=[theirs.fileno()])

    def call(self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> bytes:
        """The pickled answer of `serve`."""
        new = {id(arg): arg for arg in args if isinstance(arg, Resident) and id(arg) not in self.sent}
        residents: dict[int, Resident | None] = {**dict.fromkeys(self.sent), **new}
        kwargs = {name: _sendable(value) for name, value in kwargs.items()}
        try:
            request = pickle.dumps(_Call(function, list(map(_sendable_or_key, args)), kwargs, os.getcwd(), residents))
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            raise ConnoteError(f"in a forked process, arguments must be picklable ({error}); {REMEDY}") from error
        self.sent.update(new)
        try:
            self.connection.send_bytes(request)
            return self.connection.recv_bytes()
        except BaseException as error:  # an answer that came late would be taken for the next call's
            self.process.kill()
            self.process.wait()
            if isinstance(error, EOFError | ConnectionError):
                raise ConnoteError(f"the helper of this forked process stopped; {REMEDY}") from error
            raise


def _sendable(value: Any) -> Any:
    return iter(list(value)) if isinstance(value, Iterator) else value


def _sendable_or_key(value: Any) -> Any:
    return _Key(id(value)) if isinstance(value, Resident) else _sendable(value)


def serve(descriptor: int) -> None:
    """The helper's loop. It answers each call with its result, its error and its warnings."""
    import signal
    from multiprocessing.connection import Connection

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the caller decides what Ctrl-C means
    connection, residents = Connection(descriptor), dict[int, Any]()
    while True:
        try:
            call: _Call = connection.recv()
        except (EOFError, ConnectionError):
            return
        residents = {number: residents[number] if new is None else new for number, new in call.residents.items()}
        args = [residents[arg.number] if isinstance(arg, _Key) else arg for arg in call.args]
        result = error = None
        with warnings.catch_warnings(record=True) as caught:
            try:
                os.chdir(call.folder)
                result = call.function(*args, **call.kwargs)
            except Exception as raised:
                error = raised
        try:
            connection.send((result, error, [warning.message for warning in caught]))
        except ConnectionError:
            return


def _was_forked_before_import() -> bool:
    """For a pool's worker that imports connote itself, too late to see the fork."""
    multiprocessing = sys.modules.get("multiprocessing")
    if multiprocessing is None or "polars" not in sys.modules or multiprocessing.parent_process() is None:
        return False
    return multiprocessing.get_start_method() == "fork"


class _Process:
    """What this process knows of its own origin."""

    is_forked = _was_forked_before_import()
    helper: _Helper | None = None
    lock = threading.Lock()


def _after_fork() -> None:
    if _Process.helper:  # the parent's, which must see the end of its connection when the parent ends
        _Process.helper.connection.close()
    _Process.is_forked, _Process.helper, _Process.lock = "polars" in sys.modules, None, threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def fork_safe(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For each public function or method that uses polars."""

    @wraps(function)
    def wrapper(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        if not _Process.is_forked:
            return function(*args, **kwargs)
        with _Process.lock:
            if _Process.helper is None or _Process.helper.process.returncode is not None:
                _Process.helper = _Helper()
            answer = _Process.helper.call(wrapper, args, kwargs)
        result, error, messages = pickle.loads(answer)
        for message in messages:
            warn(message)
        if error is not None:
            raise error
        return _forked_frame()(result) if type(result) is sys.modules["polars"].DataFrame else result

    return wrapper


@fork_safe
def _frame_method(frame: Any, name: str, /, *args: Any, **kwargs: Any) -> Any:
    return getattr(frame, name)(*args, **kwargs)


@cache
def _forked_frame() -> type:
    """The class of a result in a forked process. Its usual next steps go to the helper too; pickled, it is plain."""
    import polars as pl

    class ForkedFrame(pl.DataFrame):
        def __reduce__(self) -> tuple[Any, ...]:
            return pl.DataFrame, (), self.__getstate__()

    for name in FRAME_METHODS.split():
        setattr(ForkedFrame, name, partialmethod(_frame_method, name))
    return ForkedFrame
