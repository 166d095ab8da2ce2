"""Any policy in words: as one short line, and as plain sentences in the order in which its parts apply.

Given an evaluation, a threshold on its detector has the fewest digits that flag the same cases. Without one, and on
any other detector, every digit is written.
"""

import numpy as np

from misslens.core.formatting import format_amount, format_count, format_exact
from misslens.core.text import shortened
from misslens.core.times import DAY, HOUR, MINUTE, SECOND
from misslens.evaluation.data.detector import Detector
from misslens.evaluation.evaluation import DataEvaluation
from misslens.evaluation.thresholds.policy import Policy
from misslens.reports.content.words.wording import (
    join_sentences,
    predicted_class_phrase,
    threshold_comparison,
    threshold_text,
)
from misslens.settings.policy_parts import RuleKind
from misslens.settings.threshold_value import FLAG_NOTHING, Threshold

_MICROSECONDS_IN = {"day": DAY, "hour": HOUR, "minute": MINUTE}
_LONGEST_PARAGRAPH = 600
_LONGEST_CUT_SENTENCE = 120
_SENTENCES_AT_EACH_END = 4
"""Enough for every part that is not a rule."""


def policy_line(policy: Policy, evaluation: DataEvaluation | None = None) -> str:
    """Such as "score ≥ 0.08, 2 rules, cool-down 4 hours". It counts the rules, which may be long."""
    parts = policy.parts
    phrases = []
    if policy.threshold is not FLAG_NOTHING:
        phrases.append(threshold_phrase(policy.detector, policy.threshold, evaluation))
    elif parts.conditions(RuleKind.ALSO_FLAG):
        phrases.append("no threshold")
    else:
        phrases.append("flag nothing")
    if parts.rules:
        phrases.append(format_count(len(parts.rules), "rule"))
    if parts.hold:
        phrases.append(f"hold {duration_text(parts.hold)}")
    if parts.auto_threshold is FLAG_NOTHING:
        phrases.append("all reviewed")
    elif parts.auto_threshold is not None:
        phrases.append(f"automatic {_comparison(policy.detector, parts.auto_threshold, evaluation)}")
    if parts.review_capacity is not None:
        phrases.append(f"{format_count(parts.review_capacity, 'review')} a day")
    if parts.cooldown:
        phrases.append(f"cool-down {duration_text(parts.cooldown)}")
    return ", ".join(phrases)


def policy_sentences(policy: Policy, evaluation: DataEvaluation | None = None) -> list[str]:
    """One for the threshold, and one for each other part."""
    return [
        *_flag_sentences(policy, evaluation),
        *_hold_sentences(policy, evaluation),
        *_review_sentences(policy, evaluation),
        *_cooldown_sentences(policy, evaluation),
    ]


def policy_paragraph(policy: Policy, evaluation: DataEvaluation | None = None) -> str:
    return join_sentences(*policy_sentences(policy, evaluation))


def abridged_paragraph(policy: Policy, evaluation: DataEvaluation | None = None) -> str:
    """For page one. Long rules are cut and many are counted, so that the parts after them still show."""
    sentences = policy_sentences(policy, evaluation)
    if sum(map(len, sentences)) <= _LONGEST_PARAGRAPH:
        return join_sentences(*sentences)
    cut = [shortened(sentence, _LONGEST_CUT_SENTENCE) for sentence in sentences]
    left_out = len(cut) - 2 * _SENTENCES_AT_EACH_END
    if left_out > 1:
        cut[_SENTENCES_AT_EACH_END:-_SENTENCES_AT_EACH_END] = [f"({left_out:,} more rules.)"]
    return join_sentences(*cut)


def policy_text(policy: Policy, evaluation: DataEvaluation | None = None) -> str:
    """To paste into a message or a ticket: the sentences, numbered if there are several."""
    sentences = policy_sentences(policy, evaluation)
    if len(sentences) == 1:
        return sentences[0]
    return "\n".join(f"{number}. {sentence}" for number, sentence in enumerate(sentences, start=1))


def threshold_phrase(detector: Detector, threshold: Threshold, evaluation: DataEvaluation | None = None) -> str:
    """What a case must meet, such as "score ≥ 0.08"."""
    if _is_predicted_class(detector, threshold, evaluation):
        assert evaluation is not None
        return predicted_class_phrase(evaluation.settings)
    return f"{_score_phrase(detector)} {_comparison(detector, threshold, evaluation)}"


def duration_text(microseconds: int) -> str:
    """Exactly, in the largest unit that divides it: "4 hours", "90 minutes", "1.5 seconds"."""
    count, unit = _in_largest_unit(microseconds)
    if unit == "second" and count != 1:
        return f"{format_exact(count)} seconds"
    return format_count(count, unit)


def duration_as_typed(microseconds: int) -> str:
    """As an option takes it, such as 4h or 90s."""
    count, unit = _in_largest_unit(microseconds)
    return f"{np.format_float_positional(count, trim='-')}{unit[0]}"


def _in_largest_unit(microseconds: int) -> tuple[float, str]:
    for unit, length in _MICROSECONDS_IN.items():
        if microseconds and microseconds % length == 0:
            return microseconds // length, unit
    return microseconds / SECOND, "second"


def _is_predicted_class(detector: Detector, threshold: Threshold, evaluation: DataEvaluation | None) -> bool:
    """Whether the score is a predicted class, as 1 and 0, and the threshold lies between the two."""
    if evaluation is None or detector.score is None or detector.score != evaluation.settings.predicted:
        return False
    return 0 < detector.direction.cutoff(threshold, evaluation.split.row_sweep.dtype) <= 1


def _score_phrase(detector: Detector) -> str:
    if detector.by_rank:
        return "rank"
    name = detector.score or detector.name or "score"
    if detector.file and detector.name:
        name = detector.name
    return f"{name} for the positive class" if detector.confidence_of else name


def _comparison(detector: Detector, threshold: Threshold, evaluation: DataEvaluation | None) -> str:
    if evaluation is not None and evaluation.split.detector != detector:
        evaluation = None
    return threshold_comparison(detector.direction, threshold_text(threshold, evaluation))


def _flag_sentences(policy: Policy, evaluation: DataEvaluation | None) -> list[str]:
    sentences = []
    if policy.threshold is not FLAG_NOTHING:
        sentences.append(f"Flag when {threshold_phrase(policy.detector, policy.threshold, evaluation)}.")
    for condition in policy.parts.conditions(RuleKind.ALSO_FLAG):
        sentences.append(f"{'Also flag' if sentences else 'Flag'} when {condition}.")
    if not sentences:
        sentences.append("Flag nothing.")
    sentences += [f"Never flag when {condition}." for condition in policy.parts.conditions(RuleKind.NEVER_FLAG)]
    return sentences


def _hold_sentences(policy: Policy, evaluation: DataEvaluation | None) -> list[str]:
    if not policy.parts.hold:
        return []
    length = duration_text(policy.parts.hold)
    return [f"Flag only once that has held for {length} without a break{_for_the_same_entity(evaluation)}."]


def _review_sentences(policy: Policy, evaluation: DataEvaluation | None) -> list[str]:
    parts = policy.parts
    sentences = []
    if parts.auto_threshold is FLAG_NOTHING:
        sentences.append("Review every alert.")
    elif parts.auto_threshold is not None:
        automatic = threshold_phrase(policy.detector, parts.auto_threshold, evaluation)
        sentences.append(f"Act on an alert without review when {automatic}, and review the others.")
    if parts.review_capacity is not None:
        order = "lowest score first" if policy.detector.direction.lower else "highest score first"
        if parts.conditions(RuleKind.ALSO_FLAG):
            order = f"those of a rule and then the {order}"
        limit = format_amount(parts.review_capacity)
        sentences.append(f"Review at most {limit} a day, {order}; the rest are not flagged.")
    return sentences


def _cooldown_sentences(policy: Policy, evaluation: DataEvaluation | None) -> list[str]:
    if not policy.parts.cooldown:
        return []
    length = duration_text(policy.parts.cooldown)
    return [f"After a page, do not page again{_for_the_same_entity(evaluation)} for {length}."]


def _for_the_same_entity(evaluation: DataEvaluation | None) -> str:
    if evaluation is None or not evaluation.settings.entity:
        return ""
    return f" for the same {evaluation.settings.entity}"
