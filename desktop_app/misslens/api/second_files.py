"""Tables given in the place of a second file. Each is copied to a Parquet file, so that a setting can name it."""

import os
import re
import shutil
import weakref
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from misslens.core.errors import InputError
from misslens.project.atomic import atomic_write, cannot_write_error
from misslens.reading.formats.dataframes import write_parquet
from misslens.reading.sources import FileSource, as_frame, type_name
from misslens.settings.settings import FILE_LISTS, FILES
from misslens.temporary_files import scratch_folder

_DIGEST_DIGITS_IN_NAME = 12
_WORDS_FOR_KEYWORDS = {"against": "earlier", "against_labels": "earlier labels", "compare_file": "compared"}
_FILE_NAME = re.compile(r'[^\x00-\x1f/\\:*?"<>|.][^\x00-\x1f/\\:*?"<>|]{0,99}')


class FrameFiles:
    """The copies of one call's tables. Those that no project needs are deleted along with this object."""

    def __init__(self, kept_in: Path | None) -> None:
        self._kept_in = kept_in
        """The folder for copies that a project will refer to."""
        self._newly_kept: list[Path] = []

    def as_paths(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """The options, with the path of a copy in the place of each table."""
        paths: dict[str, Any] = {}
        for keyword, value in options.items():
            if keyword in FILES:
                paths[keyword] = self._path_of(keyword, value, name=_default_name(keyword))
            elif keyword in FILE_LISTS and value is not None:
                paths[keyword] = self._paths_of_several(keyword, value)
        return {**options, **paths}

    def discard(self) -> None:
        """Deletes the copies that were made for a project that did not come about."""
        for path in self._newly_kept:
            with suppress(OSError):
                path.unlink()
                path.parent.rmdir()
                path.parent.parent.rmdir()

    def _paths_of_several(self, keyword: str, value: Any) -> Any:
        if isinstance(value, Mapping):
            return [self._named_copy(keyword, str(name), table) for name, table in value.items()]
        if not isinstance(value, list | tuple):
            return self._path_of(keyword, value, name=_default_name(keyword))
        name = _default_name(keyword)
        return [self._path_of(keyword, item, name=f"{name} {place}") for place, item in enumerate(value, start=1)]

    def _named_copy(self, keyword: str, name: str, table: Any) -> Any:
        if isinstance(table, str | os.PathLike | None):
            raise InputError(f"In {keyword}, only a DataFrame takes a name.", "Give files in a list.")
        if not _FILE_NAME.fullmatch(name):
            raise InputError(f"{name!r} cannot name a table in {keyword}.", "Choose a name that a file could have.")
        return self._path_of(keyword, table, name=name)

    def _path_of(self, keyword: str, value: Any, *, name: str) -> Any:
        if isinstance(value, str | os.PathLike | None):
            return value
        frame = as_frame(value.to_frame() if hasattr(type(value), "to_frame") else value)
        if frame is None:
            raise InputError(f"{keyword} takes a DataFrame or the path of a file, not a {type_name(value)}.")
        copy = self._scratch / keyword / name
        copy.parent.mkdir(exist_ok=True)
        try:
            write_parquet(frame, copy)
        except InputError as error:
            raise InputError(f"In {keyword}: {error.cause}", error.remedy) from None
        return copy if self._kept_in is None else self._keep(copy, self._kept_in)

    @cached_property
    def _scratch(self) -> Path:
        folder = scratch_folder()
        weakref.finalize(self, folder.cleanup)
        return Path(folder.name)

    def _keep(self, copy: Path, folder: Path) -> Path:
        """A copy is filed by its content, so that it never changes under a run that refers to it."""
        path = folder / FileSource(copy).fingerprint()[:_DIGEST_DIGITS_IN_NAME] / copy.name
        if not path.exists():
            try:
                folder.mkdir(exist_ok=True)
                path.parent.mkdir(exist_ok=True)
            except OSError as error:
                raise cannot_write_error(folder, error) from None
            with atomic_write(path) as draft:
                shutil.copyfile(copy, draft)
            self._newly_kept.append(path)
        copy.unlink()
        return path


def _default_name(keyword: str) -> str:
    """Messages and reports call a table by its file's name. Parquet is recognised without a suffix."""
    return f"{_WORDS_FOR_KEYWORDS.get(keyword, keyword.replace('_', ' '))} DataFrame"
