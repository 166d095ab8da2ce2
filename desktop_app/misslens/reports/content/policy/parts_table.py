"""The policy part by part, with what each part changes."""

from collections.abc import Sequence

from misslens.core.formatting import format_amount, money_format
from misslens.evaluation.backtest.part_effects import Change
from misslens.evaluation.backtest.parts import Part, PartName, parts_in_force
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.content.outcomes.side_by_side import signed_text
from misslens.reports.content.policy.words import duration_text, threshold_phrase
from misslens.reports.content.table_spec import TableSpec
from misslens.reports.content.words.cost_wording import cost_text
from misslens.reports.content.words.wording import CELL_TITLES, counted_by
from misslens.settings.policy_parts import FlagRule, RuleKind
from misslens.settings.settings import Settings
from misslens.settings.threshold_value import FLAG_NOTHING

RULE_TITLES = {RuleKind.ALSO_FLAG: "Also flag", RuleKind.NEVER_FLAG: "Never flag"}
PART_TITLES = {
    "threshold": "Flag when",
    "hold": "Hold",
    "auto_threshold": "Act without review",
    "cost_review": "A review costs",
    "review_capacity": "Review capacity",
    "cooldown": "Cool-down",
}
"""By setting, in the order in which the parts apply."""
FIGURE_TITLES = {"tp": CELL_TITLES["tp"], "fp": CELL_TITLES["fp"], "cost": "Cost"}
"""By field of `Change`."""


def figures_to_show(settings: Settings) -> list[str]:
    """The fields of `Change`. The cost is among them only once costs are stated."""
    return list(FIGURE_TITLES) if settings.costs_are_stated else ["tp", "fp"]


def policy_table(evaluation: ScoredEvaluation) -> TableSpec:
    """A row for the threshold and for each part in force. Until costs are stated it has no column for them."""
    effects = evaluation.part_effects or ()
    changes = [effect.change(evaluation.validation, evaluation.settings.unit) for effect in effects]
    texts_by_part: dict[object, dict[str, str]] = {
        effect.part: texts for effect, texts in zip(effects, change_texts(changes), strict=True)
    }
    figures = figures_to_show(evaluation.settings)

    def build_row(title: str, description: str, part: object) -> list[str]:
        texts = texts_by_part.get(part, {})
        return [title, description, *(texts.get(figure, "") for figure in figures)]

    rows = [build_row(PART_TITLES["threshold"], threshold_description(evaluation), None)]
    for rule in dict.fromkeys(evaluation.split.parts.rules):
        rows.append(build_row(RULE_TITLES[rule.kind], rule.condition, rule))
    for name, description in _describe_other_parts(evaluation).items():
        rows.append(build_row(PART_TITLES[name], description, name))
    return TableSpec.from_rows(["Part", "", *(FIGURE_TITLES[figure] for figure in figures)], rows, texts=2)


def policy_table_note(evaluation: ScoredEvaluation) -> str:
    """What the table's figures mean. It is empty when there are none."""
    if not parts_in_force(evaluation.split.parts):
        return ""
    return f"Each figure is the change from having that part, all else kept{_unit_remark(evaluation.settings)}."


def _unit_remark(settings: Settings) -> str:
    return f", counted {counted_by(settings)}" if settings.has_incidents else ""


def change_texts(changes: Sequence[Change]) -> list[dict[str, str]]:
    """Each change's figures with their signs, by field. The costs have the same decimals."""
    write_money = money_format([change.cost for change in changes])
    return [
        {
            "tp": signed_text(change.tp, format_amount),
            "fp": signed_text(change.fp, format_amount),
            "cost": signed_text(change.cost, write_money),
        }
        for change in changes
    ]


def threshold_description(evaluation: ScoredEvaluation) -> str:
    """What follows "Flag when"."""
    if evaluation.threshold is not FLAG_NOTHING:
        return threshold_phrase(evaluation.split.detector, evaluation.threshold, evaluation)
    if evaluation.split.parts.conditions(RuleKind.ALSO_FLAG):
        return "a rule says so"
    return "never (no threshold)"


def part_name(part: Part) -> str:
    """Within a sentence."""
    if isinstance(part, FlagRule):
        return part.condition
    names = {
        PartName.HOLD: "the hold",
        PartName.AUTO_THRESHOLD: "the automatic threshold",
        PartName.REVIEW_CAPACITY: "the review capacity",
    }
    return names[part]


def _describe_other_parts(evaluation: ScoredEvaluation) -> dict[str, str]:
    parts = evaluation.split.parts
    settings = evaluation.settings
    descriptions = {}
    if parts.hold:
        descriptions["hold"] = duration_text(parts.hold)
    if parts.auto_threshold is FLAG_NOTHING:
        descriptions["auto_threshold"] = "never: every alert is reviewed"
    elif parts.auto_threshold is not None:
        descriptions["auto_threshold"] = threshold_phrase(evaluation.split.detector, parts.auto_threshold, evaluation)
    if settings.cost_review is not None:
        descriptions["cost_review"] = cost_text(settings.cost_review, settings)
    if parts.review_capacity is not None:
        descriptions["review_capacity"] = f"{format_amount(parts.review_capacity)} a day"
    if parts.cooldown:
        descriptions["cooldown"] = duration_text(parts.cooldown)
    return descriptions
