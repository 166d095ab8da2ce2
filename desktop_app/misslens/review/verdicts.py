"""What a case's reviews say about it today, and how a new review takes over from them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from misslens.core.errors import InputError
from misslens.core.formatting import quoted
from misslens.core.text import clean_text, label_key
from misslens.evaluation.labels.case_review import FINDINGS, SILENT, VERDICTS, CaseReview
from misslens.project.journal import Journal
from misslens.project.records import Record, Review, time_after
from misslens.review.label_classes import LabelClasses


class ReviewChanges(NamedTuple):
    """What a reviewer sets. None leaves that part of a review as it is."""

    verdict: str | None = None
    right_label: str | None = None
    causes: Sequence[str] | None = None
    add_cause: str | None = None
    remove_cause: str | None = None
    note: str | None = None

    def checked(self, classes: LabelClasses) -> "ReviewChanges":
        """With tidy names, and the verdict that a right label implies. Raises an InputError if they make no sense."""
        if self.verdict not in (None, "", *VERDICTS, *FINDINGS):
            raise InputError(f"There is no verdict {quoted(self.verdict)}.")
        changes = self._replace(
            causes=None if self.causes is None else _distinct(map(clean_text, self.causes)),
            add_cause=clean_text(self.add_cause) or None,
            remove_cause=clean_text(self.remove_cause) or None,
        )
        if not self.right_label:
            return changes
        if self.verdict not in (None, "label-wrong"):
            raise InputError("Only the verdict label-wrong can name the right label.")
        classes.check_is_label(self.right_label)
        return changes._replace(verdict="label-wrong", right_label=classes.spell(self.right_label))


class _Content(NamedTuple):
    """The fields of a review that a reviewer fills in."""

    verdict: str
    right_label: str
    causes: tuple[str, ...]
    declined: tuple[str, ...]
    note: str


@dataclass(frozen=True)
class CaseHistory:
    """The reviews of one case, and its label in today's data."""

    journal: Journal
    classes: LabelClasses
    label: int
    live: Sequence[Review]
    """The reviews that are not undone, oldest first."""
    standing: Sequence[Review]
    """The live reviews that are in force, oldest first."""

    def summary(self) -> CaseReview:
        """Combines the standing reviews. They correct the label only if those that assert one agree."""
        asserted_labels = self._asserted_labels()
        definite_labels = asserted_labels - {SILENT}
        agreed_label = definite_labels.pop() if len(definite_labels) == 1 else SILENT
        cause_lists = self._cause_lists(self.standing)
        names_other_classes = self._names_other_classes()
        has_agreed_class = agreed_label != SILENT and not names_other_classes
        return CaseReview(
            asserted_label=agreed_label,
            causes=cause_lists[0] if cause_lists else (),
            disputed=len(asserted_labels) > 1 or names_other_classes or _differ(cause_lists),
            opinions=self._opinions(),
            right_label=self._right_label(self.standing) if has_agreed_class else "",
            declined=self._declined(self.standing),
        )

    def _opinions(self) -> tuple[tuple[str, int], ...]:
        """Each reviewer with the label that they last asserted, unless they have since withdrawn it."""
        # A reviewer's opinion outlasts being overruled, or agreement would be perfect once disputes were settled.
        latest_by_reviewer: dict[str, Review] = {}
        for review in self.live:
            carries_anothers_verdict = bool(review.verdict_by)
            if not carries_anothers_verdict and (review.verdict or review.replaces):
                latest_by_reviewer[review.reviewer] = review

        opinions = []
        for reviewer, review in latest_by_reviewer.items():
            if review.verdict:
                opinions.append((reviewer, self._asserted_label(review)))
        return tuple(opinions)

    def changed(self, blank: Review, changes: ReviewChanges, *, removes_rule_cause: bool = False) -> Review | None:
        """Builds the review that makes these changes and carries all else over, or None if it would add nothing.

        `blank` is an empty review by the person who makes the changes. `removes_rule_cause` says that the case meets
        the condition of the cause to be removed. A dispute is settled only by setting what is disputed. Any other
        change goes to that person's own review.
        """
        is_disputed, settles_dispute = self._dispute(changes)
        replaced = list(self.standing)
        if is_disputed and not settles_dispute:
            replaced = [review for review in replaced if review.reviewer == blank.reviewer]

        last_verdict_review = _last_with_verdict(replaced) or blank
        old_content = self._merge_content(replaced, verdict=last_verdict_review.verdict)
        new_content = _with_causes_changed(_with_verdict_changed(old_content, changes), changes, removes_rule_cause)
        if changes.note is not None:
            new_content = new_content._replace(note=changes.note)
        changes_nothing = new_content == old_content and not settles_dispute
        if changes_nothing and not (changes.verdict and self._adds_opinion(blank, new_content, last_verdict_review)):
            return None

        # A verdict that is carried over keeps its author, and the labels that it was given on.
        verdict_source = last_verdict_review if changes.verdict is None else blank
        verdict_by = "" if verdict_source.verdict_author == blank.reviewer else verdict_source.verdict_author
        predecessors: list[Record] = [*self.live, *self.journal.renames_of(*new_content.causes, *new_content.declined)]
        return replace(
            blank,
            **new_content._asdict(),
            label=verdict_source.label,
            positives=verdict_source.positives,
            verdict_by=verdict_by,
            replaces=tuple(review.uid for review in replaced),
            time=time_after(predecessors),
        )

    def _dispute(self, changes: ReviewChanges) -> tuple[bool, bool]:
        """Whether there is a dispute, and whether these changes settle it. One over the verdict comes first."""
        if len(self._asserted_labels()) > 1 or self._names_other_classes():
            return True, changes.verdict is not None
        cause_lists = self._cause_lists(self.standing)
        if not _differ(cause_lists):
            return False, False
        removes_a_given_cause = any(changes.remove_cause in causes for causes in cause_lists)
        return True, changes.causes is not None or changes.add_cause is not None or removes_a_given_cause

    def _merge_content(self, reviews: Sequence[Review], *, verdict: str) -> _Content:
        """Keeps all the causes and notes of these reviews."""
        return _Content(
            verdict=verdict,
            right_label=self._right_label(reviews) if verdict == "label-wrong" else "",
            causes=_distinct(cause for causes in self._cause_lists(reviews) for cause in causes),
            declined=self._declined(reviews),
            note="\n".join(_distinct(review.note for review in reviews)),
        )

    def _adds_opinion(self, blank: Review, content: _Content, earlier_review: Review) -> bool:
        """Even a repeated verdict counts if another person gives it, or if it now asserts another label."""
        if earlier_review.verdict_author != blank.reviewer:
            return True
        new_review = replace(blank, verdict=content.verdict, right_label=content.right_label)
        return self._asserted_label(new_review) != self._asserted_label(earlier_review)

    def _asserted_label(self, review: Review) -> int:
        return self.classes.asserted_label(review, self.label)

    def _asserted_labels(self) -> set[int]:
        return {self._asserted_label(review) for review in self.standing if review.verdict}

    def _names_other_classes(self) -> bool:
        """Whether reviewers differ on the class, as they can while agreeing that it is not the positive one."""
        if len(self.standing) < 2:
            return False
        named_classes = {label_key(review.right_label) for review in self.standing if review.right_label}
        is_confirmed = any(review.verdict == "confirmed" for review in self.standing)
        return len(named_classes) + is_confirmed > 1

    def _right_label(self, reviews: Sequence[Review]) -> str:
        """Empty unless those that name a class name the same."""
        labels = _distinct(self.classes.spell(review.right_label) for review in reviews)
        return labels[0] if len(labels) == 1 else ""

    def _cause_lists(self, reviews: Sequence[Review]) -> list[tuple[str, ...]]:
        """The causes of each review that gives any, under their current names."""
        return [causes for causes in map(self.journal.current_causes, reviews) if causes]

    def _declined(self, reviews: Sequence[Review]) -> tuple[str, ...]:
        return _distinct(cause for review in reviews for cause in self.journal.current_declined(review))


def _with_verdict_changed(content: _Content, changes: ReviewChanges) -> _Content:
    verdict = content.verdict if changes.verdict is None else changes.verdict
    right_label = content.right_label if changes.right_label is None else changes.right_label
    return content._replace(verdict=verdict, right_label=right_label if verdict == "label-wrong" else "")


def _with_causes_changed(content: _Content, changes: ReviewChanges, removes_rule_cause: bool) -> _Content:
    causes = content.causes
    declined = content.declined
    if changes.causes is not None:
        causes = tuple(changes.causes)
        declined = ()
    if changes.add_cause:
        causes = _distinct([*causes, changes.add_cause])
        declined = _without(declined, changes.add_cause)
    if changes.remove_cause:
        causes = _without(causes, changes.remove_cause)
        if removes_rule_cause:
            declined = _distinct([*declined, changes.remove_cause])
    return content._replace(causes=causes, declined=declined)


def _distinct(texts: Iterable[str]) -> tuple[str, ...]:
    """In their order, without the empty one."""
    return tuple(dict.fromkeys(filter(None, texts)))


def _without(causes: tuple[str, ...], unwanted: str) -> tuple[str, ...]:
    return tuple(cause for cause in causes if cause != unwanted)


def _differ(cause_lists: Sequence[tuple[str, ...]]) -> bool:
    return len(set(map(frozenset, cause_lists))) > 1


def _last_with_verdict(reviews: Sequence[Review]) -> Review | None:
    for review in reversed(reviews):
        if review.verdict:
            return review
    return None
