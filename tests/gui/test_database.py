"""Opening a PostgreSQL table in the window, and confirming the address of a project."""

import socket

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

import misslens
from misslens.cli.main import main
from misslens.core.addresses import parse_login
from misslens.gui import start
from misslens.gui.dialogs.importing.data_dialog import DataDialog
from misslens.gui.state.proposed_paths import proposed_path
from misslens.gui.state.threshold import step_threshold
from misslens.reading.engine import limits
from tests.gui.analyst import pump
from tests.postgres_server import HOST, PASSWORD
from tests.shell import split_command
from tests.warehouse.test_database_commands import IN_PASSWORD, add_scores

ENTER = Qt.Key.Key_Return
ROLES = {"label": "label", "score": "score", "id": "id", "threshold": 0.5}


def counts_in(analyst):
    return {cell: int(tile.count) for cell, tile in analyst.analysis_view.summary_panel.matrix.tiles.items()}


def give_password(analyst):
    analyst.dialog.password.insert(PASSWORD)
    analyst.press(ENTER)


def reviews_in(analyst):
    return len(analyst.workspace.analysis.review_index.reviews)


@pytest.fixture
def reviewed(analyst, postgres):
    """A table that was named on the command line, with one review. The value is its name and its counts."""
    table, counts = add_scores(postgres)
    analyst.window.opener.open_database(parse_login(postgres.url), table, ROLES)
    analyst.wait()
    assert counts_in(analyst) == counts
    analyst.open_cases("fn")
    analyst.press(Qt.Key.Key_C)
    assert reviews_in(analyst) == 1
    return table, counts


def test_from_the_start_page_to_the_matrix(analyst, postgres, own_folders):
    table, counts = add_scores(postgres)
    analyst.click("Open a database table")
    dialog = analyst.dialog
    analyst.fill(dialog.address, f"{postgres.address}?password=wrong", ENTER)
    assert "did not accept" in dialog.question.words.text()
    assert dialog.address.text() == postgres.address
    dialog.password.clear()
    give_password(analyst)
    analyst.type(table)
    analyst.press(ENTER)
    assert isinstance(analyst.dialog, DataDialog)
    analyst.click(analyst.dialog.ok)
    analyst.set_threshold("0.5")
    assert counts_in(analyst) == counts
    assert analyst.window.windowTitle() == f"{table} – MissLens"
    assert proposed_path(analyst.workspace, ".pdf").name == f"{table}.pdf"

    analyst.menu("Copy the command")
    command = split_command(QGuiApplication.clipboard().text())
    assert command[2:5] == [postgres.address, "--table", f"public.{table}"]
    analyst.close()
    assert not any(IN_PASSWORD.encode() in file.read_bytes() for file in own_folders.rglob("*") if file.is_file())


def test_a_recent_table_asks_before_it_connects(analyst, postgres, reviewed, tmp_path, picks):
    table, counts = reviewed
    picks.append(tmp_path / "shared.misslens")
    analyst.menu("Save project as")
    analyst.menu("Copy the command")
    assert split_command(QGuiApplication.clipboard().text())[3:5] == ["--connect", postgres.address]
    analyst.menu("Close")
    analyst.click(table)
    assert analyst.dialog.address.text() == postgres.address
    assert not analyst.workspace.is_open
    give_password(analyst)
    assert analyst.workspace.evaluation.outcome.counts.tp == counts["tp"]
    assert reviews_in(analyst) == 1

    postgres.execute(f"CREATE SCHEMA in_{table}; ALTER TABLE {table} SET SCHEMA in_{table}")
    analyst.open(tmp_path / "shared.misslens")
    give_password(analyst)
    assert "no table" in analyst.dialog.question.words.text()
    analyst.type(f"in_{table}")
    analyst.press(ENTER)
    assert analyst.workspace.analysis.project.reopened().run.location.schema == f"in_{table}"
    assert reviews_in(analyst) == 1


def test_a_crash_of_the_server_loses_nothing(analyst, postgres, reviewed):
    table, counts = reviewed
    analyst.change(keep_negatives=20)
    with postgres.as_owner() as owner:
        owner.execute(f"BEGIN; LOCK {table}")
        analyst.workspace.change({"where": ["score>0.1"]})
        analyst.until(lambda: postgres.execute("SELECT pid FROM pg_locks WHERE NOT granted"))
        postgres.stop()
        owner.close()
    postgres.start()
    analyst.wait()
    assert "was lost" in analyst.banner
    assert not analyst.workspace.settings.where
    assert reviews_in(analyst) == 1
    analyst.change(where=["score>0.1"])
    assert analyst.workspace.settings.where
    postgres.execute(f"INSERT INTO {table} VALUES (1, 1, 0.99)")
    analyst.menu("Reload the data")
    assert analyst.workspace.evaluation.outcome.counts.tp == counts["tp"] + 1
    assert reviews_in(analyst) == 1


def test_a_table_is_added_as_the_next_run(analyst, postgres, reviewed, monkeypatch):
    monkeypatch.setattr(limits, "GROUPS", 50)
    analyst.change(keep_negatives=5)
    second, _counts = add_scores(postgres, seed=1)
    analyst.menu("Add next run")
    analyst.click("A database table")
    analyst.type(second)
    analyst.press(ENTER)
    analyst.click("Add")
    assert analyst.workspace.loaded.name == second
    assert analyst.workspace.evaluation.change.before.outcome.counts.tp == reviewed[1]["tp"]

    def assert_false_alarms_before_are_exact():
        evaluation = analyst.workspace.evaluation
        query = f"SELECT count(*) FROM {reviewed[0]} WHERE label = 0 AND score >= %s"
        assert postgres.execute(query, [evaluation.threshold]) == [(evaluation.change.before.outcome.counts.fp,)]

    # The two runs' steps differ. Moving the threshold asks nothing, and typing one counts the earlier run again.
    for _ in range(12):
        threshold = analyst.workspace.evaluation.threshold
        step_threshold(analyst.workspace, higher=False)
        assert analyst.workspace.evaluation.threshold < threshold
        assert_false_alarms_before_are_exact()
    steps_before = analyst.workspace.analysis.earlier.loaded.dataset.counted.steps
    sweep = analyst.workspace.evaluation.sweep
    typed = next(top for top in steps_before.highest.tolist() if sweep.direction.is_exact(top, sweep.dtype))
    analyst.set_threshold(repr(typed))
    assert analyst.workspace.evaluation.threshold == typed
    assert_false_alarms_before_are_exact()


@pytest.mark.grid
@pytest.mark.parametrize("way", ["address", "saving", "project", "show"])
def test_the_command_and_show_open_the_window_on_a_table(analyst, postgres, tmp_path, monkeypatch, way):
    def run_in_this_window(source, options, **_):
        start._begin(analyst.window, source, options)
        analyst.wait()

    monkeypatch.setattr(start, "_run_until_closed", run_in_this_window)
    table, counts = add_scores(postgres)
    project = tmp_path / "job.misslens"
    saving = [postgres.url, "--table", table, "--threshold", "0.5", "--save-project", str(project)]
    if way == "address":
        main(saving[:-2])
    elif way == "saving":
        main(saving)
    elif way == "project":
        main(["evaluate", *saving])
        main([str(project), "--connect", postgres.url])
    else:
        misslens.show(postgres.url, table=table, project=project, threshold=0.5)
    assert counts_in(analyst) == counts


def test_connecting_can_be_cancelled(analyst):
    with socket.create_server((HOST, 0)) as silent:
        silent.settimeout(30)
        analyst.window.opener.open_database(parse_login(f"postgresql://me@{HOST}:{silent.getsockname()[1]}/db"))
        pump()
        with silent.accept()[0]:
            analyst.click("Cancel")
            assert analyst.dialog is None
            assert analyst.banner == ""


def test_without_the_extra_nothing_is_offered(new_analyst, monkeypatch):
    monkeypatch.setattr("misslens.reading.warehouse.databases.find_spec", lambda _name: None)
    analyst = new_analyst()
    assert "Open a database table" not in analyst.window.menus.actions
    with pytest.raises(AssertionError, match="no button"):
        analyst.click("Open a database table")
