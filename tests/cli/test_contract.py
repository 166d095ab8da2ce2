"""What a script can rely on: exit statuses, clean output, and no files written unasked."""

import errno
import io
import os
import subprocess
import sys

import pytest

from misslens.cli import evaluating
from tests.project.scenes import write_csv

ROLES = ("--score", "score", "--label", "label")


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("evaluate", "--counts"),
        ("evaluate missing.csv", "missing.csv"),
        ("evaluate missing.misslens", "missing.misslens"),
        ("evaluate payments.csv --score nope --label label", "nope"),
        ("evaluate payments.csv --score channel --label label", "row"),
        ("evaluate payments.csv --thresh 1", "--thresh"),
        ("evaluate payments.csv --threshold", "--threshold"),
        ("evaluate payments.csv --threshold high", "high"),
        ("evaluate payments.csv --threshold 1 --choose f1", "--choose"),
        ("evaluate payments.csv --cost-fn -1", "--cost-fn"),
        ("evaluate payments.csv --unset nope", "nope"),
        ("evaluate --counts 1,2,3", "--counts"),
        ("evaluate --counts 1,2,3,4 --save-project p.txt", ".misslens"),
        ("report --counts 1,2,3,4", "--pdf"),
        ("report --counts 1,2,3,4 --csv payments.csv", "is a file"),
        ("reviews", "ACTION"),
        ("reviews import payments.csv sheet.csv", "--save-project"),
        ("--no-such-option", "--no-such-option"),
    ],
)
def test_an_input_error_is_one_line_and_writes_nothing(run, data, command, named):
    assert named in run(*command.split()).refusal
    assert list(data.parent.iterdir()) == [data]


def test_a_message_cannot_steer_the_terminal(run, tmp_path):
    data = write_csv(tmp_path / "odd.csv", ["score", "label"], [[0.1, 0], [0.2, 1], [0.3, "\x1b[2J"]])
    assert "\x1b" not in run("evaluate", data, *ROLES).refusal


def test_json_is_alone_on_standard_output_and_strict(run, tmp_path):
    data = write_csv(tmp_path / "odd.csv", ["score", "label"], [["inf", 1], ["-inf", 0], [0, 1]])
    result = run("evaluate", data, "--threshold", "-inf", "--current", "none", "--json")
    assert result.json["threshold"] == "-inf"
    assert result.json["current"]["threshold"] is None
    assert result.json["guessed"] == {"label": "label", "score": "score"}
    assert "guessed --label" in result.err


@pytest.mark.parametrize("value", ["-", "--", "---", "-x"])
def test_values_that_look_like_options(run, tmp_path, value):
    data = write_csv(tmp_path / "odd.csv", ["score", "label"], [[-1, 0], [1, 1], [2, value]])
    for spelling in (["--unknown", value], [f"--unknown={value}"]):
        result = run("evaluate", data, *ROLES, *spelling, "--threshold", "-1e-3", "--json")
        assert result.json["rows"]["unlabelled"] == 1


def test_a_file_is_read_with_the_options_alone(run, data, user_folder):
    assert run("evaluate", data, *ROLES).status == 0
    assert list(data.parent.iterdir()) == [data]
    assert not user_folder.exists()
    run("evaluate", data, *ROLES, "--threshold", "0.9", "--save-project", "payments.misslens")
    assert run("evaluate", data, *ROLES, "--json").json["threshold"] == 0.5


def test_options_override_a_project_for_one_run(run, data):
    saved = run("evaluate", data, *ROLES, "--choose", "f1", "--slice", "host", "--save-project", "p.misslens", "--json")
    before = (data.parent / "p.misslens").read_bytes()
    overridden = run("evaluate", "p.misslens", "--threshold", "0.9", "--unset", "slice", "--json").json
    assert overridden["threshold"] == 0.9
    assert "slices" not in overridden
    assert run("evaluate", "p.misslens", "--json").json["slices"] == saved.json["slices"]
    assert (data.parent / "p.misslens").read_bytes() == before


def test_a_project_shows_held_out_results_only_at_its_locked_threshold(run, project):
    assert "held_out" in run("evaluate", project, "--json").json
    assert "held_out" not in run("evaluate", project, "--threshold", "0.1", "--json").json
    assert run("report", project, "--threshold", "0.1", "--csv", "out").out.count("held_out.csv") == 0


def test_a_fault_is_logged_and_not_shown_as_a_traceback(run, monkeypatch, user_folder):
    monkeypatch.setattr(evaluating, "open_analysis", lambda *_: 1 / 0)
    result = run("evaluate", "--counts", "1,2,3,4")
    assert result.status == 1
    assert "Traceback" not in result.err
    assert "Traceback" in (user_folder / "errors.log").read_text()


@pytest.mark.parametrize(("fault", "status"), [(errno.EPIPE, 0), (errno.ENOSPC, 2), (None, 0)])
def test_output_that_cannot_be_written(run, tmp_path, monkeypatch, fault, status):
    class FailingStream(io.FileIO):
        def write(self, _):
            raise OSError(fault, os.strerror(fault))

    with FailingStream(tmp_path / "out.txt", "w") as stream, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", stream if fault else None)
        assert run("evaluate", "--counts", "1,2,3,4").status == status


def test_evaluate_report_and_the_api_never_import_qt(data, tmp_path):
    script = f"""
import sys
import misslens
from misslens.cli.main import main
arguments = [sys.argv[1], *{ROLES}]
assert main(["evaluate", *arguments, "--json"]) == 0
assert "matplotlib" not in sys.modules
assert main(["report", *arguments, "--pdf", "out.pdf", "--csv", "out"]) == 0
assert len(misslens.evaluate(sys.argv[1], score="score", label="label").tables["summary"])
assert not {{"PySide6", "pyqtgraph", "shiboken6"}} & set(sys.modules)
"""
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    environment |= {"XDG_STATE_HOME": str(tmp_path)}
    result = subprocess.run([sys.executable, "-c", script, data], cwd=tmp_path, env=environment, capture_output=True)
    assert result.returncode == 0, result.stderr.decode()
    assert (tmp_path / "out.pdf").read_bytes().startswith(b"%PDF")


def test_the_window_and_the_command_line_start_without_the_slow_libraries():
    script = """
import sys
import misslens.cli.main
import misslens.gui.shell.window
print(sorted({"pandas", "matplotlib", "reportlab", "PIL"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
