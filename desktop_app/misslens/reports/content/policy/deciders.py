"""What is said about the part of a policy that decided a case, or that let some misses through."""

from misslens.core.formatting import format_amount, format_coefficient, money_format
from misslens.evaluation.backtest.trace import MissesOfPart
from misslens.evaluation.evaluation import DataEvaluation, Evaluation
from misslens.evaluation.policies.deciding import NO_SCORE, THRESHOLD, Decider, DeciderKind, Decision
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.reports.content.document import Block, build_blocks, note
from misslens.reports.content.policy.words import policy_paragraph
from misslens.reports.content.table_spec import Cell, Column, ColumnKind, Gauge, TableSpec
from misslens.reports.content.words.wording import flagging_sentence

_PART_NAMES = {
    DeciderKind.THRESHOLD: "threshold",
    DeciderKind.ALSO_FLAG: "also flag",
    DeciderKind.NEVER_FLAG: "never flag",
    DeciderKind.HOLD: "hold",
    DeciderKind.CAPACITY: "review capacity",
    DeciderKind.NO_SCORE: "no score",
}
_HOW_MISSES_ARE_SHARED = "A miss counts under the first part at which its alert was lost, so these add up."


def decision_in_words(evaluation: Evaluation) -> str:
    """Which cases are flagged, with every part of the policy."""
    if isinstance(evaluation, ScoredEvaluation) and not evaluation.policy.parts.is_bare:
        return policy_paragraph(evaluation.policy, evaluation)
    return flagging_sentence(evaluation)


def decider_name(decider: Decider) -> str:
    """Such as "hold", or "never flag: amount<5"."""
    name = _PART_NAMES[decider.kind]
    return f"{name}: {decider.condition}" if decider.condition else name


def decision_text(decision: Decision | None) -> str:
    """For a table's cell. The review comes first, so that it still shows when a long rule is cut."""
    if decision is None:
        return ""
    name = decider_name(decision.decider)
    if decision.is_automatic is None:
        return name
    return f"{review_word(decision)}, {name}"


def review_word(decision: Decision) -> str:
    return "automatic" if decision.is_automatic else "sent to review"


def misses_worth_dividing(evaluation: Evaluation) -> list[MissesOfPart]:
    """None unless the policy has a part besides the threshold that can lose an alert."""
    parts = evaluation.misses_by_part if isinstance(evaluation, ScoredEvaluation) else []
    if all(part.decider in (THRESHOLD, NO_SCORE) for part in parts):
        return []
    return parts


def let_through_blocks(evaluation: ScoredEvaluation) -> list[Block]:
    parts = misses_worth_dividing(evaluation)
    if not parts or not evaluation.outcome.counts.fn:
        return []
    table = _misses_table(parts, with_cost=evaluation.settings.costs_are_stated)
    return build_blocks(table, note(_HOW_MISSES_ARE_SHARED))


def _misses_table(parts: list[MissesOfPart], *, with_cost: bool) -> TableSpec:
    bar = Column("", ColumnKind.GAUGE)
    columns = [Column("Let through by", ColumnKind.TEXT), Column("Misses"), bar]
    if with_cost:
        columns += [Column("Cost"), bar]
    most_misses = max(part.misses for part in parts) or 1
    highest_cost = max(part.cost for part in parts) or 1
    write_cost = money_format([part.cost for part in parts])

    def row(index: int) -> list[Cell]:
        part = parts[index]
        cells: list[Cell] = [decider_name(part.decider), format_amount(part.misses)]
        cells.append(Gauge(part.misses / most_misses, colour="fn"))
        if with_cost:
            cells += [write_cost(part.cost), Gauge(part.cost / highest_cost, colour="fn")]
        return cells

    return TableSpec(tuple(columns), len(parts), row)


def areas_sentence(evaluation: Evaluation, point: OperatingPoint | None = None) -> str:
    """Empty unless the policy ranks the cases otherwise than the score does. By default, of the validation rows."""
    if not isinstance(evaluation, DataEvaluation) or not evaluation.split.parts.changes_flags:
        return ""
    sweep = evaluation.threshold_analysis.sweep if point is None else point.sweep
    own = sweep.bare.ranking_metrics
    average_precision = own["average_precision"].value
    roc_area = own["roc_auc"].value
    if average_precision is None or roc_area is None:
        return ""
    return (
        "The areas are those of the whole policy. The score alone has average precision "
        f"{format_coefficient(average_precision)} and ROC area {format_coefficient(roc_area)}."
    )
