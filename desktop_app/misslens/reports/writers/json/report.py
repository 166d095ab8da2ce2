"""The evaluation as strict JSON. Released keys never change their meaning."""

from dataclasses import asdict

from misslens import __version__
from misslens.analysis.analysis import Analysis
from misslens.analysis.gate.results import Gate
from misslens.core.result_warning import ResultWarning
from misslens.evaluation.change.outcome_differences import OutcomeDifferences
from misslens.evaluation.evaluation import DataEvaluation, Evaluation
from misslens.evaluation.labels.audit import Audit
from misslens.evaluation.labels.reviewed_cases import ReviewedCases
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.splits.locks import Locks
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.thresholds.calibration import Calibration
from misslens.evaluation.thresholds.guarantee import Guarantee
from misslens.evaluation.thresholds.outcome import Outcome
from misslens.evaluation.warnings.result_warnings import result_warnings
from misslens.reports.content.outcomes.label_sets import outcomes_by_rater, outcomes_by_reviewer
from misslens.reports.content.words.wording import threshold_rule_in_words
from misslens.reports.writers.json.causes import causes_json
from misslens.reports.writers.json.change import change_section
from misslens.reports.writers.json.classes import classes_section
from misslens.reports.writers.json.clusters import clusters_section
from misslens.reports.writers.json.counted_rows import warehouse_section
from misslens.reports.writers.json.deciders import decider_sections
from misslens.reports.writers.json.detectors import detector_sections
from misslens.reports.writers.json.gains import cross_validation_section
from misslens.reports.writers.json.groups import group_sections
from misslens.reports.writers.json.maturity import maturity_section
from misslens.reports.writers.json.money import blocked_section
from misslens.reports.writers.json.outcome_differences import held_out_change_json
from misslens.reports.writers.json.outcomes import (
    cheapest_json,
    cost_interval_json,
    cost_json,
    counts_json,
    delay_trade_json,
    incident_outcomes_json,
    incidents_section,
    metrics_json,
    outcome_json,
)
from misslens.reports.writers.json.pages import alert_rules_section, pages_section
from misslens.reports.writers.json.parts import part_sections
from misslens.reports.writers.json.policy import current_json, current_outcome_json, hand_over_json, policy_json
from misslens.reports.writers.json.requirements import gate_of, gate_sections
from misslens.reports.writers.json.review_bands import bands_section, review_load_section
from misslens.reports.writers.json.suggested_rules import suggestion_sections
from misslens.reports.writers.json.values import Json, round_sum, strict


def as_json(analysis: Analysis, evaluation: Evaluation, gate: Gate | None = None) -> Json:
    """Groups with equal counts share their parts, so treat the result as read-only. `gate` spares checking it again."""
    report: Json = {"version": __version__}
    if isinstance(evaluation, DataEvaluation):
        audit_lapsed = analysis.review_index is not None and analysis.review_index.audit_lapsed
        report |= _data_sections(evaluation, audit_lapsed=audit_lapsed)
    else:
        report |= outcome_json(evaluation.outcome)
    report |= change_section(analysis, evaluation)
    if "cost" in report:
        report["cost"]["stated"] = evaluation.cost_model.stated
    if evaluation.projection is not None:
        report["at_prevalence"] = asdict(evaluation.projection)
    if analysis.loaded is not None and analysis.loaded.opened.guessed:
        report["guessed"] = analysis.loaded.opened.guessed
    report |= gate_sections(gate or gate_of(analysis, evaluation, lambda: report))
    report["warnings"] = [_warning_json(warning) for warning in result_warnings(evaluation)]
    strict_report: Json = strict(report)
    return strict_report


def _warning_json(warning: ResultWarning) -> Json:
    return {"code": warning.code, "text": warning.text, "headline": warning.headline, "remedy": warning.remedy}


def _data_sections(evaluation: DataEvaluation, *, audit_lapsed: bool) -> Json:
    sections: Json = {"rows": asdict(evaluation.split.row_counts), **clusters_section(evaluation.split)}
    sections |= warehouse_section(evaluation)
    sections |= maturity_section(evaluation)
    corrections = evaluation.prepared.corrections
    if corrections is not None:
        left_out = corrections.left_out
        sections["corrected_labels"] = {"corrected": len(corrections) - left_out, "rows_left_out": left_out}
    by_rater: Json = {}
    if isinstance(evaluation, ScoredEvaluation):
        sections |= _validation_sections(evaluation)
        sections |= part_sections(evaluation)
        sections |= suggestion_sections(evaluation)
        sections |= _other_outcome_sections(evaluation)
        sections |= decider_sections(evaluation)
        sections |= group_sections(evaluation)
        sections |= classes_section(evaluation)
        sections |= _review_sections(evaluation, audit_lapsed=audit_lapsed)
        by_rater = _by_labels_json(outcomes_by_rater(evaluation))
    if evaluation.prepared.agreement is not None:
        sections["agreement"] = asdict(evaluation.prepared.agreement) | {"by_labels": by_rater}
    return sections


def _validation_sections(evaluation: ScoredEvaluation) -> Json:
    """The plain figures are by row, whatever the unit in force."""
    validation = evaluation.validation
    prepared = evaluation.prepared
    sections: Json = {
        "threshold": evaluation.threshold,
        "threshold_chosen": evaluation.threshold_is_chosen,
        "rule": threshold_rule_in_words(evaluation.settings),
        "unit": evaluation.settings.unit,
        **outcome_json(validation.by_row, cheapest_json(evaluation.threshold_analysis, "rows")),
        **incidents_section(validation, cheapest_json(evaluation.threshold_analysis, "incidents")),
        **bands_section(validation),
        **review_load_section(evaluation.review_load),
        **pages_section(evaluation, validation),
        **blocked_section(evaluation, validation),
        **alert_rules_section(evaluation),
    }
    if validation.detection is not None and prepared.delay_trade is not None:
        sections["incidents"]["outcomes"] = incident_outcomes_json(evaluation, validation.detection)
        sections["incidents"]["delay_trade"] = delay_trade_json(prepared.delay_trade)
    if prepared.calibration is not None:
        sections["calibration"] = _calibration_json(prepared.calibration)
    sections["policy"] = policy_json(evaluation.policy) | hand_over_json(evaluation)
    return sections


def _calibration_json(calibration: Calibration) -> Json:
    bins = [
        {"score": score, "cases": round_sum(cases), "positives": round_sum(positives), "low": low, "high": high}
        for score, cases, positives, low, high in zip(
            calibration.predicted, calibration.cases, calibration.positives, *calibration.interval, strict=True
        )
    ]
    return {"brier": calibration.brier, "bins": bins}


def _other_outcome_sections(evaluation: ScoredEvaluation) -> Json:
    """What the validation result is set beside: other data, other thresholds and another detector."""
    sections: Json = {}
    if evaluation.held_out is not None:
        sections["held_out"] = _held_out_json(evaluation.held_out, evaluation.locks)
        differences = OutcomeDifferences(evaluation.outcome, evaluation.held_out.outcome)
        sections["held_out"]["change"] = held_out_change_json(differences)
        sections["held_out"] |= pages_section(evaluation, evaluation.held_out)
        sections["held_out"] |= blocked_section(evaluation, evaluation.held_out)
    on_held_out = evaluation.held_out_against_current
    if on_held_out is not None and on_held_out.is_pinned:
        sections["held_out"]["current"] = current_outcome_json(evaluation, on_held_out)
    if evaluation.against_current is not None and evaluation.against_current.is_pinned:
        sections["current"] = current_json(evaluation, evaluation.against_current)
    sections |= cross_validation_section(evaluation)
    if evaluation.what_if is not None:
        sections["what_if"] = outcome_json(evaluation.what_if)
    if evaluation.guarantee is not None:
        sections[f"{evaluation.guarantee.metric}_promise"] = _guarantee_json(evaluation.guarantee, evaluation)
    return sections | detector_sections(evaluation)


def _held_out_json(held_out: OperatingPoint, locks: Locks | None) -> Json:
    section = {
        "rows": asdict(held_out.split.row_counts),
        **outcome_json(held_out.by_row),
        **incidents_section(held_out),
        **bands_section(held_out),
    }
    if locks is not None:
        section["thresholds_tried"] = len(locks.tried)
        section["unlocks"] = locks.unlocks
    return section


def _guarantee_json(guarantee: Guarantee, evaluation: ScoredEvaluation) -> Json:
    section: Json = {guarantee.metric: guarantee.floor, "supported": guarantee.holds_at(evaluation.cutoff)}
    if guarantee.positives_needed is not None:
        section["positives_needed"] = guarantee.positives_needed
    section["threshold"] = None if guarantee.cutoff is None else evaluation.sweep.threshold(guarantee.cutoff)
    return section


def _review_sections(evaluation: ScoredEvaluation, *, audit_lapsed: bool) -> Json:
    if evaluation.reviewed is None:
        return {}
    sections = {"review": _review_json(evaluation.reviewed, evaluation) | {"audit_lapsed": audit_lapsed}}
    if evaluation.audit is not None:
        sections["audit"] = _audit_json(evaluation.audit)
    return sections


def _review_json(reviewed: ReviewedCases, evaluation: ScoredEvaluation) -> Json:
    corrected = evaluation.after_review or evaluation.outcome
    return {
        "reviewed": len(reviewed.reviews),
        "causes": dict(reviewed.causes),
        "counts": counts_json(corrected.counts),
        "metrics": metrics_json(corrected.metrics),
        "cost": cost_json(corrected.cost) | cost_interval_json(corrected.cost),
        **causes_json(evaluation, reviewed.case_causes),
        "corrected": int(reviewed.corrections.sum()),
        "disputed": reviewed.disputed,
        "unmatched": reviewed.unmatched,
        "unmatched_reasons": [
            {"reason": reason, "reviews": count} for reason, count in reviewed.misfits.unmatched.most_common()
        ],
        "doubtful": reviewed.misfits.doubtful.total(),
        "agreement": None if reviewed.agreement is None else asdict(reviewed.agreement),
        "by_labels": _by_labels_json(outcomes_by_reviewer(evaluation)),
    }


def _audit_json(audit: Audit) -> Json:
    return {
        "threshold": audit.threshold,
        "seed": audit.seed,
        "bands": [asdict(band) for band in audit.bands],
        "hidden_misses": audit.hidden,
        "recall": audit.recall,
        "cost": None if audit.cost is None else [round_sum(bound) for bound in audit.cost],
    }


def _by_labels_json(outcomes: dict[str, Outcome]) -> Json:
    return {
        name: {"counts": counts_json(outcome.counts), "metrics": metrics_json(outcome.metrics)}
        for name, outcome in outcomes.items()
    }
