"""`evaluate` and `show`."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar, Unpack

from misslens.analysis.analysis import Analysis, open_analysis
from misslens.api.options import File, Options
from misslens.api.request import source_and_options
from misslens.api.result import Result
from misslens.api.second_files import FrameFiles
from misslens.project.places import user_folder
from misslens.reports.content.report_data import ReportData
from misslens.reports.writers.gate import with_gate
from misslens.settings.settings import SPECS

_Function = TypeVar("_Function", bound=Callable[..., Any])


def _listing_keywords(function: _Function) -> _Function:
    """An editor reads `Options`, but IPython completes from the signature."""
    signature = inspect.signature(function)
    *own, options = (parameter.replace(annotation=parameter.empty) for parameter in signature.parameters.values())
    settings = [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None) for name in SPECS]
    vars(function)["__signature__"] = signature.replace(parameters=[*own, *settings, options])
    return function


@_listing_keywords
def evaluate(data: File = None, *, with_cases: bool = False, **options: Unpack[Options]) -> Result:
    """Evaluates a table, a file or a project; arrays, as in `evaluate(label=y, score=p)`; or `counts=(tp, fp, fn, tn)`.

    The keywords are the options of `misslens evaluate --help`, with underscores.
    Raises `Refusal`, a `ValueError`, for input or options that cannot be used.
    """
    frame_files = FrameFiles(kept_in=None)
    source, settings = source_and_options(data, options, frame_files)
    with open_analysis(source, settings) as analysis:
        return _result_of(analysis, frame_files, with_cases=with_cases)


@_listing_keywords
def show(data: File = None, *, with_cases: bool = False, **options: Unpack[Options]) -> Result | None:
    """Opens the window on what `evaluate` takes. Returns the result as it stood at closing, if one was open."""
    from misslens.gui.start import shown_until_closed

    frame_files = FrameFiles(kept_in=user_folder() / "frames")
    source, settings = source_and_options(data, options, frame_files)
    with shown_until_closed(source, settings) as analysis:
        return None if analysis is None else _result_of(analysis, frame_files, with_cases=with_cases)


def _result_of(analysis: Analysis, frame_files: FrameFiles, *, with_cases: bool) -> Result:
    evaluation = analysis.completed(analysis.evaluation())
    return Result(with_gate(ReportData.of(analysis, evaluation, with_cases=with_cases)), frame_files)
