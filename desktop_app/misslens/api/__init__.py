"""The Python API. Keywords are the command line's options, with underscores; `--from` is `from_`."""

from misslens.api.calls import evaluate, show
from misslens.api.figures import Metrics
from misslens.api.result import Result
from misslens.core.errors import InputError

__all__ = ["Metrics", "Refusal", "Result", "evaluate", "show"]

Refusal = InputError
"""The public name of the error for input or options that cannot be used."""
