"""Arithmetic on short integer vectors, for kernels. Their sizes are fixed, and multiples of 32.

LLVM leaves loops this short mostly scalar, so simd_code.py spells each operation out for it.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from connote.runtime.kernels import Array

CACHE_LINE = 64


class Operation:
    """`on_arrays` defines it. `maker` names the function of simd_code.py that compiles it for these `sizes`."""

    def __init__(self, on_arrays: Callable[..., Any], maker: str, *sizes: int) -> None:
        self.on_arrays, self._maker, self._sizes = on_arrays, maker, sizes

    def __call__(self, *arrays: Array) -> Any:
        return self.on_arrays(*arrays)

    @cached_property
    def _numba_type_(self) -> Any:
        from numba.core.registry import cpu_target

        from connote.runtime import simd_code

        self._intrinsic = getattr(simd_code, self._maker)(*self._sizes)
        cpu_target.typing_context.refresh()  # it is made while Numba is already compiling
        return cpu_target.typing_context.resolve_value_type(self._intrinsic)


def aligned(shape: tuple[int, ...], dtype: Any) -> Array:
    """An array of zeros that starts on a cache line. A vector that straddles two takes twice as long to load."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    raw = np.zeros(size + CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % CACHE_LINE
    return raw[start : start + size].view(dtype).reshape(shape)


def adder(size: int, *, onto: bool = True) -> Operation:
    """`add(values, out)` adds int8 or int16 values to the int16 `out`; without `onto`, it overwrites it."""

    def add(values: Array, out: Array) -> None:
        out[:size] = out[:size] + values[:size] if onto else values[:size]

    return Operation(add, "adder", size, onto)


def rectifier(size: int) -> Operation:
    """`rectify(values)` raises the negative int16 values to 0."""

    def rectify(values: Array) -> None:
        values[:size] = np.maximum(values[:size], 0)

    return Operation(rectify, "rectifier", size)


def chooser(size: int, count: int, *, last_wins: bool) -> Operation:
    """`choose(values)` is the place of the largest among the first `count` int16 values. `size` is a power of two."""

    def choose(values: Array) -> int:
        return int(np.flatnonzero(values[:count] == values[:count].max())[-1 if last_wins else 0])

    return Operation(choose, "chooser", size, count, last_wins)


def interleaved(matrix: Array) -> Array:
    """A matrix as `multiplier` wants it: each two rows woven together, as processors multiply 16-bit numbers."""
    *outer, rows, size = matrix.shape
    return np.ascontiguousarray(matrix.reshape(*outer, rows // 2, 2, size).swapaxes(-1, -2)).reshape(*outer, -1)


def multiplier(rows: int, size: int, shift: int) -> Operation:
    """`multiply(x, matrix, out)` sets `out` to (x @ matrix) >> shift. All are int16; the matrix is `interleaved`."""

    def multiply(x: Array, matrix: Array, out: Array) -> None:
        unwoven = matrix.reshape(rows // 2, size, 2).swapaxes(1, 2).reshape(rows, size)
        out[:size] = x[:rows].astype(np.int32) @ unwoven >> shift

    return Operation(multiply, "multiplier", rows, size, shift)
