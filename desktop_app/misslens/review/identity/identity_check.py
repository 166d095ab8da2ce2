"""Finds the reviews whose id has come to name another case, as when ids restart in each export."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from misslens.evaluation.data.case_ref import CaseRef
from misslens.project.records import CaseKey, Evidence, Review
from misslens.review.identity.keys import CaseKeys
from misslens.review.identity.same_case import ComparedCase, ComparedCell, Judgement, compare_cells, judge_cases


class _Sighting(NamedTuple):
    """A case as it was in one export. All its reviews in that export are judged as one."""

    version: str
    key: CaseKey


class IdentityCheck:
    """Keeps a judgement for each review that was made on another export than today's."""

    def __init__(self, keys: CaseKeys, label_changed: Callable[[Sequence[Review], CaseRef], bool]) -> None:
        self._keys = keys
        self._label_changed = label_changed
        self._cells: dict[_Sighting, list[ComparedCell]] = {}
        self._reviews: dict[_Sighting, dict[str, Review]] = defaultdict(dict)
        self._compared: dict[str, dict[CaseKey, ComparedCase]] = defaultdict(dict)
        self._judgements: dict[_Sighting, Judgement | None] = {}
        self.has_findings = False

    def judgement(self, review: Review) -> Judgement | None:
        if review.evidence is None:
            return None
        return self._judgements.get(_Sighting(review.evidence.version, review.key))

    def is_other_case(self, review: Review) -> bool:
        judgement = self.judgement(review)
        return judgement is not None and judgement.is_other_case

    def look_up(self, reviews: Iterable[Review]) -> None:
        """Does the slow part of `take`. It changes no judgement, so a job may call it."""
        evidence_by_sighting: dict[_Sighting, Evidence] = {}
        for review in reviews:
            sighting = self._earlier_sighting(review)
            if review.evidence is not None and sighting is not None and sighting not in self._cells:
                evidence_by_sighting[sighting] = review.evidence
        if not evidence_by_sighting:
            return
        cases = self._keys.find_cases(sighting.key for sighting in evidence_by_sighting)
        found = {sighting: case for sighting, case in zip(evidence_by_sighting, cases, strict=True) if case is not None}
        stored = [evidence_by_sighting[sighting] for sighting in found]
        todays = self._keys.evidence.to_compare(list(found.values()), stored)
        for (sighting, case), evidence, digests in zip(found.items(), stored, todays, strict=True):
            self._cells[sighting] = compare_cells(evidence, digests, self._keys.evidence.columns_of(case))

    def take(self, reviews: Sequence[Review]) -> set[CaseKey]:
        """Judges those that are new, and again all of their exports. Returns the keys whose judgement changed."""
        self.look_up(reviews)
        new_sightings = []
        for review in reviews:
            sighting = self._earlier_sighting(review)
            if sighting is not None and sighting in self._cells and review.uid not in self._reviews[sighting]:
                self._reviews[sighting][review.uid] = review
                new_sightings.append(sighting)
        if not new_sightings:
            return set()

        cases = self._keys.find_cases(sighting.key for sighting in new_sightings)
        for sighting, case in zip(new_sightings, cases, strict=True):
            label_changed = case is not None and self._label_changed(list(self._reviews[sighting].values()), case)
            self._compared[sighting.version][sighting.key] = ComparedCase(self._cells[sighting], label_changed)
        changed_keys: set[CaseKey] = set()
        for version in {sighting.version for sighting in new_sightings}:
            changed_keys |= self._judge(version)
        self.has_findings = any(self._judgements.values())
        return changed_keys

    def _judge(self, version: str) -> set[CaseKey]:
        compared = self._compared[version]
        changed_keys = set()
        for key, judgement in zip(compared, judge_cases(list(compared.values())), strict=True):
            sighting = _Sighting(version, key)
            if judgement != self._judgements.get(sighting):
                self._judgements[sighting] = judgement
                changed_keys.add(key)
        return changed_keys

    def _earlier_sighting(self, review: Review) -> _Sighting | None:
        if review.evidence is None or review.evidence.version == self._keys.evidence.version:
            return None
        return _Sighting(review.evidence.version, review.key)
