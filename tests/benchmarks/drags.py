"""Drags in the real job: on each page and each of its views, without a policy, with one, and with clusters too."""

from misslens.gui.pages.breakdown.page import By

POLICY = {
    "current": 0.5,
    "also_flag": ["country=country-7 and amount>100"],
    "never_flag": ["amount<5.5"],
    "auto_threshold": 0.9,
    "cost_review": 3,
}
CHANGES = {"no policy": {}, "a policy": POLICY, "a policy and clusters": {"cluster": "country"}}
"""Each builds on the one before."""


def time_every_drag(bench):
    for name, options in CHANGES.items():
        bench.workspace.change(options)
        bench.rest()
        assert not bench.analyst.banner, bench.analyst.banner
        _time_threshold_page(bench, name)
        for by in (By.COLUMN, By.TIME):
            bench.turn_to("Breakdown")
            bench.analysis_view.page("Breakdown").switch.buttons[by].click()
            bench.time_drag("Breakdown", f"with {name}: Breakdown {by.lower()}")
        for title in ("Review", "Fix", "Compare", "Labels"):
            bench.time_drag(title, f"with {name}: {title}")


def _time_threshold_page(bench, name):
    bench.turn_to("Threshold")
    picker = bench.analysis_view.page("Threshold").curve_picker
    for position in reversed(range(picker.count())):
        picker.setCurrentIndex(position)
        picker.activated.emit(position)
        bench.time_drag("Threshold", f"with {name}: Threshold, {picker.currentText()}")
    bench.analyst.click("Nearby thresholds")
    bench.time_drag("Threshold", f"with {name}: Threshold, nearby thresholds")
    bench.analyst.click("Scores")
