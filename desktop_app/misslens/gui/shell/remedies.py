"""What the window offers to do about each warning: a link's text, and its action."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from misslens.analysis.detector_options import options_to_reverse
from misslens.analysis.run_fingerprints import accept_files, overwritten_runs
from misslens.core.result_warning import ResultWarning
from misslens.evaluation.evaluation import DataEvaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.warnings.detection_limits import undecided_limits
from misslens.evaluation.warnings.detectors import reversed_detectors
from misslens.evaluation.warnings.dropped_cases import dropped_from_current
from misslens.evaluation.warnings.result_warnings import FEW_POSITIVES
from misslens.gui.dialogs.fields import DATA_TABS, DIALOGS
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.dialogs.unfit_settings import unfit_settings
from misslens.gui.pages.ids import PageId
from misslens.gui.state.threshold import move_threshold
from misslens.gui.state.workspace import Workspace
from misslens.review.queues import available_queues
from misslens.review.selection import QueueKind, Selection
from misslens.settings.current_policy import SCALE_SETTINGS
from misslens.settings.settings import SPECS
from misslens.settings.unused_options import unused_options


class Remedy(NamedTuple):
    """A few words for a link, and what a click on it does."""

    text: str
    action: Callable[[], object]


_Offer = Callable[[Workspace], Remedy | None]


def remedy_of(warning: ResultWarning, workspace: Workspace) -> Remedy | None:
    """None when there is nothing to do from here, as for too few positives in a typed matrix."""
    return REMEDIES[warning.code](workspace)


def _open_form(text: str, setting_name: str, workspace: Workspace) -> Remedy | None:
    """Opens the dialog, or the tab of the import step, that has this setting."""
    spec = SPECS[setting_name]
    loaded = workspace.loaded
    if loaded is None and not spec.works_on_typed_matrix:
        return None
    if loaded is not None and setting_name in unfit_settings(loaded.source, loaded.table, loaded):
        return None
    forms = {dialog_id: content.specs for dialog_id, content in DIALOGS.items()} | DATA_TABS
    for dialog_id, specs in forms.items():
        if spec in specs:
            return Remedy(text, partial(workspace.dialog_wanted.emit, dialog_id))
    return None


def _open_queue(text: str, kind: QueueKind, workspace: Workspace) -> Remedy | None:
    if kind not in available_queues(workspace.evaluation):
        return None
    return Remedy(text, partial(workspace.cases_wanted.emit, Selection(kind), None))


def _turn_to(text: str, page_id: PageId, workspace: Workspace) -> Remedy:
    return Remedy(text, partial(workspace.page_wanted.emit, page_id))


def _change(text: str, given: dict[str, Any], workspace: Workspace) -> Remedy:
    return Remedy(text, partial(workspace.change, given))


def _lock_again(workspace: Workspace) -> Remedy:
    return Remedy("Lock it too", partial(workspace.set_locked, True))


def _reverse_direction(workspace: Workspace) -> Remedy:
    flags_low = workspace.settings.lower_is_positive
    reversal = {"lower_is_positive": not flags_low, **dict.fromkeys(SCALE_SETTINGS)}
    return _change("Flag high scores" if flags_low else "Flag low scores", reversal, workspace)


def _reverse_compared(workspace: Workspace) -> Remedy | None:
    evaluation = workspace.evaluation
    if not isinstance(evaluation, ScoredEvaluation) or not reversed_detectors(evaluation):
        return _open_form("Change its direction", "compare_direction", workspace)
    names = [row.name for row in reversed_detectors(evaluation)]
    text = "Reverse it" if len(names) == 1 else "Reverse them"
    return _change(text, options_to_reverse(evaluation, names), workspace)


def _see_dropped(workspace: Workspace) -> Remedy | None:
    evaluation = workspace.evaluation
    if isinstance(evaluation, ScoredEvaluation) and dropped_from_current(evaluation):
        return _open_queue("See the unscored", QueueKind.UNSCORED, workspace)
    return _turn_to("See the change", PageId.COMPARE, workspace)


def _move_to_limit(workspace: Workspace) -> Remedy | None:
    evaluation = workspace.evaluation
    if not isinstance(evaluation, ScoredEvaluation):
        return None
    limits = undecided_limits(evaluation.validation)
    if limits:
        return _change("Move it to the limit", {"threshold": limits[0].bound}, workspace)
    if evaluation.current is not None and undecided_limits(evaluation.current):
        return _open_form("Change the current threshold", "current", workspace)
    if evaluation.held_out is not None and undecided_limits(evaluation.held_out):
        return _open_form("Check the held-out data", "held_out", workspace)
    return _open_form("Change its threshold", "compare_threshold", workspace)


def _choose_by_cost(workspace: Workspace) -> Remedy | None:
    if not workspace.settings.costs_are_stated:
        return _open_form("State the costs", "cost_fn", workspace)
    if not isinstance(workspace.evaluation, ScoredEvaluation):
        return _open_form("Check the costs", "cost_fn", workspace)
    return _change("Go to the least cost", {"choose": "cost"}, workspace)


def _judge_otherwise(workspace: Workspace) -> Remedy | None:
    if not workspace.settings.costs_are_stated:
        return _open_form("Judge by cost", "cost_fn", workspace)
    return Remedy("Choose other metrics", partial(workspace.dialog_wanted.emit, DialogId.METRICS))


def _hold_out(workspace: Workspace) -> Remedy | None:
    if workspace.settings.has_held_out:
        return Remedy("See the held-out result", partial(workspace.set_locked, True))
    return _open_form("Hold some out", "held_out_from", workspace)


def _audit(workspace: Workspace) -> Remedy | None:
    if workspace.evaluation.hides_cases:
        return _open_form("Filter the rows", "where", workspace)
    return _turn_to("Audit a sample", PageId.LABELS, workspace)


def _find_more_positives(workspace: Workspace) -> Remedy | None:
    settings = workspace.settings
    if settings.has_held_out and workspace.evaluation.outcome.counts.positives >= FEW_POSITIVES:
        return _open_form("Hold out more", "held_out_from", workspace)
    if settings.where or settings.from_ or settings.until or settings.warm_up or settings.mature_after:
        return _open_form("Keep more rows", "where", workspace)
    unlabelled = _open_queue("See the unlabelled cases", QueueKind.UNLABELLED, workspace)
    return unlabelled or _open_form("Add labels", "labels", workspace)


def _count_by_incident(workspace: Workspace) -> Remedy | None:
    if workspace.settings.unit == "incidents":
        return None
    if workspace.settings.has_incidents:
        return _change("Count by incident", {"unit": "incidents"}, workspace)
    return _open_form("Define incidents", "incident", workspace)


def _relate_rows(workspace: Workspace) -> Remedy | None:
    settings = workspace.settings
    if workspace.analysis.unstated_cluster:
        return _change("Treat them as related", {"cluster": workspace.analysis.unstated_cluster}, workspace)
    if settings.query:
        return None
    if settings.time and not (settings.has_incidents or settings.cluster or settings.keep_together):
        return _open_form("Define incidents", "incident", workspace)
    return _open_form("Say which rows are related", "cluster", workspace)


def _promise_floor(workspace: Workspace) -> Remedy | None:
    evaluation = workspace.evaluation
    guarantee = evaluation.guarantee if isinstance(evaluation, ScoredEvaluation) else None
    if guarantee is None or guarantee.cutoff is None:
        floor = "min_recall" if workspace.settings.min_precision is None else "min_precision"
        return _open_form("Change the floor", floor, workspace)
    return Remedy("Move to a safe threshold", partial(move_threshold, workspace, guarantee.cutoff))


def _wait_for_labels(workspace: Workspace) -> Remedy | None:
    wait = workspace.loaded.dataset.maturity.wait if workspace.loaded else None
    if wait is None:
        return _turn_to("See the labels", PageId.LABELS, workspace)
    return _change(f"Leave out the last {wait}", {"mature_after": wait.option_value}, workspace)


def _check_reading(workspace: Workspace) -> Remedy | None:
    if not isinstance(workspace.evaluation, DataEvaluation):
        return None
    return Remedy("See the data", partial(workspace.dialog_wanted.emit, DialogId.LAYOUT))


def _accept_run_files(workspace: Workspace) -> Remedy | None:
    project = workspace.analysis.project
    if project is None:
        return None

    def accept() -> None:
        if workspace.attempt(partial(accept_files, project, overwritten_runs(project))):
            workspace.put(workspace.changes.latest, loaded=workspace.loaded)

    return Remedy("It is a correction", accept)


def _open_latest_run(workspace: Workspace) -> Remedy | None:
    project = workspace.analysis.project
    if project is None:
        return None
    return Remedy("Go to the latest run", partial(workspace.run_wanted.emit, project.runs[-1], None))


def _clear_unused_options(workspace: Workspace) -> Remedy:
    return _change("Clear it", dict.fromkeys(unused_options(workspace.settings)), workspace)


REMEDIES: dict[str, _Offer] = {
    "corrected-labels": partial(_change, "Use the labels as imported", {"corrected_labels": False}),
    "one-class": partial(_open_form, "Check the label", "label"),
    "labels-only-for-alerts": _audit,
    "held-out-unlabelled": partial(_open_form, "Check its labels", "held_out_labels"),
    "circular-labels": partial(_turn_to, "Check their source", PageId.LABELS),
    "compared-worse-than-chance": _reverse_compared,
    "worse-than-chance": _reverse_direction,
    "log-barely-overlaps": partial(_open_form, "Check the time zones", "incidents_timezone"),
    "cases-dropped": _see_dropped,
    "incidents-in-no-run": partial(_open_form, "Bound the time", "from_"),
    "runs-share-labels": partial(_open_form, "Check the labels", "unscored"),
    "run-file-changed": _accept_run_files,
    "run-stands-apart": _open_latest_run,
    "earlier-run-doubtful": partial(_open_form, "Check its files", "against"),
    "held-out-scale": partial(_open_form, "Check the file", "held_out"),
    "threshold-carried-over": partial(_change, "Clear it", dict.fromkeys(SCALE_SETTINGS)),
    "threshold-beyond-limit": _move_to_limit,
    "ids-nearly-match": partial(_open_form, "Check the ids", "labels_id"),
    "filter-value-absent": partial(_open_form, "Check the filter", "where"),
    "weight-exceeds-capacity": partial(_open_form, "Check the weights", "weight"),
    "weight-unused": partial(_open_form, "Choose the weight", "weight"),
    "weight-is-cost": partial(_change, "Use it only as the cost", {"weight": None}),
    "labels-immature": _wait_for_labels,
    "unscored-positives": partial(_open_queue, "See them", QueueKind.UNSCORED),
    "held-out-unscored": partial(_open_form, "Count them as missed", "unscored"),
    "doubtful-reviews": partial(_open_queue, "See them", QueueKind.REVIEWED),
    "unmatched-reviews": partial(_open_form, "Check the id", "id"),
    "cause-condition": partial(_turn_to, "See the causes", PageId.REVIEW),
    "repeated-ids": partial(_open_form, "Check the id", "id"),
    "incidents-muted": partial(_turn_to, "See them", PageId.FIX),
    "no-better-than-random": partial(_open_form, "Set a deadline", "deadline"),
    "silent-cheaper": _choose_by_cost,
    "reviews-free": partial(_turn_to, "Price a review", PageId.FIX),
    "held-out-overlap": partial(_open_form, "Keep them apart", "keep_together"),
    "held-out-reused": partial(_open_form, "Hold out fresh data", "held_out"),
    "tuned-on-same-data": _hold_out,
    "only-errors-reviewed": partial(_open_queue, "Review caught cases too", QueueKind.CAUGHT),
    "weights-look-sampled": partial(_change, "Confirm it", {"weight_kind": "sampling"}),
    "few-positives": _find_more_positives,
    "rows-not-independent": _relate_rows,
    "recall-not-promised": _promise_floor,
    "precision-not-promised": _promise_floor,
    "held-out-prevalence": partial(_open_form, "Check the split", "held_out_from"),
    "nothing-reviewed": partial(_turn_to, "Change the automatic threshold", PageId.FIX),
    "alerts-unreached": partial(_open_queue, "See them", QueueKind.UNREACHED_POSITIVES),
    "silent-as-accurate": _judge_otherwise,
    "chosen-by-f1": _choose_by_cost,
    "cost-by-incident-only": _count_by_incident,
    "confidence-of-many-classes": partial(_open_form, "Choose the score", "score"),
    "comparison-incomplete": partial(_open_form, "Choose how they count", "unscored"),
    "queries-not-run": partial(_turn_to, "See the queries", PageId.QUERIES),
    "current-unscored": partial(_open_form, "Keep only rows that it scored", "where"),
    "earlier-run-unread": partial(_open_form, "Choose its file", "against"),
    "current-not-held-out": partial(_open_form, "Check the file", "held_out"),
    "current-not-locked": _lock_again,
    "paired-by-order": partial(_open_form, "Choose an id", "id"),
    "scores-beyond-limit": partial(_open_form, "See the scores", "score"),
    "no-intervals": lambda _: None,  # The counts to retype are in sight.
    "time-reading": partial(_open_form, "Say how to read them", "time_unit"),
    "reading": _check_reading,
    "false-alarm-cost-unused": partial(_turn_to, "Set an automatic threshold", PageId.FIX),
    "option-unused": _clear_unused_options,
}
