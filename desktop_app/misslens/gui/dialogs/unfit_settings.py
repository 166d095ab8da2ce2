"""The settings that a form leaves out, since they mean nothing for the data or would be refused."""

from misslens.reading.engine.table import Table
from misslens.reading.loading import LoadedData
from misslens.reading.sources import DataSource
from misslens.reading.warehouse.source import WarehouseSource
from misslens.settings.every_row import NEED_EVERY_ROW, NEED_WHOLE_TABLE

_OF_A_FILE = ("sheet", "separator", "encoding", "header_row", "quotes", "pad_rows")
_OF_AN_ENGINE = ("keep_negatives",)


def unfit_settings(source: DataSource, table: Table | None, loaded: LoadedData | None) -> set[str]:
    """Until a large table has been counted, its negatives are taken not to fit."""
    if not isinstance(source, WarehouseSource):
        return set(_OF_AN_ENGINE)
    is_large = table is not None and table.is_first_rows
    hides_cases = is_large if loaded is None else loaded.dataset.hides_cases
    if hides_cases:
        return {*_OF_A_FILE, *NEED_EVERY_ROW}
    if loaded is not None and loaded.dataset.is_reduced:
        return {*_OF_A_FILE, *NEED_WHOLE_TABLE}
    return set(_OF_A_FILE)
