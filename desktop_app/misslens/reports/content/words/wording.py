"""The words for figures and settings, shared by the window and the reports."""

import math
import re
from collections.abc import Mapping, Sequence

from misslens.core.formatting import (
    format_count,
    format_exact,
    format_percent,
    quoted,
)
from misslens.evaluation.comparison.names import file_names, file_of
from misslens.evaluation.comparison.stated_values import stated_thresholds
from misslens.evaluation.data.dataset import RowCounts
from misslens.evaluation.data.detection_limits import DetectionLimit
from misslens.evaluation.data.detector import Direction
from misslens.evaluation.evaluation import DataEvaluation, Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.thresholds.fewest_digits import with_fewest_digits
from misslens.evaluation.thresholds.rules import threshold_rule_in
from misslens.settings.settings import Settings
from misslens.settings.threshold_value import FLAG_NOTHING, Threshold

CELL_TITLES = {"tp": "Caught", "fp": "False alarms", "fn": "Missed", "tn": "Rightly ignored"}


PENDING = "…"
"""Stands for a figure while a job works it out."""

_PLAINER_COMPARISONS = {"≥ just above": ">", "≤ just below": "<", "> just below": "≥", "< just above": "≤"}
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202d\u202e\ud800-\udfff\ufffe\uffff]")
_DIRECTION_BRACKETS = re.compile("[\u202a-\u202c\u2066-\u2069]")
"""They come unseen with copied text. One that is left open turns the figures after it around."""
_REPLACEMENT_CHARACTER = "\ufffd"


def join_sentences(*sentences: str) -> str:
    """Leaves out the empty ones."""
    return " ".join(sentence for sentence in sentences if sentence)


def as_sentence(phrase: str) -> str:
    """With a capital and a full stop. Empty for an empty phrase."""
    return f"{phrase[0].upper()}{phrase[1:]}." if phrase else ""


def continued(sentence: str) -> str:
    """For when it carries on from other words."""
    return f"{sentence[0].lower()}{sentence[1:]}"


def rate_text(value: float | None) -> str:
    if value is None or math.isnan(value):
        return "undefined"
    return format_percent(value)


def threshold_text(threshold: Threshold, evaluation: DataEvaluation | None = None) -> str:
    """Typed back, it flags the same cases. It has the fewest digits that do, unless the analyst typed it.

    `evaluation` is of the detector that the threshold belongs to. Without it, every digit is written.
    """
    if evaluation is None:
        return _spelled(threshold, limits=())
    return _spelled(written_threshold(threshold, evaluation), evaluation.split.dataset.detectors[0].limits)


def written_threshold(threshold: Threshold, evaluation: DataEvaluation) -> Threshold:
    """The number in `threshold_text`."""
    is_typed = threshold in (evaluation.settings.threshold, evaluation.settings.current)
    return threshold if is_typed else evaluation.shortest(threshold)


def compared_threshold_text(point: OperatingPoint) -> str:
    """As `threshold_text`, for a detector that is set against the main one."""
    threshold = point.threshold
    if threshold not in (point.settings.threshold, *stated_thresholds(point.settings), point.settings.current):
        threshold = with_fewest_digits(threshold, point.split.direction, point.split.rankings)
    return _spelled(threshold, point.split.dataset.detectors[0].limits)


def _spelled(threshold: Threshold, limits: Sequence[DetectionLimit]) -> str:
    if threshold is FLAG_NOTHING:
        return "none"
    for limit in limits:
        if threshold == limit.nearest_value != limit.bound:
            return f"just {'above' if limit.is_upper else 'below'} {format_exact(limit.bound)}"
    return format_exact(threshold)


def flagger_name(evaluation: DataEvaluation) -> str:
    """What to call that which decides the flags. A cool-down or review bands alone leave it to the threshold."""
    return "policy" if evaluation.split.parts.changes_flags else "threshold"


def class_names(evaluation: Evaluation) -> tuple[str, str]:
    """The names of the positive and the negative class."""
    if not isinstance(evaluation, DataEvaluation):
        return "positive", "negative"
    if evaluation.settings.unit == "incidents":
        return "incident", "quiet"
    if evaluation.prepared.queries is not None:
        return "relevant", "not relevant"
    return evaluation.split.dataset.class_names


def score_name(settings: Settings) -> str:
    if settings.top:
        return f"rank{_in_other_file(settings)}"
    if settings.confidence_of:
        return f"{settings.score} for the positive class"
    return settings.score or "score"


def _in_other_file(settings: Settings) -> str:
    """Titles name the main file, which would pass for the search run that is judged."""
    path = file_of(settings.score, settings.compare_file)
    return "" if path is None else f" in {file_names(settings.compare_file)[path]}"


def flagging_sentence(evaluation: Evaluation) -> str:
    """Says which cases are flagged."""
    if not isinstance(evaluation, DataEvaluation):
        return "A typed confusion matrix"
    if not isinstance(evaluation, ScoredEvaluation):
        return "Labels only, with no score"
    if evaluation.threshold is FLAG_NOTHING:
        return "Only the rules flag" if evaluation.split.direction.flags_by_rule else "Flag nothing"
    threshold = threshold_text(evaluation.threshold, evaluation)
    if evaluation.settings.top:
        return f"Flag the first {threshold} documents of each query{_in_other_file(evaluation.settings)}"
    if flags_predicted_class(evaluation):
        return f"Flag when {predicted_class_phrase(evaluation.settings)}"
    if flags_by_decision(evaluation):
        return f"Flag when {score_name(evaluation.settings)} says so"
    comparison = threshold_comparison(evaluation.policy.detector.direction, threshold)
    return f"Flag when {score_name(evaluation.settings)} {comparison}"


def predicted_class_phrase(settings: Settings) -> str:
    classes = " or ".join(map(quoted, settings.positive)) or "the positive class"
    return f"{settings.predicted} is {classes}"


def threshold_comparison(direction: Direction, threshold: str) -> str:
    """Such as "≥ 0.3", for a threshold that is already text."""
    comparison = f"{direction.symbol} {threshold}"
    for wordy, plain in _PLAINER_COMPARISONS.items():
        comparison = comparison.replace(wordy, plain)
    return comparison


def proposal_name(evaluation: DataEvaluation) -> str:
    """What to call the proposal. Nothing speaks of policies until one has other parts."""
    return "threshold" if evaluation.policy.parts.is_bare else "policy"


def flags_predicted_class(evaluation: DataEvaluation) -> bool:
    """Whether the score is a predicted class, as 1 and 0, and the threshold lies between the two."""
    settings = evaluation.settings
    return settings.predicted is not None and settings.score == settings.predicted and 0 < evaluation.cutoff <= 1


def flags_by_decision(evaluation: DataEvaluation) -> bool:
    """Whether the score is a yes or a no, and is taken at its word. There is then no threshold to choose."""
    if flags_predicted_class(evaluation):
        return True
    if not isinstance(evaluation, ScoredEvaluation) or evaluation.retrieval is not None:
        return False
    return evaluation.split.row_sweep.holds_decisions and 0 < evaluation.cutoff <= 1


def threshold_rule_in_words(settings: Settings) -> str | None:
    """Describes the rule that chooses the threshold, if there is one."""
    rule = threshold_rule_in(settings)
    return None if rule is None else rule.description


def how_chosen(evaluation: DataEvaluation) -> str:
    """Completes the sentence "The threshold is …"."""
    settings = evaluation.settings
    rule = least_name(settings) if settings.choose == "cost" else threshold_rule_in_words(settings)
    if rule:
        return f"chosen by rule: {rule}"
    if isinstance(evaluation, ScoredEvaluation) and evaluation.fixed_for_run is not None:
        return f"the one that stood when the run {quoted(evaluation.fixed_for_run)} was added"
    if evaluation.threshold_is_chosen:
        return "set by the analyst"
    if flags_by_decision(evaluation):
        return "the model's own decision"
    return "a default, not chosen"


def unit_sentence(settings: Settings) -> str:
    """Says what counts as one case."""
    if settings.unit == "incidents":
        quiet_unit = f"{settings.quiet_window} window" if settings.quiet_window else "row"
        deadline = f", caught if flagged within {settings.deadline} of onset" if settings.deadline else ""
        return f"Each incident counts once{deadline}. Each {quiet_unit} outside incidents is a negative."
    if settings.weight:
        return f"Each row stands for as many cases as its {quoted(settings.weight)} says."
    return "Each row is one case."


def counted_by(settings: Settings) -> str:
    return "by incident" if settings.unit == "incidents" else "by row"


def account_sentence(evaluation: DataEvaluation) -> str:
    """Says what became of the rows that were read."""
    rows = evaluation.split.row_counts
    sentences = [f"{format_count(rows.read, 'row')} read: {_fates(rows)}."]
    if rows.evaluated == rows.read > 1:
        sentences = [f"{rows.read:,} rows read, and all evaluated."]
    if evaluation.prepared.held_out is not None:
        held_out = evaluation.prepared.held_out.row_counts
        fates = "" if held_out.evaluated == held_out.read else f": {_fates(held_out)}"
        sentences.append(f"Another {held_out.read:,} are held out{fates}.")
    return join_sentences(*sentences, _filtered_incidents_sentence(evaluation))


def _fates(rows: RowCounts) -> str:
    left_out = {"unlabelled": rows.unlabelled, "without a score": rows.unscored, "filtered out": rows.filtered}
    phrases = [f"{count:,} {reason}" for reason, count in left_out.items() if count]
    return ", ".join([f"{rows.evaluated:,} evaluated", *phrases])


def _filtered_incidents_sentence(evaluation: DataEvaluation) -> str:
    """A warm-up or another filter can take a whole incident, which then counts neither as caught nor as missed."""
    incidents = evaluation.split.incidents
    if incidents is None or not evaluation.split.row_counts.filtered:
        return ""
    left_out = len(incidents.spans) - len(incidents)
    held_out = evaluation.prepared.held_out
    if held_out is not None and held_out.incidents is not None and held_out.dataset is evaluation.split.dataset:
        left_out -= len(held_out.incidents)
    return f"{format_count(left_out, 'incident is', 'incidents are')} left out too." if left_out > 0 else ""


def filters_in_force(settings: Settings) -> list[str]:
    filters = list(settings.where)
    if settings.from_:
        filters.append(f"from {settings.from_}")
    if settings.until:
        filters.append(f"until {settings.until}")
    if settings.warm_up:
        of_each = f" for each {settings.entity}" if settings.entity else ""
        filters.append(f"after a warm-up of {settings.warm_up}{of_each}")
    if settings.mature_after:
        filters.append(f"at least {settings.mature_after} old")
    return filters


def group_name(value: str) -> str:
    return value or "(empty)"


def reworded(text: str, pattern: str, replacements: Mapping[str, str]) -> str:
    """Replaces those matches that have a replacement. What is in quotation marks is the user's, and stays."""
    return re.sub(f"“[^”]*”|{pattern}", lambda match: replacements.get(match[0], match[0]), text)


def printable(text: str) -> str:
    """The text without control characters, which terminals obey and Typst refuses, or any that reverse it."""
    plain = _DIRECTION_BRACKETS.sub("", text.replace("\r\n", "\n"))
    return _UNPRINTABLE.sub(_REPLACEMENT_CHARACTER, plain)


def least_name(settings: Settings) -> str:
    """What the cheapest threshold has."""
    return "least cost" if settings.costs_are_stated else "fewest errors"
