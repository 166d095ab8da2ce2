"""The evaluation of rows with labels and scores. Its sections are worked out on first use, by binary search."""

from dataclasses import dataclass, replace
from functools import cached_property

from misslens.core.result_warning import ResultWarning
from misslens.core.row_work import visits_rows
from misslens.evaluation.backtest.alert_rules import AlertRuleTrial
from misslens.evaluation.backtest.part_effects import PartEffect
from misslens.evaluation.backtest.review_load import ReviewLoad
from misslens.evaluation.backtest.suggesting.results import RuleSuggestions
from misslens.evaluation.backtest.trace import MissesOfPart
from misslens.evaluation.change.earlier_run import EarlierRun
from misslens.evaluation.change.run_change import ChangeFindings, RunChange
from misslens.evaluation.comparison.detectors import DetectorComparison, compare_detectors
from misslens.evaluation.comparison.group_differences import Differences, find_differences
from misslens.evaluation.comparison.judgement import Judgement
from misslens.evaluation.comparison.ranking import Ranking, rank_detectors
from misslens.evaluation.data.cell_spread import CellSpread
from misslens.evaluation.data.counts import Counts
from misslens.evaluation.evaluation import DataEvaluation, Evaluation
from misslens.evaluation.labels.audit import Audit
from misslens.evaluation.labels.causes import ErrorsByCause
from misslens.evaluation.labels.reviewed_cases import ReviewedCases
from misslens.evaluation.metrics.measured import Metrics
from misslens.evaluation.policy_evaluation import PolicyEvaluation
from misslens.evaluation.retrieval import QueryResults, query_results
from misslens.evaluation.search.compared_runs import SearchRunResult, run_at_threshold
from misslens.evaluation.slices.breakdown import Breakdown, GroupResults
from misslens.evaluation.slices.periods import PeriodResults
from misslens.evaluation.slices.weak_slice_results import WeakSliceSearch
from misslens.evaluation.splits.locks import Locks
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.threshold_analysis import ThresholdAnalysis
from misslens.evaluation.thresholds.guarantee import Guarantee
from misslens.evaluation.thresholds.outcome import Outcome, outcome_of_counts
from misslens.evaluation.thresholds.sweep import Sweep
from misslens.settings.settings import Settings


@dataclass(frozen=True, eq=False)
class ScoredEvaluation(PolicyEvaluation):
    """Of rows with labels and scores. A section that the settings do not ask for is None or empty."""

    opening_warnings: tuple[ResultWarning, ...] = ()
    earlier: EarlierRun | None = None
    change_findings: ChangeFindings | None = None
    """Once `counted` has found them."""
    fixed_for_run: str | None = None
    """The name of the first run that was added under this threshold, which a rule or a default may have chosen."""
    search: WeakSliceSearch | None = None
    suggestions: RuleSuggestions | None = None
    judgements: tuple[Judgement, ...] | None = None
    """For each comparison, once `with_discordant_counts` has counted them."""
    differences: Differences | None = None
    """Among the detectors. They are counted along with `judgements`."""
    part_effects: tuple[PartEffect, ...] | None = None
    """Of each part of the policy, once `Analysis.completed` has measured them."""
    review_load: ReviewLoad | None = None
    """Once the evaluation is completed, since it visits the rows."""
    policy_sql: str | None = None
    """The thresholds and rules as SQL, once `Analysis.completed` has written it. A ranking by query has none."""
    alert_rule_trials: tuple[AlertRuleTrial, ...] = ()
    """A few holds and cool-downs, once `Analysis.completed` has tried them."""

    @property
    def sweep(self) -> Sweep:
        """Of the validation split, in the unit in force."""
        return self.threshold_analysis.sweep

    @cached_property
    def what_if(self) -> Outcome | None:
        """Counts that were typed beside the measured ones."""
        if not self.settings.counts:
            return None
        return self._typed_outcome(Counts.of(*self.settings.counts))

    @cached_property
    def change(self) -> RunChange | None:
        """Since the earlier run."""
        if self.earlier is None:
            return None
        causes = self.reviewed.case_causes if self.reviewed else None
        return RunChange(self.earlier, self.validation, causes, self.replayed_pages, self.change_findings)

    @property
    def is_held_out_test(self) -> bool:
        return self.change is not None and self.change.is_held_out_test

    @property
    def guarantee(self) -> Guarantee | None:
        return self.threshold_analysis.guarantee

    @cached_property
    def comparisons(self) -> tuple[DetectorComparison, ...]:
        """Each other detector against the main one."""
        comparisons = []
        for index, pair in enumerate(self.threshold_analysis.pairs):
            judgement = None if self.judgements is None else self.judgements[index]
            comparisons.append(compare_detectors(pair, self.threshold, self.cost_model, self.settings, judgement))
        return tuple(comparisons)

    @property
    def comparison(self) -> DetectorComparison | None:
        """The last of `comparisons`."""
        return self.comparisons[-1] if self.comparisons else None

    @cached_property
    def ranking(self) -> Ranking | None:
        """Every detector on the same cases, best first. None when there is only the main one."""
        if not self.comparisons:
            return None
        return rank_detectors(self.comparisons, [run.decision for run in self.compared_search_runs])

    @visits_rows
    def with_discordant_counts(self) -> "ScoredEvaluation":
        """Adds the detectors' paired tests and differences, which are not worked out unasked."""
        judgements = tuple(comparison.judge(self.comparisons) for comparison in self.comparisons)
        if self.ranking is None:
            return replace(self, judgements=judgements)
        groupings = {name: breakdown.grouping for name, breakdown in self.threshold_analysis.breakdowns.items()}
        causes = None if self.reviewed is None else self.reviewed.case_causes
        return replace(self, judgements=judgements, differences=find_differences(self.ranking, groupings, causes))

    @property
    def _points(self) -> list[OperatingPoint]:
        return super()._points if self.change is None else [*super()._points, self.change.before]

    @property
    def _points_with_pages(self) -> list[OperatingPoint]:
        """Under a cool-down, the false alarms of two detectors do not tell which of them pages less."""
        own = super()._points_with_pages
        if not self.split.parts.cooldown or self.ranking is None:
            return own
        return [*own, *(row.point for row in self.ranking.in_order if row.point.split is not self.split)]

    @property
    def lacks_counts(self) -> bool:
        """Whether `counted` has anything to add."""
        lacks_tests = bool(self.comparisons) and self.judgements is None
        lacks_change = self.change is not None and self.change.lacks_counts
        lacks_points = bool(self.points_lacking_pages or self._points_lacking_blocked_money)
        return lacks_tests or lacks_change or lacks_points or self.lacks_gains

    @visits_rows
    def counted(self) -> "ScoredEvaluation":
        """Adds what is counted afresh at each threshold: blocked money, the change, gains, pages and paired tests."""
        for point in self._points_lacking_blocked_money:
            self.threshold_analysis.blocked_money[point.split].add_up(point.cutoff)
        findings = None if self.change is None else self.change.count()
        with_pages = replace(self, change_findings=findings).with_gains().with_pages()
        return with_pages.with_discordant_counts() if self.judgements is None else with_pages

    @cached_property
    def slices(self) -> dict[str, GroupResults]:
        breakdowns = self.threshold_analysis.breakdowns
        return {name: self.group_results(breakdown) for name, breakdown in breakdowns.items()}

    @cached_property
    def periods(self) -> PeriodResults | None:
        periods = self.threshold_analysis.periods
        if periods is None:
            return None
        return PeriodResults(periods, self.group_results(periods.breakdown))

    @cached_property
    def retrieval(self) -> QueryResults | None:
        queries = self.prepared.queries
        return None if queries is None else query_results(queries, self.validation)

    @cached_property
    def compared_search_runs(self) -> tuple[SearchRunResult, ...]:
        """The compared detectors of a search."""
        if self.retrieval is None:
            return ()
        return tuple(
            run_at_threshold(run, comparison.second.threshold, self.validation, len(self.comparisons))
            for run, comparison in zip(self.prepared.compared_search_runs, self.comparisons, strict=True)
        )

    def alone(self, point: OperatingPoint) -> OperatingPoint:
        """A search run among others also has their queries and documents as cases. This is the run without them."""
        if self.retrieval is None:
            return point
        name = point.split.detector.name
        return next((run.point for run in self.compared_search_runs if run.detector.name == name), self.validation)

    def outcome_of(self, counts: Counts, spread: CellSpread) -> Outcome:
        """For these cases counted in another way, such as by other labels."""
        return outcome_of_counts(counts, self.cost_model, self.settings.beta, spread)

    @cached_property
    def as_imported(self) -> Outcome:
        """On the data's own labels, whichever are in use."""
        if self.prepared.corrections is None:
            return self.outcome
        return self._operating_point(self.prepared.imported.validation, self.threshold).outcome

    @cached_property
    def after_review(self) -> Outcome | None:
        """With the reviews' corrections; None while there is no review."""
        if self.reviewed is None or not self.reviewed.reviews:
            return None
        if self.prepared.corrections is not None:
            return self.outcome
        recount = self.reviewed.recount
        metrics = Metrics(recount.priced_counts(self.cutoff), self.settings.beta, recount.spread(self.cutoff))
        return Outcome(recount.counts(self.cutoff), metrics, recount.cost(self.cutoff, self.cost_model))

    def by_cause(self, cell: str) -> ErrorsByCause:
        """The misses ("fn") or the false alarms ("fp") by cause, with their cost before any overload."""
        if self.reviewed is None:
            errors, cost = self.cost_model.errors_and_cost(self.sweep, cell, self.cutoff)
            return ErrorsByCause.without_causes(cell, errors, cost)
        return self.reviewed.case_causes.share_out(cell, self.cutoff, self.cost_model)

    @cached_property
    def misses_by_part(self) -> list[MissesOfPart]:
        """By the part of the policy that let them through. There are none under a bare threshold."""
        trace = self.threshold_analysis.trace
        return [] if trace is None else trace.misses_by_part(self.cutoff, self.cost_model.miss)

    @cached_property
    def audit(self) -> Audit | None:
        return None if self.reviewed is None else self.reviewed.audit(self.cost_model)

    def group_results(self, breakdown: Breakdown) -> GroupResults:
        return GroupResults(breakdown, self.cutoff, self.cost_model, self.settings.beta)


def evaluate_data(
    settings: Settings,
    threshold_analysis: ThresholdAnalysis,
    reviewed: ReviewedCases | None = None,
    locks: Locks | None = None,
    opening_warnings: tuple[ResultWarning, ...] = (),
    earlier: EarlierRun | None = None,
    fixed_for_run: str | None = None,
) -> DataEvaluation:
    """Of the kind that the data allows."""
    if settings.score is None:
        return DataEvaluation(settings, threshold_analysis, reviewed)
    return ScoredEvaluation(
        settings,
        threshold_analysis,
        reviewed,
        locks,
        opening_warnings=opening_warnings,
        earlier=earlier,
        fixed_for_run=fixed_for_run,
    )


def can_have_rules(evaluation: Evaluation) -> bool:
    """A ranking for each query takes no policy but its threshold."""
    return isinstance(evaluation, ScoredEvaluation) and evaluation.prepared.queries is None
