"""The Python API. Keywords are the command line's options, with underscores; `--from` is `from_`."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import make_dataclass, replace
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Any, TypeAlias

from misslens.analysis.analysis import open_analysis
from misslens.core.errors import InputError
from misslens.core.result_warning import ResultWarning
from misslens.evaluation.data.counts import Counts
from misslens.evaluation.evaluation import DataEvaluation, Evaluation
from misslens.evaluation.metrics.catalog import metric_specs
from misslens.evaluation.metrics.spec import Metric
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.thresholds.outcome import Outcome
from misslens.evaluation.warnings.result_warnings import result_warnings
from misslens.reports.content.report_data import ReportData
from misslens.reports.writers.csv.cells import CsvTable, Undefined
from misslens.reports.writers.csv.tables import csv_tables
from misslens.reports.writers.gate import with_gate
from misslens.reports.writers.json.report import as_json
from misslens.reports.writers.json.values import json_text, round_sum
from misslens.settings.settings import FILE_LISTS, FILES
from misslens.settings.threshold_value import FLAG_NOTHING

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["Refusal", "Result", "evaluate", "show"]

Refusal = InputError
"""The public name of the error for input or options that cannot be used."""

_Data: TypeAlias = "pd.DataFrame | str | os.PathLike[str] | None"

if TYPE_CHECKING:

    class Metrics:
        """What a type checker can know of the dataclass below."""

        def __init__(self, **metrics: Metric) -> None: ...

        def __getattr__(self, name: str) -> Metric: ...

else:
    Metrics = make_dataclass(
        "Metrics",
        [(name, Metric) for name in metric_specs()],
        frozen=True,
        # Pickle finds a class again by its module.
        namespace={"__module__": __name__, "__doc__": "Every metric of a result, each as an attribute."},
    )


class _Tables(Mapping[str, "pd.DataFrame"]):
    """The CSV report's tables as DataFrames, each built when it is first asked for."""

    def __init__(self, report: ReportData) -> None:
        self._builders = {name: cache(partial(_build_frame, build)) for name, build in csv_tables(report).items()}
        if report.with_cases:
            # The only table that needs the source rows, which are let go when `evaluate` returns.
            self._builders["cases"]()

    def __getitem__(self, name: str) -> "pd.DataFrame":
        return self._builders[name]()

    def __contains__(self, name: object) -> bool:
        return name in self._builders

    def __iter__(self) -> Iterator[str]:
        return iter(self._builders)

    def __len__(self) -> int:
        return len(self._builders)

    def __repr__(self) -> str:
        return f"<tables: {', '.join(self)}>"


class Result:
    """What `evaluate` returns. Like the top level of the JSON, it is by row and on the validation data."""

    def __init__(self, report: ReportData) -> None:
        self._report = report
        outcome = _outcome_by_row(report.evaluation)
        self.threshold: float | None = _numeric_threshold(report.evaluation)
        """None when nothing is flagged, or there are no scores."""
        self.counts: Counts = Counts(*map(round_sum, outcome.counts.cells))
        self.metrics: Metrics = Metrics(
            **{name: _with_plain_fraction(metric) for name, metric in outcome.metrics.items()}
        )
        self.cost: float | None = round_sum(outcome.cost.total) if outcome.cost else None
        self.warnings: tuple[ResultWarning, ...] = tuple(result_warnings(report.evaluation))
        self.tables: Mapping[str, pd.DataFrame] = _Tables(report)
        """The CSV report's tables by name, each made when it is first asked for."""

    @cached_property
    def json(self) -> dict[str, Any]:
        """What `misslens evaluate --json` prints."""
        printed = json_text(as_json(self._report.analysis, self._report.evaluation, self._report.gate))
        parsed: dict[str, Any] = json.loads(printed)
        return parsed

    def __repr__(self) -> str:
        return f"Result(threshold={self.threshold}, counts={self.counts}, cost={self.cost})"


def evaluate(data: _Data = None, *, with_cases: bool = False, **options: Any) -> Result:
    """Evaluates a DataFrame, a file or a project; or, with `counts=(tp, fp, fn, tn)` alone, a typed matrix.

    Raises `Refusal`, a `ValueError`, for input or options that cannot be used.
    """
    _check_file_options(options)
    with open_analysis(data, options) as analysis:
        evaluation = analysis.completed(analysis.evaluation())
        return Result(with_gate(ReportData.of(analysis, evaluation, with_cases=with_cases)))


def show(data: _Data = None, **options: Any) -> None:
    """Opens the window on a DataFrame, a file or a project, and returns when it is closed."""
    from misslens.gui.start import run_window

    _check_file_options(options)
    run_window(data, options, None)


def _check_file_options(options: Mapping[str, Any]) -> None:
    given = [(name, options.get(name)) for name in FILES]
    for name in FILE_LISTS:
        files = options.get(name)
        given += [(name, file) for file in (files if isinstance(files, list | tuple) else [files])]
    for name, value in given:
        if not isinstance(value, str | os.PathLike | None):
            raise InputError(f"{name} takes the path of a file, not a {type(value).__name__}.")


def _outcome_by_row(evaluation: Evaluation) -> Outcome:
    if isinstance(evaluation, DataEvaluation):
        return evaluation.validation.by_row
    return evaluation.outcome


def _numeric_threshold(evaluation: Evaluation) -> float | None:
    if not isinstance(evaluation, ScoredEvaluation) or evaluation.threshold is FLAG_NOTHING:
        return None
    return evaluation.threshold


def _with_plain_fraction(metric: Metric) -> Metric:
    """Inside, a fraction is a named tuple, whose type is no part of the API."""
    if metric.fraction is None:
        return metric
    numerator, denominator = metric.fraction
    return replace(metric, fraction=(numerator, denominator))


def _build_frame(build_table: Callable[[], CsvTable]) -> "pd.DataFrame":
    import pandas as pd

    header, *rows = build_table()
    return pd.DataFrame([_undefined_as_none(row) for row in rows], columns=list(header))


def _undefined_as_none(row: Iterable[object]) -> list[object]:
    return [None if isinstance(cell, Undefined) else cell for cell in row]
