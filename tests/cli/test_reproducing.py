"""The command that the window copies gives the figures that it shows."""

import json
from pathlib import Path

import pytest

from misslens.analysis.analysis import open_analysis
from misslens.analysis.command import command_line
from misslens.project.store import Project
from misslens.reports.writers.json.report import as_json
from misslens.reports.writers.json.values import json_text
from misslens.settings.settings import SPECS
from tests.project.scenes import write_csv
from tests.reports.scenes import BASIC, FULL, INCIDENTS
from tests.shell import split_command

ROLES = {"score": "score", "label": "label"}
FREE_TEXT_SETTINGS = ("title", "author", "conclusion", "positive_means", "label_source", "cost_rationale")
SCENES = [
    (None, {"counts": (1.5, 1e17, 0, 3), "cost_fn": 0.1 + 0.2, "capacity": "5", "overload_factor": 3, "beta": 0.5}),
    ("payments.csv", FULL | {"seed": 7, "keep_together": "incident", "compare_threshold": "none"}),
    ("payments.csv", INCIDENTS | {"lead": "2h", "quiet_window": "1 day", "timezone": "Asia/Tokyo"}),
    ("payments.csv", ROLES | {"threshold": "-inf", "current": -1e-9, "strict": True, "lower_is_positive": True}),
    (
        "payments.csv",
        ROLES
        | {
            "threshold": "none",
            "weight": "n",
            "weight_kind": "sampling",
            "paper": "letter",
            "without_section": "labels",
            "with_section": "paper",
        },
    ),
    ("payments.csv", ROLES | {"cluster": "host"}),
    ("payments.csv", ROLES | {"choose": "cost", "where": ["amount>=20", "channel!=web"], "cross": ["channel", "host"]}),
    (
        "payments.csv",
        ROLES | {"max_alerts": 50, "from_": "2025-01-03 04:00", "until": "2025-01-30", "capacity": "2/day"},
    ),
    ("payments.csv", ROLES | {"max_alerts": "2/day"}),
    ("payments.csv", ROLES | {"min_precision": 0.8, "split": "host", "held_out_value": "h1", "unscored": "unflagged"}),
    ("payments.csv", ROLES | {"query": "query", "top": 5, "min_grade": 1, "labels_independent": "no"}),
    ("payments.csv", ROLES | {"incident_runs": True, "time": "time", "held_out_from": "2025-01-20"}),
    (
        "payments.csv",
        BASIC | dict.fromkeys(FREE_TEXT_SETTINGS, '--it\'s "two"\n$lines') | {"cost_unit": "--", "unknown": ["-", ""]},
    ),
    (
        "payments.csv",
        ROLES
        | {"cost_fp_column": "host", "cost_fp_level": ["h0=1", "h1=2.5"]}
        | {"cost_fp_rate": "3%", "cost_fp_extra": 2, "cost_fn_rate": 0.9, "cost_fn_extra": 15}
        | {"cost_fn_column": "channel", "cost_fn_level": ["atm=9", "shop=2", "web=3"]},
    ),
    (
        "payments.csv",
        {"score": "score", "time": "time", "incidents": "log.csv", "incidents_timezone": "UTC", "timezone": "UTC"},
    ),
    (
        "payments.csv",
        {"score": "score", "id": "id", "labels": "a list.csv", "labels_id": "case", "unlisted": "negative"}
        | {
            "compare_file": "payments.csv",
            "compare": "rival",
            "held_out": "payments.csv",
            "held_out_labels": "a list.csv",
        },
    ),
    (
        "-odd.txt",
        {"separator": ";", "encoding": "cp1252", "header_row": 2, "quotes": "ignore", "pad_rows": True}
        | {"decimal": "comma", "positive": "ja", "negative": "nein", "rest_negative": True, "confidence_of": "said"}
        | {"missing": ["ERROR", "?"], "renamed": ["weight=n"], "keep_negatives": 500}
        | ROLES
        | {"time": "day", "day_first": True, "repeated_hour": "first", "period": "month"},
    ),
    ("payments.csv", ROLES | {"min_specificity": 0.9, "metric": ["specificity", "recall"]}),
    ("payments.csv", ROLES | {"require": ["recall>=1%", "slices.channel.web.fn < 1,000"]}),
    ("payments.csv", ROLES | {"compare": "rival", "compare_direction": "low", "compare_confidence_of": "none"}),
    ("payments.csv", ROLES | {"compare": ["rival", "amount"], "compare_at": "cost", "compare_threshold": "amount=9"}),
    ("payments.csv", ROLES | {"compare_file": "payments.csv", "compare": "rival", "pair_by_row": True}),
    ("payments.csv", ROLES | {"incident_runs": True, "one_series": True, "plain_score": True}),
    (
        "payments.csv",
        {"score": "score", "id": "id", "labels": "a list.csv", "labels_id": "case", "unlisted": "negative"}
        | {"against": "payments.csv", "against_labels": "a list.csv"},
    ),
    ("payments.csv", {"label": "label", "predicted": "other"}),
    (
        "payments.csv",
        INCIDENTS
        | {"also_flag": ["amount>90", "channel=atm"], "never_flag": "amount<5", "rule_off": "channel=atm"}
        | {"suggest_rules": True}
        | {"auto_threshold": 0.9, "cost_review": 3, "review_capacity": "4/day", "hold": "1h", "cooldown": "4h"}
        | {"warm_up": "6h", "try_alert_rules": True, "entity": "host"}
        | {"current": 0.4, "current_with": ["score=rival", "also-flag=amount>80"]},
    ),
    ("late.csv", ROLES | {"time": "time", "mature_after": "1d", "label_time": "known"}),
    ("run.txt", {"qrels": "qrels.txt", "top": 1, "texts": ["log.csv", "a list.csv"]}),
]


@pytest.fixture
def files(data):
    folder = data.parent
    write_csv(folder / "log.csv", ["start", "end"], [["2025-01-02 00:00", "2025-01-02 05:00"]])
    write_csv(folder / "a list.csv", ["case", "note"], [["p1", "x"], ["p22", "y"]])
    lines = "Export\nscore;label;said;day\n0,9;ja;ja;03/04/2025\n0,8;nein;nein;04/05/2025\n0,6;ja;nein\n"
    (folder / "-odd.txt").write_text(lines)
    (folder / "late.csv").write_text("score,label,time,known\n0.9,1,2025-01-01,2025-01-03\n0.2,0,2025-01-03,\n")
    (folder / "run.txt").write_text("1 Q0 d1 1 2.5 run\n1 Q0 d2 2 1.5 run\n")
    (folder / "qrels.txt").write_text("1 0 d2 1\n1 0 d3 1\n")


def test_the_scenes_try_nearly_every_option():
    untried = set(SPECS)
    for _, options in SCENES:
        untried -= options.keys()
    assert untried == {"sheet", "month_first", "time_unit", "corrected_labels"}


@pytest.mark.grid
@pytest.mark.parametrize(("file_name", "options"), SCENES)
def test_the_command_gives_the_same_json(run, files, file_name, options):
    source = Path(file_name) if file_name else None
    with open_analysis(source, options) as analysis:
        evaluation = analysis.completed(analysis.evaluation())
        shown = json.loads(json_text(as_json(analysis, evaluation)))
    settings = analysis.settings
    arguments = split_command(command_line(source, settings))[1:]
    shown.pop("guessed", None)
    assert run(*arguments, "--json").json == shown
    assert run(*arguments, "--save-project", "again.misslens").status == 0
    assert Project(Path("again.misslens")).settings == settings
