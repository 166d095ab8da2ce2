"""A log of incidents: start, and optionally end, name, entity and whatever else describes them."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask
from misslens.core.errors import InputError, Question
from misslens.core.formatting import format_time, quoted_list
from misslens.core.result_warning import ResultWarning
from misslens.core.times import NO_TIME
from misslens.evaluation.data.dataset import OPEN_END, Dataset, IncidentLog, Times
from misslens.evaluation.incidents.finding_spans import find_incident_spans
from misslens.reading.cases.entities import as_named_in_scores, find_log_entity
from misslens.reading.columns.amounts import read_costs
from misslens.reading.columns.categories import read_categories
from misslens.reading.columns.cells import first_row
from misslens.reading.columns.column_profile import profile_columns
from misslens.reading.columns.roles import is_time_like
from misslens.reading.columns.times.time_column import read_times
from misslens.reading.columns.times.time_zones import zone_question
from misslens.reading.engine.table import Table
from misslens.reading.joining.row_pairing import occurrence_numbers
from misslens.settings.settings import Settings

# Each pattern matches one word of a column's name, in lower case.
_START_WORDS = r"start(ed|s)?|begin|began|onset|from|opened|created"
_END_WORDS = r"end(ed|s)?|stop(ped)?|until|to|closed|resolved|finish(ed)?"
_NAME_WORDS = r"id|name|incident|ticket"


class _TimeColumns(NamedTuple):
    """The columns of a log that say when its incidents start and end."""

    start: int
    end: int
    """The same as `start` if the log gives each incident only one time."""


def read_incident_log(
    log: Table, scores: Table, times: Times, settings: Settings, narrowed: Collection[str]
) -> IncidentLog:
    """Reads the incidents of `log`. `times` are those of the scored rows. `find_log_entity` takes `narrowed`."""
    time_columns = _find_time_columns(log)
    zone = settings.incidents_timezone or settings.timezone
    starts = read_times(log, time_columns.start, settings, zone, "incidents_timezone")
    ends = read_times(log, time_columns.end, settings, zone, "incidents_timezone")
    _check_zones_agree(log, starts, scores, times)
    _check_zones_agree(log, ends, scores, times)
    end_instants = np.where(ends.instant == NO_TIME, OPEN_END, ends.instant)
    _check_spans(log, time_columns.start, starts.instant, end_instants)

    entity_column = find_log_entity(log, scores, settings, narrowed, time_columns)
    entities = None
    if entity_column is not None:
        entities = as_named_in_scores(_read_texts(log, entity_column), scores, settings)
    used_columns = {time_columns.start, time_columns.end, entity_column}
    return IncidentLog(
        names=_name_incidents(log, starts, entities, used_columns),
        start=starts,
        end=end_instants,
        entities=entities,
        columns={name: _read_texts(log, column) for column, name in enumerate(log.names)},
        amount_fn=_read_miss_costs(log, settings, incident_count=len(end_instants)),
    )


def _find_column(log: Table, pattern: str) -> int | None:
    """The first column with such a word in its name. One that holds dates is preferred."""
    named = [column.index for column in profile_columns(log) if column.name_has(pattern)]
    if not named:
        return None
    for column in named:
        if is_time_like(log, column):
            return column
    return named[0]


def _find_time_columns(log: Table) -> _TimeColumns:
    start = _find_column(log, _START_WORDS)
    end = _find_column(log, _END_WORDS)
    date_columns = [column for column in log.all_columns if is_time_like(log, column)]
    if start is None and len(date_columns) == 1:
        start = date_columns[0]

    may_have_unrecognised_end = end is None and len(date_columns) > 1
    if start is None or may_have_unrecognised_end:
        raise InputError(f"{log.name} needs columns named start and end. Its columns are {quoted_list(log.names)}.")
    if end is None:
        end = start
    return _TimeColumns(start, end)


def _check_zones_agree(log: Table, log_times: Times, scores: Table, score_times: Times) -> None:
    """Times with a zone cannot be compared with times without one."""
    if (log_times.instant == NO_TIME).all():
        return
    if log_times.zone is None and score_times.zone is not None:
        raise _missing_zone_question(log, "incidents_timezone")
    if score_times.zone is None and log_times.zone is not None:
        raise _missing_zone_question(scores, "timezone")


def _missing_zone_question(table: Table, setting: str) -> Question:
    return zone_question(f"The times in {table.name} have no zone, but the other file's do.", setting)


def _check_spans(log: Table, start_column: int, starts: Ints, ends: Ints) -> None:
    has_no_start = starts == NO_TIME
    if has_no_start.any():
        place = log.describe_cell(start_column, first_row(has_no_start))
        raise InputError(f"{place}, is empty. Every incident needs a start.")
    ends_before_start = ends < starts
    if ends_before_start.any():
        raise InputError(f"{log.describe_row(first_row(ends_before_start))}, ends before it starts. Correct its times.")


def _read_texts(log: Table, column: int) -> tuple[str, ...]:
    grouping = read_categories(log, column)
    return tuple(grouping.values[code] for code in grouping.codes)


def _name_incidents(
    log: Table, starts: Times, entities: Sequence[str] | None, used_columns: set[int | None]
) -> tuple[str, ...]:
    """An incident that the log does not name is called after its entity and its start."""
    name_column = _find_column(log, _NAME_WORDS)
    if name_column is None or name_column in used_columns:
        names = [""] * len(starts.wall)
    else:
        names = list(_read_texts(log, name_column))

    for row, name in enumerate(names):
        if not name:
            entity = entities[row] if entities else ""
            names[row] = f"{entity} {format_time(int(starts.wall[row]))}".strip()
    return _number_repeats(names)


def _number_repeats(names: Sequence[str]) -> tuple[str, ...]:
    """Turns a second T1 into T1 (2). Names must be unique, because reviews are filed under them."""
    _, name_codes = np.unique(names, return_inverse=True)
    unique_names = []
    for name, occurrence in zip(names, occurrence_numbers(name_codes), strict=True):
        unique_names.append(name if occurrence == 0 else f"{name} ({occurrence + 1})")
    return tuple(unique_names)


def _read_miss_costs(log: Table, settings: Settings, *, incident_count: int) -> Floats | None:
    if not settings.cost_fn_column or not log.has_column(settings.cost_fn_column):
        return None
    every_incident = np.ones(incident_count, bool)
    return read_costs(log, settings, "fn", every_incident)


def rows_inside_incidents(log: IncidentLog, dataset: Dataset) -> Mask:
    """The rows that lie inside a logged incident, and that the log therefore makes positive."""
    spans = find_incident_spans(replace(dataset, log=log), 0)
    return spans.incident_of_row >= 0


def overlap_warnings(log: IncidentLog, times: Times) -> tuple[ResultWarning, ...]:
    """Warns if at least half of the incidents lie outside the scored period."""
    ends_too_early = log.end < times.instant.min()
    starts_too_late = log.start.instant > times.instant.max()
    outside_count = int(np.count_nonzero(ends_too_early | starts_too_late))
    incident_count = len(log.end)
    if outside_count < incident_count / 2:
        return ()
    text = (
        f"The log and the scores barely overlap: {outside_count:,} of {incident_count:,} incidents lie outside the "
        "scored period."
    )
    return (ResultWarning("log-barely-overlaps", text),)
