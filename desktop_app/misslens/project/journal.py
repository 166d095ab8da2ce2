"""The journal, which works out which of a project's records are in force.

Records are only ever added. A change is a new review that replaces an old one, and an undo is an event. Merging two
journals is therefore taking their union.
"""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from misslens.project.records import CaseKey, Event, Record, Review, chronological_key, time_after

_KINDS_THAT_MAKE_A_CAUSE = ("cause", "conditions")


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
        self._causes_lock = threading.Lock()
        """A list that one thread makes while another adds records would stay out of date."""

    def add(self, records: Iterable[Record]) -> set[CaseKey]:
        """Adds the records that are new, and returns the keys whose standing reviews may have changed."""
        with self._causes_lock:
            return self._add(records)

    def _add(self, records: Iterable[Record]) -> set[CaseKey]:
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
        causes = self._cached_causes
        if causes is None:
            with self._causes_lock:
                causes = self._cached_causes = self._list_causes()
        return list(causes)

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
        for record in self.by_uid.values():
            if isinstance(record, Review) and record.uid not in self.undone:
                names = self.current_causes(record)
                mentions += [_CauseMention(record.time, place, name) for place, name in enumerate(names)]
        return list(dict.fromkeys(mention.name for mention in sorted(mentions) if mention.name))
