"""Examples that have nothing to read or to look at, as a table of their most telling fields."""

from collections import defaultdict
from collections.abc import Sequence

from misslens.analysis.explaining.case_differences import CaseProfiles, profile_cases
from misslens.analysis.explaining.describing_columns import describing_columns
from misslens.core.text import looks_like_number, shortened
from misslens.reports.content.examples.case_facts import TEXT_FACTS, CaseFacts
from misslens.reports.content.report_data import ReportData
from misslens.reports.content.table_spec import Column, ColumnKind, TableSpec
from misslens.settings.conditions.parser import parse_condition
from misslens.settings.conditions.tree import comparisons_in

_MOST_FIELDS = 4
_LONGEST_FIELD = 40
_MOST_DECIMALS = 6


def fields_table(report: ReportData, examples: Sequence[CaseFacts], conditions: Sequence[str]) -> TableSpec:
    """`conditions` are those of the examples' cause."""
    fields = _telling_fields(report, examples, conditions)
    columns = [Column("Incident" if examples[0].case.is_incident else "Case", ColumnKind.TEXT)]
    for title in examples[0].facts:
        columns.append(Column(title, ColumnKind.TEXT if title in TEXT_FACTS else ColumnKind.NUMBER))
    for name in fields:
        is_numeric = all(looks_like_number(example.cells[name] or "0") for example in examples)
        columns.append(Column(name, ColumnKind.NUMBER if is_numeric else ColumnKind.TEXT))

    rows = []
    for example in examples:
        values = [_field_text(example.cells[name]) for name in fields]
        rows.append([example.name, *example.facts.values(), *values])
    return TableSpec(tuple(columns), len(rows), rows.__getitem__)


def review_notes(examples: Sequence[CaseFacts]) -> tuple[str, ...]:
    """A review that went to several cases is given once."""
    names_by_review = defaultdict[str, list[str]](list)
    for example in examples:
        if example.review:
            names_by_review[example.review].append(example.name)
    return tuple(f"{', '.join(names)} · {review}" for review, names in names_by_review.items())


def _field_text(cell: str) -> str:
    """A computed feature is often written with seventeen digits. Amounts and long whole numbers keep all theirs."""
    whole, point, decimals = cell.strip().partition(".")
    if point and decimals.isdigit() and whole.lstrip("-").isdigit() and len(decimals) > _MOST_DECIMALS:
        digits = max(_MOST_DECIMALS, len(whole) + 2)
        return f"{float(cell):.{digits}g}"
    return shortened(cell, _LONGEST_FIELD)


def _telling_fields(report: ReportData, examples: Sequence[CaseFacts], conditions: Sequence[str]) -> list[str]:
    """Those that the conditions read, then those in which the examples stand out, and then any that describe a case."""
    loaded = report.loaded
    cell = examples[0].cell if "Cost" in examples[0].facts else None
    in_conditions = [
        comparison.column
        for condition in conditions
        for comparison in comparisons_in(parse_condition(condition, loaded.columns))
    ]
    # An amount that the cost is taken from would only repeat it.
    amount = {"fn": loaded.settings.cost_fn_column, "fp": loaded.settings.cost_fp_column}.get(cell or "")
    others = [name for name in describing_columns(loaded).names if name != amount]
    if examples[0].case.is_incident:
        # The other cells of an incident are those of its first row, which says little of the rest.
        others = [name for name in others if not loaded.table.has_column(name)]
    if len(others) > 1:
        strengths = _strengths(report.once(_profiles), examples)
        others.sort(key=lambda name: -strengths[name])
    names = [name for name in dict.fromkeys([*in_conditions, *others]) if name in loaded.columns]
    said_already = (loaded.settings.score, loaded.settings.label)
    return [name for name in names if name not in said_already][:_MOST_FIELDS]


def _profiles(report: ReportData) -> CaseProfiles:
    return profile_cases(report.loaded, report.scored)


def _strengths(profiles: CaseProfiles, examples: Sequence[CaseFacts]) -> defaultdict[str | None, float]:
    strengths = defaultdict[str | None, float](float)
    for example in examples:
        found = profiles.differences_of(example.case)
        for difference in found.differences if found else ():
            strengths[difference.trait.column] += difference.strength
    return strengths
