"""Runs a command. Each command imports what it needs, so that none pays for another."""

import atexit
import gc
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from difflib import get_close_matches
from pathlib import Path

from misslens.analysis.shell_quoting import without_stop_word
from misslens.cli.commands import (
    cache_parser,
    evaluate_parser,
    report_parser,
    reviews_parser,
    runs_parser,
    window_parser,
)
from misslens.cli.options import given_settings, with_values_attached
from misslens.cli.terminal import prepare_streams, say
from misslens.cli.waiting_line import showing_wait
from misslens.core.addresses import is_address
from misslens.core.errors import InputError
from misslens.temporary_files import clear_and_terminate, clear_leftovers_once, handling_termination

_EXIT_FAULT = 1
_EXIT_INPUT_ERROR = 2
_EXIT_INTERRUPTED = 130
_ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000


def main(arguments: Sequence[str] | None = None) -> int:
    has_console = sys.stderr is not None
    prepare_streams()
    if arguments is None:
        arguments = sys.argv[1:]
    clear_leftovers_once()
    try:
        with handling_termination(clear_and_terminate):
            return _run_command(with_values_attached(without_stop_word(arguments)), has_console=has_console)
    except InputError as error:
        say(f"misslens: {error}", aside=True)
        return _EXIT_INPUT_ERROR
    except KeyboardInterrupt:
        return _EXIT_INTERRUPTED
    except Exception as fault:
        from misslens.project.error_log import log_unexpected_error

        say(f"misslens: {log_unexpected_error(fault)}", aside=True)
        return _EXIT_FAULT


def _run_command(arguments: list[str], *, has_console: bool) -> int:
    commands = {"evaluate": _evaluate, "report": _report, "reviews": _reviews, "runs": _runs, "cache": _cache}
    if arguments and arguments[0] in commands:
        command = commands[arguments[0]]
        names_database = any(is_address(argument.removeprefix("--connect=")) for argument in arguments)
        waiting_line = showing_wait() if names_database else nullcontext()
        with _seldom_collecting_garbage(), waiting_line:
            return command(arguments[1:])
    try:
        if arguments and _is_bare_word(arguments[0]):
            _refuse_misspelt_command(arguments[0], list(commands))
        return _open_window(arguments)
    except InputError as error:
        if not has_console:
            from misslens.gui.start import show_refusal

            show_refusal(error)
        raise


def _is_bare_word(argument: str) -> bool:
    return argument.isalpha() and not Path(argument).exists()


def _refuse_misspelt_command(word: str, commands: list[str]) -> None:
    """Otherwise the window would open, to say that no file has this name."""
    nearest = get_close_matches(word.lower(), commands, n=1)
    remedy = f"Did you mean misslens {nearest[0]}?" if nearest else "See misslens --help."
    raise InputError(f"There is no command or file “{word}”.", remedy)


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
    parsed = window_parser().parse_args(arguments)
    from misslens.gui.start import run_window

    return run_window(parsed.source, given_settings(parsed), parsed.save_project, parsed.table)


def _evaluate(arguments: list[str]) -> int:
    parsed = evaluate_parser().parse_args(arguments)
    from misslens.cli.evaluating import run_evaluate

    return run_evaluate(parsed)


def _report(arguments: list[str]) -> int:
    parsed = report_parser().parse_args(arguments)
    from misslens.cli.evaluating import run_report

    return run_report(parsed)


def _reviews(arguments: list[str]) -> int:
    parsed = reviews_parser().parse_args(arguments)
    from misslens.cli.reviews import run_reviews

    return run_reviews(parsed)


def _runs(arguments: list[str]) -> int:
    parsed = runs_parser().parse_args(arguments)
    from misslens.cli.runs import run_runs

    return run_runs(parsed)


def _cache(arguments: list[str]) -> int:
    parsed = cache_parser().parse_args(arguments)
    from misslens.cli.cache import run_cache

    return run_cache(parsed.action)
