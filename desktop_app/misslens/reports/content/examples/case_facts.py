"""What is said of any example, whatever its content: its name, score, label, cost and review."""

from collections.abc import Sequence
from typing import NamedTuple

from misslens.core.formatting import format_time, money_format
from misslens.core.text import shortened, shortened_in_middle
from misslens.evaluation.data.case_ref import CaseRef, CaseRefs
from misslens.evaluation.incidents.spans import IncidentSpans
from misslens.evaluation.labels.cause_rules import ERROR_CELLS
from misslens.evaluation.policies.deciding import THRESHOLD
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reading.loading import LoadedData
from misslens.reports.content.policy.deciders import decision_text
from misslens.reports.content.report_data import CaseDetails, ReportData
from misslens.reports.content.words.score_format import Format, has_graded_scores, score_format
from misslens.reports.content.words.wording import join_sentences

_LONGEST_NAME = 70
_LONGEST_FACT = 80
_LONGEST_NOTE = 300
_SCORES_SAMPLED = 1000
TEXT_FACTS = ("Label", "Predicted", "Decided by")
"""The other facts are numbers, which a table aligns to the right."""


class CaseFacts(NamedTuple):
    """One example, in words."""

    case: CaseRef
    cell: str | None
    """Of the confusion matrix."""
    name: str
    facts: dict[str, str]
    """By title. All the examples of a group have the same titles, and a fact that does not apply is empty."""
    review: str
    cells: dict[str, str]
    """The source's, by column."""

    @property
    def standing(self) -> str:
        """The facts on one line."""
        return " · ".join(f"{title.lower()} {fact}" for title, fact in self.facts.items() if fact)


def describe_cases(report: ReportData, evaluation: ScoredEvaluation, cases: CaseRefs) -> list[CaseFacts]:
    loaded = report.loaded
    settings = evaluation.settings
    listed = report.details_of(cases)
    write_score = _score_writer(evaluation)
    write_cost = money_format([case.standing.cost or 0 for case in listed])
    described = []
    for case, details in zip(cases, listed, strict=True):
        cells = dict(zip(loaded.columns, details.cells, strict=True))
        standing = details.standing
        facts = {}
        if has_graded_scores(evaluation):
            facts[_score_title(evaluation, case)] = write_score(standing.score)
        if not case.is_incident:
            facts["Label"] = _label(evaluation, case.row, cells)
            predicted = loaded.predicted_class(case.row)
            facts["Predicted"] = "" if not predicted or predicted == loaded.class_of(case.row) else predicted
        if settings.costs_are_stated:
            is_error = standing.cell in ERROR_CELLS and standing.cost is not None
            facts["Cost"] = f"{write_cost(standing.cost or 0)} {settings.cost_unit or ''}".strip() if is_error else ""
        decision = standing.decision
        is_plain = decision is None or (decision.decider == THRESHOLD and decision.is_automatic is None)
        facts["Decided by"] = "" if is_plain else decision_text(decision)
        facts = {title: shortened(fact, _LONGEST_FACT) for title, fact in facts.items()}
        name = _name(loaded, case, cells)
        described.append(CaseFacts(case, standing.cell, name, facts, review_text(details), cells))
    return described


def _score_writer(evaluation: ScoredEvaluation) -> Format:
    """The digits go by the range of all the scores, since a few examples may lie very close together."""
    scores = evaluation.split.dataset.own_score
    sample = scores[:: 1 + len(scores) // _SCORES_SAMPLED]
    return score_format([float(str(score)) for score in sample], evaluation.threshold)


def _score_title(evaluation: ScoredEvaluation, case: CaseRef) -> str:
    if evaluation.settings.top:
        return "Rank"
    if case.is_incident:
        return "Peak score" if not evaluation.settings.deadline else "Peak in time"
    return "Score"


def _label(evaluation: ScoredEvaluation, row: int, cells: dict[str, str]) -> str:
    corrections = evaluation.prepared.corrections
    if corrections is not None and row in corrections.by_row:
        return f"corrected to {corrections.by_row[row].text}"
    return cells.get(evaluation.settings.label or "", "").strip()


def _name(loaded: LoadedData, case: CaseRef, cells: dict[str, str]) -> str:
    if case.is_incident:
        assert loaded.spans is not None
        return incident_title(loaded.spans, case.incident_number)
    own_id = joined_names([cells.get(name, "").strip() for name in loaded.settings.id])
    if own_id:
        return own_id
    return f"Row {case.row + 1:,}" if loaded.has_row_numbers else ""


def incident_title(spans: IncidentSpans, number: int) -> str:
    """Its name, entity and onset, each said once: an incident without a name of its own is named by the other two."""
    name = spans.name(number)
    entity = spans.entity_name(number)
    onset = format_time(int(spans.onset_wall[number]))
    if onset and name == f"{entity} {onset}".strip():
        name = ""
    return joined_names([name, entity, onset])


def joined_names(names: Sequence[str]) -> str:
    return " · ".join(shortened_in_middle(name, _LONGEST_NAME) for name in names if name)


def review_text(case: CaseDetails) -> str:
    """The verdict and the note, and whose they are."""
    verdict = case.verdict
    note = shortened(" ".join(case.said("note").split()), _LONGEST_NOTE)
    if not verdict and not note:
        return ""
    said = join_sentences(verdict and f"{verdict}.", note and f"“{note}”")
    return f"{shortened(case.said('reviewer'), _LONGEST_FACT)}: {said}"
