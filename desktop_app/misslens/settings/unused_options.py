"""Warnings about options that do nothing because their companion is absent."""

from misslens.core.result_warning import ResultWarning
from misslens.settings.settings import SPECS, Settings


def unused_options(settings: Settings) -> dict[str, str]:
    """The options that each such setting lacks. Guessed roles, such as the time, must already be filled in."""
    stated = settings.stated()
    lacking = {}
    for name in stated:
        unmet = [need for need in SPECS[name].needs if not need.is_refused and not need.is_met(stated)]
        if unmet:
            lacking[name] = unmet[0].options
    return lacking


def unused_option_warnings(settings: Settings) -> list[ResultWarning]:
    return [
        ResultWarning("option-unused", f"{SPECS[name].option} has no effect without {lacking}.")
        for name, lacking in unused_options(settings).items()
    ]
