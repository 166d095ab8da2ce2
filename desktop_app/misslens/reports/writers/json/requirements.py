"""Checks the requirements against the figures of the JSON, so that the two cannot disagree."""

from collections.abc import Callable, Mapping

from misslens.analysis.analysis import Analysis
from misslens.analysis.gate.absence import why_absent, why_vacuous
from misslens.analysis.gate.detector_names import with_detector_name
from misslens.analysis.gate.names import Place, places_of, read_requirement
from misslens.analysis.gate.regressions import find_regressions
from misslens.analysis.gate.results import CheckedRequirement, Gate
from misslens.analysis.gate.skipped_cases import why_incomplete
from misslens.core.errors import InputError
from misslens.evaluation.evaluation import Evaluation
from misslens.reports.writers.json.figure_lookup import Absent, FigureReader, Found, instant_figure
from misslens.reports.writers.json.null_reasons import WHY_UNDEFINED
from misslens.reports.writers.json.values import Json
from misslens.settings.requirement import Requirement

_AMBIGUOUS = "its dots can be read in two ways; put the name that holds one in double quotes"


def gate_of(analysis: Analysis, evaluation: Evaluation, whole_json: Callable[[], Json]) -> Gate:
    """`whole_json` is called only for a figure that needs it."""
    if not evaluation.settings.require:
        return Gate()
    reader = FigureReader(analysis, evaluation, whole_json)
    requirements = [check_requirement(text, evaluation, reader) for text in evaluation.settings.require]
    return Gate(tuple(requirements), find_regressions(analysis.loaded, evaluation, requirements))


def check_requirement(text: str, evaluation: Evaluation, reader: FigureReader) -> CheckedRequirement:
    try:
        requirement = read_requirement(text)
    except InputError as error:
        return CheckedRequirement(text, None, reason=error.cause)
    readings = {place: reader.read(place.keys) for place in _places(requirement, evaluation)}
    return _from_readings(requirement, evaluation, readings)


def check_at_once(text: str, evaluation: Evaluation) -> CheckedRequirement | None:
    """Visits no row. None if the figure needs `check_requirement`."""
    try:
        requirement = read_requirement(text)
    except InputError as error:
        return CheckedRequirement(text, None, reason=error.cause)
    readings = {}
    for place in _places(requirement, evaluation):
        reading = instant_figure(evaluation, place.keys)
        if reading is None:
            return None
        readings[place] = reading
    return _from_readings(requirement, evaluation, readings)


def _places(requirement: Requirement, evaluation: Evaluation) -> list[Place]:
    return [place._replace(keys=with_detector_name(place.keys, evaluation)) for place in places_of(requirement.figure)]


def _from_readings(
    requirement: Requirement, evaluation: Evaluation, readings: Mapping[Place, Found | Absent]
) -> CheckedRequirement:
    found = {place: reading for place, reading in readings.items() if isinstance(reading, Found)}
    if len(set(found.values())) > 1:
        return CheckedRequirement(requirement.text, requirement, reason=_AMBIGUOUS)
    if found:
        place, figure = found.popitem()
        reason = (
            _why_untrusted(evaluation, place) if figure.value is not None else figure.reason or _why_no_value(place)
        )
        return CheckedRequirement(requirement.text, requirement, None if reason else figure.value, reason, place)
    absences = {place: reading for place, reading in readings.items() if isinstance(reading, Absent)}
    furthest = max(absences, key=lambda place: absences[place].depth)
    reason = why_absent(evaluation, furthest, *absences[furthest])
    return CheckedRequirement(requirement.text, requirement, reason=reason)


def _why_untrusted(evaluation: Evaluation, place: Place) -> str | None:
    return why_vacuous(evaluation, place) or why_incomplete(evaluation, place.keys)


def _why_no_value(place: Place) -> str:
    return WHY_UNDEFINED.get(place.keys[-1], "it has no value for these cases")


def gate_sections(gate: Gate) -> Json:
    """The keys "requirements" and "regressions", or nothing when nothing is required."""
    if not gate.requirements:
        return {}
    return {
        "requirements": [
            {"requirement": checked.text, "value": checked.value, "met": checked.met, "reason": checked.reason}
            for checked in gate.requirements
        ],
        "regressions": [
            {"against": regression.against, "cases": regression.cases, "ids": regression.ids}
            for regression in gate.regressions
        ],
    }
