"""The tagger's vector intrinsics, against NumPy. Each output has a guard at its end, which must stay untouched."""

import numba
import numpy as np
import pytest

from connote.runtime.simd import adder, aligned, chooser, interleaved, multiplier, rectifier

GUARD = [12345] * 16


def numbers(dtype, *shape, bound=None):
    limits = np.iinfo(dtype)
    low, high = (-bound, bound) if bound else (limits.min, limits.max)
    return np.random.default_rng(shape).integers(low, high, shape, dtype, endpoint=True)


def guarded(values):
    return np.concatenate([values, GUARD]).astype(np.int16)


@pytest.mark.parametrize(("size", "dtype", "onto"), [(32, np.int8, True), (96, np.int16, True), (96, np.int16, False)])
def test_adder(size, dtype, onto):
    add, values, start = adder(size, onto=onto), numbers(dtype, size + 1)[1:], numbers(np.int16, size)
    numba.njit(lambda values, out: add(values, out))(values, out := guarded(start))
    assert out.tolist() == [*(start + values if onto else values), *GUARD]


def test_rectifier():
    rectify, values = rectifier(96), numbers(np.int16, 100)
    numba.njit(lambda values: rectify(values))(out := values.copy())
    assert out.tolist() == [*np.maximum(values[:96], 0), *values[96:]] and values[96:].min() < 0


@pytest.mark.parametrize(("rows", "size", "shift"), [(32, 96, 10), (96, 32, 10), (2, 16, 0)])
def test_multiplier(rows, size, shift):
    multiply, bound = multiplier(rows, size, shift), 1000 if shift else 100
    x, matrix = numbers(np.int16, rows, bound=bound), numbers(np.int16, rows, size, bound=bound)
    numba.njit(lambda x, matrix, out: multiply(x, matrix, out))(x, interleaved(matrix), out := guarded(np.ones(size)))
    assert out.tolist() == [*(x.astype(np.int64) @ matrix >> shift), *GUARD]


@pytest.mark.parametrize(("size", "count", "last_wins"), [(32, 25, True), (64, 64, False)])
def test_chooser(size, count, last_wins):
    choose = chooser(size, count, last_wins=last_wins)
    compiled = numba.njit(lambda values: choose(values))
    for values in [*numbers(np.int16, 50, size), *numbers(np.int16, 50, size, bound=3)]:
        expected = count - 1 - values[:count][::-1].argmax() if last_wins else values[:count].argmax()
        assert compiled(values) == choose(values) == expected


def test_aligned_arrays_start_on_a_cache_line():
    for array in [aligned((size, 3), np.int16) for size in range(1, 20)]:
        assert array.ctypes.data % 64 == 0 and array.dtype == np.int16 and array.shape[1] == 3
