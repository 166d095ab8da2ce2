"""Decides which reviews of other runs are about cases of this one.

Within a run, a review stays on its id until something speaks against it. Between runs, ids often start again, so it
takes proof: the id agrees, and so does what else identifies the case.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from misslens.evaluation.data.case_ref import CaseRef
from misslens.project.records import CaseKey, Evidence, Review
from misslens.review.identity.evidence_columns import Kind
from misslens.review.identity.keys import CaseKeys, goes_by_content
from misslens.review.identity.row_keys import BY_CONTENT
from misslens.review.identity.same_case import BITS_AGAINST_PER_CHANGE, ComparedCase, compare_cells

_BITS_THAT_PROVE = 12
"""Unrelated cases agree this well one time in 4,096."""


class _Sighting(NamedTuple):
    """A case as it was in one export of one run."""

    run: str
    version: str
    key: CaseKey

    @classmethod
    def of(cls, review: Review) -> "_Sighting":
        return cls(review.run, review.evidence.version if review.evidence else "", review.key)


class CarriedReviews:
    """Keeps a decision for each review that was made in another run."""

    def __init__(self, keys: CaseKeys, run_id: str, runs_with_same_ids: Collection[str] = ()) -> None:
        """runs_with_same_ids: those whose ids are known to mean what they mean here."""
        self._keys = keys
        self._run_id = run_id
        self._runs_with_same_ids = runs_with_same_ids
        self._compared: dict[_Sighting, ComparedCase] = {}
        self._carries_by_content: dict[CaseKey, bool] = {}
        self._taken_by_run: dict[str, set[_Sighting]] = defaultdict(set)
        self._carried: set[_Sighting] = set()

    def counts_here(self, review: Review) -> bool:
        """Whether it was made in this run, or carries to it."""
        if review.run == self._run_id:
            return True
        if goes_by_content(review.key):
            return self._carries_by_content.get(review.key, False)
        if review.evidence is None:
            return False
        return review.evidence.version == self._keys.evidence.version or _Sighting.of(review) in self._carried

    def look_up(self, reviews: Iterable[Review]) -> None:
        """Does the slow part of `take`. A job may call it."""
        others = [review for review in reviews if review.run != self._run_id]
        cases = self._keys.find_cases(review.key for review in others)
        by_id: dict[_Sighting, tuple[CaseRef, Evidence]] = {}
        by_content: dict[CaseKey, CaseRef] = {}
        for review, case in zip(others, cases, strict=True):
            if case is None or review.key in self._carries_by_content or _Sighting.of(review) in self._compared:
                continue
            if goes_by_content(review.key):
                by_content[review.key] = case
            elif review.evidence is not None:
                by_id[_Sighting.of(review)] = (case, review.evidence)
        if by_id:
            self._compare(by_id)
        if by_content:
            self._judge_content(by_content)

    def take(self, reviews: Sequence[Review]) -> set[CaseKey]:
        """Decides on those that are new, and again on all of their runs. Returns the keys whose decision changed."""
        self.look_up(reviews)
        runs_with_news = set()
        for sighting in (_Sighting.of(review) for review in reviews if review.run != self._run_id):
            if sighting in self._compared and sighting not in self._taken_by_run[sighting.run]:
                self._taken_by_run[sighting.run].add(sighting)
                runs_with_news.add(sighting.run)
        changed: set[_Sighting] = set()
        for run_id in runs_with_news:
            sightings = self._taken_by_run[run_id]
            changed |= self._same_cases(run_id, list(sightings)) ^ (self._carried & sightings)
        self._carried = self._carried ^ changed
        return {sighting.key for sighting in changed}

    def _same_cases(self, run_id: str, sightings: Sequence[_Sighting]) -> set[_Sighting]:
        cases = [self._compared[sighting] for sighting in sightings]
        if run_id in self._runs_with_same_ids:
            decisions = [not case.changed(Kind.DEFINING) for case in cases]
        else:
            decisions = prove_same(cases)
        return {sighting for sighting, is_same in zip(sightings, decisions, strict=True) if is_same}

    def _compare(self, found: dict[_Sighting, tuple[CaseRef, Evidence]]) -> None:
        evidence = self._keys.evidence
        cases = [case for case, _stored in found.values()]
        todays = evidence.to_compare(cases, [stored for _case, stored in found.values()])
        for (sighting, (case, stored)), digests in zip(found.items(), todays, strict=True):
            cells = compare_cells(stored, digests, evidence.columns_of(case))
            self._compared[sighting] = ComparedCase(cells, label_changed=False)

    def _judge_content(self, found: dict[CaseKey, CaseRef]) -> None:
        """Every cell agrees, but among all the rows of a run some share an amount, a score and a label by chance."""
        evidence = self._keys.evidence
        for (key, case), todays in zip(found.items(), evidence.to_keep(list(found.values())), strict=True):
            columns = evidence.columns_of(case)
            keyed_names = json.loads(key.scheme)[BY_CONTENT]
            rare = []
            for name, digest in todays.digests.items():
                if name in keyed_names and columns[name].kind < Kind.CATEGORY and columns[name].is_unique(digest):
                    rare.append(columns[name])
            self._carries_by_content[key] = len(rare) > 1 or any(column.is_time or column.is_text for column in rare)


def prove_same(cases: Sequence[ComparedCase]) -> list[bool]:
    """For the cases of one other run, each set against the case that has its id here. A score proves nothing."""
    differing_count = sum(bool(case.changed(Kind.DEFINING)) or case.differs for case in cases)
    if 2 * differing_count >= len(cases):
        # The ids have started again, and among many cases some agree in one cell by chance.
        return [_is_beyond_chance(case) for case in cases]
    # A day, or a price from a short list, says little about one case. Agreeing in many, it shows that the ids hold.
    shared_bits = sum(cell.bits for case in cases for cell in case.agreeing(Kind.DEFINING))
    ids_hold = not differing_count and shared_bits >= _BITS_THAT_PROVE
    return [_is_same(case, ids_hold=ids_hold) for case in cases]


def _is_beyond_chance(case: ComparedCase) -> bool:
    rare_count = sum(cell.is_unique for cell in case.agreeing(Kind.DEFINING))
    return rare_count > 1 and not case.changed(Kind.DEFINING, Kind.VARIED, Kind.CATEGORY)


def _is_same(case: ComparedCase, *, ids_hold: bool) -> bool:
    if case.changed(Kind.DEFINING):
        return False
    support = sum(cell.bits for cell in case.agreeing(Kind.DEFINING, Kind.VARIED, Kind.CATEGORY))
    change_count = len(case.changed(Kind.VARIED, Kind.CATEGORY))
    if case.is_recognised or (ids_hold and case.agreeing(Kind.DEFINING)):
        return support >= BITS_AGAINST_PER_CHANGE * change_count
    return not change_count and support >= _BITS_THAT_PROVE
