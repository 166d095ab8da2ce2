from misslens.gui.pages.breakdown.by_column import ColumnView
from misslens.gui.pages.ids import PageId
from tests.analysis.test_chance_findings import OPTIONS, customers, twenty_values


def test_the_breakdown_allows_for_every_column_that_it_looked_through(analyst, tmp_path):
    twenty_values(22).to_csv(tmp_path / "shops.csv", index=False)
    analyst.open(tmp_path / "shops.csv", **OPTIONS)
    heading = analyst.page(PageId.BREAKDOWN).findChild(ColumnView).card.heading
    analyst.settle()
    assert heading.text() == "No slice is clearly worse than the overall recall of 68.8%, given how many were compared"


def test_clusters_cannot_redraw_the_rows_that_are_locked(analyst, tmp_path):
    customers(20, 10).to_csv(tmp_path / "customers.csv", index=False)
    analyst.open(tmp_path / "customers.csv", **OPTIONS, held_out_share=0.3)
    analyst.workspace.set_locked(True)
    analyst.change(cluster="who")
    assert analyst.workspace.settings.cluster is None
    analyst.workspace.set_locked(False)
    analyst.change(cluster="who")
    assert analyst.workspace.settings.cluster == "who"
