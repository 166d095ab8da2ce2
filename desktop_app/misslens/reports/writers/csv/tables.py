"""Every table of raw values, for CSV files and DataFrames: when it applies, and how it is built.

Most are the JSON, laid flat.
"""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple, cast

from misslens.analysis.command import without_folders
from misslens.analysis.runs.run_history import has_history
from misslens.evaluation.change.run_change import RunChange
from misslens.evaluation.evaluation import DataEvaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.content.groups.search_runs import search_differences
from misslens.reports.content.paper.cohorts import is_for_a_paper
from misslens.reports.content.policy.deciders import decision_in_words
from misslens.reports.content.report_data import ReportData
from misslens.reports.writers.csv.cases import cases_table, reviews_table
from misslens.reports.writers.csv.cells import CsvTable
from misslens.reports.writers.csv.change import (
    change_causes_table,
    change_parts_table,
    change_slices_table,
    changed_cases_table,
)
from misslens.reports.writers.csv.decision_curve import decision_curve_table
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
from misslens.reports.writers.csv.paper import diagnostic_accuracy_table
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
_WEAK_SLICE_COLUMNS = ("sentence", "cell", "errors", "cases", "rate_elsewhere", "excess_cost", "p", "condition", "cost")
_INCIDENT_COLUMNS = ("incident", "entity", "onset", "outcome", "delay_s", "page", "page_delay_s")
_DELAY_TRADE_COLUMNS = ("threshold", "false_alarms", "detected", "in_time", "median_delay_s")
_CALIBRATION_COLUMNS = ("score", "cases", "positives", "low", "high")


class _Source:
    """A report, and its JSON, which is worked out once, when the first table needs it."""

    def __init__(self, report: ReportData) -> None:
        self.report = report
        self.evaluation = report.evaluation
        self.beta = report.evaluation.settings.beta

    @cached_property
    def json(self) -> Json:
        return as_json(self.report.analysis, self.evaluation, self.report.gate)


_Test = Callable[[ReportData], object]
"""Its result is taken as true or false."""
_Builder = Callable[[_Source], CsvTable]


class _Table(NamedTuple):
    """One table's entry in the catalog."""

    applies: _Test
    build: _Builder


def _always(_report: ReportData) -> bool:
    return True


def _if_scored(test: Callable[[ScoredEvaluation], object]) -> _Test:
    return lambda report: isinstance(report.evaluation, ScoredEvaluation) and test(report.evaluation)


def _if_change(test: Callable[[RunChange], object]) -> _Test:
    return _if_scored(lambda scored: scored.change is not None and test(scored.change))


def _has_requirements(report: ReportData) -> bool:
    return bool(report.evaluation.settings.require)


def _has_agreement(report: ReportData) -> bool:
    return isinstance(report.evaluation, DataEvaluation) and report.evaluation.prepared.agreement is not None


_has_reviews = _if_scored(lambda scored: scored.reviewed is not None)
_has_incidents = _if_scored(lambda scored: scored.validation.detection is not None)
_has_review_load = _if_scored(lambda scored: scored.review_load is not None)
_has_classes = _if_scored(lambda scored: scored.prepared.classes is not None)


def _summary_table(source: _Source) -> CsvTable:
    summary = {"data": source.report.name, "decision": decision_in_words(source.evaluation)}
    summary |= {key: section for key, section in source.json.items() if key not in _SECTIONS_NOT_IN_SUMMARY}
    settings = strict(without_folders(source.evaluation.settings).stated())
    for name in _SETTINGS_ONCE_SINGLE:
        if len(settings.get(name, ())) == 1:
            settings[name] = settings[name][0]
    summary["settings"] = settings
    return figures_table(summary)


def _figures(section: str) -> _Builder:
    return lambda source: figures_table(source.json[section])


def _records(*keys: str, columns: Sequence[str]) -> _Builder:
    """The keys lead to a list of records in the JSON."""

    def build(source: _Source) -> CsvTable:
        records: Any = source.json
        for key in keys:
            records = records[key]
        yield columns
        for record in records:
            yield [record[column] for column in columns]

    return build


_TABLES = {
    "summary": _Table(_always, _summary_table),
    "thresholds": _Table(_always, lambda source: thresholds_table(source.evaluation)),
    "reviews": _Table(_always, lambda source: reviews_table(source.report)),
    "warnings": _Table(_always, _records("warnings", columns=("code", "text"))),
    "requirements": _Table(_has_requirements, _records("requirements", columns=REQUIREMENT_COLUMNS)),
    "regressions": _Table(_has_requirements, lambda source: regressions_table(source.report)),
    "held_out": _Table(_if_scored(lambda scored: scored.held_out is not None), _figures("held_out")),
    "current": _Table(_if_scored(lambda scored: scored.current is not None), _figures("current")),
    "what_if": _Table(_if_scored(lambda scored: scored.what_if is not None), _figures("what_if")),
    "comparison": _Table(_if_scored(lambda scored: scored.comparisons), _figures("comparison")),
    "audit": _Table(_if_scored(lambda scored: scored.audit is not None), _figures("audit")),
    "at_prevalence": _Table(lambda report: report.evaluation.projection is not None, _figures("at_prevalence")),
    "agreement": _Table(_has_agreement, _figures("agreement")),
    "review": _Table(_has_reviews, _figures("review")),
    "detectors": _Table(
        _if_scored(lambda scored: scored.ranking is not None), lambda source: detectors_table(source.evaluation)
    ),
    "detector_slices": _Table(
        _if_scored(lambda scored: scored.differences is not None and scored.differences.by_slice),
        _records("detector_slices", columns=SLICE_COLUMNS),
    ),
    "detector_causes": _Table(
        _if_scored(lambda scored: scored.differences is not None and scored.differences.has_causes),
        _records("detector_causes", columns=CAUSE_COLUMNS),
    ),
    "change_slices": _Table(
        _if_change(lambda change: change.slices), lambda source: change_slices_table(source.json["change"])
    ),
    "change_causes": _Table(
        _if_change(lambda change: change.causes or change.places),
        lambda source: change_causes_table(source.json["change"]),
    ),
    "change_parts": _Table(
        _if_change(lambda change: change.parts), lambda source: change_parts_table(source.json["change"])
    ),
    "changed_cases": _Table(
        _if_change(lambda change: change.shared_cases or change.dropped),
        lambda source: changed_cases_table(source.report),
    ),
    "policy_parts": _Table(_if_scored(lambda scored: scored.part_effects), lambda source: parts_table(source.json)),
    "causes": _Table(_has_reviews, lambda source: causes_table(source.json["review"], "misses")),
    "false_alarm_causes": _Table(_has_reviews, lambda source: causes_table(source.json["review"], "false_alarms")),
    "current_causes": _Table(
        _if_scored(lambda scored: scored.reviewed is not None and scored.current is not None),
        lambda source: causes_table(source.json["current"], "misses"),
    ),
    "misses_by_part": _Table(
        _if_scored(lambda scored: scored.split.parts.changes_flags),
        _records("misses_by_part", columns=MISSES_BY_PART_COLUMNS),
    ),
    "slices": _Table(
        _if_scored(lambda scored: scored.slices), lambda source: slices_table(source.json["slices"], source.beta)
    ),
    "periods": _Table(
        _if_scored(lambda scored: scored.periods is not None),
        lambda source: periods_table(source.json["periods"], source.beta),
    ),
    "diagnostic_accuracy": _Table(
        lambda report: is_for_a_paper(report.evaluation), lambda source: diagnostic_accuracy_table(source.evaluation)
    ),
    "runs": _Table(
        lambda report: has_history(report.analysis, report.evaluation),
        lambda source: runs_table(source.report.run_history),
    ),
    "queries": _Table(
        _if_scored(lambda scored: scored.retrieval is not None),
        lambda source: queries_table(source.json["retrieval"]["by_query"]),
    ),
    "query_differences": _Table(
        _if_scored(search_differences), lambda source: query_differences_table(source.evaluation)
    ),
    "weak_slices": _Table(
        _if_scored(lambda scored: scored.search is not None),
        _records("weak_slices", "findings", columns=_WEAK_SLICE_COLUMNS),
    ),
    "suggested_rules": _Table(
        _if_scored(lambda scored: scored.suggestions is not None), lambda source: suggestions_table(source.json)
    ),
    "incident_outcomes": _Table(_has_incidents, _records("incidents", "outcomes", columns=_INCIDENT_COLUMNS)),
    "delay_trade": _Table(_has_incidents, _records("incidents", "delay_trade", columns=_DELAY_TRADE_COLUMNS)),
    "daily_load": _Table(_has_review_load, _records("review_load", "by_day", columns=("day", "alerts"))),
    "capacities": _Table(
        _if_scored(lambda scored: scored.review_load and len(scored.review_load.capacities)),
        lambda source: capacities_table(source.json["review_load"]["by_capacity"]),
    ),
    "alert_rules": _Table(
        _if_scored(lambda scored: scored.alert_rule_trials),
        lambda source: alert_rules_table(source.json["alert_rules"]),
    ),
    "calibration": _Table(
        _if_scored(lambda scored: scored.prepared.calibration is not None),
        _records("calibration", "bins", columns=_CALIBRATION_COLUMNS),
    ),
    "decision_curve": _Table(
        _if_scored(lambda scored: scored.outcome.counts.positives),
        lambda source: decision_curve_table(cast(ScoredEvaluation, source.evaluation)),
    ),
    "classes": _Table(_has_classes, lambda source: by_class_table(source.json["classes"]["by_class"], source.beta)),
    "class_matrix": _Table(_has_classes, lambda source: class_matrix_table(source.json["classes"]["matrix"])),
    "cases": _Table(lambda report: report.with_cases, lambda source: cases_table(source.report)),
}
CSV_TABLE_NAMES = tuple(_TABLES)


def csv_tables(report: ReportData) -> dict[str, Callable[[], CsvTable]]:
    """A function for each table that applies, by name. Nothing is worked out until one is called."""
    source = _Source(report)
    return {name: partial(table.build, source) for name, table in _TABLES.items() if table.applies(report)}
