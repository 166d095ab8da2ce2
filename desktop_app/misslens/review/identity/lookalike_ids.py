"""Finds the ids of the data that a spreadsheet may have turned into the ids of a sheet that has no checks."""

import re
from collections import defaultdict
from collections.abc import Collection

from misslens.core.progress import report_progress
from misslens.core.row_work import visits_rows
from misslens.reading.columns.categories import id_sql
from misslens.reading.engine.database import Database, sql_literal
from misslens.reading.engine.table import Table
from misslens.reading.loading import LoadedData
from misslens.review.identity.respelling import DATE_PATTERN, date_groups, is_saved_date, may_become, numbers_saved_as
from misslens.review.identity.row_keys import RowKeys
from misslens.review.source_rows import fetch_values

_IDS_PER_REPORT = 5_000
_AMOUNT_PATTERN = r"[-($€£]+[\d,.]+\)?|[\d.]+%|\d{1,3}(,\d{3})+(\.\d+)?"
"""Such as $5, (5), 50% and 1,000."""


@visits_rows
def find_lookalike_ids(loaded: LoadedData, sheet_ids: Collection[str]) -> dict[str, str]:
    """Maps each id of the sheet that may have been made out of another id of the data to one such id."""
    numbers = {text for text in sheet_ids if numbers_saved_as(text) is not None}
    dates = {text for text in sheet_ids if is_saved_date(text)}
    if not numbers and not dates:
        return {}
    table = loaded.table
    id_columns = RowKeys(table, loaded.settings.id).id_columns
    if not id_columns:
        return {}
    data_ids_sql = f"SELECT rowid AS place, {id_sql(table, id_columns)} AS id FROM {table.hold(id_columns)}"
    return _find_numbers(table, id_columns, data_ids_sql, numbers) | _find_dates(table.database, data_ids_sql, dates)


def _find_numbers(table: Table, id_columns: list[int], data_ids_sql: str, sheet_ids: set[str]) -> dict[str, str]:
    """A join on ranges would try every pair. In sorted ids, a range holds another id only if one of its ends does."""
    if not sheet_ids:
        return {}
    query = f"SELECT place, value FROM ({_values_sql(data_ids_sql)}) WHERE value IS NOT NULL ORDER BY value, id"
    rows, values = table.database.arrays(query)
    candidates: list[tuple[str, int]] = []
    for text in sheet_ids:
        numbers = numbers_saved_as(text)
        assert numbers is not None
        start = values.searchsorted(numbers.low, "left")
        stop = values.searchsorted(numbers.high, "right")
        if start < stop:
            candidates += [(text, int(rows[start])), (text, int(rows[stop - 1]))]
    data_ids = fetch_values(table, [row for _text, row in candidates], [id_sql(table, id_columns)], id_columns)
    return {text: data_id for (text, _row), (data_id,) in zip(candidates, data_ids, strict=True) if data_id != text}


def _values_sql(data_ids_sql: str) -> str:
    """SQL for each id with each number that it may be taken for: 1,000 is one or a thousand, by the locale."""
    number = "TRY_CAST(replace(id, ',', '.') AS DOUBLE)"
    # DuckDB would read 1_0 as ten.
    plain = f"SELECT place, id, {number} AS value FROM ({data_ids_sql}) WHERE '_' NOT IN id"
    digits = "regexp_replace(replace(id, '(', '-'), '[$€£,)]', '', 'g')"
    amount = f"TRY_CAST(replace({digits}, '%', 'e-2') AS DOUBLE)"
    is_amount = f"regexp_full_match(id, {sql_literal(_AMOUNT_PATTERN)})"
    amounts = f"SELECT place, id, {amount} FROM ({data_ids_sql}) WHERE {is_amount}"
    return f"{plain} UNION ALL {amounts}"


def _find_dates(database: Database, data_ids_sql: str, sheet_ids: set[str]) -> dict[str, str]:
    if not sheet_ids:
        return {}
    sheet_ids_by_group = defaultdict(list)
    for text in sheet_ids:
        for group in date_groups(text):
            sheet_ids_by_group[group].append(text)

    condition = f"regexp_full_match(lower(id), {sql_literal(DATE_PATTERN)})"
    layouts = {re.sub("[0-9]", "0", text) for text in sheet_ids}
    if len(layouts) == 1:
        # A date that keeps its layout keeps its digits. This spares reading millions of timestamps one by one.
        condition += f" AND regexp_replace(id, '[0-9]', '0', 'g') <> {sql_literal(layouts.pop())}"

    lookalikes: dict[str, str] = {}
    for number, (data_id,) in enumerate(database.rows(f"SELECT id FROM ({data_ids_sql}) WHERE {condition}")):
        if number % _IDS_PER_REPORT == 0:
            report_progress()
        for group in date_groups(data_id):
            for text in sheet_ids_by_group.get(group, ()):
                if text != data_id and may_become(data_id, text):
                    lookalikes.setdefault(text, data_id)
    return lookalikes
