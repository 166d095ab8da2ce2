"""Taking in colleagues' reviews, from a filled-in sheet or from their project."""

import hashlib
import json
import re
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from misslens.analysis.book import Book
from misslens.evaluation.dataset import UNKNOWN
from misslens.evaluation.numerals import counted, listed, quoted
from misslens.evaluation.refusal import Refusal
from misslens.evaluation.review import FINDINGS, VERDICTS
from misslens.evaluation.settings import Settings
from misslens.project.journal import Event, Record, Review
from misslens.project.store import Project
from misslens.reading.database import Database
from misslens.reading.formats import open_table
from misslens.reading.words import name_key, tidy

SHEET_COLUMNS = ("id", "verdict", "cause", "note", "reviewer")
_OWN_EVENTS = ("lock", "unlock")
"""Looks at held-out data belong to the project whose threshold they locked."""


@dataclass(frozen=True)
class Arrival:
    """Records that are new to the project, for `Book.write`."""

    records: list[Record]
    known: int

    def summary(self, book: Book) -> str:
        """Once they are written."""
        keys = {record.key for record in self.records if isinstance(record, Review)}
        handles = book.keys.handles(keys)
        conflicts = sum(book.reviews[handle].disputed for handle in handles if handle in book.reviews)
        text = f"Added {counted(sum(isinstance(record, Review) for record in self.records), 'review')}"
        text += f"; {self.known:,} already there." if self.known else "."
        if conflicts:
            text += f" {counted(conflicts, 'case has', 'cases have')} conflicting reviews; all are kept, as disputed."
        if lost := handles.count(None):
            text += f" {counted(lost, 'id matches', 'ids match')} no single case; the reviews are kept and listed."
        return text


def from_project(book: Book, path: Path) -> Arrival:
    theirs, journal = Project(path).journal.by_uid.values(), book.journal
    left_out = (*_OWN_EVENTS, "audit") if book.sample else _OWN_EVENTS
    wanted = [record for record in theirs if not (isinstance(record, Event) and record.kind in left_out)]
    new = [record for record in wanted if record.uid not in journal.by_uid]
    book.keys.handles(record.key for record in new if isinstance(record, Review))
    return Arrival(new, sum(isinstance(record, Review) and record.uid in journal.by_uid for record in wanted))


def _cells(path: Path) -> list[dict[str, str]]:
    with closing(Database()) as database:
        table = open_table(database, path, Settings(quotes="keep", pad_rows=True))
        names = [name for name in SHEET_COLUMNS if table.has(name)]
        if "id" not in names or not {"verdict", "cause", "note"} & set(names):
            wanted = ", ".join(SHEET_COLUMNS)
            raise Refusal(
                f"{path.name} is not a review sheet: it needs the columns {wanted}, and has {listed(table.names)}."
            )
        columns = [table.find(name) for name in names]
        rows = database.rows(f"SELECT {', '.join(map(table.trimmed, columns))} FROM {table.hold(columns)}")
    # Exports put an apostrophe before text that a spreadsheet would run as a formula.
    cells = ([re.sub(r"^'(?='*[-=+@\t\r])", "", cell) for cell in row] for row in rows)
    return [dict.fromkeys(SHEET_COLUMNS, "") | dict(zip(names, row, strict=True)) for row in cells]


def _verdict(path: Path, row: int, text: str) -> str:
    verdict = re.sub("[ _]", "-", name_key(text))
    if verdict not in ("", *VERDICTS, *FINDINGS):
        raise Refusal(
            f"{path.name}, row {row:,}, has the verdict {quoted(text)}. Nothing was imported. Write "
            f"{', '.join(VERDICTS)} or, for a case without a label, {' or '.join(FINDINGS)}."
        )
    return verdict


def from_sheet(book: Book, path: Path) -> Arrival:
    """A reviewer's later word replaces their own earlier one, and never anyone else's."""
    rows = [(n, row) for n, row in enumerate(_cells(path), 1) if row["verdict"] or row["cause"] or row["note"]]
    for number, row in rows:
        row["verdict"] = _verdict(path, number, row["verdict"])
        if not row["id"]:
            raise Refusal(f"{path.name}, row {number:,}, has a review but no id. Nothing was imported.")
    keys, journal = book.keys.parsed([row["id"] for _, row in rows]), book.journal
    causes = {name_key(cause): cause for cause in journal.causes()}
    new: dict[str, Record] = {}
    for (number, row), key, handle in zip(rows, keys, book.keys.handles(keys), strict=True):
        label = None if handle is None else book.label(handle)
        if label == UNKNOWN and row["verdict"] == "label-wrong":
            raise Refusal(
                f"{path.name}, row {number:,}: case {quoted(row['id'])} has no label that could be wrong. "
                "Nothing was imported. Write positive or negative."
            )
        who, cause = row["reviewer"] or path.name, causes.setdefault(name_key(row["cause"]), tidy(row["cause"]))
        said = (row["verdict"], cause, row["note"])
        uid = hashlib.sha256(json.dumps([key, {**row, "cause": name_key(cause)}]).encode()).hexdigest()[:32]
        own = [r for r in (journal.standing([key]) if handle is None else book.standing(handle)) if r.reviewer == who]
        if uid not in journal.by_uid and said not in [(r.verdict, journal.cause(r), r.note.strip()) for r in own]:
            replaces = tuple(review.uid for review in own) if row["reviewer"] else ()
            new[uid] = Review(key, who, *said, label, replaces, uid=uid)
    return Arrival(list(new.values()), len(rows) - len(new))
