"""Turns the evaluation's objects into JSON and a list of arrays, and back. What was shared stays shared.

Unlike pickle, it calls nothing that the data names: it makes only MissLens's own records, and fills in their fields.
"""

import sys
from dataclasses import fields
from datetime import date
from enum import Enum
from typing import Any

import numpy as np

from misslens.core.arrays import Array
from misslens.core.recent import RecentAnswers

_PLAIN_TYPES = frozenset({type(None), bool, int, float, str})
_COLLECTIONS: dict[str, type] = {kind.__name__: kind for kind in (tuple, list, set, frozenset)}
_MODULES_OF_RECORDS = ("misslens.core.", "misslens.settings.", "misslens.evaluation.", "misslens.reading.columns.")
_KINDS_OF_NUMBERS = "biufmM"


class NotPlainData(TypeError):
    """A value that cannot be stored, such as a function or an open table."""


class Flattener:
    """Gives a plain value as it is, and any other as [kind, ...]. One that was met before is ["seen", its number]."""

    def __init__(self) -> None:
        self.arrays: list[Array] = []
        self._numbers: dict[int, int] = {}
        self._seen: list[object] = []
        """Keeps them alive, so that no id is used twice."""

    def flatten(self, value: Any) -> Any:
        if type(value) in _PLAIN_TYPES:
            return value
        if id(value) in self._numbers:
            return ["seen", self._numbers[id(value)]]
        self._numbers[id(value)] = len(self._seen)
        self._seen.append(value)
        return self._flatten_new(value)

    def _flatten_new(self, value: Any) -> list[Any]:
        kind = type(value)
        if kind is np.ndarray:
            self.arrays.append(value)
            return ["array", len(self.arrays) - 1, _number_type(value.dtype.str).str, value.shape]
        if isinstance(value, np.generic):
            return ["number", _number_type(value.dtype.str).str, value.tobytes().hex()]
        if isinstance(value, np.dtype):
            return ["dtype", _number_type(value.str).str]
        if kind is date:
            return ["date", value.isoformat()]
        if kind in _COLLECTIONS.values():
            return [kind.__name__, self._flatten_all(value)]
        if kind is dict:
            return ["dict", [self._flatten_all(item) for item in value.copy().items()]]
        return self._flatten_record(value)

    def _flatten_record(self, record: Any) -> list[Any]:
        class_name = f"{type(record).__module__}:{type(record).__qualname__}"
        _record_class(class_name)
        if isinstance(record, Enum):
            return ["member", class_name, record.name]
        if isinstance(record, tuple):
            return ["named tuple", class_name, self._flatten_all(record)]
        if isinstance(record, RecentAnswers):
            record = RecentAnswers()
        if hasattr(record, "__dict__"):
            # Another thread may add a cached property meanwhile.
            state = vars(record).copy()
        else:
            state = {field.name: getattr(record, field.name) for field in fields(record)}
        return ["record", class_name, {name: self.flatten(value) for name, value in state.items()}]

    def _flatten_all(self, values: Any) -> list[Any]:
        return [self.flatten(value) for value in tuple(values)]


class Rebuilder:
    """The inverse of `Flattener`. It meets the values in the same order, and so gives them the same numbers."""

    def __init__(self, array_bytes: list[Array]) -> None:
        self._array_bytes = array_bytes
        self._count = 0
        self._seen: dict[int, Any] = {}

    def rebuild(self, flat: Any) -> Any:
        if not isinstance(flat, list):
            return flat
        if flat[0] == "seen":
            return self._seen[flat[1]]
        number = self._count
        self._count += 1
        self._seen[number] = self._rebuild_new(flat, number)
        return self._seen[number]

    def _rebuild_new(self, flat: list[Any], number: int) -> Any:
        match flat:
            case ["array", position, type_code, shape]:
                return self._array_bytes[position].view(_number_type(type_code)).reshape(shape)
            case ["number", type_code, digits]:
                return np.frombuffer(bytes.fromhex(digits), _number_type(type_code))[0]
            case ["dtype", type_code]:
                return _number_type(type_code)
            case ["date", text]:
                return date.fromisoformat(text)
            case ["dict", items]:
                return {self.rebuild(key): self.rebuild(value) for key, value in items}
            case ["member", class_name, name]:
                return _record_class(class_name).__members__[name]
            case ["named tuple", class_name, values]:
                return tuple.__new__(_record_class(class_name), map(self.rebuild, values))
            case ["record", class_name, state]:
                record = object.__new__(_record_class(class_name))
                # Its fields may lead back to it.
                self._seen[number] = record
                for name, value in state.items():
                    object.__setattr__(record, name, self.rebuild(value))
                return record
        kind, values = flat
        return _COLLECTIONS[kind](map(self.rebuild, values))


def _number_type(code: str) -> np.dtype[Any]:
    """An array of objects holds addresses, which must never come from a file."""
    dtype = np.dtype(code)
    if dtype.kind not in _KINDS_OF_NUMBERS:
        raise NotPlainData(code)
    return dtype


def _record_class(class_name: str) -> Any:
    """It imports nothing: whatever loading can make is imported with the loading."""
    module_name, _, name = class_name.partition(":")
    record_class = getattr(sys.modules.get(module_name), name, None)
    if not isinstance(record_class, type) or not record_class.__module__.startswith(_MODULES_OF_RECORDS):
        raise NotPlainData(class_name)
    return record_class
