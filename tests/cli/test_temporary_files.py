"""A process that is killed leaves no copy of the data and no draft, at once or after the next start."""

import gzip
import os
import signal
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")

REPORT_THAT_HANGS = """
import sys, time
from misslens.cli.main import main
from misslens.project import atomic

def hang(path):
    print("drafted", flush=True)
    time.sleep(60)

atomic._sync_file = hang
main(sys.argv[1:])
"""


class Folders:
    """A temporary folder, a folder for the report, and the processes that use them."""

    def __init__(self, root):
        self.temporary = root / "temporary"
        self.report = root / "report"
        self.temporary.mkdir()
        self.data = root / "scores.csv.gz"
        self.data.write_bytes(gzip.compress(b"label,score\n1,0.9\n0,0.1\n"))
        self.environment = os.environ | {"TMPDIR": str(self.temporary)}

    def start_report(self):
        command = [sys.executable, "-c", REPORT_THAT_HANGS, "report", self.data, "--csv", self.report]
        process = subprocess.Popen(command, env=self.environment, stdout=subprocess.PIPE)
        assert process.stdout.readline() == b"drafted\n"
        return process

    def start_again(self):
        subprocess.run([sys.executable, "-m", "misslens", "--version"], env=self.environment, check=True)

    @property
    def leftovers(self):
        return [*self.temporary.iterdir(), *self.report.glob(".*.part")]


@pytest.fixture
def folders(tmp_path):
    return Folders(tmp_path)


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_termination_signal_clears_everything(folders, name):
    with folders.start_report() as process:
        assert list(folders.report.glob(".*.part"))
        process.send_signal(getattr(signal, name))
    assert process.returncode == -getattr(signal, name)
    assert folders.leftovers == []


def test_the_next_start_clears_up_after_a_killed_process_but_not_a_running_one(folders):
    with folders.start_report() as process:
        while_running = folders.leftovers
        folders.start_again()
        assert folders.leftovers == while_running
        process.kill()
    assert any(path.is_dir() for path in folders.leftovers)
    folders.start_again()
    assert folders.leftovers == []


def test_a_note_that_names_no_draft_deletes_nothing(folders):
    with folders.start_report() as process:
        process.kill()
    for note in folders.temporary.glob("*.draft"):
        note.write_text(str(folders.data))
    folders.start_again()
    assert folders.data.exists()
