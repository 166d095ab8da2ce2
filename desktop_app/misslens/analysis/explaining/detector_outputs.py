"""Which columns hold some detector's scores or decisions, going by their names and their values together."""

import re
from collections.abc import Mapping

from misslens.core.progress import report_progress
from misslens.core.text import name_words
from misslens.evaluation.slices.column_origins import SampledColumn, ScoreEvidence, restates
from misslens.reading.columns.role_names import ALARM_WORDS, PREDICTION_WORDS, PROBABILITY_WORDS, PROVENANCE_WORDS

_SURE_WORDS = rf"{PREDICTION_WORDS}|decision"
_SCORE_WORDS = rf"scores?|{PROBABILITY_WORDS}|p|risk|anomaly|rank|model|detector|classifier|forest|xgb\w*|lgbm?"
_DECISION_WORDS = rf"scores?|risk|verdict|action|guess|{ALARM_WORDS}"
_MEASURE_WORDS = (
    r"amount|price|value|total|balance|income|cost|age|days?|hours?|minutes?|seconds?|months?|years?|tenure|duration|"
    r"count|n|num|number|length|len|words|tokens|size|bytes|weight|height|distance|speed|velocity|temp|temperature|"
    r"pressure|rate|ratio|share|fraction|pct|percent|usage|utili[sz]ation|load"
)
"""What is measured or counted of a case, however closely a score follows it."""

_FOLLOWS_LOOSELY = 0.3
_FOLLOWS_CLOSELY = 0.5
_LARGEST_SCORE = 100
_FEWEST_POINTS = 10
_MOST_POINTS = 1000
_FEWEST_GRADES = 5

ANOTHER_SCORE = "it looks like a detector's score"
A_DECISION = "it looks like a detector's decision"


def find_detector_outputs(
    columns: Mapping[str, SampledColumn], evidence: ScoreEvidence, amounts: set[str | None]
) -> dict[str, str]:
    """For each column that is a detector's output, the reason to think so. `amounts` are known to be none."""
    reasons = {}
    suspects = {}
    for name, column in columns.items():
        report_progress()
        is_measure = name in amounts or _name_ends_with(name, _MEASURE_WORDS)
        if _is_named_output(name, column) and not is_measure:
            reasons[name] = _reason_for(name, column)
        elif restates(column, evidence.score):
            reasons[name] = "it restates the score"
        elif not is_measure and _behaves_like_output(name, column, evidence):
            suspects[name] = column

    features = [column for name, column in columns.items() if name not in reasons and name not in suspects]
    for name, column in suspects.items():
        report_progress()
        # A second detector among the others would hide an input, so each suspect is tried by itself.
        companies = [features, *([other] for other in suspects.values() if other is not column)]
        if not any(evidence.is_input(column, others) for others in companies):
            reasons[name] = _reason_for(name, column)

    scores = [name for name in reasons if reasons[name] == ANOTHER_SCORE]
    for name, column in columns.items():
        report_progress()
        if name not in reasons and any(restates(column, columns[score]) for score in scores):
            reasons[name] = _reason_for(name, column)
    return reasons


def _is_named_output(name: str, column: SampledColumn) -> bool:
    if _name_ends_with(name, PROVENANCE_WORDS):
        return False
    if _name_has(name, _SURE_WORDS):
        return True
    return _name_has(name, _SCORE_WORDS) and _is_graded(column) and column.lies_within(0, 1)


def _behaves_like_output(name: str, column: SampledColumn, evidence: ScoreEvidence) -> bool:
    """The less the name and the scale suggest a detector, the more closely the values must follow the score."""
    follows_loosely = evidence.association(column) >= _FOLLOWS_LOOSELY
    if not _is_graded(column):
        # "foreign_flag" names a trait, and "flag" or "flagged" a decision.
        is_trait = name_words(name)[1:][-1:] == ["flag"]
        return follows_loosely and _name_has(name, _DECISION_WORDS) and not is_trait
    if _name_has(name, _SCORE_WORDS):
        return follows_loosely
    if _name_has(name, _MEASURE_WORDS):
        return False
    if column.lies_within(0, 1) and (follows_loosely or evidence.peaks_with(column)):
        return True
    return _has_scale_of_score(column) and evidence.association_within_classes(column) >= _FOLLOWS_CLOSELY


def _has_scale_of_score(column: SampledColumn) -> bool:
    if column.group_count < _FEWEST_POINTS:
        return False
    are_points = column.lies_within(0, _MOST_POINTS) and all(map(float.is_integer, column.values[column.is_filled]))
    return are_points or column.lies_within(-_LARGEST_SCORE, _LARGEST_SCORE)


def _is_graded(column: SampledColumn) -> bool:
    return column.is_ordered and column.group_count >= _FEWEST_GRADES


def _reason_for(name: str, column: SampledColumn) -> str:
    is_predicted_class = _name_has(name, _SURE_WORDS) and column.has_few_groups
    return ANOTHER_SCORE if _is_graded(column) and not is_predicted_class else A_DECISION


def _name_has(name: str, pattern: str) -> bool:
    """A number may follow the word, as in score2."""
    return any(re.fullmatch(rf"({pattern})\d*", word) for word in name_words(name))


def _name_ends_with(name: str, pattern: str) -> bool:
    return any(re.fullmatch(pattern, word) for word in name_words(name)[-1:])
