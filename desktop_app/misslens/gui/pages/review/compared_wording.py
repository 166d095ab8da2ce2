"""The two lines at the top of a case in a compared detector's queue: what it, and the main one, made of the case."""

from misslens.core.formatting import format_brief
from misslens.evaluation.comparison.ranking import RankedDetector, Ranking
from misslens.evaluation.data.case_ref import CaseRef
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.pages.review.case_wording import CaseWording
from misslens.reports.content.words.detector_names import quoted_name
from misslens.reports.content.words.wording import join_sentences
from misslens.review.case_rows import cell_at
from misslens.review.detector_queues import own_score, selected_detector
from misslens.review.selection import Selection

_OUTCOMES = {"tp": "Caught by", "fn": "Missed by", "fp": "False alarm of", "tn": "Rightly ignored by"}
_MAX_NAME_LENGTH = 20


def describe_compared_case(evaluation: Evaluation, selection: Selection, case: CaseRef) -> CaseWording | None:
    """None unless the queue is a compared detector's, and that one counts the case."""
    other = selected_detector(evaluation, selection)
    if other is None or other.is_main or not isinstance(evaluation, ScoredEvaluation) or evaluation.ranking is None:
        return None
    ranking = evaluation.ranking
    headline = _outcome(ranking, other, case)
    if not headline:
        return None
    own_score_text = _score_text(other, case)
    sentences = [f"Its {own_score_text}." if own_score_text else ""]
    # Each detector has its own row to stand for a quiet window, so this one says nothing of the main detector.
    is_quiet_window = evaluation.settings.unit == "incidents" and not case.is_incident
    main_outcome = "" if is_quiet_window else _outcome(ranking, ranking.main, case)
    if main_outcome:
        main_score_text = _score_text(ranking.main, case)
        sentences.append(f"{main_outcome}, whose {main_score_text}." if main_score_text else f"{main_outcome}.")
    return CaseWording(headline, join_sentences(*sentences))


def _outcome(ranking: Ranking, row: RankedDetector, case: CaseRef) -> str:
    cell = cell_at(row.point, case)
    return "" if cell is None else f"{_OUTCOMES[cell]} {quoted_name(ranking, row, _MAX_NAME_LENGTH)}"


def _score_text(row: RankedDetector, case: CaseRef) -> str:
    """Empty for a rank, which the ranked list below gives."""
    score = own_score(row, case)
    if score is None or row.detector.by_rank:
        return ""
    return f"{'peak score' if case.is_incident else 'score'} is {format_brief(score)}"
