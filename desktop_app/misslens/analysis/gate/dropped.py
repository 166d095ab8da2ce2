"""Keeps a detector from passing the gate by giving no score to the cases that it would miss."""

from misslens.analysis.gate.names import Place
from misslens.core.formatting import format_amount, format_count, quoted_list
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.settings.requirement import Requirement

_IDS_SHOWN = 10


def why_hiding_dropped(evaluation: Evaluation, place: Place, requirement: Requirement) -> str | None:
    """A reason, if a limit on the newly missed holds only while the dropped cases are left out of them."""
    change = evaluation.change if isinstance(evaluation, ScoredEvaluation) else None
    if change is None or place.keys != ("change", "newly_missed"):
        return None
    if not requirement.is_met_by(change.newly_missed) or requirement.is_met_by(change.newly_missed + change.dropped):
        return None
    dropped = format_count(change.dropped, "case that was caught before is", "cases that were caught before are")
    ids = quoted_list(change.dropped_ids, _IDS_SHOWN)
    besides = f", besides {format_amount(change.newly_missed)} newly missed" if change.newly_missed else ""
    return f"{dropped} unscored or gone{besides}: {ids}"
