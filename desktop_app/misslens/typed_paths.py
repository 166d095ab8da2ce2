"""Paths as people type them. Neither Python, the window's fields nor the shells of Windows expand a tilde."""

import os
from pathlib import Path


def typed_path(typed: str | os.PathLike[str]) -> Path:
    text = os.fspath(typed)
    if os.name == "nt":
        # Explorer's "Copy as path" adds quotation marks, which no name there can hold.
        text = text.strip('"')
    is_bare_name = text != "~" and Path(text).name == text
    if is_bare_name:
        # Windows would take ~draft.csv for the home of a user "draft.csv".
        return Path(text)
    return Path(os.path.expanduser(text))  # noqa: PTH111 (Path.expanduser raises for an unknown user)
