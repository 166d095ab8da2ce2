"""What `evaluate` and `show` return."""

import json
import os
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from misslens.api import figures
from misslens.api.second_files import FrameFiles
from misslens.api.source_rows import SourceRows
from misslens.api.tables import Tables
from misslens.core.errors import InputError
from misslens.core.result_warning import ResultWarning
from misslens.evaluation.data.counts import Counts
from misslens.evaluation.evaluation import DataEvaluation, Evaluation
from misslens.evaluation.metrics.spec import Metric
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.thresholds.outcome import Outcome
from misslens.evaluation.warnings.result_warnings import result_warnings
from misslens.reports.content.report_data import ReportData
from misslens.reports.writers.html_summary import render_html
from misslens.reports.writers.json.report import as_json
from misslens.reports.writers.json.values import json_text
from misslens.typed_paths import typed_path

if TYPE_CHECKING:
    import pandas as pd


class Result:
    """An evaluation. Like the top level of the JSON, its figures are by row and on the validation data."""

    def __init__(self, report: ReportData, frame_files: FrameFiles) -> None:
        evaluation = report.evaluation
        self._report = report
        self._scored = evaluation if isinstance(evaluation, ScoredEvaluation) else None
        self._source_rows = SourceRows(report, frame_files)
        self._tables = Tables(self._source_rows)
        by_row = figures.figures_of(_outcome_by_row(evaluation))
        self.threshold: float | None = figures.number_or_none(self._scored.threshold) if self._scored else None
        """None when nothing is flagged, or there are no scores."""
        self.counts: Counts = by_row.counts
        self.metrics: figures.Metrics = by_row.metrics
        self.cost: float | None = by_row.cost
        self.expected_cost: Metric | None = by_row.expected_cost
        self.warnings: tuple[ResultWarning, ...] = tuple(result_warnings(evaluation))
        self.tables: Mapping[str, pd.DataFrame] = self._tables
        """The CSV report's tables by name, each made when it is first asked for."""
        if self.change is not None and self.change.shared_cases:
            # It names cases, and must not come to depend on their file.
            _ = self.json

    @cached_property
    def held_out(self) -> figures.HeldOut | None:
        """None without held-out data, and in a project until the policy is locked."""
        if self._scored is None or self._scored.held_out is None:
            return None
        return figures.held_out_of(self._scored.held_out, self._scored.validation)

    @cached_property
    def cross_validated(self) -> figures.Figures | None:
        """None unless a rule chose the threshold on these rows."""
        if self._scored is None or self._scored.cross_validation is None:
            return None
        return figures.figures_of(self._scored.cross_validation.outcomes["rows"])

    @cached_property
    def saving(self) -> figures.Saving | None:
        """The report's headline, in the unit in force. None without a current policy and stated costs."""
        scored = self._scored
        if scored is None or scored.current is None or not scored.settings.costs_are_stated:
            return None
        evidence = scored.evidence
        if evidence is None or evidence.gains is None:
            return None
        return figures.saving_of(evidence, evidence.gains.saving)

    @cached_property
    def incidents(self) -> figures.Incidents | None:
        """None unless the data has incidents."""
        return None if self._scored is None else figures.incidents_of(self._scored.validation)

    @cached_property
    def detectors(self) -> dict[str, figures.Detector]:
        """By name, best first, all on the same cases. Empty unless some are compared."""
        if self._scored is None or self._scored.ranking is None:
            return {}
        return {row.name: figures.detector_of(row) for row in self._scored.ranking.rows}

    @cached_property
    def change(self) -> figures.Change | None:
        """None without an earlier run."""
        if self._scored is None or self._scored.change is None:
            return None
        return figures.change_of(self._scored.change)

    @cached_property
    def requirements(self) -> tuple[figures.Requirement, ...]:
        """In the order given."""
        gate = self._report.gate
        return () if gate is None else tuple(map(figures.requirement_of, gate.requirements))

    @property
    def passes(self) -> bool:
        """Whether every requirement is met."""
        return all(requirement.met for requirement in self.requirements)

    @property
    def cases(self) -> "pd.DataFrame":
        """The errors and the reviewed cases, with the index that their rows have in the data."""
        if self._report.analysis.loaded is None:
            raise InputError("A typed matrix has no cases.", "Evaluate a table or arrays.")
        return self._tables.indexed_cases

    @cached_property
    def json(self) -> dict[str, Any]:
        """What `misslens evaluate --json` prints."""
        sections = self._source_rows.made(lambda report: as_json(report.analysis, report.evaluation, report.gate))
        parsed: dict[str, Any] = json.loads(json_text(sections))
        return parsed

    def to_pdf(self, path: str | os.PathLike[str], *, with_cases: bool | None = None) -> Path:
        """Writes the report, and returns its path. `with_cases` is as in the call that gave this, unless stated."""
        (written,) = self._export(pdf=typed_path(path), with_cases=with_cases)
        return written

    def to_csv(self, folder: str | os.PathLike[str], *, with_cases: bool | None = None) -> list[Path]:
        """Writes the report's CSV files into a folder, and returns their paths."""
        return self._export(csv_folder=typed_path(folder), with_cases=with_cases)

    def to_plots(self, folder: str | os.PathLike[str], *, with_cases: bool | None = None) -> list[Path]:
        """Writes the report's plots into a folder, each as PNG, SVG and PDF, and returns their paths."""
        return self._export(plot_folder=typed_path(folder), with_cases=with_cases)

    def _export(
        self,
        *,
        pdf: Path | None = None,
        csv_folder: Path | None = None,
        plot_folder: Path | None = None,
        with_cases: bool | None,
    ) -> list[Path]:
        from misslens.reports.writers.export import export_report

        with self._source_rows.reopened() as report:
            if with_cases is not None and report.analysis.loaded is not None:
                report = replace(report, with_cases=with_cases)
            return export_report(report, pdf, csv_folder, plot_folder)

    def __repr__(self) -> str:
        return f"Result(threshold={self.threshold}, counts={self.counts}, cost={self.cost})"

    def _repr_html_(self) -> str:
        return self._source_rows.made(render_html)


def _outcome_by_row(evaluation: Evaluation) -> Outcome:
    if isinstance(evaluation, DataEvaluation):
        return evaluation.validation.by_row
    return evaluation.outcome
