"""Connects only to an address that the caller names. One that a project stores is never enough."""

from pathlib import Path
from typing import TypeVar

from misslens.analysis.shell_quoting import shell_word
from misslens.core.addresses import DatabaseTable, Login, is_address, parse_login
from misslens.core.errors import InputError
from misslens.core.formatting import quoted
from misslens.project.store import Project
from misslens.reading.sources import DataSource, FileSource
from misslens.reading.warehouse.databases import DatabaseSource, read_catalog

Data = TypeVar("Data")


class Unconfirmed(InputError):
    """A project's table is at an address that the caller has not named. The window then asks."""

    table: DatabaseTable


def named_data(data: Data, table: str | None) -> Data | DatabaseSource:
    """An address becomes its table. Other data stays as it is."""
    if is_address(data):
        login = parse_login(str(data))
        return DatabaseSource.of(read_catalog(login).table_named(table), login)
    if table is not None:
        raise InputError("--table names a table at a database's address.", "Give the address in place of the data.")
    return data


def source_of_table(table: DatabaseTable, project: Project) -> DatabaseSource:
    login = project.login
    if login is None or login.address != table.address:
        raise _unconfirmed(table, project, login)
    return DatabaseSource.of(table, login)


def source_at(location: Path | DatabaseTable, project: Project) -> DataSource:
    """The data of one of the project's runs."""
    return FileSource(location) if isinstance(location, Path) else source_of_table(location, project)


def _unconfirmed(table: DatabaseTable, project: Project, login: Login | None) -> Unconfirmed:
    reads = f"{project.path.name} reads {quoted(table.short_name)} at {table.address}"
    option = f"--connect {shell_word(str(table.address))}"
    if login is None:
        error = Unconfirmed(f"{reads}, and a project never connects by itself.", f"If you trust it, give {option}.")
    else:
        locating = f"misslens reviews locate {shell_word(project.path.name)} ADDRESS --table NAME"
        error = Unconfirmed(f"{reads}, not at {login.address}.", f"Give {option}. If it has moved: {locating}.")
    error.table = table
    return error
