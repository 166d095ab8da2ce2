"""Tables given in the place of a second file. Each is copied to a Parquet file, so that a setting can name it."""

import os
import re
import shutil
import weakref
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from misslens.analysis.plan import with_options
from misslens.core.errors import InputError
from misslens.project.atomic import atomic_write, cannot_write_error
from misslens.project.project_file import ProjectFile
from misslens.project.store import SUFFIX, Project
from misslens.project.stored_paths import real_path
from misslens.reading.formats.frames.dataframes import write_parquet
from misslens.reading.sources import FileSource, as_frame, type_name
from misslens.settings.settings import FILE_LISTS, FILES
from misslens.temporary_files import scratch_folder

_DIGEST_DIGITS_IN_NAME = 12
_WORDS_FOR_KEYWORDS = {"against": "earlier", "against_labels": "earlier labels", "compare_file": "compared"}
_FILE_NAME = re.compile(r'[^\x00-\x1f/\\:*?"<>|.][^\x00-\x1f/\\:*?"<>|]{0,99}')
_IN_USE: "weakref.WeakSet[FrameFiles]" = weakref.WeakSet()


class FrameFiles:
    """The copies of one call's tables. Those that no project needs are deleted along with this object."""

    def __init__(self, kept_for: Path | None) -> None:
        self._project_path = kept_for
        """Of the project that will refer to the copies."""
        self._kept: list[Path] = []
        self._scratch: Path | None = None
        _IN_USE.add(self)

    def as_paths(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """The options, with the path of a copy in the place of each table."""
        paths: dict[str, Any] = {}
        for keyword, value in options.items():
            if keyword in FILES:
                paths[keyword] = self._path_of(keyword, value, name=_default_name(keyword))
            elif keyword in FILE_LISTS and value is not None:
                paths[keyword] = self._paths_of_several(keyword, value)
        return {**options, **paths}

    @contextmanager
    def pruned_afterwards(self) -> Iterator[None]:
        """A call that fails has no result to read its copies."""
        try:
            yield
        except BaseException:
            self._kept.clear()
            raise
        finally:
            self._prune()

    def _prune(self) -> None:
        """Deletes the copies that no project in that folder names, and that no result in this process reads."""
        if self._project_path is None:
            return
        folder = _frames_folder(self._project_path)
        with suppress(OSError, InputError):
            copies = list(folder.glob("*/*"))
            if not copies:
                return
            needed = {real_path(path) for files in _IN_USE for path in files._kept}
            needed.update(_files_of_projects_in(folder.parent))
            for path in copies:
                if real_path(path) not in needed and _is_a_copy(path):
                    path.unlink()
            _remove_if_empty([*(path.parent for path in copies), folder])

    def withdraw_from(self, project: Project) -> None:
        """Takes the temporary copies out of a project's settings, so that it still opens once they are gone."""
        if self._scratch is None:
            return
        scratch = self._scratch.resolve()
        for run in project.runs:
            on_run = Project(project.path, run)
            before = on_run.settings
            changes: dict[str, Any] = {}
            for name, files in _files_in(before.stated()).items():
                lasting = [file for file in files if not Path(file).resolve().is_relative_to(scratch)]
                if lasting != files:
                    changes[name] = lasting or None
            on_run.save_changes(before=before, after=with_options(before, changes))

    def _paths_of_several(self, keyword: str, value: Any) -> Any:
        if isinstance(value, Mapping):
            return [self._named_copy(keyword, str(name), table) for name, table in value.items()]
        name = _default_name(keyword)
        if not isinstance(value, list | tuple):
            return self._path_of(keyword, value, name=name)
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
        copy = self._scratch_folder() / keyword / name
        copy.parent.mkdir(exist_ok=True)
        try:
            write_parquet(frame, copy)
        except InputError as error:
            raise InputError(f"In {keyword}: {error.cause}", error.remedy) from None
        return copy if self._project_path is None else self._keep(copy, _frames_folder(self._project_path))

    def _scratch_folder(self) -> Path:
        if self._scratch is None:
            folder = scratch_folder()
            weakref.finalize(self, folder.cleanup)
            self._scratch = Path(folder.name)
        return self._scratch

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
        self._kept.append(path)
        copy.unlink()
        return path


def _frames_folder(project_path: Path) -> Path:
    """Beside the project, so that the two can be moved together."""
    return project_path.with_name(f"{project_path.stem}-frames")


def _is_a_copy(path: Path) -> bool:
    """It is filed under its own digest, which no file of the user's is."""
    digest = path.parent.name
    is_filed = len(digest) == _DIGEST_DIGITS_IN_NAME and path.is_file()
    return is_filed and FileSource(path).fingerprint().startswith(digest)


def _files_of_projects_in(folder: Path) -> Iterator[Path]:
    """A saved copy of a project names the same files. Raises `InputError` if one cannot be read."""
    for path in folder.glob(f"*{SUFFIX}"):
        state = ProjectFile(path).open()
        for run in (*state.runs, *state.removed_runs):
            for files in _files_in(run.own_settings).values():
                yield from (real_path(Path(file)) for file in files)


def _files_in(stated: Mapping[str, Any]) -> dict[str, list[str]]:
    single = {name: [stated[name]] for name in FILES if name in stated}
    return single | {name: list(stated[name]) for name in FILE_LISTS if name in stated}


def _remove_if_empty(folders: Iterable[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()


def _default_name(keyword: str) -> str:
    """Messages and reports call a table by its file's name. Parquet is recognised without a suffix."""
    return f"{_WORDS_FOR_KEYWORDS.get(keyword, keyword.replace('_', ' '))} DataFrame"
