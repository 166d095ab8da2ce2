"""The window on a table whose engine counts most of its negatives."""

import pytest

from misslens.core.result_warning import ResultWarning
from misslens.gui.pages.ids import PageId
from misslens.gui.shell.remedies import remedy_of
from misslens.gui.state.causes import make_cause_from
from misslens.reading.engine import limits
from tests.gui.analyst import as_the_window
from tests.warehouse.tables import in_duckdb, payments

ROWS = payments(7)
NEGATIVES = ROWS[ROWS.label.eq(0).fillna(False)]


def false_alarms(threshold):
    return NEGATIVES[NEGATIVES.score >= threshold]


@pytest.fixture
def counted(analyst, monkeypatch):
    monkeypatch.setattr(limits, "GROUPS", 300)
    analyst.open(in_duckdb(ROWS), label="label", score="score", id="id", keep_negatives=40)
    return analyst


def test_false_alarms_are_counted_in_full_and_reviewed_in_part(counted):
    analyst = counted
    assert "counted in DuckDB, scores to 2 digits" in analyst.analysis_view.header.counted.text()
    analyst.set_threshold("0.3141")
    total = len(false_alarms(0.3141))
    assert analyst.matrix[1] == f"{total:,}"

    page = analyst.open_cases("fp")
    listed = false_alarms(0.3141).nlargest(len(page.queue.cases), "score")
    assert page.queue_card.unlisted.text().startswith(f"These are the {len(listed)} highest-scoring of {total}.")
    assert f"Score {listed.score.min():.6g}" in page.detail.standing.text()
    with as_the_window():
        make_cause_from(analyst.workspace, "country!=DE", "fp")
    analyst.wait()
    tagged = (listed.country != "DE").sum()
    assert [row.errors for row in page.causes.rows] == [str(tagged), str(total - tagged)]
    assert page.causes.remark.text().startswith(f"{total - len(listed)} false alarms were only counted")

    analyst.type("w")
    analyst.change(corrected_labels=True)
    assert analyst.matrix[1] == f"{total - 1:,}"


def test_a_column_is_counted_when_chosen_and_so_is_a_threshold_typed_meanwhile(counted):
    analyst = counted
    view = analyst.page(PageId.BREAKDOWN).by_column
    assert view.table.placeholder == "Choose a column, and DuckDB counts the rows by it."
    with as_the_window():
        view.show_slice("country")
        analyst.workspace.change({"threshold": 0.2718})
        assert analyst.workspace.evaluation.threshold == 0.5
    analyst.wait()
    groups = analyst.workspace.evaluation.slices["country"]
    by_country = dict(zip(groups.breakdown.names, groups.tally.fp, strict=True))
    assert by_country == false_alarms(0.2718).country.value_counts().to_dict()
    assert view.table.table_spec.size == 3


def test_nothing_is_offered_that_would_be_refused(counted):
    analyst = counted
    page = analyst.page(PageId.COMPARE)
    assert "Other detectors" not in [source.title for source in page.sources if source.isVisible()]
    for command in ("Other detectors", "Incidents", "Queries", "Export corrected labels"):
        assert not analyst.window.menus.actions[command].isEnabled()
    assert remedy_of(ResultWarning("held-out-overlap", ""), analyst.workspace) is None
    assert remedy_of(ResultWarning("tuned-on-same-data", ""), analyst.workspace).text == "Hold some out"
    analyst.menu("Data")
    controls = {name: control for form in analyst.dialog.forms.values() for name, control in form.controls.items()}
    assert not controls["cluster"].isVisible()
    analyst.tab(analyst.dialog.tabs, "Layout")
    assert controls["keep_negatives"].isVisible()
    assert not controls["separator"].isVisible()
    assert "DuckDB sent the positives" in analyst.dialog.account.text()


def test_a_filter_that_leaves_few_rows_brings_back_only_what_needs_no_others(analyst):
    rows = ROWS.drop(columns="id")
    analyst.open(in_duckdb(rows), label="label", score="score", keep_negatives=400, where="country=DE and amount>20")
    actions = analyst.window.menus.actions
    assert actions["Other detectors"].isEnabled()
    assert not actions["Incidents"].isEnabled()
    assert not actions["Export corrected labels"].isEnabled()

    page = analyst.open_cases("fn")
    titles = [one.column.name for one in page.queue.columns]
    assert "Score" in titles
    assert "Row" not in titles
    details = page.detail.text.toPlainText()
    assert "severity" in details
    assert "Row" not in details
