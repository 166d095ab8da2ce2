"""The arguments that name a database."""

import argparse
from pathlib import Path

from misslens.cli.parser import OptionHolder
from misslens.core.addresses import Login, is_address, parse_login
from misslens.core.errors import InputError
from misslens.typed_paths import typed_path


def path_or_address(text: str) -> Path | str:
    """As a path, an address would lose a slash."""
    return text if is_address(text) else typed_path(text)


def add_table_option(parser: OptionHolder) -> None:
    parser.add_argument("--table", metavar="NAME", help="the table or view, with an address in place of FILE")


def add_connect_option(parser: OptionHolder) -> None:
    about = "the address of a project's table, without which a project does not connect"
    parser.add_argument("--connect", type=_login, default=argparse.SUPPRESS, metavar="ADDRESS", help=about)


def _login(text: str) -> Login:
    """For any other error, argparse would quote the text."""
    try:
        return parse_login(text)
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error).rstrip(".")) from None
