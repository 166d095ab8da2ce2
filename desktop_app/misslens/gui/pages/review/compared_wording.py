"""The two lines at the top of a case in a compared detector's queue: what it, and the main one, made of the case."""

from misslens.core.formatting import format_brief
from misslens.evaluation.comparison.ranking import RankedDetector
from misslens.evaluation.data.case_ref import CaseRef
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.pages.review.case_wording import CaseWording
from misslens.reports.content.detector_names import quoted_name
from misslens.review.case_rows import cell_at
from misslens.review.detector_queues import own_score, selected_detector
from misslens.review.selection import Selection

_OUTCOMES = {"tp": "caught by", "fn": "missed by", "fp": "false alarm of", "tn": "ignored by"}
_MAX_NAME_LENGTH = 20


def describe_compared_case(evaluation: Evaluation, selection: Selection, case: CaseRef) -> CaseWording | None:
    """None unless the queue is a compared detector's, and that one counts the case."""
    other = selected_detector(evaluation, selection)
    if other is None or other.is_main or not isinstance(evaluation, ScoredEvaluation) or evaluation.ranking is None:
        return None
    ranking = evaluation.ranking
    # Each detector has its own row to stand for a quiet window, so this one says nothing of the main detector.
    is_quiet_window = evaluation.settings.unit == "incidents" and not case.is_incident
    rows = [other] if is_quiet_window else [other, ranking.main]
    names = {row: quoted_name(ranking, row, _MAX_NAME_LENGTH) for row in rows}
    outcomes = []
    for row, name in names.items():
        cell = cell_at(row.point, case)
        if cell is None:
            return None
        outcomes.append(f"{_OUTCOMES[cell]} {name}")
    headline = ", ".join(outcomes)
    # In a search, the ranked list below gives the ranks.
    scores = [] if evaluation.settings.top else [_score_sentence(row, name, case) for row, name in names.items()]
    return CaseWording(headline[0].upper() + headline[1:], " ".join(scores))


def _score_sentence(row: RankedDetector, name: str, case: CaseRef) -> str:
    score = own_score(row, case)
    if score is None:
        return f"{name} gives it no score."
    return f"{name} {'peaks at' if case.is_incident else 'scores it'} {format_brief(score)}."
