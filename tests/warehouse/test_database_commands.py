"""A PostgreSQL table on the command line and in Python, and the projects that refer to one."""

import re
import socket
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

import misslens
from misslens.project.layout import add_checksum
from misslens.project.store import Project
from tests.cli.conftest import run, user_folder
from tests.postgres_server import HOST, PASSWORD
from tests.shell import split_command

__all__ = ["run", "user_folder"]

ROLES = ["--label", "label", "--score", "score", "--id", "id", "--threshold", "0.5"]
IN_PASSWORD = "s3cr"


def add_scores(postgres, seed=0):
    """Returns the table's name, and its counts at the threshold of ROLES."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"id": np.arange(200) + 2**60 + 1000 * seed, "label": (random.random(200) < 0.2).astype(int)})
    frame["score"] = random.random(200)
    cells = pd.crosstab(frame.label, frame.score >= 0.5).to_numpy().ravel().tolist()
    name = postgres.add_table({"id": "int8", "label": "int2", "score": "float8"}, frame.itertuples(index=False))
    return name, dict(zip(("tn", "fp", "fn", "tp"), cells, strict=True))


@pytest.fixture
def saved(run, postgres):
    """The table and the counts of job.misslens."""
    table, counts = add_scores(postgres)
    arguments = [postgres.url, "--table", table, *ROLES, "--save-project", "job.misslens"]
    assert run("evaluate", *arguments, "--json").json["counts"] == counts
    return table, counts


@pytest.mark.usefixtures("blank_charts")
def test_no_output_holds_the_password_and_the_reports_command_works(run, postgres, saved, tmp_path, monkeypatch):
    table, counts = saved
    outputs = [
        run("evaluate", postgres.url, "--table", table, *ROLES, "--keep-negatives", "20", "--json"),
        run("evaluate", "job.misslens", "--connect", postgres.url),
        run("report", postgres.url, "--table", table, *ROLES, "--pdf", "r.pdf", "--csv", "csv", "--with-cases"),
        run("runs", "list", "job.misslens", "--connect", postgres.url),
    ]
    assert [output.status for output in outputs] == [0] * len(outputs), outputs
    assert outputs[0].json["counts"] == counts
    pdf_text = "".join(page.extract_text() for page in PdfReader("r.pdf").pages)
    assert IN_PASSWORD not in str(outputs) + pdf_text
    assert not any(IN_PASSWORD.encode() in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())

    command = re.search(r"misslens evaluate .*--threshold\s+0\.5", pdf_text, re.DOTALL)[0]
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    assert run(*split_command(command)[1:], "--json").json["counts"] == counts


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("evaluate URL", "Give --table"),
        ("evaluate URL --table absent", "no table or view"),
        ("evaluate a.csv URL", "unrecognized"),
        ("evaluate a.csv --labels URL", "takes a file"),
        ("evaluate a.csv --table t", "Give the address"),
        ("evaluate a.csv --connect URL", "Name the project"),
        ("evaluate a.misslens --connect URL?service=a", "may give only"),
        ("evaluate jdbc:URL", "PostgreSQL addresses"),
        ("runs list URL", "not a .misslens project"),
    ],
)
def test_a_slip_is_refused_without_the_password(run, postgres, arguments, words):
    postgres.add_table({"a": "int"}, [])
    refusal = run(*arguments.replace("URL", postgres.url).split()).refusal
    assert words in refusal
    assert IN_PASSWORD not in refusal


def test_a_terminal_shows_the_wait_and_then_clears_it(run, postgres, monkeypatch):
    monkeypatch.setattr("misslens.cli.waiting_line._QUIET_SECONDS", 0)
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    waiting, *_, cleared, message = run("evaluate", postgres.url).err.split("\r")
    assert waiting.startswith("Reading from the database: 0 s")
    assert cleared == " " * len(waiting)
    assert message.startswith("misslens: ")


def test_without_the_extra_the_remedy_is_named(run, postgres, monkeypatch):
    monkeypatch.setattr("misslens.reading.warehouse.databases.find_spec", lambda _name: None)
    assert "[warehouse]" in run("evaluate", postgres.url, "--table", "t").refusal


def store_address(path, before, after):
    with closing(sqlite3.connect(path)) as database, database:
        (runs,) = database.execute("SELECT value FROM state WHERE name = 'runs'").fetchone()
        database.execute("REPLACE INTO state VALUES (?, ?, ?)", add_checksum(["runs", runs.replace(before, after)]))


def test_a_project_never_connects_by_itself(run, postgres, saved, tmp_path):
    (tmp_path / "next.csv").write_text("id,label,score\n1,1,0.9\n2,0,0.1\n")
    with socket.create_server((HOST, 0)) as listener:
        address = f"postgresql://me@{HOST}:{listener.getsockname()[1]}/db"
        store_address("job.misslens", postgres.address, address)
        for command in ("evaluate job.misslens", "report job.misslens --csv out", "reviews sheet job.misslens s.csv"):
            assert f"give --connect {address}." in run(*command.split()).refusal
        assert "not at" in run("evaluate", "job.misslens", "--connect", postgres.url).refusal
        with pytest.raises(misslens.Refusal, match="never connects by itself"):
            misslens.evaluate(project="job.misslens")
        assert address in run("runs", "list", "job.misslens").out
        assert run("runs", "add", "job.misslens", "next.csv").status == 0
        warnings = run("evaluate", "job.misslens", "--json").json["warnings"]
        assert "never connects by itself" in str(warnings)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    store_address("job.misslens", address, f"{address}?passfile=a")
    assert "job.misslens" in run("evaluate", "job.misslens").refusal


def test_reviews_follow_a_table_that_moves(run, postgres, saved):
    table, _counts = saved
    assert run("reviews", "sheet", "job.misslens", "s.csv", "--connect", postgres.url).status == 0
    pd.read_csv("s.csv", dtype=str).head(3).assign(verdict="confirmed").to_csv("s.csv", index=False)
    assert run("reviews", "import", "job.misslens", "s.csv", "--connect", postgres.url).status == 0
    postgres.execute(f"ALTER TABLE {table} RENAME TO moved_{table}")
    assert "no longer has a table" in run("evaluate", "job.misslens", "--connect", postgres.url).refusal
    assert "3 reviews found" in run("reviews", "locate", "job.misslens", postgres.url, "--table", f"moved_{table}").out
    assert Project(Path("job.misslens")).run.location.name == f"moved_{table}"


@pytest.mark.usefixtures("blank_charts")
def test_a_next_run_is_set_against_the_table_before(run, postgres, saved):
    first, counts = saved
    second, _counts = add_scores(postgres, seed=1)
    assert "--from" in run("runs", "add", "job.misslens", postgres.url, "--table", first).refusal
    assert run("runs", "add", "job.misslens", postgres.url, "--table", second).status == 0
    result = misslens.evaluate(postgres.url, table=second, project="job.misslens")
    assert result.json["change"]["before"]["counts"] == counts
    assert misslens.evaluate("job.misslens", connect=postgres.url).json == result.json
    assert run("report", "job.misslens", "--connect", postgres.url, "--pdf", "r.pdf").status == 0
    assert f"--run={second}" in PdfReader("r.pdf").pages[-1].extract_text()


def test_python_makes_a_project_and_lists_the_cases_that_it_counted(run, postgres):
    table, counts = add_scores(postgres)
    options = {"label": "label", "score": "score", "threshold": 0.5, "project": "job.misslens"}
    result = misslens.evaluate(postgres.url, table=table, **options)
    postgres.execute(f"DELETE FROM {table} WHERE score > 0.9")
    assert len(result.cases) == counts["fn"] + counts["fp"]
    assert IN_PASSWORD not in repr(result) + result._repr_html_()
    today = run("evaluate", "job.misslens", "--connect", postgres.url, "--json").json["counts"]
    assert today["fn"] == counts["fn"]
    assert today["fp"] < counts["fp"]
