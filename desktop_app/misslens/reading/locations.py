"""How a source's data is found again."""

from pathlib import Path

from misslens.core.addresses import DatabaseTable, Login
from misslens.reading.sources import DataSource
from misslens.reading.warehouse.databases import DatabaseSource


def location_of(source: DataSource | None) -> Path | DatabaseTable | None:
    """What a project stores to find the data again."""
    if isinstance(source, DatabaseSource):
        return source.place
    return None if source is None else source.path


def login_of(source: DataSource | None) -> Login | None:
    return source.login if isinstance(source, DatabaseSource) else None
