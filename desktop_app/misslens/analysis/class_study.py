"""Studying one of several classes against the rest."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from misslens.analysis.earlier_names import in_todays_names
from misslens.analysis.plan import OpeningPlan, with_options
from misslens.core.errors import InputError
from misslens.core.formatting import quoted
from misslens.reading.columns.class_probabilities import probability_columns_for
from misslens.reading.inputs import Inputs
from misslens.reading.loading import LoadedData, load_data
from misslens.settings.current_policy import SCALE_SETTINGS, names_its_detector
from misslens.settings.per_detector import is_one_for_all
from misslens.settings.settings import Settings
from misslens.settings.topics.comparison import PER_DETECTOR_SETTINGS


def settings_to_open(inputs: Inputs, plan: OpeningPlan, options: Mapping[str, Any]) -> Settings:
    """The plan's. If the options make another of a project's classes positive, its score comes along."""
    stored = plan.project.settings if plan.project else plan.settings
    positives = plan.settings.positive
    has_several_classes = stored.rest_negative or len(stored.negative) > 1
    if not has_several_classes or len(positives) != 1 or positives == stored.positive or options.get("score"):
        return in_todays_names(inputs, plan.settings)
    # What keeps the project from opening is for the loading to report.
    with suppress(InputError):
        loaded = load_data(inputs, in_todays_names(inputs, stored))
        name = loaded.labelling.class_named(positives[0])
        if name and _is_a_probability(loaded, loaded.settings.score):
            studying = loaded.settings.changed(**options_to_study(loaded, loaded.settings, name))
            return with_options(studying, options)
    return in_todays_names(inputs, plan.settings)


def options_to_study(loaded: LoadedData, settings: Settings, class_name: str) -> dict[str, Any]:
    """The changes that make this class positive and all others negative, with a score that is about it."""
    options: dict[str, Any] = {"positive": (class_name,), "negative": None, "rest_negative": True}
    score = _score_for(loaded, settings, class_name)
    if score != settings.score:
        # A threshold, and today's pinned one, were chosen for the other class's score.
        options |= {"score": score, "confidence_of": None, "current": None, **dict.fromkeys(SCALE_SETTINGS)}
        options["predicted"] = settings.predicted or settings.confidence_of
        if not _is_a_probability(loaded, settings.score) or score == settings.predicted:
            options["lower_is_positive"] = None
    elif names_its_detector(settings):
        options["current"] = None
    return options | _other_detectors_for(loaded, settings, class_name)


def _score_for(loaded: LoadedData, settings: Settings, class_name: str) -> str | None:
    """Its probability; or else a confidence, which follows the positive class; or else the predicted class."""
    classes = loaded.dataset.classes
    assert classes is not None, "only data with several classes has one to study"
    if class_name in classes.probability_columns:
        return classes.probability_columns[class_name]
    if settings.confidence_of:
        return settings.score
    if classes.column is None:
        raise InputError(f"No column holds the probability of {quoted(class_name)}, so it is never predicted.")
    return classes.column


def _is_a_probability(loaded: LoadedData, column: str | None) -> bool:
    classes = loaded.dataset.classes
    return classes is not None and column in classes.probability_columns.values()


def _other_detectors_for(loaded: LoadedData, settings: Settings, class_name: str) -> dict[str, Any]:
    """Each one's own probability of the class. One that has none drops out, since it was about another class."""
    if not settings.compares_detectors:
        return {}
    names = []
    for detector in loaded.detectors[1:]:
        columns = None if detector.file else probability_columns_for(loaded.table, loaded.class_names, detector.score)
        if columns is not None and columns.class_of(detector.score) and columns.column_of(class_name):
            names.append(columns.column_of(class_name))
    options: dict[str, Any] = {"compare": names, "compare_file": None}
    # A value that is tied to a name or a place was meant for another column.
    return options | {name: None for name in PER_DETECTOR_SETTINGS if not is_one_for_all(getattr(settings, name))}
