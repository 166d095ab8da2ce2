"""How a case is named while the data is open. Across openings it is named by a key: see `review/identity/keys.py`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from misslens.core.arrays import Ints, Mask


@dataclass(frozen=True, slots=True)
class CaseRef:
    """One case: a source row, or an incident."""

    code: int
    """Both kinds in one integer, for arrays and for the place saved in a project. Only this module interprets it."""

    @classmethod
    def of_row(cls, row: int) -> "CaseRef":
        return cls(int(row))

    @classmethod
    def of_incident(cls, number: int) -> "CaseRef":
        return cls(-int(number) - 1)

    @property
    def is_incident(self) -> bool:
        return self.code < 0

    @property
    def row(self) -> int:
        if self.is_incident:
            raise TypeError("an incident is not a row")
        return self.code

    @property
    def incident_number(self) -> int:
        if not self.is_incident:
            raise TypeError("a row is not an incident")
        return -self.code - 1


@dataclass(frozen=True, eq=False)
class CaseRefs:
    """A sequence of cases in one array, since a queue can hold millions."""

    codes: Ints

    @classmethod
    def of(cls, cases: Iterable[CaseRef]) -> "CaseRefs":
        return cls(np.fromiter((case.code for case in cases), np.int64))

    @classmethod
    def of_rows(cls, rows: Ints) -> "CaseRefs":
        return cls(rows.astype(np.int64, copy=False))

    @classmethod
    def of_incidents(cls, numbers: Ints) -> "CaseRefs":
        return cls(-numbers.astype(np.int64) - 1)

    @classmethod
    def concatenate(cls, *sequences: "CaseRefs") -> "CaseRefs":
        return cls(np.concatenate([cases.codes for cases in sequences]))

    def __len__(self) -> int:
        return len(self.codes)

    def __iter__(self) -> Iterator[CaseRef]:
        return map(CaseRef, self.codes.tolist())

    def __getitem__(self, place: int) -> CaseRef:
        return CaseRef(int(self.codes[place]))

    def select(self, which: Ints | Mask | slice) -> "CaseRefs":
        return CaseRefs(self.codes[which])

    @property
    def is_incident(self) -> Mask:
        return self.codes < 0

    @property
    def incident_numbers(self) -> Ints:
        """Of the incidents among them, in their order."""
        numbers: Ints = -self.codes[self.is_incident] - 1
        return numbers

    def rows(self, *, for_incidents: int | Ints) -> Ints:
        """Each case's source row. Incidents get `for_incidents`: one value for all, or one for each in their order.

        The result may be this object's own array, so it must not be changed.
        """
        is_incident = self.is_incident
        if not is_incident.any():
            return self.codes
        rows = self.codes.copy()
        rows[is_incident] = for_incidents
        return rows

    def place_of(self, case: CaseRef) -> int | None:
        """Where the case first stands in this sequence, or None if it is not there."""
        places = np.flatnonzero(self.codes == case.code)
        return int(places[0]) if len(places) else None

    def is_among(self, others: "CaseRefs") -> Mask:
        return np.isin(self.codes, others.codes)

    def sorted(self) -> "SortedCaseRefs":
        return SortedCaseRefs(np.sort(self.codes))

    def union(self, others: "CaseRefs") -> "SortedCaseRefs":
        return SortedCaseRefs(np.union1d(self.codes, others.codes))


@dataclass(frozen=True, eq=False)
class SortedCaseRefs(CaseRefs):
    """Incidents first and then rows in the file's order, so that these questions need no pass over the cases."""

    @property
    def has_incidents(self) -> bool:
        return len(self) > 0 and self[0].is_incident

    @property
    def has_only_incidents(self) -> bool:
        return len(self) > 0 and self[-1].is_incident

    def count_present(self, cases: CaseRefs) -> int:
        """How many of `cases` are among these."""
        if len(self) == 0:
            return 0
        nearest_places = np.minimum(np.searchsorted(self.codes, cases.codes), len(self) - 1)
        return int(np.count_nonzero(self.codes[nearest_places] == cases.codes))
