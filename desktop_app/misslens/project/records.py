"""The records of a project's journal: reviews and events."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple
from uuid import uuid4

FIRST_RUN = "first"
"""The id of the run that a project begins with. Copies of a format 1 project thus agree on it."""


class CaseKey(NamedTuple):
    """Identifies a case in a way that does not depend on the order of the rows."""

    scheme: str
    """How the text was formed, as JSON: {"id": columns}, {"row": columns} or {"incident": []}."""
    text: str


def now() -> str:
    """The current time in UTC, as ISO text. Such texts sort in the order of their times."""
    return datetime.now(UTC).isoformat(timespec="microseconds")


def new_uid() -> str:
    return uuid4().hex


class Evidence(NamedTuple):
    """What a case looked like when it was reviewed, by which to notice that its id has come to name another."""

    version: str
    """The same for the reviews that were made on one export of the data."""
    digests: dict[str, str]
    """A short digest of each of some cells, by the column's case-folded name."""
    score: str
    """Which of those columns was the score."""


@dataclass(frozen=True)
class Review:
    """One reviewer's verdict, causes and note on one case."""

    key: CaseKey
    reviewer: str
    verdict: str = ""
    causes: tuple[str, ...] = ()
    note: str = ""
    label: int | None = None
    """The case's label when the verdict was given, or None if the case was not in the data."""
    replaces: tuple[str, ...] = ()
    """The uids of the reviews that its author saw and superseded. If neither of two replaces the other, both stand."""
    time: str = field(default_factory=now)
    uid: str = field(default_factory=new_uid)
    positives: tuple[str, ...] = ()
    """The label values that counted as positive when the verdict was given."""
    verdict_by: str = ""
    """Who gave the verdict, if the reviewer changed only the cause or the note of someone else's review."""
    sheet: str = ""
    """The name of the review sheet that it was imported from, if any."""
    evidence: Evidence | None = field(default=None, hash=False)
    """None if the key is the case's content, the case was not in the data, or an earlier MissLens saved the review."""
    right_label: str = ""
    """With the verdict label-wrong, the label that the case should have, if the reviewer named it."""
    declined: tuple[str, ...] = ()
    """The causes that no rule may give this case."""
    run: str = FIRST_RUN
    """The id of the run in which it was made."""

    @property
    def cause(self) -> str:
        """Its causes, for reading."""
        return "; ".join(self.causes)

    @property
    def verdict_author(self) -> str:
        """The person who gave the verdict."""
        return self.verdict_by or self.reviewer


@dataclass(frozen=True)
class Event:
    """Anything done to a project other than reviewing a case."""

    kind: str
    """Those in docs/project-format.md. A later version's kinds are kept, unused."""
    who: str
    detail: dict[str, Any]
    """JSON, whose keys depend on the kind."""
    time: str = field(default_factory=now)
    uid: str = field(default_factory=new_uid)

    @property
    def run(self) -> str:
        """The id of the run that an audit, a lock or an unlock is about."""
        return str(self.detail.get("run", FIRST_RUN))


Record = Review | Event


def time_after(records: Iterable[Record]) -> str:
    """The time for a record that must follow these, even if a clock was set back or a colleague's runs ahead."""
    current_time = now()
    latest_time = max((record.time for record in records), default="")
    if current_time > latest_time:
        return current_time
    just_after = datetime.fromisoformat(latest_time) + timedelta(microseconds=1)
    return just_after.isoformat(timespec="microseconds")


def chronological_key(record: Record) -> tuple[str, str]:
    """A sort key, oldest first, that is the same in every copy of a project however the copies were merged."""
    return record.time, record.uid
