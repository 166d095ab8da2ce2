"""Runs the queries of one table, and none twice."""

import threading
from collections.abc import Hashable, Iterator
from contextlib import ExitStack, contextmanager

import pyarrow as pa
from ibis.expr import types as ir

from misslens.core.errors import InputError
from misslens.core.progress import report_progress
from misslens.reading.warehouse.asked import EngineFailure
from misslens.reading.warehouse.engine import Engine

_LOCK_WAIT_SECONDS = 0.05


class Queries:
    """Keeps the answers that the latest reading used, so that the next asks only for what has changed."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._answers: dict[Hashable, pa.Table] = {}
        self._used: set[Hashable] = set()
        self._snapshot: ExitStack | None = None
        self._has_asked = False
        self._lock = threading.Lock()

    @contextmanager
    def reading(self) -> Iterator[None]:
        """One at a time. The engine is not reached unless an answer is lacking."""
        while not self._lock.acquire(timeout=_LOCK_WAIT_SECONDS):
            report_progress()
        try:
            self._used = set()
            self._has_asked = False
            with ExitStack() as self._snapshot:
                yield
        finally:
            self._snapshot = None
            self._lock.release()

    def fetch(self, query: ir.Table) -> pa.Table:
        assert self._snapshot is not None, "queries are run within a reading"
        key = query.op()
        if key not in self._answers:
            report_progress()
            try:
                if not self._has_asked:
                    self._snapshot.enter_context(self._engine.reading())
                    self._has_asked = True
                self._answers[key] = self._engine.fetch(query)
            except InputError as error:
                raise EngineFailure(error.cause, error.remedy) from error.__cause__
        self._used.add(key)
        return self._answers[key]

    def forget_unused(self) -> None:
        self._answers = {key: answer for key, answer in self._answers.items() if key in self._used}

    def forget(self) -> None:
        self._answers = {}
