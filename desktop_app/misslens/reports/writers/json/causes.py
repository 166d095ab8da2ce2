"""The part of the JSON's review section that is about causes."""

from misslens.evaluation.labels.cause_rules import ERROR_CELLS
from misslens.evaluation.labels.causes import CaseCauses, ErrorsByCause
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.writers.json.values import Json, round_sum

ERROR_KEYS = {"fn": "misses", "fp": "false_alarms"}


def causes_json(evaluation: ScoredEvaluation, case_causes: CaseCauses) -> Json:
    section: Json = {}
    for cell in ERROR_CELLS:
        section |= errors_by_cause_json(evaluation.by_cause(cell))
    section["cause_conditions"] = [
        {
            "cause": rule.cause,
            "explains": ERROR_KEYS[rule.criterion.cell],
            "condition": rule.criterion.condition,
            "fault": case_causes.faults.get(rule),
        }
        for rule in case_causes.rules
    ]
    return section


def errors_by_cause_json(by_cause: ErrorsByCause) -> Json:
    errors = ERROR_KEYS[by_cause.cell]
    shares = {
        share.cause: {
            errors: round_sum(share.errors),
            "cost": round_sum(share.cost),
            "by_rule": round_sum(share.by_rule),
        }
        for share in by_cause.ranked(by_cost=True)
    }
    return {
        f"unexplained_{errors}": round_sum(by_cause.unexplained.errors),
        f"{errors}_by_cause": shares,
        f"{errors}_with_several_causes": round_sum(by_cause.with_several),
    }
