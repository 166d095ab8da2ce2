"""Loads what was planned. Settings that were made for a later run never keep an earlier one from opening."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from misslens.analysis.cache.reopening import load_from_cache
from misslens.analysis.class_study import settings_to_open
from misslens.analysis.earlier_names import in_todays_names
from misslens.analysis.plan import OpeningPlan, over_project
from misslens.analysis.run_fingerprints import overwriting_warnings
from misslens.core.errors import InputError
from misslens.core.formatting import quoted
from misslens.core.result_warning import ResultWarning
from misslens.project.store import Project
from misslens.reading.inputs import Inputs
from misslens.reading.loading import LoadedData, load_data


def load_planned(inputs: Inputs, plan: OpeningPlan, options: Mapping[str, Any]) -> tuple[LoadedData, Project | None]:
    """Also returns the project to go on with."""
    try:
        settings = settings_to_open(inputs, plan, options)
        cached = load_from_cache(inputs, settings) if plan.project else None
        return cached or load_data(inputs, settings), plan.project
    except InputError:
        project = plan.project
        if project is None or not project.can_stand_apart:
            raise
        reason = _why_unreadable(inputs, project)
        if reason:
            with suppress(InputError):
                apart = project.standing_apart(reason)
                return load_data(inputs, in_todays_names(inputs, over_project(apart, options))), apart
        raise


def _why_unreadable(inputs: Inputs, project: Project) -> str:
    """Empty if the project's settings suit the run, and so the fault lies with the caller's options."""
    try:
        load_data(inputs, in_todays_names(inputs, project.settings))
    except InputError as error:
        return error.cause
    return ""


def run_warnings(project: Project | None) -> tuple[ResultWarning, ...]:
    if project is None:
        return ()
    warnings = list(overwriting_warnings(project))
    if project.apart_because:
        text = (
            f"The run {quoted(project.run.name)} has the settings that it had before the next was added, "
            f"and shares no change of them. Today's do not suit it: {project.apart_because}"
        )
        warnings.append(ResultWarning("run-stands-apart", text))
    return tuple(warnings)
