"""How every command lays out its help, and answers a slip."""

import argparse
import textwrap
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any, NoReturn

from misslens.core.errors import InputError

OptionHolder = argparse._ActionsContainer
"""A parser, or one group of its options."""

_HELP_COLUMN = 26
_LEAST_LIKENESS = 0.7


class _Layout(argparse.RawDescriptionHelpFormatter):
    """Keeps the lines of the examples, and never breaks an option's name at a hyphen."""

    def __init__(self, prog: str) -> None:
        super().__init__(prog, max_help_position=_HELP_COLUMN)

    def _split_lines(self, text: str, width: int) -> list[str]:
        return textwrap.wrap(text, width, break_on_hyphens=False)


class Parser(argparse.ArgumentParser):
    """A parser that raises an InputError where argparse would print the usage and exit."""

    def __init__(self, *, description: str, examples: Sequence[str] = (), **keywords: Any) -> None:
        if examples:
            description += "\n\nexamples:\n" + textwrap.indent("\n".join(examples), "  ")
        super().__init__(
            description=description, formatter_class=_Layout, allow_abbrev=False, add_help=False, **keywords
        )
        self.add_argument("-h", "--help", action="help", help=argparse.SUPPRESS)

    @property
    def options(self) -> list[str]:
        return [option for option in self._option_string_actions if option.startswith("--")]

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> tuple[Any, list[str]]:
        """Refuses what is left over. argparse calls this for an action too, whose own options are then suggested."""
        parsed, left_over = super().parse_known_args(args, namespace)
        for argument in left_over:
            if argument.startswith("--") and argument != "--":
                option = argument.partition("=")[0]
                raise InputError(f"There is no option {option} here.", self.remedy_for(option))
        if left_over:
            self.error(f"unrecognized arguments: {' '.join(left_over)}")
        return parsed, []

    def remedy_for(self, unknown_option: str) -> str:
        longer = [option for option in self.options if option.startswith(unknown_option)]
        nearest = get_close_matches(unknown_option, longer, n=1, cutoff=0)
        if not nearest:
            nearest = get_close_matches(unknown_option.lower(), self.options, n=1, cutoff=_LEAST_LIKENESS)
        return f"Did you mean {nearest[0]}?" if nearest else f"See {self.prog} --help."

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}.", f"See {self.prog} --help.")
