import numpy as np
import pandas as pd
import pytest

import misslens
from misslens.analysis.runs.next_run import add_run
from misslens.cli.main import main
from tests.reports.scenes import subsections_by_title

MONTHS = ("june", "july", "<b>august", "september")


@pytest.fixture
def months(tmp_path):
    """A project of four runs, and each run's rows."""
    random = np.random.default_rng(3)
    frames = {}
    for number, month in enumerate(MONTHS):
        label = (random.random(200) < 0.1 + 0.05 * number).astype(int)
        score = (0.3 * label + 0.7 * random.random(200)).round(3)
        frames[month] = pd.DataFrame({"id": 200 * number + np.arange(200), "label": label, "score": score})
        frames[month].to_csv(tmp_path / f"{number}.csv", index=False)
    project = tmp_path / "p.misslens"
    options = ["--label", "label", "--score", "score", "--id", "id", "--threshold", "0.6", "--cost-fn", "9"]
    assert main(["evaluate", str(tmp_path / "0.csv"), *options, "--json", "--save-project", str(project)]) == 0
    assert main(["runs", "rename", str(project), "0", MONTHS[0]]) == 0
    for number, month in enumerate(MONTHS[1:], start=1):
        add_run(project, tmp_path / f"{number}.csv", name=month)
    return project, frames


def misses(frame, threshold):
    return len(frame.query(f"label == 1 and score < {threshold}"))


def test_every_run_is_judged_by_the_settings_in_force(months, tmp_path):
    project, frames = months
    (tmp_path / "0.csv").unlink()
    result = misslens.evaluate(project, threshold=0.5)
    table = result.tables["runs"].set_index("run")
    assert tuple(table.index) == MONTHS
    assert "no longer at" in table.reason["june"]
    for month in MONTHS[1:]:
        false_alarms = len(frames[month].query("label == 0 and score >= 0.5"))
        assert table.fn[month] == misses(frames[month], 0.5)
        assert table.cost[month] == 9 * table.fn[month] + false_alarms
    assert "Across runs" in subsections_by_title(result._report, for_print=True)


def test_the_plot_across_runs_follows_the_threshold(analyst, months):
    project, frames = months
    analyst.open(project, run="june")
    page = analyst.page("Compare")
    analyst.click("Across runs")
    history = page.sources[-1].history
    analyst.pick(history.pickers[0], "Missed")
    for threshold in (0.6, 0.45):
        analyst.set_threshold(str(threshold))
        analyst.settle()
        assert history.charts[0].plot.chart.series[-1].y.tolist() == [
            misses(rows, threshold) for rows in frames.values()
        ]
    assert [row[0] for row in analyst.rows(history.table)] == list(reversed(MONTHS))
    analyst.click_cell(history.table, 2, history.table.table_spec.heading.index("Missed"))
    assert analyst.workspace.analysis.project.run.name == "july"
    assert len(analyst.page("Review").queue.cases) == misses(frames["july"], 0.45)
