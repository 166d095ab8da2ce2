import json
from typing import NamedTuple

import pytest

from misslens.cli.main import main
from tests.reports.conftest import data, project, user_folder

__all__ = ["data", "project", "user_folder"]


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out, parse_constant=lambda word: pytest.fail(f"{word} is not JSON"))

    @property
    def refusal(self):
        assert (self.status, self.out) == (2, ""), self.err
        assert self.err.startswith("misslens: ") and self.err.count("\n") == 1
        return self.err


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """The command, in the test's own folder."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        return Ran(main(list(map(str, words))), *capsys.readouterr())

    return run
