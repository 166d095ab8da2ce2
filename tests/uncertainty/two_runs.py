"""Two workloads as an earlier run and a present one, lined up without files."""

from dataclasses import fields

import numpy as np

from misslens.core.arrays import NO_PARTNER
from misslens.evaluation.backtest.part_effects import measure_parts
from misslens.evaluation.change.case_by_case import CaseByCase, PartPair
from misslens.evaluation.change.dropped_cases import DroppedCases
from misslens.evaluation.change.earlier_run import EarlierRun, Overlap
from misslens.evaluation.change.place_traits import ColumnValues
from misslens.evaluation.change.places import PlaceFinder
from misslens.evaluation.change.run_change import RunChange
from misslens.evaluation.change.score_shift import measure_shifts
from misslens.evaluation.change.shared_cases import SharedCases
from misslens.evaluation.data.case_ref import CaseRefs
from misslens.evaluation.labels.case_facts import gather_case_facts
from misslens.evaluation.labels.cause_rules import CauseRule, Criterion, match_criteria
from misslens.evaluation.labels.causes import CaseCauses, ExplainedCases
from tests.uncertainty.populations import Rows

_VALUES = ("a", "b", "c", "d")
_RULES = [CauseRule(f"{cell} {value}", Criterion(cell, value)) for cell in ("fn", "fp") for value in _VALUES[:2]]


def cluster_numbers(rows):
    return np.arange(len(rows.label)) if rows.cluster is None else rows.cluster


def select(rows, keep):
    columns = (getattr(rows, field.name) for field in fields(Rows))
    return Rows(*(None if column is None else column[keep] for column in columns))


def partners_of(in_before, in_now):
    """For two selections from the same rows."""
    return np.where(in_before, np.cumsum(in_before) - 1, NO_PARTNER)[in_now]


class Run:
    """A workload with two columns of noise. Each is the same throughout a cluster, which is the hard case."""

    def __init__(self, rows, generator, **options):
        self.evaluation = rows.evaluation(**options)
        self.split = self.evaluation.split
        cluster = cluster_numbers(rows)
        self.category = generator.integers(len(_VALUES), size=cluster.max() + 1)[cluster]
        self.number = generator.normal(size=cluster.max() + 1)[cluster]
        meetings = [(rule.criterion, self.category == _VALUES.index(rule.criterion.condition)) for rule in _RULES]
        none = CaseRefs.of([])
        unreviewed = ExplainedCases(none, gather_case_facts(self.split, "rows", none), explanations=())
        self.causes = CaseCauses(
            self.split, "rows", unreviewed, _RULES, match_criteria(self.split, "rows", meetings, {})
        )


class _Sources:
    """Stands in for the files: their columns, and the earlier run's causes."""

    def __init__(self, before, now):
        self._before = before
        self._now = now

    def read(self, before, now):
        earlier_rows, rows = (cases.rows(for_incidents=0) for cases in (before, now))
        yield ColumnValues(
            "category", np.append(self._before.category[earlier_rows], self._now.category[rows]), _VALUES
        )
        yield ColumnValues("number", np.append(self._before.number[earlier_rows], self._now.number[rows]))

    def guess_clusters(self, before, now):
        return None

    def known(self, rules):
        return self._before.causes

    find = known


def change_between(before, now):
    """Of two `Run`s that share no case, with everything counted."""
    sources = _Sources(before, now)
    parts = (measure_parts(run.split, run.evaluation.settings) for run in (before, now))
    earlier = EarlierRun(
        name="before",
        name_now="now",
        analysis=before.evaluation.threshold_analysis,
        analysis_now=now.evaluation.threshold_analysis,
        shares_counted=(1, 1),
        overlap=Overlap(0),
        shared=SharedCases(before.split, now.split, "rows", None),
        dropped=DroppedCases(np.zeros(0), np.zeros(1), ()),
        slices={},
        score_shifts=measure_shifts(before.split, now.split),
        case_by_case=CaseByCase(None, tuple(map(PartPair, *parts))),
        causes=sources,
        places=PlaceFinder(sources),
    )
    point = now.evaluation.validation
    return RunChange(earlier, point, now.causes, counted=RunChange(earlier, point, now.causes).count())
