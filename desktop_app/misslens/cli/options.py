"""The command-line options, one for each setting."""

import argparse
import re
from collections.abc import Collection, Iterable
from typing import Any

from misslens.cli.parser import OptionHolder
from misslens.settings import kinds
from misslens.settings.settings import SPECS, TOPICS
from misslens.settings.spec import SettingSpec

_GUARD = "\0"
"""Put before the value "--", which argparse would drop. No real argument can hold it."""
_VALUE_WITH_A_DASH = re.compile("-[^-].*|-+", re.DOTALL)


def add_settings(group: OptionHolder, names: Iterable[str]) -> None:
    for name in names:
        spec = SPECS[name]
        # argparse takes a percent sign in the help for a format.
        help_text = spec.help.replace("%", "%%")
        group.add_argument(spec.option, dest=name, default=argparse.SUPPRESS, help=help_text, **_how_to_read(spec))


def add_other_settings(parser: argparse.ArgumentParser, already_added: Collection[str]) -> None:
    """In a group for each topic."""
    for topic, specs in TOPICS.items():
        group = parser.add_argument_group(topic.help_heading)
        add_settings(group, [spec.name for spec in specs if spec.name not in already_added])


def add_unset_option(group: OptionHolder) -> None:
    about = "drop one of a project's settings"
    group.add_argument("--unset", action="append", default=[], metavar="OPTION", help=about)


def _how_to_read(spec: SettingSpec) -> dict[str, Any]:
    if spec.kind is kinds.FLAG:
        return {"action": "store_true"}
    action = "append" if spec.kind.is_repeatable else "store"
    return {"action": action, "metavar": spec.placeholder, "type": _without_guard}


def _without_guard(value: str) -> str:
    return value.removeprefix(_GUARD)


def given_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    """The settings on the command line, and any --run or --connect, by name. One that --unset names is None."""
    names_by_option = {spec.option: name for name, spec in SPECS.items()}
    given: dict[str, Any] = {}
    for option in arguments.unset:
        name = names_by_option.get("--" + option.lstrip("-"), option)
        given[name] = None
    for name in (*SPECS, "run", "connect"):
        if hasattr(arguments, name):
            given[name] = getattr(arguments, name)
    return given


def with_values_attached(arguments: list[str]) -> list[str]:
    """Joins a value such as -inf, -1e-3, -x or -- to its option, or argparse would take it for an option itself."""
    options_with_values = {spec.option for spec in SPECS.values() if spec.kind is not kinds.FLAG}
    attached: list[str] = []
    for argument in arguments:
        follows_option = bool(attached) and attached[-1] in options_with_values
        if follows_option and _VALUE_WITH_A_DASH.fullmatch(argument):
            attached[-1] += f"={argument}"
        else:
            attached.append(argument)
    guarded = {f"{option}=--": f"{option}={_GUARD}--" for option in options_with_values}
    return [guarded.get(argument, argument) for argument in attached]
