"""One part of the data, validation or held-out: every row accounted for, and its cases by row and by incident."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from misslens.evaluation.arrays import Floats, Ints, Mask, pick
from misslens.evaluation.basis import Basis
from misslens.evaluation.cases import Cases, Direction
from misslens.evaluation.cost import CostModel
from misslens.evaluation.dataset import POSITIVE, UNKNOWN, Dataset, RowAccount
from misslens.evaluation.episodes import Episodes
from misslens.evaluation.grouping import DAY
from misslens.evaluation.incidents import Incidents, incident_units
from misslens.evaluation.metrics import FRACTIONAL_WEIGHTS, SAMPLING_WEIGHTS
from misslens.evaluation.numerals import read_duration
from misslens.evaluation.settings import Settings
from misslens.evaluation.sweep import Ranked, Sweep


@dataclass(frozen=True, eq=False)
class Part:
    dataset: Dataset
    keep: Mask
    """The part's rows that pass the filters."""
    evaluated: Mask
    account: RowAccount
    rows: Basis
    unlabelled: Ranked
    """The scores of the rows without a label."""
    positives_left_out: float
    """Labelled positive, but not counted for lack of a score."""
    incidents: Incidents | None
    by_incident: Basis | None
    counts_unscored: bool
    """Whether a labelled row with no score counts as not flagged."""

    @property
    def direction(self) -> Direction:
        return self.rows.sweep.direction

    def basis(self, unit: str) -> Basis:
        return self.by_incident if unit == "incidents" and self.by_incident else self.rows

    def incident_place(self, number: int) -> int:
        return -1 if self.incidents is None else int(self.incidents.places[number])

    def incident_numbers(self, unit: str) -> Ints | None:
        return self.incidents.numbers if unit == "incidents" and self.incidents is not None else None

    @cached_property
    def quiet_rows(self) -> Mask:
        """The rows that stand for a negative unit beside the incidents."""
        quiet = np.zeros(len(self.dataset), bool)
        if self.incidents is not None and self.incidents.cases.row is not None:
            quiet[self.incidents.cases.row[len(self.incidents) :]] = True
        return quiet

    def alert_share(self, level: float) -> float | None:
        classes = (self.rows.sweep.positives, self.rows.sweep.negatives, self.unlabelled)
        scored = sum(ranked.weight_from(0) for ranked in classes)
        return float(sum(ranked.weight_from(ranked.index(level)) for ranked in classes) / scored) if scored else None

    def unlabelled_below(self, level: float) -> Ints:
        """The rows that an audit samples from."""
        score = self.direction.turned(self.dataset.score)
        unflagged = ~(score >= score.dtype.type(level)) & ~np.isnan(score)
        return np.flatnonzero(self.keep & (self.dataset.label == UNKNOWN) & unflagged)


def direction_of(settings: Settings) -> Direction:
    return Direction(lower=True) if settings.top else Direction(settings.lower_is_positive, settings.strict)


def _why_no_intervals(weight: Floats | None, settings: Settings) -> str | None:
    if weight is None:
        return None
    if settings.weight_kind == "sampling":
        return SAMPLING_WEIGHTS
    return FRACTIONAL_WEIGHTS if (weight != np.floor(weight)).any() else None


def part_of(
    dataset: Dataset,
    settings: Settings,
    member: Mask | None = None,
    episodes: Episodes | None = None,
    chosen: Mask | None = None,
) -> Part:
    """`member` picks the part's rows, and `chosen` its incidents among `episodes`."""
    direction, model = direction_of(settings), CostModel.of(settings)
    keep = dataset.kept if member is None else dataset.kept & member
    everything = Cases(
        direction.turned(dataset.score), dataset.label == POSITIVE, dataset.weight, dataset.cost_fp, dataset.cost_fn
    )
    scored, labelled = ~np.isnan(dataset.score), keep & (dataset.label != UNKNOWN)
    counts_unscored = settings.unscored == "unflagged" or dataset.query is not None
    evaluated = labelled if counts_unscored else labelled & scored
    read = len(dataset) if member is None else int(np.count_nonzero(member))
    kept, known, counted = (int(np.count_nonzero(mask)) for mask in (keep, labelled, evaluated))
    cases = everything.subset(evaluated)
    no_intervals = _why_no_intervals(cases.weight, settings)

    def basis(cases: Cases) -> Basis:
        if model.daily and model.capacity is not None and dataset.times is not None:
            wall = dataset.times.wall if cases.row is None else dataset.times.wall[cases.row]
            cases = cases.with_daily_capacity(wall // DAY, model.capacity)
        return Basis(Sweep(cases, direction, no_intervals))

    incidents = None
    if episodes is not None and chosen is not None:
        deadline, window = (
            read_duration(text) if text else None for text in (settings.deadline, settings.quiet_window)
        )
        incidents = incident_units(episodes, everything, keep, chosen, deadline, window, basis)
    unlabelled = np.flatnonzero(keep & ~labelled & scored) if kept > known else np.zeros(0, int)
    return Part(
        dataset,
        keep,
        evaluated,
        RowAccount(read, counted, kept - known, known - counted, read - kept),
        basis(cases),
        Ranked(everything.score[unlabelled], pick(dataset.weight, unlabelled)),
        everything.weighed(labelled & ~evaluated & everything.positive) if known > counted else 0,
        incidents,
        None if incidents is None else incidents.basis,
        counts_unscored,
    )
