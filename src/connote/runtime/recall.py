"""Remember the last few results of a function of a table. A build matches with dozens of nearly equal lexicons."""

import hashlib
import threading
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

import polars as pl

Result = TypeVar("Result")
REMEMBERED = 4


class Recall(Generic[Result]):
    def __init__(self) -> None:
        self._results: dict[Any, Result] = {}  # the last that was used comes last
        self._lock = threading.Lock()

    def get(self, table: pl.DataFrame, others: Hashable, make: Callable[[], Result]) -> Result:
        """What `make` gives, which must depend on `table` and `others` alone, and must never be changed."""
        key = hashlib.sha256(table.hash_rows().to_numpy().tobytes()).digest(), others
        with self._lock:
            result = self._results.pop(key, None)
        result = make() if result is None else result
        with self._lock:
            self._results[key] = result
            for oldest in list(self._results)[:-REMEMBERED]:
                del self._results[oldest]
        return result
