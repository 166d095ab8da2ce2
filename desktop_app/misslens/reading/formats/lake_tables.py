"""Delta, Iceberg and Hudi tables. Their replaced parts stay on disk, and only a log says which ones count."""

import json
import re
from pathlib import Path, PurePosixPath
from typing import Any

from misslens.core.errors import InputError
from misslens.core.progress import report_progress
from misslens.reading.formats.percent_escapes import unescaped

_DELTA_LOG = "_delta_log"
_HUDI_LOG = ".hoodie"
LOG_FOLDERS = frozenset({_DELTA_LOG, _HUDI_LOG})

_COMMIT_NAME = re.compile(r"\d{20}\.json")
_NEWEST_READER_VERSION = 3
_KNOWN_READER_FEATURES = {"timestampNtz", "vacuumProtocolCheck", "v2Checkpoint", "columnMapping", "deletionVectors"}
"""The last two only allow what is refused where it is used."""

Action = dict[str, Any]


def logged_parts(folder: Path) -> list[Path] | None:
    """The current parts of a Delta table, or of one of its partitions. None for a folder that has no log."""
    root = folder.resolve()
    subfolder = Path()
    while "=" in root.name and not any((root / log).is_dir() for log in LOG_FOLDERS):
        subfolder = root.name / subfolder
        root = root.parent
    if (root / _DELTA_LOG).is_dir():
        parts = _current_delta_parts(root)
        files = [folder / part.relative_to(subfolder) for part in parts if part.is_relative_to(subfolder)]
        return sorted(files, key=lambda file: file.parts)
    if (root / _HUDI_LOG).is_dir():
        raise _closed_error(root, "a Hudi table, whose replaced parts stay on disk")
    table_folder = root.parent if root.name == "data" else root
    if any(table_folder.glob("metadata/*.metadata.json*")):
        raise _closed_error(table_folder, "an Iceberg table, whose replaced parts stay on disk")
    return None


def _closed_error(root: Path, description: str) -> InputError:
    return InputError(f"{root.name} is {description}. Export its current rows as Parquet, into a folder of their own.")


def _current_delta_parts(root: Path) -> list[Path]:
    try:
        return [_part_path(root, added) for added in _replay_log(root)]
    except (json.JSONDecodeError, UnicodeError, LookupError, TypeError, AttributeError, RecursionError):
        raise _closed_error(root, "a Delta table whose log is damaged") from None


def _replay_log(root: Path) -> list[Action]:
    """The `add` action of each file that no later commit removed."""
    commits = sorted(file for file in (root / _DELTA_LOG).iterdir() if _COMMIT_NAME.fullmatch(file.name))
    if not commits or int(commits[-1].stem) != len(commits) - 1:
        raise _closed_error(root, "a Delta table whose log no longer has all its commits")
    added: dict[str, Action] = {}
    for commit in commits:
        report_progress()
        actions = [json.loads(line) for line in commit.read_bytes().splitlines() if line.strip()]
        # The actions of a commit have no order, and one may remove a file and add it anew.
        for action in actions:
            _check_is_readable(root, action)
            if action.get("remove"):
                added.pop(unescaped(action["remove"]["path"]), None)
        added |= {unescaped(action["add"]["path"]): action["add"] for action in actions if action.get("add")}
    return list(added.values())


def _check_is_readable(root: Path, action: Action) -> None:
    protocol = action.get("protocol") or {}
    unknown_features = set(protocol.get("readerFeatures") or ()) - _KNOWN_READER_FEATURES
    if unknown_features or protocol.get("minReaderVersion", 1) > _NEWEST_READER_VERSION:
        raise _closed_error(root, "a Delta table that needs a newer reader")
    configuration = (action.get("metaData") or {}).get("configuration") or {}
    if configuration.get("delta.columnMapping.mode", "none") != "none":
        raise _closed_error(root, "a Delta table with column mapping")


def _part_path(root: Path, added: Action) -> Path:
    if added.get("deletionVector"):
        raise _closed_error(root, "a Delta table with deletion vectors")
    path = PurePosixPath(unescaped(added["path"]))
    leaves_folder = path.is_absolute() or ".." in path.parts or re.search(r"^\w+:|\\", str(path))
    if leaves_folder:
        raise _closed_error(root, "a Delta table whose parts lie outside its folder")
    named_partitions = {unescaped(folder.partition("=")[0]) for folder in path.parts[:-1] if "=" in folder}
    if named_partitions != set(added.get("partitionValues") or named_partitions):
        raise _closed_error(root, "a Delta table whose folders do not name its partitions")
    if not (root / path).is_file():
        raise InputError(f"The Delta table {root.name} lacks its part {path}. Copy the whole folder again.")
    return Path(path)
