"""Where the window offers to save a file."""

import re
from pathlib import Path

from misslens.gui.state.workspace import Workspace
from misslens.project.places import user_folder
from misslens.project.runs import without_packing
from misslens.reading.warehouse.databases import DatabaseSource
from misslens.resources import resource


def proposed_folder(workspace: Workspace) -> Path:
    """That of the data, or the home folder when the data is no file or is in one of MissLens's own folders."""
    data_path = workspace.loaded.path if workspace.loaded else None
    if data_path is None or data_path.is_relative_to(resource("samples")) or data_path.is_relative_to(user_folder()):
        return Path.home()
    return data_path.parent


def proposed_path(workspace: Workspace, ending: str) -> Path:
    """A file in that folder, named after the data."""
    loaded = workspace.loaded
    if loaded is not None and isinstance(loaded.source, DatabaseSource):
        stem = re.sub(r"\W+", "-", loaded.name)
    elif loaded is not None and loaded.path is not None:
        stem = without_packing(loaded.path).stem
    else:
        stem = "misslens"
    return proposed_folder(workspace) / (stem + ending)
