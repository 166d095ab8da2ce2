"""The local log of unexpected errors."""

import traceback
from pathlib import Path

from platformdirs import user_log_path

from misslens import __version__
from misslens.core.passwords import without_passwords
from misslens.project.records import now


def log_unexpected_error(error: BaseException) -> str:
    """Adds the error's traceback to the log, if the log can be written, and returns a message for the user."""
    fault = without_passwords(f"{type(error).__name__}: {error}")
    message = f"Something unexpected went wrong ({fault}). Saved reviews are safe."
    log_path = user_log_path("MissLens", appauthor=False) / "errors.log"
    try:
        _append_traceback(log_path, error)
    except OSError:
        return message
    return f"{message} The details are in {log_path}."


def _append_traceback(log_path: Path, error: BaseException) -> None:
    traceback_text = without_passwords("".join(traceback.format_exception(error)))
    log_path.parent.mkdir(parents=True, exist_ok=True)
    with log_path.open("a", encoding="utf-8", errors="backslashreplace") as log:
        log.write(f"{now()} MissLens {__version__}\n{traceback_text}\n")
