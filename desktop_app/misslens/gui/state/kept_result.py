"""Work that a page does for itself in the background, so that looking changes no setting."""

from collections.abc import Callable
from typing import Generic, TypeVar

from misslens.core.errors import InputError
from misslens.gui.state.jobs import Jobs, Lane

Result = TypeVar("Result")


class KeptResult(Generic[Result]):
    """The result of a job, which is kept until something else is asked for."""

    def __init__(self, jobs: Jobs, lane: Lane, description: str, on_ended: Callable[[], None]) -> None:
        """The description is what the status bar says meanwhile."""
        self.failure = ""
        """Why there will be no result. It is empty while the job runs."""
        self._jobs = jobs
        self._lane = lane
        self._description = description
        self._on_ended = on_ended
        self._key: object = None
        self._result: Result | None = None

    @property
    def excuse(self) -> str:
        """What to show in place of a result that is not there."""
        return self.failure or f"{self._description}…"

    def get(self, key: object, work: Callable[[], Result]) -> Result | None:
        """The result of the work that this key stands for. The first call starts the work, and returns None."""
        if key != self._key:
            self.clear()
            self._key = key
            self._jobs.start(self._lane, self._description, work, self._keep, self._fail)
        return self._result

    def clear(self) -> None:
        self._jobs.drop(self._lane)
        self._key = None
        self._result = None
        self.failure = ""

    def _keep(self, result: Result) -> None:
        self._result = result
        self._on_ended()

    def _fail(self, error: InputError | None) -> None:
        self.failure = f"{self._description} was cancelled." if error is None else error.cause
        self._on_ended()
