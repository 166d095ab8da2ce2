"""Groups the counted rows by no shorter a period than the settings need, and counts their days apart.

Days would multiply the groups of score and slice. Yet the alerts a day and the warning of late labels rest on them.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
from ibis.expr import types as ir

from misslens.core.arrays import Ints
from misslens.evaluation.data.counted_rows import DayCounts
from misslens.reading.warehouse.asked import Key
from misslens.reading.warehouse.conditions.clocks import Clock
from misslens.settings.current_policy import current_settings
from misslens.settings.parsers import is_daily
from misslens.settings.settings import Settings


def reads_each_day(settings: Settings) -> bool:
    """Review bands have a daily load, and a capacity can be a day's."""
    has_bands = any(policy.auto_threshold is not None for policy in (settings, current_settings(settings)))
    return has_bands or is_daily(settings.capacity)


def needed_period(settings: Settings) -> str | None:
    """None if the rows need not be told apart by time at all."""
    return "day" if reads_each_day(settings) else settings.period


def period_key(clock: Clock, period: str | None) -> Key:
    if period is None:
        return Key("has time", clock.wall.notnull())
    return Key(period, {"day": clock.day_start, "week": clock.week_start, "month": clock.month_start}[period])


def days_query(rows: ir.Table, clock: Clock, keys: Sequence[Key]) -> ir.Table:
    """`read_days` reads its answer."""
    groups = {f"key{place}": key.value for place, key in enumerate(keys)}
    keyed = rows.filter(clock.wall.notnull()).select(**groups, day=clock.day_start, at=clock.instant, wall=clock.wall)
    return keyed.group_by([*groups, "day"]).aggregate(n=keyed.count(), at=keyed.at.min(), wall=keyed.wall.min())


def read_days(answer: pa.Table, counted_keys: pa.Table, rows: Ints) -> DayCounts | None:
    """`counted_keys` has the same keys for these rows of the reduced table. None if the table has changed between."""
    names = counted_keys.column_names
    kinds = counted_keys.append_column("row", pa.array(rows)).group_by(names).aggregate([("row", "min")])
    row_of_kind = dict(zip(_as_texts(kinds.select(names)), kinds["row_min"].to_pylist(), strict=True))
    found = [row_of_kind.get(kind) for kind in _as_texts(answer.select(range(len(names))))]
    if None in found:
        return None
    alike = np.array(found, np.int64)
    size, instant, wall = (answer[name].cast(pa.int64()).to_numpy() for name in ("n", "at", "wall"))
    order = np.lexsort([alike, wall])
    return DayCounts(alike[order], size[order], instant[order], wall[order])


def _as_texts(keys: pa.Table) -> Iterator[tuple[str, ...]]:
    """NaN equals itself only as a text."""
    return (tuple(map(str, row.values())) for row in keys.to_pylist())
