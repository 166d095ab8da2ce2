"""What the lists of recent files call an entry."""

from pathlib import Path
from typing import NamedTuple

from misslens.project.places import table_of_private_project


class RecentEntry(NamedTuple):
    """The name of a file or a table, and where it is."""

    name: str
    place: str


def recent_entry(path: Path) -> RecentEntry:
    """A table is remembered by its project, whose own name would say nothing."""
    table = table_of_private_project(path)
    if table is None:
        return RecentEntry(path.name, str(path.parent))
    return RecentEntry(table.short_name, str(table.address))
