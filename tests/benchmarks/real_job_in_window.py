"""The benchmark's table of the real job in the window: its first numbers, its memory, tagging and drags.

As a program, it runs `misslens` with its arguments, and says "shown" once the first numbers are drawn.
"""

import os
import sys
import tempfile
from functools import partial
from unittest.mock import patch

from tests.benchmarks.measuring import (
    EVALUATE_COMMAND,
    REAL_JOB_OPTIONS,
    measure_process,
    measure_until_shown,
    play_scene,
    print_row,
)

TARGET_RATIO = 1.3
TARGET_DRAG_MS = 16
TARGETS = {"peak MB": 1800, "tag stall ms": 100, "undo stall ms": 100}


def window(benchmark):
    path = benchmark.score_file()
    (figures,) = benchmark.median_figures(partial(_play_scenes, path))
    plain_seconds = figures["the plain run s"]
    for name, figure in figures.items():
        text = f"{figure:.4g}"
        if name.startswith("first numbers") and name.endswith(" s"):
            text += f"; {figure / plain_seconds:.2f}x the plain run (target: {TARGET_RATIO}x)"
        if name in TARGETS:
            text += f" (target: {TARGETS[name]})"
        print_row(name, text)


def drags(benchmark):
    (figures,) = benchmark.median_figures(partial(play_scene, "real_job_drags", benchmark.score_file()))
    for name, figure in figures.items():
        print_row(name, f"{figure:.1f} (target: {TARGET_DRAG_MS})")


def _play_scenes(path):
    figures = {"the plain run s": measure_process([*EVALUATE_COMMAND, path]).seconds}
    path.with_suffix(".misslens").unlink(missing_ok=True)
    launch = [sys.executable, "-m", __name__, path, "--label", "label", "--score", "score", *REAL_JOB_OPTIONS]
    with (
        tempfile.TemporaryDirectory() as scratch,
        patch.dict(os.environ, XDG_DATA_HOME=scratch, XDG_CONFIG_HOME=scratch),
    ):
        figures["first numbers from launch s"] = measure_until_shown(launch).seconds
    return figures | play_scene("real_job", path) | play_scene("real_job_import", path)


def _launch():
    from PySide6.QtCore import QTimer

    from misslens.cli.main import main
    from misslens.gui.state.workspace import Workspace

    open_analysis = Workspace.open

    def report_and_close(window):
        window.repaint()
        print("shown", flush=True)
        window.close()

    def open_and_report(workspace, analysis):
        open_analysis(workspace, analysis)
        QTimer.singleShot(0, partial(report_and_close, workspace.parent()))

    with patch.object(Workspace, "open", open_and_report):
        main(sys.argv[1:])


if __name__ == "__main__":
    _launch()
