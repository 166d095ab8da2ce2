"""The settings that a next run starts with. No file that describes the run before is used again unasked."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from misslens.analysis.plan import with_options
from misslens.core.errors import Question
from misslens.core.formatting import quoted
from misslens.project.runs import COMPARISON_SETTINGS, INHERITED_SETTINGS, OWN_SETTINGS
from misslens.project.store import Project
from misslens.reading.sources import DataSource
from misslens.settings.settings import Settings

_ASKED_FOR = ("labels", "incidents")


def next_run_settings(project: Project, source: DataSource, options: Mapping[str, Any]) -> Settings:
    """`project` is on its latest run, and `source` is the next one's data."""
    before = project.settings
    left_behind = OWN_SETTINGS - INHERITED_SETTINGS - set(_ASKED_FOR)
    if before.compare_file and not options.get("compare_file"):
        left_behind |= set(COMPARISON_SETTINGS)
    settings = with_options(before, dict.fromkeys(left_behind & before.stated().keys()) | dict(options))
    if settings.labels and "labels" not in options:
        raise _labels_question(project, source, settings)
    if settings.incidents and "incidents" not in options:
        log = Path(settings.incidents)
        raise Question(
            f"The run {quoted(project.run.name)} takes its incidents from {log.name}, and this run names no log.",
            "Give --incidents FILE. It can be the same file, if that covers this run too.",
            [(f"{log.name} covers this run too", {"incidents": settings.incidents})],
        )
    return settings


def _labels_question(project: Project, source: DataSource, settings: Settings) -> Question:
    """Last month's list of positives would call all of this month negative, or label other cases with the same ids."""
    labels = Path(settings.labels or "")
    return Question(
        f"The run {quoted(project.run.name)} takes its labels from {labels.name}, and this run names no such file.",
        "Give --labels FILE. It can be the same file, if that covers this run too. "
        f"If the labels are in {source.name} itself, give --unset labels.",
        [
            (f"{labels.name} covers this run too", {"labels": settings.labels}),
            (f"The labels are in {source.name}", {"labels": None}),
        ],
    )


def what_stays_behind(project: Project, settings: Settings) -> list[str]:
    """A sentence on what the run before has and the next one, with these settings, lacks."""
    before = project.settings
    had_and_has = {
        "time bounds": (before.from_ or before.until, settings.from_ or settings.until),
        "held-out rows": (before.has_held_out, settings.has_held_out),
        "compared detectors": (before.compare or before.compare_file, settings.compare or settings.compare_file),
    }
    lost = [words for words, (had, has) in had_and_has.items() if had and not has]
    if not lost:
        return []
    return [f"The {' and '.join(lost)} of {quoted(project.run.name)} stay with that run."]
