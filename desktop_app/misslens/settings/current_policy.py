"""The current policy: a threshold, and the options by which it differs from a bare threshold on today's score."""

from collections.abc import Mapping
from typing import Any

from misslens.core.errors import InputError
from misslens.core.formatting import format_exact, quoted
from misslens.core.text import name_key
from misslens.settings import kinds
from misslens.settings.policy_parts import PolicyParts, RuleKind, all_rules
from misslens.settings.settings import SPECS, Settings
from misslens.settings.threshold_value import FLAG_NOTHING, Threshold

DETECTOR_SETTINGS = ("score", "confidence_of", "plain_score", "lower_is_positive", "strict")
SCALE_SETTINGS = ("threshold", "auto_threshold")
"""The proposed policy's numbers, which mean nothing on another score or in the other direction."""
PART_SETTINGS = ("also_flag", "never_flag", "auto_threshold", "review_capacity", "hold", "cooldown")
TIMED_PARTS = ("review_capacity", "hold", "cooldown")
_NOT_INHERITED = (*PART_SETTINGS, "rule_off", "cost_review")


def current_settings(settings: Settings) -> Settings:
    """These settings, with the current policy's detector and parts in place of the proposed one's."""
    given = _options_in(settings.current_with)
    if given and settings.is_ranking:
        raise InputError("For a ranking of each query, the current policy is a threshold.", "Leave out --current-with.")
    cleared = (*_NOT_INHERITED, *DETECTOR_SETTINGS) if "score" in given else _NOT_INHERITED
    try:
        current = settings.changed(**dict.fromkeys(cleared) | given)
        current.check()
    except InputError as error:
        raise InputError(f"In the current policy: {error.cause}", "Correct --current-with.") from None
    return current


def options_to_pin(settings: Settings, threshold: Threshold) -> dict[str, Any]:
    """Makes the proposed policy, at this threshold, the current one."""
    parts = PolicyParts.from_settings(settings)
    entries = [_entry(rule.kind.value, rule.condition) for rule in parts.rules]
    if parts.auto_threshold is not None:
        entries.append(_entry("auto_threshold", parts.auto_threshold))
    for name in TIMED_PARTS:
        if getattr(settings, name):
            entries.append(_entry(name, getattr(settings, name)))
    return {"current": threshold, "current_with": entries}


def options_to_go_back(settings: Settings) -> dict[str, Any]:
    """Makes the current policy the proposed one again. The rules that it lacks are switched off, and not lost."""
    current = current_settings(settings)
    options = {name: getattr(current, name) for name in (*DETECTOR_SETTINGS, *PART_SETTINGS)}
    kept_conditions = {rule.condition for rule in all_rules(current)}
    other_rules = [rule for rule in all_rules(settings) if rule.condition not in kept_conditions]
    for kind in RuleKind:
        options[kind.value] += tuple(rule.condition for rule in other_rules if rule.kind is kind)
    options["rule_off"] = [rule.condition for rule in other_rules]
    if current.auto_threshold is None:
        # A price alone would have every alert reviewed.
        options["cost_review"] = None
    return options | {"threshold": settings.current}


def names_its_detector(settings: Settings) -> bool:
    """Whether the current policy stays on its score, whichever the proposed one takes."""
    return "score" in _options_in(settings.current_with)


def has_current_part(settings: Settings, name: str) -> bool:
    """Whether the current policy states this one of `PART_SETTINGS`."""
    return name in _options_in(settings.current_with)


def with_detector_named(settings: Settings) -> Settings:
    """The same policies, written so that the current one outlasts a change of the proposed one's detector."""
    if settings.current is None or not settings.score or settings.is_ranking or names_its_detector(settings):
        return settings
    current = current_settings(settings)
    entries = [_entry(name, getattr(current, name)) for name in DETECTOR_SETTINGS if getattr(current, name)]
    return settings.changed(current_with=(*entries, *settings.current_with))


def keeping_current_detector(before: Settings, after: Settings, given: Mapping[str, Any]) -> Settings:
    """`after`, with the current policy on the detector that it had before, unless `given` states that policy anew."""
    if after.current is None or given.keys() & {"current", "current_with"}:
        return after
    if has_same_scale(before, after) and before.strict == after.strict:
        return after
    return after.changed(current_with=with_detector_named(before).current_with)


def has_same_scale(before: Settings, after: Settings) -> bool:
    """Whether a threshold means the same under both."""
    return has_same_column(before, after) and before.lower_is_positive == after.lower_is_positive


def has_same_column(before: Settings, after: Settings) -> bool:
    """Whether both take the same scores, in whichever direction."""
    names = ("score", "confidence_of")
    return all(name_key(getattr(before, name) or "") == name_key(getattr(after, name) or "") for name in names)


def _entry(name: str, value: Any) -> str:
    option = name.replace("_", "-")
    if value is True:
        return option
    if value is FLAG_NOTHING:
        return f"{option}={FLAG_NOTHING.value}"
    return f"{option}={format_exact(value) if isinstance(value, float) else value}"


def _options_in(entries: tuple[str, ...]) -> dict[str, Any]:
    """Each entry is an option without its dashes, as in hold=10m or lower-is-positive."""
    options: dict[str, Any] = {}
    for entry in entries:
        option, equals_sign, value = entry.partition("=")
        name = option.strip().removeprefix("--").replace("-", "_")
        if name not in (*DETECTOR_SETTINGS, *PART_SETTINGS):
            raise _unknown_entry(entry)
        kind = SPECS[name].kind
        is_flag = kind is kinds.FLAG
        is_complete = not equals_sign if is_flag else bool(value)
        if not is_complete:
            raise _unknown_entry(entry)
        if kind.is_repeatable:
            options.setdefault(name, []).append(value)
        else:
            options[name] = True if is_flag else value
    return options


def _unknown_entry(entry: str) -> InputError:
    return InputError(
        f"{quoted(entry)} is no part of a policy.",
        "--current-with takes score=COL, confidence-of=COL, plain-score, lower-is-positive, strict, "
        "also-flag=CONDITION, never-flag=CONDITION, auto-threshold=X, review-capacity=N/day, hold=10m or cooldown=4h.",
    )
