"""The settings that a next run starts with. No file that describes the run before is used again unasked."""

from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import Any

from misslens.analysis.plan import with_options
from misslens.core.errors import Question
from misslens.core.formatting import quoted, quoted_list
from misslens.evaluation.comparison.names import file_names, split_column_in
from misslens.project.detector_files import successors, with_files_renamed
from misslens.project.runs import (
    COMPARISON_SETTINGS,
    INHERITED_SETTINGS,
    LAYOUT_SETTINGS,
    OWN_SETTINGS,
    without_packing,
)
from misslens.project.store import Project
from misslens.reading.sources import DataSource
from misslens.settings.current_policy import current_settings
from misslens.settings.settings import Settings

_ASKED_FOR = ("labels", "incidents")


def next_run_settings(project: Project, source: DataSource, options: Mapping[str, Any]) -> Settings:
    """`project` is on its latest run, and `source` is the next one's data."""
    before = project.settings
    left_behind = OWN_SETTINGS - INHERITED_SETTINGS - set(_ASKED_FOR)
    if _kind_of(project.data_path) != _kind_of(source.path):
        left_behind |= set(LAYOUT_SETTINGS)
    files = with_options(Settings(), {"compare_file": options.get("compare_file")}).compare_file
    if before.compare_file and len(files) != len(before.compare_file):
        left_behind |= set(COMPARISON_SETTINGS)

    stated = before.stated()
    cleared = dict.fromkeys(left_behind & stated.keys())
    # The same detectors, under the names of their new files, are no change of the policy.
    inherited = Settings().changed(**with_files_renamed(stated, successors(before.compare_file, files)))
    settings = with_options(inherited, cleared | dict(options))
    # The earlier runs are read by the renames that they were added with.
    settings = settings.changed(renamed=tuple(dict.fromkeys((*before.renamed, *settings.renamed))))
    _check_has_policy_scores(project, settings)
    if settings.labels and "labels" not in options:
        raise _labels_question(project, source, settings.labels)
    if settings.incidents and "incidents" not in options:
        raise _incidents_question(project, settings.incidents)
    return settings


def _kind_of(data: Path | None) -> str:
    """A workbook's sheet and header row say nothing about a text file."""
    return "" if data is None else without_packing(data).suffix.lower()


def _check_has_policy_scores(project: Project, settings: Settings) -> None:
    scores = [settings.score or ""]
    if settings.current is not None:
        scores.append(current_settings(settings).score or "")
    names_now = list(file_names(settings.compare_file).values())
    names_before = list(file_names(project.settings.compare_file).values())
    renamed = [rename.rpartition("=")[0] for rename in settings.renamed]
    for name, score in product(names_before, scores):
        column = split_column_in(score, name)
        if column is not None and name not in names_now and score not in renamed:
            rename = f"{score}={column}"
            raise Question(
                f"The policy takes its scores from {name}, and this run names no file in its place.",
                f"Give --compare-file for each of {quoted_list(names_before)}, in that order. "
                f'If this run has those scores in its own {quoted(column)}, give --renamed "{rename}".',
                [(f"They are this run's own {quoted(column)}", {"renamed": (*settings.renamed, rename)})],
            )


def _labels_question(project: Project, source: DataSource, file: str) -> Question:
    """Last month's list of positives would call all of this month negative, or label other cases with the same ids."""
    labels = Path(file)
    return Question(
        f"The run {quoted(project.run.name)} takes its labels from {labels.name}, and this run names no such file.",
        "Give --labels FILE. It can be the same file, if that covers this run too. "
        f"If the labels are in {source.name} itself, give --unset labels.",
        [
            (f"{labels.name} covers this run too", {"labels": file}),
            (f"The labels are in {source.name}", {"labels": None}),
        ],
    )


def _incidents_question(project: Project, file: str) -> Question:
    log = Path(file)
    return Question(
        f"The run {quoted(project.run.name)} takes its incidents from {log.name}, and this run names no log.",
        "Give --incidents FILE. It can be the same file, if that covers this run too.",
        [(f"{log.name} covers this run too", {"incidents": file})],
    )


def what_stays_behind(project: Project, settings: Settings) -> list[str]:
    """A sentence on what the run before has and the next one, with these settings, lacks."""
    before = project.settings
    lost = []
    if (before.from_ or before.until) and not (settings.from_ or settings.until):
        lost.append("time bounds")
    if before.has_held_out and not settings.has_held_out:
        lost.append("held-out rows")
    if settings.compares_detectors:
        if before.compare_threshold and not settings.compare_threshold:
            lost.append("compared detectors' thresholds")
        if before.compare_direction and not settings.compare_direction:
            lost.append("compared detectors' directions")
    elif before.compares_detectors:
        lost.append("compared detectors")
    if not lost:
        return []
    return [f"The {' and '.join(lost)} of {quoted(project.run.name)} stay with that run."]
