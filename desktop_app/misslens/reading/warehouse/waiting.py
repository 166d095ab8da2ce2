"""Waits for an engine on a thread of its own, so that neither Cancel nor Ctrl+C has to."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from misslens.core.progress import report_progress

Result = TypeVar("Result")

_SECONDS_BETWEEN_CHECKS = 0.05


def awaited(work: Callable[[], Result], stop: Callable[[Future[Result]], None] | None = None) -> Result:
    """If the wait is given up, `stop` is called to end the work in the engine."""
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
        if stop is not None:
            stop(running)
        raise
    return running.result()
