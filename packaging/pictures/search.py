"""The pictures of the guide to comparing search runs."""

from camera import Camera
from PySide6.QtCore import Qt

from misslens.gui.state.adding_detectors import add_file
from misslens.resources import resource

_LOST_COLUMN = 4


def capture(camera: Camera) -> None:
    analyst = camera.analyst
    analyst.open_sample("Help-centre search")
    camera.save("search-queries")

    analyst.click_cell(analyst.page("Queries").differences.queries, 0, _LOST_COLUMN)
    analyst.settle()
    analyst.press(Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    analyst.type("aerror code")
    analyst.press(Qt.Key.Key_Return)
    analyst.click_cell(analyst.page("Review").table, 0, 0)
    camera.save("search-review")

    camera.save_page("search-report", 0, with_cases=True)

    add_file(analyst.workspace, resource("samples") / "hybrid.run")
    analyst.page("Compare")
    camera.save("search-compare")
