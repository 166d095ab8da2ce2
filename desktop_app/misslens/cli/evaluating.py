"""The evaluate and report commands."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from misslens.analysis.analysis import Analysis, open_analysis
from misslens.cli.options import given_settings
from misslens.cli.terminal import say
from misslens.core.errors import InputError
from misslens.core.formatting import quoted
from misslens.evaluation.evaluation import Evaluation


def run_evaluate(arguments: Namespace) -> int:
    with _open_and_save(arguments) as analysis:
        evaluation = analysis.completed(analysis.evaluation())
        if arguments.json:
            _print_json(analysis, evaluation)
        else:
            _print_text(analysis, evaluation)
    return 0


def run_report(arguments: Namespace) -> int:
    if arguments.pdf is None and arguments.csv is None:
        raise InputError("There is nowhere to write the report.", "Give --pdf OUT.pdf, --csv OUT_FOLDER or both.")
    from misslens.reports.content.report_data import ReportData
    from misslens.reports.writers.export import export_report

    with _open_and_save(arguments) as analysis:
        evaluation = analysis.completed(analysis.evaluation())
        report = ReportData.of(analysis, evaluation, with_cases=arguments.with_cases)
        for path in export_report(report, arguments.pdf, arguments.csv):
            say(f"Wrote {path}")
    return 0


@contextmanager
def _open_and_save(arguments: Namespace) -> Iterator[Analysis]:
    """Opens what the arguments name, and saves it as a project if they ask for one."""
    with open_analysis(arguments.source, given_settings(arguments)) as analysis:
        if arguments.save_project:
            yield analysis.saved_as(arguments.save_project)
        else:
            yield analysis
        # Only after success, so that an error stays the one message.
        _print_guesses(analysis)


def _print_guesses(analysis: Analysis) -> None:
    if analysis.loaded is None or not analysis.loaded.opened.guessed:
        return
    guesses = [f"--{role} {quoted(column)}" for role, column in analysis.loaded.opened.guessed.items()]
    say(f"misslens: guessed {', '.join(guesses)}", aside=True)


def _print_json(analysis: Analysis, evaluation: Evaluation) -> None:
    from misslens.reports.writers.json.report import as_json
    from misslens.reports.writers.json.values import json_text

    say(json_text(as_json(analysis, evaluation)))


def _print_text(analysis: Analysis, evaluation: Evaluation) -> None:
    from misslens.reports.content.report_data import ReportData
    from misslens.reports.writers.text_report import render_text

    say(render_text(ReportData.of(analysis, evaluation)))
