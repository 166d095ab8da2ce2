"""See the errors a detector hides, and what they cost.

The public API is `evaluate`, `show`, `Result` and `Refusal`. Every submodule is private.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from misslens.api import Refusal, Result, evaluate, show

__version__ = "1.0.0"
__all__ = ["Refusal", "Result", "evaluate", "show"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the command line does not pay for pandas.
    if name in __all__:
        from misslens import api

        return getattr(api, name)
    raise AttributeError(f"module 'misslens' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
