"""The command line that reproduces an analysis."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from misslens.analysis.shell_quoting import shell_command
from misslens.core.addresses import DatabaseTable, Login
from misslens.core.formatting import format_exact
from misslens.project.runs import Location
from misslens.settings.settings import FILE_LISTS, FILES, SPECS, Settings
from misslens.settings.spec import SettingSpec


def command_line(source: Location, settings: Settings, run: str | None = None, login: Login | None = None) -> str:
    """`login` is that of a project's tables."""
    arguments = ["evaluate"]
    if isinstance(source, DatabaseTable):
        arguments += table_arguments(source)
    elif source is not None:
        arguments += [_path_argument(source), *connect_arguments(login)]
    if run is not None:
        arguments.append(f"--run={run}")
    arguments += option_arguments(settings)
    return shell_command(arguments)


def table_arguments(table: DatabaseTable) -> list[str]:
    return [str(table.address), "--table", table.full_name]


def connect_arguments(login: Login | None) -> list[str]:
    return [] if login is None else ["--connect", str(login.address)]


def option_arguments(settings: Settings, but: Collection[str] = ()) -> list[str]:
    """The command-line arguments that give these settings, but for those named."""
    arguments = []
    for name, value in settings.stated().items():
        if name not in but:
            arguments += _arguments_for(SPECS[name], value)
    return arguments


def without_folders(settings: Settings) -> Settings:
    """Keeps only the names of files, since a report's recipient has no use for the author's folders."""
    file_names: dict[str, Any] = {name: list(map(_file_name, getattr(settings, name))) for name in FILE_LISTS}
    for name in FILES:
        path = getattr(settings, name)
        if path:
            file_names[name] = _file_name(path)
    return settings.changed(**file_names)


def _file_name(path: str) -> str:
    return path.replace("\\", "/").split("/")[-1]


def _path_argument(path: Path) -> str:
    looks_like_option = str(path).startswith("-")
    return f"./{path}" if looks_like_option else str(path)


def _arguments_for(spec: SettingSpec, value: Any) -> list[str]:
    if value is True:
        return [spec.option]
    values = value if spec.kind.is_repeatable else [value]
    arguments = []
    for item in values:
        text = _as_text(item)
        if text.startswith("-"):
            arguments.append(f"{spec.option}={text}")
        else:
            arguments += [spec.option, text]
    return arguments


def _as_text(value: Any) -> str:
    if isinstance(value, tuple):
        return ",".join(format_exact(number) for number in value)
    if isinstance(value, float):
        return format_exact(value)
    return str(value)
