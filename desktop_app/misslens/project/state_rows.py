"""How a project's state becomes the rows of its `state` table, and is read back from each format."""

import json
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from misslens.core.addresses import DatabaseTable, parse_login
from misslens.core.errors import InputError
from misslens.project.layout import Row, add_checksum, verify_and_strip_checksum
from misslens.project.records import FIRST_RUN
from misslens.project.runs import Run, default_run_name, own_options, shared_options
from misslens.project.state import ProjectState
from misslens.project.stored_paths import locate_file, store_path
from misslens.settings.settings import FILE_LISTS, FILES


def encode_state(project_path: Path, state: ProjectState) -> list[Row]:
    entries = {
        "settings": state.shared,
        "runs": [_encode_run(project_path, run) for run in state.runs],
        "removed_runs": [_encode_run(project_path, run) for run in state.removed_runs],
        "view": state.view,
    }
    return [add_checksum([name, json.dumps(value)]) for name, value in entries.items()]


def _encode_run(project_path: Path, run: Run) -> dict[str, Any]:
    """Settings that name a file are stored apart, so that they can follow a move."""
    store = partial(store_path, project_path=project_path)
    options = {}
    files = {}
    file_lists = {}
    for name, value in run.own_settings.items():
        if name in FILES:
            files[name] = store(Path(value))
        elif name in FILE_LISTS:
            file_lists[name] = [store(Path(file)) for file in value]
        else:
            options[name] = value
    return {
        "id": run.id,
        "name": run.name,
        "added": run.added,
        "data": None if run.data_path is None else store(run.data_path),
        "table": _encode_table(run.location) if isinstance(run.location, DatabaseTable) else None,
        "files": files,
        "file_lists": file_lists,
        "settings": options,
        "policy": run.policy,
        "first_file_names": run.first_file_names,
        "fingerprint": run.fingerprint,
        "former_settings": run.former_settings,
    }


def _encode_table(table: DatabaseTable) -> dict[str, str]:
    return {"address": str(table.address), "schema": table.schema, "name": table.name}


def _decode_table(stored: Mapping[str, Any]) -> DatabaseTable:
    """A colleague's project is held to the same rules as an address that is typed."""
    try:
        address = parse_login(str(stored["address"])).address
    except InputError:
        raise ValueError("its database's address is not one that MissLens writes") from None
    return DatabaseTable(address, str(stored["schema"]), str(stored["name"]))


def decode_state(project_path: Path, rows: Sequence[Row], file_format: int) -> ProjectState:
    """Raises ValueError if a row is damaged, and KeyError if one is missing. No setting is validated."""
    entries: dict[str, Any] = {}
    for row in rows:
        name, json_text = verify_and_strip_checksum(row)
        entries[name] = json.loads(json_text)
    if file_format == 1:
        return _decode_format_1(project_path, entries)
    runs = tuple(_decode_run(project_path, stored) for stored in entries["runs"])
    removed_runs = tuple(_decode_run(project_path, stored) for stored in entries["removed_runs"])
    return ProjectState(entries["settings"], runs, removed_runs, entries["view"])


def _decode_run(project_path: Path, stored: Mapping[str, Any]) -> Run:
    return Run(
        name=stored["name"],
        location=_decode_table(stored["table"]) if stored.get("table") else _data_in(project_path, stored),
        own_settings=_options_in(project_path, stored),
        policy=stored["policy"],
        first_file_names=stored.get("first_file_names", {}),
        fingerprint=stored.get("fingerprint"),
        former_settings=stored.get("former_settings"),
        id=stored["id"],
        added=stored["added"],
    )


def _decode_format_1(project_path: Path, entries: Mapping[str, Any]) -> ProjectState:
    """It has one run, and does not say when that was added. Its last save is the nearest that is known."""
    options = _options_in(project_path, entries)
    data = _data_in(project_path, entries)
    saved = datetime.fromtimestamp(project_path.stat().st_mtime, UTC).isoformat(timespec="microseconds")
    run = Run(default_run_name(data), data, own_options(options), id=FIRST_RUN, added=saved)
    return ProjectState(shared_options(options), (run,), view=entries["view"])


def _data_in(project_path: Path, stored: Mapping[str, Any]) -> Path | None:
    return None if stored["data"] is None else locate_file(stored["data"], project_path=project_path)


def _options_in(project_path: Path, stored: Mapping[str, Any]) -> dict[str, Any]:
    options = dict(stored["settings"])
    for name, stored_file in stored["files"].items():
        file = str(locate_file(stored_file, project_path=project_path))
        # An option that took one file when it was saved may take several now.
        options[name] = [file] if name in FILE_LISTS else file
    for name, stored_files in stored.get("file_lists", {}).items():
        if stored_files:
            options[name] = [str(locate_file(file, project_path=project_path)) for file in stored_files]
    return options
