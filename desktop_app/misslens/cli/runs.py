"""The runs command."""

from argparse import Namespace
from datetime import datetime

from misslens.analysis.plan import check_is_project
from misslens.analysis.runs import add_run
from misslens.cli.options import given_settings
from misslens.cli.terminal import say
from misslens.core.formatting import format_count, quoted
from misslens.project.runs import Run
from misslens.project.store import Project
from misslens.project.stored_paths import path_exists


def run_runs(arguments: Namespace) -> int:
    check_is_project(arguments.project)
    actions = {"add": _add, "list": _list, "rename": _rename, "remove": _remove}
    say(actions[arguments.action](arguments))
    return 0


def _add(arguments: Namespace) -> str:
    added = add_run(arguments.project, arguments.file, given_settings(arguments), name=arguments.name)
    return "\n".join([f"Added the run {quoted(added.project.run.name)}.", *added.notes])


def _list(arguments: Namespace) -> str:
    project = Project(arguments.project)
    rows = [("Run", "Added", "Reviewed", "Data")]
    for run in project.runs:
        day = datetime.fromisoformat(run.added).astimezone().date().isoformat()
        rows.append((run.name, day, f"{project.count_reviewed(run):,}", _data_words(project, run)))
    name_width = max(len(row[0]) for row in rows)
    return "\n".join(f"{name:<{name_width}}  {day:<10}  {count:>8}  {data}" for name, day, count, data in rows)


def _data_words(project: Project, run: Run) -> str:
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
