"""Which case of today's data each review is on, and which reviews are on none."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from misslens.evaluation.data.case_ref import CaseRef
from misslens.evaluation.data.dataset import UNKNOWN
from misslens.evaluation.labels.misfits import NO_SINGLE_CASE, Misfits
from misslens.project.records import CaseKey, Review
from misslens.project.store import Project
from misslens.review.identity.carrying import CarriedReviews
from misslens.review.identity.identity_check import IdentityCheck
from misslens.review.identity.keys import CaseKeys
from misslens.review.label_classes import LabelClasses


class UnmatchedReview(NamedTuple):
    """A review in force that is on no case in today's data."""

    review: Review
    reason: str


class FiledReviews:
    """The reviews of one run, and those that carry to it, by case.

    Each list of them is oldest first, and means what it does in the journal.
    """

    def __init__(
        self, project: Project, keys: CaseKeys, classes: LabelClasses, label_of: Callable[[CaseRef], int]
    ) -> None:
        self._journal = project.journal
        self._run_id = project.run.id
        self._keys = keys
        self._classes = classes
        self._label_of = label_of
        self.unmatched: dict[CaseKey, list[UnmatchedReview]] = {}
        """The keys that name no single case, or another case than the one reviewed, with those reviews in force."""
        self._doubts: dict[CaseKey, str] = {}
        """The keys whose reviews count though they may be about another case, with the reason to think so."""
        self._identity = IdentityCheck(keys, self._label_changed)
        self._carried = CarriedReviews(keys, project.run.id, _runs_on_same_judgements(project))
        self._keys_by_case: dict[CaseRef, list[CaseKey]] = defaultdict(list)

    @property
    def misfits(self) -> Misfits:
        return Misfits(
            unmatched=Counter(reviews[-1].reason for reviews in self.unmatched.values()),
            doubtful=Counter(self._doubts.values()),
        )

    def look_up(self, keys: Sequence[CaseKey], incoming: Iterable[Review]) -> None:
        """The part of `take` that visits rows."""
        self._keys.find_cases(keys)
        reviews = [*self._journal.history(keys), *incoming]
        self._identity.look_up(self.made_here(reviews))
        self._carried.look_up(reviews)

    def made_here(self, reviews: Iterable[Review]) -> list[Review]:
        return [review for review in reviews if review.run == self._run_id]

    def standing_under(self, key: CaseKey) -> list[Review]:
        """This run's reviews in force, whichever case they are about."""
        return self.made_here(self._journal.standing([key], self._carried.counts_here))

    def take(self, changed_keys: set[CaseKey]) -> list[CaseRef]:
        """Files each key under its case or as unmatched, and returns the distinct cases that this may change."""
        reviews = self._journal.history(list(changed_keys))
        judged_anew = self._identity.take(self.made_here(reviews)) | self._carried.take(reviews)
        keys = sorted(changed_keys | judged_anew)
        matched_cases = []
        for key, case in zip(keys, self._keys.find_cases(keys), strict=True):
            if case is not None:
                matched_cases.append(case)
                case_keys = self._keys_by_case[case]
                if key not in case_keys:
                    case_keys.append(key)
            self._note_misfits(key, is_found=case is not None)
        return list(dict.fromkeys(matched_cases))

    def _note_misfits(self, key: CaseKey, *, is_found: bool) -> None:
        self.unmatched.pop(key, None)
        self._doubts.pop(key, None)
        if is_found and not self._identity.has_findings:
            return
        unmatched = []
        for review in self.standing_under(key):
            judgement = self._identity.judgement(review)
            if not is_found:
                unmatched.append(UnmatchedReview(review, NO_SINGLE_CASE))
            elif judgement is not None and judgement.is_other_case:
                unmatched.append(UnmatchedReview(review, judgement.reason))
            elif judgement is not None:
                self._doubts[key] = judgement.reason
        if unmatched:
            self.unmatched[key] = unmatched

    def _label_changed(self, reviews: Sequence[Review], case: CaseRef) -> bool:
        """Whether the case's label is neither one that these reviews saw, nor one that they gave it."""
        label = self._label_of(case)
        if label == UNKNOWN or any(review.label in (None, UNKNOWN) for review in reviews):
            return False
        as_seen = [replace(review, verdict="confirmed") for review in reviews]
        return all(self._classes.asserted_label(review, label) != label for review in (*reviews, *as_seen))

    def _of_todays_case(self, reviews: list[Review]) -> list[Review]:
        """Leaves out the reviews of other cases that had the same id."""
        reviews = list(filter(self._carried.counts_here, reviews))
        if not self._identity.has_findings:
            return reviews
        return [review for review in reviews if review.run != self._run_id or not self._identity.is_other_case(review)]

    def standing(self, case: CaseRef) -> list[Review]:
        keys = self._keys_by_case.get(case, ())
        return self._of_todays_case(self._journal.standing(keys, self._carried.counts_here))

    def live(self, case: CaseRef) -> list[Review]:
        return self._of_todays_case(self._journal.live(self._keys_by_case.get(case, ())))

    def history(self, case: CaseRef) -> list[Review]:
        return self._of_todays_case(self._journal.history(self._keys_by_case.get(case, ())))

    def is_unmatched(self, review: Review) -> bool:
        return any(review.uid == unmatched.review.uid for unmatched in self.unmatched.get(review.key, ()))

    def of_other_cases(self, reviews: Sequence[Review]) -> list[Review]:
        """Those of these reviews, not yet written, whose evidence shows that their ids now name other cases."""
        trial = IdentityCheck(self._keys, self._label_changed)
        trial.take(reviews)
        return [review for review in reviews if trial.is_other_case(review)]


def _runs_on_same_judgements(project: Project) -> set[str]:
    """Search runs name their queries and documents as the judgements do, so there the ids cannot start again."""
    judgements = project.run.own_settings.get("qrels")
    return {run.id for run in project.runs if judgements and run.own_settings.get("qrels") == judgements}
