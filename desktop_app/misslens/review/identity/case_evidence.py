"""Takes the digests of a case in today's data: to keep with a new review, or to compare with an old one's."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from functools import cache, cached_property

import numpy as np

from misslens.core.row_work import visits_rows
from misslens.core.text import name_key
from misslens.core.times import EPOCH
from misslens.evaluation.data.case_ref import CaseRef
from misslens.evaluation.incidents.spans import IncidentSpans
from misslens.project.records import Evidence
from misslens.reading.loading import LoadedData
from misslens.review.identity.cell_digests import digests_agree
from misslens.review.identity.evidence_columns import (
    MOST_COLUMNS,
    EvidenceColumn,
    Kind,
    describe_column,
    row_columns,
    thinned,
)
from misslens.review.source_rows import fetch_values

Digests = dict[str, str]
"""The digests of a case's cells that are not missing, by the key of the column's name."""

_START = "incident start"
_END = "incident end"
_ENTITY = "incident entity"
_MOST_ROWS_OF_INCIDENT = 500
_VERSION_DIGITS = 12


class CaseEvidence:
    """The digests of the cases of one loaded file."""

    def __init__(self, loaded: LoadedData, id_names: Sequence[str]) -> None:
        self._loaded = loaded
        self._table = loaded.table
        self._id_names = id_names
        self._digests_by_row: dict[int, Digests] = {}

    @cached_property
    def version(self) -> str:
        """Differs between two exports. Reviews that were made on this very one need no comparing."""
        loaded = self._loaded
        facts = [self._table.names, self._table.sample, len(loaded.dataset), self._table.signatures.states]
        if loaded.dataset.log is not None:
            facts += [loaded.dataset.log.columns]
        if loaded.path is None:
            # A DataFrame has no time of change, so no two are taken for the same.
            facts += [datetime.now(UTC)]
        return hashlib.sha256(ascii(facts).encode()).hexdigest()[:_VERSION_DIGITS]

    @cached_property
    def _row_columns(self) -> dict[int, EvidenceColumn]:
        return row_columns(self._loaded, self._id_names)

    @cached_property
    def _index_by_name(self) -> dict[str, int]:
        return {name_key(column.name): index for index, column in self._row_columns.items()}

    @cached_property
    def _kept_names(self) -> list[str]:
        """The most telling columns, and the score."""
        ranked = sorted(self._row_columns.values(), key=lambda column: column.kind)
        names = [name_key(column.name) for column in ranked if column.kind is not Kind.OUTPUT][:MOST_COLUMNS]
        score = name_key(self._loaded.settings.score or "")
        return [*names, score] if score in self._index_by_name and score not in names else names

    @cached_property
    def _timed_incidents(self) -> dict[str, EvidenceColumn]:
        spans = self._loaded.spans
        return {} if spans is None or spans.dataset.times is None else _incident_columns(spans)

    def prepare(self) -> None:
        """Does what would otherwise slow the first verdict."""
        _ = self.version, self._kept_names, self._timed_incidents

    def columns_of(self, case: CaseRef) -> dict[str, EvidenceColumn]:
        """What today's data can say of the case, by the key of the name."""
        if case.is_incident and self._timed_incidents:
            return self._timed_incidents
        return self._columns_by_name

    @cached_property
    def _columns_by_name(self) -> dict[str, EvidenceColumn]:
        return {name: self._row_columns[index] for name, index in self._index_by_name.items()}

    def to_keep(self, cases: Sequence[CaseRef]) -> list[Evidence]:
        """The evidence for new reviews of these cases. Once the table's columns are held, it visits only their rows."""
        rows = [self._rows_of(case)[:1] for case in cases]
        self._fetch([row for first_rows in rows for row in first_rows], self._kept_names)
        score = name_key(self._loaded.settings.score or "")
        kept = []
        for case, first_rows in zip(cases, rows, strict=True):
            digests = self._row_digests(first_rows[0], self._kept_names) if first_rows else self._incident_digests(case)
            kept.append(Evidence(self.version, digests, score))
        return kept

    @property
    def kept_columns(self) -> list[str]:
        """The names of the columns that a new review keeps digests of."""
        return [self._columns_by_name[name].name for name in self._kept_names]

    def from_cells(self, cells: Mapping[str, str], version: str) -> Evidence:
        """The evidence in a copy of a row, whose cells are named as in `kept_columns`."""
        digests = {name_key(name): self._columns_by_name[name_key(name)].digest(cell) for name, cell in cells.items()}
        filled_digests = {name: digest for name, digest in digests.items() if digest}
        return Evidence(version, filled_digests, score=name_key(self._loaded.settings.score or ""))

    @visits_rows
    def hold(self, names: Iterable[str], along_with: Iterable[int]) -> None:
        """Reads these columns in the same pass over the file as those others."""
        indexes = [self._index_by_name[name] for name in names if name in self._index_by_name]
        self._table.hold([*indexes, *along_with])

    def to_compare(self, cases: Sequence[CaseRef], stored: Sequence[Evidence]) -> list[Digests]:
        """Today's digests of each case, for the columns that its stored evidence has."""
        all_names = {name for evidence in stored for name in evidence.digests}
        names = sorted(all_names & self._index_by_name.keys())
        rows_by_case = [self._rows_of(case) for case in cases]
        rows_by_case = [rows if len(rows) <= _MOST_ROWS_OF_INCIDENT else [] for rows in rows_by_case]
        self._fetch([row for rows in rows_by_case for row in rows], names)

        todays = []
        for case, evidence, rows in zip(cases, stored, rows_by_case, strict=True):
            candidates = [self._row_digests(row, names) for row in rows] or [self._incident_digests(case)]
            todays.append(_most_alike(candidates, evidence.digests))
        return todays

    def _rows_of(self, case: CaseRef) -> list[int]:
        """The rows that stand for the case. Without times, any row of an incident may be first in the next export."""
        if not case.is_incident:
            return [case.row]
        spans = self._loaded.spans
        if spans is None or self._timed_incidents:
            return []
        body = spans.body
        rows: list[int] = []
        for stretch in np.flatnonzero(body.incident == case.incident_number):
            rows += body.order[body.start[stretch] : body.stop[stretch]][: _MOST_ROWS_OF_INCIDENT + 1].tolist()
        return rows

    def _fetch(self, rows: Iterable[int], names: Sequence[str]) -> None:
        wanted = set(names)
        new_rows = [row for row in set(rows) if not self._digests_by_row.get(row, {}).keys() >= wanted]
        indexes = [self._index_by_name[name] for name in names]
        # Most columns repeat a few values.
        digesters = [cache(self._row_columns[index].digest) for index in indexes]
        expressions = [self._table.text_sql(index) for index in indexes]
        for row, cells in zip(new_rows, fetch_values(self._table, new_rows, expressions, indexes), strict=True):
            digests = {name: digest(cell or "") for name, digest, cell in zip(names, digesters, cells, strict=True)}
            self._digests_by_row.setdefault(row, {}).update(digests)

    def _row_digests(self, row: int, names: Sequence[str]) -> Digests:
        digests = self._digests_by_row.get(row, {})
        return {name: digests[name] for name in names if digests[name]}

    def _incident_digests(self, case: CaseRef) -> Digests:
        spans = self._loaded.spans
        if spans is None or not self._timed_incidents:
            return {}
        cells = _incident_cells(spans, case.incident_number)
        digests = {name: column.digest(cells[name]) for name, column in self._timed_incidents.items()}
        return {name: digest for name, digest in digests.items() if digest}


def _most_alike(candidates: Sequence[Digests], stored: Digests) -> Digests:
    def count_agreements(candidate: Digests) -> int:
        return sum(digests_agree(digest, candidate.get(name, "")) for name, digest in stored.items())

    return candidates[0] if len(candidates) == 1 else max(candidates, key=count_agreements)


def _incident_columns(spans: IncidentSpans) -> dict[str, EvidenceColumn]:
    numbers = [int(number) for number in thinned([str(number) for number in range(len(spans))])]
    sampled = [_incident_cells(spans, number) for number in numbers]
    columns = {
        name: EvidenceColumn(name, kind, [cells[name] for cells in sampled])
        for name, kind in ((_START, Kind.DEFINING), (_END, Kind.DEFINING), (_ENTITY, Kind.CATEGORY))
    }
    log = spans.dataset.log
    if log is None:
        return columns
    for name, cells in list(log.columns.items())[:MOST_COLUMNS]:
        column = describe_column(name, cells)
        # The log's names may restart, and its times are in the start and the end already.
        holds_names = any(cell.strip() == logged for cell, logged in zip(cells, log.names, strict=True))
        if column is not None and column.kind is Kind.DEFINING and not column.is_time and not holds_names:
            columns.setdefault(name_key(name), column)
    return columns


def _incident_cells(spans: IncidentSpans, number: int) -> dict[str, str]:
    log = spans.dataset.log
    cells = {} if log is None else {name_key(name): texts[number] for name, texts in log.columns.items()}
    onset = int(spans.onset[number])
    offset = int(spans.onset_wall[number]) - onset
    cells[_START] = _time_text(onset, offset)
    cells[_END] = _time_text(int(spans.end[number]), offset)
    cells[_ENTITY] = spans.entity_name(number)
    return cells


def _time_text(instant: int, offset: int) -> str:
    """Empty for a missing time or an open end. Both arguments are in microseconds."""
    with suppress(OverflowError, ValueError):
        zone = timezone(timedelta(microseconds=offset))
        return (EPOCH + timedelta(microseconds=instant)).astimezone(zone).isoformat(timespec="seconds")
    return ""
