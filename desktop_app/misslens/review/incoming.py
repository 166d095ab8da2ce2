"""What an import or a merge brings, and the sentence that says so."""

from dataclasses import dataclass

from misslens.core.formatting import format_count, quoted, quoted_list
from misslens.project.records import Record, Review
from misslens.review.cause_events import conditions_in_force, criteria_in
from misslens.review.index import ReviewIndex


@dataclass(frozen=True)
class IncomingReviews:
    """What an import or a merge brings."""

    records: list[Record]
    """Those that are new to the project, for `ReviewIndex.write`."""
    known_count: int
    """How many of the reviews the project had already."""
    restored: tuple[Review, ...] = ()
    """The reviews of an undone merge, which the records bring back."""
    runs_left_out: tuple[str, ...] = ()
    """The names of the other project's runs that have reviews, and that this one lacks."""

    def summary(self, review_index: ReviewIndex) -> str:
        """Tells the analyst what was added. Call it once the records are written."""
        added = [record for record in (*self.records, *self.restored) if isinstance(record, Review)]
        made_here = review_index.filed.made_here(added)
        live_keys = {review.key for review in made_here if review.uid not in review_index.journal.undone}
        cases = review_index.keys.find_cases(live_keys)
        reviews = review_index.reviews
        disputed_count = sum(reviews[case].disputed for case in set(cases) if case in reviews)
        unmatched_count = len({review.key for review in added if review_index.filed.is_unmatched(review)})

        text = f"Added {format_count(len(added), 'review')}"
        if len(review_index.project.runs) > 1 and added and len(made_here) == len(added):
            text += f" to the run {quoted(review_index.project.run.name)}"
        text += f"; {self.known_count:,} already there." if self.known_count else "."
        if len(made_here) < len(added):
            text += f" {format_count(len(added) - len(made_here), 'belongs', 'belong')} to other runs."
        added_conditions = [event for event in conditions_in_force(review_index.journal) if event in self.records]
        rule_count = sum(len(criteria_in(event)) for event in added_conditions)
        if rule_count:
            text += f" Added {format_count(rule_count, 'condition')} for tagging causes by rule."
        if disputed_count:
            subject = format_count(disputed_count, "case has", "cases have")
            text += f" {subject} conflicting reviews; all are kept, as disputed."
        if unmatched_count:
            subject = format_count(unmatched_count, "id matches", "ids match")
            text += f" {subject} no single case; the reviews are kept and listed."
        if self.runs_left_out:
            text += (
                f" The reviews of {quoted_list(self.runs_left_out)} were left out, since this project has no such run."
                " Add it under that name, and merge again."
            )
        return text
