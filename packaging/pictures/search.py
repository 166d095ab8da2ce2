"""The pictures of the guide to comparing search runs."""

from camera import Camera

from misslens.gui.state.adding_detectors import add_file
from misslens.resources import resource

_LOST_COLUMN = 4


def capture(camera: Camera) -> None:
    analyst = camera.analyst
    analyst.open_sample("Help-centre search")
    camera.save("search-queries")

    analyst.click_cell(analyst.page("Queries").differences.queries, 0, _LOST_COLUMN)
    analyst.settle()
    review = analyst.page("Review")
    analyst.pick(review.detail.content.ranking.run_picker, "semantic.run")
    camera.save("search-review")

    add_file(analyst.workspace, resource("samples") / "hybrid.run")
    analyst.page("Compare")
    camera.save("search-compare")
