"""Writes arguments so that the user's shell passes them on unchanged."""

import os
import re
import shlex
from collections.abc import Sequence

from misslens.core.errors import InputError

_STOP_PARSING = "--%"
"""PowerShell passes on what follows this as cmd.exe would. cmd.exe passes the word itself, so `misslens` ignores it."""

_PLAIN_WORD = re.compile(r"[\w./\\:=+-]+")
_CHANGED_BY_POWERSHELL = re.compile(r'[$`"“”„]|\\$|^$')
"""Even within quotation marks. Windows PowerShell also drops an empty argument."""
_START_OF_VARIABLE = re.compile(r"%(?=[^%]+[%:])")
"""cmd.exe expands %NAME% and %NAME:a=b% even within quotation marks."""


def shell_command(arguments: Sequence[str]) -> str:
    """The `misslens` command with these arguments."""
    return windows_command(arguments) if os.name == "nt" else shlex.join(["misslens", *arguments])


def shell_word(text: str) -> str:
    return _windows_word(text) if os.name == "nt" else shlex.quote(text)


def windows_command(arguments: Sequence[str]) -> str:
    """One line for the prompts of both cmd.exe and PowerShell."""
    words = [_windows_word(argument) for argument in arguments]
    if any(_CHANGED_BY_POWERSHELL.search(text) or _START_OF_VARIABLE.search(text) for text in arguments):
        # The marks around the command's name show `without_stop_word` whether the shell has removed them.
        words = [_STOP_PARSING, _in_quotation_marks(arguments[0]), *words[1:]]
    return " ".join(["misslens", *words])


def without_stop_word(arguments: Sequence[str]) -> list[str]:
    """Raises an InputError for what PowerShell 7.3 and later make of such a line: they leave its quotation marks in."""
    first = arguments[0] if arguments else ""
    if re.fullmatch(r'"[a-z]+"', first):
        raise InputError(
            "This shell passed on the command's quotation marks.",
            "Use cmd.exe or Windows PowerShell, or first enter $PSNativeCommandArgumentPassing = 'Legacy'.",
        )
    return list(arguments[1:] if first == _STOP_PARSING else arguments)


def _windows_word(text: str) -> str:
    if _PLAIN_WORD.fullmatch(text):
        return text
    # cmd.exe cannot quote a line break, and would run the next line as a command.
    one_line = re.sub(r"[\r\n]+", " ", text)
    # With a quotation mark after the percent sign, what follows is the name of no variable.
    return "%".join(_in_quotation_marks(piece) for piece in _START_OF_VARIABLE.split(one_line))


def _in_quotation_marks(text: str) -> str:
    """Backslashes count double before a mark. An inner mark is doubled: to cmd.exe, \\" would end the quotation."""
    escaped = re.sub(r'(\\+)(?="|$)', r"\1\1", text)
    return '"' + escaped.replace('"', '""') + '"'
