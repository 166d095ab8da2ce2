"""How a case differs from the caught and from the negatives, as a table."""

import math

from misslens.analysis.explaining.case_differences import CaseDifferences, Difference
from misslens.analysis.explaining.traits import MOST_SAMPLED, Trait, TraitKind
from misslens.core.formatting import format_amount, format_brief, format_duration, format_percent
from misslens.core.text import shortened
from misslens.reports.content.table_spec import Cell, MutedText, TableSpec

_HEADINGS = {
    "fn": ("Unlike the caught", "This case", "", "Caught", "Negatives"),
    "fp": ("Unlike the ignored", "This case", "", "Ignored", "Caught"),
}
_GROUP_NAMES = {"fn": ("caught", "negatives"), "fp": ("rightly ignored", "caught")}
_EMPTY = "(empty)"
_LONGEST_TEXT = 32
_LARGE_NUMBER = 1000
_LARGEST_IN_FULL = 1e12


def difference_table(found: CaseDifferences) -> TableSpec:
    """Its first row is the heading."""
    heading = _HEADINGS[found.cell]
    rows: list[list[Cell]] = [[MutedText(text) for text in heading], *map(_cells, found.differences)]
    if all(difference.beside_figure is None for difference in found.differences):
        return TableSpec.from_rows(heading[:-1], [row[:-1] for row in rows], texts=3)
    return TableSpec.from_rows(heading, rows, texts=3)


def no_difference_sentence(found: CaseDifferences) -> str:
    """That nothing sets the case apart is a finding too, provided that something was compared."""
    if found.differences or not found.trait_count:
        return ""
    right_name, _beside_name = _GROUP_NAMES[found.cell]
    return f"Its values are not unusual among the {right_name}."


def _cells(difference: Difference) -> list[Cell]:
    return [
        shortened(difference.trait.title, _LONGEST_TEXT),
        shortened(_value_text(difference.trait, difference.value), _LONGEST_TEXT),
        MutedText(_standing(difference)),
        _figure_text(difference, difference.right_figure),
        _figure_text(difference, difference.beside_figure),
    ]


def difference_sentence(found: CaseDifferences, difference: Difference) -> str:
    """One row in words, for its tooltip."""
    right_name, beside_name = _GROUP_NAMES[found.cell]
    trait = difference.trait
    figures = [(right_name, difference.right_figure), (beside_name, difference.beside_figure)]
    known = [(name, figure) for name, figure in figures if figure is not None]
    opening = f"{trait.title} is {_value_text(trait, difference.value)}"
    if difference.has_medians:
        medians = " and ".join(f"{_value_text(trait, figure)} among the {name}" for name, figure in known)
        sentence = f"{opening}, {_standing(difference)} of the {right_name}. The median is {medians}."
    else:
        shares = " and ".join(f"{_share_text(figure)} of the {name}" for name, figure in known)
        sentence = f"{opening}, as in {shares}."
    if found.is_from_sample:
        sentence += f" A group of more than {MOST_SAMPLED:,} cases is judged by a random sample of that many."
    return sentence


def _value_text(trait: Trait, value: float) -> str:
    if math.isnan(value):
        return _EMPTY
    if trait.names is not None:
        return trait.names[int(value)] or _EMPTY
    if trait.kind is TraitKind.SECONDS:
        return format_duration(value)
    return format_amount(value) if _LARGE_NUMBER <= abs(value) < _LARGEST_IN_FULL else format_brief(value)


def _standing(difference: Difference) -> str:
    passed = difference.share_passed
    if passed is None:
        return ""
    side = "above" if passed > 0 else "below"
    percent = math.floor(abs(passed) * 100 + 1e-7)
    return f"{side} all" if percent == 100 else f"{side} {percent}%"


def _figure_text(difference: Difference, figure: float | None) -> str:
    if figure is None:
        return "–"
    if difference.has_medians:
        return f"median {_value_text(difference.trait, figure)}"
    return _share_text(figure)


def _share_text(share: float) -> str:
    """In whole percent, except where that would pass for none or for all."""
    percent = round(share * 100)
    return f"{percent}%" if 0 < percent < 100 else format_percent(round(share, 9))
