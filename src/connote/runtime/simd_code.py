"""The operations of simd.py in LLVM's vector types. Nothing checks bounds."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

I16, I32, I64 = (ir.IntType(bits) for bits in (16, 32, 64))
LANES, SHORT_LANES = 16, 32  # of 32 bits, and of 16
SHORTS = ir.VectorType(I16, SHORT_LANES)  # a vector of another size may be taken apart into single numbers


def _pointer(context: Any, builder: Any, kind: Any, array: Any, vector: Any, index: int = 0) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.gep(builder.bitcast(data, vector.as_pointer()), [ir.Constant(I64, index)])


def _shuffled(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(I32, len(lanes)), lanes))


def adder(size: int, onto: bool) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arrays: Any) -> None:
        source, target = zip(signature.args, arrays, strict=True)
        given = ir.VectorType(ir.IntType(source[0].dtype.bitwidth), SHORT_LANES)
        for part in range(size // SHORT_LANES):
            values = builder.load(_pointer(context, builder, *source, given, part), align=1)
            values = values if given == SHORTS else builder.sext(values, SHORTS)
            out = _pointer(context, builder, *target, SHORTS, part)
            builder.store(builder.add(builder.load(out, align=1), values) if onto else values, out, align=1)

    return intrinsic(lambda _, values, out: (types.void(values, out), generate))


def _larger(builder: Any, first: Any, second: Any) -> Any:
    return builder.select(builder.icmp_signed(">", first, second), first, second)


def rectifier(size: int) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arrays: Any) -> None:
        for part in range(size // SHORT_LANES):
            place = _pointer(context, builder, signature.args[0], arrays[0], SHORTS, part)
            builder.store(_larger(builder, builder.load(place, align=1), ir.Constant(SHORTS, None)), place, align=1)

    return intrinsic(lambda _, values: (types.void(values), generate))


def chooser(size: int, count: int, last_wins: bool) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arrays: Any) -> Any:
        given, wide = ir.VectorType(I16, size), ir.VectorType(I32, size)
        values = builder.load(_pointer(context, builder, signature.args[0], arrays[0], given), align=1)
        # Each value takes its place along, in the low bits. Those that don't count repeat the first.
        lanes = [lane if lane < count else 0 for lane in range(size)]
        flip = 0 if last_wins else size - 1
        shifted = builder.mul(builder.sext(_shuffled(builder, values, lanes), wide), ir.Constant(wide, [size] * size))
        best, half = builder.or_(shifted, ir.Constant(wide, [lane ^ flip for lane in lanes])), size // 2
        while half:
            best = _larger(builder, *(_shuffled(builder, best, list(range(at, at + half))) for at in (0, half)))
            half //= 2
        place = builder.and_(builder.extract_element(best, I32(0)), I32(size - 1))
        return builder.zext(builder.xor(place, I32(flip)), I64)

    return intrinsic(lambda _, values: (types.int64(values), generate))


def multiplier(rows: int, size: int, shift: int) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arrays: Any) -> None:
        x, matrix, out = zip(signature.args, arrays, strict=True)
        woven, wide, sums = ir.VectorType(I16, 2 * LANES), ir.VectorType(I32, 2 * LANES), ir.VectorType(I32, LANES)
        totals = [ir.Constant(sums, None)] * (size // LANES)
        for pair in range(rows // 2):
            both = builder.load(_pointer(context, builder, *x, ir.VectorType(I32, 1), pair), align=1)
            factors = builder.sext(builder.bitcast(_shuffled(builder, both, [0] * LANES), woven), wide)
            for part, total in enumerate(totals):
                weights = builder.load(_pointer(context, builder, *matrix, woven, pair * len(totals) + part), align=1)
                products = builder.mul(factors, builder.sext(weights, wide))
                halves = (_shuffled(builder, products, list(range(first, 2 * LANES, 2))) for first in (0, 1))
                totals[part] = builder.add(total, builder.add(*halves))
        for part, total in enumerate(totals):
            result = builder.trunc(builder.ashr(total, ir.Constant(sums, [shift] * LANES)), ir.VectorType(I16, LANES))
            builder.store(result, _pointer(context, builder, *out, result.type, part), align=1)

    return intrinsic(lambda _, x, matrix, out: (types.void(x, matrix, out), generate))
