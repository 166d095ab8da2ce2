"""How far to trust the result, as the report's first page says it."""

from misslens.core.formatting import quoted
from misslens.core.result_warning import ResultWarning
from misslens.evaluation.evaluation import DataEvaluation, Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.warnings.result_warnings import shown_warnings
from misslens.reports.content import findings
from misslens.reports.content.document import Block, Facts, Text, TextStyle, build_blocks, heading, note
from misslens.reports.content.report_data import ReportData
from misslens.reports.content.summary.metrics import lead_specs, leads_with_queries
from misslens.reports.content.words import wording
from misslens.reports.content.words.counted_rows import counted_paragraph
from misslens.settings.report_sections import SectionName
from misslens.settings.settings import SPECS

LAPSED_AUDIT = (
    "An audit of unflagged cases was drawn, but the score, the policy or those cases have changed since, "
    "so it gives no figures."
)
_NO_WARNINGS = "No check raised a warning."
_OF_VALIDATION_DATA = "These figures are of the validation data, unless they name the held-out rows."
_OPTION = r"--[a-z][a-z0-9-]*"
_OPTIONS_IN_WORDS = {spec.option: f"the setting {quoted(spec.label)}" for spec in SPECS.values()}


def trust_blocks(report: ReportData, *, for_print: bool) -> list[Block]:
    evaluation = report.evaluation
    warnings = _warning_blocks(report, for_print)
    remarks = ["" if warnings or shown_warnings(evaluation) else _NO_WARNINGS]
    reviews = None
    if isinstance(evaluation, ScoredEvaluation):
        remarks.append(_held_out_remark(evaluation))
        reviews = _review_facts(evaluation)
    if isinstance(evaluation, DataEvaluation):
        remarks.append(wording.account_sentence(evaluation))
    return build_blocks(
        heading("How far to trust it"),
        note(_OF_VALIDATION_DATA if evaluation.settings.has_held_out else ""),
        *warnings,
        reviews,
        wording.join_sentences(*remarks),
        counted_paragraph(evaluation),
    )


def _warning_blocks(report: ReportData, for_print: bool) -> list[Text]:
    """The remedies are for the analyst at the terminal. The reader of a PDF can follow none of them."""
    warnings = shown_warnings(report.evaluation)
    has_further_metrics = SectionName.THRESHOLDS not in report.evaluation.settings.without_section
    if (for_print and has_further_metrics) or leads_with_queries(report.evaluation):
        warnings = [warning for warning in warnings if not is_of_a_further_metric(warning, report.evaluation)]
    blocks: list[Text] = []
    for headline in dict.fromkeys(warning.headline for warning in warnings):
        alike = [warning for warning in warnings if warning.headline == headline]
        if for_print:
            sentences = [wording.reworded(warning.text, _OPTION, _OPTIONS_IN_WORDS) for warning in alike]
        else:
            sentences = [*(warning.text for warning in alike), alike[0].remedy]
        blocks.append(Text(wording.join_sentences(*sentences), TextStyle.WARNING, headline))
    if report.audit_lapsed:
        text = LAPSED_AUDIT if for_print else f"{LAPSED_AUDIT} Draw a new sample."
        blocks.append(Text(text, TextStyle.WARNING, "The audit is out of date"))
    return blocks


def is_of_a_further_metric(warning: ResultWarning, evaluation: Evaluation) -> bool:
    """In print, it then stands with that metric and not on page one."""
    return warning.code == "silent-as-accurate" and all(spec.name != "accuracy" for spec in lead_specs(evaluation))


def _held_out_remark(evaluation: ScoredEvaluation) -> str:
    """The section on the held-out result says the rest."""
    if evaluation.held_out is not None and evaluation.settings.has_threshold_rule:
        chooser = "The rule" if evaluation.policy.parts.is_bare else "The rule that chose the threshold"
        return f"{chooser} did not see the held-out rows."
    return ""


def _review_facts(evaluation: ScoredEvaluation) -> Facts:
    return Facts({"Review": findings.after_review(evaluation), "Audit": findings.audit_result(evaluation)})
