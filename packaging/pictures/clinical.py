"""The pictures of the clinical guide."""

from camera import Camera

_CONCLUSION = "At 22 ng/L, Marker A is specific. It should not rule out infarction within three hours of onset."


def capture(camera: Camera) -> None:
    analyst = camera.analyst
    analyst.open_sample("Blood markers")
    analyst.change(choose="youden", compare=["Marker B (µg/L)", "Marker C (mg/L)"])
    analyst.page("Review")
    camera.save("clinical-review")
    analyst.click("Make it a slice")

    threshold_page = analyst.page("Threshold")
    analyst.click("For a paper")
    analyst.pick(threshold_page.curve_picker, "ROC for a paper")
    camera.save("clinical-table")

    analyst.change(with_section=["paper"], conclusion=_CONCLUSION)
    camera.save_page("clinical-report", 0)
