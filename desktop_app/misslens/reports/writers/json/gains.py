"""What a proposal gains in the JSON, with its intervals, and its cross-validation."""

from misslens.evaluation.backtest.cross_validation import CrossValidation
from misslens.evaluation.backtest.evidence import Assessment, judge_saving, size_of
from misslens.evaluation.backtest.gains import Gains
from misslens.evaluation.metrics.interval_arithmetic import times
from misslens.evaluation.metrics.spec import Metric
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.thresholds.outcome import Outcome
from misslens.reports.writers.json.outcomes import caveat_json, outcome_json
from misslens.reports.writers.json.values import Json, round_sum


def gains_json(evaluation: ScoredEvaluation, gains: Gains, proposed: Outcome, unit: str) -> Json:
    """Until costs are stated, the saving is one of errors, and has no finding."""
    assessment = Assessment(None)
    if evaluation.settings.costs_are_stated:
        assessment = judge_saving(gains.saving, size_of(proposed, unit))
    saving = rounded_figure_json(gains.saving)
    saving["finding"] = None if assessment.finding is None else assessment.finding.value
    saving["more_cases_needed"] = assessment.more_cases
    difference = {"tp": rounded_figure_json(gains.caught), "fp": rounded_figure_json(times(gains.spared, -1))}
    return {"saving": saving, "difference": difference}


def rounded_figure_json(figure: Metric) -> Json:
    numbers = {"value": figure.value, "low": figure.low, "high": figure.high}
    section: Json = {key: None if number is None else round_sum(number) for key, number in numbers.items()}
    return section | caveat_json(figure)


def cross_validation_section(evaluation: ScoredEvaluation) -> Json:
    """As everywhere, the plain figures are by row, whatever the unit in force."""
    validation = evaluation.cross_validation
    if validation is None:
        return {}
    section = {"folds": len(validation.thresholds), "folds_out_of_reach": validation.out_of_reach}
    section |= _unit_json(evaluation, validation, "rows")
    if "incidents" not in validation.outcomes:
        return {"cross_validated": section}
    return {"cross_validated": {**section, "incidents": _unit_json(evaluation, validation, "incidents")}}


def _unit_json(evaluation: ScoredEvaluation, validation: CrossValidation, unit: str) -> Json:
    outcome = validation.outcomes[unit]
    if evaluation.current is None:
        return outcome_json(outcome)
    return outcome_json(outcome) | gains_json(evaluation, validation.gains[unit], outcome, unit)
