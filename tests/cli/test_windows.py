"""What the shells, paths and streams of Windows need. Most of it can be checked on any system."""

import io
import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import misslens
from misslens.analysis.shell_quoting import windows_command
from misslens.cli.terminal import prepare_streams, say
from misslens.reading.engine.database import file_literal
from tests.shell import split_command

on_windows = pytest.mark.skipif(os.name != "nt", reason="needs Windows")

PLAINLY_WRITTEN = {
    r"C:\data\march.csv": r"C:\data\march.csv",
    "amount>100": '"amount>100"',
    "R&D": '"R&D"',
    "a^b|c": '"a^b|c"',
    "1,2,3,4": '"1,2,3,4"',
    "recall>=90%": '"recall>=90%"',
}
WRITTEN_VERBATIM = {
    "amount>$100": '"amount>$100"',
    'kind="gift & card"': '"kind=""gift & card"""',
    "C:\\my data\\": r'"C:\my data\\"',
    "text~%PATH%": '"text~"%"PATH%"',
    "": '""',
}


def write_scores(path, misses=1):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("label,score\n1,0.9\n0,0.2\n" + "1,0.1\n" * misses)


@pytest.mark.parametrize(("argument", "written"), PLAINLY_WRITTEN.items())
def test_an_argument_is_quoted_for_both_shells(argument, written):
    assert windows_command([argument]) == f"misslens {written}"


@pytest.mark.parametrize(("argument", "written"), WRITTEN_VERBATIM.items())
def test_powershell_is_told_to_leave_alone_what_it_would_change(argument, written):
    assert windows_command(["evaluate", argument]) == f'misslens --% "evaluate" {written}'


def test_a_line_break_cannot_start_another_command():
    assert windows_command(["Ship it.\r\nexit"]) == 'misslens "Ship it. exit"'


@on_windows
def test_cmd_passes_each_argument_on_unchanged():
    arguments = [*PLAINLY_WRITTEN, *WRITTEN_VERBATIM]
    assert split_command(windows_command(arguments)) == ["misslens", "--%", *arguments]


def test_the_word_for_powershell_is_ignored(run):
    assert run("--%", "evaluate", "--counts", "1,2,3,4", "--json").json["counts"]["fn"] == 3


def test_a_line_that_powershell_7_has_changed_is_refused(run):
    assert "PSNativeCommandArgumentPassing" in run('"evaluate"', "a.csv", "--positive", '"$"').refusal


def test_piped_output_is_utf8_on_windows(monkeypatch):
    pipe = io.BytesIO()
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    monkeypatch.setattr("misslens.cli.terminal.sys", SimpleNamespace(platform="win32", stderr=None))
    monkeypatch.setattr("misslens.cli.terminal.sys.stdout", io.TextIOWrapper(pipe, "cp1252"), raising=False)
    prepare_streams()
    say("score ≥ 0.5")
    assert pipe.getvalue().decode().strip() == "score ≥ 0.5"


def test_a_command_runs_without_standard_streams(run, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", None)
        patch.setattr(sys, "stderr", None)
        assert run("evaluate", "--counts", "1,2,3,4").status == 0
        assert run("evaluate", "absent.csv").status == 2


def test_a_tilde_is_the_home_folder_in_every_path(run, tmp_path, monkeypatch):
    home = tmp_path / "home"
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    write_scores(home / "now.csv", misses=2)
    write_scores(home / "before.csv")
    written = run("report", "~/now.csv", "--against=~/before.csv", "--csv=~/out", "--save-project=~/p.misslens")
    assert written.status == 0, written.err
    assert (home / "out" / "summary.csv").exists()
    assert run("runs", "list", "~/p.misslens").status == 0
    assert misslens.evaluate("~/now.csv", against="~/before.csv", threshold=0.5).counts.fn == 2


def test_a_name_may_begin_with_a_tilde(run):
    write_scores(Path("~draft.csv"))
    assert run("evaluate", "~draft.csv", "--threshold=0.5", "--json").json["counts"]["fn"] == 1


def test_the_prefix_of_a_long_path_is_no_wildcard():
    path = SimpleNamespace(resolve=lambda: r"\\?\C:\run [1]\a.csv")
    assert file_literal(path) == r"'\\?\C:\run [[]1]\a.csv'"


@on_windows
def test_data_and_its_project_open_by_a_prefixed_path(run, tmp_path):
    parent = Path(rf"\\?\{tmp_path}")
    write_scores(parent / "run [1]" / "a.csv", misses=2)
    write_scores(parent / "run 1" / "a.csv", misses=5)
    project = parent / "a.misslens"
    assert run("evaluate", parent / "run [1]" / "a.csv", "--threshold=0.5", "--save-project", project).status == 0
    assert run("evaluate", project, "--json").json["counts"]["fn"] == 2
