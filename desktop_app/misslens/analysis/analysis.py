"""An analysis: data, settings and reviews together."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from misslens.analysis.backtest.alert_rules import with_alert_rule_trials
from misslens.analysis.cache.reopening import keep
from misslens.analysis.change.counted_runs import on_both_grids, was_counted_at
from misslens.analysis.change.earlier import Earlier, is_one_of_several_times, open_earlier
from misslens.analysis.change.own_time import confined
from misslens.analysis.explaining.weak_slices import find_weak_slices, needs_scores_error
from misslens.analysis.plan import carried_threshold_warnings, plan_opening
from misslens.analysis.related_rows import find_unstated_cluster, unstated_cluster_warnings
from misslens.analysis.reviews import open_reviews
from misslens.analysis.run_loading import load_planned, run_warnings
from misslens.analysis.sql.policy import can_be_sql, policy_sql
from misslens.analysis.suggesting.rules import with_suggestions
from misslens.core.errors import InputError
from misslens.core.result_warning import ResultWarning
from misslens.evaluation.backtest.part_effects import measure_parts
from misslens.evaluation.backtest.review_load import measure_review_load
from misslens.evaluation.evaluation import DataEvaluation, Evaluation, TypedEvaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation, evaluate_data
from misslens.project.locks import lock, read_locks
from misslens.project.places import user_name
from misslens.project.runs import first_run_under
from misslens.project.saving import save_as, save_project
from misslens.project.store import Project
from misslens.reading.counted_reading import splits_a_step
from misslens.reading.inputs import Inputs
from misslens.reading.loading import LoadedData
from misslens.reading.locations import location_of, login_of
from misslens.reading.sources import SourceLike
from misslens.review.index import ReviewIndex
from misslens.settings.settings import Settings
from misslens.settings.threshold_value import Threshold


@dataclass(frozen=True, eq=False)
class Analysis:
    """What is open: the settings, the data loaded under them, and the project that holds the reviews."""

    settings: Settings
    loaded: LoadedData | None = None
    """None for a typed matrix."""
    project: Project | None = None
    review_index: ReviewIndex | None = None
    """None unless there are both data and a project."""
    opening_warnings: tuple[ResultWarning, ...] = ()
    """About how a caller's options met the project's settings."""
    earlier: Earlier | None = None
    """The file of --against, or else the project's run before this one."""
    earlier_warnings: tuple[ResultWarning, ...] = ()
    unstated_cluster: str | None = None
    """A column whose rows are related, and count as independent. `with_earlier`, the last step of loading, finds it."""
    is_first_look: bool = False
    """Whether the window is still reading the rest. The settings are then not all there, and nothing is saved."""

    def evaluation(self) -> Evaluation:
        """Instant: it visits no row."""
        if self.loaded is None:
            return TypedEvaluation(self.settings)
        reviewed = self.review_index.reviewed if self.review_index else None
        locks = read_locks(self.project, self.loaded.todays_names) if self.project else None
        warnings = self.opening_warnings + self.earlier_warnings + unstated_cluster_warnings(self.unstated_cluster)
        earlier = self.earlier.run if self.earlier else None
        fixed_for = first_run_under(self.settings.threshold, self.project.runs) if self.project else None
        analysis = self.loaded.threshold_analysis
        return evaluate_data(self.settings, analysis, reviewed, locks, warnings, earlier, fixed_for)

    @property
    def lacks_counts(self) -> bool:
        """Whether an engine must count this run or the earlier one again, for a threshold within a step."""
        if self.loaded is not None and splits_a_step(self.loaded.table, self.settings):
            return True
        return self.earlier is not None and not was_counted_at(self.earlier.loaded, self.settings.threshold)

    def counted_near(self, threshold: Threshold, *, is_step: bool) -> Threshold:
        """One of this run's thresholds, or the nearest at which the earlier run was counted too."""
        if self.earlier is None:
            return threshold
        away_from = self.settings.threshold if is_step else None
        return on_both_grids(threshold, self.earlier.loaded, self.earlier.now, away_from)

    def with_earlier(self, *, is_demanded: bool = False) -> "Analysis":
        """Reads the earlier run, or brings it up to date. Unless it `is_demanded`, a failure is only a warning."""
        if self.loaded is None:
            return self
        earlier, warnings = open_earlier(self.loaded, self.project, self.earlier, is_demanded=is_demanded)
        analysis = replace(self, earlier=earlier, earlier_warnings=warnings + run_warnings(self.project))
        loaded = confined(self.loaded, to_own_time=is_one_of_several_times(self.project, earlier))
        if loaded is self.loaded:
            return replace(analysis, unstated_cluster=find_unstated_cluster(loaded))
        project = None if self.project is None else self.project.reopened()
        return replace(analysis, loaded=loaded).with_project(project).with_earlier()

    def completed(self, evaluation: Evaluation) -> Evaluation:
        """Adds the sections that do visit the rows: those of the policy, paired tests, and any search asked for."""
        if self.loaded is None:
            return evaluation
        if self.settings.suggest_rules:
            evaluation = with_suggestions(self.loaded, evaluation)
        if not isinstance(evaluation, ScoredEvaluation):
            if self.settings.weak_slices:
                raise needs_scores_error()
            return evaluation
        if self.settings.weak_slices and evaluation.search is None:
            evaluation = replace(evaluation, search=find_weak_slices(self.loaded, evaluation))
        evaluation = evaluation.counted()
        if can_be_sql(evaluation):
            evaluation = replace(evaluation, policy_sql=policy_sql(self.loaded, evaluation))
        if evaluation.part_effects is None:
            evaluation = replace(evaluation, part_effects=measure_parts(evaluation.split, self.settings))
        evaluation = replace(evaluation, review_load=measure_review_load(evaluation.validation))
        return with_alert_rule_trials(self.loaded, evaluation)

    def with_project(self, project: Project | None) -> "Analysis":
        if project is None or self.loaded is None:
            return replace(self, project=project, review_index=None)
        review_index = open_reviews(project, self.loaded, self.settings)
        return replace(self, loaded=review_index.loaded, project=project, review_index=review_index)

    def save_copy(self, path: Path) -> Project:
        location = location_of(self.loaded.source) if self.loaded else None
        if self.loaded and location is None:
            raise InputError("A DataFrame's project is named in Python: misslens.show(frame, project=...).")
        if self.project is None:
            project = save_project(path, location, self.settings)
            project.login = login_of(self.loaded.source) if self.loaded else None
            return project
        return save_as(self.project, path, location, self.settings)

    def saved_as(self, path: Path, *, lock_threshold: bool = True) -> "Analysis":
        """Where held-out results are shown along with the saving, the whole policy is saved as locked."""
        project = self.save_copy(path)
        if lock_threshold and self.loaded is not None and self.settings.has_held_out:
            self.lock_policies(project, user_name())
        return self.with_project(project)

    def lock_policies(self, project: Project, who: str) -> None:
        """The proposed one, and any that is pinned."""
        evaluation = self.evaluation()
        if self.loaded is not None and isinstance(evaluation, DataEvaluation):
            current = evaluation.current_to_lock if isinstance(evaluation, ScoredEvaluation) else None
            lock(project, who, evaluation.policy, self.loaded.todays_names, current)


@contextmanager
def open_analysis(data: SourceLike | None, options: Mapping[str, Any]) -> Iterator[Analysis]:
    """Opens data, a project or a typed matrix for the command line and the API.

    Unlike the window, it uses no project unless it is given one, and it asks nothing: an ambiguity is an error.
    """
    plan = plan_opening(data, options)
    if plan.source is None:
        yield Analysis(plan.settings, project=plan.project)
        return
    if plan.settings.corrected_labels and plan.project is None:
        raise InputError("--corrected-labels needs reviews, and they are kept in a project.", "Name it, not the file.")
    with closing(Inputs(plan.source)) as inputs:
        loaded, project = load_planned(inputs, plan, options)
        warnings = carried_threshold_warnings(project, loaded.settings, options)
        analysis = Analysis(loaded.settings, loaded, opening_warnings=warnings).with_project(project)
        analysis = analysis.with_earlier(is_demanded=bool(options.get("against") or options.get("against_labels")))
        yield analysis
        keep(analysis.loaded, analysis.review_index)
