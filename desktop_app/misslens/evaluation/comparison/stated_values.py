"""Which compared detector each stated direction, confidence and threshold belongs to."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from misslens.core.errors import Question
from misslens.core.formatting import format_count, quoted, quoted_list
from misslens.evaluation.comparison.names import detectors_called
from misslens.evaluation.data.detector import Detector
from misslens.settings.parsers import parse_threshold
from misslens.settings.per_detector import Entry
from misslens.settings.settings import Settings
from misslens.settings.spec import option_name
from misslens.settings.threshold_value import Threshold


def values_by_detector(settings: Settings, setting: str, detectors: Sequence[Detector]) -> dict[str, str]:
    """By name, for those of the compared detectors that have one. A named value wins over a bare one."""
    if not detectors:
        return {}
    read = partial(_read_column_entry, detectors) if setting == "compare_confidence_of" else Entry.read
    entries = [read(text) for text in getattr(settings, setting)]
    bare = [entry.value for entry in entries if not entry.name]
    if len(detectors) == 1:
        # As with any option that is given twice, the last one counts.
        bare = bare[-1:]
    if len(bare) == 1:
        bare *= len(detectors)
    if bare and len(bare) != len(detectors):
        raise _count_question(setting, len(bare), detectors)
    values = {detector.name: value for detector, value in zip(detectors, bare, strict=False)}
    for entry in entries:
        if entry.name:
            values[_detector_of(entry, setting, entries, detectors).name] = entry.value
    return values


def option_with_value(
    settings: Settings, setting: str, detectors: Sequence[Detector], name: str, value: Any
) -> dict[str, Any]:
    """The change that gives one detector this value, or with None takes its value away. The others keep theirs."""
    if len(detectors) == 1:
        return {setting: value}
    values = values_by_detector(settings, setting, detectors) | {name: value}
    return {setting: [Entry(name, str(value)).text for name, value in values.items() if value is not None]}


def stated_thresholds(settings: Settings) -> list[Threshold]:
    """Whichever detectors they are for."""
    return [parse_threshold(Entry.read(text).value) for text in settings.compare_threshold]


def _read_column_entry(detectors: Sequence[Detector], text: str) -> Entry:
    """A column's name can hold an equals sign itself, so NAME is only what some detector is called."""
    for place, character in enumerate(text):
        if character == "=" and detectors_called(text[:place].strip(), detectors):
            return Entry(text[:place].strip(), text[place + 1 :].strip())
    return Entry("", text)


def _detector_of(entry: Entry, setting: str, entries: Sequence[Entry], detectors: Sequence[Detector]) -> Detector:
    called = detectors_called(entry.name, detectors)
    if len(called) == 1:
        return called[0]
    names = quoted_list([detector.name for detector in called or detectors])
    if called:
        cause = f"In {option_name(setting)}, {quoted(entry.name)} could be {names}."
    else:
        cause = f"{option_name(setting)} names {quoted(entry.name)}, which is not among the compared: {names}."
    others = [other.text for other in entries if other != entry]
    raise Question(cause, "Name one of them, as in NAME=VALUE.", [("Do without it", {setting: others})])


def _count_question(setting: str, count: int, detectors: Sequence[Detector]) -> Question:
    names = quoted_list([detector.name for detector in detectors])
    return Question(
        f"{option_name(setting)} has {format_count(count, 'value')} for {len(detectors)} compared detectors: {names}.",
        "Give one for all, one for each in that order, or NAME=VALUE.",
        [("Do without them", {setting: None})],
    )
