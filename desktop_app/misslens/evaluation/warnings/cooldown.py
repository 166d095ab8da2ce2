"""The warning that a cool-down keeps caught incidents from paging anyone in time."""

from collections.abc import Iterator

from misslens.core.formatting import format_count, quoted
from misslens.core.result_warning import ResultWarning
from misslens.evaluation.backtest.pages import IncidentPages
from misslens.evaluation.scored_evaluation import ScoredEvaluation

_MOST_NAMED = 2


def cooldown_warnings(evaluation: ScoredEvaluation) -> Iterator[ResultWarning]:
    for point, kind in ((evaluation.validation, "incident"), (evaluation.held_out, "held-out incident")):
        pages = evaluation.pages_of(point) if point is not None and point.split.parts.cooldown else None
        if pages is not None and pages.incidents is not None and pages.incidents.is_lost.any():
            yield ResultWarning("incidents-muted", _lost_incidents_sentence(pages.incidents, kind))


def _lost_incidents_sentence(pages: IncidentPages, kind: str) -> str:
    """There must be some."""
    lost = pages.lost_numbers
    names = ", ".join(quoted(pages.incidents.spans.name(number)) for number in lost[:_MOST_NAMED])
    if len(lost) > _MOST_NAMED:
        names += f" and {len(lost) - _MOST_NAMED:,} more"
    if not pages.late:
        fate = "never paged"
    elif not pages.muted:
        fate = "paged too late"
    else:
        fate = "paged too late or never"
    subject = format_count(len(lost), f"{kind} is", f"{kind}s are")
    return f"{subject} caught but {fate}, because of the cool-down: {names}."
