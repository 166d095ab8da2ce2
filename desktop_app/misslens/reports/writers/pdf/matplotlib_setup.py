"""Keeps the user's matplotlib settings out of the report, and the report's out of the user's own plots."""

import importlib
import os
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

_STYLE_LOCK = threading.RLock()
"""matplotlib has one style for all threads, and the window can draw in several jobs at once."""


def import_matplotlib() -> None:
    """A notebook sets MPLBACKEND for the commands that it runs, and importing fails if that backend is absent."""
    if "matplotlib" in sys.modules:
        return
    backend = os.environ.pop("MPLBACKEND", None)
    try:
        matplotlib = importlib.import_module("matplotlib")
    finally:
        if backend is not None:
            os.environ["MPLBACKEND"] = backend
    if backend:
        # The report needs no backend, but the program that called it may go on to plot.
        with suppress(ValueError):
            matplotlib.rcParams["backend"] = backend


@contextmanager
def default_style_with(settings: Mapping[str, Any]) -> Iterator[None]:
    """Whatever the user's matplotlibrc says."""
    import matplotlib

    style: Any = {name: matplotlib.rcParamsDefault[name] for name in matplotlib.rcParamsDefault if name != "backend"}
    style.update(settings)
    with _STYLE_LOCK, matplotlib.rc_context(style):
        yield
