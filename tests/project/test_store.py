"""Saving and reopening a project: from several windows, under odd names, and after files have moved."""

import errno
import math
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote, urlsplit

import pytest

from misslens.analysis.analysis import open_analysis
from misslens.core.errors import InputError
from misslens.project import saving, sqlite_file
from misslens.project.atomic import atomic_write
from misslens.project.error_log import log_unexpected_error
from misslens.project.records import CaseKey, Event, Review
from misslens.project.saving import save_as, save_project
from misslens.project.store import Project
from misslens.settings.settings import Settings
from tests.project.scenes import (
    FIRST_REVIEWER,
    SECOND_REVIEWER,
    C,
    map_notes_to_cells,
    note,
    notes,
    open_for_review,
    write_csv,
)


def case_ids(keys):
    return {key.text for key in keys}


def id_of_case_with_note(analysis, text):
    cells = map_notes_to_cells(analysis.review_index)[text]
    return cells[0]


def test_every_field_reads_back(project, data):
    review = Review(
        key=CaseKey('{"id": ["id"]}', "it's \0 7"),
        reviewer=FIRST_REVIEWER,
        verdict="confirmed",
        causes=("причина", "a; b"),
        right_label="5",
        declined=("by rule",),
        note='a\n"b" 漏',
        label=0,
        replaces=("x",),
        positives=("1",),
        verdict_by=SECOND_REVIEWER,
        sheet="s.csv",
    )
    event = Event(kind="of-a-later-version", who=FIRST_REVIEWER, detail={"a": [1, None]})
    settings = Settings().changed(threshold=-math.inf, id=["a", "b"], labels=data.with_name("l.csv"), cost_fn=2.5)
    project.view["page"] = "review"
    project.save(data, settings, [review, event])

    reopened = Project(project.path)
    records = list(reopened.journal.by_uid.values())
    assert records[1:] == [review, event]
    assert reopened.data_path == data
    assert reopened.settings == settings
    assert reopened.view == {"page": "review"}


def test_a_name_that_is_not_text_does_not_stop_a_review(project):
    project.append([note("caf\udce9")])
    assert notes(Project(project.path)) == ["kept", "caf?"]


@pytest.mark.parametrize("name", ["100% #1 ü.misslens", "UPPER.MISSLENS"])
def test_any_file_name_serves(data, name):
    path = data.with_name(name)
    project = save_project(path, data, Settings())
    project.append([note("kept")])
    assert notes(Project(path)) == ["kept"]


@pytest.mark.parametrize("name", [r"\\server\share\p.misslens", r"\\?\C:\a #1\p.misslens", r"\\?\UNC\s\t\p.misslens"])
def test_sqlite_gets_a_windows_path_unchanged_and_no_host(monkeypatch, name):
    monkeypatch.setattr(sqlite3, "connect", lambda database, **_: database)
    uri = sqlite_file.connect(PureWindowsPath(name), "mode=rw")
    parts = urlsplit(uri)
    assert (parts.netloc, unquote(parts.path), parts.query) == ("", name, "mode=rw")


def test_a_project_never_takes_the_name_of_the_data(data):
    bytes_before = data.read_bytes()
    with pytest.raises(InputError, match=r"must end in \.misslens"):
        save_project(data, data, Settings())
    assert data.read_bytes() == bytes_before


def test_two_windows_each_keep_and_see_the_reviews_of_both(project):
    other_window = Project(project.path)
    project.append([note("one", case="b")])
    assert case_ids(other_window.append([note("two", case="c")])) == {"b", "c"}
    assert case_ids(project.refresh()) == {"c"}
    assert notes(project) == ["kept", "one", "two"]
    assert notes(other_window) == ["kept", "one", "two"]


def test_threads_writing_at_once_lose_nothing(project, monkeypatch):
    monkeypatch.setattr(sqlite_file, "BUSY_TIMEOUT_SECONDS", 60)
    windows = [project, Project(project.path)]
    texts = [str(number) for number in range(24)]

    with ThreadPoolExecutor(max_workers=4) as pool:
        writes = []
        for number, text in enumerate(texts):
            window = windows[number % len(windows)]
            writes.append(pool.submit(window.append, [note(text)]))
    for write in writes:
        assert write.exception() is None

    project.refresh()
    assert sorted(notes(project)) == sorted(["kept", *texts])
    case_key = note("").key
    assert len(project.journal.history([case_key])) == 25


@pytest.mark.parametrize("has_links", [True, False])
def test_of_two_windows_that_create_one_project_the_slower_joins_the_quicker(data, monkeypatch, has_links):
    def refuse_to_link(*_):
        raise PermissionError

    if not has_links:
        monkeypatch.setattr(Path, "hardlink_to", refuse_to_link)
    path = data.with_name("new.misslens")
    save_project(path, data, Settings()).append([note("quick")])

    # The slower window looked for the file just before the quicker one created it.
    first_answer = iter([False])
    monkeypatch.setattr(saving, "path_exists", lambda _: next(first_answer, True))
    slower_window = save_project(path, data, Settings())
    slower_window.append([note("slow")])
    assert notes(slower_window) == ["quick", "slow"]


def test_a_busy_project_refuses_and_then_works(project, monkeypatch):
    monkeypatch.setattr(sqlite_file, "BUSY_TIMEOUT_SECONDS", 0)
    with closing(sqlite3.connect(project.path)) as other_program:
        other_program.execute("BEGIN EXCLUSIVE")
        with pytest.raises(InputError, match=r"Nothing was saved.*another program"):
            project.append([note("refused")])
        with pytest.raises(InputError, match=r"cannot be read: another program"):
            Project(project.path)

    project.append([note("later")])
    assert notes(project) == ["kept", "later"]


def test_a_project_deleted_while_open_can_be_saved_as_a_copy(project, data):
    project.view["page"] = "review"
    project.path.unlink()
    with pytest.raises(InputError, match=r"Nothing was saved.*moved"):
        project.append([note("refused")])
    assert not project.path.exists()

    copy = save_as(project, data.with_name("copy.misslens"), data, Settings())
    assert notes(copy) == ["kept"]
    assert copy.view == {"page": "review"}


def test_a_project_replaced_by_an_older_copy_while_open_says_so(project):
    older_bytes = project.path.read_bytes()
    project.append([note("newer")])
    project.path.write_bytes(older_bytes)
    with pytest.raises(InputError, match="replaced by another copy"):
        project.append([note("refused")])
    assert project.path.read_bytes() == older_bytes

    restored = save_as(project, project.path, None, Settings())
    assert notes(restored) == ["kept", "newer"]


def test_a_copy_includes_what_another_window_added_and_what_was_there(project, data):
    other_window = Project(project.path)
    other_window.append([note("other window")])
    target = Project.create(data.with_name("target.misslens"), data, Settings(), [note("there")])

    copy = save_as(project, target.path, data, Settings())
    assert notes(copy) == ["there", "kept", "other window"]


@pytest.mark.parametrize("move_or_copy", [shutil.move, shutil.copytree])
def test_a_folder_moved_or_copied_whole_uses_its_own_files(tmp_path, move_or_copy):
    old_folder = tmp_path.resolve() / "old"
    new_folder = tmp_path.resolve() / "new"
    old_folder.mkdir()
    data = write_csv(old_folder / "data.csv", ["id", "score"], [["a", 0.9], ["b", 0.7], ["c", 0.1]])
    labels = write_csv(old_folder / "labels.csv", ["id", "label"], [["a", 1], ["b", 0], ["c", 1]])
    with open_for_review(data, labels=labels, id="id") as analysis:
        analysis.review_index.review([C], FIRST_REVIEWER, note="mine")

    move_or_copy(old_folder, new_folder)
    with open_analysis(new_folder / "data.misslens", {}) as analysis:
        assert analysis.loaded.files == [new_folder / "data.csv", new_folder / "labels.csv"]
        assert id_of_case_with_note(analysis, "mine") == "c"


def test_a_project_moved_alone_finds_its_data(project, data):
    other_folder = data.parent / "elsewhere"
    other_folder.mkdir()
    moved_path = project.path.rename(other_folder / "p.misslens")
    assert Project(moved_path).data_path == data


def test_data_moved_alone_can_be_located_again(data):
    with open_for_review(data) as analysis:
        analysis.review_index.review([C], FIRST_REVIEWER, note="mine")
    project_path = analysis.project.path

    moved_data = data.rename(data.with_name("moved.csv"))
    with pytest.raises(InputError, match="no longer at"), open_analysis(project_path, {}):
        pass

    project = Project(project_path)
    project.save(moved_data, project.settings)
    with open_analysis(project_path, {}) as analysis:
        assert id_of_case_with_note(analysis, "mine") == "c"


def test_a_failed_write_leaves_the_old_file_and_no_draft(data):
    bytes_before = data.read_bytes()
    with pytest.raises(InputError, match="No space"), atomic_write(data) as draft:
        draft.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert data.read_bytes() == bytes_before
    assert list(data.parent.iterdir()) == [data]


def test_an_unexpected_error_is_logged(user_folder):
    log_path = user_folder / "errors.log"
    message = log_unexpected_error(KeyError("lost"))
    assert str(log_path) in message
    assert "KeyError: 'lost'" in log_path.read_text(encoding="utf-8")
