"""The one evaluation that the window, JSON, CSV and PDF all draw.

Its sections are worked out on first use, and none of them visits the rows.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

from misslens.evaluation.audit import Audit
from misslens.evaluation.basis import Basis, Outcome, typed_outcome
from misslens.evaluation.breakdown import Breakdown, Groups
from misslens.evaluation.choice import Promise, level_for_count, promise
from misslens.evaluation.comparison import Discord, Pair
from misslens.evaluation.cost import CostModel
from misslens.evaluation.counts import Counts
from misslens.evaluation.incidents import Detection
from misslens.evaluation.metrics import metrics_of, precision_at
from misslens.evaluation.part import Part
from misslens.evaluation.periods import Periods
from misslens.evaluation.retrieval import Retrieval
from misslens.evaluation.review import CauseShare, Reviewed
from misslens.evaluation.settings import Settings, Threshold
from misslens.evaluation.study import Study
from misslens.evaluation.weak_slices import Search


def as_number(threshold: Threshold) -> float | None:
    return None if threshold == "none" else threshold


def as_setting(threshold: float | None) -> Threshold:
    return "none" if threshold is None else threshold


@dataclass(frozen=True, eq=False)
class Judged:
    """One part of the data at one threshold."""

    part: Part
    threshold: float | None
    model: CostModel
    settings: Settings

    @cached_property
    def by_row(self) -> Outcome:
        return self.part.rows.outcome(self.threshold, self.model, self.settings.beta)

    @cached_property
    def by_incident(self) -> Outcome | None:
        basis = self.part.by_incident
        return basis.outcome(self.threshold, self.model, self.settings.beta) if basis else None

    @property
    def outcome(self) -> Outcome:
        """In the unit in force."""
        return (self.settings.unit == "incidents" and self.by_incident) or self.by_row

    @cached_property
    def level(self) -> float:
        return self.part.rows.sweep.level(self.threshold)

    @cached_property
    def detection(self) -> Detection | None:
        if self.part.incidents is None or self.by_incident is None:
            return None
        return Detection(self.part.incidents, self.level, self.part.alert_share(self.level), self.by_incident.counts.fp)


@dataclass(frozen=True)
class Projection:
    """The same recall and false-alarm rate at another prevalence. Figures are per 1,000 cases."""

    prevalence: float
    precision: float | None
    alerts_per_finding: float | None
    alerts: float | None
    cost: float | None


@dataclass(frozen=True, eq=False)
class Comparison:
    first: Judged
    second: Judged
    pair: Pair
    how_set: str
    """How the second detector's threshold was set."""


@dataclass(frozen=True)
class Locks:
    """How a project has looked at its held-out data."""

    locked: tuple[float | None] | None = None
    tried: tuple[float | None, ...] = ()
    unlocks: int = 0


@dataclass(frozen=True, eq=False)
class Evaluation:
    settings: Settings
    study: Study | None = None
    """None for a typed matrix."""
    reviewed: Reviewed | None = None
    locks: Locks | None = None
    """None without a project, where held-out results are simply shown."""
    search: Search | None = None
    discord: tuple[Discord, Discord] | None = None

    @cached_property
    def model(self) -> CostModel:
        return CostModel.of(self.settings)

    @property
    def threshold(self) -> float | None:
        if self.study is None:
            return None
        return self.study.proposed if self.settings.threshold is None else as_number(self.settings.threshold)

    @property
    def chosen(self) -> bool:
        return self.settings.threshold is not None or self.settings.has_rule or self.settings.top is not None

    @property
    def basis(self) -> Basis | None:
        """None when there are no scores to sweep."""
        return self.study.basis if self.study and self.settings.score else None

    def _judged(self, part: Part, threshold: float | None) -> Judged:
        return Judged(part, threshold, self.model, self.settings)

    @cached_property
    def validation(self) -> Judged | None:
        return self._judged(self.study.part, self.threshold) if self.study else None

    @property
    def level(self) -> float:
        return self.validation.level if self.validation else math.nan

    @cached_property
    def typed(self) -> Outcome | None:
        """The whole result without a file; beside a file, a what-if."""
        cells = self.settings.counts or (() if self.study else (0, 0, 0, 0))
        return typed_outcome(Counts.of(*cells), self.model, self.settings.beta) if cells else None

    @property
    def what_if(self) -> Outcome | None:
        return self.typed if self.study else None

    @property
    def outcome(self) -> Outcome:
        outcome = self.validation.outcome if self.validation else self.typed
        assert outcome is not None
        return outcome

    @cached_property
    def silent(self) -> Outcome:
        """The baseline: flagging nothing."""
        if self.study:
            return self._judged(self.study.part, None).outcome
        counts = self.outcome.counts
        return typed_outcome(Counts.of(0, 0, counts.positives, counts.negatives), self.model, self.settings.beta)

    @cached_property
    def current(self) -> Judged | None:
        """At the pinned threshold."""
        pinned = self.settings.current
        return self._judged(self.study.part, as_number(pinned)) if self.study and pinned is not None else None

    @cached_property
    def held_out(self) -> Judged | None:
        part = self.study.parts.held_out if self.study else None
        if part is None or (self.locks is not None and self.locks.locked != (self.threshold,)):
            return None
        return self._judged(part, self.threshold)

    @cached_property
    def promise(self) -> Promise | None:
        floor = self.settings.min_recall
        return promise(self.basis.sweep, floor) if self.basis and floor is not None else None

    @cached_property
    def projection(self) -> Projection | None:
        share, counts, cost = self.settings.prevalence, self.outcome.counts, self.outcome.cost
        if share is None:
            return None
        if not counts.positives or not counts.negatives:
            return Projection(share, None, None, None, None)
        if self.study:
            cost = self.model.cost(self.study.basis.sweep.tally(self.level), overload=False)
        elif cost:
            cost = replace(self.model, capacity=None).typed_cost(counts)
        per_positive, per_negative = 1000 * share / counts.positives, 1000 * (1 - share) / counts.negatives
        precision = precision_at(share, counts.tp / counts.positives, counts.fp / counts.negatives)
        return Projection(
            share,
            precision,
            1 / precision if precision else None,
            counts.tp * per_positive + counts.fp * per_negative,
            cost.misses * per_positive + cost.false_alarms * per_negative if cost else None,
        )

    @cached_property
    def comparison(self) -> Comparison | None:
        rivalry = self.study.parts.rivalry if self.study else None
        if self.study is None or rivalry is None:
            return None
        pair, first = rivalry.pairs[self.settings.unit], self._judged(rivalry.first, self.threshold)
        if self.settings.compare_threshold is not None:
            threshold, how = as_number(self.settings.compare_threshold), "as given"
        elif self.study.rival_proposed is not None:
            threshold, how = self.study.rival_proposed[0], "by the same rule"
        elif self.settings.top is not None:
            threshold, how = self.threshold, "at the same rank"
        else:
            within = pair.second.counts(level_for_count(pair.second, "fp", first.outcome.counts.fp))
            level = level_for_count(pair.second, "tp", within.tp)
            threshold, how = pair.second.threshold(level), "to catch the most with no more false alarms"
        return Comparison(first, self._judged(rivalry.second, threshold), pair, how)

    def with_discord(self) -> "Evaluation":
        """Adds the paired tests of two detectors. They visit every case, so they are not worked out unasked."""
        both = self.comparison
        return replace(self, discord=both.pair.discord(both.first.level, both.second.level)) if both else self

    def _groups(self, breakdown: Breakdown) -> Groups:
        return Groups(breakdown, self.level, self.model, self.basis.sweep.no_intervals if self.basis else None)

    @cached_property
    def slices(self) -> dict[str, Groups]:
        return {name: self._groups(found) for name, found in self.study.breakdowns.items()} if self.study else {}

    @cached_property
    def periods(self) -> Periods | None:
        calendar = self.study.calendar if self.study else None
        return Periods(calendar, self._groups(calendar.breakdown)) if calendar else None

    @cached_property
    def retrieval(self) -> Retrieval | None:
        queries = self.study.parts.queries if self.study else None
        if queries is None:
            return None
        top = int(min(max(self.threshold or 0, 0), 2**53)) if self.settings.top else None
        return Retrieval(queries, self._groups(queries.breakdown), top)

    def of_counts(self, counts: Counts) -> Outcome:
        why = self.basis.sweep.no_intervals if self.basis else None
        return Outcome(counts, metrics_of(counts, self.settings.beta, why), self.model.typed_cost(counts))

    @cached_property
    def after_review(self) -> Outcome | None:
        if self.study is None or self.reviewed is None or not self.reviewed.reviews:
            return None
        after = self.of_counts(self.reviewed.corrected(self.outcome.counts, self.level))
        return replace(after, cost=self.reviewed.corrected_cost(self.study.basis.sweep.tally(self.level), self.model))

    @cached_property
    def causes(self) -> list[CauseShare]:
        counts, cost = self.outcome.counts, self.outcome.cost
        if self.reviewed is None or cost is None:
            return [CauseShare("", counts.fn, cost.misses if cost else 0)]
        return self.reviewed.by_cause(self.level, counts.fn, cost.misses, self.model)

    @cached_property
    def audit(self) -> Audit | None:
        return self.reviewed.audit(self.model) if self.reviewed else None
