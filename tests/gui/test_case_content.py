"""The case itself on the Review page: its text, picture, signal and ranked list."""

import numpy as np
import pandas as pd
from PIL import Image
from PySide6.QtCore import QPoint, Qt, QUrl
from PySide6.QtGui import QImage, QTextDocument
from PySide6.QtTest import QTest

from misslens.evaluation.data.case_ref import CaseRef
from misslens.gui.pages.ids import PageId
from misslens.gui.pages.review.content import picture_loader
from misslens.project.store import Project
from tests.gui import reviewer
from tests.gui.analyst import CTRL, LEFT, NO_KEYS, SHIFT, as_the_window
from tests.review.search_files import NEVER_RETRIEVED, document_text, write_search

ROLES = {"label": "label", "score": "score", "id": "id", "threshold": 0.5}
Key = Qt.Key


def open_misses(analyst, path, **options):
    analyst.open(path, **options)
    analyst.open_cases("fn")
    return analyst.analysis_view.page(PageId.REVIEW)


def write_misses(path, count, **columns):
    """The misses are listed in the file's order, and one negative follows them."""
    frame = pd.DataFrame({"id": range(count + 1), "label": [1] * count + [0], "score": np.linspace(0.4, 0, count + 1)})
    frame.assign(**columns).to_csv(path, index=False)


def marked_cursors(pane):
    """A cursor after each character that has a background."""
    cursors = []
    for position in range(1, pane.document().characterCount()):
        cursor = pane.textCursor()
        cursor.setPosition(position)
        if cursor.charFormat().background().style() != Qt.BrushStyle.NoBrush and not cursor.atBlockStart():
            cursors.append(cursor)
    return cursors


def test_a_text_stays_text_and_a_match_far_down_is_marked_and_in_view(analyst, tmp_path):
    Image.new("L", (2, 2)).save(tmp_path / "a.png")
    body = f"<b>Hello</b> <img src='{tmp_path / 'a.png'}'>\nשלום עולם\n" + "😀 more\n" * 80 + "a ReFund please"
    write_misses(tmp_path / "mail.csv", 3, body=body)
    page = open_misses(analyst, tmp_path / "mail.csv", **ROLES)
    pane = page.detail.content.text
    document = pane.document()
    assert pane.toPlainText() == body
    assert document.findBlockByNumber(1).textDirection() == Qt.LayoutDirection.RightToLeft
    assert pane.loadResource(QTextDocument.ResourceType.ImageResource, QUrl.fromLocalFile(tmp_path / "a.png")) is None
    assert page.detail.content.shown_columns == ["body"]

    reviewer.search(analyst, page, "body~refund")
    cursors = marked_cursors(pane)
    assert "".join(document.characterAt(cursor.position() - 1) for cursor in cursors) == "ReFund"
    assert pane.viewport().rect().contains(pane.cursorRect(cursors[0]))

    analyst.click(pane.viewport())
    analyst.press(Key.Key_A, CTRL)
    assert pane.textCursor().selectedText().endswith("ReFund please")
    analyst.press(Key.Key_C)
    assert reviewer.reviewed_ids(page) == ["0"]


def test_many_pictures_are_selected_and_reviewed_in_the_grid(analyst, tmp_path, monkeypatch):
    monkeypatch.setattr(picture_loader, "MOST_CACHED_BYTES", 0)
    for number in range(100):
        Image.new("L", (8, 8), number).save(tmp_path / f"{number}.png")
    paths = ["0.png", "gone.png", "https://example.invalid/2.png", *(f"{number}.png" for number in range(3, 101))]
    write_misses(tmp_path / "scans.csv", 100, scan=paths)
    page = open_misses(analyst, tmp_path / "scans.csv", **ROLES)
    grid = page.queue_card.grid
    viewport = grid.viewport()
    columns = grid.grid.columns

    def centre(place):
        return grid.grid.tile(place).center()

    assert [grid.picture_at(place).headline for place in (1, 2)] == ["not found", "not fetched"]
    assert viewport.grab().toImage().pixelColor(centre(3)).red() == 3
    assert grid.picture_at(99) is None
    analyst.click(viewport, centre(1))
    assert "There is no file at" in page.detail.content.pictures.accessibleDescription()
    analyst.click(viewport, centre(3), SHIFT)
    analyst.click(viewport, centre(2), CTRL)
    assert list(page.table.selected()) == [1, 3]

    with as_the_window():
        QTest.mousePress(viewport, LEFT, NO_KEYS, centre(1))
        QTest.mouseMove(viewport, centre(1) + QPoint(20, 20))
        QTest.mouseMove(viewport, centre(columns + 2))
        QTest.mouseRelease(viewport, LEFT, NO_KEYS, centre(columns + 2))
    analyst.press(Key.Key_C)
    in_band = [1, 2, columns + 1, columns + 2]
    assert [place for place in range(100) if grid.is_reviewed(place)] == in_band

    analyst.press(Key.Key_Home)
    analyst.press(Key.Key_Down)
    analyst.press(Key.Key_Right, SHIFT)
    assert list(page.table.selected()) == [columns, columns + 1]
    analyst.press(Key.Key_End)
    assert isinstance(grid.picture_at(99), QImage)
    assert len(grid._loader._cache) == len(grid.grid.places_in_view)
    analyst.press(Key.Key_A, CTRL)
    assert page.table.selection_size == 100


def test_an_incident_shows_its_hosts_signal_and_the_project_remembers_which(analyst, tmp_path):
    generator = np.random.default_rng(0)
    frame = pd.DataFrame({"time": pd.to_datetime(np.repeat(range(900), 2), unit="m"), "host": ["a", "b"] * 900})
    frame = frame.assign(label=0, score=generator.uniform(0, 0.2, 1800), disk=generator.random(1800))
    frame["value"] = generator.random(1800)
    frame.loc[[901, 903, 905], "label"] = 1
    frame.to_csv(tmp_path / "hosts.csv", index=False)
    options = {"time": "time", "entity": "host", "incident_runs": True, "unit": "incidents", "id": None}
    page = open_misses(analyst, tmp_path / "hosts.csv", **ROLES | options)
    content = page.detail.content
    view = content.signal.chart

    assert view.isVisible()
    assert (view.plot.chart.title, view.plot.chart.y.label) == ("b", "value" + "\u2003" * 4 + "score")
    assert view.visible_x == (300 * 60, 602 * 60)
    assert {series.name for series in view.plot.chart.series} == {"", "missed incident", "this incident"}
    analyst.pick(content.signal.picker, "disk")
    assert view.plot.chart.y.label.split() == ["disk", "score"]
    assert Project(tmp_path / "hosts.misslens").view["signal"] == "disk"

    with as_the_window():
        content.show_case(CaseRef.of_row(901), blind=True)
    assert not view.isVisible()
    analyst.wait()
    assert view.isVisible()
    assert (view.plot.chart.y.label, view.plot.chart.threshold_at) == ("disk", None)


def test_a_search_result_shows_its_ranked_list_and_gains_texts(analyst, tmp_path, picks):
    write_search(tmp_path)
    (tmp_path / "other.tsv").write_text("D1\tsome words\n")
    (tmp_path / "corpus.tsv").write_text("".join(f"{key}\t{document_text(key)}\n" for key in range(200)), "utf-8")
    page = open_misses(analyst, tmp_path / "run.txt", qrels=tmp_path / "qrels.txt", top=5)
    content = page.detail.content
    table = content.ranking.table
    loaded = analyst.workspace.loaded
    rank, _relevance, _score, document = analyst.rows(table)[table.place]
    assert (rank, document) == ("▸ 6", reviewer.cells(page, "document")[0])
    assert analyst.rows(table)[table.rows_above_cut_off - 1][0] == "5"

    picks += [tmp_path / "other.tsv", tmp_path / "corpus.tsv"]
    analyst.click("Add the texts")
    assert content.texts_line.words.text().startswith("No id in other.tsv matches")
    analyst.click("Remove")
    analyst.click("Add the texts")
    assert content.text.toPlainText() == f"document {document}\n{document_text(document)}"
    assert analyst.rows(table)[table.place][3] == document_text(document)
    assert analyst.workspace.loaded is loaded
    analyst.click(content.ranking.unfold)
    assert table.table_spec.size == 40

    page.table.setFocus()
    analyst.press(Key.Key_End)
    assert content.ranking.summary.text().startswith("Never retrieved")
    assert table.place == -1
    with as_the_window():
        content.show_case(page.queue.cases[page.table.place], blind=True)
    assert not content.ranking.isVisible()
    assert document_text(NEVER_RETRIEVED) in content.text.toPlainText()
    analyst.workspace.save()
    assert Project(tmp_path / "run.misslens").settings.texts == (str(tmp_path / "corpus.tsv"),)
    refusals = []
    analyst.workspace.change({"texts": tmp_path / "absent.tsv"}, refusals.append)
    assert "absent.tsv does not exist" in refusals[0].cause
