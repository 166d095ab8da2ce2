"""What a project's records add up to. Records are only ever added, so merging two journals is their union."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple
from uuid import uuid4


class Key(NamedTuple):
    """Names a case in a way that outlives the order of the rows."""

    scheme: str
    """JSON: {"id": columns}, {"row": columns} or {"incident": []}."""
    text: str


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


def new_uid() -> str:
    return uuid4().hex


@dataclass(frozen=True)
class Review:
    key: Key
    reviewer: str
    verdict: str = ""
    cause: str = ""
    note: str = ""
    label: int | None = None
    """The label that the reviewer saw; None when the case was not in the data."""
    replaces: tuple[str, ...] = ()
    """The reviews that its author saw and superseded. Two that replace nothing of each other both stand."""
    time: str = field(default_factory=now)
    uid: str = field(default_factory=new_uid)


@dataclass(frozen=True)
class Event:
    kind: str
    """undo, redo, cause, rename, audit, lock or unlock."""
    who: str
    detail: dict[str, Any]
    time: str = field(default_factory=now)
    uid: str = field(default_factory=new_uid)


Record = Review | Event


class Journal:
    def __init__(self) -> None:
        self.by_key: dict[Key, list[Review]] = defaultdict(list)
        self.by_uid: dict[str, Record] = {}
        self.undone: set[str] = set()
        self._events: list[Event] = []
        self._renames: list[Event] = []

    def add(self, records: Iterable[Record]) -> set[Key]:
        """Returns the keys whose standing may have changed."""
        touched, undone, renames = set[Key](), self.undone, self._renames
        for record in records:
            self.by_uid[record.uid] = record
            if isinstance(record, Review):
                self.by_key[record.key].append(record)
                touched.add(record.key)
            else:
                self._events.append(record)
        self._events.sort(key=lambda event: event.time)
        self.undone = set()
        for event in self._events:
            if event.kind in ("undo", "redo"):
                (self.undone.update if event.kind == "undo" else self.undone.difference_update)(event.detail["uids"])
        self._renames = self.events("rename")
        if renames != self._renames:
            return set(self.by_key)
        changed = (self.by_uid.get(uid) for uid in undone ^ self.undone)
        return touched | {record.key for record in changed if isinstance(record, Review)}

    def events(self, *kinds: str) -> list[Event]:
        """Those not undone, oldest first."""
        return [event for event in self._events if event.kind in kinds and event.uid not in self.undone]

    def history(self, keys: Sequence[Key]) -> list[Review]:
        return [review for key in keys for review in self.by_key.get(key, ())]

    def live(self, keys: Sequence[Key]) -> list[Review]:
        return [review for review in self.history(keys) if review.uid not in self.undone]

    def standing(self, keys: Sequence[Key]) -> list[Review]:
        """The reviews in force: one, or several from reviewers who did not see each other's."""
        live = self.live(keys)
        replaced = {uid for review in live for uid in review.replaces}
        return [r for r in live if r.uid not in replaced and (r.verdict or r.cause or r.note)]

    def renamed(self, cause: str, time: str) -> str:
        """Today's name for a cause that was given at `time`."""
        for event in self._renames:
            if event.detail["old"] == cause and time <= event.time:
                cause = event.detail["new"]
        return cause

    def cause(self, review: Review) -> str:
        return self.renamed(review.cause, review.time)

    def causes(self) -> list[str]:
        """In the order of first use, so that their keys stay put."""
        made = [(event.time, event.detail["name"]) for event in self.events("cause")]
        first = dict[str, str]()
        for record in self.by_uid.values():
            if isinstance(record, Review) and record.cause and record.uid not in self.undone:
                first.setdefault(self.cause(record), record.time)
        named = [*((time, self.renamed(name, time)) for time, name in made), *((t, c) for c, t in first.items())]
        return list(dict.fromkeys(name for _, name in sorted(named)))
