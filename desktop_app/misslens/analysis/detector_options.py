"""The changes of settings that add a compared detector, remove one, or say how one is read."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from misslens.evaluation.comparison.names import (
    MAIN_FILE,
    column_in,
    file_name_of,
    file_names,
    file_of,
    files_of_policies,
    split_column_in,
)
from misslens.evaluation.comparison.stated_values import option_with_value, values_by_detector
from misslens.evaluation.data.detector import Detector
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.settings.per_detector import Entry
from misslens.settings.settings import Settings
from misslens.settings.topics.comparison import PER_DETECTOR_SETTINGS

Options = dict[str, Any]


def compared_in(evaluation: ScoredEvaluation) -> list[Detector]:
    return [scores.detector for scores in evaluation.split.dataset.compared]


def options_to_add_column(evaluation: ScoredEvaluation, column: str) -> Options:
    """A column of the main file."""
    options = _options_for(evaluation, compared_in(evaluation))
    options["compare"].append(column_in(column, MAIN_FILE) if options["compare_file"] else column)
    return options


def options_to_add_file(evaluation: ScoredEvaluation, path: str) -> Options:
    """Its score column is found, or asked for."""
    return _options_for(evaluation, compared_in(evaluation), also_file=path)


def options_to_remove(evaluation: ScoredEvaluation, name: str) -> Options:
    return _options_for(evaluation, [detector for detector in compared_in(evaluation) if detector.name != name])


def options_to_end_comparison(evaluation: ScoredEvaluation) -> Options:
    """A file that holds the main detector's scores, or the current one's, stays."""
    return _options_for(evaluation, []) | {"compare_at": None}


def forgetting_former_detectors(before: Settings, after: Settings, given: Collection[str]) -> Settings:
    """`after`, without the columns and values that it only inherits, and that name a detector which has gone."""
    if not before.compares_detectors or not after.compares_detectors:
        return after
    gone_files = set(file_names(before.compare_file).values()) - set(file_names(after.compare_file).values())
    gone_names = _names_of_sources(before) - _names_of_sources(after)
    if file_of(after.score, after.compare_file):
        # A file's detector that has become the main one is no longer compared.
        gone_names.add(after.score or "")

    def has_gone(name: str) -> bool:
        return any(split_column_in(name, file_name) for file_name in gone_files)

    changes: Options = {}
    if "compare" not in given:
        changes["compare"] = tuple(text for text in after.compare if not has_gone(text))
    for setting in set(PER_DETECTOR_SETTINGS).difference(given):
        entries = map(Entry.read, getattr(after, setting))
        changes[setting] = tuple(one.text for one in entries if one.name not in gone_names and not has_gone(one.name))
    return replace(after, **changes)


def as_column(detector: Detector) -> Detector:
    """A compared detector, as the settings of the main one name it."""
    if detector.file is None:
        return detector
    confidence_of = None
    if detector.confidence_of is not None:
        confidence_of = column_in(detector.confidence_of, file_name_of(detector))
    return replace(detector, score=detector.name, file=None, confidence_of=confidence_of)


def as_compared(main: Detector, settings: Settings) -> Detector:
    """The reverse of `as_column`."""
    path = file_of(main.score, settings.compare_file)
    if path is None:
        return main
    file_name = file_names(settings.compare_file)[path]
    confidence_of = split_column_in(main.confidence_of or "", file_name)
    return replace(main, score=split_column_in(main.score or "", file_name), file=path, confidence_of=confidence_of)


def options_to_set(evaluation: ScoredEvaluation, name: str, setting: str, value: Any) -> Options:
    """Gives one detector its compare_direction, compare_confidence_of or compare_threshold. None takes it away."""
    return option_with_value(evaluation.settings, setting, compared_in(evaluation), name, value)


def options_to_reverse(evaluation: ScoredEvaluation, names: Collection[str]) -> Options:
    """Flags the other end of these detectors' scores. A threshold that was given for the old end is dropped."""
    detectors = compared_in(evaluation)
    directions = values_by_detector(evaluation.settings, "compare_direction", detectors)
    for detector in detectors:
        if detector.name in names:
            directions[detector.name] = "high" if detector.lower_is_positive else "low"
    thresholds = values_by_detector(evaluation.settings, "compare_threshold", detectors)
    return {
        "compare_direction": directions,
        "compare_threshold": {name: threshold for name, threshold in thresholds.items() if name not in names},
    }


def options_to_compare(
    evaluation: ScoredEvaluation, detectors: Sequence[Detector], main_file: str | None = None
) -> Options:
    """Exactly these, each read as it is now whatever becomes of the main detector. That may come from `main_file`."""
    options = _options_for(evaluation, detectors, also_file=main_file)
    options["compare_direction"] = [
        Entry(detector.name, "low" if detector.lower_is_positive else "high").text for detector in detectors
    ]
    options["compare_confidence_of"] = [
        Entry(detector.name, detector.confidence_of or "none").text for detector in detectors
    ]
    return options


def options_to_swap(evaluation: ScoredEvaluation, name: str) -> Options:
    """What is compared once this detector is the main one: the former takes its place. Empty if it is not compared."""
    detectors = compared_in(evaluation)
    chosen = next((detector for detector in detectors if detector.name == name), None)
    if chosen is None:
        return {}
    former = as_compared(evaluation.split.detector, evaluation.settings)
    others = [detector for detector in detectors if detector is not chosen]
    return options_to_compare(evaluation, [former, *others], main_file=chosen.file)


def _options_for(
    evaluation: ScoredEvaluation, detectors: Sequence[Detector], *, also_file: str | None = None
) -> Options:
    """Every column and value is tied to its detector by name, so that none moves to another."""
    in_use = {*(detector.file for detector in detectors), *files_of_policies(evaluation.settings), also_file}
    files = [path for path in evaluation.settings.compare_file if path in in_use]
    if also_file is not None and also_file not in files:
        files.append(also_file)
    options: Options = {"compare_file": files, "compare": [_entry(other, has_files=bool(files)) for other in detectors]}
    kept_names = [detector.name for detector in detectors]
    for setting in PER_DETECTOR_SETTINGS:
        values = values_by_detector(evaluation.settings, setting, compared_in(evaluation))
        options[setting] = [Entry(name, value).text for name, value in values.items() if name in kept_names]
    return options


def _entry(detector: Detector, *, has_files: bool) -> str:
    if detector.file is not None:
        return detector.name
    column = detector.score or ""
    return column_in(column, MAIN_FILE) if has_files else column


def _names_of_sources(settings: Settings) -> set[str]:
    """What a value may call the compared detectors, as far as that is known without their files."""
    columns = {split_column_in(text, MAIN_FILE) or text for text in settings.compare}
    files = file_names(settings.compare_file).values()
    return {*columns, *files, *(name.partition(".")[0] for name in files)}
