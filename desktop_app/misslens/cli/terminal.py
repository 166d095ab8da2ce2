"""Printing, wherever the output goes."""

import io
import os
import sys
from typing import TextIO

from misslens.cli.waiting_line import clear_waiting_line
from misslens.core.errors import InputError


def prepare_streams() -> None:
    """Makes sure that there are standard streams, and that any text can be printed to them."""
    # On Windows, a program without a console has none.
    sys.stdout = sys.stdout or io.StringIO()
    sys.stderr = sys.stderr or io.StringIO()
    # There, a pipe or a file would get a code page that lacks signs such as ≥. The console takes UTF-8 already.
    needs_utf8 = sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8" if needs_utf8 else None, errors="backslashreplace")


def say(text: str, *, aside: bool = False) -> None:
    """Prints to standard output or, as an aside, to standard error."""
    stream = sys.stderr if aside else sys.stdout
    clear_waiting_line()
    if aside:
        from misslens.reports.content.words.wording import printable

        text = printable(text)
    try:
        print(text, file=stream, flush=True)
    except OSError as error:
        _discard_further_output(stream)
        if not aside and not isinstance(error, BrokenPipeError):
            raise InputError(f"The output cannot be written: {error.strerror}.", "Send it somewhere else.") from None


def _discard_further_output(stream: TextIO) -> None:
    """Python flushes again on exit, and would complain of the same fault."""
    null_device = os.open(os.devnull, os.O_WRONLY)
    os.dup2(null_device, stream.fileno())
