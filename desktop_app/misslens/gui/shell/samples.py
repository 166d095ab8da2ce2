"""The bundled synthetic data."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from misslens.project.store import Project
from misslens.resources import resource


@dataclass(frozen=True)
class Sample:
    """A bundled data file, with the options that it first opens under."""

    title: str
    about: str
    file: str
    options: dict[str, Any]
    has_next_run: bool = False
    """Whether the next file of its series is bundled too."""


@cache
def samples() -> tuple[Sample, ...]:
    entries = json.loads(resource("samples/index.json").read_text(encoding="utf-8"))
    return tuple(Sample(**entry) for entry in entries)


def awaits_next_run(project: Project) -> bool:
    """Whether it is a sample's, whose next run is yet to be added."""
    return len(project.runs) == 1 and project.data_path in _files_with_next_run()


@cache
def _files_with_next_run() -> list[Path]:
    return [resource("samples") / sample.file for sample in samples() if sample.has_next_run]
