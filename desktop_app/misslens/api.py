"""The Python API. Keywords are the command line's options, with underscores; `--from` is `from_`."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from misslens.analysis.analysis import analysed
from misslens.evaluation.cautions import cautions_of
from misslens.evaluation.counts import Counts
from misslens.evaluation.dataset import Caution
from misslens.evaluation.metrics import Metrics
from misslens.evaluation.refusal import Refusal
from misslens.reports.dossier import Dossier
from misslens.reports.json_report import as_json
from misslens.reports.sheets import Sheet, Undefined, sheets_of

__all__ = ["Refusal", "Result", "evaluate", "show"]

Data = pd.DataFrame | str | os.PathLike[str] | None


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """An evaluation, by row and on the validation data, like the top level of the JSON."""

    threshold: float | None
    """None when nothing is flagged, or there are no scores."""
    counts: Counts
    metrics: Metrics
    cost: float | None
    warnings: tuple[Caution, ...]
    tables: dict[str, pd.DataFrame]
    """The CSV report's files, by name."""
    json: dict[str, Any]
    """What `misslens evaluate --json` prints."""

    def __repr__(self) -> str:
        return f"Result(threshold={self.threshold}, counts={self.counts}, cost={self.cost}, tables={list(self.tables)})"


def _source(data: Data) -> Path | pd.DataFrame | None:
    return data if data is None or isinstance(data, pd.DataFrame) else Path(data)


def _frame(sheet: Sheet) -> pd.DataFrame:
    columns, *rows = sheet
    return pd.DataFrame([[None if isinstance(v, Undefined) else v for v in row] for row in rows], columns=list(columns))


def evaluate(data: Data = None, *, with_cases: bool = False, **options: Any) -> Result:
    """Evaluates a DataFrame, a file or a project; or, with `counts=(tp, fp, fn, tn)` alone, a typed matrix.

    Raises `Refusal`, a `ValueError`, for input or options that cannot be used.
    """
    with analysed(_source(data), options) as analysis:
        evaluation = analysis.completed(analysis.evaluation())
        outcome = evaluation.validation.by_row if evaluation.validation else evaluation.outcome
        sheets = sheets_of(Dossier.of(analysis, evaluation, with_cases=with_cases))
        return Result(
            evaluation.threshold if evaluation.basis else None,
            outcome.counts,
            outcome.metrics,
            outcome.cost.total if outcome.cost else None,
            tuple(cautions_of(evaluation)),
            {name: _frame(sheet()) for name, sheet in sheets.items()},
            as_json(analysis, evaluation),
        )


def show(data: Data = None, **options: Any) -> None:
    """Opens the window on a DataFrame, a file or a project, and returns when it is closed."""
    from misslens.gui.start import run_window

    run_window(_source(data), options, None)
