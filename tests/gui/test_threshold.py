"""Setting the threshold, the costs and the counts, and what the window then shows."""

import json

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication

from misslens.cli.main import main
from misslens.gui.pages.ids import PageId
from tests.gui import data
from tests.gui.analyst import CTRL, SHIFT
from tests.shell import split_command

Key = Qt.Key


def checked_threshold(analyst, frame):
    """The threshold in the header's field, after checking that the matrix and the cost plot agree with it."""
    threshold = float(analyst.analysis_view.header.field.text())
    assert analyst.matrix == data.format_counts(data.count_cells(frame, threshold))
    assert analyst.analysis_view.page(PageId.THRESHOLD).cost.plot.chart.threshold_at == ("x", threshold)
    return threshold


def test_arrow_keys_step_between_distinct_scores(analyst, loans):
    scores = np.unique(loans.score)
    start = np.searchsorted(scores, 0.5)
    analyst.press(Key.Key_Right)
    assert checked_threshold(analyst, loans) == scores[start + 1]
    analyst.analysis_view.header.field.setFocus()
    for _ in range(3):
        analyst.press(Key.Key_Down)
    assert checked_threshold(analyst, loans) == scores[start - 2]


def test_the_slider_reaches_everything_and_nothing(analyst, loans):
    slider = analyst.analysis_view.header.slider
    analyst.click(slider, QPoint(1, 5))
    assert checked_threshold(analyst, loans) == loans.score.min()
    analyst.click(slider, QPoint(slider.width() - 1, 5))
    assert analyst.analysis_view.header.field.text() == "none"
    assert analyst.metric("Precision") == ["Precision", "undefined", "", "no alerts"]


def test_dragging_on_each_plot_moves_the_threshold(analyst, loans):
    page = analyst.analysis_view.page(PageId.THRESHOLD)
    analyst.drag(page.cost, (0.5, 100), (0.7, 100))
    assert checked_threshold(analyst, loans) == pytest.approx(0.7, abs=0.01)
    analyst.drag(page.scores, (0.7, 0), (0.3, 0))
    assert checked_threshold(analyst, loans) == pytest.approx(0.3, abs=0.01)
    counts = data.count_cells(loans, 0.6)
    recall = counts.tp / (counts.tp + counts.fn)
    precision = counts.tp / (counts.tp + counts.fp)
    analyst.drag(page.curve, (0.9, 0.2), (recall, precision))
    assert checked_threshold(analyst, loans) == pytest.approx(0.6, abs=0.02)


def test_low_scores_can_be_the_suspicious_ones(analyst, tmp_path):
    frame = data.write_loans(tmp_path / "loans.csv")
    frame.assign(score=-frame.score).to_csv(tmp_path / "loans.csv", index=False)
    analyst.open(tmp_path / "loans.csv")
    analyst.click("Low scores are suspicious")
    analyst.click("Open")
    analyst.drag(analyst.analysis_view.page(PageId.THRESHOLD).scores, (-0.2, 0), (-0.6, 0))
    before = float(analyst.analysis_view.header.field.text())
    assert before == pytest.approx(-0.6, abs=0.01)
    assert analyst.matrix == data.format_counts(data.count_cells(frame, -before))
    analyst.analysis_view.header.slider.setFocus()
    analyst.press(Key.Key_Right)
    assert float(analyst.analysis_view.header.field.text()) > before


def test_plots_zoom_and_reset(analyst, loans):
    chart = analyst.analysis_view.page(PageId.THRESHOLD).cost
    whole = chart.visible_x
    chart.plot.setFocus()
    analyst.press(Key.Key_Plus)
    assert np.ptp(chart.visible_x) == pytest.approx(np.ptp(whole) / 1.5)
    analyst.click("Reset zoom")
    assert chart.visible_x == whole


def test_one_click_goes_to_the_least_cost_and_follows_the_costs(analyst, loans):
    candidates = [data.count_cells(loans, score) for score in loans.score.unique()]
    analyst.click("Go to fewest errors")
    for price in (3, 20):
        analyst.fill(analyst.analysis_view.summary_panel.costs["cost_fn"], str(price))
        least = min(counts.fp + price * counts.fn for counts in candidates)
        assert analyst.analysis_view.summary_panel.total.text() == f"Cost {least:,}"
    analyst.set_threshold("0.5")
    assert checked_threshold(analyst, loans) == 0.5
    assert analyst.workspace.settings.choose is None


@pytest.mark.grid
@pytest.mark.parametrize(("text", "cause"), [("-3", "cost of a miss"), ("dear", "“dear”")])
def test_a_refused_cost_leaves_the_settings(analyst, loans, text, cause):
    entry = analyst.analysis_view.summary_panel.costs["cost_fn"]
    analyst.fill(entry, "4")
    analyst.fill(entry, text)
    assert cause in analyst.banner
    assert "--" not in analyst.banner
    assert entry.text() == "4"
    assert analyst.workspace.settings.cost_fn == 4
    analyst.fill(entry, "5")
    assert not analyst.banner


def test_a_matrix_can_be_typed_without_a_file(analyst, tmp_path):
    analyst.click("Type a matrix")
    assert analyst.metric("Recall")[1:] == ["undefined", "", "no positives"]
    for count in ("8", "92", "2", "9,898"):
        analyst.press(Key.Key_A, CTRL)
        analyst.type(count)
        analyst.press(Key.Key_Tab)
    assert [analyst.metric(name)[1] for name in ("Recall", "Precision", "Accuracy")] == ["80.0%", "8.0%", "99.06%"]
    analyst.export(tmp_path / "typed.pdf", tmp_path / "typed")
    assert (tmp_path / "typed.pdf").read_bytes().startswith(b"%PDF")


def test_settings_are_undone_and_redone(analyst, loans):
    analyst.set_threshold("0.6")
    analyst.choose(analyst.analysis_view.header.choose.menu(), "Best F1")
    best = analyst.matrix
    analyst.analysis_view.header.slider.setFocus()
    for threshold in (0.6, 0.5):
        analyst.press(Key.Key_Z, CTRL)
        assert checked_threshold(analyst, loans) == threshold
    for _ in range(2):
        analyst.press(Key.Key_Z, CTRL | SHIFT)
    assert analyst.matrix == best


def test_a_goal_out_of_reach_stays_in_its_dialog(analyst, tmp_path):
    (tmp_path / "d.csv").write_text("score,label\n0.9,0\n0.8,1\n0.1,0\n")
    analyst.open(tmp_path / "d.csv", label="label")
    analyst.choose(analyst.analysis_view.header.choose.menu(), "Precision floor")
    entry = analyst.dialog.form.controls["min_precision"]
    analyst.fill(entry, "90%", Key.Key_Return)
    assert "the best is 50.0%" in analyst.dialog.problem.words.text()
    analyst.fill(entry, "50%", Key.Key_Return)
    assert analyst.dialog is None
    assert analyst.analysis_view.header.field.text() == "0.8"


def test_misses_are_priced_by_a_column(analyst, loans):
    analyst.click("Costs…")
    analyst.pick(analyst.dialog.form.controls["cost_fn_column"], "amount")
    analyst.fill(analyst.dialog.form.controls["cost_unit"], "EUR", Key.Key_Return)
    total = data.misses(loans, 0.5).amount.sum() + data.count_cells(loans, 0.5).fp
    assert analyst.analysis_view.summary_panel.total.text() == f"Cost {total:,} EUR"


def test_the_copied_command_reproduces_the_window(analyst, loans, capsys):
    analyst.set_threshold("0.61")
    analyst.menu("Copy the command")
    _program, *arguments = split_command(QGuiApplication.clipboard().text())
    assert main([*arguments, "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert tuple(printed["counts"].values()) == data.count_cells(loans, 0.61)


def test_the_hover_text_follows_the_cost_unit(analyst, loans):
    analyst.change(cost_fn=5)
    analyst.change(cost_unit="EUR")
    assert "EUR" in analyst.analysis_view.page(PageId.THRESHOLD).cost.plot.chart.probe.text(0)


def test_undo_in_a_field_undoes_the_setting_and_the_menu_names_it(analyst, loans):
    entry = analyst.analysis_view.summary_panel.costs["cost_fn"]
    for price in ("4", "25"):
        analyst.fill(entry, price, Key.Key_Return)
    analyst.press(Key.Key_Z, CTRL)
    analyst.press(Key.Key_Tab)
    assert entry.text() == "4"
    assert analyst.workspace.settings.cost_fn == 4
    edit_menu = analyst.window.menuBar().actions()[1].menu()
    edit_menu.aboutToShow.emit()
    assert analyst.window.menus.actions["Undo"].text() == "&Undo “A miss costs”"


def test_a_refused_value_stays_in_its_dialog_to_be_corrected(analyst, loans):
    analyst.choose(analyst.analysis_view.header.choose.menu(), "Recall floor")
    dialog = analyst.dialog
    entry = dialog.form.controls["min_recall"]
    analyst.fill(entry, "9" * 400, Key.Key_Return)
    assert dialog.width() < 800
    analyst.fill(entry, "90", Key.Key_Return)
    analyst.click("Apply")
    assert analyst.dialog is dialog
    assert entry.text() == "90"
    assert "% sign" in dialog.problem.words.text()
    entry.setFocus()
    analyst.press(Key.Key_End)
    analyst.type("%")
    analyst.press(Key.Key_Return)
    assert analyst.dialog is None
    assert analyst.workspace.settings.min_recall == 0.9


def test_a_conclusion_outlives_a_cancelled_export(analyst, loans):
    analyst.click("Export report")
    analyst.dialog.form.controls["conclusion"].setFocus()
    analyst.type("Raise it")
    analyst.press(Key.Key_Escape)
    assert analyst.dialog is None
    assert analyst.workspace.settings.conclusion == "Raise it"


@pytest.mark.parametrize("lower", [False, True])
def test_two_scores_are_drawn_as_two_narrow_bars(analyst, tmp_path, lower):
    (tmp_path / "d.csv").write_text("score,label\n0.9,1\n0.9,0\n0,1\n0,0\n0,0\n")
    analyst.open(tmp_path / "d.csv", score="score", label="label", lower_is_positive=lower)
    for series in analyst.analysis_view.page(PageId.THRESHOLD).scores.plot.chart.series:
        is_flagged = series.name in ("caught", "false alarms")
        score = 0 if is_flagged == lower else 0.9
        assert series.x[series.y != 0] == pytest.approx([score, score], abs=0.02)


def test_the_choose_menu_offers_every_rule(analyst, loans):
    menu = analyst.analysis_view.header.choose.menu()
    menu.aboutToShow.emit()
    assert [action.text() for action in menu.actions() if not action.isSeparator()] == [
        "Fewest errors",
        "Best F1",
        "Best Youden's J",
        "Recall floor…",
        "Precision floor…",
        "Specificity floor…",
        "Alert budget…",
        "Flag nothing",
    ]
    analyst.choose(menu, "Flag nothing")
    assert analyst.analysis_view.header.field.text() == "none"


def test_youdens_j_and_a_specificity_floor_choose_the_threshold(analyst, loans):
    def recall(counts):
        return counts.tp / (counts.tp + counts.fn)

    def specificity(counts):
        return counts.tn / (counts.tn + counts.fp)

    candidates = [data.count_cells(loans, score) for score in np.unique(loans.score)]
    menu = analyst.analysis_view.header.choose.menu()
    analyst.choose(menu, "Best Youden's J")
    best = max(candidates, key=lambda counts: recall(counts) + specificity(counts))
    assert analyst.matrix == data.format_counts(best)

    analyst.choose(menu, "Specificity floor")
    analyst.fill(analyst.dialog.form.controls["min_specificity"], "95%", Key.Key_Return)
    most_recall = max(counts.tp for counts in candidates if specificity(counts) >= 0.95)
    chosen = data.count_cells(loans, checked_threshold(analyst, loans))
    assert chosen.tp == most_recall
    assert specificity(chosen) >= 0.95


def test_a_warning_names_controls_and_not_options(analyst, loans):
    analyst.change(consensus="any")
    warnings = analyst.warnings
    assert "” has no effect without “" in warnings
    assert "--" not in warnings


def test_a_columns_name_typed_as_a_price_gives_each_case_its_own_cost(analyst, loans):
    panel = analyst.analysis_view.summary_panel
    assert panel.total.text() == "What do the errors cost?"
    analyst.fill(panel.costs["cost_fn"], "amount")
    total = data.misses(loans, 0.5).amount.sum() + data.count_cells(loans, 0.5).fp
    assert panel.total.text() == f"Cost {total:,}"
    assert panel.costs["cost_fn"].text() == "amount"


def test_a_decision_has_nothing_to_drag_and_leaves_no_trace_on_the_next_file(analyst, tmp_path):
    for name, scores in {"flags": (1, 0, 1, 0), "scores": (1, 0, 1, 0.2)}.items():
        path = tmp_path / f"{name}.csv"
        path.write_text("label,score\n" + "".join(map("{},{}\n".format, (1, 1, 0, 0), scores)))
        analyst.open(path, label="label", score="score")
        page = analyst.page("Threshold")
        is_graded = name == "scores"
        assert analyst.analysis_view.header.slider.isVisible() == is_graded
        assert page.cost.isVisible() == is_graded
        assert (page.curve_picker.currentText() == "Precision-recall") == is_graded


def test_a_decision_without_positives_is_offered_no_curve_of_thresholds(analyst, tmp_path):
    path = tmp_path / "quiet.csv"
    path.write_text("label,score\n0,1\n0,0\n0,0\n")
    analyst.open(path, label="label", score="score")
    picker = analyst.page("Threshold").curve_picker
    offered = [picker.itemText(place) for place in range(picker.count())]
    assert offered == ["Another prevalence", "Decision curve", "Participant flow"]
