"""The key of an incident: the shortest of its names that no other incident has.

The text of every key is part of the project format.
"""

import json
import re
from collections.abc import Sequence

from misslens.core.formatting import format_time
from misslens.core.text import name_key
from misslens.core.times import SECOND
from misslens.evaluation.data.case_ref import CaseRef
from misslens.evaluation.incidents.spans import IncidentSpans
from misslens.project.records import CaseKey
from misslens.review.identity.row_keys import RowKeys

INCIDENT_SCHEME = json.dumps({"incident": []})

_NUMBERED_REPEAT = re.compile(r"(?P<name>.*) \(\d+\)", re.DOTALL)


class IncidentKeys:
    """Translates between a dataset's incidents and their keys."""

    def __init__(self, spans: IncidentSpans | None, row_keys: RowKeys) -> None:
        self._names = [] if spans is None else _list_names(spans, row_keys)
        """Each incident's names, shortest first. At least one is its alone."""
        self._incident_by_name = _map_names_to_incidents(self._names)

    def key_of(self, incident: CaseRef) -> CaseKey:
        names = self._names[incident.incident_number]
        unique_name = next(name for name in names if self._incident_by_name[name] == incident)
        return CaseKey(INCIDENT_SCHEME, unique_name)

    def find(self, name: str) -> CaseRef | None:
        return self._incident_by_name.get(name)


def _list_names(spans: IncidentSpans, row_keys: RowKeys) -> list[list[str]]:
    names_by_incident = _names_from_rows(spans, row_keys) if spans.dataset.log is None else _names_from_log(spans)
    incident_by_name = _map_names_to_incidents(names_by_incident)
    for number, names in enumerate(names_by_incident):
        if all(incident_by_name[name] is None for name in names):
            names.append(f"{names[-1]} #{number + 1}")
    return names_by_incident


def _map_names_to_incidents(names_by_incident: Sequence[Sequence[str]]) -> dict[str, CaseRef | None]:
    """A name that several incidents have maps to None."""
    incident_by_name: dict[str, CaseRef | None] = {}
    for number, names in enumerate(names_by_incident):
        for name in names:
            is_shared = name in incident_by_name
            incident_by_name[name] = None if is_shared else CaseRef.of_incident(number)
    return incident_by_name


def _names_from_rows(spans: IncidentSpans, row_keys: RowKeys) -> list[list[str]]:
    """An incident goes by its id. Without one, it goes by its time if there is any, or else by its first row."""
    incident_ids = spans.dataset.incident
    first_rows = spans.first_row.tolist()
    has_id = [incident_ids is not None and bool(incident_ids.codes[row]) for row in first_rows]
    key_by_row = row_keys.keys_of([row for number, row in enumerate(first_rows) if not has_id[number]])
    # An id may be guessed today that was not when the reviews were filed.
    may_have_gone_by_content = not row_keys.id_is_named and spans.dataset.times is None
    rows_with_id = [row for row, key in key_by_row.items() if key.scheme == row_keys.id_scheme]
    former_key_by_row = row_keys.content_keys_of(rows_with_id if may_have_gone_by_content else [])

    names_by_incident = []
    for number, row in enumerate(first_rows):
        names = []
        if has_id[number] or spans.dataset.times is not None:
            names.append(spans.name(number))
        if not has_id[number]:
            names.append(_name_by_first_row(key_by_row[row], row_keys))
        if row in former_key_by_row:
            names.append(_name_by_first_row(former_key_by_row[row], row_keys))
        names_by_incident.append(names)
    return names_by_incident


def _name_by_first_row(key: CaseKey, row_keys: RowKeys) -> str:
    if key.scheme == row_keys.id_scheme:
        column_names = " ".join(name_key(name) for name in row_keys.id_names)
        return f"from {column_names} {key.text}"
    # The row's number is left out, since it changes when earlier rows arrive.
    _prefix, _row_number, content = key.text.split("-", 2)
    return f"from {content}"


def _names_from_log(spans: IncidentSpans) -> list[list[str]]:
    """The log numbers a repeated name by its order, which a new export may change. Place and time do not."""
    logged_names = [spans.name(number) for number in range(len(spans))]
    known_names = set(logged_names)
    names_by_incident = []
    for number, logged_name in enumerate(logged_names):
        name = _without_repeat_number(logged_name, known_names)
        onset = format_time(int(spans.onset_wall[number]))
        place_and_time = f"{spans.entity_name(number)} {onset}".strip()
        seconds = (int(spans.end[number]) - int(spans.onset[number])) // SECOND
        names_by_incident.append([name, f"{name}, {place_and_time}", f"{name}, {place_and_time}, {seconds} s"])
    return names_by_incident


def _without_repeat_number(name: str, known_names: set[str]) -> str:
    repeat = _NUMBERED_REPEAT.fullmatch(name)
    if repeat and repeat["name"] in known_names:
        return repeat["name"]
    return name
