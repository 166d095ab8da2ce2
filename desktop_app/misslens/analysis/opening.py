"""Opening data for the window, where it always has a project and may first need the import step."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from misslens.analysis.analysis import Analysis
from misslens.analysis.cache.reopening import has_cases
from misslens.analysis.choices.plain_files import read_if_plain
from misslens.analysis.choices.proposals import RecallMapping
from misslens.analysis.class_study import settings_to_open
from misslens.analysis.first_look import load_first_look
from misslens.analysis.own_project import save_own_project
from misslens.analysis.plan import OpeningPlan, carried_thresholds, plan_opening
from misslens.analysis.run_loading import load_planned
from misslens.core.errors import InputError, Question
from misslens.core.row_work import visits_rows
from misslens.project.atomic import atomic_write
from misslens.project.places import user_folder
from misslens.project.runs import Location
from misslens.project.store import Project
from misslens.reading.inputs import Inputs
from misslens.reading.loading import LoadedData
from misslens.reading.sources import DataSource
from misslens.settings.settings import Settings

_DIGEST_DIGITS_IN_NAME = 8


@dataclass(frozen=True, eq=False)
class PendingImport:
    """Data that needs the import step. Whoever abandons it must close its inputs."""

    inputs: Inputs
    settings: Settings
    project: Project | None


@dataclass(frozen=True, eq=False)
class FirstLook:
    """The first numbers of a large file, and what `open_rest` needs to read the rest."""

    analysis: Analysis
    inputs: Inputs
    plan: OpeningPlan
    options: Mapping[str, Any]


@visits_rows
def open_for_window(
    source: DataSource,
    options: Mapping[str, Any],
    *,
    defaults: Mapping[str, Any],
    moved_to: Location,
    recall_mapping: RecallMapping = lambda _columns: {},
) -> Analysis | FirstLook | PendingImport:
    """Stops at the import step if new data is not plain, or what is known about the data does not work."""
    plan = plan_opening(source, options, use_own_project=True, defaults=defaults, moved_to=moved_to)
    if plan.source is None:
        return Analysis(plan.settings, project=plan.project)
    inputs = Inputs(plan.source)
    stale_thresholds = carried_thresholds(plan.project, plan.settings, options)
    plan = replace(plan, settings=plan.settings.changed(**dict.fromkeys(stale_thresholds)))
    try:
        if plan.project or options or defaults:
            with suppress(InputError):
                return _look_first(inputs, plan, options) or with_own_project(*load_planned(inputs, plan, options))
        elif source.path is not None and (plain := read_if_plain(inputs, plan.settings, recall_mapping)):
            return with_own_project(plain, None)
        # A file that cannot be read at all is an error. One that only raises a question goes to the import step.
        with suppress(Question):
            inputs.scores(plan.settings)
        return PendingImport(inputs, plan.settings, plan.project)
    except BaseException:
        inputs.close()
        raise


def _look_first(inputs: Inputs, plan: OpeningPlan, options: Mapping[str, Any]) -> FirstLook | None:
    """Not at one of several runs, which is shown against the one before."""
    if plan.project is not None and len(plan.project.runs) > 1:
        return None
    # What keeps the data from opening is for the whole reading to report.
    with suppress(InputError):
        settings = settings_to_open(inputs, plan, options)
        is_cached = plan.project is not None and has_cases(inputs, settings)
        loaded = None if is_cached else load_first_look(inputs, settings)
        if loaded is not None:
            return FirstLook(Analysis(loaded.settings, loaded, is_first_look=True), inputs, plan, options)
    return None


@visits_rows
def open_rest(first_look: FirstLook) -> Analysis | PendingImport:
    """The import step gets inputs of its own, since those of the first look close with it."""
    plan = first_look.plan
    with suppress(InputError):
        return with_own_project(*load_planned(first_look.inputs, plan, first_look.options))
    return PendingImport(Inputs(first_look.inputs.source), plan.settings, plan.project)


def open_typed_matrix(options: Mapping[str, Any]) -> Analysis:
    """Without counts among the options, the matrix begins empty."""
    plan = plan_opening(None, {"counts": (0, 0, 0, 0), **options})
    return Analysis(plan.settings)


def with_own_project(loaded: LoadedData, existing: Project | None) -> Analysis:
    project = save_own_project(loaded.source, loaded.settings, existing)
    try:
        return Analysis(loaded.settings, loaded).with_project(project).with_earlier()
    except InputError:
        if not loaded.settings.corrected_labels:
            raise
    # The corrections may leave a rule nothing to choose by, and the switch is inside the window.
    settings = loaded.settings.changed(corrected_labels=False)
    return Analysis(settings, replace(loaded, settings=settings)).with_project(project).with_earlier()


def reloaded(previous: Analysis, loaded: LoadedData) -> Analysis:
    """The same project under other settings."""
    files = _earlier_files(loaded.settings)
    is_demanded = any(files) and files != _earlier_files(previous.settings)
    return _with_reviews_of(previous, loaded).with_earlier(is_demanded=is_demanded)


def _earlier_files(settings: Settings) -> list[str | None]:
    return [settings.against, settings.against_labels]


def _with_reviews_of(previous: Analysis, loaded: LoadedData) -> Analysis:
    """They are looked up again only if the cases changed."""
    analysis = replace(previous, settings=loaded.settings, loaded=loaded)
    if previous.project is None:
        return analysis
    if previous.loaded is not None and previous.review_index is not None and _have_same_cases(previous.loaded, loaded):
        if previous.loaded.prepared is loaded.prepared:
            return analysis
        return replace(analysis, review_index=previous.review_index.under_policy(loaded))
    # Read afresh, because the window goes on writing to the journal that it holds.
    analysis = analysis.with_project(previous.project.reopened())
    if analysis.review_index is not None and previous.review_index is not None:
        # An undo may bring back a condition that is no longer in force.
        analysis.review_index.matcher.matches_for(previous.review_index.matcher.criteria)
    return analysis


def _have_same_cases(before: LoadedData, after: LoadedData) -> bool:
    """With the same labels, under whichever policies."""
    if before.prepared.bare.validation is not after.prepared.bare.validation:
        return False
    if before.settings.corrected_labels != after.settings.corrected_labels:
        return False
    return before.threshold_analysis.unit == after.threshold_analysis.unit


def save_pasted_table(text: str) -> Path:
    """A pasted table is kept as a file, so that its reviews have data to come back to."""
    if "\n" not in text.strip():
        raise InputError("The clipboard holds no table. Copy the rows, with their column names, and paste again.")
    content = text.encode(errors="replace")
    digest = hashlib.sha256(content).hexdigest()
    path = user_folder() / f"pasted-{digest[:_DIGEST_DIGITS_IN_NAME]}.txt"
    if not path.exists():
        with atomic_write(path) as draft:
            draft.write_bytes(content)
    return path
