"""Parses the command line. Each command imports what it needs, so that none pays for another."""

import argparse
import atexit
import gc
import io
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import NoReturn

from misslens import __version__
from misslens.cli.addresses import add_connect_option, add_table_option, path_or_address
from misslens.cli.options import add_settings, given_settings, with_values_attached
from misslens.cli.terminal import say
from misslens.cli.waiting_line import showing_wait
from misslens.core.addresses import is_address
from misslens.core.errors import InputError
from misslens.temporary_files import clear_and_terminate, clear_leftovers_once, handling_termination

_EXIT_FAULT = 1
_EXIT_INPUT_ERROR = 2
_EXIT_INTERRUPTED = 130
_ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000
_ABOUT_RUN = "which run of the project (default: the latest)"

_DESCRIPTION = """See the errors a detector hides, and what they cost.

commands:
  misslens [FILE | PROJECT] [options]           open the window
  misslens evaluate [FILE | PROJECT] [options]  print the evaluation
  misslens report [FILE | PROJECT] [options]    write the PDF and CSV reports
  misslens reviews ACTION PROJECT ...           import, merge, sheet, audit, cause, labels, locate
  misslens runs ACTION PROJECT ...              add, list, rename, remove
  misslens cache [clear | off | on]             show, clear or turn off the cache

In place of FILE: postgresql://user@host/database --table NAME
"""


class _Parser(argparse.ArgumentParser):
    """A parser that raises an InputError where argparse would print the usage and exit."""

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}.", f"See {self.prog} --help.")


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    if arguments is None:
        arguments = sys.argv[1:]
    clear_leftovers_once()
    try:
        with handling_termination(clear_and_terminate):
            return _run_command(with_values_attached(list(arguments)))
    except InputError as error:
        say(f"misslens: {error}", aside=True)
        return _EXIT_INPUT_ERROR
    except KeyboardInterrupt:
        return _EXIT_INTERRUPTED
    except Exception as fault:
        from misslens.project.error_log import log_unexpected_error

        say(f"misslens: {log_unexpected_error(fault)}", aside=True)
        return _EXIT_FAULT


def _run_command(arguments: list[str]) -> int:
    commands = {"evaluate": _evaluate, "report": _report, "reviews": _reviews, "runs": _runs, "cache": _cache}
    if arguments and arguments[0] in commands:
        command = commands[arguments[0]]
        names_database = any(is_address(argument.removeprefix("--connect=")) for argument in arguments)
        waiting_line = showing_wait() if names_database else nullcontext()
        with _seldom_collecting_garbage(), waiting_line:
            return command(arguments[1:])
    return _open_window(arguments)


@contextmanager
def _seldom_collecting_garbage() -> Iterator[None]:
    """Most of a command's objects are modules and classes, and searching them for garbage is a tenth of a short run."""
    usual_thresholds = gc.get_threshold()
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    # Python also collects on exit, unless the objects are frozen.
    atexit.register(gc.freeze)
    try:
        yield
    finally:
        gc.set_threshold(*usual_thresholds)


def _open_window(arguments: list[str]) -> int:
    parser = _settings_parser("misslens", _DESCRIPTION)
    parser.add_argument("--version", action="version", version=f"MissLens {__version__}")
    parsed = parser.parse_args(arguments)
    from misslens.gui.start import run_window

    return run_window(parsed.source, given_settings(parsed), parsed.save_project, parsed.table)


def _evaluate(arguments: list[str]) -> int:
    parser = _settings_parser("misslens evaluate", "Print the evaluation.")
    parser.add_argument("--json", action="store_true", help="print strict JSON")
    parsed = parser.parse_args(arguments)
    from misslens.cli.evaluating import run_evaluate

    return run_evaluate(parsed)


def _report(arguments: list[str]) -> int:
    parser = _settings_parser("misslens report", "Write the PDF and CSV reports.")
    parser.add_argument("--pdf", type=Path, metavar="OUT.pdf", help="write the report as a PDF")
    parser.add_argument("--csv", type=Path, metavar="OUT_FOLDER", help="write it as CSV files in this folder")
    parser.add_argument("--with-cases", action="store_true", help="add the errors and reviewed cases, row by row")
    parsed = parser.parse_args(arguments)
    from misslens.cli.evaluating import run_report

    return run_report(parsed)


def _reviews(arguments: list[str]) -> int:
    parsed = _reviews_parser().parse_args(arguments)
    from misslens.cli.reviews import run_reviews

    return run_reviews(parsed)


def _runs(arguments: list[str]) -> int:
    parsed = _runs_parser().parse_args(arguments)
    from misslens.cli.runs import run_runs

    return run_runs(parsed)


def _cache(arguments: list[str]) -> int:
    description = "Show the size of the cache, from which large projects open again. It holds values from their data."
    parser = _Parser(prog="misslens cache", description=description, allow_abbrev=False)
    parser.add_argument("action", nargs="?", choices=("clear", "off", "on"), help="turning it off also clears it")
    parsed = parser.parse_args(arguments)
    from misslens.cli.cache import run_cache

    return run_cache(parsed.action)


def _settings_parser(program: str, description: str) -> _Parser:
    parser = _Parser(
        prog=program,
        usage="%(prog)s [FILE | PROJECT] [options]",
        description=description,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("source", nargs="?", type=path_or_address, metavar="FILE | PROJECT")
    add_table_option(parser)
    add_connect_option(parser)
    parser.add_argument("--save-project", type=Path, metavar="P.misslens", help="store the settings as a project")
    parser.add_argument("--run", default=argparse.SUPPRESS, metavar="NAME", help=_ABOUT_RUN)
    add_settings(parser)
    return parser


def _reviews_parser() -> _Parser:
    parser = _Parser(prog="misslens reviews", description="Work on a project's reviews.", allow_abbrev=False)
    actions = parser.add_subparsers(dest="action", required=True)

    def add_action(name: str, file_placeholder: str, description: str) -> _Parser:
        action = actions.add_parser(name, help=description, description=description, allow_abbrev=False)
        action.add_argument("project", type=Path, metavar="PROJECT")
        action.add_argument("file", type=path_or_address if name == "locate" else Path, metavar=file_placeholder)
        return action

    add_action("import", "SHEET", "add the reviews in a sheet: id, verdict, cause, note, reviewer")
    add_action("merge", "OTHER_PROJECT", "add a colleague's reviews")

    sheet = add_action("sheet", "OUT.xlsx|.csv", "write a queue of cases as a sheet to fill in")
    sheet.add_argument(
        "--queue",
        default="fn",
        choices=("fn", "fp", "tp", "tn", "unlabelled", "disputed", "audit"),
        help="the cases to write (default fn, the misses)",
    )

    audit = add_action("audit", "OUT.xlsx|.csv", "draw a sample of the unflagged, unlabelled cases, as a sheet")
    audit.add_argument("--size", type=int, default=300, help="cases to draw (default 300)")
    audit.add_argument("--bands", type=int, default=1, help="score bands (default 1)")

    about_cause = "make a cause, or give it the conditions by which it tags errors"
    cause = actions.add_parser("cause", help=about_cause, description=about_cause, allow_abbrev=False)
    cause.add_argument("project", type=Path, metavar="PROJECT")
    cause.add_argument("name", metavar="NAME")
    cause.add_argument("--misses", metavar="CONDITION", help='tag the misses that meet it; "" ends that')
    cause.add_argument("--false-alarms", metavar="CONDITION", help="the same for false alarms")

    add_action("labels", "OUT.csv|.parquet", "write every row as it stands, with its label after review")
    locate = add_action("locate", "FILE", "point the project to its data, after that has moved")
    add_table_option(locate)
    for action in actions.choices.values():
        if action is not locate:
            add_connect_option(action)
        action.add_argument("--run", metavar="NAME", help=_ABOUT_RUN)
    return parser


def _runs_parser() -> _Parser:
    parser = _Parser(prog="misslens runs", description="Work on a project's runs.", allow_abbrev=False)
    actions = parser.add_subparsers(dest="action", required=True)

    def add_action(name: str, description: str) -> _Parser:
        action = actions.add_parser(name, help=description, description=description, allow_abbrev=False)
        action.add_argument("project", type=Path, metavar="PROJECT")
        return action

    add = add_action("add", "add the next delivery of data, under the project's settings")
    add.usage = "%(prog)s PROJECT FILE [--labels FILE] [--name NAME] [options]"
    add.add_argument("file", type=path_or_address, metavar="FILE")
    add_table_option(add)
    add.add_argument("--name", metavar="NAME", help="the run's name (default: that of its file)")
    add_settings(add)

    add_connect_option(add_action("list", "list the runs with their figures, oldest first"))
    rename = add_action("rename", "rename a run")
    rename.add_argument("name", metavar="NAME")
    rename.add_argument("new_name", metavar="NEW_NAME")
    remove = add_action("remove", "remove a run; its reviews are kept")
    remove.add_argument("name", metavar="NAME")
    return parser
