"""Seeded actions, many of them while a job runs, must raise nothing and leave the window right."""

import random
import shutil
from collections import Counter
from typing import NamedTuple

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QDesktopServices, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QPushButton,
    QSlider,
    QTabBar,
    QWidget,
)
from shiboken6 import isValid

import misslens
from misslens.analysis.analysis import open_analysis
from misslens.analysis.runs.next_run import add_run
from misslens.core.formatting import format_amount
from misslens.evaluation.data.counts import CELLS
from misslens.gui.dialogs import export_preview
from misslens.gui.pages.fix.rule_line import RuleField
from misslens.gui.pages.fix.setting_line import SettingLine
from misslens.gui.pages.ids import PageId
from misslens.gui.widgets.controls import Picker
from misslens.gui.widgets.page_view import PageView
from misslens.gui.widgets.plot import Plot
from misslens.gui.widgets.table.header import TableHeader
from misslens.reports.content.report_data import ReportData
from misslens.reports.writers.pdf.report import render_pages
from misslens.resources import resource
from tests.evaluation import search_oracle
from tests.gui import data
from tests.gui.analyst import CTRL, LEFT, NO_KEYS, SHIFT, as_the_window, indicator_point, pump
from tests.gui.test_search_runs import JUDGEMENTS, NEW, OLD
from tests.warehouse.tables import in_duckdb, payments

Key = Qt.Key
TYPED_NUMBERS = ["0", "1", "0.5", "0.72", "30%", "65", "-1", "1e308", "inf"]
TYPED_WORDS = ["none", "", "15m", "40/day", "2025-03-05", "<i>x", "a=b", "amount>500 or (", "length(text)<60"]
TEXTS = TYPED_NUMBERS + TYPED_WORDS
RULE_TEXTS = ["amount>800", "region=south", "amount<200 and score<0.6", "outcome=bad", "amount>(", ""]
PART_TEXTS = {"auto_threshold": "0.7", "cost_review": "2", "review_capacity": "1", "hold": "1d", "cooldown": "2d"}
MOVING_KEYS = [Key.Key_Up, Key.Key_Down, Key.Key_Right, Key.Key_End]
COMMAND_KEYS = [Key.Key_Return, Key.Key_Space, Key.Key_Delete, Key.Key_Plus, *"cwuxpn12rea"]
KEYS = MOVING_KEYS + COMMAND_KEYS
NOT_WALKED = ("Quit", "Close", "Type a matrix", "About MissLens", "Keyboard shortcuts", "Dark", "Light", "System")
TEXT_FIELDS = (QLineEdit, QPlainTextEdit)
USABLE_WIDGETS = (QAbstractButton, *TEXT_FIELDS, Picker, QSlider, QTabBar, QAbstractItemView, Plot, PageView)

THOROUGH_ROUNDS = 10
STEPS_PER_ROUND = 80
STEPS_ON_THE_POLICY = 35
STEPS_ON_COMPARE = 35
STEPS_ON_EXPORT = 25
CHANCE_OF_UNDO = 0.2
CHANCE_OF_WAITING = 0.6

# Each step rolls a number from 0 to 1, and does the first thing whose limit is above it.
CANCEL_DIALOG_BELOW = 0.08
ACCEPT_DIALOG_BELOW = 0.2
OPEN_FILE_BELOW = 0.02
USE_MENU_BELOW = 0.1
TURN_PAGE_BELOW = 0.2
STAY_ON_PAGE_BELOW = 0.65
UNDO_ON_THE_POLICY_BELOW = 0.1
TYPE_ON_THE_POLICY_BELOW = 0.5
STAY_ON_THE_POLICY_BELOW = 0.85
USE_HEADER_BELOW = 0.25


@pytest.fixture(autouse=True)
def contained(picks, blank_charts, tmp_path, monkeypatch):
    """Typed paths lead into the test's folder, no other program is started, and printed charts are left blank."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda _url: True)


class Source(NamedTuple):
    """What the walk may open, and the options to open it with."""

    data: object
    options: dict


def write_sources(folder):
    shutil.copytree(resource("samples"), folder, dirs_exist_ok=True)
    data.write_loans(folder / "loans.csv", 600)
    (folder / "odd.csv").write_text("id,q,score,label\n1,a,inf,1\n2,a,-inf,0\n3,b,,1\n4,b,0.5,\n5,b,0.5,0\n")
    write_classes(folder)
    (folder / "one.csv").write_text("score,label\n3,0\n3,0\n")
    search_oracle.write_run(folder / "old.run", OLD)
    search_oracle.write_run(folder / "new.run", NEW)
    search_oracle.write_judgements(folder / "qrels", JUDGEMENTS)
    incident_options = {
        "incidents": folder / "telemetry-incidents.csv",
        "entity": "host",
        "deadline": "15m",
        "unit": "incidents",
    }
    payment_options = {"score": "score", "positive": "fraud", "unknown": "pending", "held_out_share": 0.3}
    return [
        Source(folder / "loans.csv", {"positive": "bad", "compare": "rival", "slice": "region", "period": "week"}),
        Source(folder / "telemetry.csv", incident_options | {"score": "score", "period": "day"}),
        Source(folder / "card-payments.csv", payment_options),
        Source(folder / "scam-messages.csv", {"score": "score", "positive": "scam"}),
        Source(
            folder / "classes.csv", {"label": "animal", "predicted": "guess", "positive": "cat", "rest_negative": True}
        ),
        Source(folder / "odd.csv", {"label": "label", "query": "q"}),
        Source(folder / "odd.csv", {"label": "label", "query": None}),
        Source(folder / "one.csv", {}),
        Source(folder / "old.run", {"qrels": folder / "qrels", "compare_file": str(folder / "new.run"), "top": 2}),
        Source(in_duckdb(payments(7)), {"label": "label", "score": "score", "id": "id", "keep_negatives": 40}),
    ]


def write_classes(folder):
    """Three classes, with a picture for most cases."""
    picture = QImage(4, 4, QImage.Format.Format_RGB32)
    picture.fill(0)
    picture.save(str(folder / "dark.png"))
    animals = ("cat", "dog", "owl")
    rows = [
        f"{row},{'dark' if row % 5 else 'gone'}.png,{animals[row % 3]},{animals[row // 4 % 3]}" for row in range(60)
    ]
    (folder / "classes.csv").write_text("\n".join(["id,image,animal,guess", *rows]))


class RandomWalk:
    """Uses whatever the window shows, in an order that the seed decides."""

    def __init__(self, analyst, seed, folder):
        self.analyst = analyst
        self.random = random.Random(seed)
        self.sources = write_sources(folder)
        self.uses = Counter()

    def least_used(self, things, name=str):
        """By chance alone, the walk would keep coming back to the header, and never reach most of the rest."""
        fewest = min(self.uses[name(thing)] for thing in things)
        chosen = self.random.choice([thing for thing in things if self.uses[name(thing)] == fewest])
        self.uses[name(chosen)] += 1
        return chosen

    @as_the_window()
    def step(self):
        roll = self.random.random()
        dialog = self.analyst.dialog
        popup = QApplication.activePopupWidget()
        if popup is not None:
            self.act_in_popup(popup)
        elif dialog is None:
            self.act_in_window(roll)
        else:
            self.act_in_dialog(dialog, roll)
        pump()
        if self.random.random() < CHANCE_OF_WAITING:
            self.analyst.until(self.only_exports_are_running)

    def only_exports_are_running(self):
        return all(job.lane == "export" for job in self.analyst.workspace.jobs.awaited)

    def act_in_window(self, roll):
        analyst = self.analyst
        if roll < OPEN_FILE_BELOW or not analyst.workspace.is_open:
            source = self.least_used(self.sources, id)
            analyst.window.opener.open(source.data, source.options)
        elif roll < USE_MENU_BELOW:
            self.use_menu_bar()
        elif roll < TURN_PAGE_BELOW:
            self.turn_page()
        elif roll < STAY_ON_PAGE_BELOW:
            self.use_a_widget_in(analyst.analysis_view.stack)
        else:
            self.use_a_widget_in(analyst.window)

    def turn_page(self):
        if self.analyst.workspace.loaded is not None:
            self.analyst.analysis_view.tabs.picked.emit(self.least_used(list(PageId)))

    def act_in_dialog(self, dialog, roll):
        if roll < CANCEL_DIALOG_BELOW:
            dialog.reject()
        elif roll < ACCEPT_DIALOG_BELOW:
            QTest.keyClick(dialog, Key.Key_Return)
        else:
            self.use_a_widget_in(dialog)

    def act_in_popup(self, popup):
        if isinstance(popup, QMenu):
            self.use_menu(popup)
        else:
            self.use_a_widget_in(popup)
        if isValid(popup):
            popup.close()

    def use_menu_bar(self):
        actions_by_name = self.analyst.window.menus.actions
        names = [name for name, action in actions_by_name.items() if action.isEnabled() and name not in NOT_WALKED]
        name = "Undo" if self.random.random() < CHANCE_OF_UNDO else self.least_used(names)
        actions_by_name[name].trigger()

    def use_a_widget_in(self, parent):
        widgets = [widget for widget in parent.findChildren(QWidget) if is_usable(widget)]
        if widgets:
            self.use(self.least_used(widgets, control_name))

    def use(self, widget):
        if isinstance(widget, Picker):
            widget.setCurrentIndex(self.random.randrange(widget.count()))
            widget.activated.emit(widget.currentIndex())
        elif isinstance(widget, TEXT_FIELDS):
            self.type_into(widget)
        elif isinstance(widget, QPushButton) and widget.menu():
            self.use_menu(widget.menu())
        elif isinstance(widget, QAbstractButton):
            QTest.mouseClick(widget, LEFT, NO_KEYS, indicator_point(widget))
        elif isinstance(widget, QSlider | QTabBar):
            QTest.mouseClick(widget, LEFT, NO_KEYS, self.point_in(widget))
        elif isinstance(widget, TableHeader):
            self.use_table_header(widget)
        else:
            self.drag_in(widget)
            for _ in range(3):
                QTest.keyClick(widget, self.random.choice(KEYS))

    def type_into(self, entry):
        entry.setFocus()
        entry.selectAll()
        QTest.keyClicks(entry, self.random.choice(self.texts_for(entry)))
        QTest.keyClick(entry, self.random.choice([Key.Key_Return, Key.Key_Return, Key.Key_Tab, Key.Key_Escape]))

    def texts_for(self, entry):
        """Few of the usual texts would make a part of a policy."""
        if isinstance(entry, RuleField):
            return RULE_TEXTS
        line = entry.parent().parent()
        if isinstance(line, SettingLine):
            return [PART_TEXTS[line.name], self.random.choice(TEXTS)]
        return TEXTS

    def use_menu(self, menu):
        menu.aboutToShow.emit()
        actions = menu.actions()
        if actions:
            self.random.choice(actions).trigger()

    def use_table_header(self, header):
        """Moves a column, sorts by one, and then uses the menu of columns."""
        self.drag_in(header)
        QTest.mouseClick(header.viewport(), LEFT, NO_KEYS, self.point_in(header))
        menu = QMenu()
        header.add_column_actions(menu, current_column=0)
        self.use_menu(menu)

    def drag_in(self, widget):
        viewport = widget.viewport()
        modifier = self.random.choice([NO_KEYS, NO_KEYS, SHIFT, CTRL])
        QTest.mousePress(viewport, LEFT, modifier, self.point_in(widget))
        QTest.mouseMove(viewport, self.point_in(widget))
        QTest.mouseRelease(viewport, LEFT, NO_KEYS, self.point_in(widget))

    def point_in(self, widget):
        x = self.random.randrange(max(1, widget.width()))
        y = self.random.randrange(max(1, widget.height()))
        return QPoint(x, y)


class PolicyWalk(RandomWalk):
    """Keeps to the Fix page, and mostly to its policy card, where it types more than it clicks."""

    def act_in_window(self, roll):
        view = self.analyst.analysis_view
        view.tabs.picked.emit(PageId.FIX)
        card = view.page(PageId.FIX).policy
        entries = list(filter(is_usable, card.findChildren(QLineEdit)))
        if roll < UNDO_ON_THE_POLICY_BELOW:
            self.analyst.window.menus.actions["Undo"].trigger()
        elif entries and roll < TYPE_ON_THE_POLICY_BELOW:
            self.type_into(self.random.choice(entries))
        elif roll < STAY_ON_THE_POLICY_BELOW:
            self.use_a_widget_in(card)
        else:
            self.use_a_widget_in(view.stack)


class CompareWalk(RandomWalk):
    """Keeps to one project, and comes back to its Compare page from wherever a count has led."""

    def act_in_window(self, roll):
        view = self.analyst.analysis_view
        if roll < UNDO_ON_THE_POLICY_BELOW:
            self.analyst.window.menus.actions["Undo"].trigger()
        elif roll < USE_HEADER_BELOW:
            self.use_a_widget_in(view.header)
        else:
            view.tabs.picked.emit(PageId.COMPARE)
            self.use_a_widget_in(view.stack)

    def texts_for(self, entry):
        return [*TEXTS, "recall>=50%", "change.newly_missed<=0"]


class ExportWalk(RandomWalk):
    """Keeps to the export step, and opens it again whenever it has closed."""

    def act_in_window(self, roll):
        self.analyst.window.menus.actions["Export report"].trigger()


def control_name(widget):
    text = widget.text() if isinstance(widget, QAbstractButton) else ""
    return type(widget).__name__, widget.accessibleName() or text


def is_usable(widget):
    return isinstance(widget, USABLE_WIDGETS) and widget.isVisible() and widget.isEnabled()


def come_to_rest(analyst):
    if QApplication.activePopupWidget():
        QApplication.activePopupWidget().close()
    analyst.analysis_view.summary_panel.matrix.tiles["tp"].entry.cancelled.emit()
    while analyst.dialog or not analyst.workspace.idle:
        if analyst.dialog:
            analyst.dialog.reject()
        else:
            analyst.settle()


def fresh_matrix(workspace):
    """The counts that a new evaluation with the window's settings would show."""
    source = workspace.loaded.source
    if workspace.settings.corrected_labels:
        # The corrections are in the project.
        workspace.save()
        source = workspace.analysis.project.path
    result = misslens.evaluate(source, **workspace.settings.stated()).json
    if result.get("what_if"):
        counts = result["what_if"]["counts"]
    elif result["unit"] == "incidents":
        counts = result["incidents"]["counts"]
    else:
        counts = result["counts"]
    return tuple(format_amount(counts[cell]) for cell in CELLS)


@pytest.mark.parametrize("seed", [1, 2])
def test_a_random_walk_raises_nothing_and_ends_as_a_fresh_evaluation(analyst, tmp_path, request, seed):
    QApplication.clipboard().clear()
    walk = RandomWalk(analyst, seed, tmp_path)
    for _ in range(THOROUGH_ROUNDS if request.config.getoption("--thorough") else 1):
        for _ in range(STEPS_PER_ROUND):
            walk.step()
        come_to_rest(analyst)
        assert analyst.matrix == fresh_matrix(analyst.workspace)


def test_a_walk_on_the_policy_card_ends_with_the_figures_of_a_fresh_evaluation(analyst, tmp_path, request):
    walk = PolicyWalk(analyst, 3, tmp_path)
    rules = {"also_flag": "region=south and amount>300", "never_flag": "amount<100"}
    analyst.open(tmp_path / "loans.csv", **data.ROLES, **rules, cost_fp=20, cost_fn_column="amount")
    for _ in range(THOROUGH_ROUNDS if request.config.getoption("--thorough") else 1):
        for _ in range(STEPS_ON_THE_POLICY):
            walk.step()
        come_to_rest(analyst)
        card = analyst.page(PageId.FIX).policy
        analyst.settle()
        assert analyst.matrix == fresh_matrix(analyst.workspace)
        fresh = misslens.evaluate(tmp_path / "loans.csv", **analyst.workspace.settings.stated()).json
        lines = [line for line in card.rules.lines if line.rule and line.switch.isChecked()]
        shown = [[float(text.replace("−", "-").replace(",", "")) for text in line.figures.texts] for line in lines]
        assert shown == [pytest.approx(list(rule["change"].values()), abs=0.01) for rule in fresh.get("rules", [])]


def cells_in(outcome):
    return [outcome["counts"][cell] for cell in CELLS]


def test_a_walk_among_runs_and_detectors_ends_with_the_figures_of_a_fresh_evaluation(analyst, tmp_path, request):
    walk = CompareWalk(analyst, 4, tmp_path)
    project = tmp_path / "months.misslens"
    options = {"compare": ["rival", "amount"], "slice": "region", "also_flag": "amount>900", "require": "recall>=60%"}
    misslens.evaluate(tmp_path / "loans.csv", **data.ROLES, **options, cost_fn=9, project=project)
    for month, rows in (("may", 500), ("june", 700)):
        data.write_loans(tmp_path / f"{month}.csv", rows)
        add_run(project, tmp_path / f"{month}.csv")
    analyst.open(project)
    workspace = analyst.workspace
    for _ in range(THOROUGH_ROUNDS if request.config.getoption("--thorough") else 1):
        for _ in range(STEPS_ON_COMPARE):
            walk.step()
        come_to_rest(analyst)
        workspace.save()
        fresh = misslens.evaluate(project, run=workspace.analysis.project.run.name).json
        shown = workspace.evaluation
        assert list(shown.validation.by_row.counts.cells) == cells_in(fresh)
        before = shown.change and list(shown.change.before.by_row.counts.cells)
        assert before == (cells_in(fresh["change"]["before"]) if "change" in fresh else None)
        ranked = {row.name: list(row.point.by_row.counts.cells) for row in shown.ranking.rows} if shown.ranking else {}
        assert ranked == {name: cells_in(outcome) for name, outcome in fresh.get("detectors", {}).items()}


def test_a_walk_in_the_export_step_ends_with_the_pages_of_a_fresh_report(analyst, tmp_path, monkeypatch, request):
    monkeypatch.setattr(export_preview, "PAUSE_MS", 20)
    walk = ExportWalk(analyst, 5, tmp_path)
    analyst.open(tmp_path / "loans.csv", **data.ROLES, slice="region", cost_fn=9)
    for _ in range(THOROUGH_ROUNDS if request.config.getoption("--thorough") else 1):
        analyst.click("Export report")
        analyst.until(lambda: analyst.dialog.preview.is_at_rest)
        for _ in range(STEPS_ON_EXPORT):
            walk.step()
        if analyst.dialog is None:
            analyst.click("Export report")
        dialog = analyst.dialog
        analyst.until(lambda preview=dialog.preview: preview.is_at_rest)
        pages = dialog.preview.view.pages
        resolution = dialog.preview.view.sharp_resolution
        with_cases = dialog.form.with_cases.isChecked()
        come_to_rest(analyst)
        with open_analysis(tmp_path / "loans.csv", analyst.workspace.settings.stated()) as fresh:
            report = ReportData.of(fresh, fresh.completed(fresh.evaluation()), with_cases=with_cases)
            assert render_pages(report, resolution) == pages
