"""Where the window keeps the project of some data."""

from dataclasses import dataclass
from pathlib import Path

_FINGERPRINT_DIGITS_IN_NAME = 12


@dataclass(frozen=True)
class BesideFile:
    """The home of a project that lives beside its data, where colleagues can share it."""

    data: Path


@dataclass(frozen=True)
class InUserFolder:
    """The home of a project that lives in the user's own folder, under this name without its suffix."""

    stem: str

    @classmethod
    def named_after(cls, kind: str, fingerprint: str) -> "InUserFolder":
        return cls(f"{kind}-{fingerprint[:_FINGERPRINT_DIGITS_IN_NAME]}")
