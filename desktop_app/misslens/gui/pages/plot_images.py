"""Saves or copies a plot, drawn afresh for print in a job."""

from functools import partial

from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QWidget

from misslens.gui.state.jobs import Lane
from misslens.gui.state.proposed_paths import proposed_folder
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets import files
from misslens.gui.widgets.chart_view import ChartView
from misslens.project.atomic import atomic_write
from misslens.reports.content.charts.chart import Chart
from misslens.reports.content.report_data import ReportData
from misslens.reports.writers.plots import PLOT_SUFFIXES, plot_image, plot_name
from misslens.reports.writers.targets import check_targets


def build_chart_view(workspace: Workspace, *tools: QWidget, picks_range: bool = False) -> ChartView:
    """One whose plot can be saved and copied."""
    view = ChartView(*tools, picks_range=picks_range)
    view.save_wanted.connect(partial(_save, workspace, view))
    view.copy_wanted.connect(partial(_copy, workspace))
    return view


def _save(workspace: Workspace, parent: QWidget, chart: Chart) -> None:
    sources = ReportData(workspace.analysis, workspace.evaluation, reviews=[]).files
    first_suffix, *other_suffixes = PLOT_SUFFIXES
    proposed = proposed_folder(workspace) / (plot_name(chart) + first_suffix)
    path = files.ask_file_to_save(parent, "Save plot", proposed, other_suffixes)
    if path is None:
        return

    def write() -> None:
        check_targets(sources, [path])
        with atomic_write(path) as draft:
            draft.write_bytes(plot_image(chart).encoded(path.suffix.lower()))

    # A new job would cancel a plot that is still being saved.
    workspace.jobs.wait_for(Lane.SAVE_PLOT)
    workspace.jobs.start(Lane.SAVE_PLOT, "Saving the plot", write, lambda _: workspace.announced.emit(f"Saved {path}"))


def _copy(workspace: Workspace, chart: Chart) -> None:
    def put_on_clipboard(png: bytes) -> None:
        QGuiApplication.clipboard().setImage(QImage.fromData(png))
        workspace.announced.emit("Copied the plot")

    workspace.jobs.start(
        Lane.COPY_PLOT, "Copying the plot", lambda: plot_image(chart).encoded(".png"), put_on_clipboard
    )
