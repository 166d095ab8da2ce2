"""Finding incidents among the rows: by id, by runs of positives, or from a log."""

from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Ints, first_at_least, run_starts
from misslens.core.text import with_plain_spaces
from misslens.evaluation.data.dataset import POSITIVE, UNKNOWN, Dataset, IncidentLog
from misslens.evaluation.data.entity_order import RowsByEntity, rows_in_time_order, sort_by_entity
from misslens.evaluation.data.grouping import EMPTY_CODE, Grouping
from misslens.evaluation.incidents.spans import EVERY_ENTITY, NO_ROW, IncidentSpans, Stretches


class _SearchRanges(NamedTuple):
    """Where to look for each logged incident's rows: in `order[start:stop]`, which is in time order."""

    order: Ints
    start: Ints
    stop: Ints


def find_incident_spans(dataset: Dataset, lead: int) -> IncidentSpans:
    """The incidents of the log if there is one, else those of the id column, else the runs of positive rows.

    `lead` is how long before an onset a row still counts towards the incident, in microseconds.
    """
    clock = np.arange(len(dataset)) if dataset.times is None else dataset.times.instant
    if dataset.log is not None:
        return _spans_from_log(dataset, dataset.log, clock, lead)
    return _spans_from_labels(dataset, clock, lead)


def _spans_from_labels(dataset: Dataset, clock: Ints, lead: int) -> IncidentSpans:
    # Sorting all the rows is slow, and incidents with ids need it only for their lead rows.
    rows_by_entity = None
    if dataset.incident is not None:
        body = _stretches_by_id(dataset, dataset.incident, clock)
    else:
        rows_by_entity = sort_by_entity(clock, dataset.entity)
        body = _stretches_by_runs(dataset, rows_by_entity.order)

    first_row = body.order[body.start]
    last_row = body.order[body.stop - 1]
    onset = clock[first_row]
    if dataset.entity is None:
        entity = np.full(len(first_row), EMPTY_CODE)
    else:
        entity = dataset.entity.codes[first_row].astype(int)

    lead_stretches = None
    if lead:
        if rows_by_entity is None:
            rows_by_entity = sort_by_entity(clock, dataset.entity)
        lead_stretches = _stretches_before_onsets(rows_by_entity, clock, entity, onset, lead)
    return IncidentSpans(
        dataset=dataset,
        clock=clock,
        body=body,
        lead=lead_stretches,
        onset=onset,
        end=clock[last_row],
        entity=entity,
        first_row=first_row,
    )


def _stretches_by_id(dataset: Dataset, ids: Grouping, clock: Ints) -> Stretches:
    """An id with no positive row is no incident. A positive row with no id is an incident by itself."""
    is_positive = dataset.label == POSITIVE
    id_is_incident = np.bincount(ids.codes[is_positive], minlength=len(ids.values)) > 0
    id_is_incident[EMPTY_CODE] = False
    rows = np.flatnonzero(id_is_incident[ids.codes] | is_positive)
    # Keys past the last code give each row without an id a key of its own.
    incident_key = np.where(ids.codes[rows] == EMPTY_CODE, len(ids.values) + rows, ids.codes[rows])
    by_incident_then_time = np.lexsort((clock[rows], incident_key))
    starts = run_starts(incident_key[by_incident_then_time])
    return _adjoining_stretches(rows[by_incident_then_time], starts)


def _stretches_by_runs(dataset: Dataset, order: Ints) -> Stretches:
    """An incident is a run of one entity's positive rows. An unlabelled row is not negative, so it ends no run."""
    labelled_rows = order[dataset.label[order] != UNKNOWN]
    positions = np.flatnonzero(dataset.label[labelled_rows] == POSITIVE)
    positive_rows = labelled_rows[positions]
    # Two positives are in the same run when the same number of negatives come before them.
    negatives_before = positions - np.arange(len(positions))
    if dataset.entity is None:
        starts = run_starts(negatives_before)
    else:
        starts = run_starts(negatives_before, dataset.entity.codes[positive_rows])
    return _adjoining_stretches(positive_rows, starts)


def _adjoining_stretches(rows: Ints, starts: Ints) -> Stretches:
    """One stretch for each incident, which stops where the next one starts."""
    stops = np.append(starts, len(rows))[1:]
    return Stretches(order=rows, incident=np.arange(len(starts)), start=starts, stop=stops)


def _stretches_before_onsets(rows: RowsByEntity, clock: Ints, entity: Ints, onset: Ints, lead: int) -> Stretches:
    """The rows of each incident's entity within `lead` before its onset."""
    times = clock[rows.order]
    entity_start = rows.bounds[entity]
    entity_stop = rows.bounds[entity + 1]
    return Stretches(
        order=rows.order,
        incident=np.arange(len(onset)),
        start=first_at_least(times, entity_start, entity_stop, onset - lead),
        stop=first_at_least(times, entity_start, entity_stop, onset),
    )


def _spans_from_log(dataset: Dataset, log: IncidentLog, clock: Ints, lead: int) -> IncidentSpans:
    onset = log.start.instant
    numbers = np.arange(len(log.names))
    entity = _logged_entity_codes(dataset, log)
    ranges = _search_ranges(dataset, log, clock, entity)
    order = ranges.order
    times = clock[order]

    def first_position_from(time: Ints) -> Ints:
        return first_at_least(times, ranges.start, ranges.stop, time)

    start = first_position_from(onset)
    # A row at the very end of an incident belongs to it.
    stop = first_position_from(log.end + 1)
    row_at_start = order[np.minimum(start, len(order) - 1)]
    lead_stretches = None
    if lead:
        lead_stretches = Stretches(order, numbers, start=first_position_from(onset - lead), stop=start)
    return IncidentSpans(
        dataset=dataset,
        clock=clock,
        body=Stretches(order, numbers, start=start, stop=stop),
        lead=lead_stretches,
        onset=onset,
        end=log.end,
        entity=entity,
        first_row=np.where(start < stop, row_at_start, NO_ROW),
    )


def _logged_entity_codes(dataset: Dataset, log: IncidentLog) -> Ints:
    """The entity that the log names for each incident, as a code of the data's entity column."""
    if dataset.entity is None or log.entities is None:
        return np.full(len(log.names), EVERY_ENTITY)
    code_by_name = {with_plain_spaces(name): code for code, name in enumerate(dataset.entity.values)}
    code_by_name[""] = EVERY_ENTITY
    return np.array([code_by_name.get(with_plain_spaces(name), EMPTY_CODE) for name in log.entities], int)


def _search_ranges(dataset: Dataset, log: IncidentLog, clock: Ints, entity: Ints) -> _SearchRanges:
    """Lists the rows by entity for incidents of one entity, and then by time alone for incidents of every entity.

    An incident whose entity is not in the data gets an empty range.
    """
    listings = []
    start = np.zeros(len(entity), int)
    stop = np.zeros(len(entity), int)
    if dataset.entity is not None and log.entities is not None:
        rows_by_entity = sort_by_entity(clock, dataset.entity)
        listings.append(rows_by_entity.order)
        is_known = entity > EMPTY_CODE
        start[is_known] = rows_by_entity.bounds[entity[is_known]]
        stop[is_known] = rows_by_entity.bounds[entity[is_known] + 1]

    covers_every_entity = entity == EVERY_ENTITY
    if covers_every_entity.any() or not listings:
        already_listed = len(listings) * len(clock)
        listings.append(rows_in_time_order(clock))
        start[covers_every_entity] = already_listed
        stop[covers_every_entity] = already_listed + len(clock)
    return _SearchRanges(np.concatenate(listings), start, stop)
