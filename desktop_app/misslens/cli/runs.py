"""The runs command."""

from argparse import Namespace
from contextlib import closing
from datetime import datetime

from misslens.analysis.analysis import Analysis
from misslens.analysis.connecting import named_data
from misslens.analysis.plan import check_is_project
from misslens.analysis.runs.next_run import AddedRun, add_run_from
from misslens.analysis.runs.run_history import measure_runs
from misslens.cli.options import given_settings
from misslens.cli.terminal import say
from misslens.core.addresses import DatabaseTable
from misslens.core.errors import InputError
from misslens.core.formatting import format_amount, format_count, quoted
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.thresholds.outcome import Outcome
from misslens.project.runs import Run
from misslens.project.store import Project
from misslens.project.stored_paths import path_exists
from misslens.reading.inputs import Inputs
from misslens.reports.content.change.run_history import run_remarks
from misslens.reports.content.change.section import change_verdict_blocks
from misslens.reports.content.document import Text
from misslens.reports.content.table_spec import TableSpec
from misslens.reports.content.words.cost_wording import cost_text, total_cost
from misslens.reports.content.words.wording import printable
from misslens.reports.writers.text_report import aligned_lines
from misslens.settings.settings import Settings

_NO_FIGURE = "–"


def run_runs(arguments: Namespace) -> int:
    check_is_project(arguments.project)
    actions = {"add": _add, "list": _list, "rename": _rename, "remove": _remove}
    say(actions[arguments.action](arguments))
    return 0


def _add(arguments: Namespace) -> str:
    with closing(Inputs(named_data(arguments.file, arguments.table))) as inputs:
        added = add_run_from(arguments.project, inputs, given_settings(arguments), name=arguments.name)
        verdict = _verdict_on(added)
    return printable("\n".join([f"Added the run {quoted(added.project.run.name)}.", *added.notes, *verdict]))


def _verdict_on(added: AddedRun) -> list[str]:
    """Against the run before. The run is stored by now, so a failure here is only told."""
    try:
        analysis = Analysis(added.loaded.settings, added.loaded).with_project(added.project).with_earlier()
        evaluation = analysis.evaluation()
        blocks = change_verdict_blocks(evaluation.counted()) if isinstance(evaluation, ScoredEvaluation) else []
    except InputError as error:
        return [f"It could not be set against the run before. {error.cause}"]
    paragraphs = [block.text for block in blocks if isinstance(block, Text)]
    return paragraphs + [warning.text for warning in analysis.earlier_warnings]


def _list(arguments: Namespace) -> str:
    project = Project(arguments.project, login=getattr(arguments, "connect", None))
    settings = project.settings
    results = [] if project.is_typed_matrix else measure_runs(project, settings, known={})
    outcomes = {result.name: result.outcome for result in results}
    figure_names = _figure_names(settings)
    rows = []
    for run in project.runs:
        day = datetime.fromisoformat(run.added).astimezone().date().isoformat()
        outcome = outcomes.get(run.name)
        figures = [_NO_FIGURE] * len(figure_names) if outcome is None else _figures(outcome, settings)
        rows.append([run.name, day, *figures, f"{project.count_reviewed(run):,}"])
    table = TableSpec.from_rows(["Run", "Added", *figure_names, "Reviewed"], rows, texts=2)

    # A path stays out of the table, which would cut it short.
    data_column = ["Data", *(_data_words(project, run) for run in project.runs)]
    lines = [f"{line}  {data}" for line, data in zip(aligned_lines(table), data_column, strict=True)]
    if settings.unit == "incidents":
        lines.append("The figures count incidents.")
    remarks = run_remarks(results, settings)
    if remarks:
        lines.append(remarks)
    return printable("\n".join(lines))


def _figure_names(settings: Settings) -> list[str]:
    names = ["Caught", "Missed", "False alarms"]
    return [*names, "Cost"] if settings.costs_are_stated else names


def _figures(outcome: Outcome, settings: Settings) -> list[str]:
    counts = outcome.counts
    texts = [format_amount(count) for count in (counts.tp, counts.fn, counts.fp)]
    return [*texts, cost_text(total_cost(outcome), settings)] if settings.costs_are_stated else texts


def _data_words(project: Project, run: Run) -> str:
    if isinstance(run.location, DatabaseTable):
        return str(run.location)
    if run.data_path is None:
        return "a typed matrix" if project.is_typed_matrix else "a DataFrame"
    return str(run.data_path) if path_exists(run.data_path) else f"{run.data_path} (missing)"


def _rename(arguments: Namespace) -> str:
    project = Project(arguments.project, arguments.name)
    old_name = project.run.name
    project.rename_run(project.run, arguments.new_name)
    return f"Renamed the run {quoted(old_name)} to {quoted(project.run.name)}."


def _remove(arguments: Namespace) -> str:
    project = Project(arguments.project, arguments.name)
    project.remove_run(project.run)
    text = f"Removed the run {quoted(project.run.name)}."
    reviewed_count = project.count_reviewed(project.run)
    if not reviewed_count:
        return text
    cases = format_count(reviewed_count, "case")
    return f"{text} Its reviews of {cases} are kept, and return if its file is added again."
