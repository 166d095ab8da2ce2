"""From a login to a table's source. The drivers are an optional extra, imported only to connect."""

import hashlib
from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING

from misslens.core.addresses import DatabaseTable, Login
from misslens.core.errors import InputError
from misslens.core.row_work import visits_rows
from misslens.reading.warehouse.source import WarehouseSource

if TYPE_CHECKING:
    from misslens.reading.warehouse.postgres_catalog import Catalog

_EXTRA_PACKAGES = ("ibis", "psycopg", "pyarrow")


@dataclass(frozen=True, eq=False)
class DatabaseSource(WarehouseSource):
    """A table that a project can refer to, by its address. Making one does not connect."""

    place: DatabaseTable
    login: Login

    @classmethod
    def of(cls, place: DatabaseTable, login: Login) -> "DatabaseSource":
        check_has_drivers()
        from misslens.reading.warehouse.postgres import AddressedEngine

        place = DatabaseTable(login.address, place.schema, place.name)
        return cls(AddressedEngine(place, login), place.short_name, place, login)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, DatabaseSource) and self.place == other.place

    def __hash__(self) -> int:
        return hash(self.place)

    def fingerprint(self) -> str:
        """Of where it is, since its content changes from day to day."""
        address = self.place.address
        where = [address.host, address.port, address.database, self.place.schema, self.place.name]
        return hashlib.sha256(ascii(where).encode()).hexdigest()


def has_drivers() -> bool:
    return all(find_spec(package) is not None for package in _EXTRA_PACKAGES)


def check_has_drivers() -> None:
    if not has_drivers():
        raise InputError(
            "This installation of MissLens cannot open databases.",
            'Install it with its extra: pip install ".[warehouse]" in its folder.',
        )


@visits_rows
def read_catalog(login: Login) -> "Catalog":
    check_has_drivers()
    from misslens.reading.warehouse.postgres_catalog import Catalog

    return Catalog(login)
