"""Where rows were counted, the JSON says what went unsearched, and no warning advises what would be refused."""

import re

import misslens
from misslens.settings.every_row import NEED_EVERY_ROW
from misslens.settings.spec import option_name
from tests.warehouse.tables import in_duckdb, payments

ROWS = payments(3, rows=600, decimals=2)
OPTIONS = {"label": "label", "score": "score", "keep_negatives": 30}


def test_the_json_says_that_false_alarms_were_not_searched_and_advises_what_works():
    report = misslens.evaluate(in_duckdb(ROWS), **OPTIONS, min_recall=0.8, weak_slices=True).json
    assert report["weak_slices"]["only_counted"] == ["fp"]
    remedies = {warning["code"]: warning["remedy"] for warning in report["warnings"]}
    assert "--held-out-from" in remedies["tuned-on-same-data"]
    advised = re.findall("--[a-z-]+", " ".join(remedies.values()))
    assert not set(advised) & set(map(option_name, NEED_EVERY_ROW))
