"""A project of format 1 becomes one of format 2 whole or not at all, and leaves a backup."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from misslens.analysis.analysis import open_analysis
from misslens.analysis.runs.next_run import add_run
from misslens.core.errors import InputError
from misslens.project import migration, places
from misslens.project.atomic import ReadOnlyError
from misslens.project.store import Project
from tests.change.scenes import saved
from tests.project.months import month, notes_by_row, start_project
from tests.project.scenes import note, notes
from tests.project.test_failures import needs_posix, read_folder, run_child
from tests.project.test_formats import SAVED_PROJECTS, assert_format_1_reviews, assert_format_1_state

ORIGINAL = SAVED_PROJECTS / "format-1.misslens"

# A fork for each point at which to die: before each SQL statement, and before each step that makes a file last.
DIE_AT_EACH_POINT = """
import itertools, shutil
from misslens.project import sqlite_file

def die_at(point):
    passed = itertools.count()
    def step(*_):
        if next(passed) == point:
            os.kill(os.getpid(), 9)
    def stepping(function):
        return lambda *arguments: (step(), function(*arguments))[1]
    connect = sqlite_file.connect
    def traced_connect(*arguments):
        database = connect(*arguments)
        database.execute("PRAGMA cache_size = 1")
        database.set_trace_callback(step)
        return database
    sqlite_file.connect = traced_connect
    os.fsync = stepping(os.fsync)
    Path.write_bytes = stepping(Path.write_bytes)
    Path.hardlink_to = stepping(Path.hardlink_to)

for point in itertools.count():
    copy = path.parent / str(point) / path.name
    copy.parent.mkdir()
    shutil.copy(path, copy)
    if os.fork() == 0:
        project = store.Project(copy)
        die_at(point)
        project.append([note("new")])
        os._exit(0)
    _, status = os.wait()
    if not os.WIFSIGNALED(status):
        break
    print(copy)
"""


@pytest.fixture
def path(tmp_path):
    return shutil.copytree(SAVED_PROJECTS, tmp_path.resolve() / "formats") / ORIGINAL.name


def format_of(path):
    with closing(sqlite3.connect(path)) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


def backups(path):
    return [backup.read_bytes() for backup in sorted(path.parent.glob("format-1.format-1-backup*.misslens"))]


def test_the_first_write_migrates_everything_after_a_backup(path):
    before = Project(path)
    Project(path).save_view()
    assert (format_of(path), backups(path)) == (2, [ORIGINAL.read_bytes()])
    after = Project(path)
    assert (after.state, after.journal.by_uid) == (before.state, before.journal.by_uid)
    with open_analysis(path, {}) as analysis:
        assert_format_1_state(analysis, path)
        assert_format_1_reviews(analysis.review_index)
        assert analysis.evaluation().locks.tried


def test_opening_it_for_the_window_is_no_write(path):
    files_before = read_folder(path.parent)
    project = places.find_project(path.with_suffix(".csv"))
    assert places.save_to_writable_project(project.data_path, project.settings, project).path == path
    assert read_folder(path.parent) == files_before


@needs_posix
@pytest.mark.usefixtures("fresh_duckdb")
def test_a_kill_at_any_point_leaves_format_1_and_the_next_write_succeeds(path):
    expected = Project(path).journal.by_uid
    copies = [path.parent / name for name in run_child(DIE_AT_EACH_POINT, path)]
    assert len(copies) > 30
    assert any(copy.read_bytes() != ORIGINAL.read_bytes() for copy in copies), "no kill left half-written pages"
    for copy in copies:
        project = Project(copy)
        assert project.journal.by_uid == expected
        assert copy.read_bytes() == ORIGINAL.read_bytes()
        project.append([note("again")])
        assert (format_of(copy), backups(copy)) == (2, [ORIGINAL.read_bytes()])


def test_two_windows_go_on_after_one_has_migrated(path):
    first = Project(path)
    second = Project(path)
    first.append([note("first")])
    second.append([note("second")])
    second.save_changes(before=second.settings, after=second.settings.changed(cost_fp=3))
    first.refresh()
    assert notes(first)[-2:] == notes(second)[-2:] == ["first", "second"]
    assert (Project(path).settings.cost_fp, len(backups(path))) == (3, 1)


def test_a_backup_replaces_no_file(path):
    path.with_name("format-1.format-1-backup.misslens").write_bytes(b"another")
    Project(path).save_view()
    assert set(backups(path)) == {b"another", ORIGINAL.read_bytes()}


def test_without_a_backup_nothing_is_migrated(path, monkeypatch):
    def refuse(*_, **__):
        raise ReadOnlyError("The folder is read-only.")

    monkeypatch.setattr(migration, "atomic_write", refuse)
    with pytest.raises(ReadOnlyError):
        Project(path).append([note("new")])
    assert path.read_bytes() == ORIGINAL.read_bytes()


def test_a_write_that_is_refused_migrates_nothing(path):
    files_before = read_folder(path.parent)
    project = Project(path)
    with pytest.raises(InputError, match="only run"):
        project.remove_run(project.run)
    assert read_folder(path.parent) == files_before


def test_in_a_read_only_folder_the_private_copy_is_of_format_2(path, monkeypatch, user_folder):
    monkeypatch.setattr(os, "access", lambda place, _: place.is_relative_to(user_folder))
    files_before = read_folder(path.parent)
    shared = Project(path)
    copy = places.save_to_writable_project(shared.data_path, shared.settings, shared)
    assert (format_of(copy.path), copy.journal.by_uid) == (2, shared.journal.by_uid)
    assert read_folder(path.parent) == files_before


def test_a_review_without_digests_gains_them_so_that_it_can_carry_to_the_next_run(tmp_path):
    path = start_project(month(9), tmp_path, threshold=0.5)
    Project(path).append([note("by id alone", case="P1003")])
    add_run(path, saved(month(9).assign(score=0.4), tmp_path / "rescored.csv"))
    add_run(path, saved(month(10), tmp_path / "oct.csv"))
    assert (notes_by_row(path, "rescored"), notes_by_row(path, "oct")) == ({3: "by id alone"}, {})
