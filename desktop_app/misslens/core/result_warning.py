"""A warning that goes with a result, and what all the warnings of one code share: a rank, a headline and a remedy."""

from dataclasses import dataclass
from typing import NamedTuple


class WarningKind(NamedTuple):
    """What a warning is called, and what to do about it."""

    headline: str
    remedy: str
    """In words, for the command line and the report. The window's links are in `gui/shell/remedies.py`."""


# In order of how much each can mislead.
WARNING_KINDS = {
    # The figures are not those of the data as it stands.
    "corrected-labels": WarningKind(
        "Corrected labels are in use", "For the labels as imported, switch off --corrected-labels."
    ),
    # The figures may mean nothing, or the opposite of what they seem to.
    "one-class": WarningKind("Only one class", "Check the label column, --positive and any filter."),
    "labels-only-for-alerts": WarningKind(
        "Misses may be unlabelled", "Audit a random sample of the unflagged cases, on the Labels page."
    ),
    "held-out-unlabelled": WarningKind("Held-out misses may be unlabelled", "Label its unflagged cases too."),
    "circular-labels": WarningKind(
        "The labels may come from the detector", "Use labels that were made without sight of the score."
    ),
    "worse-than-chance": WarningKind(
        "The scores seem reversed", "Check the direction (--lower-is-positive) and the class (--positive)."
    ),
    "compared-worse-than-chance": WarningKind(
        "A compared detector seems reversed", "Give it its own direction: --compare-direction NAME=low, or high."
    ),
    "log-barely-overlaps": WarningKind("Incidents lie outside the data", "Check the files and their time zones."),
    "cases-dropped": WarningKind("Caught cases have dropped out", 'To fail a build, --require "change.dropped<=0".'),
    "incidents-in-no-run": WarningKind(
        "Some incidents are in no run", "To count them as missed, give a project's run its own --from and --until."
    ),
    "runs-share-labels": WarningKind(
        "The other run's cases are counted", "Give each run its own labels, or leave out --unscored unflagged."
    ),
    "run-file-changed": WarningKind(
        "A run's file was overwritten",
        "Put it back, and keep each delivery in a file of its own. If it is a correction, accept it with "
        "misslens reviews locate PROJECT FILE --run NAME.",
    ),
    "run-stands-apart": WarningKind(
        "This run has its former settings", "If the column has another name in this run, give --renamed."
    ),
    "earlier-run-doubtful": WarningKind(
        "The earlier run may be misread", "Evaluate it alone to see why. Give it its own labels with --against-labels."
    ),
    "held-out-scale": WarningKind("Held-out scores on another scale", "Give both files' scores in the same units."),
    "threshold-carried-over": WarningKind(
        "The threshold was set for another score", "Give --threshold or --choose, and any --auto-threshold, anew."
    ),
    "threshold-beyond-limit": WarningKind(
        "The threshold is past a detection limit", "Keep the threshold within the measured range."
    ),
    # Cases are counted wrongly, or not at all.
    "ids-nearly-match": WarningKind("Some ids nearly match", "Write the ids alike in both files."),
    "filter-value-absent": WarningKind("A filter's value is in no row", "Check its spelling in --where."),
    "weight-exceeds-capacity": WarningKind(
        "Heavy rows do not fit the capacity", "Use data with one row for each case, or raise --review-capacity."
    ),
    "weight-unused": WarningKind("A weight is not used", "If it is one, name it with --weight."),
    "weight-is-cost": WarningKind(
        "An amount counts twice", "To judge by money, keep the column as the cost and leave out --weight."
    ),
    "labels-immature": WarningKind("Labels may still be arriving", "Leave out the latest rows with --mature-after."),
    "unscored-positives": WarningKind("Some positives have no score", "Find out why the detector skipped them."),
    "held-out-unscored": WarningKind("Held-out positives have no score", "Count them as missed: --unscored unflagged."),
    "current-unscored": WarningKind(
        "The current detector skips rows", "If it never saw them, leave them out with --where."
    ),
    "doubtful-reviews": WarningKind("Reviews may be on the wrong cases", "Look through the reviewed cases."),
    "unmatched-reviews": WarningKind("Some reviews match no case", "Check the data file and its --id."),
    "cause-condition": WarningKind("A cause's condition does not fit", "Edit the condition, on the Review page."),
    "repeated-ids": WarningKind("Some ids are repeated", "If each row is a case of its own, choose another --id."),
    # The figures count as caught what nobody would hear of.
    "incidents-muted": WarningKind("The cool-down mutes incidents", "Shorten --cooldown, or raise fewer false pages."),
    # The detector does no better than doing without one.
    "no-better-than-random": WarningKind(
        "Little better than random alerts", "Try a stricter threshold, or a shorter --deadline."
    ),
    "silent-cheaper": WarningKind("Flagging nothing is cheaper", "Check the costs, or move to the least cost."),
    # The figures are likely to flatter.
    "reviews-free": WarningKind("Reviews count as free", "Say what one costs, with --cost-review."),
    "held-out-overlap": WarningKind(
        "Held-out cases were seen before", "Keep each id on one side, as --keep-together does for a random split."
    ),
    "held-out-reused": WarningKind("The held-out data was reused", "Judge the final choice on fresh data."),
    "tuned-on-same-data": WarningKind(
        "Chosen and judged on the same rows", "Hold some out, with --held-out-share or --held-out-from."
    ),
    "only-errors-reviewed": WarningKind(
        "Only errors were reviewed", "Review some caught and rightly ignored cases as well."
    ),
    # The figures are less certain than they look.
    "weights-look-sampled": WarningKind(
        "The weights look like a sample's", "Say which they are: --weight-kind sampling, or frequency for counts."
    ),
    "few-positives": WarningKind("Too few positives", "Label more cases, or take a longer period."),
    "rows-not-independent": WarningKind(
        "The intervals may not hold",
        "Use ten or more queries, entities or clusters; in a series, give --incident-runs.",
    ),
    "recall-not-promised": WarningKind(
        "Recall may fall short on new data", "Flag more than the floor needs, or label more positives."
    ),
    "precision-not-promised": WarningKind(
        "Precision may fall short on new data", "Flag less than the floor allows, or label more cases."
    ),
    "held-out-prevalence": WarningKind(
        "Held-out prevalence differs", "Compare recall and the false-positive rate, which do not depend on it."
    ),
    # A figure is right, but easy to misread.
    "nothing-reviewed": WarningKind("Nothing is reviewed", "Make --auto-threshold stricter than the threshold."),
    "alerts-unreached": WarningKind(
        "True alerts go unreached", "Raise --review-capacity, or act on more alerts with --auto-threshold."
    ),
    "silent-as-accurate": WarningKind("Accuracy misleads here", "Judge by recall, precision and what the errors cost."),
    "chosen-by-f1": WarningKind("Chosen by F1", "State what the errors cost, and choose the least cost."),
    "cost-by-incident-only": WarningKind("Only incidents have costs", "Count by incident, with --unit incidents."),
    "confidence-of-many-classes": WarningKind(
        "The score is only an upper bound", "Use a column with that probability as the score."
    ),
    "comparison-incomplete": WarningKind(
        "A compared detector skips rows", "Score those rows too, or choose how they count with --unscored."
    ),
    "earlier-run-unread": WarningKind(
        "The earlier run is not compared", "Mend or locate its file, or name another with --against."
    ),
    "queries-not-run": WarningKind("A run lacks queries", "Run those queries too, or leave them out with --where."),
    "current-not-held-out": WarningKind(
        "No held-out saving", "Give the held-out file the columns that the current policy reads."
    ),
    "current-not-locked": WarningKind(
        "No held-out saving yet", "Lock again to see it. Each current policy after the first counts as a try."
    ),
    "paired-by-order": WarningKind("Rows were paired by their order", "Give each row an --id of its own."),
    "scores-beyond-limit": WarningKind("Some scores are only limits", "Use measured values where there are any."),
    "no-intervals": WarningKind("No intervals", "For intervals, type whole counts of cases."),
    # The input was taken in a way that is worth a look.
    "time-reading": WarningKind("Check the times", "If that is wrong, say how to read them, as with --time-unit."),
    "reading": WarningKind("Check how the file was read", "If that is wrong, correct the file or its options."),
    "false-alarm-cost-unused": WarningKind(
        "The false-alarm cost has no effect", "It applies to alerts that --auto-threshold acts on without review."
    ),
    "option-unused": WarningKind("An option has no effect", "Add what it needs, or leave it out."),
}
NEVER_RETRIEVED = WarningKind(
    "Relevant documents were never retrieved", "No reranking finds them: retrieve more, or by another method."
)
"""What "unscored-positives" is in a search."""
DROPPED_FROM_CURRENT = WARNING_KINDS["cases-dropped"]._replace(remedy="Count them as missed with --unscored unflagged.")
"""What "cases-dropped" is against the current policy."""
_RANKS = {code: rank for rank, code in enumerate(WARNING_KINDS)}


@dataclass(frozen=True)
class ResultWarning:
    """Something that the analyst should know before trusting a result."""

    code: str
    """A stable identifier, for programs. It is a key of `WARNING_KINDS`."""
    text: str
    """The message, for people. It makes sense without the headline."""
    own_kind: WarningKind | None = None
    """In place of its code's, where the field has other words for the same thing."""

    @property
    def headline(self) -> str:
        return (self.own_kind or WARNING_KINDS[self.code]).headline

    @property
    def remedy(self) -> str:
        return (self.own_kind or WARNING_KINDS[self.code]).remedy

    @property
    def rank(self) -> int:
        """0 for the kind that can mislead the most."""
        return _RANKS[self.code]
