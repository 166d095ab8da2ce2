"""The current policy: a threshold, and the options by which it differs from a bare threshold on today's score."""

from typing import Any

from misslens.core.errors import InputError
from misslens.core.formatting import quoted
from misslens.settings import kinds
from misslens.settings.settings import SPECS, Settings

DETECTOR_SETTINGS = ("score", "confidence_of", "lower_is_positive", "strict")
PART_SETTINGS = ("also_flag", "never_flag", "auto_threshold", "review_capacity", "hold", "cooldown")
_NOT_INHERITED = (*PART_SETTINGS, "rule_off", "cost_review")


def current_settings(settings: Settings) -> Settings:
    """These settings, with the current policy's detector and parts in place of the proposed one's."""
    given = _options_in(settings.current_with)
    cleared = (*_NOT_INHERITED, *DETECTOR_SETTINGS) if "score" in given else _NOT_INHERITED
    try:
        current = settings.changed(**dict.fromkeys(cleared) | given)
        current.check()
    except InputError as error:
        raise InputError(f"In the current policy: {error.cause}", "Correct --current-with.") from None
    return current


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
        "--current-with takes score=COL, confidence-of=COL, lower-is-positive, strict, also-flag=CONDITION, "
        "never-flag=CONDITION, auto-threshold=X, review-capacity=N/day, hold=10m or cooldown=4h.",
    )
