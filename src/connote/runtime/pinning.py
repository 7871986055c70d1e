"""Hand a kernel its tables once, and from then on only their address.

A call from Python costs a moment for each array. With dozens of them, that is several times the work on one post.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core.registry import cpu_target
from numba.extending import NativeValue, intrinsic, models, register_model, unbox

from connote.runtime.compiler import dispatcher_of


class Address(types.Type):
    """Of a value of the type `content`. To Python it is an integer."""

    def __init__(self, content: Any) -> None:
        self.content = content
        super().__init__(f"address of {content}")


register_model(Address)(models.OpaqueModel)


@unbox(Address)
def _from_integer(_: Address, integer: Any, unboxer: Any) -> Any:
    return NativeValue(unboxer.pyapi.long_as_voidptr(integer))


def _pointer(context: Any, builder: Any, address: Address, value: Any) -> Any:
    return builder.bitcast(value, ir.PointerType(context.get_value_type(address.content)))


@intrinsic
def content_at(_: Any, address: Address) -> Any:
    """In a kernel, what was pinned."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(_pointer(context, builder, address, values[0]))

    return address.content(address), generate


@intrinsic
def _store(_: Any, address: Address, content: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        builder.store(values[1], _pointer(context, builder, address, values[0]))

    return types.void(address, content), generate


def _write(address: Any, content: Any) -> None:
    _store(address, content)  # type: ignore[call-arg]


_writer = dispatcher_of(_write, is_entry=True)


def pinned(kernel: Any, content: tuple[Any, ...]) -> Callable[[bytes], Any]:
    """For a `kernel` of an address and some bytes: a function of the bytes alone. It keeps `content` alive."""
    address, context = Address(numba.typeof(content)), cpu_target.target_context
    memory = np.empty(context.get_abi_sizeof(context.get_value_type(address.content)), np.uint8)
    _writer.compile((address, address.content))(memory.ctypes.data, content)
    call = partial(kernel.compiled.compile((address, numba.typeof(b""))), memory.ctypes.data)
    vars(call).update(content=content, memory=memory)
    return call
