"""The condition language of filters, searches, slices, causes and patterns: amount>900 and not country=DE."""

from misslens.settings.conditions.mistakes import ConditionError
from misslens.settings.conditions.parser import parse_condition
from misslens.settings.conditions.tree import AllOf, AnyOf, Comparison, Condition, Not, comparisons_in
from misslens.settings.conditions.writing import add_conditions, all_of, any_of, comparison_text, condition_text

__all__ = [
    "AllOf",
    "AnyOf",
    "Comparison",
    "Condition",
    "ConditionError",
    "Not",
    "add_conditions",
    "all_of",
    "any_of",
    "comparison_text",
    "comparisons_in",
    "condition_text",
    "parse_condition",
]
