"""All that a report is made from, fixed at one moment so that it can be written while the analyst works on."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

from misslens.analysis.analysis import Analysis
from misslens.analysis.gate.results import Gate
from misslens.analysis.runs.run_history import RunFigures, run_history
from misslens.core.progress import report_progress
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.case_ref import CaseRef, CaseRefs
from misslens.evaluation.evaluation import DataEvaluation, Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.project.journal import Journal
from misslens.project.records import CaseKey, Review
from misslens.reading.loading import LoadedData
from misslens.reports.content.fingerprints import check_sources, source_hashes
from misslens.review.case_rows import CaseOutcome, case_outcomes, source_cells
from misslens.review.identity.keys import CaseKeys, key_text
from misslens.review.index import ReviewIndex
from misslens.review.matched_reviews import MatchedReview
from misslens.review.queues import list_cases
from misslens.review.selection import QueueKind, Selection

_CELLS_PER_BATCH = 200_000
"""Each batch takes a pass over the held columns, which may be compressed, and must fit in memory as Python's texts."""
_LEAST_CASES_PER_BATCH = 5_000

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class CaseDetails:
    """What a report knows of one case."""

    standing: CaseOutcome
    reviews: list[Review]
    cells: tuple[str, ...]
    """A text for each column of the source."""
    rule_causes: tuple[str, ...]

    def said(self, field: str) -> str:
        """What its reviews have in this field. Where they conflict, all are shown."""
        texts = [getattr(review, field) for review in self.reviews]
        return " | ".join(dict.fromkeys(text for text in texts if text))

    @property
    def verdict(self) -> str:
        """In words, such as "label wrong, should be cat"."""
        verdict = self.said("verdict").replace("-", " ")
        right_label = self.said("right_label")
        return f"{verdict}, should be {right_label}" if right_label else verdict


@dataclass(frozen=True)
class Case(CaseDetails):
    """A case under the key by which a review sheet names it."""

    key: CaseKey

    @property
    def id(self) -> str:
        return key_text(self.key)


@dataclass(frozen=True, eq=False)
class ReportData:
    """An evaluation, with its data and the reviews that were in force when the report was asked for."""

    analysis: Analysis
    evaluation: Evaluation
    reviews: list[MatchedReview]
    with_cases: bool = False
    """Whether the PDF shows example cases, and the CSV report lists every error."""
    audit_lapsed: bool = False
    gate: Gate | None = None
    """Once `with_gate` has checked the requirements."""

    @classmethod
    def of(cls, analysis: Analysis, evaluation: Evaluation, *, with_cases: bool = False) -> "ReportData":
        review_index = analysis.review_index
        return cls(
            analysis=analysis,
            evaluation=evaluation,
            reviews=[] if review_index is None else _credited_reviews(review_index),
            with_cases=with_cases and analysis.loaded is not None,
            audit_lapsed=review_index is not None and review_index.audit_lapsed,
        )

    @property
    def name(self) -> str:
        loaded = self.analysis.loaded
        return "Typed matrix" if loaded is None else loaded.name

    @property
    def files(self) -> list[Path]:
        return [*(path for run in self._runs for path in run.files), *map(Path, self.analysis.settings.texts)]

    @cached_property
    def hashes(self) -> list[tuple[str, str]]:
        return list(dict.fromkeys(named_hash for run in self._runs for named_hash in source_hashes(run)))

    def check_sources(self) -> None:
        """The hashes may be as old as the export step's first pages."""
        for run in self._runs:
            check_sources(run)

    @property
    def _runs(self) -> list[LoadedData]:
        """The present one, and any that it is set against."""
        earlier = self.analysis.earlier
        return list(filter(None, (self.analysis.loaded, earlier.loaded if earlier else None)))

    def once(self, work: Callable[..., _Result], *arguments: Hashable) -> _Result:
        """`work(self, *arguments)`, kept for this report and its copies, which differ in wording and `with_cases`."""
        key = (work, *arguments)
        if key not in self._results:
            self._results[key] = work(self, *arguments)
        return cast(_Result, self._results[key])

    @cached_property
    def _results(self) -> dict[Hashable, Any]:
        return {}

    @property
    def loaded(self) -> LoadedData:
        assert self.analysis.loaded is not None, "a typed matrix has no cases"
        return self.analysis.loaded

    @property
    def scored(self) -> ScoredEvaluation:
        assert isinstance(self.evaluation, ScoredEvaluation), "this report has no scores"
        return self.evaluation

    @cached_property
    def drawn_charts(self) -> dict[bytes, str]:
        """Where the PDF's writer keeps what it has drawn of this result."""
        return {}

    @cached_property
    def run_history(self) -> list[RunFigures]:
        return run_history(self.analysis, self.evaluation)

    @cached_property
    @visits_rows
    def errors_and_reviewed(self) -> CaseRefs:
        """The misses and then the false alarms, each costliest first, and then the other reviewed cases."""
        loaded = self.loaded
        misses = list_cases(loaded, self.evaluation, Selection(QueueKind.MISSED))
        false_alarms = list_cases(loaded, self.evaluation, Selection(QueueKind.FALSE_ALARMS))
        reviewed = list_cases(loaded, self.evaluation, Selection(QueueKind.REVIEWED))
        errors = CaseRefs.concatenate(misses, false_alarms)
        # The errors can be millions, and searching among the few that are reviewed spares sorting them all.
        reviewed_errors = errors.select(errors.is_among(reviewed))
        other_reviewed = reviewed.select(~reviewed.is_among(reviewed_errors))
        return CaseRefs.concatenate(errors, other_reviewed)

    def cases(self, cases: CaseRefs) -> Iterator[Case]:
        """Describes these cases, fetching a batch of them at a time."""
        batch_size = max(_CELLS_PER_BATCH // len(self.loaded.columns), _LEAST_CASES_PER_BATCH)
        keys = CaseKeys(self.loaded, for_one_listing=len(cases) <= batch_size)
        for start in range(0, len(cases), batch_size):
            report_progress(start / len(cases))
            batch = cases.select(slice(start, start + batch_size))
            yield from map(Case, *self._fetch_details(batch), keys.for_listing(list(batch)))

    def details_of(self, cases: CaseRefs) -> list[CaseDetails]:
        """For a few cases. It spares their keys, which in data without ids take a digest of every row."""
        return list(map(CaseDetails, *self._fetch_details(cases)))

    def _fetch_details(self, cases: CaseRefs) -> tuple[list[Any], ...]:
        """A list for each field of `CaseDetails`."""
        evaluation = self.evaluation
        assert isinstance(evaluation, DataEvaluation)
        return (
            case_outcomes(evaluation, cases),
            [self._reviews_by_case.get(case, []) for case in cases],
            source_cells(self.loaded, cases),
            _causes_by_rule(evaluation, cases),
        )

    @cached_property
    def _reviews_by_case(self) -> dict[CaseRef | None, list[Review]]:
        reviews_by_case: dict[CaseRef | None, list[Review]] = {}
        for review, reviewed_case in self.reviews:
            reviews_by_case.setdefault(reviewed_case, []).append(review)
        return reviews_by_case


def _causes_by_rule(evaluation: DataEvaluation, cases: CaseRefs) -> list[tuple[str, ...]]:
    if evaluation.reviewed is None:
        return [()] * len(cases)
    return evaluation.reviewed.case_causes.by_rule(cases, evaluation.cutoff)


def _credited_reviews(review_index: ReviewIndex) -> list[MatchedReview]:
    credited = []
    for review, case in review_index.all_standing():
        for contribution in _split_by_author(review_index.journal, review):
            credited.append(MatchedReview(contribution, case))
    return credited


def _split_by_author(journal: Journal, review: Review) -> list[Review]:
    """A review that carries on another person's verdict is split, so that each is credited with their own words."""
    if review.verdict_author == review.reviewer or not review.verdict:
        return [review]
    verdict_time = _origin_of_verdict(journal, review).time
    verdict = replace(review, reviewer=review.verdict_author, causes=(), declined=(), note="", time=verdict_time)
    if review.causes or review.declined or review.note:
        return [verdict, replace(review, verdict="", right_label="")]
    return [verdict]


def _origin_of_verdict(journal: Journal, review: Review) -> Review:
    """Follows the reviews that this one replaced, back to the one in which its verdict was given."""
    origin = review
    uids_to_try = list(review.replaces)
    while uids_to_try and origin.verdict_by:
        earlier = journal.by_uid.get(uids_to_try.pop())
        if not isinstance(earlier, Review):
            continue
        if earlier.verdict_author == review.verdict_author and earlier.verdict == review.verdict:
            origin = earlier
            uids_to_try = list(earlier.replaces)
    return origin
