"""What the list of causes says, for one side at the threshold in force."""

from collections.abc import Mapping, Sequence

from misslens.core.formatting import format_amount, format_count, money_format
from misslens.evaluation.labels.causes import CaseCauses, CauseShare, ErrorsByCause
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.pages.review.explaining.cause_list import CauseRow
from misslens.reports.content.errors.causes import ERROR_NAMES, count_errors
from misslens.reports.content.words.cost_wording import cost_text

_KEYS = "123456789"


def keys_of(causes: Sequence[str]) -> dict[str, str]:
    """The number key of each of the first causes."""
    return dict(zip(causes, _KEYS, strict=False))


def rows_without_counts(causes: Sequence[str]) -> list[CauseRow]:
    """For data with no scores, and so no errors to count."""
    keys = keys_of(causes)
    return [CauseRow(cause, _on_one_line(cause), keys.get(cause, ""), description=cause) for cause in causes]


def counted_rows(evaluation: ScoredEvaluation, by_cause: ErrorsByCause, causes: Sequence[str]) -> list[CauseRow]:
    """The causes that some error has, the leading one first; then the others; and last the unexplained."""
    assert evaluation.reviewed is not None
    by_cost = evaluation.settings.costs_are_stated
    *present, unexplained = by_cause.ranked(by_cost=by_cost)
    present_causes = {share.cause for share in present}
    absent = [CauseShare(cause, errors=0, cost=0) for cause in causes if cause not in present_causes]
    shares = [*present, *absent, unexplained]
    sizes = [share.cost if by_cost else share.errors for share in shares]
    largest = max(sizes) or 1
    format_cost = money_format([share.cost for share in shares])
    keys = keys_of(causes)
    true_causes = set(causes)

    rows = []
    for share, size in zip(shares, sizes, strict=True):
        row = CauseRow(
            cause=share.cause,
            name=_on_one_line(share.cause) or "unexplained",
            key=keys.get(share.cause, ""),
            errors=format_amount(share.errors),
            cost=format_cost(share.cost) if by_cost and share.errors else "",
            bar=size / largest if share.errors else None,
            colour=by_cause.cell if share.cause in true_causes else "tn",
        )
        row = row._replace(description=_describe(evaluation, row, share, by_cause.cell))
        rows.append(_with_rules(row, evaluation.reviewed.case_causes, by_cause.cell))
    return rows


def rows_among(counts: Mapping[str, int], causes: Sequence[str]) -> list[CauseRow]:
    """For cases that need be no errors at the threshold, and so have no cost. The empty cause is the unexplained."""
    keys = keys_of(causes)
    largest = max(counts.values()) or 1
    rows = []
    for cause in sorted(counts, key=lambda cause: (not cause, -counts[cause])):
        name = _on_one_line(cause) or "unexplained"
        count = counts[cause]
        row = CauseRow(
            cause=cause,
            name=name,
            key=keys.get(cause, ""),
            errors=format_amount(count),
            bar=count / largest if count else None,
            colour="fn" if cause in causes else "tn",
            description=f"{name}: {format_count(count, 'case')}.",
        )
        rows.append(row)
    return rows


def _describe(evaluation: ScoredEvaluation, row: CauseRow, share: CauseShare, cell: str) -> str:
    text = f"{row.name}: {count_errors(share.errors, cell)}"
    if share.by_rule:
        text += f" ({format_amount(share.by_rule)} by rule)"
    if row.cost:
        text += f", costing {cost_text(share.cost, evaluation.settings)}"
    return f"{text}. Key {row.key} gives it to a case." if row.key else f"{text}."


def _with_rules(row: CauseRow, case_causes: CaseCauses, cell: str) -> CauseRow:
    """A rule for the other side is marked only if it needs mending."""
    for rule in case_causes.rules:
        if rule.cause != row.cause:
            continue
        errors = ERROR_NAMES[rule.criterion.cell].plural
        description = f"{row.description}\nRule for {errors}: {rule.criterion.condition}"
        row = row._replace(description=description)
        if rule in case_causes.faults:
            description += f"\nIt tags nothing. {case_causes.faults[rule]}"
            row = row._replace(mark="rule fails", is_faulty=True, description=description)
        elif rule.criterion.cell == cell and not row.is_faulty:
            row = row._replace(mark="rule")
    return row


def _on_one_line(name: str) -> str:
    return " ".join(name.split())
