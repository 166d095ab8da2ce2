"""The changes of settings that add a compared detector, remove one, or say how one is read."""

from collections.abc import Collection, Sequence
from typing import Any

from misslens.evaluation.comparison.names import MAIN_FILE, column_in
from misslens.evaluation.comparison.stated_values import option_with_value, values_by_detector
from misslens.evaluation.data.detector import Detector
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.settings.per_detector import Entry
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
    options = _options_for(evaluation, compared_in(evaluation), has_new_file=True)
    options["compare_file"].append(path)
    return options


def options_to_remove(evaluation: ScoredEvaluation, name: str) -> Options:
    return _options_for(evaluation, [detector for detector in compared_in(evaluation) if detector.name != name])


def options_to_set(evaluation: ScoredEvaluation, name: str, setting: str, value: Any) -> Options:
    """Gives one detector its compare_direction, compare_confidence_of or compare_threshold. None takes it away."""
    return option_with_value(evaluation.settings, setting, compared_in(evaluation), name, value)


def options_to_reverse(evaluation: ScoredEvaluation, names: Collection[str]) -> Options:
    """Flags the other end of these detectors' scores. A threshold that was given for the old end is dropped."""
    detectors = compared_in(evaluation)
    directions = values_by_detector(evaluation.settings, "compare_direction", detectors)
    directions |= {one.name: "high" if one.lower_is_positive else "low" for one in detectors if one.name in names}
    thresholds = values_by_detector(evaluation.settings, "compare_threshold", detectors)
    return {
        "compare_direction": directions,
        "compare_threshold": {name: threshold for name, threshold in thresholds.items() if name not in names},
    }


def options_to_compare(evaluation: ScoredEvaluation, detectors: Sequence[Detector]) -> Options:
    """Exactly these, each read as it is now whatever becomes of the main detector."""
    options = _options_for(evaluation, detectors)
    options["compare_direction"] = [
        Entry(detector.name, "low" if detector.lower_is_positive else "high").text for detector in detectors
    ]
    options["compare_confidence_of"] = [
        Entry(detector.name, detector.confidence_of or "none").text for detector in detectors
    ]
    return options


def _options_for(evaluation: ScoredEvaluation, detectors: Sequence[Detector], *, has_new_file: bool = False) -> Options:
    """Every column and value is tied to its detector by name, so that none moves to another."""
    files = list(dict.fromkeys(detector.file for detector in detectors if detector.file))
    has_files = has_new_file or bool(files)
    options: Options = {"compare_file": files, "compare": [_entry(other, has_files=has_files) for other in detectors]}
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
