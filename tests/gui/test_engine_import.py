"""The import step on a table that is too large to fetch, and its reviews on another day."""

from tests.warehouse.tables import in_duckdb, payments


def test_roles_and_classes_are_proposed_and_a_review_outlasts_other_settings(new_analyst):
    rows = payments(8, rows=600).drop(columns="id")
    rows["label"] = rows.label.map({1: "fraud", 0: "genuine"})
    analyst = new_analyst()
    analyst.open(in_duckdb(rows), keep_negatives=30)

    values = {value.text: value.rows for value in analyst.dialog.preview.label_values}
    assert values == rows.label.value_counts().to_dict()
    analyst.click("Open")
    analyst.open_cases("fp")
    analyst.type("w")
    analyst.change(corrected_labels=True)
    corrected = analyst.matrix
    analyst.close()

    later = new_analyst()
    later.open(in_duckdb(rows[::-1]), keep_negatives=90, slice="country")
    assert later.matrix == corrected
    assert int(corrected[1]) == ((rows.label == "genuine") & (rows.score >= 0.5)).sum() - 1
