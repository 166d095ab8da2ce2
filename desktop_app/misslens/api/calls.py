"""`evaluate` and `show`."""

import inspect
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, Unpack

from misslens.analysis.analysis import Analysis, open_analysis
from misslens.analysis.connecting import named_data
from misslens.analysis.plan import is_project
from misslens.api.options import File, Options
from misslens.api.projects import NamedProject, run_option
from misslens.api.request import source_and_options
from misslens.api.result import Result
from misslens.api.second_files import FrameFiles
from misslens.core.addresses import parse_login
from misslens.core.errors import InputError
from misslens.reports.content.report_data import ReportData
from misslens.reports.writers.gate import with_gate
from misslens.settings.settings import SPECS
from misslens.typed_paths import typed_path

_Function = TypeVar("_Function", bound=Callable[..., Any])


def _listing_keywords(function: _Function) -> _Function:
    """An editor reads `Options`, but IPython completes from the signature."""
    signature = inspect.signature(function)
    *own, options = (parameter.replace(annotation=parameter.empty) for parameter in signature.parameters.values())
    settings = [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None) for name in SPECS]
    vars(function)["__signature__"] = signature.replace(parameters=[*own, *settings, options])
    return function


@_listing_keywords
def evaluate(
    data: File = None,
    *,
    project: str | os.PathLike[str] | None = None,
    run: str | None = None,
    table: str | None = None,
    connect: str | None = None,
    with_cases: bool = False,
    **options: Unpack[Options],
) -> Result:
    """Evaluates a table, a file or a project; arrays, as in `evaluate(label=y, score=p)`; or `counts=(tp, fp, fn, tn)`.

    project: a .misslens file whose settings and reviews apply to the data. It is created if absent, and never changed.
    run: the name of the project's run, if not the latest.
    table: the table or view, when the data is an address such as postgresql://user@host/database.
    connect: the address of a project's table, without which a project does not connect.
    with_cases: whether the tables and reports list single cases.

    The other keywords are the options of `misslens evaluate --help`, with underscores.
    Raises `Refusal`, a `ValueError`, for input or options that cannot be used.
    """
    run = None if run is None else str(run)
    named = None if project is None else NamedProject.of(project, run)
    to_create = None if named is None or named.exists else named
    frame_files = FrameFiles(kept_for=None if to_create is None else to_create.path)
    with frame_files.pruned_afterwards():
        source, given = source_and_options(named_data(data, table), options, frame_files)
        if connect is not None:
            given["connect"] = parse_login(connect)
        if named is None:
            given |= run_option(source, run)
        else:
            source = named.checked_source(source, given)
            if to_create is None:
                source, given = named.opening(source, given)
        with open_analysis(source, given) as analysis:
            if to_create is not None:
                analysis = to_create.created_for(analysis)
            return _result_of(analysis, frame_files, with_cases=with_cases)


@_listing_keywords
def show(
    data: File = None,
    *,
    project: str | os.PathLike[str] | None = None,
    run: str | None = None,
    table: str | None = None,
    connect: str | None = None,
    with_cases: bool = False,
    **options: Unpack[Options],
) -> Result | None:
    """Opens the window on what `evaluate` takes. Returns the result as it stood at closing, if one was open.

    project: the .misslens file that keeps the settings and reviews. It is created if absent.
    run: the name of the project's run, if not the latest. A new name adds the data as the next run.
    """
    from misslens.gui.start import shown_until_closed

    run = None if run is None else str(run)
    named = None if project is None else NamedProject.of(project, run)
    frame_files = FrameFiles(kept_for=named.path if named else _project_in(data))
    with frame_files.pruned_afterwards():
        source, given = source_and_options(named_data(data, table), options, frame_files)
        if connect is not None:
            given["connect"] = parse_login(connect)
        if named is None:
            given |= run_option(source, run)
        else:
            source = named.checked_source(source, given)
            source, given = named.opening_for_window(source, given)
        with shown_until_closed(source, given) as analysis:
            if analysis is None:
                return None
            if analysis.project is not None:
                with suppress(InputError):
                    frame_files.withdraw_from(analysis.project)
            return _result_of(analysis, frame_files, with_cases=with_cases)


def _project_in(data: File) -> Path | None:
    if isinstance(data, str | os.PathLike) and is_project(Path(data)):
        return typed_path(data).absolute()
    return None


def _result_of(analysis: Analysis, frame_files: FrameFiles, *, with_cases: bool) -> Result:
    evaluation = analysis.completed(analysis.evaluation())
    return Result(with_gate(ReportData.of(analysis, evaluation, with_cases=with_cases)), frame_files)
