"""Each failure either keeps every acknowledged review, or is refused without touching the file."""

import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from misslens.core.errors import InputError
from misslens.project.layout import FORMAT
from misslens.project.saving import save_project
from misslens.project.store import Project
from misslens.settings.settings import Settings
from tests.project.scenes import note, notes

needs_posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits and permissions")

SQLITE_PAGE_SIZE = 4096

# Every child process runs this first.
CHILD_PRELUDE = """
import os, sys
from pathlib import Path
from misslens.core.errors import InputError
from misslens.settings.settings import Settings
from misslens.project import project_file, store
from misslens.project.saving import save_as
from misslens.project.records import CaseKey, Review

path = Path(sys.argv[1])

def note(text):
    return Review(CaseKey('{"id": ["id"]}', "a"), "first-reader", note=text)

def attempt(action):
    try:
        action()
        print("saved")
    except InputError as error:
        print(error)
"""
DIE_BEFORE_COMMIT = """
real_insert_rows = project_file._insert_rows

def insert_rows_and_die(database, *rows):
    database.execute("PRAGMA cache_size = 1")
    real_insert_rows(database, *rows)
    print("inserted")
    os._exit(9)

project_file._insert_rows = insert_rows_and_die
"""


def start_child(code, project_path):
    command = [sys.executable, "-u", "-c", CHILD_PRELUDE + code, project_path]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def run_child(code, project_path):
    """Returns the lines that the code printed."""
    with start_child(code, project_path) as process:
        return process.stdout.read().splitlines()


def kill_child_after(line_count, code, project_path):
    """Returns every line that the code printed in full before it died."""
    with start_child(code, project_path) as process:
        lines = [process.stdout.readline() for _ in range(line_count)]
        process.kill()
        lines.extend(process.stdout)
    return [line.strip() for line in lines if line.endswith("\n")]


def read_folder(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def run_sql(path, sql):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(sql)


def save_default_settings(path):
    save_project(path, None, Settings())


def assert_refused_untouched(path, message_pattern):
    """Both opening the file and saving to it must fail, name the file, and leave its folder as it was."""
    files_before = read_folder(path.parent)
    for action in (Project, save_default_settings):
        with pytest.raises(InputError, match=message_pattern) as caught:
            action(path)
        assert path.name in str(caught.value)
        assert read_folder(path.parent) == files_before


def test_a_killed_process_loses_no_acknowledged_review(project):
    append_pairs_forever = """
project = store.Project(path)
for number in range(10**6):
    text = f"{os.getpid()} {number}"
    project.append([note(text), note(text)])
    print(text)
"""
    acknowledged_notes = []
    for line_count in (1, 5, 12):
        acknowledged_notes += kill_child_after(line_count, append_pairs_forever, project.path)
        saved_notes = notes(Project(project.path))
        assert set(acknowledged_notes) <= set(saved_notes)
        for text in saved_notes[1:]:
            assert saved_notes.count(text) == 2
    assert len(acknowledged_notes) >= 18


def test_death_in_the_middle_of_a_write_is_rolled_back(project):
    bytes_before = project.path.read_bytes()
    # The note is more than SQLite's cache holds, so that half-written pages reach the file.
    code = f"""
project = store.Project(path)
{DIE_BEFORE_COMMIT}
project.append([note("x" * 500_000)])
"""
    assert run_child(code, project.path) == ["inserted"]
    assert project.path.read_bytes() != bytes_before
    assert notes(Project(project.path)) == ["kept"]

    project.append([note("later")])
    assert notes(project) == ["kept", "later"]


def test_death_while_copying_leaves_no_empty_project_to_hide_the_original(project):
    code = f"""
project = store.Project(path)
store.Project.refresh = lambda self: set()
{DIE_BEFORE_COMMIT}
save_as(project, path.with_name("copy.misslens"), None, Settings())
"""
    assert run_child(code, project.path) == ["inserted"]
    assert not project.path.with_name("copy.misslens").exists()


@needs_posix
def test_a_full_disk_refuses_and_recovers(project):
    code = """
import resource
project = store.Project(path)
_, hard_limit = resource.getrlimit(resource.RLIMIT_FSIZE)

def limit_file_size(size):
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, hard_limit))

for size in (0, path.stat().st_size):
    limit_file_size(size)
    attempt(lambda: project.append([note("x" * 50_000)]))
limit_file_size(5000)
attempt(lambda: save_as(project, path.with_name("copy.misslens"), None, Settings()))
print(len(project.journal.by_uid))
limit_file_size(hard_limit)
attempt(lambda: project.append([note("later")]))
"""
    *error_messages, record_count, last_attempt = run_child(code, project.path)
    assert len(error_messages) == 3
    for message in error_messages:
        assert message.startswith("Nothing was saved")
        assert "disk is full" in message
    assert record_count == "1"
    assert last_attempt == "saved"
    assert notes(Project(project.path)) == ["kept", "later"]
    assert sorted(read_folder(project.path.parent)) == ["data.csv", "data.misslens"]


@needs_posix
@pytest.mark.parametrize("file_mode", [0o444, 0o666])
def test_a_read_only_folder_can_be_read_and_refuses_writes(file_mode):
    code = """
if os.getuid() == 0:
    os.setuid(65534)  # Permissions do not bind root.
project = store.Project(path)
print(len(project.journal.by_uid))
attempt(lambda: project.append([note("refused")]))
attempt(lambda: save_as(project, path.with_name("copy.misslens"), None, Settings()))
"""
    # pytest's own folders are closed to other users.
    with tempfile.TemporaryDirectory() as folder_name:
        folder = Path(folder_name)
        path = folder / "p.misslens"
        Project.create(path, None, Settings(), [note("kept")])
        path.chmod(file_mode)
        folder.chmod(0o555)
        files_before = read_folder(folder)
        record_count, append_message, copy_message = run_child(code, path)
        assert read_folder(folder) == files_before
    assert record_count == "1"
    assert append_message == "Nothing was saved to p.misslens: it or its folder is read-only. Save a copy elsewhere."
    assert "copy.misslens cannot be written: Permission denied" in copy_message


def overwrite_second_page(content):
    first_page = content[:SQLITE_PAGE_SIZE]
    later_pages = content[2 * SQLITE_PAGE_SIZE :]
    return first_page + b"\xff" * SQLITE_PAGE_SIZE + later_pages


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(lambda content: content[: len(content) // 2], id="half"),
        pytest.param(lambda content: content[:50], id="stub"),
        pytest.param(overwrite_second_page, id="page"),
        pytest.param(lambda content: content.replace(b"kept", b"wept"), id="review"),
        pytest.param(lambda content: content.replace(b"kept", b"\xff\xfe\xfd\xfc"), id="not-text"),
        pytest.param(lambda content: content.replace(b'"data.csv"', b'"dada.csv"'), id="state"),
    ],
)
def test_a_damaged_project_is_refused_untouched(project, damage):
    damaged_content = damage(project.path.read_bytes())
    project.path.write_bytes(damaged_content)
    assert_refused_untouched(project.path, "damaged|not a MissLens project")


@pytest.mark.parametrize("sql", ["DROP TABLE events", "DELETE FROM state", "UPDATE reviews SET key = 'b'"])
def test_a_project_edited_by_other_means_is_refused_untouched(project, sql):
    run_sql(project.path, sql)
    assert_refused_untouched(project.path, "damaged")


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(b"", id="empty"),
        pytest.param(b"id,score\n1,0.5\n", id="csv"),
        pytest.param(bytes(range(256)) * 40, id="binary"),
    ],
)
def test_a_file_that_is_no_project_is_refused_untouched(tmp_path, content):
    path = tmp_path / "p.misslens"
    path.write_bytes(content)
    assert_refused_untouched(path, "not a MissLens project")


def test_another_programs_database_is_not_even_checkpointed(tmp_path):
    die_with_an_open_log = """
import sqlite3
database = sqlite3.connect(path)
database.executescript("PRAGMA journal_mode = WAL; CREATE TABLE unrelated (value)")
os._exit(0)
"""
    path = tmp_path / "p.misslens"
    run_child(die_with_an_open_log, path)
    assert (tmp_path / "p.misslens-wal").exists()
    assert_refused_untouched(path, "not a MissLens project")


def test_a_folder_is_no_project(tmp_path):
    with pytest.raises(InputError, match="not a file"):
        Project(tmp_path)


def test_a_newer_format_is_refused_untouched_even_by_a_window_already_open(project):
    run_sql(project.path, f"PRAGMA user_version = {FORMAT + 1}")
    assert_refused_untouched(project.path, "newer MissLens.*Upgrade")

    bytes_before = project.path.read_bytes()
    with pytest.raises(InputError, match="newer MissLens"):
        project.append([note("refused")])
    assert project.path.read_bytes() == bytes_before


@pytest.mark.parametrize(
    ("stated", "message_pattern"),
    [
        ({"hologram": 1}, "newer MissLens.*hologram"),
        ({"period": "year"}, "cannot use.*year"),
    ],
)
def test_a_setting_from_a_newer_version_is_refused_untouched(project, monkeypatch, stated, message_pattern):
    with monkeypatch.context() as patch:
        patch.setattr(Settings, "stated", lambda _: dict(stated))
        with pytest.raises(InputError):
            project.save(None, Settings())
        # A newer version would accept the setting, and so would save it.
        patch.setattr(Settings, "changed", lambda self, **_: self)
        project.save(None, Settings())
    assert_refused_untouched(project.path, message_pattern)
