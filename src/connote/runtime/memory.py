"""Two hints to glibc's allocator. Elsewhere they do nothing."""

import ctypes
import sys
from functools import cache

KEPT_BLOCK = 16 << 20  # bytes
M_ARENA_MAX = -8


@cache
def keep_freed_blocks() -> None:
    """glibc hands each large block back to the system, which makes the next one slow, until a larger one is freed."""
    bytes(KEPT_BLOCK)


def share_freed_memory() -> None:
    """By default each thread keeps what it has freed, which is over a third of a large build's memory.

    This holds for the whole process, so only the command does it.
    """
    if sys.platform == "linux" and (set_option := getattr(ctypes.CDLL(None), "mallopt", None)):
        set_option(M_ARENA_MAX, 1)
