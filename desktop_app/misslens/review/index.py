"""The review index: a project's reviews, matched to the cases of today's data."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy

from misslens.core.errors import InputError
from misslens.core.row_work import row_work, visits_rows
from misslens.evaluation.data.case_ref import CaseRef, CaseRefs
from misslens.evaluation.data.dataset import POSITIVE
from misslens.evaluation.labels.audit_sample import AuditSample
from misslens.evaluation.labels.case_review import CaseReview
from misslens.evaluation.labels.cause_rules import CauseRule, Criterion
from misslens.evaluation.labels.misfits import Misfits
from misslens.evaluation.labels.reviewed_cases import ReviewedCases
from misslens.evaluation.splits.split import Split
from misslens.project.records import CaseKey, Event, Evidence, Record, Review, chronological_key, time_after
from misslens.project.store import Project
from misslens.reading.loading import LoadedData
from misslens.review import cause_events
from misslens.review.audit_events import audited_keys, draw_audit, read_audit_sample
from misslens.review.cause_matching import CauseMatcher
from misslens.review.filed_reviews import FiledReviews, UnmatchedReview
from misslens.review.identity.keys import CaseKeys, goes_by_content
from misslens.review.label_classes import LabelClasses
from misslens.review.matched_reviews import MatchedReview, with_todays_keys
from misslens.review.new_labels import Relabeller
from misslens.review.verdicts import CaseHistory, ReviewChanges
from misslens.settings.threshold_value import Threshold

MOST_AT_ONCE = 10_000
"""The most cases that one action may review."""


def check_at_once(case_count: int) -> None:
    if case_count > MOST_AT_ONCE:
        raise InputError(f"At most {MOST_AT_ONCE:,} cases can be tagged at once, and {case_count:,} are selected.")


def keys_in(project: Project) -> list[CaseKey]:
    """Every key that a review index of this project will look up."""
    return [*project.journal.by_key, *audited_keys(project.run_events("audit"))]


class ReviewIndex:
    """Reads and writes a project's reviews by case.

    Each method that writes returns the uids of its records, by which they can be undone. Threads may read
    while one of them writes.
    """

    def __init__(self, project: Project, loaded: LoadedData, keys: CaseKeys) -> None:
        self.project = project
        self.journal = project.journal
        self.loaded = loaded
        self.keys = keys
        self.reviews: dict[CaseRef, CaseReview] = {}
        """Each case that has a review in force."""
        self.sample: AuditSample | None = None
        self.audit_lapsed = False
        """An audit was drawn, but from other cases or on another score than today's, so it gives no figures."""
        self._standing_by_case: dict[CaseRef, Sequence[Review]] = {}
        self._audit: Event | None = None
        self._changes_taken = 0
        self._classes = LabelClasses.of(loaded.labelling)
        self.relabeller = Relabeller(loaded)
        self.filed = FiledReviews(project, keys, self._classes, self.label)
        self.matcher = CauseMatcher(loaded)
        self._take_changes()

    @property
    def untaken(self) -> set[CaseKey] | None:
        """The keys to look up before taking in what the journal has gained, or None when it has gained nothing."""
        if not self._is_behind():
            return None
        changes = self.journal.changes[self._changes_taken :]
        return set(audited_keys(self.project.run_events("audit"))).union(*changes)

    def look_up(self, keys: Iterable[CaseKey], incoming: Iterable[Review] = ()) -> None:
        """Does in a job the slow part of taking in these keys' reviews, and those about to be written."""
        self.matcher.matches_for(self.criteria)
        self.filed.look_up(list(keys), incoming)

    def refresh(self) -> bool:
        """Takes in what other windows have added, and says whether there was anything."""
        self.project.refresh()
        if not self._is_behind():
            return False
        self._catch_up()
        return True

    def _is_behind(self) -> bool:
        return self._changes_taken < len(self.journal.changes)

    def _catch_up(self, written_keys: Iterable[CaseKey] = ()) -> None:
        # Another window can add a review at the very last moment. Looking up its case here is better than missing it.
        with row_work(allowed=True):
            self._take_changes(written_keys)

    def _take_changes(self, written_keys: Iterable[CaseKey] = ()) -> None:
        """Brings the index up to date with these keys, and with all else that the journal has gained."""
        changes = self.journal.changes[self._changes_taken :]
        changed_keys = set(written_keys).union(*changes)
        for case in self.filed.take(changed_keys):
            self._summarise(case)
        self._take_latest_audit()
        self.reviewed = self._gather(self.reviews, self.filed.misfits, cause_events.rules_in(self.journal))
        # Counted last, so that a job which copies the index meanwhile gets one that knows it is behind.
        self._changes_taken += len(changes)

    def _gather(
        self, reviews: Mapping[CaseRef, CaseReview], misfits: Misfits, rules: Sequence[CauseRule]
    ) -> ReviewedCases:
        analysis = self.loaded.threshold_analysis
        matches = self.matcher.matches_for(rule.criterion for rule in rules)
        return ReviewedCases(
            analysis.split, analysis.unit, reviews, misfits, self.sample, rules, matches, self._imported
        )

    @visits_rows
    def under_policy(self, loaded: LoadedData) -> "ReviewIndex":
        """An index of the same cases and labels under other policies, for which no review is looked up again.

        The two share the journal and what is filed. A job may call this while the window goes on writing, since it
        reads only what was last gathered. `refresh` then takes in the rest.
        """
        index = copy(self)
        index.loaded = loaded
        index.matcher = index.matcher.under_policy(loaded)
        index._read_audit()
        gathered = index.reviewed
        index.reviewed = index._gather(gathered.reviews, gathered.misfits, gathered.case_causes.rules)
        return index

    @property
    def _imported(self) -> Split:
        return self.loaded.prepared.imported.validation

    @property
    def criteria(self) -> list[Criterion]:
        """Those of the causes' rules."""
        return [rule.criterion for rule in cause_events.rules_in(self.journal)]

    def move_to(self, loaded: LoadedData, matcher: CauseMatcher) -> None:
        """Follows the same rows to other labels, with or without the corrections."""
        self.loaded = loaded
        self.matcher = matcher
        self._catch_up()

    def _summarise(self, case: CaseRef) -> None:
        history = self._case_history(case)
        self._standing_by_case[case] = history.standing
        if history.standing:
            summary = history.summary()
            new_label = self.relabeller.new_label(case, history.label, summary, history.standing)
            self.reviews[case] = summary._replace(new_label=new_label)
        else:
            self.reviews.pop(case, None)

    def _take_latest_audit(self) -> None:
        audits = self.project.run_events("audit")
        audit = audits[-1] if audits else None
        if audit is not self._audit:
            self._audit = audit
            self._read_audit()

    def _read_audit(self) -> None:
        self.sample = None if self._audit is None else read_audit_sample(self._audit, self.loaded, self.keys)
        self.audit_lapsed = self._audit is not None and self.sample is None

    @property
    def unmatched(self) -> dict[CaseKey, list[UnmatchedReview]]:
        return self.filed.unmatched

    def label(self, case: CaseRef) -> int:
        """The case's label in the data, whatever its reviews say."""
        if case.is_incident:
            return POSITIVE
        return int(self.loaded.prepared.imported_labels[case.row])

    def causes_of(self, case: CaseRef) -> tuple[str, ...]:
        """The causes that the case has by review."""
        review = self.reviews.get(case)
        return () if review is None else review.causes

    def criteria_of(self, cause: str) -> list[Criterion]:
        return [rule.criterion for rule in self.reviewed.case_causes.rules if rule.cause == cause]

    def right_label(self, case: CaseRef) -> str:
        """The class that the case's reviews name in place of its label, if they name one and agree."""
        review = self.reviews.get(case)
        return "" if review is None else review.right_label

    def standing(self, case: CaseRef) -> list[Review]:
        """The case's reviews that are in force, oldest first."""
        return self.filed.standing(case)

    def history(self, case: CaseRef) -> list[Review]:
        """Every review that the case has had, oldest first."""
        return self.filed.history(case)

    def run_name_of(self, review: Review) -> str:
        """The run from which the review was carried. Empty if it was made in this one."""
        if review.run == self.project.run.id:
            return ""
        run = self.project.state.find(review.run)
        return run.name if run else "a later run"

    def _case_history(self, case: CaseRef) -> CaseHistory:
        return CaseHistory(self.journal, self._classes, self.label(case), self.filed.live(case), self.standing(case))

    def all_standing(self) -> list[MatchedReview]:
        """Every review in force, oldest first, under today's cause names and keys."""
        standing = []
        for case in self.reviews:
            standing += [MatchedReview(review, case) for review in self._standing_by_case[case]]
        for unmatched in self.unmatched.values():
            standing += [MatchedReview(review, None) for review, _reason in unmatched]
        standing.sort(key=lambda matched: chronological_key(matched.review))
        return [matched.with_todays_causes(self.journal) for matched in with_todays_keys(standing, self.keys)]

    def reviews_to_search(self) -> Iterator[MatchedReview]:
        """The cases' reviews in force at this moment, under today's cause names. A job may do the iterating."""
        standing_by_case = self._standing_by_case.copy()
        return (
            MatchedReview(review, case).with_todays_causes(self.journal)
            for case, reviews in standing_by_case.items()
            for review in reviews
        )

    def write(self, records: Sequence[Record]) -> list[str]:
        written_keys = self.project.append(records)
        self._catch_up(written_keys)
        return [record.uid for record in records]

    def blank_review(self, key: CaseKey, case: CaseRef | None, reviewer: str) -> Review:
        """An empty review that holds what the reviewer sees, so that a verdict keeps its meaning when labels change."""
        (review,) = self.blank_reviews([key], [case], reviewer)
        return review

    def blank_reviews(self, keys: Sequence[CaseKey], cases: Sequence[CaseRef | None], reviewer: str) -> list[Review]:
        """As `blank_review`, with one query for all. Asking again for one of these cases then needs none."""
        pairs = list(zip(keys, cases, strict=True))
        named_cases = [case for key, case in pairs if case is not None and not goes_by_content(key)]
        evidence_by_case: dict[CaseRef | None, Evidence] = {}
        if named_cases:
            evidence_by_case.update(zip(named_cases, self.keys.evidence.to_keep(named_cases), strict=True))
        row_positives = tuple(sorted(self._classes.positives))
        run_id = self.project.run.id
        reviews = []
        for key, case in pairs:
            label = None if case is None else self.label(case)
            positives = () if case is not None and case.is_incident else row_positives
            evidence = evidence_by_case.get(case)
            reviews.append(Review(key, reviewer, label=label, positives=positives, evidence=evidence, run=run_id))
        return reviews

    def review(
        self,
        cases: Sequence[CaseRef] | CaseRefs,
        reviewer: str,
        *,
        verdict: str | None = None,
        right_label: str | None = None,
        cause: str | Sequence[str] | None = None,
        add_cause: str | None = None,
        remove_cause: str | None = None,
        note: str | None = None,
    ) -> list[str]:
        """Sets what is given, and keeps the rest. Giving the verdict or a cause that is disputed settles the dispute.

        `cause` replaces each case's causes with one, several or none. `remove_cause` also takes off a rule's cause.
        `right_label` implies the verdict label-wrong.
        """
        check_at_once(len(cases))
        causes = [cause] if isinstance(cause, str) else cause
        changes = ReviewChanges(verdict, right_label, causes, add_cause, remove_cause, note).checked(self._classes)
        if self._is_behind():
            self._catch_up()

        distinct_cases = list(dict.fromkeys(cases))
        blanks = self.blank_reviews(self.keys.for_filing(distinct_cases), distinct_cases, reviewer)
        if changes.verdict == "label-wrong" and not changes.right_label:
            blanks = list(map(self.relabeller.as_understood, distinct_cases, blanks))
        by_rule = self.reviewed.case_causes.meet_condition(CaseRefs.of(distinct_cases), changes.remove_cause or "")
        new_reviews = []
        for case, blank, removes_rule_cause in zip(distinct_cases, blanks, by_rule.tolist(), strict=True):
            review = self._case_history(case).changed(blank, changes, removes_rule_cause=removes_rule_cause)
            if review is not None:
                new_reviews.append(review)
        return self.write(new_reviews) if new_reviews else []

    def make_cause(self, reviewer: str, name: str) -> list[str]:
        return self.write([cause_events.cause_event(self.journal, reviewer, name)])

    def rename_cause(self, reviewer: str, old_name: str, new_name: str) -> list[str]:
        """Renaming to the name of another cause merges the two."""
        return self.write([cause_events.rename_event(self.journal, reviewer, old_name, new_name)])

    def delete_cause(self, reviewer: str, name: str) -> list[str]:
        """Takes the cause off every case, and ends its rules."""
        return self.write([cause_events.deletion_event(self.journal, reviewer, name)])

    def set_conditions(self, reviewer: str, name: str, criteria: Sequence[Criterion]) -> list[str]:
        """Makes the cause if need be, and replaces its rules. In the window, `matcher` sees them first in a job."""
        return self.write([cause_events.conditions_event(self.journal, reviewer, name, criteria)])

    def retract(self, reviewer: str, uids: Sequence[str], *, redo: bool = False) -> None:
        """Undoes these records. With `redo`, reverses an undo of the same uids."""
        if redo:
            undone_uids = set(uids)
            uids = [undo.uid for undo in self.journal.events("undo") if set(undo.detail["uids"]) == undone_uids]
        if uids:
            self.write([self.journal.build_retraction("redo" if redo else "undo", reviewer, uids)])

    def audit_event(self, reviewer: str, threshold: Threshold, size: int, bands: int, seed: int) -> Event:
        """A new sample of the unflagged, unlabelled cases, for `write`. This visits every row."""
        detail = draw_audit(self._imported, self.keys, threshold, size=size, bands=bands, seed=seed)
        detail["run"] = self.project.run.id
        return Event("audit", reviewer, detail, time_after(self.project.run_events("audit")))
