"""A project's records (reviews and events), and the journal that works out which of them are in force.

Records are only ever added. A change is a new review that replaces an old one, and an undo is an event. Merging two
journals is therefore taking their union.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple
from uuid import uuid4

FIRST_RUN = "first"
"""The id of the run that a project begins with. Copies of a format 1 project thus agree on it."""
_KINDS_THAT_MAKE_A_CAUSE = ("cause", "conditions")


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


class _CauseMention(NamedTuple):
    """Where a record names a cause. These sort in the order of first use."""

    time: str
    place: int
    """Among the causes of one review."""
    name: str


class Journal:
    """Every record of a project, in memory, indexed by case and by uid."""

    def __init__(self) -> None:
        self.by_key: dict[CaseKey, list[Review]] = defaultdict(list)
        self.by_uid: dict[str, Record] = {}
        self.undone: set[str] = set()
        """The uids of the records that are undone at present."""
        self.changes: list[set[CaseKey]] = []
        """The keys that each call of `add` affected, so that several readers can each catch up."""
        self._replaced_by: dict[str, list[Review]] = defaultdict(list)
        self._all_events: list[Event] = []
        self._renames: list[Event] = []
        """With the deletions of causes."""
        self._uids_by_deletion: dict[str, frozenset[str]] = {}
        self._cached_causes: list[str] | None = None

    def add(self, records: Iterable[Record]) -> set[CaseKey]:
        """Adds the records that are new, and returns the keys whose standing reviews may have changed."""
        new_review_uids: list[str] = []
        new_events: list[Event] = []
        for record in records:
            if record.uid in self.by_uid:
                continue
            self.by_uid[record.uid] = record
            if isinstance(record, Review):
                self._add_review(record)
                new_review_uids.append(record.uid)
            else:
                new_events.append(record)

        affected_keys = self._keys_affected_by(new_review_uids)
        if new_events:
            affected_keys |= self._add_events(new_events)
        self.changes.append(affected_keys)
        return affected_keys

    def _add_review(self, review: Review) -> None:
        self.by_key[review.key].append(review)
        for replaced_uid in review.replaces:
            self._replaced_by[replaced_uid].append(review)
        known_causes = self._cached_causes
        if known_causes is not None and any(cause not in known_causes for cause in self.current_causes(review)):
            self._cached_causes = None

    def _add_events(self, events: list[Event]) -> set[CaseKey]:
        """Returns the keys whose standing reviews these events may have changed."""
        undone_before = self.undone
        renames_before = self._renames

        self._all_events = sorted([*self._all_events, *events], key=chronological_key)
        self.undone = self._find_undone_uids()
        self._cached_causes = None
        for event in events:
            if event.kind == "delete-cause":
                self._uids_by_deletion[event.uid] = frozenset(event.detail["uids"])
        self._renames = self.events("rename", "delete-cause")

        if self._renames != renames_before:
            return set(self.by_key)
        undone_or_restored = undone_before ^ self.undone
        return self._keys_affected_by(undone_or_restored)

    def _find_undone_uids(self) -> set[str]:
        undone: set[str] = set()
        # A redo undoes an undo, so it cannot bring back what some other undo took away.
        for event in reversed(self._all_events):
            if event.kind in ("undo", "redo") and event.uid not in undone:
                undone.update(event.detail["uids"])
        return undone

    def _keys_affected_by(self, uids: Iterable[str]) -> set[CaseKey]:
        """The keys of these reviews and of all the reviews that they replace: a case can have had several keys."""
        key_by_uid: dict[str, CaseKey] = {}
        pending_uids = list(uids)
        while pending_uids:
            uid = pending_uids.pop()
            record = self.by_uid.get(uid)
            if uid not in key_by_uid and isinstance(record, Review):
                key_by_uid[uid] = record.key
                pending_uids.extend(record.replaces)
        return set(key_by_uid.values())

    def events(self, *kinds: str) -> list[Event]:
        """The events of these kinds that are not undone, oldest first."""
        return [event for event in self._all_events if event.kind in kinds and event.uid not in self.undone]

    def build_retraction(self, kind: str, who: str, uids: Sequence[str]) -> Event:
        """Builds an undo of these records, or a redo of these undos. The event is not yet added."""
        retracted = [self.by_uid[uid] for uid in uids if uid in self.by_uid]
        return Event(kind, who, detail={"uids": list(uids)}, time=time_after(retracted))

    def history(self, keys: Sequence[CaseKey]) -> list[Review]:
        """Every review under these keys, oldest first."""
        reviews: list[Review] = []
        for key in keys:
            reviews.extend(self.by_key.get(key, ()))
        return sorted(reviews, key=chronological_key)

    def live(self, keys: Sequence[CaseKey]) -> list[Review]:
        """The reviews under these keys that are not undone, oldest first."""
        return [review for review in self.history(keys) if review.uid not in self.undone]

    def standing(self, keys: Sequence[CaseKey], counts: Callable[[Review], bool] = bool) -> list[Review]:
        """The reviews in force, oldest first. There are several when reviewers did not see each other's.

        A review for which `counts` is false neither stands nor replaces another.
        """
        filled = [review for review in self.live(keys) if counts(review) and not self._is_empty(review)]
        return [review for review in filled if not self._is_replaced(review, counts)]

    def _is_empty(self, review: Review) -> bool:
        """An empty review only clears the reviews that it replaces. Deleting its causes can leave a review empty."""
        return not (review.verdict or review.note or self.current_causes(review) or self.current_declined(review))

    def _is_replaced(self, review: Review, counts: Callable[[Review], bool]) -> bool:
        """Follows the whole chain of replacements, since undoing its middle must not bring back its beginning."""
        pending = list(self._replaced_by.get(review.uid, ()))
        while pending:
            successor = pending.pop()
            if successor.uid not in self.undone and counts(successor):
                return True
            pending.extend(self._replaced_by.get(successor.uid, ()))
        return False

    def current_causes(self, review: Review) -> tuple[str, ...]:
        """The review's causes, under their current names."""
        return self._current_cause_names(review.causes, review)

    def current_cause(self, review: Review) -> str:
        """The same, for reading."""
        return "; ".join(self.current_causes(review))

    def current_declined(self, review: Review) -> tuple[str, ...]:
        return self._current_cause_names(review.declined, review)

    def current_name(self, event: Event) -> str:
        """Of the cause that a `cause` or `conditions` event is about. It is empty if that cause was deleted."""
        return self._current_cause_name(event.detail["name"], event)

    def records_naming(self, cause: str) -> list[Record]:
        """Every record that names this cause under its current name or an earlier one, whether in force or not."""
        records: list[Record] = []
        for record in self.by_uid.values():
            if isinstance(record, Review):
                names = self._current_cause_names((*record.causes, *record.declined), record)
            else:
                names = (self.current_name(record),) if record.kind in _KINDS_THAT_MAKE_A_CAUSE else ()
            if cause in names:
                records.append(record)
        return records

    def causes(self) -> list[str]:
        """The current name of every cause. They are in the order of first use, so that their shortcuts stay put."""
        if self._cached_causes is None:
            self._cached_causes = self._list_causes()
        return list(self._cached_causes)

    def renames_of(self, *causes: str) -> list[Event]:
        """The events that renamed or deleted these causes. A record that uses a name afresh must follow them."""
        return [event for event in self._renames if event.detail["old"] in causes]

    def _current_cause_names(self, causes: tuple[str, ...], record: Record) -> tuple[str, ...]:
        if not causes or not self._renames:
            return causes
        names = [self._current_cause_name(cause, record) for cause in causes]
        return tuple(dict.fromkeys(name for name in names if name))

    def _current_cause_name(self, cause: str, record: Record) -> str:
        """A deletion reaches only the records that its author saw, so that a colleague's cannot wipe out others."""
        for event in self._renames:
            if event.detail["old"] != cause:
                continue
            if event.kind == "rename" and record.time <= event.time:
                cause = event.detail["new"]
            elif record.uid in self._uids_by_deletion.get(event.uid, ()):
                return ""
        return cause

    def _list_causes(self) -> list[str]:
        events = self.events(*_KINDS_THAT_MAKE_A_CAUSE)
        mentions = [_CauseMention(event.time, 0, self.current_name(event)) for event in events]
        # The list is a copy because another thread may add records meanwhile.
        for record in list(self.by_uid.values()):
            if isinstance(record, Review) and record.uid not in self.undone:
                names = self.current_causes(record)
                mentions += [_CauseMention(record.time, place, name) for place, name in enumerate(names)]
        return list(dict.fromkeys(mention.name for mention in sorted(mentions) if mention.name))
