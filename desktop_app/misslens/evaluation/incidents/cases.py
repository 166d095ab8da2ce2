"""Incidents as cases: one positive for each incident, and one negative for each quiet row or window."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask, first_at_least, take_optional
from misslens.core.errors import InputError
from misslens.core.formatting import quoted
from misslens.core.row_work import visits_rows
from misslens.core.times import DAY, SECOND
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.incidents.new_highs import find_new_highs, possible_highs
from misslens.evaluation.incidents.quiet import find_quiet_rows
from misslens.evaluation.incidents.spans import IncidentSpans, Stretches
from misslens.evaluation.incidents.timing import IncidentTiming
from misslens.evaluation.thresholds.sweep import Sweep


@dataclass(frozen=True, eq=False)
class ScoreHighs:
    """Each incident's successive highest scores, one incident after another."""

    bounds: Ints
    """Where each incident's begin and end."""
    score: Floats
    delay: Floats
    """In seconds since onset."""


@dataclass(frozen=True, eq=False)
class IncidentCases:
    """The incidents of one split, by onset. They are the first cases of `sweep`, and the quiet rows follow."""

    spans: IncidentSpans
    numbers: Ints
    """Each incident's number among `spans`."""
    places: Ints
    """The inverse of `numbers`: -1 for an incident that is filtered out or in the other split, and at index -1."""
    sweep: Sweep
    deadline: int | None
    chances: Ints
    """How many scored rows each incident has within its deadline."""
    has_rows: Mask
    """Whether each incident has any scored row."""
    days: float | None
    """From the first scored row to the last, less the calendar days without one."""
    highs: ScoreHighs
    is_quiet_row: Mask
    """By source row: whether it stands for a negative."""
    quiet_automatic_score: Floats | None = None
    """By source row: the `Cases.automatic_score` of the negative that it stands for. None without review bands."""

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def cases(self) -> Cases:
        return self.sweep.cases

    @property
    def peak_score(self) -> Floats:
        """Each incident's highest oriented score within the deadline."""
        return self.cases.score[: len(self)]

    @visits_rows
    def peaks_of(self, score: Floats, included_rows: Mask) -> Floats:
        """As `peak_score`, of other scores by source row."""
        _, peaks = _find_peaks(self.spans, self.numbers, self.places, included_rows, self.deadline, score)
        return peaks

    def delays(self, cutoff: float) -> Floats:
        """Seconds from onset to the first alert; NaN if there never is one."""
        start = self.highs.bounds[:-1]
        stop = self.highs.bounds[1:]
        first_alert = first_at_least(self.highs.score, start, stop, self.highs.score.dtype.type(cutoff))
        is_detected = first_alert < stop
        delays = np.full(len(self), np.nan)
        delays[is_detected] = self.highs.delay[first_alert[is_detected]]
        return delays


@visits_rows
def build_incident_cases(
    spans: IncidentSpans,
    rows: Cases,
    *,
    included_rows: Mask,
    scored_rows: Mask,
    included_incidents: Mask,
    may_be_quiet: Mask,
    timing: IncidentTiming,
    build_sweep: Callable[[Cases], Sweep],
) -> IncidentCases:
    """`rows` holds every source row, and only included rows that `may_be_quiet` become negatives."""
    numbers = np.flatnonzero(included_incidents)
    numbers = numbers[np.argsort(spans.onset[numbers], kind="stable")]
    places = np.full(len(spans) + 1, -1)
    places[numbers] = np.arange(len(numbers))
    scored = included_rows & scored_rows

    find_peaks = partial(_find_peaks, spans, numbers, places, included_rows, timing.deadline)
    find_quiet = partial(find_quiet_rows, spans, included_rows & may_be_quiet, window=timing.quiet_window)
    highs, peak_score = find_peaks(rows.score)
    quiet_rows = find_quiet(rows.score)
    automatic_score = None
    quiet_automatic_score = None
    if rows.automatic_score is not None:
        # An incident or a window needs no review if any of its alerts is automatic.
        _, automatic_peaks = find_peaks(rows.automatic_score)
        automatic_score = np.concatenate([automatic_peaks, rows.automatic_score[find_quiet(rows.automatic_score)]])
        quiet_automatic_score = np.full_like(rows.automatic_score, np.nan)
        quiet_automatic_score[quiet_rows] = automatic_score[len(numbers) :]
    is_quiet_row = np.zeros(len(rows), bool)
    is_quiet_row[quiet_rows] = True
    # A window counts once, whatever the weight of the row that stands for it.
    quiet_weight = None if timing.quiet_window else take_optional(rows.weight, quiet_rows)
    miss_cost = _miss_costs(spans, numbers, rows, included_rows)
    cases = Cases(
        score=np.concatenate([peak_score, rows.score[quiet_rows]]),
        positive=np.arange(len(numbers) + len(quiet_rows)) < len(numbers),
        weight=_prepend(np.ones(len(numbers)), quiet_weight),
        cost_fp=_prepend(np.zeros(len(numbers)), take_optional(rows.cost_fp, quiet_rows)),
        cost_fn=None if miss_cost is None else np.append(miss_cost, np.zeros(len(quiet_rows))),
        row=np.concatenate([spans.first_row[numbers], quiet_rows]),
        automatic_score=automatic_score,
        cluster=_case_clusters(rows.cluster, spans.first_row[numbers], quiet_rows),
        is_sample=rows.is_sample and quiet_weight is not None,
    )
    chances = _count_rows_in_time(spans, scored, timing.deadline)
    row_counts = chances if timing.deadline is None else _count_rows_in_time(spans, scored, None)
    return IncidentCases(
        spans=spans,
        numbers=numbers,
        places=places,
        sweep=build_sweep(cases),
        deadline=timing.deadline,
        chances=chances[numbers],
        has_rows=row_counts[numbers] > 0,
        days=_days_with_data(spans, scored),
        highs=highs,
        is_quiet_row=is_quiet_row,
        quiet_automatic_score=quiet_automatic_score,
    )


def _find_peaks(
    spans: IncidentSpans, numbers: Ints, places: Ints, included_rows: Mask, deadline: int | None, score: Floats
) -> tuple[ScoreHighs, Floats]:
    """Each incident's successive highs, and the highest of them within the deadline."""
    highs = find_new_highs(_stretches_of(spans), places, np.where(included_rows, score, np.nan), spans.clock)
    high_score = score[highs.row]
    delay = spans.clock[highs.row] - spans.onset[numbers][highs.incident]
    is_timely = np.ones(len(delay), bool) if deadline is None else delay <= deadline
    peak_score = np.full(len(numbers), np.nan, score.dtype)
    np.fmax.at(peak_score, highs.incident[is_timely], high_score[is_timely])
    bounds = np.searchsorted(highs.incident, np.arange(len(numbers) + 1))
    return ScoreHighs(bounds, high_score, delay / SECOND), peak_score


def _stretches_of(spans: IncidentSpans) -> list[Stretches]:
    if spans.lead is None:
        return [spans.body]
    return [spans.lead, spans.body]


def _case_clusters(row_clusters: Ints | None, first_rows: Ints, quiet_rows: Ints) -> Ints | None:
    """An incident goes with its first row, and stands alone if it has none."""
    if row_clusters is None:
        return None
    alone = int(row_clusters.max(initial=0)) + 1 + np.arange(len(first_rows))
    return np.concatenate([np.where(first_rows < 0, alone, row_clusters[first_rows]), row_clusters[quiet_rows]])


def _prepend(of_incidents: Floats, of_quiet_rows: Floats | None) -> Floats | None:
    if of_quiet_rows is None:
        return None
    return np.concatenate([of_incidents, of_quiet_rows])


def _count_rows_in_time(spans: IncidentSpans, scored: Mask, deadline: int | None) -> Ints:
    counts = np.zeros(len(spans), np.int64)
    for stretches in _stretches_of(spans):
        first_late = None
        if deadline is not None:
            too_late = spans.onset + deadline + 1
            first_late = first_at_least(spans.clock[stretches.order], stretches.start, stretches.stop, too_late)
        counts += stretches.count(scored, len(spans), first_late)
    return counts


def _days_with_data(spans: IncidentSpans, scored: Mask) -> float | None:
    """Series can lie months apart, and no alarm could have been raised between them."""
    times = spans.dataset.times
    if times is None or not scored.any():
        return None
    day_of_row = times.wall[scored] // DAY
    rows_by_day = np.bincount(day_of_row - day_of_row.min())
    empty_days = np.count_nonzero(rows_by_day == 0)
    days = float(np.ptp(spans.clock[scored]) / DAY - empty_days)
    return days if days > 0 else None


def _miss_costs(spans: IncidentSpans, numbers: Ints, rows: Cases, included_rows: Mask) -> Floats | None:
    """From the log, and else each incident's costliest row. Rows that are filtered or held out have no say."""
    log = spans.dataset.log
    if log is not None and log.cost_fn is not None:
        return log.cost_fn[numbers]
    if rows.cost_fn is None:
        return None
    without_rows = numbers[spans.first_row[numbers] < 0]
    if len(without_rows):
        raise InputError(
            f"Incident {quoted(spans.name(int(without_rows[0])))} has no rows to take the cost of its miss from.",
            "Name a column of the incident log with --cost-fn-column, or give one cost with --cost-fn.",
        )
    row_cost = np.where(included_rows, rows.cost_fn, 0.0)
    candidates = possible_highs(spans.body, spans.body.incident, row_cost)
    highest_cost = np.zeros(len(spans))
    np.fmax.at(highest_cost, candidates.incident, row_cost[candidates.row])
    return highest_cost[numbers]
