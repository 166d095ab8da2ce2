"""Released names must work for ever. released.txt may gain lines, and a CSV file further columns; nothing may go."""

import inspect
import re
from pathlib import Path

import pytest

import misslens
from misslens.cli.main import main
from tests.reports.scenes import BASIC, INCIDENTS

RELEASED = Path(__file__).with_name("released.txt")
COMMANDS = ["", "evaluate", "report", *(f"reviews {one}" for one in ("import", "merge", "sheet", "audit", "locate"))]
NAMED_BY_USERS = re.compile(r"(.*\.)?(slices|slices\.\*|periods|by_query|by_labels|causes|misses_by_cause|left_out)")


def keys(value, path=""):
    """Dotted paths to every value. The keys of parts that recur, such as counts, are given once."""
    if isinstance(value, list):
        return {path}.union(*(keys(item, f"{path}.*") for item in value if isinstance(item, dict)))
    if not isinstance(value, dict) or not value:
        return {path}
    parent, _, last = path.rpartition(".")
    if last in ("counts", "metrics") or (parent and last in ("cost", "incidents")):
        return {path} | keys(value, f"any-{last}")
    names = {key: "*" if NAMED_BY_USERS.fullmatch(path) else key for key in value}
    return set().union(*(keys(item, f"{path}.{names[key]}".lstrip(".")) for key, item in value.items()))


@pytest.fixture
def offered(project, data, capsys):
    names = set()
    for command in COMMANDS:
        with pytest.raises(SystemExit):
            main([*command.split(), "--help"])
        flags = set(re.findall(r"^  (--[\w-]+)", capsys.readouterr().out, re.MULTILINE))
        everywhere = {name.split()[-1] for name in names if name.startswith("flag --")}
        if command in ("evaluate", "report"):
            assert everywhere - flags == {"--version"}
        names |= {" ".join(["flag", *command.split(), flag]) for flag in flags - everywhere} | {
            f"command {command}".strip()
        }
    results = [
        misslens.evaluate(project, with_cases=True),
        misslens.evaluate(data, **INCIDENTS, current=0.9, compare="rival", held_out_share=0.3),
        misslens.evaluate(data, score="score", query="query", top=5),
    ]
    for result in results:
        names |= {f"json {key}" for key in keys(result.json)}
        for name, table in result.tables.items():
            names.add(f"csv {name} {','.join(table.columns[:7] if name == 'cases' else table.columns)}")
    public = [name for name in dir(results[0]) if not name.startswith("_")]
    names |= {f"api {name}" for name in misslens.__all__} | {f"api Result.{name}" for name in public}
    for name in ("evaluate", "show"):
        names |= {f"api {name}({one})" for one in inspect.signature(getattr(misslens, name)).parameters}
    return names


def test_the_names_on_offer_are_the_released_ones(offered):
    released = set(RELEASED.read_text().splitlines())
    assert sorted(released - offered) == [], "a released name is gone"
    assert sorted(offered - released) == [], "a new name is a promise: add it to released.txt and to the docs"


def test_the_documented_attributes_of_a_result(data):
    result = misslens.evaluate(data, **BASIC)
    assert {cell: getattr(result.counts, cell) for cell in ("tp", "fp", "fn", "tn")} == result.json["counts"]
    for name, metric in result.json["metrics"].items():
        assert {key: getattr(getattr(result.metrics, name), key) for key in metric} == metric
    assert [{"code": one.code, "text": one.text} for one in result.warnings] == result.json["warnings"]


def test_the_manual_names_every_flag_and_csv_file():
    docs = Path(__file__).parents[2] / "docs"
    manual = (docs / "command-line.md").read_text(encoding="utf-8") + (docs / "reports.md").read_text(encoding="utf-8")
    lines = [line.split() for line in RELEASED.read_text().splitlines()]
    names = [words[-1] if words[0] == "flag" else f"{words[1]}.csv" for words in lines if words[0] in ("flag", "csv")]
    assert set(names) - set(re.findall(r"--[\w-]+|\w+\.csv", manual)) == set()
