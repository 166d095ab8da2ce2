import shutil

import pytest

from tests.project.scenes import FIRST, SECOND, written
from tests.reports.scenes import read_csv


@pytest.fixture
def fresh(run, data):
    """The evaluation of a new project, p.misslens."""
    words = ("--id", "id", "--score", "score", "--label", "label", "--save-project", "p.misslens", "--json")
    return run("evaluate", data, *words).json


def filled(path, rows):
    return written(path, list(rows[0]), [row.values() for row in rows])


def test_a_sheet_goes_out_and_comes_back(run, fresh, tmp_path):
    assert f"Wrote {fresh['counts']['fn']} cases" in run("reviews", "sheet", "p.misslens", "sheet.csv").out
    rows = read_csv(tmp_path / "sheet.csv")
    rows[0] |= {"verdict": "label-wrong", "reviewer": FIRST, "note": "=2+2"}
    rows[1] |= {"verdict": "confirmed", "reviewer": FIRST, "cause": "Cash"}
    filled(tmp_path / "sheet.csv", rows)
    assert run("reviews", "import", "p.misslens", "sheet.csv").out == "Added 2 reviews.\n"
    found = run("evaluate", "p.misslens", "--json").json
    assert found["counts"] == fresh["counts"]
    assert (found["review"]["counts"]["fn"], found["review"]["causes"]) == (fresh["counts"]["fn"] - 1, {"Cash": 1})
    run("report", "p.misslens", "--csv", "out")
    assert "'=2+2" in [row["note"] for row in read_csv(tmp_path / "out/reviews.csv")]
    for sheet in ("sheet.csv", "out/reviews.csv"):
        assert run("reviews", "import", "p.misslens", sheet).out.startswith("Added 0 reviews")


def test_exported_reviews_add_nothing_to_their_own_project(run, project, tmp_path):
    copy = shutil.copytree(project.parent, tmp_path / "copy") / project.name
    run("report", copy, "--csv", "out")
    assert run("reviews", "import", copy, "out/reviews.csv").out.startswith("Added 0 reviews")


def test_a_merge_shows_conflicts(run, fresh, tmp_path):
    shutil.copy("p.misslens", "q.misslens")
    for name, verdict, who in (("p", "confirmed", FIRST), ("q", "label-wrong", SECOND)):
        sheet = written(tmp_path / f"{name}.csv", ["id", "verdict", "reviewer"], [["p1", verdict, who]])
        run("reviews", "import", f"{name}.misslens", sheet)
    assert "1 case has conflicting reviews" in run("reviews", "merge", "p.misslens", "q.misslens").out
    assert run("reviews", "merge", "p.misslens", "q.misslens").out.startswith("Added 0 reviews")
    run("reviews", "sheet", "p.misslens", "disputed.csv", "--queue", "disputed")
    assert [row["id"] for row in read_csv(tmp_path / "disputed.csv")] == ["p1"]


def test_an_audit_is_blind_and_gives_bounds(run, fresh, tmp_path):
    assert "reviews audit" in run("reviews", "sheet", "p.misslens", "sample.csv", "--queue", "audit").refusal
    assert "at most" in run("reviews", "audit", "p.misslens", "sample.csv", "--size", "20", "--bands", "2").out
    rows = read_csv(tmp_path / "sample.csv")
    assert len(rows) == 20 and not {"score", "outcome"} & rows[0].keys()
    filled(
        tmp_path / "sample.csv", [row | {"verdict": "negative" if at else "positive"} for at, row in enumerate(rows)]
    )
    run("reviews", "import", "p.misslens", "sample.csv")
    found = run("evaluate", "p.misslens", "--json").json
    low, high = found["audit"]["hidden_misses"]
    assert 1 <= low < high and found["audit"]["recall"][1] < found["metrics"]["recall"]["value"]


def test_moved_data_is_located_again(run, fresh, data, tmp_path):
    run("reviews", "import", "p.misslens", written(tmp_path / "s.csv", ["id", "note"], [["p1", "odd"]]))
    data.rename(tmp_path / "moved.csv")
    assert "reviews locate" in run("evaluate", "p.misslens").refusal
    assert "no column" in run("reviews", "locate", "p.misslens", "s.csv").refusal
    assert run("reviews", "locate", "p.misslens", "moved.csv").out.startswith("1 review found")
    assert run("evaluate", "p.misslens", "--json").json["counts"] == fresh["counts"]


@pytest.mark.parametrize("action", ["sheet", "audit"])
@pytest.mark.parametrize("target", ["payments.csv", "p.misslens"])
def test_a_sheet_never_replaces_the_data_or_the_project(run, fresh, tmp_path, action, target):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert "would change the data or a project" in run("reviews", action, "p.misslens", target).refusal
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
