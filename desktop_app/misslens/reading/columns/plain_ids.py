"""Ids that are whole numbers, however a program wrote them: 7, 007 and 7.0."""

from collections.abc import Sequence

import numpy as np

from misslens.core.arrays import Ints
from misslens.reading.columns.categories import id_hashes, id_sql
from misslens.reading.engine.table import Table

_MAY_BE_PADDED = "starts_with(id, '0') OR contains(id, '.0') OR contains(id, ' 0')"
_WITHOUT_LEADING_ZEROS = r"regexp_replace(id, '(^| \| )0+([0-9])', '\1\2', 'g')"
_WITHOUT_PADDING = rf"regexp_replace({_WITHOUT_LEADING_ZEROS}, '([0-9])\.0+($| \| )', '\1\2', 'g')"


def id_hashes_of_both(tables: Sequence[Table], names: Sequence[str]) -> list[Ints]:
    """As `id_hashes`, without the padding of numbers. If a file has both 7 and 007, the padding tells ids apart."""
    columns = [[table.find_column(name, "id") for name in names] for table in tables]
    plain, are_padded = zip(*map(_plain_hashes, tables, columns), strict=True)
    if not any(are_padded):
        return list(plain)
    as_written = list(map(id_hashes, tables, columns))
    merges_ids = list(map(_count_distinct, plain)) != list(map(_count_distinct, as_written))
    return as_written if merges_ids else list(plain)


def _plain_hashes(table: Table, columns: Sequence[int]) -> tuple[Ints, bool]:
    """With whether any id had padding."""
    ids = f"SELECT {id_sql(table, columns)} AS id FROM {table.hold(columns)}"
    both = f"SELECT id, CASE WHEN {_MAY_BE_PADDED} THEN {_WITHOUT_PADDING} ELSE id END AS plain FROM ({ids})"
    hashes, is_padded = table.database.arrays(
        f"SELECT CASE WHEN id = '' THEN 0::UBIGINT ELSE hash(plain) END, id <> plain FROM ({both})"
    )
    return hashes, bool(is_padded.any())


def _count_distinct(hashes: Ints) -> int:
    return int(np.count_nonzero(np.diff(np.sort(hashes))))
