"""Policies in the JSON, and what the proposed one changes."""

from misslens.analysis.backtest.cause_changes import current_misses_by_cause
from misslens.core.arrays import int_if_whole
from misslens.core.times import SECOND
from misslens.evaluation.backtest.policy_change import PolicyChange, count_changed_cases
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.thresholds.outcome import Outcome
from misslens.evaluation.thresholds.policy import Policy
from misslens.reports.content.policy.words import policy_sentences
from misslens.reports.writers.json.causes import errors_by_cause_json
from misslens.reports.writers.json.gains import gains_json
from misslens.reports.writers.json.money import blocked_section
from misslens.reports.writers.json.outcomes import incidents_section, outcome_json
from misslens.reports.writers.json.pages import pages_section
from misslens.reports.writers.json.review_bands import bands_section
from misslens.reports.writers.json.values import Json, round_sum
from misslens.settings.policy_parts import PolicyParts, RuleKind


def policy_json(policy: Policy) -> Json:
    detector = policy.detector
    return {
        "detector": {
            "score": detector.score,
            "confidence_of": detector.confidence_of,
            "lower_is_positive": detector.lower_is_positive,
            "strict": detector.strict,
            "by_rank": detector.by_rank,
        },
        "threshold": policy.threshold,
        "parts": _parts_json(policy.parts),
    }


def hand_over_json(evaluation: ScoredEvaluation) -> Json:
    return {"words": policy_sentences(evaluation.policy, evaluation), "sql": evaluation.policy_sql}


def _parts_json(parts: PolicyParts) -> Json:
    """Only those that it has. An automatic threshold of null has every alert reviewed."""
    section: Json = {kind.value: parts.conditions(kind) for kind in RuleKind if parts.conditions(kind)}
    if parts.hold:
        section["hold_s"] = int_if_whole(parts.hold / SECOND)
    if parts.auto_threshold is not None:
        section["auto_threshold"] = parts.auto_threshold
    if parts.review_capacity is not None:
        section["reviews_per_day"] = int_if_whole(parts.review_capacity)
    if parts.cooldown:
        section["cooldown_s"] = int_if_whole(parts.cooldown / SECOND)
    return section


def current_json(evaluation: ScoredEvaluation, change: PolicyChange) -> Json:
    """On the validation data."""
    section = {
        "threshold": change.current.threshold,
        **current_outcome_json(evaluation, change),
        "policy": policy_json(change.current.policy),
    }
    by_cause = current_misses_by_cause(evaluation)
    return section if by_cause is None else section | errors_by_cause_json(by_cause)


def current_outcome_json(evaluation: ScoredEvaluation, change: PolicyChange) -> Json:
    """On either split. As everywhere, the plain figures are by row, whatever the unit in force."""
    current = change.current
    proposed = change.proposed
    section = {**outcome_json(current.by_row), **incidents_section(current), **pages_section(evaluation, current)}
    incidents = evaluation.page_change(change)
    if incidents is not None:
        section["pages"] |= {"incidents_lost": incidents.lost, "incidents_later": incidents.later}
    section |= bands_section(current)
    section |= blocked_section(evaluation, current)
    section |= _change_json(evaluation, change, "rows", proposed.by_row)
    if current.by_incident is not None and proposed.by_incident is not None:
        section["incidents"] |= _change_json(evaluation, change, "incidents", proposed.by_incident)
    return section


def _change_json(evaluation: ScoredEvaluation, change: PolicyChange, unit: str, proposed: Outcome) -> Json:
    gains = evaluation.gains_of(change, unit) or change.count_gains(unit)
    changed = count_changed_cases(change, unit)
    return {
        **gains_json(evaluation, gains, proposed, unit),
        "changed": {name: round_sum(count) for name, count in changed._asdict().items()},
    }
