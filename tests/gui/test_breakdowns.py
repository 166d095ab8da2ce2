"""The pages that break the result down by slice, period, incident and query, and the page of a typed matrix."""

import pandas as pd
from PySide6.QtCore import Qt

from misslens.evaluation.metrics.catalog import metric_specs
from misslens.gui.widgets.chart_view import ChartView
from misslens.reports.content.charts import timeline_chart
from tests.gui import data
from tests.gui.analyst import as_the_window
from tests.gui.reviewer import cells

COUNT_HEADINGS = ("Caught", "False alarms", "Missed")


def shown_counts_by_group(analyst, table):
    """The texts under COUNT_HEADINGS, by the name of each row."""
    positions = [table.table_spec.heading.index(heading) for heading in COUNT_HEADINGS]
    counts_by_group = {}
    for row in analyst.rows(table):
        counts_by_group[row[0]] = tuple(row[position] for position in positions)
    return counts_by_group


def expected_counts_by_group(groups, threshold):
    counts_by_group = {}
    for name, frame in groups:
        counts = data.count_cells(frame, threshold)
        counts_by_group[name] = data.format_counts([counts.tp, counts.fp, counts.fn])
    return counts_by_group


def expected_matrix(frame, threshold):
    return data.format_counts(data.count_cells(frame, threshold))


def column_texts(analyst, table, position):
    return [row[position] for row in analyst.rows(table)]


def choices(picker):
    return [picker.itemText(position) for position in range(picker.count())]


def choose_metrics(analyst, *names):
    analyst.workspace.change({"metric": names})
    analyst.wait()


def by_column(analyst):
    return analyst.page("Breakdown").by_column


def by_month(analyst):
    view = analyst.page("Breakdown").by_time
    analyst.click("By time")
    analyst.pick(view.period_picker, "month")
    return view


def test_the_page_starts_on_what_tells_most_and_looking_changes_nothing(analyst, loans):
    analyst.set_threshold("0.45")
    settings = analyst.workspace.settings
    last_step = analyst.workspace.history.upcoming(redo=False)
    page = analyst.page("Breakdown")
    view = page.by_column
    assert shown_counts_by_group(analyst, view.table) == expected_counts_by_group(loans.groupby("region"), 0.45)
    assert "where region is “south”" in view.card.heading.text()
    assert "Cost" not in view.table.table_spec.heading

    analyst.click("By time")
    weeks = loans.groupby(pd.to_datetime(loans.day).dt.strftime("%G-W%V"))
    assert shown_counts_by_group(analyst, page.by_time.table) == expected_counts_by_group(weeks, 0.45)
    assert analyst.workspace.settings == settings
    assert analyst.workspace.history.upcoming(redo=False) is last_step

    analyst.click("Add to report")
    assert analyst.workspace.settings.period == "week"
    analyst.click("By column")
    foretold = view.other_columns.findings["amount"].text()
    analyst.click("amount")
    assert view.card.heading.text() == foretold
    assert analyst.workspace.settings.slice == ("amount",)
    analyst.click("Leave out of report")
    assert analyst.workspace.settings.slice == ()
    assert view.table.table_spec.heading[0] == "amount"


def test_a_condition_is_a_slice_until_it_is_removed(analyst, loans):
    condition = "region=south and amount>500"
    with as_the_window():
        analyst.workspace.slice_wanted.emit(condition)
    analyst.wait()
    view = analyst.analysis_view.page("Breakdown").by_column
    meets = ((loans.region == "south") & (loans.amount > 500)).map({True: "yes", False: "no"})
    assert view.isVisible()
    assert shown_counts_by_group(analyst, view.table) == expected_counts_by_group(loans.groupby(meets), 0.5)

    example = view.condition.placeholderText().partition("such as ")[2]
    assert analyst.workspace.loaded.rows_meeting(example).any()

    analyst.fill(view.condition, "amont>9", Qt.Key.Key_Return)
    assert "amont" in view.condition.problem
    analyst.fill(view.condition, "amount>900", Qt.Key.Key_Return)
    assert analyst.workspace.settings.slice == (condition, "amount>900")
    analyst.click("Remove this slice")
    assert view.table.table_spec.heading[0] == condition
    analyst.click("Remove this slice")
    assert analyst.workspace.settings.slice == ()
    assert view.table.table_spec.heading[0] == "region"


def test_the_page_fits_what_the_file_has(analyst, tmp_path):
    frame = data.write_loans(tmp_path / "loans.csv", rows=200)
    frame["note"] = [f"a loan of {amount} was made {'again ' * (amount % 9)}" for amount in frame.amount]

    def open_with(*names):
        path = tmp_path / f"{'-'.join(names)}.csv"
        frame[["score", "outcome", *names]].to_csv(path, index=False)
        analyst.open(path, label="outcome", positive="bad", score="score")

    open_with("id")
    assert "Breakdown" not in analyst.analysis_view.tabs.shown
    assert analyst.page("Breakdown").notice.isVisible()
    open_with("day")
    assert analyst.page("Breakdown").by_time.table.isVisible()
    open_with("note")
    assert by_column(analyst).table.table_spec.heading[0].startswith("length(note)<=")
    analyst.click("By time")
    assert "needs a column of dates" in analyst.analysis_view.page("Breakdown").by_time.notice.text()


def test_slices_come_worst_first_and_follow_the_threshold(analyst, loans):
    page = by_column(analyst)
    analyst.pick(page.column_picker, "region")
    assert column_texts(analyst, page.table, 0)[0] == "south"

    analyst.set_threshold("0.4")
    assert shown_counts_by_group(analyst, page.table) == expected_counts_by_group(loans.groupby("region"), 0.4)

    analyst.click_cell(page.table, -1, 0)
    assert column_texts(analyst, page.table, 0) == sorted(loans.region.unique())

    analyst.pick(page.second_column_picker, "amount")
    shown_counts = shown_counts_by_group(analyst, page.table).values()
    shown_misses = sum(int(missed) for _, _, missed in shown_counts)
    assert shown_misses == data.count_cells(loans, 0.4).fn


def test_a_slice_opens_its_misses_and_narrows_the_analysis(analyst, loans):
    south = loans[loans.region == "south"]
    page = by_column(analyst)
    analyst.pick(page.column_picker, "region")
    queues_by_column = [column.opens for column in page.table.table_spec.columns]
    analyst.click_cell(page.table, 0, queues_by_column.index("fn"))
    listed_ids = cells(analyst.analysis_view.page("Review"), "id")
    assert set(listed_ids) == set(data.misses(south, 0.5).id)

    by_column(analyst)
    analyst.click("Narrow to this slice")
    assert analyst.matrix == expected_matrix(south, 0.5)

    analyst.click("region=south")
    assert analyst.matrix == expected_matrix(loans, 0.5)


def test_narrowing_to_a_band_gives_the_slices_own_counts(analyst, tmp_path):
    data.write_loans(tmp_path / "d.csv")
    analyst.open(tmp_path / "d.csv", **data.ROLES, where=("amount>=555",), slice=("amount",))
    page = by_column(analyst)
    lowest_band_counts = analyst.workspace.evaluation.slices["amount"].tally.counts(0).cells
    lowest_band_place = list(page.table.table_spec.order).index(0)
    page.table.go_to(lowest_band_place)

    analyst.click("Narrow to this slice")
    assert analyst.matrix == data.format_counts(lowest_band_counts), analyst.workspace.settings.where


def test_narrowing_keeps_a_threshold_that_a_rule_chose(analyst, loans):
    analyst.choose(analyst.analysis_view.header.choose.menu(), "Best F1")
    chosen_threshold = analyst.workspace.evaluation.threshold
    page = by_column(analyst)
    analyst.pick(page.column_picker, "region")
    analyst.click("Narrow to this slice")
    assert analyst.matrix == expected_matrix(loans[loans.region == "south"], chosen_threshold)

    analyst.menu("Undo")
    assert analyst.workspace.settings.choose == "f1"
    assert analyst.matrix == expected_matrix(loans, chosen_threshold)


def test_the_slices_plot_follows_the_chosen_metrics(analyst, loans):
    page = by_column(analyst)
    analyst.pick(page.column_picker, "region")
    picker = page.metric_picker
    assert choices(picker) == ["Recall", "Precision", "F1", "Accuracy", "Prevalence"]
    assert picker.key == "recall"

    choose_metrics(analyst, "roc_auc", "specificity", "precision")
    assert choices(picker) == ["Specificity", "Precision"]
    assert picker.key == "specificity"
    assert "Specificity" in page.table.table_spec.heading

    choose_metrics(analyst, "roc_auc")
    assert picker.key == "recall"
    assert column_texts(analyst, page.table, 0)[0] == "south"


def test_a_picked_metric_is_plotted_whenever_it_is_on_offer(analyst, loans):
    picker = by_column(analyst).metric_picker
    analyst.pick(picker, "Precision")

    choose_metrics(analyst, "specificity", "recall")
    assert picker.key == "recall"

    choose_metrics(analyst)
    assert picker.key == "precision"


def test_every_measure_on_offer_can_be_plotted_by_slice_and_by_period(analyst, loans):
    choose_metrics(analyst, *metric_specs())
    slices_page = by_column(analyst)
    analyst.pick(slices_page.column_picker, "region")
    for title in choices(slices_page.metric_picker):
        analyst.pick(slices_page.metric_picker, title)
        assert slices_page.table.table_spec.size == loans.region.nunique()
        slices_page.grab()

    time_page = by_month(analyst)
    for title in choices(time_page.measure_picker):
        analyst.pick(time_page.measure_picker, title)
        assert time_page.chart.plot.chart.title == f"{title} by month"
        time_page.grab()


def test_the_plot_of_periods_follows_the_chosen_metrics(analyst, loans):
    page = by_month(analyst)
    picker = page.measure_picker
    assert choices(picker) == ["Recall", "Precision", "Prevalence", "Alerts"]

    analyst.change(cost_fn=5)
    choose_metrics(analyst, "specificity")
    assert choices(picker) == ["Specificity", "Alerts", "Cost"]
    assert page.chart.plot.chart.title == "Specificity by month"
    assert "Specificity" in page.table.table_spec.heading

    choose_metrics(analyst, "roc_auc")
    assert page.chart.plot.chart.title == "Alerts by month"

    choose_metrics(analyst)
    assert page.chart.plot.chart.title == "Recall by month"


def test_dragging_over_periods_sets_the_time_boundaries(analyst, loans):
    page = by_month(analyst)
    months = loans.groupby(loans.day.str[:7])
    assert shown_counts_by_group(analyst, page.table) == expected_counts_by_group(months, 0.5)

    analyst.drag(page.chart, (1.6, 0.5), (3.3, 0.5))
    february_and_march = loans[loans.day.between("2025-02-01", "2025-03-31")]
    assert analyst.matrix == expected_matrix(february_and_march, 0.5)

    analyst.click("from 2025-02-01")
    assert analyst.matrix == expected_matrix(loans[loans.day < "2025-04-01"], 0.5)


def test_the_axis_of_periods_is_not_drawn_again_when_the_threshold_moves(analyst, loans):
    page = by_month(analyst)
    axis = page.chart.plot.x_axis
    matrix_before = analyst.matrix
    page.grab()
    picture_before = axis.picture

    analyst.workspace.change({"threshold": 0.7})
    assert analyst.matrix != matrix_before
    assert picture_before is not None
    assert axis.picture is picture_before


def test_the_unit_switch_and_the_review_of_an_incident(analyst, monkeypatch):
    monkeypatch.setattr(timeline_chart, "FEW_ENTITIES", 3)
    analyst.open_sample("Server incidents")
    matrix_by_incident = analyst.matrix
    analyst.pick(analyst.analysis_view.header.unit, "Count rows")
    rows_counted = sum(int(count.replace(",", "")) for count in analyst.matrix)
    assert rows_counted == len(analyst.workspace.loaded.dataset)

    page = analyst.page("Incidents")
    outcomes = column_texts(analyst, page.table, 1)
    assert page.figures.tiles[0].value.text() == f"{outcomes.count('in time')} of {len(outcomes)}"
    assert set(outcomes) == {"in time", "too late", "below threshold", "no data"}
    assert (page.timeline.chart.plot.chart.title, page.entity_picker.currentText()) == ("Timeline of db-1", "db-1")
    analyst.pick(page.entity_picker, "every host")
    assert page.timeline.chart.plot.chart.title == "Timeline"
    analyst.click_cell(page.table, outcomes.index("too late"), 0)
    assert page.timeline.chart.plot.zoomed

    analyst.click("Review this incident")
    review_page = analyst.analysis_view.page("Review")
    assert analyst.matrix == matrix_by_incident
    assert "too late" in review_page.detail.headline.text()
    analyst.settle()
    assert any("latency_ms" in view.plot.chart.y.label for view in review_page.findChildren(ChartView))
    assert review_page.detail.content.signal.chart.plot.zoomed

    analyst.type("c")
    _, _, missed_incidents, _ = matrix_by_incident
    assert review_page.progress.text() == f"1 of {missed_incidents} reviewed"


def test_incidents_are_set_up_from_the_page_that_needs_them(analyst, picks, tmp_path):
    stream_lines = ["time,score"]
    for minute in range(60):
        score = 0.9 if minute in (12, 13, 40) else 0.1
        stream_lines.append(f"2025-01-01 00:{minute:02},{score}")
    stream = tmp_path / "stream.csv"
    stream.write_text("\n".join(stream_lines))
    log = tmp_path / "log.csv"
    log.write_text("start,end\n2025-01-01 00:10,2025-01-01 00:19\n2025-01-01 00:50,2025-01-01 00:54\n")

    analyst.open(stream)
    analyst.tab(analyst.dialog.tabs, "Incidents")
    picks.append(log)
    analyst.click("Browse")
    analyst.click("Open")
    assert analyst.matrix == ("1", "1", "1", "44")

    analyst.page("Incidents")
    analyst.click("Deadline and log")
    deadline_entry = analyst.dialog.forms["Incidents"].controls["deadline"]
    analyst.fill(deadline_entry, "1m", Qt.Key.Key_Return)
    assert analyst.matrix == ("0", "1", "2", "44")


def test_the_worst_query_leads_to_documents_that_were_never_retrieved(analyst, picks, tmp_path):
    run = tmp_path / "run"
    run.write_text("q1 Q0 d1 1 9 r\nq1 Q0 d2 2 8 r\nq2 Q0 d3 1 7 r\nq2 Q0 d4 2 6 r\n")
    judgements = tmp_path / "qrels"
    judgements.write_text("q1 0 d1 1\nq2 0 d4 1\nq2 0 d9 1\n")

    analyst.open(run)
    assert "TREC run" in analyst.dialog.question.words.text()
    picks.append(judgements)
    analyst.click("Browse")
    analyst.click("Open")

    page = analyst.page("Queries")
    assert page.top_entry.text() == "10"
    analyst.fill(page.top_entry, "1")
    assert [row[:2] for row in analyst.rows(page.table)] == [["q2", "0.250"], ["q1", "1.000"]]
    assert [tile.value.text() for tile in page.figures.tiles[:3]] == ["0.625", "50.0%", "50.0%"]

    analyst.click("Open its missed documents")
    assert cells(analyst.analysis_view.page("Review"), "document") == ["d4", "d9"]


def test_a_typed_matrix_explains_the_chosen_metrics_and_scrolls_when_they_are_many(analyst):
    analyst.click("Type a matrix")
    analyst.workspace.change({"counts": (184, 37, 16, 1763)})
    page = analyst.analysis_view.typed
    scroll_bar = page.scroll_area.verticalScrollBar()
    window_size = analyst.window.size()

    choose_metrics(analyst, "specificity")
    [explanation] = page.explanations
    assert explanation.title.text() == "Specificity"
    assert "1,763/1,800 = 97.9%" in explanation.text.text()
    assert "Wilson" in explanation.text.toolTip()
    assert "Wilson" not in explanation.text.text()
    assert not scroll_bar.isVisible()

    choose_metrics(analyst, *metric_specs())
    assert len(page.explanations) == len(metric_specs())
    analyst.until(scroll_bar.isVisible, seconds=5)
    assert analyst.window.size() == window_size

    analyst.click("For a paper")
    assert analyst.rows(page.paper.tables[0])[0][1].startswith("1,763/1,800, 97.9%")
