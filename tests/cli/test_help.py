"""The help of each command, and the answer to a slip."""

import re
import shlex

import pytest

from misslens.cli import commands
from misslens.cli.main import main
from misslens.settings.settings import SPECS

PARSERS = {
    "evaluate": commands.evaluate_parser,
    "report": commands.report_parser,
    "reviews": commands.reviews_parser,
    "runs": commands.runs_parser,
}
REVIEW_ACTIONS = [f"reviews {action}" for action in ("sheet", "audit", "import", "merge", "cause", "labels", "locate")]
RUN_ACTIONS = [f"runs {action}" for action in ("add", "list", "rename", "remove")]
COMMANDS = ["", *PARSERS, *REVIEW_ACTIONS, *RUN_ACTIONS]


@pytest.fixture
def help_of(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")

    def read_help(command):
        with pytest.raises(SystemExit) as leaving:
            main([*command.split(), "--help"])
        assert leaving.value.code == 0
        return capsys.readouterr().out

    return read_help


@pytest.mark.parametrize("command", [*COMMANDS, "cache"])
def test_help_fits_a_terminal(help_of, command):
    lines = help_of(command).splitlines()
    assert max(len(line) for line in lines) <= 80
    assert lines[1] == "", "the usage is one line"
    if command not in ("evaluate", "report", "runs add"):
        assert len(lines) < 24


@pytest.mark.parametrize("command", COMMANDS)
def test_the_examples_are_accepted(help_of, command):
    examples = re.findall(r"^  misslens (.*)", help_of(command), re.MULTILINE)
    assert examples
    for example in examples:
        assert example.startswith(command)
        first, *rest = shlex.split(example)
        if first in PARSERS:
            PARSERS[first]().parse_args(rest)
        else:
            commands.window_parser().parse_args([first, *rest])


@pytest.mark.parametrize("command", ["evaluate", "report", "runs add"])
def test_each_setting_is_listed_once(help_of, command):
    listed = re.findall(r"^  (--[\w-]+)", help_of(command), re.MULTILINE)
    assert len(listed) == len(set(listed))
    assert {spec.option for spec in SPECS.values()} <= set(listed)


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        ("evaluate a.csv --treshold 0.5", "Did you mean --threshold?"),
        ("evaluate --cost_fn=3 a.csv", "Did you mean --cost-fn?"),
        ("a.csv --lower", "Did you mean --lower-is-positive?"),
        ("reviews sheet a.misslens a.csv --que fp", "Did you mean --queue?"),
        ("evaluate a.csv --zzz", "See misslens evaluate --help."),
        ("evaluate a.csv --pdf a.pdf", "“misslens report”"),
        ("a.csv --json", "“misslens evaluate”"),
        ("evalute a.csv", "Did you mean misslens evaluate?"),
        ("help", "See misslens --help."),
    ],
)
def test_a_slip_gets_the_nearest_name(run, arguments, remedy):
    assert remedy in run(*arguments.split()).refusal


def test_the_value_of_an_unknown_option_is_not_repeated(run):
    assert "hunter2" not in run("evaluate", "a.csv", "--password=hunter2").refusal
