"""An earlier run, lined up with the present one. Nothing here depends on the threshold."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from misslens.evaluation.change.case_by_case import CaseByCase
from misslens.evaluation.change.dropped_cases import DroppedCases
from misslens.evaluation.change.group_changes import SlicePair
from misslens.evaluation.change.places import PlaceFinder
from misslens.evaluation.change.score_shift import ScoreShift
from misslens.evaluation.change.shared_cases import SharedCases
from misslens.evaluation.labels.cause_rules import CauseRule
from misslens.evaluation.labels.causes import CaseCauses
from misslens.evaluation.search.pairing import SearchPairing
from misslens.evaluation.threshold_analysis import ThresholdAnalysis
from misslens.settings.settings import Settings

_MOST_SHARED_IN_A_TEST = 0.01
"""Two exports may both have the cases at their boundary."""


class EarlierCauses(Protocol):
    """Gives the earlier run's errors their causes. Causes change without a change of settings."""

    def known(self, rules: Sequence[CauseRule]) -> CaseCauses | None:
        """Instant. None until `find` has seen these rules."""

    def find(self, rules: Sequence[CauseRule]) -> CaseCauses:
        """It visits the rows."""


class Overlap(NamedTuple):
    """How the rows of two runs were told to be the same or not."""

    share: float
    """Of today's rows, evaluated or not, that are in both. Where an engine counted some, of today's positives."""
    why_none: str = ""
    """A sentence for when no rows are paired. Empty if simply no id is in both."""
    is_known: bool = True
    """False when nothing identifies a case."""

    @property
    def repeats_cases(self) -> bool:
        return self.share > _MOST_SHARED_IN_A_TEST


@dataclass(frozen=True, eq=False)
class EarlierRun:
    """All that is needed of an earlier run to set it against the present one at any threshold."""

    name: str
    name_now: str
    analysis: ThresholdAnalysis
    analysis_now: ThresholdAnalysis
    shares_counted: tuple[float, float]
    """The share of its cases, and of the present run's, that are not held out."""
    overlap: Overlap
    shared: SharedCases
    dropped: DroppedCases
    slices: Mapping[str, SlicePair]
    """Those of today's slices whose columns it has."""
    score_shifts: Mapping[str, ScoreShift]
    case_by_case: CaseByCase
    causes: EarlierCauses
    places: PlaceFinder
    search: SearchPairing | None = None
    """For two search runs that share documents. The earlier one is the first."""
    run_name: str | None = None
    """What its project calls it. None for a file given with --against."""
    was_added_under: Callable[[Settings], bool] | None = None
    """Whether some settings have the policy that stood when the present run was added to its project."""

    @property
    def has_every_row(self) -> bool:
        """False if an engine only counted some rows of either run, which then cannot be paired."""
        return not any(analysis.split.dataset.is_reduced for analysis in (self.analysis, self.analysis_now))
