"""The list of a CSV report's files, by which the next export into its folder tells them from the user's own."""

import csv
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from misslens.core.errors import InputError
from misslens.project.atomic import check_can_replace
from misslens.reading.sources import FileSource
from misslens.reports.writers.csv.cells import CsvTable
from misslens.reports.writers.csv.tables import CSV_TABLE_NAMES

MANIFEST_NAME = "report_files.csv"
SQL_NAME = "policy.sql"

_COLUMNS = ("role", "file", "sha256")
_SOURCE_ROLE = "source"
_REPORT_ROLE = "report"


def build_manifest(source_hashes: Iterable[tuple[str, str]], drafts_by_name: Mapping[str, Path]) -> CsvTable:
    yield _COLUMNS
    for name, digest in source_hashes:
        yield _SOURCE_ROLE, name, digest
    for name, draft in drafts_by_name.items():
        yield _REPORT_ROLE, name, FileSource(draft).fingerprint()


def find_stale_files(folder: Path, new_names: Collection[str], sources: Iterable[Path]) -> list[Path]:
    """Returns the files of an earlier report that the new one does not replace, and that should be deleted.

    Raises an InputError if the export would lose someone's work, or make it look like part of the report.
    """
    earlier_hashes = _read_report_hashes(folder)
    existing_sources = [source for source in sources if source.exists()]
    stale_files = []
    for name in (*(f"{table_name}.csv" for table_name in CSV_TABLE_NAMES), SQL_NAME):
        path = folder / name
        if not path.is_file():
            continue
        if any(path.samefile(source) for source in existing_sources):
            continue
        will_be_replaced = path.name in new_names
        if path.name not in earlier_hashes:
            # Earlier versions exported beside a file of this name, and scripts rely on that.
            if name == SQL_NAME and not will_be_replaced:
                continue
            harm = "would be overwritten by" if will_be_replaced else "would pass for part of"
            raise InputError(
                f"{path} is not from an earlier report, and {harm} this one. Move it, or choose another folder."
            )
        if will_be_replaced:
            continue
        check_can_replace(path)
        if FileSource(path).fingerprint() != earlier_hashes[path.name]:
            raise InputError(
                f"{path} is from an earlier report and has been edited, so it cannot be cleared away. "
                "Move it, or choose another folder."
            )
        stale_files.append(path)
    return stale_files


def _read_report_hashes(folder: Path) -> dict[str, str]:
    """Returns the hash of each report file that the folder's manifest lists, by file name."""
    try:
        with (folder / MANIFEST_NAME).open(encoding="utf-8-sig", newline="") as stream:
            rows = [row for row in csv.reader(stream) if len(row) == len(_COLUMNS)]
    except (FileNotFoundError, UnicodeError, csv.Error):
        return {}
    return {name: digest for role, name, digest in rows if role == _REPORT_ROLE}
