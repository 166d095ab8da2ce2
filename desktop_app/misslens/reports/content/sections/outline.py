"""The report, section by section. The terminal gets the same sections without charts and provenance."""

from collections.abc import Callable
from dataclasses import replace

from misslens.evaluation.evaluation import DataEvaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.content import findings
from misslens.reports.content.change.run_history import history_blocks
from misslens.reports.content.change.section import change_blocks
from misslens.reports.content.classes import class_blocks
from misslens.reports.content.detectors.section import detector_blocks
from misslens.reports.content.document import Block, Section, Subsection, Text, build_blocks
from misslens.reports.content.errors.patterns import pattern_blocks
from misslens.reports.content.examples.confusions import confusion_blocks
from misslens.reports.content.examples.errors import error_blocks, errors_title
from misslens.reports.content.incidents.section import held_out_incident_blocks, incident_blocks
from misslens.reports.content.labels import maturity
from misslens.reports.content.outcomes.outcome_tables import what_if_table
from misslens.reports.content.paper.cohorts import is_for_a_paper
from misslens.reports.content.paper.first_page import for_a_paper
from misslens.reports.content.paper.section import paper_subsections
from misslens.reports.content.policy.paging import page_blocks
from misslens.reports.content.policy.review_section import review_band_blocks
from misslens.reports.content.policy.section import has_policy_section, policy_blocks, threshold_change_table
from misslens.reports.content.policy.suggested_rules import suggestion_blocks
from misslens.reports.content.report_data import ReportData
from misslens.reports.content.requirements import gate_blocks
from misslens.reports.content.sections import details
from misslens.reports.content.sections.definitions import definitions
from misslens.reports.content.sections.notes import definition_blocks, provenance_blocks
from misslens.reports.content.sections.queries import query_blocks
from misslens.reports.content.sections.rough_note import add_rough_note
from misslens.reports.content.sections.thresholds import further_metrics_blocks, threshold_blocks
from misslens.reports.content.summary.page import summary_blocks
from misslens.reports.content.summary.search import compared_on_page_one
from misslens.settings.report_sections import ON_REQUEST, OPTIONAL_SECTIONS, SectionName


def build_sections(report: ReportData, *, for_print: bool) -> list[Section]:
    """Those that the analyst wants, and that the data has something for."""
    settings = report.evaluation.settings
    wanted = [name for name in _BUILDERS if name.is_wanted(settings.without_section, settings.with_section)]
    built = [_build_section(name, report, for_print) for name in wanted]
    add_rough_note(built)
    sections = [section for section in built if section.subsections and not _is_one_paragraph(section)]
    notes = [_with_title(section) for section in built if _is_one_paragraph(section)]
    notes.append(Subsection("What was counted", definition_blocks(report)))
    if for_print:
        notes += _small_print(report, sections)
    return [*sections, Section(SectionName.NOTES, [each for each in notes if each.blocks])]


def _is_one_paragraph(section: Section) -> bool:
    """It is then too little for a section, and goes among the notes."""
    return len(section.blocks) == 1 and isinstance(section.blocks[0], Text)


def _with_title(section: Section) -> Subsection:
    (subsection,) = section.subsections
    return replace(subsection, title=subsection.title or section.name.heading)


def _small_print(report: ReportData, sections: list[Section]) -> list[Subsection]:
    settings = report.evaluation.settings
    shown = [block for section in sections for block in section.blocks]
    unwanted = [name for name in OPTIONAL_SECTIONS if name in settings.without_section and name not in ON_REQUEST]
    left_out = [name.heading for name in unwanted if _has_content(name, report)]
    return [
        Subsection("Definitions", build_blocks(definitions(shown, settings))),
        Subsection("Limits and provenance", provenance_blocks(report, left_out)),
    ]


def possible_sections(report: ReportData) -> list[SectionName]:
    """The optional sections that the data has something for, wanted or not. It visits rows."""
    return [name for name in OPTIONAL_SECTIONS if _has_content(name, report)]


def _has_content(name: SectionName, report: ReportData) -> bool:
    return bool(_build_section(name, report, for_print=True).subsections)


def _build_section(name: SectionName, report: ReportData, for_print: bool) -> Section:
    subsections = _BUILDERS[name](report, for_print)
    return Section(name, [subsection for subsection in subsections if subsection.blocks])


def _on_validation(report: ReportData, title: str, blocks: list[Block]) -> Subsection:
    """Page one leads with the held-out result, so whatever is about the other rows must say so."""
    return Subsection(title, blocks, "on the validation data" if report.evaluation.settings.has_held_out else "")


def _summary(report: ReportData, for_print: bool) -> list[Subsection]:
    blocks = summary_blocks(report, for_print=for_print)
    if is_for_a_paper(report.evaluation):
        blocks = for_a_paper(blocks, report.evaluation)
    return [Subsection("", blocks)]


def _requirements(report: ReportData, for_print: bool) -> list[Subsection]:
    return [Subsection("", gate_blocks(report.gate, report.evaluation))]


def _misses(report: ReportData, for_print: bool) -> list[Subsection]:
    evaluation = report.evaluation
    if not isinstance(evaluation, ScoredEvaluation):
        return []
    misses = error_blocks(report, "fn", page_one_has_causes=compared_on_page_one(evaluation) is None)
    return [
        _on_validation(report, errors_title(evaluation, "fn"), misses),
        _on_validation(report, errors_title(evaluation, "fp"), error_blocks(report, "fp")),
        _on_validation(report, "Patterns", pattern_blocks(evaluation)),
    ]


def _incidents(report: ReportData, for_print: bool) -> list[Subsection]:
    return [_on_validation(report, "", incident_blocks(report, with_charts=for_print))]


def _queries(report: ReportData, for_print: bool) -> list[Subsection]:
    evaluation = report.evaluation
    if not isinstance(evaluation, ScoredEvaluation):
        return []
    return [_on_validation(report, "", query_blocks(report, evaluation))]


def _classes(report: ReportData, for_print: bool) -> list[Subsection]:
    evaluation = report.evaluation
    if not isinstance(evaluation, ScoredEvaluation):
        return []
    return [_on_validation(report, "", [*class_blocks(evaluation), *confusion_blocks(report)])]


def _proposal(report: ReportData, for_print: bool) -> list[Subsection]:
    evaluation = report.evaluation
    if not isinstance(evaluation, ScoredEvaluation):
        return []
    pages = page_blocks(evaluation, is_compared=has_policy_section(evaluation))
    held_out_incidents = held_out_incident_blocks(report, with_charts=for_print)
    return [
        Subsection("Policy", policy_blocks(evaluation, with_sql=for_print)),
        _on_validation(report, "Current against proposed", build_blocks(threshold_change_table(evaluation))),
        Subsection("Held-out result", details.held_out_blocks(evaluation) + held_out_incidents),
        _on_validation(report, "Pages and alert rules", pages),
        _on_validation(report, "Review bands and capacity", review_band_blocks(evaluation, with_charts=for_print)),
        _on_validation(report, "Suggested rules", suggestion_blocks(evaluation)),
    ]


def _comparisons(report: ReportData, for_print: bool) -> list[Subsection]:
    evaluation = report.evaluation
    # The terminal is spared the wait for the other runs to be read.
    history = report.run_history if for_print else []
    if len(history) == 2 and isinstance(evaluation, ScoredEvaluation) and _is_against_a_run(evaluation):
        # "Since the earlier run" has both.
        history = []
    return [
        _on_validation(report, "Detectors", detector_blocks(evaluation, with_charts=for_print)),
        _on_validation(report, "Since the earlier run", change_blocks(evaluation, with_charts=for_print)),
        Subsection("Across runs", history_blocks(history, evaluation.settings)),
    ]


def _is_against_a_run(evaluation: ScoredEvaluation) -> bool:
    return evaluation.change is not None and evaluation.change.earlier.run_name is not None


def _breakdowns(report: ReportData, for_print: bool) -> list[Subsection]:
    evaluation = report.evaluation
    if not isinstance(evaluation, ScoredEvaluation):
        return []
    return [
        _on_validation(report, "Slices", details.slice_blocks(evaluation, with_charts=for_print)),
        _on_validation(report, "Periods", details.period_blocks(evaluation, with_charts=for_print)),
    ]


def _labels(report: ReportData, for_print: bool) -> list[Subsection]:
    evaluation = report.evaluation
    if not isinstance(evaluation, DataEvaluation):
        return []
    subsections = [
        Subsection(maturity.TITLE, maturity.maturity_blocks(evaluation)),
        _on_validation(report, "Label corrections and agreement", details.label_blocks(report, evaluation)),
    ]
    if isinstance(evaluation, ScoredEvaluation):
        audit = details.audit_blocks(evaluation, audit_lapsed=report.audit_lapsed)
        subsections.append(_on_validation(report, "Audit of unflagged cases", audit))
    return subsections


def _thresholds(report: ReportData, for_print: bool) -> list[Subsection]:
    evaluation = report.evaluation
    if isinstance(evaluation, DataEvaluation) and not isinstance(evaluation, ScoredEvaluation):
        return []
    for_any_matrix = [
        _on_validation(report, "At another prevalence", build_blocks(findings.projection(evaluation))),
        _on_validation(report, "Further metrics", further_metrics_blocks(evaluation, for_print=for_print)),
    ]
    if not isinstance(evaluation, ScoredEvaluation):
        return for_any_matrix
    return [
        _on_validation(report, "Other thresholds", threshold_blocks(evaluation, with_charts=for_print)),
        _on_validation(report, "What-if: typed, not measured", build_blocks(what_if_table(evaluation))),
        *for_any_matrix,
    ]


def _paper(report: ReportData, for_print: bool) -> list[Subsection]:
    return paper_subsections(report.evaluation, with_charts=for_print)


_BUILDERS: dict[SectionName, Callable[[ReportData, bool], list[Subsection]]] = {
    SectionName.SUMMARY: _summary,
    SectionName.REQUIREMENTS: _requirements,
    SectionName.QUERIES: _queries,
    SectionName.INCIDENTS: _incidents,
    SectionName.MISSES: _misses,
    SectionName.CLASSES: _classes,
    SectionName.PROPOSAL: _proposal,
    SectionName.COMPARISONS: _comparisons,
    SectionName.BREAKDOWNS: _breakdowns,
    SectionName.LABELS: _labels,
    SectionName.THRESHOLDS: _thresholds,
    SectionName.PAPER: _paper,
}
