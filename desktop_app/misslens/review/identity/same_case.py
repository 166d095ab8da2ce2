"""Decides whether the cases that were reviewed in one export are those that have their ids today.

Each case is judged by its own cells, and then by what became of the other cases that were reviewed in that export.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from misslens.core.formatting import quoted_list
from misslens.project.records import Evidence
from misslens.review.identity.cell_digests import digests_agree
from misslens.review.identity.evidence_columns import EvidenceColumn, Kind

BITS_AGAINST_PER_CHANGE = 2.5
"""A cell of the same case is taken to change about one time in six."""
_LEAST_CASES_FOR_A_PATTERN = 3
_SHARE_THAT_SHOWS_A_RESTART = 2 / 3
_SHARE_THAT_SHOWS_A_SHUFFLE = 1 / 3
"""Shuffling two equal classes changes half of the values, so the share must be well below that."""
_SIGNS_THAT_PROVE_A_RESTART = 3
_NAMES_SHOWN = 4


class ComparedCell(NamedTuple):
    """A cell that a case had both when it was reviewed and today."""

    column: str
    kind: Kind
    agrees: bool
    bits: float
    """How surprising it would be for an unrelated case to agree."""
    is_unique: bool


class Judgement(NamedTuple):
    """Why a review is not, or may not be, about the case that has its id today."""

    is_other_case: bool
    reason: str


@dataclass(frozen=True)
class ComparedCase:
    """One reviewed case, set against the case that has its id today."""

    cells: Sequence[ComparedCell]
    label_changed: bool
    """Other than as the review said that it should."""

    def changed(self, *kinds: Kind) -> list[str]:
        return [cell.column for cell in self.cells if cell.kind in kinds and not cell.agrees]

    def agreeing(self, *kinds: Kind) -> list[ComparedCell]:
        return [cell for cell in self.cells if cell.kind in kinds and cell.agrees]

    @property
    def has_lost_what_defines_it(self) -> bool:
        return len(self.changed(Kind.DEFINING)) > 1 and not self.agreeing(Kind.DEFINING, Kind.OUTPUT)

    @property
    def is_recognised(self) -> bool:
        """Whether a value that few other cases have is still there."""
        if self.has_lost_what_defines_it:
            return False
        return any(cell.is_unique for cell in self.agreeing(Kind.DEFINING, Kind.VARIED))

    @property
    def balance(self) -> float:
        """The evidence for the same case less that against it, in bits."""
        support = sum(cell.bits for cell in self.agreeing(Kind.DEFINING, Kind.VARIED))
        support += sum(cell.bits for cell in self.agreeing(Kind.OUTPUT) if cell.is_unique)
        return support - BITS_AGAINST_PER_CHANGE * len(self.changed(Kind.DEFINING, Kind.VARIED))

    @property
    def differs(self) -> bool:
        """One varied column of unknown meaning is not enough: it may be another detector's score."""
        if not self.changed(Kind.DEFINING) and len(self.changed(Kind.VARIED)) < 2:
            return False
        if self.is_recognised:
            return False
        return self.has_lost_what_defines_it or self.balance < 0

    def without(self, columns: set[str]) -> "ComparedCase":
        return replace(self, cells=[cell for cell in self.cells if cell.column not in columns])


def compare_cells(
    stored: Evidence, todays: Mapping[str, str], columns: Mapping[str, EvidenceColumn]
) -> list[ComparedCell]:
    """A column that was added, dropped or left empty says nothing."""
    cells = []
    for name, stored_digest in stored.digests.items():
        digest = todays.get(name)
        if not digest:
            continue
        column = columns[name]
        kind = Kind.OUTPUT if name == stored.score else column.kind
        bits = -math.log2(column.chance_of(digest))
        agrees = digests_agree(stored_digest, digest)
        cells.append(ComparedCell(column.name, kind, agrees, bits, column.is_unique(digest)))
    return cells


def judge_cases(cases: Sequence[ComparedCase]) -> list[Judgement | None]:
    """Judges the cases that were reviewed in one export. None means that nothing speaks against a case."""
    rewritten = _rewritten_columns(cases)
    cases = [case.without(rewritten) for case in cases]
    differing_count = sum(case.differs for case in cases)
    is_pattern = differing_count >= _LEAST_CASES_FOR_A_PATTERN
    if is_pattern and differing_count >= _SHARE_THAT_SHOWS_A_RESTART * len(cases):
        return [_judge_after_restart(case) for case in cases]

    unconfirmed = [case for case in cases if not case.differs and not _is_confirmed(case)]
    shared_judgement = _judge_together(unconfirmed) if 2 * len(unconfirmed) > len(cases) else None
    judgements: list[Judgement | None] = []
    for case in cases:
        if case.differs:
            judgements.append(_other_case(case))
        else:
            judgements.append(None if _is_confirmed(case) else shared_judgement)
    return judgements


def _is_confirmed(case: ComparedCase) -> bool:
    return case.is_recognised or case.balance > 0


def _rewritten_columns(cases: Sequence[ComparedCase]) -> set[str]:
    """The columns that changed even in the cases that are plainly the same, if those are most of the cases."""
    recognised = [case for case in cases if case.is_recognised]
    if 2 * len(recognised) <= len(cases):
        return set()
    change_counts = Counter(name for case in recognised for name in case.changed(Kind.DEFINING, Kind.VARIED))
    return {name for name, count in change_counts.items() if 2 * count > len(recognised)}


def _other_case(case: ComparedCase) -> Judgement:
    names = quoted_list(case.changed(Kind.DEFINING) or case.changed(Kind.VARIED), _NAMES_SHOWN)
    return Judgement(is_other_case=True, reason=f"The id now names another case, which differs in {names}")


def _judge_after_restart(case: ComparedCase) -> Judgement | None:
    """Among many cases, some agree in one cell by chance, and some have nothing to compare."""
    if case.differs:
        return _other_case(case)
    if case.balance > 0 and not case.changed(Kind.DEFINING):
        return None
    return Judgement(is_other_case=True, reason="Most ids that were reviewed with this one now name other cases")


def _judge_together(cases: Sequence[ComparedCase]) -> Judgement | None:
    """For cases whose own cells settle nothing. A restart changes their scores, and shuffles all else."""
    rescored_count = sum(not case.agreeing(Kind.OUTPUT) for case in cases)
    if len(cases) < 2 or 2 * rescored_count <= len(cases):
        return None
    least_changes = max(_SHARE_THAT_SHOWS_A_SHUFFLE * len(cases), 2)
    category_changes = Counter(name for case in cases for name in case.changed(Kind.CATEGORY))
    varied_changes = Counter(name for case in cases for name in case.changed(Kind.VARIED))
    shuffled = [name for name, count in (varied_changes + category_changes).items() if count >= least_changes]
    labels_changed = sum(case.label_changed for case in cases) >= least_changes

    categories = {cell.column for case in cases for cell in case.cells if cell.kind is Kind.CATEGORY and cell.bits > 0}
    has_steady_category = any(not category_changes[name] for name in categories)
    sign_count = len(shuffled) + labels_changed
    if not sign_count or (has_steady_category and not labels_changed):
        return None
    if sign_count == 1 and not labels_changed and not varied_changes:
        # One category alone is a status, whatever its name.
        return None

    what_changed = [quoted_list(shuffled, _NAMES_SHOWN)] if shuffled else []
    if labels_changed:
        what_changed.append("their label")
    finding = f"many of the reviewed cases differ in {', '.join(what_changed)} and their score"
    is_proved = sign_count >= _SIGNS_THAT_PROVE_A_RESTART and len(cases) >= _LEAST_CASES_FOR_A_PATTERN
    if is_proved and not has_steady_category:
        return Judgement(is_other_case=True, reason=f"The ids now name other cases: {finding}")
    return Judgement(is_other_case=False, reason=finding)
