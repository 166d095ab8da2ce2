"""Waits for an engine on a thread of its own, so that neither Cancel nor Ctrl+C has to."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import TypeVar

from misslens.core.progress import report_progress

Result = TypeVar("Result")

_SECONDS_BETWEEN_CHECKS = 0.05
_TRIES_TO_CANCEL = 10
_SECONDS_BETWEEN_TRIES = 0.3


def awaited(work: Callable[[], Result], cancel: Callable[[], object] | None = None) -> Result:
    """If the wait is given up, `cancel` is called to end the work in the engine."""
    running: Future[Result] = Future()

    def do_work() -> None:
        try:
            running.set_result(work())
        except Exception as error:
            running.set_exception(error)

    report_progress()
    threading.Thread(target=do_work, name="engine", daemon=True).start()
    try:
        while not wait([running], timeout=_SECONDS_BETWEEN_CHECKS).done:
            report_progress()
    except BaseException:
        if cancel is not None:
            _stop(running, cancel)
        raise
    return running.result()


def _stop(running: Future[Result], cancel: Callable[[], object]) -> None:
    """Asks again and again, because an engine stops only what has begun."""
    # An engine that cannot be reached must not hide why the wait was given up.
    with suppress(Exception):
        for _ in range(_TRIES_TO_CANCEL):
            cancel()
            if wait([running], timeout=_SECONDS_BETWEEN_TRIES).done:
                return
