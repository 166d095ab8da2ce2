"""The reviews command."""

from argparse import Namespace
from contextlib import closing

from misslens.analysis.analysis import Analysis, open_analysis
from misslens.analysis.connecting import named_data
from misslens.analysis.plan import OpeningPlan, check_is_project
from misslens.analysis.reviews import open_review_index
from misslens.analysis.run_fingerprints import accept_files
from misslens.analysis.run_loading import load_planned
from misslens.cli.terminal import say
from misslens.core.addresses import DatabaseTable
from misslens.core.errors import InputError
from misslens.core.formatting import format_count, quoted
from misslens.evaluation.data.case_ref import CaseRefs
from misslens.evaluation.evaluation import DataEvaluation
from misslens.evaluation.labels.audit import bound_if_none_found
from misslens.evaluation.labels.cause_rules import Criterion
from misslens.project.places import remember_project_of_run, user_name
from misslens.project.runs import resolved
from misslens.project.store import Project
from misslens.reading.inputs import Inputs
from misslens.reading.locations import location_of
from misslens.reading.sources import DataSource, as_source
from misslens.reports.content.errors.causes import tagged_sentence
from misslens.reports.content.report_data import ReportData
from misslens.reports.writers.labelled_rows import LabelledRows
from misslens.reports.writers.review_sheets import export_review_sheet, write_review_sheet
from misslens.review.audit_events import audited_keys
from misslens.review.cause_events import clean_cause_name
from misslens.review.cause_names import cause_spelled_like
from misslens.review.exchange import read_sheet_reviews
from misslens.review.index import ReviewIndex
from misslens.review.merging import read_project_reviews
from misslens.review.queues import available_queues
from misslens.review.selection import QUEUE_TITLES, Selection

_ON_IMPORTED_LABELS = ("import", "merge", "labels")
"""These actions work even when the corrections leave a project's rule nothing to choose by."""


def run_reviews(arguments: Namespace) -> int:
    check_is_project(arguments.project)
    if arguments.action == "locate":
        data = as_source(named_data(arguments.file, arguments.table))
        say(_locate_data(Project(arguments.project, arguments.run), data))
        return 0
    options = {"corrected_labels": False} if arguments.action in _ON_IMPORTED_LABELS else {}
    opening = {"run": arguments.run, "connect": getattr(arguments, "connect", None)}
    with open_analysis(arguments.project, options | opening) as analysis:
        say(_run_action(analysis, arguments))
    return 0


def _locate_data(project: Project, data: DataSource) -> str:
    """Points the project to its moved data, once that has proved readable under the project's settings."""
    location = resolved(location_of(data))
    other_run = project.state.run_of(location)
    old_name = project.data_path.name if project.data_path else ""
    if isinstance(project.run.location, DatabaseTable):
        old_name = project.run.location.short_name
    if other_run is not None and data.name != old_name:
        raise InputError(
            f"{data.name} is the data of the run {quoted(other_run.name)}, not of {quoted(project.run.name)}.",
            "Name the run that has moved with --run.",
        )
    with closing(Inputs(data)) as inputs:
        loaded, _ = load_planned(inputs, OpeningPlan(inputs.source, project.settings, project), {})
        review_index = open_review_index(project, loaded)
        project.save(location, project.settings)
        if len(project.runs) > 1:
            accept_files(project, [project.run])
            remember_project_of_run(project)
        matched = format_count(len(review_index.reviews), "review")
        return f"{matched} found their cases in {data.name}; {len(review_index.unmatched):,} did not."


def _run_action(analysis: Analysis, arguments: Namespace) -> str:
    """Returns the sentence that says what was done."""
    review_index = analysis.review_index
    evaluation = analysis.evaluation()
    if review_index is None or not isinstance(evaluation, DataEvaluation):
        raise InputError(f"{arguments.project.name} holds a typed matrix, which has no cases to review.")
    if arguments.action in ("import", "merge"):
        if arguments.action == "import":
            incoming = read_sheet_reviews(review_index, arguments.file)
        else:
            incoming = read_project_reviews(review_index, arguments.file, is_run_chosen=arguments.run is not None)
        review_index.write(incoming.records)
        return incoming.summary(review_index)
    if arguments.action == "cause":
        conditions = {"fn": arguments.misses, "fp": arguments.false_alarms}
        return _define_cause(analysis, review_index, arguments.name, conditions)
    if arguments.action == "labels":
        return LabelledRows.of(ReportData.of(analysis, evaluation)).write(arguments.file)
    if arguments.action == "audit":
        return _draw_audit(ReportData.of(analysis, evaluation), review_index, evaluation, arguments)
    return _export_queue(analysis, Selection(arguments.queue), arguments)


def _define_cause(analysis: Analysis, review_index: ReviewIndex, name: str, conditions: dict[str, str | None]) -> str:
    """A side whose condition is None keeps what it has."""
    name = cause_spelled_like(name, review_index.journal.causes()) or clean_cause_name(name)
    given = [Criterion(cell, text.strip()) for cell, text in conditions.items() if text and text.strip()]
    kept = [criterion for criterion in review_index.criteria_of(name) if conditions[criterion.cell] is None]
    review_index.matcher.check(given)
    review_index.set_conditions(user_name(), name, [*kept, *given])
    evaluation = analysis.evaluation()
    tagged = [tagged_sentence(evaluation, name, criterion.cell) for criterion in given]
    return " ".join([f"Saved the cause {quoted(name)}.", *tagged])


def _draw_audit(report: ReportData, review_index: ReviewIndex, evaluation: DataEvaluation, arguments: Namespace) -> str:
    """Writes the sheet before it records the sample, which would displace the audit in progress."""
    seed = evaluation.settings.seed
    event = review_index.audit_event(user_name(), evaluation.threshold, arguments.size, arguments.bands, seed)
    cases = [case for case in review_index.keys.find_cases(audited_keys([event])) if case is not None]
    write_review_sheet(report, CaseRefs.of(cases), arguments.file, blind=True)
    try:
        review_index.write([event])
    except InputError:
        arguments.file.unlink(missing_ok=True)
        raise
    most_hidden = bound_if_none_found(sum(event.detail["populations"]), arguments.size, arguments.bands)
    return (
        f"Wrote {format_count(len(cases), 'case')} to {arguments.file}. "
        f"If none is positive, at most {most_hidden:,} misses are hidden, with 95% confidence."
    )


def _export_queue(analysis: Analysis, selection: Selection, arguments: Namespace) -> str:
    evaluation = analysis.evaluation()
    if selection.kind not in available_queues(evaluation):
        remedy = "Draw one with misslens reviews audit." if selection.kind == "audit" else "Choose another --queue."
        raise InputError(f"{arguments.project.name} has no queue {quoted(QUEUE_TITLES[selection.kind])}.", remedy)
    return export_review_sheet(ReportData.of(analysis, evaluation), selection, arguments.file)
