"""The tables of a project file, and how its records become rows. Every later version must read these."""

import json
import zlib
from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from functools import reduce
from typing import Any, NamedTuple

from misslens.project.records import FIRST_RUN, CaseKey, Event, Evidence, Record, Review

FORMAT = 2
APPLICATION_ID = 0x4D4C4E53
"""Marks an SQLite file as a MissLens project. It is "MLNS" in ASCII."""
REVIEWS_TABLE = """CREATE TABLE reviews (
    seq INTEGER PRIMARY KEY, uid TEXT NOT NULL UNIQUE, time TEXT NOT NULL, reviewer TEXT NOT NULL,
    scheme TEXT NOT NULL, key TEXT NOT NULL, verdict TEXT NOT NULL, cause TEXT NOT NULL, note TEXT NOT NULL,
    label INTEGER, positives TEXT NOT NULL, verdict_by TEXT NOT NULL, sheet TEXT NOT NULL, replaces TEXT NOT NULL,
    run TEXT NOT NULL, crc INTEGER NOT NULL
)"""
SCHEMA = f"""
BEGIN;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE state (name TEXT PRIMARY KEY, value TEXT NOT NULL, crc INTEGER NOT NULL);
{REVIEWS_TABLE};
CREATE TABLE events (
    seq INTEGER PRIMARY KEY, uid TEXT NOT NULL UNIQUE, time TEXT NOT NULL, who TEXT NOT NULL,
    kind TEXT NOT NULL, detail TEXT NOT NULL, crc INTEGER NOT NULL
);
COMMIT;
"""
_UNIT_SEPARATOR = "\x1f"
_EVIDENCE_KIND = "evidence"
_EXTRAS_KIND = "review-extras"
_SUPPLEMENT_KINDS = (_EVIDENCE_KIND, _EXTRAS_KIND)
"""What a review has no column for is stored in events beside it."""

Row = tuple[Any, ...]
"""A row's values in the order of its table's columns, without `seq`. The last value is the checksum of the others."""


class RecordTable(StrEnum):
    """The tables that hold the journal."""

    REVIEWS = "reviews"
    EVENTS = "events"


class RecordRow(NamedTuple):
    """A record as it is stored, and the table that it belongs in."""

    table: RecordTable
    row: Row


class _ReviewColumns(NamedTuple):
    """The columns of `reviews` between `seq` and `crc`."""

    uid: str
    time: str
    reviewer: str
    scheme: str
    key: str
    verdict: str
    cause: str
    note: str
    label: int | None
    positives: str
    verdict_by: str
    sheet: str
    replaces: str
    run: str = FIRST_RUN
    """Format 1 lacks it."""


class _EventColumns(NamedTuple):
    """The columns of `events` between `seq` and `crc`."""

    uid: str
    time: str
    who: str
    kind: str
    detail: str


def encode_records(records: Sequence[Record]) -> list[RecordRow]:
    rows = []
    for record in records:
        rows.append(encode_record(record))
        if isinstance(record, Review):
            for kind, fields in _supplements(record).items():
                detail = json.dumps({"review": record.uid, **fields})
                columns = _EventColumns(_supplement_uid(record, kind), record.time, record.reviewer, kind, detail)
                rows.append(RecordRow(RecordTable.EVENTS, add_checksum(columns)))
    return rows


def _supplements(review: Review) -> dict[str, dict[str, Any]]:
    """The details of the events that a review needs beside its row, by kind."""
    supplements = {}
    if review.evidence is not None:
        supplements[_EVIDENCE_KIND] = review.evidence._asdict()
    extras = {"other_causes": review.causes[1:], "right_label": review.right_label, "declined": review.declined}
    if any(extras.values()):
        supplements[_EXTRAS_KIND] = extras
    return supplements


def _with_supplement(review: Review, event: Event) -> Review:
    detail = event.detail
    if event.kind == _EVIDENCE_KIND:
        return replace(review, evidence=Evidence(*(detail[name] for name in Evidence._fields)))
    return replace(
        review,
        causes=(*review.causes, *detail["other_causes"]),
        right_label=detail["right_label"],
        declined=tuple(detail["declined"]),
    )


def reviews_by_row(records: Sequence[Record], rows: Sequence[RecordRow]) -> dict[Row, Review]:
    """The review that each of these records' rows would be decoded into, where it is the very one that was encoded."""
    review_by_uid = {}
    for record in records:
        if isinstance(record, Review) and _reads_back_unchanged(record):
            review_by_uid[record.uid] = record
            for kind in _SUPPLEMENT_KINDS:
                review_by_uid[_supplement_uid(record, kind)] = record
    return {row: review_by_uid[row[0]] for _table, row in rows if row[0] in review_by_uid}


def _reads_back_unchanged(review: Review) -> bool:
    texts = (*review.key, review.reviewer, review.verdict, review.cause, review.note, review.verdict_by, review.sheet)
    text = "".join(texts)
    return bool(_make_storable(text) == text)


def _supplement_uid(review: Review, kind: str) -> str:
    return f"{review.uid}-{kind}"


def with_supplements_joined(decoded: Sequence[Record]) -> list[Record]:
    """Moves each event that supplements a review into that review. They are always written in one transaction."""
    supplements_by_uid: dict[str, list[Event]] = {}
    records: list[Record] = []
    for record in decoded:
        if isinstance(record, Event) and record.kind in _SUPPLEMENT_KINDS:
            supplements_by_uid.setdefault(record.detail["review"], []).append(record)
        else:
            records.append(record)
    for place, record in enumerate(records):
        if isinstance(record, Review) and record.uid in supplements_by_uid:
            records[place] = reduce(_with_supplement, supplements_by_uid[record.uid], record)
    return records


def encode_record(record: Record) -> RecordRow:
    if isinstance(record, Event):
        return RecordRow(RecordTable.EVENTS, add_checksum(_encode_event(record)))
    return RecordRow(RecordTable.REVIEWS, add_checksum(_encode_review(record)))


def decode_record(table: RecordTable, row: Row) -> Record:
    """Raises ValueError if the row is damaged."""
    values = verify_and_strip_checksum(row)
    if table is RecordTable.EVENTS:
        return _decode_event(_EventColumns(*values))
    return _decode_review(_ReviewColumns(*values))


def _encode_event(event: Event) -> _EventColumns:
    return _EventColumns(
        uid=event.uid,
        time=event.time,
        who=event.who,
        kind=event.kind,
        detail=json.dumps(event.detail),
    )


def _decode_event(columns: _EventColumns) -> Event:
    return Event(
        uid=columns.uid,
        time=columns.time,
        who=columns.who,
        kind=columns.kind,
        detail=json.loads(columns.detail),
    )


def _encode_review(review: Review) -> _ReviewColumns:
    return _ReviewColumns(
        uid=review.uid,
        time=review.time,
        reviewer=review.reviewer,
        scheme=review.key.scheme,
        key=review.key.text,
        verdict=review.verdict,
        cause=review.causes[0] if review.causes else "",
        note=review.note,
        label=review.label,
        positives=json.dumps(review.positives),
        verdict_by=review.verdict_by,
        sheet=review.sheet,
        replaces=json.dumps(review.replaces),
        run=review.run,
    )


def _decode_review(columns: _ReviewColumns) -> Review:
    return Review(
        uid=columns.uid,
        time=columns.time,
        reviewer=columns.reviewer,
        key=CaseKey(columns.scheme, columns.key),
        verdict=columns.verdict,
        causes=(columns.cause,) if columns.cause else (),
        note=columns.note,
        label=columns.label,
        positives=tuple(json.loads(columns.positives)),
        verdict_by=columns.verdict_by,
        sheet=columns.sheet,
        replaces=tuple(json.loads(columns.replaces)),
        run=columns.run,
    )


def with_first_run(format_1_row: Sequence[Any]) -> Row:
    """A review's row of format 1, as it is stored now. Raises ValueError if it is damaged."""
    return add_checksum([*verify_and_strip_checksum(tuple(format_1_row)), FIRST_RUN])


def add_checksum(values: Sequence[Any]) -> Row:
    try:
        return (*values, _checksum(values))
    except UnicodeEncodeError:
        storable_values = [_make_storable(value) for value in values]
        return (*storable_values, _checksum(storable_values))


def _make_storable(value: Any) -> Any:
    # File and user names can hold bytes that are not text, which SQLite refuses.
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    return value


def verify_and_strip_checksum(row: Row) -> tuple[Any, ...]:
    values = row[:-1]
    stored_checksum = row[-1]
    if _checksum(values) != stored_checksum:
        raise ValueError("a record does not match its checksum")
    return values


def _checksum(values: Sequence[Any]) -> int:
    """SQLite checks only the structure of its pages, yet a changed digit in an id would move a review elsewhere."""
    texts = ["" if value is None else str(value) for value in values]
    return zlib.crc32(_UNIT_SEPARATOR.join(texts).encode())
