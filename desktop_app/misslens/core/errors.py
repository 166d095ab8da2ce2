"""The ways in which work stops short of a result."""

from collections.abc import Mapping, Sequence
from typing import Any

from misslens.core.passwords import without_passwords

Choice = tuple[str, Mapping[str, Any]]
"""One answer to a question: its label, and the settings that choosing it changes."""


class InputError(ValueError):
    """Input or options that cannot be used.

    `cause` says what is wrong, and suits every front end. `remedy` says what to do about it. It is kept apart because
    it may name command-line options, for which the window has controls instead.
    """

    def __init__(self, cause: str, remedy: str = "") -> None:
        self.cause = without_passwords(cause)
        self.remedy = without_passwords(remedy)
        super().__init__(f"{self.cause} {self.remedy}".strip())


class Question(InputError):
    """An ambiguity that one of `choices` settles. The window offers the choices; the command line reports an error."""

    def __init__(self, cause: str, remedy: str, choices: Sequence[Choice] = ()) -> None:
        super().__init__(cause, remedy)
        self.choices = tuple(choices)

    def __reduce__(self) -> tuple[Any, ...]:
        """So that it can come back from a worker process."""
        return type(self), (self.cause, self.remedy, self.choices)


class Cancelled(Exception):
    """The user no longer wants this work."""
