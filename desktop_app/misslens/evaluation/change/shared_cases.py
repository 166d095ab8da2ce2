"""The cases that two runs both count, and which positives among them one run flags and the other does not."""

from typing import NamedTuple

import numpy as np

from misslens.core.arrays import NO_PARTNER, Ints, int_if_whole, reaches
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.case_ref import CaseRefs
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.data.ranking.ranked import RankedScores
from misslens.evaluation.data.sorting import GroupCodes
from misslens.evaluation.incidents.cases import IncidentCases
from misslens.evaluation.incidents.spans import NO_INCIDENT
from misslens.evaluation.labels.cause_rules import counted_cases
from misslens.evaluation.splits.split import Split

_BLOCK_SIZE = 4096
_LEAST_SHARE_TO_PAIR = 0.1
"""Of the larger run. With fewer shared, pairing would narrow no interval by more than a twentieth."""


class Cutoffs(NamedTuple):
    """Each run's own."""

    before: float
    now: float


class Turnover(NamedTuple):
    """The shared positives that one run flags and the other does not."""

    newly_missed: float
    newly_caught: float


class SharedCases:
    """The cases of both runs, with the labels and weights that they have now.

    The positives are sorted by today's score and cut into blocks, each ranked by the earlier score. Any two cutoffs
    then take a binary search in each block, and a look at the one block that today's cutoff divides.
    """

    @visits_rows
    def __init__(self, before: Split, now: Split, unit: str, partner_rows: Ints | None) -> None:
        """`partner_rows` has the earlier row of each row of today's. It is None if no row has one."""
        earlier_cases = before.sweep(unit).cases
        cases = now.sweep(unit).cases
        partners = _partners(before, now, unit, partner_rows)
        is_shared = partners != NO_PARTNER
        self.count = int_if_whole(cases.total_weight(is_shared))
        is_worth_pairing = np.count_nonzero(is_shared) > _LEAST_SHARE_TO_PAIR * max(len(cases), len(earlier_cases))
        self.partners = partners.astype(np.int32) if is_worth_pairing and self.count else None
        """For each of today's cases, its place among the earlier run's. None if the runs are as good as independent."""
        is_relabelled = is_shared.copy()
        is_relabelled[is_shared] = cases.positive[is_shared] != earlier_cases.positive[partners[is_shared]]
        self.relabelled = int_if_whole(cases.total_weight(is_relabelled))
        """How many of them have another label now."""

        are_same_cases = len(cases) == len(earlier_cases) and bool(is_shared.all())
        self.differ_only_in_labels = are_same_cases and np.array_equal(
            cases.score, earlier_cases.score[partners], equal_nan=True
        )

        has_weight = True if cases.weight is None else cases.weight > 0
        places = np.flatnonzero(is_shared & cases.positive & has_weight)
        # Those that no threshold flags come first.
        places = places[np.lexsort((cases.score[places], ~np.isnan(cases.score[places])))]
        self._positives = counted_cases(now, unit).select(places)
        self.earlier_places = partners[places]
        """Where the same cases are among the earlier run's."""
        self._score = cases.score[places]
        self._unscored_count = int(np.count_nonzero(np.isnan(self._score)))
        self._earlier_score = earlier_cases.score[self.earlier_places]
        self._weight = cases.weights(places)
        everyone = np.ones(len(places), bool)
        blocks = GroupCodes(np.arange(len(places)) // _BLOCK_SIZE, len(places) // _BLOCK_SIZE + 1)
        self._blocks = RankedScores(Cases(self._earlier_score, everyone, self._weight), everyone, grouped_by=blocks)

    def turnover(self, cutoffs: Cutoffs) -> Turnover:
        scored = self._score[self._unscored_count :]
        first_flagged = self._unscored_count + int(scored.searchsorted(scored.dtype.type(cutoffs.now)))
        divided = first_flagged // _BLOCK_SIZE
        below = slice(divided * _BLOCK_SIZE, first_flagged)
        above = slice(first_flagged, (divided + 1) * _BLOCK_SIZE)
        positions = self._blocks.position(cutoffs.before)
        missed = self._blocks.weight_from(positions)[:divided].sum()
        missed += self._weight[below][reaches(self._earlier_score[below], cutoffs.before)].sum()
        caught = self._blocks.weight_below(positions)[divided + 1 :].sum()
        caught += self._weight[above][~reaches(self._earlier_score[above], cutoffs.before)].sum()
        return Turnover(int_if_whole(missed), int_if_whole(caught))

    @visits_rows
    def turned(self, cutoffs: Cutoffs, *, to_missed: bool) -> CaseRefs:
        """The newly missed, or else the newly caught, in the file's order."""
        was_flagged = reaches(self._earlier_score, cutoffs.before)
        is_flagged = reaches(self._score, cutoffs.now)
        is_turned = was_flagged & ~is_flagged if to_missed else is_flagged & ~was_flagged
        return self._positives.select(is_turned).sorted()


def _partners(before: Split, now: Split, unit: str, partner_rows: Ints | None) -> Ints:
    """For each of today's cases, its place among the earlier run's. Held-out rows have none."""
    earlier_cases = before.sweep(unit).cases
    cases = now.sweep(unit).cases
    if partner_rows is None:
        return np.full(len(cases), NO_PARTNER, np.int8)
    earlier_incidents = before.incidents_counted(unit)
    incidents = now.incidents_counted(unit)
    earlier_places = np.arange(0 if earlier_incidents is None else len(earlier_incidents), len(earlier_cases))
    places = np.arange(0 if incidents is None else len(incidents), len(cases))

    # The spare element is the one that NO_PARTNER looks up.
    place_of_earlier_row = np.full(len(before.dataset) + 1, NO_PARTNER)
    place_of_earlier_row[earlier_cases.rows(earlier_places)] = earlier_places
    partners = np.full(len(cases), NO_PARTNER)
    partners[places] = place_of_earlier_row[partner_rows[cases.rows(places)]]
    if incidents is not None and earlier_incidents is not None:
        partners[: len(incidents)] = _incident_partners(earlier_incidents, incidents, partner_rows)
    return partners


def _incident_partners(before: IncidentCases, now: IncidentCases, partner_rows: Ints) -> Ints:
    """An incident is the same if it has the same entity and onset, or else a row in common."""
    partners = np.full(len(now), NO_PARTNER)
    if now.spans.dataset.times is not None:
        places_by_key: dict[object, list[int]] = {}
        for place, key in reversed(list(enumerate(_entities_and_onsets(before)))):
            places_by_key.setdefault(key, []).append(place)
        for place, key in enumerate(_entities_and_onsets(now)):
            if places_by_key.get(key):
                partners[place] = places_by_key[key].pop()

    rows = np.flatnonzero((partner_rows != NO_PARTNER) & (now.spans.incident_of_row != NO_INCIDENT))
    places = now.places[now.spans.incident_of_row[rows]]
    earlier_places = before.places[before.spans.incident_of_row[partner_rows[rows]]]
    are_open = (places >= 0) & (earlier_places >= 0) & ~np.isin(earlier_places, partners)
    taken = set()
    for place, earlier_place in np.unique([places[are_open], earlier_places[are_open]], axis=1).T.tolist():
        if partners[place] == NO_PARTNER and earlier_place not in taken:
            partners[place] = earlier_place
            taken.add(earlier_place)
    return partners


def _entities_and_onsets(incidents: IncidentCases) -> list[object]:
    spans = incidents.spans
    return [(spans.entity_name(number), int(spans.onset[number])) for number in incidents.numbers]
