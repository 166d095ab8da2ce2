"""The window fills the cache, opens from it, and has its controls."""

import pytest

from misslens.analysis import first_look
from misslens.analysis.cache import folder
from misslens.evaluation import threshold_analysis
from misslens.reading.engine import table
from misslens.review.identity.row_finder import RowFinder
from tests.cache.conftest import cache, readings
from tests.gui import data

__all__ = ["cache", "readings"]


def test_a_project_opens_from_the_cache_as_it_was_left(new_analyst, cache, readings, tmp_path, monkeypatch):
    monkeypatch.setattr(table, "SMALL_BYTES", 0)
    data.write_loans(tmp_path / "loans.csv")
    first = new_analyst()
    first.open(tmp_path / "loans.csv", **data.ROLES)
    first.settle()
    assert len(list(cache.iterdir())) == 1
    first.change(slice="region")
    first.click(first.analysis_view.summary_panel.matrix.tiles["fn"])
    first.type("c")
    reviews = first.workspace.analysis.review_index.reviews
    matrix = first.matrix
    first.close()

    readings.clear()
    monkeypatch.setattr(first_look, "LEAST_BYTES", 0)
    monkeypatch.setattr(RowFinder, "find_rows", lambda *_: pytest.fail("the ids were searched"))
    monkeypatch.setattr(threshold_analysis, "build_breakdown", lambda *_: pytest.fail("the slices were sorted"))
    second = new_analyst()
    second.open(tmp_path / "loans.misslens")
    assert second.workspace.analysis.review_index.reviews == reviews != {}
    assert second.matrix == matrix
    assert not readings


def test_the_dialog_clears_the_cache_and_turns_it_off(cache, analyst, loans):
    analyst.settle()
    analyst.menu("Cache")
    dialog = analyst.dialog
    assert "on, and holds 1 MB" in dialog.state.text()
    analyst.click("Clear the cache")
    assert "on, and is empty" in dialog.state.text()
    analyst.click(dialog.switch)
    assert not folder.is_on()
    analyst.click("Close")
    analyst.menu("Close")
    assert not list(cache.iterdir())
