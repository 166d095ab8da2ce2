"""Checks the requirements against the figures of the JSON, so that the two cannot disagree."""

from collections.abc import Callable
from functools import partial

from misslens.analysis.analysis import Analysis
from misslens.analysis.gate.absence import why_absent, why_vacuous
from misslens.analysis.gate.detector_names import with_detector_name
from misslens.analysis.gate.names import Keys, Place, places_of, read_requirement
from misslens.analysis.gate.regressions import find_regressions
from misslens.analysis.gate.results import CheckedRequirement, Gate
from misslens.core.errors import InputError
from misslens.evaluation.evaluation import Evaluation
from misslens.reports.writers.json.figure_lookup import Absent, FigureReader, Found, instant_figure
from misslens.reports.writers.json.null_reasons import WHY_UNDEFINED
from misslens.reports.writers.json.values import Json

_AMBIGUOUS = "its dots can be read in two ways; put the name that holds one in double quotes"


def gate_of(analysis: Analysis, evaluation: Evaluation, whole_json: Callable[[], Json]) -> Gate:
    """`whole_json` is called only for a figure that needs it."""
    if not evaluation.settings.require:
        return Gate()
    reader = FigureReader(analysis, evaluation, whole_json)
    requirements = [check_requirement(text, evaluation, reader) for text in evaluation.settings.require]
    return Gate(tuple(requirements), find_regressions(analysis.loaded, evaluation, requirements))


def check_requirement(text: str, evaluation: Evaluation, reader: FigureReader) -> CheckedRequirement:
    checked = _check(text, evaluation, reader.read)
    assert checked is not None, "a reader can read any figure"
    return checked


def check_at_once(text: str, evaluation: Evaluation) -> CheckedRequirement | None:
    """Visits no row. None if the figure needs `check_requirement`."""
    return _check(text, evaluation, partial(instant_figure, evaluation))


def _check(
    text: str, evaluation: Evaluation, read: Callable[[Keys], Found | Absent | None]
) -> CheckedRequirement | None:
    try:
        requirement = read_requirement(text)
    except InputError as error:
        return CheckedRequirement(text, None, reason=error.cause)
    figures: dict[Place, Found] = {}
    absences: dict[Place, Absent] = {}
    for written in places_of(requirement.figure):
        place = written._replace(keys=with_detector_name(written.keys, evaluation))
        reading = read(place.keys)
        if reading is None:
            return None
        if isinstance(reading, Found):
            figures[place] = reading
        else:
            absences[place] = reading

    if len(set(figures.values())) > 1:
        return CheckedRequirement(text, requirement, reason=_AMBIGUOUS)
    if not figures:
        furthest = max(absences, key=lambda place: absences[place].depth)
        return CheckedRequirement(text, requirement, reason=why_absent(evaluation, furthest, *absences[furthest]))
    place, figure = figures.popitem()
    reason = _why_no_value(evaluation, place, figure)
    return CheckedRequirement(text, requirement, None if reason else figure.value, reason, place)


def _why_no_value(evaluation: Evaluation, place: Place, figure: Found) -> str | None:
    if figure.value is not None:
        return why_vacuous(evaluation, place)
    return figure.reason or WHY_UNDEFINED.get(place.keys[-1], "it has no value for these cases")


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
