"""Recognises the data of a run. A project holds no copy of it, and monthly exports often have one name."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from misslens.core.errors import InputError
from misslens.core.formatting import quoted, quoted_list
from misslens.core.result_warning import ResultWarning
from misslens.project.runs import Run
from misslens.project.store import Project
from misslens.reading.formats.folders import part_files
from misslens.reading.locations import location_of
from misslens.reading.sources import DataSource

_SAMPLES = 16
_SAMPLE_BYTES = 1 << 16


def fingerprint_of(source: DataSource) -> str | None:
    return source.fingerprint() if source.path is None else file_fingerprint(source.path)


def file_fingerprint(path: Path) -> str | None:
    """Of its size and up to a megabyte, so that it is instant and outlasts copying. None if it cannot be read."""
    with suppress(OSError, InputError):
        parts = part_files(path)
        digest = hashlib.sha256(repr([part.stat().st_size for part in parts]).encode())
        for part in parts[:1]:
            for sample in _samples_of(part):
                digest.update(sample)
        return digest.hexdigest()
    return None


def _samples_of(file: Path) -> Iterator[bytes]:
    last_start = max(file.stat().st_size - _SAMPLE_BYTES, 0)
    with file.open("rb") as stream:
        for number in range(_SAMPLES):
            stream.seek(last_start * number // (_SAMPLES - 1))
            yield stream.read(_SAMPLE_BYTES)


def run_with_data(project: Project, source: DataSource) -> Run | None:
    """The latest that reads this file, or else the latest that had this content."""
    location = location_of(source)
    run = None if location is None else project.state.run_of(location)
    if run is not None:
        return run
    fingerprint = fingerprint_of(source)
    if fingerprint is None:
        return None
    return next((run for run in reversed(project.runs) if run.fingerprint == fingerprint), None)


def is_overwritten(run: Run) -> bool:
    """A run that ends at a stated time may lie in a log that grows."""
    if run.data_path is None or run.fingerprint is None or "until" in run.own_settings:
        return False
    return file_fingerprint(run.data_path) not in (None, run.fingerprint)


def accept_files(project: Project, runs: list[Run]) -> None:
    """Takes the files of these runs as they are now."""
    project.set_fingerprints({run.id: file_fingerprint(run.data_path) for run in runs if run.data_path})


def overwritten_runs(project: Project) -> list[Run]:
    """A project's only run follows its file from one export to the next."""
    return list(filter(is_overwritten, project.runs)) if len(project.runs) > 1 else []


def overwriting_warnings(project: Project) -> Iterator[ResultWarning]:
    runs = overwritten_runs(project)
    if len(runs) == 1 and runs[0].data_path is not None:
        text = (
            f"{runs[0].data_path.name} has changed since it became the run {quoted(runs[0].name)}, "
            "whose figures are now those of the new content."
        )
    elif runs:
        text = (
            f"The files of the runs {quoted_list([run.name for run in runs])} have changed since they were added, "
            "and their figures are now those of the new content."
        )
    else:
        return
    yield ResultWarning("run-file-changed", text)
