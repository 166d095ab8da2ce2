"""Shows in a terminal that a database is still at work."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from misslens.core.progress import Progress, current_progress

_QUIET_SECONDS = 2


class _WaitingLine(Progress):
    """One line of standard error. A server does not say how much is left, so it counts the seconds."""

    def __init__(self) -> None:
        super().__init__()
        self._started = time.monotonic()
        self._text = ""

    def report(self, share: float | None = None) -> None:
        super().report(share)
        seconds = int(time.monotonic() - self._started)
        if seconds >= _QUIET_SECONDS:
            self.show(f"Reading from the database: {seconds} s. Ctrl+C stops it.")

    def show(self, text: str) -> None:
        if text != self._text:
            print(text.ljust(len(self._text)), end="\r", file=sys.stderr, flush=True)
            self._text = text


@contextmanager
def showing_wait() -> Iterator[None]:
    """A log gets nothing."""
    if not sys.stderr.isatty():
        yield
        return
    with _WaitingLine().watching():
        try:
            yield
        finally:
            clear_waiting_line()


def clear_waiting_line() -> None:
    progress = current_progress()
    if isinstance(progress, _WaitingLine):
        progress.show("")
