"""The requirements in words: whether they are met, by what values, and which cases regressed."""

import math
from collections.abc import Sequence
from decimal import Decimal

from misslens.analysis.gate.catalog import Scale
from misslens.analysis.gate.names import Keys
from misslens.analysis.gate.regressions import MOST_NAMED
from misslens.analysis.gate.results import CheckedRequirement, Gate, Regression
from misslens.analysis.gate.skipped_cases import skipped_cases_note
from misslens.core.formatting import format_amount, format_coefficient, format_count, format_money, format_percent
from misslens.core.text import shortened_in_middle
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.warnings.dropped_cases import dropped_case_warnings
from misslens.reports.content.document import Block, Table, Text, TextStyle, build_blocks
from misslens.reports.content.outcomes.metric_tables import UNDEFINED
from misslens.reports.content.table_spec import Column, ColumnKind, TableSpec
from misslens.reports.content.words.detector_names import quoted_name
from misslens.reports.content.words.required_figures import figure_in_words
from misslens.reports.content.words.wording import join_sentences
from misslens.review.detector_queues import selected_detector
from misslens.review.selection import QueueKind
from misslens.settings.requirement import Requirement

_FORMATS = {
    Scale.SHARE: format_percent,
    Scale.COEFFICIENT: format_coefficient,
    Scale.MONEY: format_money,
    Scale.NUMBER: format_amount,
}
_REFERENCES = {"change": "the earlier run", "current": "the current policy"}
_SIGNS = {">=": "at least", "<=": "at most", ">": "above", "<": "below", "=": "exactly"}
_IDS_IN_A_SENTENCE = 10
_LONGEST_ID = 40
_USUAL_ROWS = 10
_NAMED_ON_PAGE_ONE = 3
_COLUMNS = (
    Column("Requirement", ColumnKind.TEXT),
    Column("Value"),
    Column("Result", ColumnKind.TEXT),
    Column("Note", ColumnKind.TEXT),
)


def value_text(checked: CheckedRequirement) -> str:
    """With as many digits as it takes to show on which side of the limit the value lies."""
    if checked.requirement is None or checked.value is None or checked.place is None:
        return UNDEFINED
    if math.isinf(checked.value):
        return format_amount(checked.value)
    scale = Scale.SHARE if checked.requirement.is_percentage else checked.place.scale
    usual = _FORMATS[scale](checked.value)
    shown = Decimal(usual.removesuffix("%").replace(",", ""))
    if scale is Scale.SHARE:
        return f"{_on_its_side(checked.requirement, checked.value, shown, factor=100):,f}%"
    return f"{_on_its_side(checked.requirement, checked.value, shown, factor=1):,f}"


def _on_its_side(requirement: Requirement, value: float, shown: Decimal, factor: int) -> Decimal:
    """`shown` is the value times the factor, rounded as usual."""
    decimals = len(f"{shown:f}".partition(".")[2])
    limit = Decimal(repr(requirement.limit)) * factor
    exact = limit if requirement.is_at_limit(value) else Decimal(repr(value)) * factor
    while shown.compare(limit) != exact.compare(limit):
        decimals += 1
        shown = Decimal(f"{exact:.{decimals}f}")
    return shown


def result_text(checked: CheckedRequirement) -> str:
    return "met" if checked.met else "unmet"


def note_text(checked: CheckedRequirement, evaluation: Evaluation) -> str:
    """Why there is no value, or how it differs from what a reader would take it for."""
    if checked.requirement is None or checked.value is None or checked.place is None:
        return checked.reason or ""
    settings = evaluation.settings
    keys = checked.place.keys
    notes = []
    if checked.place.scale in (Scale.SHARE, Scale.COEFFICIENT) and checked.requirement.limit > 1:
        notes.append("it is never above 1, or 100%")
    if checked.place.scale is Scale.MONEY and "blocked" not in keys and not settings.costs_are_stated:
        notes.append("no costs are stated, so each error counts 1")
    if settings.unit == "incidents" and _is_by_row(keys):
        notes.append("by row, not by incident")
    notes.append(skipped_cases_note(evaluation, keys))
    if settings.has_held_out and keys[0] != "held_out":
        notes.append("on the validation data")
    return "; ".join(filter(None, notes))


def _is_by_row(keys: Keys) -> bool:
    is_in_unit = keys[0] in ("slices", "periods", "review", "what_if") or (keys[0] == "change" and "before" not in keys)
    is_of_outcome = not {"counts", "metrics", "cost"}.isdisjoint(keys)
    return is_of_outcome and "incidents" not in keys and not is_in_unit


def verdict_sentence(requirements: Sequence[CheckedRequirement]) -> str:
    total = len(requirements)
    unmet = sum(not checked.met for checked in requirements)
    if total == 1:
        return f"The requirement is {result_text(requirements[0])}."
    if not unmet:
        return f"The {total:,} requirements are met."
    return f"{unmet:,} of {total:,} requirements {'is' if unmet == 1 else 'are'} unmet."


def regression_phrase(regression: Regression, evaluation: Evaluation) -> str:
    cases = format_count(regression.cases, "case")
    detector = selected_detector(evaluation, regression.selection)
    if detector is None or not isinstance(evaluation, ScoredEvaluation) or evaluation.ranking is None:
        return f"{cases} newly missed against {_REFERENCES.get(regression.against, 'another detector')}"
    main_name = quoted_name(evaluation.ranking, evaluation.ranking.main)
    other_name = quoted_name(evaluation.ranking, detector)
    if regression.selection.kind == QueueKind.ONLY_FIRST:
        return f"{cases} caught by {main_name} and missed by {other_name}"
    return f"{cases} caught by {other_name} and missed by {main_name}"


def regression_sentence(regression: Regression, evaluation: Evaluation, most_ids: int = _IDS_IN_A_SENTENCE) -> str:
    ids = [shortened_in_middle(" ".join(name.split()), _LONGEST_ID) for name in regression.ids[:most_ids]]
    rest = regression.cases - len(ids)
    ending = f" and {rest:,} more" if rest else ""
    return f"{regression_phrase(regression, evaluation)}: {', '.join(ids)}{ending}."


def _note_for_a_reader(checked: CheckedRequirement, evaluation: Evaluation) -> str:
    """Without the advice on options, which `failure_lines` gives the analyst."""
    phrases = note_text(checked, evaluation).split("; ")
    return "; ".join(phrase for phrase in phrases if not phrase.startswith("--"))


def _in_words(checked: CheckedRequirement, evaluation: Evaluation) -> str:
    """As it was written, if its figure has no words."""
    requirement = checked.requirement
    if requirement is None or checked.place is None:
        return checked.text
    figure = figure_in_words(checked.place.keys, evaluation.settings)
    if figure is None:
        return checked.text
    return f"{figure} must be {_SIGNS[requirement.sign]} {requirement.written_limit}"


def _value_line(checked: CheckedRequirement, note: str) -> str:
    return f"{checked.text}: {value_text(checked)}" + (f" ({note})" if note else "")


def _value_sentence(checked: CheckedRequirement, evaluation: Evaluation) -> str:
    note = _note_for_a_reader(checked, evaluation)
    return f"{_in_words(checked, evaluation)}, and is {value_text(checked)}" + (f" ({note})." if note else ".")


def failure_lines(gate: Gate, evaluation: Evaluation) -> list[str]:
    """For a log, in which the report itself may not appear."""
    lines = [verdict_sentence(gate.requirements)]
    lines += [f"  {_value_line(checked, note_text(checked, evaluation))}" for checked in gate.unmet]
    for regression in gate.regressions:
        lines.append(f"  {regression_sentence(regression, evaluation, len(regression.ids))}")
    lines += [f"  {warning.text}" for warning in dropped_case_warnings(evaluation, MOST_NAMED)]
    return lines


def _table(requirements: Sequence[CheckedRequirement], evaluation: Evaluation) -> Table:
    rows = [
        [
            _in_words(checked, evaluation),
            value_text(checked),
            result_text(checked),
            _note_for_a_reader(checked, evaluation),
        ]
        for checked in requirements
    ]
    unmet = sum(not checked.met for checked in requirements)
    return Table(TableSpec(_COLUMNS, len(rows), rows.__getitem__), max_rows=max(_USUAL_ROWS, unmet))


def gate_lead(gate: Gate | None, evaluation: Evaluation) -> Text | None:
    """For page one: the verdict, with the first few that are unmet, or else met."""
    if gate is None or not gate.requirements:
        return None
    verdict = verdict_sentence(gate.requirements)
    telling = gate.unmet or gate.requirements
    named = [_value_sentence(checked, evaluation) for checked in telling[:_NAMED_ON_PAGE_ONE]]
    if len(telling) > len(named):
        named.append(f"And {len(telling) - len(named):,} more.")
    if gate.passes:
        return Text(join_sentences(verdict, *named))
    return Text(join_sentences(*named), TextStyle.WARNING, verdict.removesuffix("."))


def gate_blocks(gate: Gate | None, evaluation: Evaluation) -> list[Block]:
    """The unmet come first, and none of them is left out of a long list."""
    if gate is None or not gate.requirements:
        return []
    unmet_first = sorted(gate.requirements, key=lambda checked: checked.met)
    regressions = () if gate.passes else gate.regressions
    return build_blocks(
        _table(unmet_first, evaluation),
        *(regression_sentence(regression, evaluation) for regression in regressions),
    )
