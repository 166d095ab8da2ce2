"""The report's first page: what is proposed, what it misses, what it costs and how far to trust it."""

from misslens.core.formatting import format_amount, format_count
from misslens.core.text import shortened_in_middle
from misslens.evaluation.evaluation import DataEvaluation, Evaluation
from misslens.evaluation.metrics.selection import shown_metrics
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.thresholds.outcome import Outcome
from misslens.evaluation.warnings.result_warnings import shown_warnings
from misslens.reports.content import cost_wording, findings, wording
from misslens.reports.content.change.section import change_verdict_blocks
from misslens.reports.content.counted_rows import counted_paragraph
from misslens.reports.content.detectors.section import detector_lead
from misslens.reports.content.document import Block, Facts, Matrix, Text, TextStyle, build_blocks, heading, note
from misslens.reports.content.metric_tables import metrics_table
from misslens.reports.content.policy.blocked_money import blocked_fact
from misslens.reports.content.policy.headline import leading_verdict
from misslens.reports.content.policy.paging import pages_fact
from misslens.reports.content.policy.section import has_policy_section
from misslens.reports.content.policy.verdict import is_unchanged
from misslens.reports.content.policy.words import abridged_paragraph, policy_line
from misslens.reports.content.report_data import ReportData
from misslens.reports.content.summary_facts import MAX_NAME_LENGTH, validation_facts
from misslens.settings.settings import Settings
from misslens.settings.threshold_value import FLAG_NOTHING

LAPSED_AUDIT = (
    "An audit of unflagged cases was drawn, but the score, the policy or those cases have changed since, "
    "so it gives no figures."
)
# In characters.
_LONGEST_LEAD = 70
_NO_WARNINGS = "No check raised a warning; the intervals show what chance alone leaves open."


def summary_blocks(report: ReportData) -> list[Block]:
    evaluation = report.evaluation
    warnings = _warning_blocks(report)
    if isinstance(evaluation, ScoredEvaluation):
        body = _scored_summary(evaluation, warnings)
    elif isinstance(evaluation, DataEvaluation):
        body = build_blocks(findings.agreement(evaluation.prepared.agreement), heading("Warnings"), *warnings)
    else:
        body = _typed_summary(evaluation, warnings)
    conclusion = Text(evaluation.settings.conclusion or "", TextStyle.QUOTE)
    return build_blocks(*_lead(evaluation), *body, heading("Conclusion"), conclusion)


def _lead(evaluation: Evaluation) -> list[Text]:
    if isinstance(evaluation, ScoredEvaluation) and not evaluation.policy.parts.is_bare:
        return _policy_lead(evaluation)
    score_name = wording.score_name(evaluation.settings)
    sentence = wording.flagging_sentence(evaluation).replace(
        score_name, shortened_in_middle(score_name, MAX_NAME_LENGTH)
    )
    return [Text(sentence, TextStyle.LEAD)]


def _policy_lead(evaluation: ScoredEvaluation) -> list[Text]:
    """A policy that is too long for a headline gets a short one. The section on the policy never cuts it."""
    sentences = abridged_paragraph(evaluation.policy, evaluation)
    if len(sentences) <= _LONGEST_LEAD:
        return [Text(sentences, TextStyle.LEAD)]
    line = shortened_in_middle(policy_line(evaluation.policy, evaluation), 2 * _LONGEST_LEAD)
    return [Text(f"Flag by a policy: {line}", TextStyle.LEAD), Text(sentences)]


def _effect_blocks(evaluation: ScoredEvaluation) -> list[Block]:
    """What the proposal changes."""
    verdict = leading_verdict(evaluation)
    if verdict is None or is_unchanged(evaluation):
        return []
    current = evaluation.current
    reference = ""
    if current is not None and has_policy_section(evaluation):
        reference = f"The current policy is {policy_line(current.policy, evaluation)}."
    elif current is not None and current.threshold is FLAG_NOTHING:
        reference = "The current threshold flags nothing."
    elif current is not None:
        reference = f"The current threshold is {wording.threshold_text(current.threshold, evaluation)}."
    detail = wording.join_sentences(verdict.detail, verdict.caveat, reference)
    return build_blocks(Text(verdict.sentence, TextStyle.VERDICT), detail)


def _warning_blocks(report: ReportData) -> list[Text]:
    blocks: list[Text] = []
    for warning in shown_warnings(report.evaluation):
        is_remedy_given = any(block.headline == warning.headline for block in blocks)
        text = wording.join_sentences(warning.text, "" if is_remedy_given else warning.remedy)
        blocks.append(Text(text, TextStyle.WARNING, warning.headline))
    if report.audit_lapsed:
        blocks.append(Text(f"{LAPSED_AUDIT} Draw a new sample.", TextStyle.WARNING, "The audit is out of date"))
    return blocks


def _typed_summary(evaluation: Evaluation, warnings: list[Text]) -> list[Block]:
    return build_blocks(
        note("The counts were typed in, not measured from data."),
        *_result_blocks(evaluation, evaluation.outcome, subject="It"),
        Facts({"Costs": _costs_fact(evaluation), "Baseline": findings.baseline(evaluation)}),
        *_trust_blocks(warnings),
    )


def _scored_summary(evaluation: ScoredEvaluation, warnings: list[Text]) -> list[Block]:
    """It leads with the held-out result when there is one."""
    held_out = evaluation.held_out
    headline_facts: dict[str, str | None] = {
        "Costs": _costs_fact(evaluation),
        "Good money blocked": blocked_fact(evaluation, held_out or evaluation.validation),
        "Incidents": findings.detection(held_out or evaluation.validation),
        "Pages": pages_fact(evaluation, held_out or evaluation.validation),
    }
    effect = change_verdict_blocks(evaluation) + _effect_blocks(evaluation)
    detectors = detector_lead(evaluation)
    it = "the main detector" if detectors else "it"
    if held_out is None:
        scope = "In all" if evaluation.cross_validation is None else "As tuned,"
        result = _result_blocks(evaluation, evaluation.outcome, subject=f"{scope} {it}" if effect else it.capitalize())
        facts: list[Block] = [Facts(headline_facts | validation_facts(evaluation))]
    else:
        result = _result_blocks(evaluation, held_out.outcome, subject=f"On the held-out data {it}")
        facts = [Facts(headline_facts), heading("On the validation data"), Facts(validation_facts(evaluation))]
    return build_blocks(
        _setup_note(evaluation),
        *effect,
        *detectors,
        *result,
        *facts,
        *_trust_blocks(warnings, _held_out_remark(evaluation), wording.account_sentence(evaluation)),
        counted_paragraph(evaluation),
    )


def _held_out_remark(evaluation: ScoredEvaluation) -> str:
    """The section on the held-out result says the rest."""
    if evaluation.held_out is not None and evaluation.settings.has_threshold_rule:
        chooser = "The rule" if evaluation.policy.parts.is_bare else "The rule that chose the threshold"
        return f"{chooser} did not see the held-out rows."
    return ""


def _costs_fact(evaluation: Evaluation) -> str:
    sentence = cost_wording.cost_sentence(evaluation)
    return sentence if evaluation.settings.costs_are_stated else f"Not stated. {sentence} Use --cost-fn and --cost-fp."


def _setup_note(evaluation: ScoredEvaluation) -> Text:
    sentences = [f"The threshold is {wording.how_chosen(evaluation)}.", wording.unit_sentence(evaluation.settings)]
    filters = wording.filters_in_force(evaluation.settings)
    if filters:
        sentences.append(f"Rows kept: {'; '.join(filters)}.")
    return note(wording.join_sentences(*sentences))


def _result_blocks(evaluation: Evaluation, outcome: Outcome, *, subject: str) -> list[Block]:
    """The outcome in words, and then its matrix and metrics. The first sentence begins with `subject`."""
    settings = evaluation.settings
    paragraph = wording.join_sentences(_counts_sentence(outcome, settings, subject), _cost_split(outcome, settings))
    metrics = metrics_table(outcome, shown_metrics(settings))
    return [Text(paragraph), Matrix(outcome.counts, wording.class_names(evaluation), metrics)]


def _counts_sentence(outcome: Outcome, settings: Settings, subject: str) -> str:
    counts = outcome.counts
    noun = _noun_for_a_positive(settings)
    false_alarms = format_count(counts.fp, "false alarm")
    if not counts.positives:
        return f"{subject} has no {noun}s to catch, and raises {false_alarms}."
    return (
        f"{subject} catches {format_amount(counts.tp)} of {format_count(counts.positives, noun)}, "
        f"misses {format_amount(counts.fn)}, and raises {false_alarms}."
    )


def _noun_for_a_positive(settings: Settings) -> str:
    if settings.unit == "incidents":
        return "incident"
    if settings.query:
        return "relevant document"
    return "positive"


def _cost_split(outcome: Outcome, settings: Settings) -> str:
    cost = outcome.cost
    if cost is None or not (outcome.counts.errors or cost.reviews) or not settings.costs_are_stated:
        return ""
    total = cost_wording.with_interval(outcome, settings, beside=(cost.misses, cost.false_alarms, cost.reviews))
    subject = "These errors" if cost.reviews is None else "The errors and reviews"
    return f"{subject} cost {total}: {cost_wording.cost_parts_phrase(cost)}."


def _trust_blocks(warnings: list[Text], *remarks: str) -> list[Block]:
    reassurance = "" if warnings else _NO_WARNINGS
    return build_blocks(heading("How far to trust it"), *warnings, wording.join_sentences(reassurance, *remarks))
