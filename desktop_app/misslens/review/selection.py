"""Which cases to review and in what order: the kinds of queue, their titles, and what narrows one."""

from dataclasses import dataclass
from enum import StrEnum

from misslens.evaluation.data.grouping import Grouping
from misslens.evaluation.policies.bands import Band
from misslens.evaluation.policies.deciding import Decider


class QueueKind(StrEnum):
    """Which cases a queue holds. Projects store the values, and `--queue` takes them."""

    MISSED = "fn"
    FALSE_ALARMS = "fp"
    CAUGHT = "tp"
    RIGHTLY_IGNORED = "tn"
    UNLABELLED = "unlabelled"
    UNSCORED = "unscored"
    DISPUTED = "disputed"
    REVIEWED = "reviewed"
    AUDIT = "audit"
    NEWLY_MISSED = "newly-missed"
    NEWLY_CAUGHT = "newly-caught"
    NEW_FALSE_ALARMS = "new-fp"
    SPARED_FALSE_ALARMS = "spared-fp"
    CURRENT_MISSED = "current-fn"
    CURRENT_FALSE_ALARMS = "current-fp"
    CURRENT_CAUGHT = "current-tp"
    MISSED_SINCE = "missed-since"
    CAUGHT_SINCE = "caught-since"
    ONLY_FIRST = "only-first"
    ONLY_SECOND = "only-second"
    CAUGHT_ALONE = "caught-alone"
    AUTOMATIC_POSITIVES = "automatic-positives"
    AUTOMATIC_NEGATIVES = "automatic-negatives"
    REVIEWED_POSITIVES = "reviewed-positives"
    REVIEWED_NEGATIVES = "reviewed-negatives"
    UNREACHED_POSITIVES = "unreached-positives"
    UNREACHED_NEGATIVES = "unreached-negatives"
    PAGES = "pages"
    FALSE_PAGES = "false-pages"
    CURRENT_PAGES = "current-pages"
    CURRENT_FALSE_PAGES = "current-false-pages"
    PAGED = "paged"
    NO_LONGER_PAGED = "no-longer-paged"
    PAGED_LATER = "paged-later"
    CLASSIFIED = "classified"
    """The rows of the matrix of several classes, which a group narrows to one cell."""


class QueueOrder(StrEnum):
    """How a queue is ordered, unless by a column. Projects store the values."""

    COSTLIEST = "cost"
    NEAREST = "near"
    SCORE = "score"
    UNREVIEWED = "unreviewed"
    CAUSE = "cause"
    FILE = "file"


BAND_QUEUES = {
    Band.AUTOMATIC: (QueueKind.AUTOMATIC_POSITIVES, QueueKind.AUTOMATIC_NEGATIVES),
    Band.REVIEWED: (QueueKind.REVIEWED_POSITIVES, QueueKind.REVIEWED_NEGATIVES),
    Band.UNREACHED: (QueueKind.UNREACHED_POSITIVES, QueueKind.UNREACHED_NEGATIVES),
}
"""Each band's positives and its negatives, by row."""
QUEUES_OF_NEGATIVES = (
    QueueKind.FALSE_ALARMS,
    QueueKind.RIGHTLY_IGNORED,
    QueueKind.NEW_FALSE_ALARMS,
    QueueKind.SPARED_FALSE_ALARMS,
    QueueKind.CURRENT_FALSE_ALARMS,
    QueueKind.FALSE_PAGES,
    QueueKind.CURRENT_FALSE_PAGES,
    *(negatives for _, negatives in BAND_QUEUES.values()),
)
QUEUES_OF_CURRENT = {
    "fn": QueueKind.CURRENT_MISSED,
    "fp": QueueKind.CURRENT_FALSE_ALARMS,
    "tp": QueueKind.CURRENT_CAUGHT,
}
"""By cell."""
QUEUES_OF_COMPARISON = (QueueKind.ONLY_FIRST, QueueKind.ONLY_SECOND, QueueKind.CAUGHT_ALONE)
"""Each is about one compared detector: against the main one, or against all the others."""
UNLISTED_QUEUES = frozenset(
    {
        QueueKind.CAUGHT_ALONE,
        *QUEUES_OF_CURRENT.values(),
        *(kind for kinds in BAND_QUEUES.values() for kind in kinds),
        QueueKind.CURRENT_PAGES,
        QueueKind.CURRENT_FALSE_PAGES,
        QueueKind.PAGED,
        QueueKind.NO_LONGER_PAGED,
        QueueKind.PAGED_LATER,
    }
)
"""They are reached through their counts, and left out of the list of queues."""
QUEUE_TITLES: dict[str, str] = {
    QueueKind.MISSED: "Missed",
    QueueKind.FALSE_ALARMS: "False alarms",
    QueueKind.CAUGHT: "Caught",
    QueueKind.RIGHTLY_IGNORED: "Rightly ignored",
    QueueKind.UNLABELLED: "Unlabelled",
    QueueKind.UNSCORED: "Positives without a score",
    QueueKind.DISPUTED: "Disputed",
    QueueKind.REVIEWED: "Reviewed",
    QueueKind.AUDIT: "Audit sample",
    QueueKind.NEWLY_MISSED: "Newly missed",
    QueueKind.NEWLY_CAUGHT: "Newly caught",
    QueueKind.NEW_FALSE_ALARMS: "New false alarms",
    QueueKind.SPARED_FALSE_ALARMS: "False alarms spared",
    QueueKind.CURRENT_MISSED: "Missed before",
    QueueKind.CURRENT_FALSE_ALARMS: "False alarms before",
    QueueKind.CURRENT_CAUGHT: "Caught before",
    QueueKind.MISSED_SINCE: "Missed since the earlier run",
    QueueKind.CAUGHT_SINCE: "Caught since the earlier run",
    QueueKind.ONLY_FIRST: "Only this detector catches",
    QueueKind.ONLY_SECOND: "Only the other catches",
    QueueKind.CAUGHT_ALONE: "Caught by no other",
    QueueKind.AUTOMATIC_POSITIVES: "Caught automatically",
    QueueKind.AUTOMATIC_NEGATIVES: "Automatic false alarms",
    QueueKind.REVIEWED_POSITIVES: "Caught in review",
    QueueKind.REVIEWED_NEGATIVES: "Cleared in review",
    QueueKind.UNREACHED_POSITIVES: "True alerts not reached",
    QueueKind.UNREACHED_NEGATIVES: "False alerts not reached",
    QueueKind.PAGES: "Pages",
    QueueKind.FALSE_PAGES: "False pages",
    QueueKind.CURRENT_PAGES: "Pages before",
    QueueKind.CURRENT_FALSE_PAGES: "False pages before",
    QueueKind.PAGED: "Incidents paged",
    QueueKind.NO_LONGER_PAGED: "No longer paged",
    QueueKind.PAGED_LATER: "Paged later",
    QueueKind.CLASSIFIED: "All classes",
}
ORDER_TITLES: dict[str, str] = {
    QueueOrder.COSTLIEST: "Costliest first",
    QueueOrder.NEAREST: "Nearest the threshold",
    QueueOrder.SCORE: "Lowest score first",
    QueueOrder.UNREVIEWED: "Unreviewed first",
    QueueOrder.CAUSE: "Grouped by cause",
    QueueOrder.FILE: "As in the file",
}


@dataclass(frozen=True)
class Selection:
    """A queue, what narrows it, and its order. The kind and the order may be given by their values."""

    kind: QueueKind | str = QueueKind.MISSED
    group: tuple[Grouping, int] | None = None
    """One slice, period or query: a grouping, and the code of the group."""
    where: tuple[str, ...] = ()
    """Filters such as amount>900."""
    cause: str | None = None
    """Empty for the cases without one."""
    search: str = ""
    """Text in any column or note, or one more filter."""
    order: QueueOrder | str = QueueOrder.COSTLIEST
    column: str | None = None
    """A source column to order by instead."""
    descending: bool = False
    decided_by: Decider | None = None
    """One part of the policy."""
    detector: str | None = None
    """Whose counts or catches are meant, among the compared detectors and the main one."""
