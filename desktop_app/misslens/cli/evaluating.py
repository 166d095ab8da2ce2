"""The evaluate and report commands."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from misslens.analysis.analysis import Analysis, open_analysis
from misslens.analysis.cache.reopening import keep
from misslens.analysis.connecting import named_data
from misslens.cli.options import given_settings
from misslens.cli.terminal import say
from misslens.core.errors import InputError
from misslens.core.formatting import quoted
from misslens.reports.content.report_data import ReportData
from misslens.reports.writers.gate import with_gate
from misslens.reports.writers.json.report import as_json
from misslens.reports.writers.json.values import json_text

_EXIT_UNMET = 3


def run_evaluate(arguments: Namespace) -> int:
    with _open_and_save(arguments) as analysis:
        report = _report_on(analysis)
        if arguments.json:
            say(json_text(as_json(analysis, report.evaluation, report.gate)))
        else:
            from misslens.reports.writers.text_report import render_text

            say(render_text(report))
    return _exit_status(report)


def run_report(arguments: Namespace) -> int:
    if arguments.pdf is None and arguments.csv is None and arguments.plots is None:
        raise InputError("There is nowhere to write the report.", "Give --pdf OUT.pdf, --csv FOLDER or --plots FOLDER.")
    from misslens.reports.writers.export import export_report

    with _open_and_save(arguments) as analysis:
        report = _report_on(analysis, with_cases=arguments.with_cases)
        for path in export_report(report, arguments.pdf, arguments.csv, arguments.plots):
            say(f"Wrote {path}")
    return _exit_status(report)


def _report_on(analysis: Analysis, *, with_cases: bool = False) -> ReportData:
    evaluation = analysis.completed(analysis.evaluation())
    return with_gate(ReportData.of(analysis, evaluation, with_cases=with_cases))


def _exit_status(report: ReportData) -> int:
    """A failure goes to standard error too, since a build's log may hold nothing else."""
    if report.gate is None or report.gate.passes:
        return 0
    from misslens.reports.content.requirements import failure_lines

    say("misslens: " + "\n".join(failure_lines(report.gate, report.evaluation)), aside=True)
    return _EXIT_UNMET


@contextmanager
def _open_and_save(arguments: Namespace) -> Iterator[Analysis]:
    """Opens what the arguments name, and saves it as a project if they ask for one."""
    with open_analysis(named_data(arguments.source, arguments.table), given_settings(arguments)) as analysis:
        if arguments.save_project:
            saved = analysis.saved_as(arguments.save_project)
            yield saved
            keep(saved.loaded, saved.review_index)
        else:
            yield analysis
        # Only after success, so that an error stays the one message.
        _print_guesses(analysis)


def _print_guesses(analysis: Analysis) -> None:
    if analysis.loaded is None or not analysis.loaded.opened.guessed:
        return
    guesses = [f"--{role} {quoted(column)}" for role, column in analysis.loaded.opened.guessed.items()]
    say(f"misslens: guessed {', '.join(guesses)}", aside=True)
