"""The groups that a column or a condition divides the cases into."""

from dataclasses import replace

import numpy as np

from misslens.core.formatting import quoted
from misslens.core.row_work import visits_rows
from misslens.core.text import name_key
from misslens.evaluation.data.grouping import Grouping, group_by_condition
from misslens.evaluation.incidents.spans import IncidentSpans
from misslens.evaluation.prepared_data import PreparedData
from misslens.reading.columns.categories import build_grouping, read_slices
from misslens.reading.columns.conditions.filters import ConditionReader, pointing_at_option, slices_by_condition
from misslens.reading.engine.table import Table
from misslens.reading.inputs import Inputs
from misslens.settings.every_row import needs_every_row
from misslens.settings.settings import Settings


def incident_spans_of(prepared: PreparedData) -> IncidentSpans | None:
    incidents = prepared.validation.incidents
    return None if incidents is None else incidents.spans


def open_condition_reader(inputs: Inputs, table: Table, settings: Settings) -> ConditionReader:
    log = inputs.side_file(settings.incidents, settings) if settings.incidents else None
    return ConditionReader(table, settings, log)


@visits_rows
def read_grouping(inputs: Inputs, table: Table, prepared: PreparedData, settings: Settings, name: str) -> Grouping:
    """A column that only the incident log has describes each incident's rows too."""
    if table.answers is not None and name in table.answers.groupings:
        return table.answers.groupings[name]
    if table.hides_cases:
        raise needs_every_row(f"Slicing by {quoted(name)}, which is not among the slices, reads it in each row")
    log = prepared.validation.dataset.log
    spans = incident_spans_of(prepared)
    if log is not None and spans is not None and not table.has_column(name):
        for log_column, texts in log.columns.items():
            if name_key(log_column) == name_key(name):
                return _spread_over_rows(build_grouping(log_column, np.arange(len(texts)), texts), spans)
    if slices_by_condition(name, table):
        return _read_condition_groups(open_condition_reader(inputs, table, settings), name, spans)
    return read_slices(table, table.find_column(name, "slice"), settings.decimal, settings.missing)


def _read_condition_groups(reader: ConditionReader, text: str, spans: IncidentSpans | None) -> Grouping:
    with pointing_at_option("slice"):
        condition = reader.parse(text)
        rows = reader.checked_rows(condition, spans)
    incidents = None if spans is None else reader.incidents_meeting(condition, spans)
    return group_by_condition(text, condition, rows, incidents)


def _spread_over_rows(by_incident: Grouping, spans: IncidentSpans) -> Grouping:
    # A row outside every incident has the index -1, and so gets the appended code of the empty value.
    row_codes = np.append(by_incident.codes, 0)[spans.incident_of_row]
    return replace(by_incident, codes=row_codes, incident_codes=by_incident.codes)
