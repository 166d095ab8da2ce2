"""Which tables of raw values an evaluation has, for CSV files and DataFrames. Most are the JSON, laid flat."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial

from misslens.analysis.command import without_folders
from misslens.analysis.run_history import has_history
from misslens.evaluation.evaluation import DataEvaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.content.policy.deciders import decision_in_words
from misslens.reports.content.report_data import ReportData
from misslens.reports.content.search_runs import search_differences
from misslens.reports.writers.csv.cases import cases_table, reviews_table
from misslens.reports.writers.csv.cells import CsvTable
from misslens.reports.writers.csv.change import (
    change_causes_table,
    change_parts_table,
    change_slices_table,
    changed_cases_table,
)
from misslens.reports.writers.csv.detectors import detectors_table
from misslens.reports.writers.csv.figures import figures_table
from misslens.reports.writers.csv.gate import REQUIREMENT_COLUMNS, regressions_table
from misslens.reports.writers.csv.groups import (
    by_class_table,
    causes_table,
    class_matrix_table,
    periods_table,
    queries_table,
    slices_table,
)
from misslens.reports.writers.csv.policy import alert_rules_table, capacities_table, parts_table, suggestions_table
from misslens.reports.writers.csv.runs import runs_table
from misslens.reports.writers.csv.search_runs import query_differences_table
from misslens.reports.writers.csv.thresholds import thresholds_table
from misslens.reports.writers.json.deciders import MISSES_BY_PART_COLUMNS
from misslens.reports.writers.json.detectors import CAUSE_COLUMNS, SLICE_COLUMNS
from misslens.reports.writers.json.report import as_json
from misslens.reports.writers.json.values import Json, strict

_FIGURE_SECTIONS = ("held_out", "current", "what_if", "comparison", "audit", "at_prevalence", "agreement", "review")
"""The sections of the JSON that are each laid out like the summary, in a file of the same name."""
_SETTINGS_ONCE_SINGLE = ("compare", "compare_file", "compare_threshold")
"""Scripts read `settings.compare`, so a lone value is not numbered."""
_SECTIONS_NOT_IN_SUMMARY = (*_FIGURE_SECTIONS, "rules", "parts", "alert_rules", "slices", "periods", "warnings")

CSV_TABLE_NAMES = (
    "summary",
    "thresholds",
    "reviews",
    "warnings",
    "requirements",
    "regressions",
    *_FIGURE_SECTIONS,
    "detectors",
    "detector_slices",
    "detector_causes",
    "change_slices",
    "change_causes",
    "change_parts",
    "changed_cases",
    "policy_parts",
    "causes",
    "false_alarm_causes",
    "current_causes",
    "misses_by_part",
    "slices",
    "periods",
    "runs",
    "queries",
    "query_differences",
    "weak_slices",
    "suggested_rules",
    "incident_outcomes",
    "delay_trade",
    "daily_load",
    "capacities",
    "alert_rules",
    "calibration",
    "classes",
    "class_matrix",
    "cases",
)

_WEAK_SLICE_COLUMNS = ("sentence", "cell", "errors", "cases", "rate_elsewhere", "excess_cost", "p", "condition", "cost")
_INCIDENT_COLUMNS = ("incident", "entity", "onset", "outcome", "delay_s", "page", "page_delay_s")
_DELAY_TRADE_COLUMNS = ("threshold", "false_alarms", "detected", "in_time", "median_delay_s")
_CALIBRATION_COLUMNS = ("score", "cases", "positives")


class _LazyJson:
    """A report's JSON, which is worked out once, when the first table needs it."""

    def __init__(self, report: ReportData) -> None:
        self._report = report

    @cached_property
    def sections(self) -> Json:
        return as_json(self._report.analysis, self._report.evaluation, self._report.gate)


def csv_tables(report: ReportData) -> dict[str, Callable[[], CsvTable]]:
    """A function for each table that applies, by name. Nothing is worked out until one is called."""
    builders = _table_builders(report)
    applies = _which_tables_apply(report)
    return {name: builders[name] for name in CSV_TABLE_NAMES if applies.get(name)}


def _which_tables_apply(report: ReportData) -> dict[str, bool]:
    evaluation = report.evaluation
    applies = {
        "summary": True,
        "thresholds": True,
        "reviews": True,
        "warnings": True,
        "at_prevalence": evaluation.projection is not None,
        "cases": report.with_cases,
        "requirements": bool(evaluation.settings.require),
        "regressions": bool(evaluation.settings.require),
    }
    if isinstance(evaluation, DataEvaluation):
        applies["agreement"] = evaluation.prepared.agreement is not None
    if isinstance(evaluation, ScoredEvaluation):
        has_incidents = evaluation.validation.detection is not None
        applies |= {
            "held_out": evaluation.held_out is not None,
            "current": evaluation.current is not None,
            "what_if": evaluation.what_if is not None,
            "comparison": evaluation.comparison is not None,
            "detectors": evaluation.ranking is not None,
            "detector_slices": evaluation.differences is not None and bool(evaluation.differences.by_slice),
            "detector_causes": evaluation.differences is not None and evaluation.differences.has_causes,
            "audit": evaluation.audit is not None,
            "review": evaluation.reviewed is not None,
            "policy_parts": bool(evaluation.part_effects),
            "causes": evaluation.reviewed is not None,
            "false_alarm_causes": evaluation.reviewed is not None,
            "current_causes": evaluation.reviewed is not None and evaluation.current is not None,
            "misses_by_part": evaluation.split.parts.changes_flags,
            "slices": bool(evaluation.slices),
            "periods": evaluation.periods is not None,
            "runs": has_history(report.analysis, evaluation),
            "queries": evaluation.retrieval is not None,
            "query_differences": bool(search_differences(evaluation)),
            "weak_slices": evaluation.search is not None,
            "suggested_rules": evaluation.suggestions is not None,
            "incident_outcomes": has_incidents,
            "delay_trade": has_incidents,
            "daily_load": evaluation.review_load is not None,
            "capacities": evaluation.review_load is not None,
            "alert_rules": bool(evaluation.alert_rule_trials),
            "calibration": evaluation.prepared.calibration is not None,
            "classes": evaluation.prepared.classes is not None,
            "class_matrix": evaluation.prepared.classes is not None,
        }
    if isinstance(evaluation, ScoredEvaluation) and evaluation.change is not None:
        change = evaluation.change
        applies |= {
            "change_slices": bool(change.slices),
            "change_causes": bool(change.causes or change.places),
            "change_parts": bool(change.parts),
            "changed_cases": bool(change.shared_cases),
        }
    return applies


def _table_builders(report: ReportData) -> dict[str, Callable[[], CsvTable]]:
    json = _LazyJson(report)
    beta = report.evaluation.settings.beta

    def figures_of(section: str) -> CsvTable:
        return figures_table(json.sections[section])

    def records_of(section: str, key: str, columns: Sequence[str]) -> CsvTable:
        return _records_table(json.sections[section][key], columns)

    return {
        "summary": lambda: _summary_table(report, json.sections),
        "thresholds": partial(thresholds_table, report.evaluation),
        "reviews": partial(reviews_table, report),
        "warnings": lambda: _records_table(json.sections["warnings"], ("code", "text")),
        "requirements": lambda: _records_table(json.sections["requirements"], REQUIREMENT_COLUMNS),
        "regressions": partial(regressions_table, report),
        **{section: partial(figures_of, section) for section in _FIGURE_SECTIONS},
        "detectors": partial(detectors_table, report.evaluation),
        "detector_slices": lambda: _records_table(json.sections["detector_slices"], SLICE_COLUMNS),
        "detector_causes": lambda: _records_table(json.sections["detector_causes"], CAUSE_COLUMNS),
        "change_slices": lambda: change_slices_table(json.sections["change"]),
        "change_causes": lambda: change_causes_table(json.sections["change"]),
        "change_parts": lambda: change_parts_table(json.sections["change"]),
        "changed_cases": partial(changed_cases_table, report),
        "policy_parts": lambda: parts_table(json.sections),
        "causes": lambda: causes_table(json.sections["review"], "misses"),
        "false_alarm_causes": lambda: causes_table(json.sections["review"], "false_alarms"),
        "current_causes": lambda: causes_table(json.sections["current"], "misses"),
        "misses_by_part": lambda: _records_table(json.sections["misses_by_part"], MISSES_BY_PART_COLUMNS),
        "slices": lambda: slices_table(json.sections["slices"], beta),
        "periods": lambda: periods_table(json.sections["periods"], beta),
        "runs": lambda: runs_table(report.run_history),
        "queries": lambda: queries_table(json.sections["retrieval"]["by_query"]),
        "query_differences": partial(query_differences_table, report.evaluation),
        "weak_slices": partial(records_of, "weak_slices", "findings", _WEAK_SLICE_COLUMNS),
        "suggested_rules": lambda: suggestions_table(json.sections),
        "incident_outcomes": partial(records_of, "incidents", "outcomes", _INCIDENT_COLUMNS),
        "delay_trade": partial(records_of, "incidents", "delay_trade", _DELAY_TRADE_COLUMNS),
        "daily_load": partial(records_of, "review_load", "by_day", ("day", "alerts")),
        "capacities": lambda: capacities_table(json.sections["review_load"]["by_capacity"]),
        "alert_rules": lambda: alert_rules_table(json.sections["alert_rules"]),
        "calibration": partial(records_of, "calibration", "bins", _CALIBRATION_COLUMNS),
        "classes": lambda: by_class_table(json.sections["classes"]["by_class"], beta),
        "class_matrix": lambda: class_matrix_table(json.sections["classes"]["matrix"]),
        "cases": partial(cases_table, report),
    }


def _summary_table(report: ReportData, sections: Json) -> CsvTable:
    summary = {"data": report.name, "decision": decision_in_words(report.evaluation)}
    summary |= {key: section for key, section in sections.items() if key not in _SECTIONS_NOT_IN_SUMMARY}
    settings = strict(without_folders(report.evaluation.settings).stated())
    for name in _SETTINGS_ONCE_SINGLE:
        if len(settings.get(name, ())) == 1:
            settings[name] = settings[name][0]
    summary["settings"] = settings
    return figures_table(summary)


def _records_table(records: list[Json], columns: Sequence[str]) -> CsvTable:
    yield columns
    for record in records:
        yield [record[column] for column in columns]
