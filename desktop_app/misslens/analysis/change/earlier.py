"""An analysis's earlier run: read under the same settings, and lined up with the present one."""

from dataclasses import dataclass, replace

from misslens.analysis.change.dropped_rows import find_dropped
from misslens.analysis.change.earlier_causes import CausesByCondition, CausesByReview
from misslens.analysis.change.earlier_loading import EarlierPlan, load_earlier, plan_earlier
from misslens.analysis.change.earlier_search import pair_with_earlier_search, with_search_named
from misslens.analysis.change.earlier_slices import pair_slices
from misslens.analysis.change.earlier_warnings import comparison_warnings
from misslens.analysis.change.own_time import are_of_other_times, confined, is_confined
from misslens.analysis.change.place_columns import PlaceColumns
from misslens.analysis.change.same_rows import SameRows, find_same_rows
from misslens.analysis.change.same_split import split_like
from misslens.analysis.reviews import open_reviews
from misslens.core.errors import InputError
from misslens.core.result_warning import ResultWarning
from misslens.core.row_work import visits_rows
from misslens.evaluation.backtest.part_effects import measure_parts
from misslens.evaluation.change.case_by_case import CaseByCase, PartPair
from misslens.evaluation.change.earlier_run import EarlierRun
from misslens.evaluation.change.places import PlaceFinder
from misslens.evaluation.change.score_shift import measure_shifts
from misslens.evaluation.change.shared_cases import SharedCases
from misslens.evaluation.search.compared_runs import warnings_of_missing_queries
from misslens.evaluation.splits.split import Split
from misslens.project.runs import Run
from misslens.project.store import Project
from misslens.reading.loading import LoadedData
from misslens.review.cause_events import rules_in
from misslens.review.index import ReviewIndex


@dataclass(frozen=True, eq=False)
class Earlier:
    """The earlier run's data, and what was worked out from it and the present run's."""

    loaded: LoadedData
    now: LoadedData
    same_rows: SameRows
    run: EarlierRun
    review_index: ReviewIndex | None = None
    """None unless it is a run of the project."""


@visits_rows
def open_earlier(
    now: LoadedData, project: Project | None, known: Earlier | None, *, is_demanded: bool
) -> tuple[Earlier | None, tuple[ResultWarning, ...]]:
    """Whatever of `known` is still valid is kept. Only a run that was just asked for can bar the present one."""
    try:
        earlier = _open(now, project, known)
    except InputError as error:
        if is_demanded:
            raise
        return None, (ResultWarning("earlier-run-unread", error.cause),)
    if earlier is None:
        return None, ()
    is_latest = project is None or project.run.id == project.runs[-1].id
    of_runs = comparison_warnings(earlier.run.name, earlier.loaded, now, is_latest=is_latest)
    return earlier, of_runs + warnings_of_missing_queries(earlier.run.search)


def is_one_of_several_times(project: Project | None, earlier: Earlier | None) -> bool:
    if project is not None and len(project.runs) > 1:
        return True
    return earlier is not None and are_of_other_times(earlier.loaded, earlier.now)


def _open(now: LoadedData, project: Project | None, known: Earlier | None) -> Earlier | None:
    if now.settings.score is None:
        if now.settings.against:
            raise InputError("Without scores there is no result to set against an earlier run.", "Leave out --against.")
        return None
    plan = plan_earlier(now.settings, project)
    if plan is None:
        return None
    rules = [] if project is None else rules_in(project.journal)
    conditions = [rule.criterion.condition for rule in rules]
    before = load_earlier(plan, now, known.loaded if known else None, conditions)
    before = confined(before, to_own_time=is_confined(now), shares_bounds=plan.run is None)
    if project is None or plan.run is None:
        earlier = _line_up(plan, before, now, known)
    else:
        review_index = known.review_index if known and _has_same_reviews(known, before, plan.run) else None
        if review_index is None:
            review_index = open_reviews(Project(project.path, run=plan.run), before, before.settings)
            before = review_index.loaded
        earlier = _as_run_of(project, _line_up(plan, before, now, known), review_index)
    if project is not None:
        earlier.run.causes.find(rules)
    return replace(earlier, run=with_search_named(earlier.run, now))


def _has_same_reviews(known: Earlier, before: LoadedData, run: Run) -> bool:
    if known.review_index is None or known.review_index.project.run.id != run.id:
        return False
    if known.loaded.prepared is not before.prepared:
        return False
    stated = known.loaded.settings
    return stated.unit == before.settings.unit and stated.corrected_labels == before.settings.corrected_labels


def _as_run_of(project: Project, earlier: Earlier, review_index: ReviewIndex) -> Earlier:
    run = replace(
        earlier.run,
        run_name=earlier.run.name,
        was_added_under=None if project.run.policy is None else project.run.was_added_under,
        causes=CausesByReview(review_index, project.journal),
    )
    return replace(earlier, run=run, review_index=review_index)


def _line_up(plan: EarlierPlan, before: LoadedData, now: LoadedData, known: Earlier | None) -> Earlier:
    if known is not None and (known.loaded.opened is not before.opened or known.now.opened is not now.opened):
        known = None
    same_rows = known.same_rows if known else find_same_rows(before, now)
    if plan.run is None:
        before = split_like(before, now, same_rows.partners)
    unit = now.settings.unit
    kept = known.run if known and _has_same_splits(known, before, now) else None
    shared = kept.shared if kept else SharedCases(before.validation, now.validation, unit, same_rows.partners)
    run = EarlierRun(
        name=plan.name,
        name_now=plan.name_now or now.name,
        analysis=before.threshold_analysis,
        analysis_now=now.threshold_analysis,
        places=kept.places if kept else PlaceFinder(PlaceColumns(before, now)),
        shares_counted=_shares_counted(before, now),
        overlap=same_rows.overlap,
        shared=shared,
        dropped=kept.dropped if kept else find_dropped(before, now, same_rows.partners, shared),
        slices=pair_slices(before, now, kept.slices if kept else {}),
        score_shifts=kept.score_shifts if kept else measure_shifts(before.validation, now.validation),
        search=kept.search if kept else pair_with_earlier_search(before, now, same_rows.partners),
        case_by_case=kept.case_by_case if kept else CaseByCase(shared.partners, _pair_parts(before, now)),
        causes=kept.causes if kept and isinstance(kept.causes, CausesByCondition) else CausesByCondition(before),
    )
    return Earlier(before, now, same_rows, run)


def _has_same_splits(known: Earlier, before: LoadedData, now: LoadedData) -> bool:
    has_same_unit = known.now.settings.unit == now.settings.unit
    return has_same_unit and known.loaded.validation is before.validation and known.now.validation is now.validation


def _pair_parts(before: LoadedData, now: LoadedData) -> tuple[PartPair, ...]:
    earlier_effects = measure_parts(before.validation, before.settings)
    effects = measure_parts(now.validation, now.settings)
    return tuple(map(PartPair, earlier_effects, effects))


def _shares_counted(before: LoadedData, now: LoadedData) -> tuple[float, float]:
    """Two random splits of one size differ only by chance."""
    if now.settings.held_out_share and now.settings.held_out_share == before.settings.held_out_share:
        return 1, 1
    return _share_counted(before), _share_counted(now)


def _share_counted(run: LoadedData) -> float:
    """A held-out file is no part of the run."""
    held_out = run.prepared.held_out
    if held_out is None or run.settings.held_out:
        return 1
    counted = _count_cases(run.validation, run.settings.unit)
    set_aside = _count_cases(held_out, run.settings.unit)
    return counted / (counted + set_aside) if counted else 1


def _count_cases(split: Split, unit: str) -> float:
    return sum(ranked.total for ranked in split.sweep(unit).classes)
