"""Labels and other columns of few values, coded during the quick scan by the values that their first rows have."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import groupby

from misslens.core.arrays import Ints
from misslens.evaluation.data.grouping import MOST_UNBANDED, Grouping
from misslens.reading.columns.categories import build_grouping, categories_cache_key, looks_numeric
from misslens.reading.columns.conversion import Conversion
from misslens.reading.engine.database import sql_literal
from misslens.reading.engine.table import Table
from misslens.settings.settings import Settings

_MOST_SAMPLED_LABELS = 30
_MOST_EXPECTED = 100
"""A value's code must fit in a byte."""
_UNEXPECTED = -1
_FEWEST_RUNS = 3
"""Where a value comes up less often than this in the first rows, there are probably others further down."""
_YES_BY_NO = {"0": "1", "0.0": "1.0", "false": "true", "False": "True", "FALSE": "TRUE", "no": "yes", "No": "Yes"}
_OPPOSITE_LABELS = _YES_BY_NO | {yes: no for no, yes in _YES_BY_NO.items()}
_INTEGER_TYPES = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT")


def quick_label_conversion(table: Table, column: int, settings: Settings) -> Conversion | None:
    expected = _expected_labels(table, column, settings)
    if expected is None:
        return None
    return _conversion(table, column, _label_code_sql(table, column, expected), expected)


def quick_category_conversion(table: Table, column: int, settings: Settings) -> Conversion | None:
    """None unless the first rows are likely to show every value."""
    runs_by_value = Counter(value for value, _ in groupby(table.column_sample(column)))
    if min(runs_by_value.values()) < _FEWEST_RUNS:
        return None
    needs_bands = len(runs_by_value) > MOST_UNBANDED and looks_numeric(table, column, settings.missing)
    commonest_first = [value for value, _ in runs_by_value.most_common()]
    expected = list(dict.fromkeys([*commonest_first, ""]))
    if needs_bands or len(expected) > _MOST_EXPECTED:
        return None
    # A cast to an enumeration is a little quicker, but very slow for each value that it lacks.
    position = f"list_position([{', '.join(map(sql_literal, expected))}], coalesce({table.text_sql(column)}, ''))"
    return _conversion(table, column, f"CAST(coalesce({position} - 1, {_UNEXPECTED}) AS TINYINT)", expected)


def _conversion(table: Table, column: int, code_sql: str, expected: Sequence[str]) -> Conversion:
    group = partial(_group, table.names[column], expected)
    return Conversion(column, code_sql, _were_expected, categories_cache_key(column), group)


def _were_expected(codes: Ints) -> bool:
    return bool(codes.min() != _UNEXPECTED)


def _group(name: str, expected: Sequence[str], codes: Ints) -> Grouping:
    """An expected value that no row has is blanked, so that it does not become a value of the grouping."""
    present = [value if (codes == code).any() else "" for code, value in enumerate(expected)]
    return build_grouping(name, codes, present)


def _expected_labels(table: Table, label: int, settings: Settings) -> list[str] | None:
    """The labels that the whole file is likely to hold, commonest first. None if the first rows hold too many."""
    sampled = [value for value, _ in Counter(table.column_sample(label)).most_common()]
    if len(sampled) > _MOST_SAMPLED_LABELS:
        return None
    # A rare class is often absent from the first rows.
    opposites = [_OPPOSITE_LABELS[value] for value in sampled if value in _OPPOSITE_LABELS]
    expected = [*sampled, *opposites, *settings.positive, *settings.negative, *settings.unknown, "", *settings.missing]
    return list(dict.fromkeys(expected))[:_MOST_EXPECTED]


def _label_code_sql(table: Table, label: int, expected_labels: Sequence[str]) -> str:
    """SQL for the position of a row's label among the expected ones."""
    branches = " ".join(
        f"WHEN {_equals_sql(table, label, value)} THEN {code}::TINYINT" for code, value in enumerate(expected_labels)
    )
    return f"CASE {branches} ELSE {_UNEXPECTED}::TINYINT END"


def _equals_sql(table: Table, column: int, value: str) -> str:
    """A typed column is compared in its own type where that is possible, which is much quicker."""
    sql_type = table.types[column]
    is_boolean = sql_type == "BOOLEAN" and value in ("true", "false")
    is_integer = sql_type in _INTEGER_TYPES and value in ("0", "1")
    if is_boolean or is_integer:
        return f"c{column} = {value}"
    return f"coalesce({table.text_sql(column)}, '') = {sql_literal(value)}"
