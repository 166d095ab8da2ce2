"""The report, section by section. The terminal gets the same sections without charts and provenance."""

from enum import StrEnum

from misslens.evaluation.evaluation import DataEvaluation, Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.content import detail_sections, summary_sections
from misslens.reports.content.case_tables import case_blocks
from misslens.reports.content.causes import cause_blocks
from misslens.reports.content.change.section import change_blocks
from misslens.reports.content.classes import class_blocks
from misslens.reports.content.detectors.section import detector_blocks
from misslens.reports.content.document import Block, Section
from misslens.reports.content.label_maturity import maturity_section
from misslens.reports.content.patterns import pattern_blocks
from misslens.reports.content.policy.paging import page_blocks
from misslens.reports.content.policy.review_section import review_band_blocks
from misslens.reports.content.policy.section import has_policy_section, policy_blocks
from misslens.reports.content.policy.suggested_rules import suggestion_blocks
from misslens.reports.content.report_data import ReportData
from misslens.reports.content.requirements import gate_blocks
from misslens.reports.content.rough_note import with_rough_note
from misslens.reports.content.run_history import history_blocks
from misslens.reports.content.summary_page import summary_blocks


class _Detail(StrEnum):
    """The titles of the sections that are left out for lack of data, in the report's order."""

    REVIEW = "Review bands and capacity"
    THRESHOLDS = "Other thresholds"
    PATTERNS = "Patterns"
    SUGGESTED_RULES = "Suggested rules"
    SLICES = "Slices"
    PERIODS = "Periods"
    INCIDENTS = "Incidents and delay"
    PAGES = "Pages and alert rules"
    QUERIES = "Queries"
    MISSES = "Misses by cause"
    FALSE_ALARMS = "False alarms by cause"
    LABELS = "Label corrections and agreement"
    METRICS = "Further metrics"


_AFTER_THE_POLICY = (_Detail.PAGES, _Detail.REVIEW, _Detail.SUGGESTED_RULES)
"""They carry on its account, if there is one. Nobody misses them where they are left out."""


def build_sections(report: ReportData, *, for_print: bool) -> list[Section]:
    details = _detail_blocks(report, for_print=for_print)
    # Page one leads with the held-out result, so every later section must say that it is about other rows.
    remark = "on the validation data" if report.evaluation.settings.has_held_out else ""

    def detail_section(detail: _Detail) -> Section:
        return Section(detail.value, details.get(detail, []), remark)

    since = change_blocks(report.evaluation, with_charts=for_print)
    policy = Section("Policy", policy_blocks(report.evaluation, with_sql=for_print), new_page=not since)
    after_policy = _AFTER_THE_POLICY if policy.blocks else ()
    sections = [
        Section("Summary", summary_blocks(report)),
        Section("Since the earlier run", since, remark, new_page=True),
        policy,
        *map(detail_section, after_policy),
        # The terminal is spared the wait for the other runs to be read.
        Section("Across runs", history_blocks(report.run_history if for_print else [], report.evaluation.settings)),
        Section("Detectors", detector_blocks(report.evaluation, with_charts=for_print), remark),
        Section("What was counted", summary_sections.definition_blocks(report)),
        maturity_section(report.evaluation),
        Section("Costs and the choice of threshold", _choice_blocks(report.evaluation)),
        *(detail_section(detail) for detail in _Detail if detail not in after_policy),
    ]
    if isinstance(report.evaluation, ScoredEvaluation):
        sections.insert(1, Section("By class", class_blocks(report.evaluation), remark))
    sections.insert(0, Section("Requirements", gate_blocks(report.gate, report.evaluation)))
    if for_print:
        expected = [detail for detail in _Detail if detail not in _AFTER_THE_POLICY]
        omitted = [detail.lower() for detail in expected if not details.get(detail)]
        sections.append(Section("Limits and provenance", summary_sections.provenance_blocks(report, omitted)))
    if report.with_cases:
        sections.append(Section("Errors and reviewed cases", case_blocks(report), remark, new_page=True))
    return with_rough_note([section for section in sections if section.blocks])


def _choice_blocks(evaluation: Evaluation) -> list[Block]:
    if isinstance(evaluation, ScoredEvaluation):
        return detail_sections.choice_blocks(evaluation)
    if isinstance(evaluation, DataEvaluation):
        return []
    return detail_sections.typed_cost_blocks(evaluation)


def _detail_blocks(report: ReportData, *, for_print: bool) -> dict[_Detail, list[Block]]:
    """The blocks of the sections that this kind of evaluation can have."""
    evaluation = report.evaluation
    if not isinstance(evaluation, DataEvaluation):
        return {_Detail.METRICS: summary_sections.further_metrics_blocks(evaluation, with_meanings=for_print)}
    if not isinstance(evaluation, ScoredEvaluation):
        return {_Detail.LABELS: detail_sections.label_blocks(report, evaluation)}
    return {
        _Detail.THRESHOLDS: detail_sections.threshold_blocks(evaluation, with_charts=for_print),
        _Detail.PATTERNS: pattern_blocks(evaluation),
        _Detail.SUGGESTED_RULES: suggestion_blocks(evaluation),
        _Detail.SLICES: detail_sections.slice_blocks(evaluation, with_charts=for_print),
        _Detail.PERIODS: detail_sections.period_blocks(evaluation, with_charts=for_print),
        _Detail.INCIDENTS: detail_sections.incident_blocks(evaluation, with_charts=for_print),
        _Detail.PAGES: page_blocks(evaluation, is_compared=has_policy_section(evaluation)),
        _Detail.REVIEW: review_band_blocks(evaluation, with_charts=for_print),
        _Detail.QUERIES: detail_sections.query_blocks(evaluation),
        _Detail.MISSES: detail_sections.miss_blocks(evaluation, audit_lapsed=report.audit_lapsed),
        _Detail.FALSE_ALARMS: cause_blocks(evaluation, "fp"),
        _Detail.LABELS: detail_sections.label_blocks(report, evaluation),
        _Detail.METRICS: summary_sections.further_metrics_blocks(evaluation, with_meanings=for_print),
    }
