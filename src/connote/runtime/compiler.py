"""How Numba compiles the kernels, and where it keeps them."""

import os
import sys
from collections.abc import Callable
from typing import Any

import numba
from numba.core import event

from connote.runtime import progress


def _has_cache_folder() -> bool:
    """Numba tries NUMBA_CACHE_DIR, the package and the home folder. A container may let it write to none."""
    try:
        numba.njit(_has_cache_folder, cache=True)
    except RuntimeError:
        return False
    return True


IS_KEPT = _has_cache_folder()
# pip leaves the last install's compiled code behind, and Numba fails on it if one of its types has been renamed.
# So the kept files are named after the time of this install.
INSTALLED_AT = os.stat(__file__).st_mtime_ns


def dispatcher_of(function: Callable[..., Any], *, is_entry: bool = False, **options: bool) -> Any:
    """Only an entry can be called from Python, which takes as long to compile as a small function itself.

    Without Numba's allocator there is no reference counting, which otherwise dominates small calls.
    """
    usual: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
    usual |= {"cache": is_entry and IS_KEPT, "no_cpython_wrapper": not is_entry}
    usual |= options
    function.__qualname__ = f"{function.__name__}_{INSTALLED_AT:x}"
    return numba.njit(function, **usual)


class _Announcer(event.Listener):
    """A run that compiles is slow, and should say why."""

    announced = False

    def on_start(self, happening: Any) -> None:
        if self.announced or not happening.data["dispatcher"].py_func.__module__.startswith("connote"):
            return
        self.announced = True
        later = "later runs reuse it" if IS_KEPT else "on every run until NUMBA_CACHE_DIR names a writable folder"
        print(f"connote: compiling the code that this job is the first to need; {later}", file=sys.stderr)
        for listener in progress.compilation_listeners if IS_KEPT else ():
            listener()

    def on_end(self, happening: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
