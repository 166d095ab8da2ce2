"""What reading hands to the evaluation: one array per role, each with one element per source row."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask
from misslens.core.result_warning import ResultWarning
from misslens.core.row_work import visits_rows
from misslens.core.times import NO_TIME
from misslens.evaluation.data.class_predictions import ClassPredictions
from misslens.evaluation.data.counted_rows import CountedRows
from misslens.evaluation.data.detection_limits import DetectionLimit
from misslens.evaluation.data.detector import Detector
from misslens.evaluation.data.entity_order import Series, series_of
from misslens.evaluation.data.grouping import Grouping
from misslens.evaluation.data.maturity import Maturity
from misslens.evaluation.data.warm_up import WarmUp

POSITIVE = 1
NEGATIVE = 0
UNKNOWN = -1
OPEN_END = np.iinfo(np.int64).max - 1
"""The end of an incident that has not ended."""


@dataclass(frozen=True, eq=False)
class Times:
    """A column of times, in microseconds since 1970, with NO_TIME where a row has none."""

    instant: Ints
    """For order and for delays."""
    wall: Ints
    """What the clock showed: for days, weeks and windows."""
    zone: str | None
    """None when times are taken as written."""


@dataclass(frozen=True, eq=False)
class IncidentLog:
    """A file that lists incidents, with one element for each."""

    names: tuple[str, ...]
    start: Times
    end: Ints
    """Included. OPEN_END while an incident has no end."""
    entities: tuple[str, ...] | None = None
    """An empty one stands for every entity."""
    columns: dict[str, tuple[str, ...]] = field(default_factory=dict)
    cost_fn: Floats | None = None
    amount_fn: Floats | None = None
    """The cost column, before its rate and extra."""
    kept: Mask | None = None
    """The incidents that pass the row filters."""
    of_other_times: Mask | None = None
    """Those that are left to other runs. None unless the data is one of several runs."""


@dataclass(frozen=True, eq=False)
class DetectorScores:
    """One detector's score for each row."""

    detector: Detector
    score: Floats
    """As written. NaN where there is none."""
    limits: tuple[DetectionLimit, ...] = ()
    unstepped: Floats | None = None
    """Each row's own score, where `score` has that of its step."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """The rows of one file, converted by role. A role that the settings do not name is None."""

    label: Ints
    """POSITIVE, NEGATIVE or UNKNOWN."""
    detectors: tuple[DetectorScores, ...]
    """The main detector, and then those compared with it."""
    weight: Floats | None = None
    looks_sampled: bool = False
    """Whether the weights, whose kind nobody stated, look like a sample's. Intervals then take them for that."""
    cost_fp: Floats | None = None
    cost_fn: Floats | None = None
    amount_fp: Floats | None = None
    amount_fn: Floats | None = None
    """The cost columns, before their rates and extras. NaN where a row needs no amount and has none."""
    matching: Mask | None = None
    """The rows that pass the row filters."""
    times: Times | None = None
    since: int | None = None
    until: int | None = None
    """The first time that is left out: as stated, or as too recent for its label."""
    maturity: Maturity = field(default_factory=Maturity)
    warm_up: WarmUp | None = None
    """Its rows are not among those `matching`."""
    incident: Grouping | None = None
    entity: Grouping | None = None
    log: IncidentLog | None = None
    ratings: Ints | None = None
    """One row of labels per rater."""
    query: Grouping | None = None
    document_order: Ints | None = None
    """Each row's place in the order of the document ids, which breaks ties in a ranking."""
    grade: Floats | None = None
    """How relevant each document was judged to be, and 0 if it was not. None unless the labels are grades."""
    held_out: Mask | None = None
    held_out_from: int | None = None
    together: Grouping | None = None
    """Rows that share a value stay on one side of a random split."""
    cluster: Grouping | None = None
    """Rows that share a value are not independent. `Split.clusters` has what is in force."""
    identity: Ints | None = None
    """A hash of each row's id, read only to look for ids on both sides of a split."""
    class_names: tuple[str, str] = ("positive", "negative")
    written_labels: Grouping | None = None
    """The label column as it stands, if there is one."""
    classes: ClassPredictions | None = None
    """When the label has more than two, and the detector predicts one of them."""
    counted: CountedRows | None = None
    """None unless an engine counted some of the rows. A row's `weight` includes all that it stands for."""
    warnings: tuple[ResultWarning, ...] = ()

    def __len__(self) -> int:
        return len(self.label)

    @property
    def detector(self) -> Detector:
        """The main detector."""
        return self.detectors[0].detector

    @property
    def score(self) -> Floats:
        """The main detector's scores, as written."""
        return self.detectors[0].score

    @property
    def own_score(self) -> Floats:
        """What people are shown of a case. It is not `score` where an engine has grouped the scores in steps."""
        unstepped = self.detectors[0].unstepped
        return self.score if unstepped is None else unstepped

    @property
    def is_reduced(self) -> bool:
        """Whether an engine only counted some of the rows, if only those that the filters leave out."""
        return self.counted is not None

    @property
    def hides_cases(self) -> bool:
        """Whether some of the rows that pass the filters were only counted, so that their columns are unknown."""
        return self.counted is not None and self.counted.hides_cases

    @property
    def whole_row_count(self) -> int:
        """How many rows have all their columns."""
        return len(self) if self.counted is None else self.counted.whole

    @property
    def has_steps(self) -> bool:
        """Whether an engine has grouped the scores, so that a threshold within a step cannot be tried."""
        return self.counted is not None and self.counted.steps is not None

    @property
    def hides_days(self) -> bool:
        """Whether the day of some rows is unknown, because they were counted by a longer period or by none."""
        return self.hides_cases and (self.times is None or (self.counted is not None and self.counted.days is not None))

    @visits_rows
    def count_rows(self, rows: Mask) -> int:
        """How many rows of the source these stand for."""
        if self.counted is None:
            return int(np.count_nonzero(rows))
        return int(self.counted.stands_for[rows].sum())

    @visits_rows
    def whole_among(self, rows: Mask) -> Mask:
        """Those of these rows that are single cases with all their columns."""
        return rows if self.counted is None else rows & ~self.counted.is_counted

    @property
    def compared(self) -> tuple[DetectorScores, ...]:
        return self.detectors[1:]

    def scored_by(self, scores: DetectorScores) -> "Dataset":
        """The same rows, with this as their only detector."""
        return replace(self, detectors=(scores,))

    def in_bounds(self, instant: Ints) -> Mask:
        """Which of these times lie within the time boundaries."""
        inside = np.ones(len(instant), bool)
        if self.since is not None:
            inside &= instant >= self.since
        if self.until is not None:
            inside &= (instant < self.until) & (instant != NO_TIME)
        return inside

    @cached_property
    @visits_rows
    def kept(self) -> Mask:
        """The rows that pass the row filters and lie within the time boundaries."""
        kept = np.ones(len(self), bool) if self.times is None else self.in_bounds(self.times.instant)
        if self.matching is not None:
            kept &= self.matching
        return kept

    @cached_property
    @visits_rows
    def series(self) -> Series:
        """The kept rows that have a time, in the order in which each entity produced them."""
        assert self.times is not None, "the settings need a time column"
        return series_of(self.kept & (self.times.instant != NO_TIME), self.times.instant, self.entity)


@dataclass(frozen=True)
class RowCounts:
    """What became of the rows that were read: each is in exactly one of the other four counts."""

    read: int
    evaluated: int
    unlabelled: int
    unscored: int
    filtered: int
