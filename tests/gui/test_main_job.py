"""The analyst's main job from end to end: open, set a threshold, review, come back and export."""

import csv
import json

from pypdf import PdfReader
from PySide6.QtCore import Qt

from misslens.cli.main import main
from misslens.gui.pages.ids import PageId
from tests.gui import data
from tests.gui.analyst import CTRL
from tests.gui.reviewer import cells, enter

Key = Qt.Key


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def test_the_whole_job_gives_the_same_numbers_everywhere(new_analyst, picks, tmp_path, capsys):
    path = data.copy_sample("rare-events.csv", tmp_path)
    original = path.read_bytes()
    analyst = new_analyst()
    picks.append(path)
    analyst.click("Open a file")
    assert "10,000 rows read" in analyst.dialog.account.text()
    analyst.click(analyst.dialog.ok)
    assert analyst.matrix == ("8", "92", "2", "9,898")
    assert "Flagging nothing is more accurate (99.90%)" in analyst.warnings

    analyst.set_threshold("0.9")
    analyst.fill(analyst.analysis_view.summary_panel.costs["cost_fn"], "10")
    analyst.click(analyst.analysis_view.summary_panel.matrix.tiles["fn"])
    analyst.type("a=low signal")
    analyst.press(Key.Key_Return)
    analyst.press(Key.Key_Return)
    analyst.type("1e")
    analyst.type("sensor was off")
    analyst.press(Key.Key_Return)
    analyst.type("c")
    analyst.close()

    analyst = new_analyst()
    analyst.click("rare-events.csv")
    assert analyst.dialog is None
    assert analyst.matrix == ("6", "4", "4", "9,986")
    assert analyst.metric("Recall")[:3] == ["Recall (sensitivity)", "60.0%", "6/10"]
    assert analyst.analysis_view.summary_panel.total.text() == "Cost 44"
    assert analyst.analysis_view.tabs.title("Review") == "Review 3/4"
    analyst.export(tmp_path / "report.pdf", tmp_path / "tables")

    assert main(["evaluate", str(tmp_path / "rare-events.misslens"), "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["counts"] == {"tp": 6, "fp": 4, "fn": 4, "tn": 9986}
    assert printed["cost"]["total"] == 44
    assert printed["review"]["causes"] == {"=low signal": 2}

    summary = {row["figure"]: row["value"] for row in read_csv(tmp_path / "tables" / "summary.csv")}
    assert [float(summary[name]) for name in ("tp", "fp", "fn", "tn", "recall")] == [6, 4, 4, 9986, 0.6]
    reviews = [(row["verdict"], row["cause"], row["note"]) for row in read_csv(tmp_path / "tables" / "reviews.csv")]
    assert sorted(reviews) == [("", "'=low signal", "")] * 2 + [("confirmed", "", "sensor was off")]

    pages = [" ".join(page.extract_text().split()) for page in PdfReader(tmp_path / "report.pdf").pages]
    for phrase in ("score ≥ 0.9", "9,986", "60.0%", "cost 44"):
        assert phrase in pages[0]
    assert "=low signal" in " ".join(pages)
    assert path.read_bytes() == original


def test_60_cases_are_reviewed_by_keys_alone_and_found_after_a_restart(new_analyst, tmp_path):
    frame = data.write_loans(tmp_path / "loans.csv", 5_000)
    analyst = new_analyst()
    analyst.open(tmp_path / "loans.csv")
    analyst.press(Key.Key_Return)
    analyst.press(Key.Key_2, CTRL)
    page = analyst.analysis_view.page(PageId.REVIEW)
    order = cells(page, "id")
    assert sorted(order) == sorted(data.misses(frame, 0.5).id)
    for cause in ("thin file", "new branch"):
        enter(analyst, f"a{cause}")
        analyst.press(Key.Key_Return)
    analyst.type("12cur" * 11 + "x 1r")
    assert page.progress.text() == f"60 of {len(order)} reviewed"
    before = analyst.rows(page.table)
    assert cells(page, "id") == order
    analyst.close()

    analyst = new_analyst()
    analyst.open(tmp_path / "loans.csv")
    analyst.press(Key.Key_2, CTRL)
    page = analyst.analysis_view.page(PageId.REVIEW)
    assert analyst.rows(page.table) == before
    assert page.table.place == 61
    verdicts_and_causes = list(zip(cells(page, "Verdict"), cells(page, "Cause"), strict=True))
    thin = ("", "thin file")
    new = ("", "new branch")
    unsure = ("unsure", "")
    assert verdicts_and_causes[:7] == [thin, new, thin, new, ("confirmed", ""), unsure, unsure]
    assert verdicts_and_causes[57:62] == [("out-of-scope", ""), ("", ""), thin, thin, ("", "")]
