"""Why this result has no such figure."""

from collections.abc import Collection

from misslens.analysis.gate.names import Keys, Place, likeliest
from misslens.core.formatting import quoted
from misslens.evaluation.evaluation import DataEvaluation, Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation

_MOST_NAMES_COMPARED = 2000
_NO_SECOND_DETECTOR = "no other detector is compared"
_NO_POLICY = "the policy has no such part"
_WHY_NO_SECTION = {
    "change": "no earlier run was read",
    "held_out": "there is no held-out data",
    "current": "no current policy is pinned",
    "detectors": _NO_SECOND_DETECTOR,
    "comparison": _NO_SECOND_DETECTOR,
    "runs": _NO_SECOND_DETECTOR,
    "incidents": "there are no incidents",
    "pages": "there are neither incidents nor a cool-down",
    "bands": "the policy has no review bands",
    "reviews": "the policy has no review bands",
    "review_load": "the policy has no review bands, or the rows no times",
    "warehouse": "no engine counted any rows",
    "rules": _NO_POLICY,
    "parts": _NO_POLICY,
    "score_alone": "the policy is a bare threshold",
    "blocked": "the rows have no amounts",
    "retrieval": "the data is no ranking by query",
    "classes": "the data has only two classes",
    "periods": "no period is chosen",
    "calibration": "the scores are not probabilities",
    "delong": "DeLong's interval needs two of each class, without clusters or sampling weights",
    "recall_promise": "no least recall is asked for",
    "precision_promise": "no least precision is asked for",
    "at_prevalence": "no other prevalence is stated",
    "what_if": "no what-if is typed in",
    "review": "there is no project to hold reviews",
    "agreement": "no case has several raters",
    "label_delays": "too few labels say when they arrived",
    "audit": "no audit is drawn",
}
_AMONG_SHARED_CASES = (("change", "newly_missed"), ("change", "newly_caught"), ("change", "dropped"))
_CELL_OF_CAUSES = {"misses_by_cause": "fn", "false_alarms_by_cause": "fp"}
_WHAT_IS_NAMED = {
    "slices": "column",
    "detectors": "detector",
    "runs": "run",
    "periods": "period",
    "by_class": "class",
    "matrix": "class",
    "by_query": "query",
    "rules": "rule",
    "parts": "part",
    "causes": "cause",
}


def why_absent(evaluation: Evaluation, place: Place, depth: int, present: Collection[str]) -> str:
    """The key at this depth is not among those that are present there."""
    key = place.keys[depth]
    if depth in place.named_by_data:
        return _why_no_name(place.keys[: depth + 1], present)
    if not isinstance(evaluation, DataEvaluation):
        return _WHY_NO_SECTION[key] if key == "at_prevalence" else "a typed matrix has no such figure"
    if not isinstance(evaluation, ScoredEvaluation) and key != "agreement":
        return "the data has no scores"
    if _awaits_lock(evaluation, place.keys[: depth + 1]):
        return "the held-out result is hidden until the policy is locked"
    return _WHY_NO_SECTION.get(key, f"this result has no {quoted('.'.join(place.keys[: depth + 1]))}")


def is_spent_cause(evaluation: Evaluation, keys: Keys) -> bool:
    """Whether the keys end in a cause that is at work in this run. The JSON leaves it out once it has no errors."""
    cell = _CELL_OF_CAUSES.get(keys[-2]) if len(keys) > 1 else None
    if cell is None or not isinstance(evaluation, DataEvaluation) or evaluation.reviewed is None:
        return False
    case_causes = evaluation.reviewed.case_causes
    rules = [rule for rule in case_causes.rules if (rule.cause, rule.criterion.cell) == (keys[-1], cell)]
    if rules:
        return not any(rule in case_causes.faults for rule in rules)
    return keys[-1] in dict(evaluation.reviewed.causes)


def why_vacuous(evaluation: Evaluation, place: Place) -> str | None:
    """A count among no cases is 0, which would let every build pass whose ids happen not to match."""
    if place.keys not in _AMONG_SHARED_CASES or not isinstance(evaluation, ScoredEvaluation):
        return None
    if evaluation.change is None or evaluation.change.shared_cases:
        return None
    return "no case is in both runs" if evaluation.change.earlier.has_every_row else "some rows were only counted"


def _awaits_lock(evaluation: Evaluation, keys: Keys) -> bool:
    if not isinstance(evaluation, ScoredEvaluation):
        return False
    if keys == ("held_out",):
        return evaluation.prepared.held_out is not None
    return keys == ("held_out", "current") and evaluation.current_awaits_lock


def _why_no_name(keys: Keys, present: Collection[str]) -> str:
    *_, parent, name = keys
    if keys[:-2] in (("slices",), ("change", "slices")):
        reason = f"no case has {quoted(name)} in {quoted(parent)}"
    elif parent in _CELL_OF_CAUSES:
        reason = f"neither a review nor a working condition gives such errors the cause {quoted(name)}"
    elif keys[:-1] == ("change", "slices"):
        reason = f"the runs are not both sliced by {quoted(name)}"
    else:
        reason = f"there is no {_WHAT_IS_NAMED.get(parent, 'entry')} {quoted(name)}"
    similar = likeliest(name, present) if len(present) <= _MOST_NAMES_COMPARED else None
    return reason if similar is None else f"{reason}; the nearest is {quoted(similar)}"
