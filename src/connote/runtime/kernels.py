"""Mark the hot loops, which Numba compiles.

Numba takes longer to load than a few posts take to score without it, and far longer to compile. So it is imported only
when a kernel needs it. Until then, the kernels that score text run small inputs as plain Python.
"""

import sys
from collections.abc import Callable
from functools import cached_property, partial, update_wrapper
from typing import Any

import numpy as np
from numpy.typing import NDArray

from connote.runtime.interpreter import interpreted

Array = NDArray[Any]
# The items, such as letters or tokens, that a kernel may interpret in one process; and the least that a call counts as.
MOST_INTERPRETED, LEAST_PER_CALL = 15_000, 150
# Numba compiles a kernel again for each literal that it is called with. Cast to this, a literal is just a number.
int64: Any = np.int64


class Compilable:
    """A function that kernels may call. From Python it is the plain function, which may take whole arrays."""

    def __init__(self, function: Callable[..., Any], **options: bool) -> None:
        self.function, self.options = function, options
        update_wrapper(self, function)

    @cached_property
    def compiled(self) -> Any:
        from connote.runtime.compiler import dispatcher_of

        return dispatcher_of(self.function, **self.options)

    @property
    def _numba_type_(self) -> Any:
        """Numba asks for this when a kernel names us."""
        return self.compiled._numba_type_

    def __reduce__(self) -> str:
        """By its name, as a function is."""
        return self.function.__name__

    def __call__(self, *arguments: Any) -> Any:
        return self.function(*arguments)


class Kernel(Compilable):
    def __init__(self, function: Callable[..., Any], *, sized_by: str | None = None, **options: bool) -> None:
        super().__init__(function, is_entry=True, **options)
        self._sizing = function.__code__.co_varnames.index(sized_by) if sized_by else None
        self._items = 0

    def is_better_interpreted(self, items: int) -> bool:
        self._items += max(items, LEAST_PER_CALL)
        return self._items <= MOST_INTERPRETED and "connote.runtime.compiler" not in sys.modules

    def __call__(self, *arguments: Any) -> Any:
        if self._sizing is not None and self.is_better_interpreted(len(arguments[self._sizing])):
            return interpreted(self.function, arguments)
        return self.compiled(*arguments)


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """A compiled loop that fills arrays which its caller allocates."""
    return Kernel(function)


def kernel_sized_by(argument: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """A kernel whose work goes by the length of this argument. It is not compiled while that stays small."""
    return partial(Kernel, sized_by=argument)


def subroutine(function: Callable[..., Any]) -> Callable[..., Any]:
    """A part of a kernel."""
    return Compilable(function)


def inlined(function: Callable[..., Any]) -> Callable[..., Any]:
    """A part that runs for every character or token. Passing it arrays would cost more than its work."""
    return Compilable(function, forceinline=True)


@inlined
def unsigned(position: int) -> int:
    """The same number. The compiler then knows that it is not negative, and skips that test at each use as an index."""
    return position & ((1 << 62) - 1)
