"""Hands a scenario to MissLens: as arrays, which is quick, or as files."""

import csv
import math
from dataclasses import replace
from datetime import UTC, datetime

import duckdb
import numpy as np
import pandas as pd

from misslens.evaluation.data.dataset import DetectorScores, Times
from misslens.evaluation.data.detector import main_detector
from misslens.evaluation.policies.effective import PolicyInputs
from misslens.evaluation.prepared_data import Policies, apply_policies, prepare_data
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.splits.under_policy import PolicyFiles
from misslens.evaluation.threshold_analysis import analyse_thresholds
from misslens.settings.current_policy import current_settings
from misslens.settings.policy_parts import PolicyParts
from misslens.settings.settings import Settings
from tests.evaluation import building
from tests.policies.scenarios import ALSO_RULES, HELD_OUT_FROM, NEVER_RULES, is_in_test_column

_HELD_OUT_OPTIONS = {
    None: {},
    "file": {"held_out": "held-out.parquet"},
    "date": {"held_out_from": "1970-01-03T12:00:00Z"},
    "share": {"held_out_share": 0.4, "keep_together": "amount"},
    "column": {"split": "split", "held_out_value": "test"},
}
_INCIDENT_OPTIONS = {
    None: {},
    "id": {"incident": "incident"},
    "runs": {"incident_runs": True},
    "log": {"incidents": "log.csv", "label": None},
}


def options_of(scenario):
    """All but the threshold and the filter."""
    options = {
        "label": "label",
        "time": "time",
        "entity": "host" if scenario.rows[0].host else None,
        "one_series": not scenario.rows[0].host or None,
        "weight": "weight" if scenario.is_weighted else None,
        "unscored": "unflagged" if scenario.counts_unscored else None,
        "cost_fn": None if scenario.has_own_miss_costs else scenario.flat_miss_cost,
        "cost_fn_column": "amount" if scenario.has_own_miss_costs else None,
        "cost_fp": None if scenario.has_own_false_alarm_costs else scenario.flat_false_alarm_cost,
        "cost_fp_column": "fee" if scenario.has_own_false_alarm_costs else None,
        "cost_review": scenario.review_price,
        "unit": scenario.unit,
        "deadline": None if scenario.deadline is None else f"{scenario.deadline}s",
        "lead": _duration(scenario.lead),
        "quiet_window": _duration(scenario.window),
        "current": 0.5,
        "current_with": _current_with(scenario.current),
    }
    options |= policy_options(scenario.policy)
    options |= _HELD_OUT_OPTIONS[scenario.held_out] | _INCIDENT_OPTIONS[scenario.incident_source]
    return {name: value for name, value in options.items() if value is not None}


def policy_options(policy):
    return {
        "score": policy.column,
        "lower_is_positive": policy.lower,
        "strict": policy.strict,
        "also_flag": [rule.text for rule in policy.also],
        "never_flag": [rule.text for rule in policy.never],
        "auto_threshold": policy.auto,
        "review_capacity": None if policy.capacity is None else f"{policy.capacity}/day",
        "hold": _duration(policy.hold),
        "cooldown": _duration(policy.cooldown),
    }


def _duration(seconds):
    return f"{seconds}s" if seconds else None


def _current_with(policy):
    entries = []
    for option, value in policy_options(policy).items():
        if value is True:
            entries.append(option)
        elif isinstance(value, list):
            entries += [f"{option}={text}" for text in value]
        elif value is not None and value is not False:
            entries.append(f"{option}={value}")
    return entries


def evaluate_arrays(scenario, **more_options):
    settings = Settings().changed(**options_of(scenario) | more_options)
    settings.check()
    files = [rows for rows in (scenario.rows, scenario.held_out_file) if rows]
    datasets = [building.read_with(_dataset(scenario, rows), settings) for rows in files]
    bare = prepare_data(datasets[0], datasets[1] if scenario.held_out_file else None, settings)
    policies = Policies(
        proposed=PolicyFiles(*(_inputs(rows, scenario.policy, settings) for rows in files)),
        current=PolicyFiles(*(_inputs(rows, scenario.current, current_settings(settings)) for rows in files)),
    )
    return analysed(scenario, apply_policies(bare, policies, settings), settings)


def analysed(scenario, prepared, settings):
    def grouping_of(name):
        return building.grouping(name, [getattr(row, name) for row in scenario.rows])

    return ScoredEvaluation(settings, analyse_thresholds(prepared, settings, grouping_of))


def _dataset(scenario, rows):
    def column(name, is_wanted=True):
        return [getattr(row, name) for row in rows] if is_wanted else None

    log = None
    if scenario.log:
        log = building.log([span[:2] for span in scenario.log], [span.host for span in scenario.log])
    dataset = building.dataset(
        column("label"),
        column("score"),
        scenario.policy.dtype,
        compared=column("other"),
        weight=column("weight", scenario.is_weighted),
        cost_fn=column("amount", scenario.has_own_miss_costs),
        cost_fp=column("fee", scenario.has_own_false_alarm_costs),
        matching=column("kept"),
        entity=column("host", rows[0].host),
        incident=column("incident", scenario.incident_source == "id"),
        together=column("amount", scenario.held_out == "share"),
        log=log,
        held_out=list(map(is_in_test_column, rows)) if scenario.held_out == "column" else None,
        held_out_from=HELD_OUT_FROM * building.SECOND if scenario.held_out == "date" else None,
    )
    times = Times(building.times(column("second")).instant, building.times(column("wall")).instant, None)
    return replace(dataset, times=times)


def _inputs(rows, policy, settings):
    scores = DetectorScores(main_detector(settings), np.array([policy.score(row) for row in rows], policy.dtype))
    rows_meeting = {rule.text: np.array([rule.holds(row) for row in rows]) for rule in (*ALSO_RULES, *NEVER_RULES)}
    return PolicyInputs(scores, PolicyParts.from_settings(settings), rows_meeting)


def write_files(scenario, folder):
    """Returns the main file, and the options that go with it."""
    options = options_of(scenario) | {"where": "kept=yes", "timezone": "Asia/Tokyo" if scenario.utc_offset else "UTC"}
    if scenario.held_out_file:
        options["held_out"] = _write_rows(scenario, scenario.held_out_file, folder / options["held_out"])
    if scenario.log:
        options["incidents"] = folder / options["incidents"]
        with options["incidents"].open("w", newline="") as file:
            lines = [(_time_text(span.start), _time_text(span.end), span.host) for span in scenario.log]
            csv.writer(file).writerows([("start", "end", "host"), *lines])
    return _write_rows(scenario, scenario.rows, folder / "main.parquet"), options


def _time_text(second):
    return datetime.fromtimestamp(second, UTC).isoformat()


def _write_rows(scenario, rows, path):
    table = pd.DataFrame([vars(row) for row in rows]).drop(columns=["second", "wall"])
    table["time"] = [_time_text(row.second) for row in rows]
    table["label"] = [math.nan if row.label < 0 else row.label for row in rows]
    table["score"] = table["score"].astype(scenario.policy.dtype)
    table["weight"] = table["weight"].astype(float)
    table["kept"] = ["yes" if row.kept else "no" for row in rows]
    table["split"] = ["test" if is_in_test_column(row) else "validation" for row in rows]
    with duckdb.connect() as database:
        database.from_df(table).write_parquet(str(path))
    return path
