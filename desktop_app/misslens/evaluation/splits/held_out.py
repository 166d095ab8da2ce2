"""Which rows and incidents are held out."""

import numpy as np

from misslens.core.arrays import Ints, Mask
from misslens.core.errors import InputError
from misslens.core.formatting import format_count, format_percent
from misslens.core.parsing import parse_duration
from misslens.evaluation.data.dataset import POSITIVE, Dataset
from misslens.evaluation.data.grouping import EMPTY_CODE, Grouping
from misslens.evaluation.incidents.spans import EVERY_ENTITY, NO_ROW, IncidentSpans
from misslens.settings.settings import Settings


def held_out_rows(dataset: Dataset, settings: Settings, spans: IncidentSpans | None) -> Mask | None:
    """Which rows are held out: by date, as a seeded share, or by a column. None when the rows are not split."""
    if dataset.held_out_from is not None and dataset.times is not None:
        return dataset.times.instant >= dataset.held_out_from
    if settings.held_out_share is None or dataset.held_out is not None:
        return dataset.held_out
    group_of_row = _inseparable_groups(dataset, settings, spans)
    # By class, the same rows stay held out whichever class is studied.
    stratum_of_row = dataset.label == POSITIVE
    if dataset.classes is not None and settings.predicted:
        stratum_of_row = dataset.classes.true + 1
    return _draw_held_out_rows(stratum_of_row, group_of_row, settings.held_out_share, settings.seed)


def _draw_held_out_rows(stratum_of_row: Ints | Mask, group_of_row: Ints, share: float, seed: int) -> Mask:
    """Holds out whole groups, the same share of each stratum. A group is in the highest stratum of its rows."""
    has_rows = np.bincount(group_of_row) > 0
    stratum_of_group = np.full(len(has_rows), -1, np.int16)
    np.maximum.at(stratum_of_group, group_of_row, stratum_of_row.astype(np.int16))
    generator = np.random.default_rng(seed)
    is_held_out = np.zeros(len(has_rows), bool)
    for stratum in range(int(stratum_of_group.max()), -1, -1):
        groups = np.flatnonzero(stratum_of_group == stratum)
        drawn_groups = generator.choice(groups, round(share * len(groups)), replace=False)
        is_held_out[drawn_groups] = True

    group_count = int(np.count_nonzero(has_rows))
    rows_are_grouped = group_count < len(group_of_row)
    one_split_is_empty = np.count_nonzero(is_held_out) in (0, group_count)
    if rows_are_grouped and one_split_is_empty:
        raise InputError(
            f"The rows that must stay together, by incident, entity or cluster, "
            f"form {format_count(group_count, 'group')}: too few to hold out {format_percent(share)}.",
            "Split by date with --held-out-from, or name smaller groups with --keep-together.",
        )
    return is_held_out[group_of_row]


def _inseparable_groups(dataset: Dataset, settings: Settings, spans: IncidentSpans | None) -> Ints:
    """A group number for each row. Rows that must stay in the same split share a number."""
    group_of_row: Ints = np.arange(len(dataset))
    quiet_window = parse_duration(settings.quiet_window or "0")
    if spans is not None and quiet_window and dataset.times is not None:
        # The quiet rows of one window are counted as one case.
        _, group_of_row = np.unique(dataset.times.wall // quiet_window, return_inverse=True)

    column = _column_to_keep_together(dataset)
    if column is not None:
        # Rows with no value there keep their groups, renumbered past the column's codes.
        group_of_row = np.where(column.codes == EMPTY_CODE, len(column.values) + group_of_row, column.codes)
    if spans is None:
        return group_of_row
    return _merge_groups_sharing_incidents(group_of_row, spans)


def _column_to_keep_together(dataset: Dataset) -> Grouping | None:
    for column in (dataset.together, dataset.cluster, dataset.entity, dataset.query):
        if column is not None:
            return column
    return None


def _merge_groups_sharing_incidents(group_of_row: Ints, spans: IncidentSpans) -> Ints:
    """Incidents can overlap, span entities and have lead rows, so each merges all the groups that it touches."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = _links_within_incidents(spans)
    from_groups = group_of_row[np.concatenate([from_rows for from_rows, _ in links])]
    to_groups = group_of_row[np.concatenate([to_rows for _, to_rows in links])]
    crosses_groups = from_groups != to_groups
    edges = (from_groups[crosses_groups], to_groups[crosses_groups])
    edge_values = np.ones(np.count_nonzero(crosses_groups), bool)
    group_count = int(group_of_row.max()) + 1
    graph = coo_array((edge_values, edges), shape=(group_count, group_count))
    _, component_of_group = connected_components(graph, directed=False)
    merged_group_of_row: Ints = component_of_group[group_of_row]
    return merged_group_of_row


def _links_within_incidents(spans: IncidentSpans) -> list[tuple[Ints, Ints]]:
    """Pairs of arrays, each linking rows to rows, that together chain up all the rows of each incident."""
    links = [spans.body.neighbours()]
    lead = spans.lead
    if lead is not None:
        links.append(lead.neighbours())
        has_lead_and_body = (lead.start < lead.stop) & (spans.first_row != NO_ROW)
        first_lead_rows = lead.order[lead.start[has_lead_and_body]]
        links.append((first_lead_rows, spans.first_row[has_lead_and_body]))
    return links


def incidents_in_scope(spans: IncidentSpans) -> Mask:
    """Which incidents pass the filters.

    An incident is filtered, and so not counted as missed, when its onset is out of bounds, when the filters remove it
    from the log, when it has rows and they remove them all, or when it has none and ends within the warm-up.
    """
    dataset = spans.dataset
    in_scope = dataset.in_bounds(spans.onset)
    if dataset.log is not None and dataset.log.kept is not None:
        in_scope &= dataset.log.kept
    if dataset.log is not None and dataset.log.of_other_times is not None:
        in_scope &= ~dataset.log.of_other_times
    if dataset.matching is not None:
        has_no_rows = spans.first_row == NO_ROW
        has_matching_rows = spans.body.count(dataset.matching, len(spans)) > 0
        in_scope &= has_no_rows | has_matching_rows
    if dataset.warm_up is not None:
        ends_in_warm_up = dataset.warm_up.covers(spans.end, None)
        if dataset.entity is not None:
            has_entity = spans.entity != EVERY_ENTITY
            ends_in_warm_up[has_entity] = dataset.warm_up.covers(spans.end[has_entity], spans.entity[has_entity])
        in_scope &= (spans.first_row != NO_ROW) | ~ends_in_warm_up
    return in_scope


def held_out_incidents(spans: IncidentSpans, held_rows: Mask) -> Mask:
    """Which incidents are held out.

    In a split by date an incident goes by its onset. Otherwise it goes with its first row, or with the nearest row if
    it has none.
    """
    held_out_from = spans.dataset.held_out_from
    if held_out_from is not None:
        return spans.onset >= held_out_from
    is_held_out: Mask = (spans.nearest_row != NO_ROW) & held_rows[spans.nearest_row]
    return is_held_out


def logged_for_second_file(main: IncidentSpans, second: IncidentSpans) -> Mask:
    """Which incidents of a log shared by two files belong to the second.

    They have no rows in the main file, and either have rows in the second or begin within the time that it covers.
    """
    has_no_main_rows = main.first_row == NO_ROW
    has_second_rows = second.first_row != NO_ROW
    begins_during_second = (second.onset >= second.clock.min()) & (second.onset <= second.clock.max())
    belongs_to_second: Mask = has_no_main_rows & (has_second_rows | begins_during_second)
    return belongs_to_second
