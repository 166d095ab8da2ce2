"""The verdicts of a review, and the label that they assert for one case."""

from typing import NamedTuple

from misslens.evaluation.data.dataset import NEGATIVE, POSITIVE, UNKNOWN
from misslens.evaluation.labels.corrections import NewLabel

VERDICTS_ON_THE_LABEL = ("confirmed", "label-wrong")
"""What these assert depends on the label that the reviewer saw."""
VERDICTS = (*VERDICTS_ON_THE_LABEL, "unsure", "out-of-scope")
FINDINGS = ("positive", "negative")
"""The verdicts that give an unlabelled case a label."""

DROPPED = -2
"""In place of an asserted label: the case is out of scope."""
SILENT = -3
"""In place of an asserted label: the review asserts none."""


def label_asserted_by(verdict: str, label_seen: int) -> int:
    """The label that a verdict asserts, DROPPED for out of scope, or SILENT."""
    if verdict == "positive":
        return POSITIVE
    if verdict == "negative":
        return NEGATIVE
    if verdict == "out-of-scope":
        return DROPPED
    if label_seen == UNKNOWN:
        return SILENT
    if verdict == "confirmed":
        return label_seen
    if verdict == "label-wrong":
        return 1 - label_seen
    return SILENT


class CaseReview(NamedTuple):
    """Where one case's reviews stand."""

    asserted_label: int
    """Coded as by `label_asserted_by`. It is SILENT while reviewers conflict."""
    causes: tuple[str, ...]
    """While reviewers conflict, those of the first who gave any."""
    disputed: bool
    opinions: tuple[tuple[str, int], ...]
    """Each reviewer with the label that they last asserted."""
    right_label: str = ""
    """The class that the reviews name for a wrong label, as the data spells it. Empty while they conflict."""
    declined: tuple[str, ...] = ()
    """The causes that a rule would give the case, and that a reviewer took off it."""
    new_label: NewLabel | None = None
    """None where the data's label stands."""
