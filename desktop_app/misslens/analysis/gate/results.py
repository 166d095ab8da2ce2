"""What became of the requirements, as plain data."""

from dataclasses import dataclass
from typing import NamedTuple

from misslens.analysis.gate.names import Place
from misslens.review.selection import Selection
from misslens.settings.requirement import Requirement


@dataclass(frozen=True)
class CheckedRequirement:
    """A requirement with its figure's value. Without a value it is unmet, and `reason` says why there is none."""

    text: str
    requirement: Requirement | None
    """None for a stored one that this version cannot read."""
    value: float | None = None
    reason: str | None = None
    place: Place | None = None
    """Where the value was found."""

    @property
    def met(self) -> bool:
        return self.requirement is not None and self.value is not None and self.requirement.is_met_by(self.value)


class Regression(NamedTuple):
    """The cases that are missed now, and were caught in the earlier run, by the current policy or by a detector."""

    against: str
    """Where the JSON describes the reference: "change", "current", or a figure under "detectors"."""
    selection: Selection
    cases: int
    """Whatever their weights."""
    ids: tuple[str, ...]
    """Of the costliest."""


@dataclass(frozen=True)
class Gate:
    """Every requirement, in the order given, and the cases that regressed."""

    requirements: tuple[CheckedRequirement, ...] = ()
    regressions: tuple[Regression, ...] = ()

    @property
    def unmet(self) -> list[CheckedRequirement]:
        return [checked for checked in self.requirements if not checked.met]

    @property
    def passes(self) -> bool:
        return not self.unmet
