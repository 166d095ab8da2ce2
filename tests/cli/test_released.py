"""Released names must work for ever. released.txt may gain lines, and a CSV file further columns; nothing may go."""

import inspect
import io
import re
import shutil
from contextlib import redirect_stdout
from pathlib import Path

import pytest

import misslens
from misslens.analysis.analysis import open_analysis
from misslens.analysis.runs.next_run import add_run
from misslens.cli.commands import window_parser
from misslens.cli.main import main
from misslens.evaluation.metrics.catalog import metric_specs
from misslens.settings.settings import SPECS
from tests.analysis.test_classes import classified
from tests.policies.rule_scenes import blind_spot, degraded_series
from tests.policies.test_suggested_rules import SERIES
from tests.reading.late_labels import payments
from tests.reports.scenes import BASIC, INCIDENTS
from tests.warehouse import tables

RELEASED = set(Path(__file__).with_name("released.txt").read_text().splitlines())
DOCS = Path(__file__).parents[2] / "docs"

COMMANDS_WITH_SETTINGS = ["evaluate", "report"]
REVIEW_COMMANDS = [f"reviews {action}" for action in ("import", "merge", "sheet", "audit", "cause", "labels", "locate")]
RUN_COMMANDS = [f"runs {action}" for action in ("add", "list", "rename", "remove")]
KEYS_NAMED_BY_USERS = re.compile(
    r"(.*\.)?(detectors|slices|slices\.\*|periods|by_query|by_labels|causes|misses_by_cause|false_alarms_by_cause|left_out)"
    r"|retrieval\.runs|classes\.(by_class|matrix|matrix\.\*)"
)
CASE_COLUMNS_BEFORE_THE_SOURCE = 7
WHOLE_POLICY = {
    "also_flag": "channel=atm",
    "never_flag": "amount<5",
    "hold": "1h",
    "auto_threshold": 0.9,
    "review_capacity": "5/day",
    "cooldown": "4h",
}
REVIEW_BANDS = {
    "cost_review": 2,
    "review_capacity": "1/day",
    "current": 0.9,
    "current_with": "review_capacity=2/day",
}
WHOLE_CURRENT_POLICY = [f"{name}={value}" for name, value in WHOLE_POLICY.items()]


def read_flags(command):
    help_text = io.StringIO()
    with redirect_stdout(help_text), pytest.raises(SystemExit):
        main([*command.split(), "--help"])
    return set(re.findall(r"^  (--[\w-]+)", help_text.getvalue(), re.MULTILINE))


def command_line_names():
    """A flag of the bare command is given once, and not again for each command that has it."""
    common_flags = set(window_parser().options) - {"--help"}
    names = {"command"} | {f"flag {flag}" for flag in common_flags}
    for command in [*COMMANDS_WITH_SETTINGS, *REVIEW_COMMANDS, *RUN_COMMANDS, "cache"]:
        flags = read_flags(command)
        if command in COMMANDS_WITH_SETTINGS:
            assert common_flags - flags == {"--version"}
        names.add(f"command {command}")
        names |= {f"flag {command} {flag}" for flag in flags - common_flags}
    return names


def json_paths(value, path=""):
    """Dotted paths to every value. The keys of parts that recur, such as counts, are given once."""
    if isinstance(value, list):
        paths = {path}
        for item in value:
            if isinstance(item, dict):
                paths |= json_paths(item, f"{path}.*")
        return paths
    if not isinstance(value, dict) or not value:
        return {path}

    parent, _, last_key = path.rpartition(".")
    recurs = last_key in ("counts", "metrics") or (parent and last_key in ("cost", "incidents"))
    if recurs:
        return {path} | json_paths(value, f"any-{last_key}")
    paths = set()
    for key, item in value.items():
        step = "*" if KEYS_NAMED_BY_USERS.fullmatch(path) else key
        paths |= json_paths(item, f"{path}.{step}".lstrip("."))
    return paths


def output_names(result):
    names = {f"json {path}" for path in json_paths(result.json)}
    for table_name, table in result.tables.items():
        columns = list(table.columns)
        if table_name == "cases":
            columns = columns[:CASE_COLUMNS_BEFORE_THE_SOURCE]
        if table_name == "class_matrix":
            columns = columns[:1]
        names.add(f"csv {table_name} {','.join(columns)}")
    return names


def api_names(result):
    names = {f"api {name}" for name in misslens.__all__}
    names |= {f"api Result.{name}" for name in dir(result) if not name.startswith("_")}
    for function in ("evaluate", "show"):
        parameters = inspect.signature(getattr(misslens, function)).parameters
        names |= {f"api {function}({parameter})" for parameter in parameters if parameter not in SPECS}
    return names


@pytest.fixture
def offered(project, data):
    """Every name that the program offers now, written as in released.txt."""
    results = [
        misslens.evaluate(project, with_cases=True),
        misslens.evaluate(data, **INCIDENTS, current=0.9, compare="rival", held_out_share=0.3),
        misslens.evaluate(data, **BASIC, current=0.01, require="recall>=1"),
        misslens.evaluate(data, score="score", query="query", top=5, compare="rival"),
        misslens.evaluate(project, corrected_labels=True),
        misslens.evaluate(project, compare=["rival", "amount"], compare_at="cost", slice="channel"),
        misslens.evaluate(project, against=data, slice="channel", also_flag="amount>90"),
        misslens.evaluate(data, **INCIDENTS | {"threshold": None}, current=0.9, choose="f1"),
        misslens.evaluate(classified(), with_section="paper"),
        misslens.evaluate(tables.in_duckdb(tables.payments(0, 200)), label="label", score="score", keep_negatives=20),
        misslens.evaluate(data, score="score", min_precision=0.5),
        misslens.evaluate(payments(200), score="score", label="fraud", label_time="chargeback_date"),
        misslens.evaluate(data, **BASIC, entity="host", **WHOLE_POLICY, current=0.9, current_with=WHOLE_CURRENT_POLICY),
        misslens.evaluate(data, **INCIDENTS, also_flag="channel=atm", hold="1h", cooldown="1d"),
        misslens.evaluate(data, **BASIC, **REVIEW_BANDS, held_out_share=0.3, slice="channel", period="week"),
        misslens.evaluate(blind_spot(0), threshold=0.5, cost_fn=10, suggest_rules=True),
        misslens.evaluate(degraded_series(), **SERIES, unit="incidents", threshold=0.6, cost_fn=50, suggest_rules=True),
    ]
    with open_analysis(project, {}) as analysis:
        own_project = analysis.save_copy(data.with_name("own.misslens")).path
    add_run(own_project, shutil.copy(data, data.with_name("next.csv")))
    results.append(misslens.evaluate(own_project))
    results.append(misslens.evaluate(data, score="score", query="query", top=5, against=data))
    names = command_line_names() | api_names(results[0])
    for result in results:
        names |= output_names(result)
    return names


def added_columns(released_line, offered_line):
    """The columns that a CSV file has gained at its end, or None unless the one line extends the other."""
    if not released_line.startswith("csv ") or not offered_line.startswith(f"{released_line},"):
        return None
    return offered_line.removeprefix(f"{released_line},").split(",")


def is_still_offered(released_line, offered):
    return released_line in offered or any(added_columns(released_line, line) for line in offered)


def follows_from_the_catalog(offered_line):
    """Whether all that is new in the line is metrics, so that adding a metric needs no edit to released.txt."""
    # These name metrics, and stay the last.
    metric_columns = {"rough", "clearly_worse"}
    for name in metric_specs():
        if re.fullmatch(rf"json any-metrics\.{name}\.(value|low|high|reason|caveat)", offered_line):
            return True
        if offered_line == f"json change.difference.{name}":
            return True
        metric_columns |= {name, f"{name}_low", f"{name}_high"}
    for released_line in RELEASED:
        columns = added_columns(released_line, offered_line)
        if columns and metric_columns.issuperset(columns):
            return True
    return False


def test_the_names_on_offer_are_the_released_ones(offered):
    gone = [line for line in RELEASED if not is_still_offered(line, offered)]
    assert sorted(gone) == [], "a released name is gone, or a column moved: add a metric at the end of the catalog"
    unlisted = [line for line in offered - RELEASED if not follows_from_the_catalog(line)]
    assert sorted(unlisted) == [], "a new name is a promise: add it to released.txt and to the docs"


def test_columns_may_be_added_only_at_the_end():
    assert is_still_offered("csv warnings code,text", {"csv warnings code,text,level"})
    assert not is_still_offered("csv warnings code,text", {"csv warnings code,level,text"})
    assert not is_still_offered("csv warnings code,text", {"csv warnings code,texts"})


def test_only_metrics_may_go_unlisted():
    assert follows_from_the_catalog("csv warnings code,text,mcc,mcc_low")
    assert not follows_from_the_catalog("csv warnings code,text,mcc,level")
    assert follows_from_the_catalog("json any-metrics.mcc.low")
    assert not follows_from_the_catalog("json any-metrics.mcc.level")


def test_the_documented_attributes_of_a_result(data):
    result = misslens.evaluate(data, **BASIC)
    counts = {cell: getattr(result.counts, cell) for cell in ("tp", "fp", "fn", "tn")}
    assert counts == result.json["counts"]
    for name, metric_json in result.json["metrics"].items():
        metric = getattr(result.metrics, name)
        attributes = {key: getattr(metric, key) for key in metric_json}
        if "delong" in attributes:
            attributes["delong"] = {"low": metric.delong.low, "high": metric.delong.high}
        assert attributes == metric_json
    keys = ("code", "text", "headline", "remedy")
    warnings = [{key: getattr(warning, key) for key in keys} for warning in result.warnings]
    assert warnings == result.json["warnings"]


def test_the_manual_names_every_flag_and_csv_file():
    names = set()
    for line in RELEASED:
        kind, *fields = line.split()
        if kind == "flag":
            names.add(fields[-1])
        elif kind == "csv":
            names.add(f"{fields[0]}.csv")
    pages = [(DOCS / page).read_text(encoding="utf-8") for page in ("command-line.md", "reports.md")]
    documented = set(re.findall(r"--[\w-]+|\w+\.csv", "\n".join(pages)))
    assert names - documented == set()
