"""Converted columns, kept so that a change of settings does not read the file again."""

import threading
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import numpy as np

from misslens.core.arrays import Array

T = TypeVar("T")
Key = tuple[Any, ...]
MAX_BYTES = 2**29
MAX_ENTRIES = 1000
MIN_ENTRIES = 8
"""Enough for the roles of one analysis, however large they are."""


def _arrays_in(value: Any) -> list[Array]:
    """The array itself, or those among a record's fields."""
    if isinstance(value, np.ndarray):
        return [value]
    fields = getattr(value, "__dict__", {}).copy()
    return [field for field in fields.values() if isinstance(field, np.ndarray)]


def _array_bytes(value: Any) -> int:
    return sum(array.nbytes for array in _arrays_in(value))


class ColumnCache:
    """A cache that drops the least recently used entry when it is full. Threads may share it."""

    def __init__(self) -> None:
        self._values: dict[Key, Any] = {}
        self._total_bytes = 0
        self._lock = threading.Lock()

    def __contains__(self, key: Key) -> bool:
        return key in self._values

    def __len__(self) -> int:
        return len(self._values)

    def get(self, key: Key, compute: Callable[[], T]) -> T:
        value: T | None = self._values.get(key)
        if value is None:
            value = compute()
        self.put(key, value)
        return value

    def put(self, key: Key, value: Any) -> None:
        with self._lock:
            # Removing the key first moves it to the end, so the dictionary stays in order of use.
            self._remove(key)
            self._values[key] = value
            self._total_bytes += _array_bytes(value)
            while self._is_overfull():
                oldest_key = next(iter(self._values))
                self._remove(oldest_key)

    def made_of(self, arrays: Iterable[Array]) -> dict[Key, Any]:
        """The entries that have arrays, and none but these very ones."""
        known = set(map(id, arrays))
        entries = {}
        for key, value in self._values.copy().items():
            own = set(map(id, _arrays_in(value)))
            if own and own <= known:
                entries[key] = value
        return entries

    def _remove(self, key: Key) -> None:
        removed = self._values.pop(key, None)
        self._total_bytes -= _array_bytes(removed)

    def _is_overfull(self) -> bool:
        if len(self) > MAX_ENTRIES:
            return True
        return len(self) > MIN_ENTRIES and self._total_bytes > MAX_BYTES
