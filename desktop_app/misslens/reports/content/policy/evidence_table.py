"""The table under a proposal's verdict. Its last column has the figures that the verdict rests on."""

from collections.abc import Mapping
from functools import partial

from misslens.core.formatting import format_amount
from misslens.evaluation.backtest.evidence import Basis, Evidence
from misslens.evaluation.backtest.policy_change import ChangedCounts
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.content.outcomes.side_by_side import signed_text
from misslens.reports.content.policy.change_table import change_table
from misslens.reports.content.policy.headline import is_led_by_cross_validation
from misslens.reports.content.policy.verdict import PolicyDifferences, is_unchanged
from misslens.reports.content.table_spec import Cell, TableSpec
from misslens.reports.content.words.cost_wording import cost_text, total_cost
from misslens.reports.content.words.wording import CELL_TITLES, PENDING

_COST = "Cost"


def evidence_table(
    evaluation: ScoredEvaluation, changed: ChangedCounts | None = None, *, is_brief: bool = False
) -> TableSpec | None:
    """The two policies on the validation rows, and beside that any held-out or cross-validated differences."""
    evidence = evaluation.evidence
    if evidence is None or evaluation.against_current is None:
        return None
    table = change_table(evaluation, evaluation.against_current, changed, is_brief=is_brief)
    # The brief table makes room by leaving the unit to the verdict above it.
    unit = evaluation.settings.cost_unit if is_brief else None
    if evidence.basis is Basis.HELD_OUT:
        held_out = change_table(evaluation, evidence.change, is_brief=is_brief)
        differences = {cells[0]: cells[-1] for cells in held_out.shown(held_out.size)}
        return _with_column(table, "On held-out", differences, unit)
    if _shows_cross_validation(evaluation, evidence):
        return _with_column(table, "Cross-validated", _cross_validated_differences(evaluation, evidence), unit)
    return table


def _shows_cross_validation(evaluation: ScoredEvaluation, evidence: Evidence) -> bool:
    """A drag that only passes over the least cost must not make a column flash."""
    if not is_led_by_cross_validation(evidence) or is_unchanged(evaluation):
        return False
    return evidence.gains is not None or evaluation.settings.has_threshold_rule


def _cross_validated_differences(evaluation: ScoredEvaluation, evidence: Evidence) -> dict[Cell, Cell]:
    if evidence.gains is None:
        return dict.fromkeys([*CELL_TITLES.values(), _COST], PENDING)
    saving, caught, false_alarms = PolicyDifferences.of_gains(evidence.gains)
    counts = {"tp": caught, "fp": false_alarms, "fn": -caught, "tn": -false_alarms}
    differences: dict[Cell, Cell] = {CELL_TITLES[cell]: signed_text(counts[cell], format_amount) for cell in counts}
    costs = [total_cost(point.outcome) for point in (evidence.change.current, evidence.change.proposed)]
    differences[_COST] = signed_text(-(saving or 0), partial(cost_text, settings=evaluation.settings, beside=costs))
    return differences


def _with_column(table: TableSpec, name: str, differences: Mapping[Cell, Cell], cost_unit: str | None) -> TableSpec:
    """`differences` go by the title of their row. Amounts lose any `cost_unit`."""
    rows = []
    for title, *figures in table.shown(table.size):
        figures.append(differences.get(title, ""))
        rows.append([title, *(_without_unit(figure, cost_unit) for figure in figures)])
    return TableSpec.from_rows([*table.heading, name], rows)


def _without_unit(figure: Cell, unit: str | None) -> Cell:
    if unit and isinstance(figure, str) and figure.endswith(f" {unit}"):
        return figure.removesuffix(f" {unit}")
    return figure
