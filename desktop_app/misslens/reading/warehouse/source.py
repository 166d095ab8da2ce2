"""A table that stays in its engine, as the data of an analysis. Nothing here imports Ibis until it is read."""

import hashlib
from dataclasses import dataclass
from typing import TYPE_CHECKING

from misslens.reading.engine.database import Database
from misslens.reading.engine.table import Table
from misslens.reading.project_homes import InUserFolder
from misslens.reading.warehouse.engine import Engine
from misslens.settings.settings import Settings

if TYPE_CHECKING:
    from misslens.reading.warehouse.reader import WarehouseReader


@dataclass(frozen=True, eq=False)
class WarehouseSource:
    """A table in a database or in Spark."""

    engine: Engine
    name: str

    @property
    def path(self) -> None:
        return None

    def reader(self, database: Database) -> "WarehouseReader":
        from misslens.reading.warehouse.reader import WarehouseReader

        return WarehouseReader(self.engine, self.name, database)

    def open_table(self, database: Database, settings: Settings) -> Table:
        """All the rows if they are few, and otherwise the first."""
        return self.reader(database).first_rows(settings)

    def fingerprint(self) -> str:
        """Of what the table is called and what columns it has. Its rows are too many to digest, and may grow."""
        identity = (self.engine.name, self.name, self.engine.table.columns)
        return hashlib.sha256(repr(identity).encode()).hexdigest()

    def project_home(self) -> InUserFolder:
        return InUserFolder.named_after("table", self.fingerprint())
