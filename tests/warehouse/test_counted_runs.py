"""A run against the one before, when an engine has counted most of their negatives."""

import pandas as pd
import pytest

import misslens
from misslens.analysis.connecting import named_data
from misslens.analysis.runs.next_run import add_run
from misslens.reading.engine import limits
from tests.warehouse.tables import differences, payments

OPTIONS = {"label": "label", "score": "score", "id": "id", "threshold": 0.3141, "cost_fp": 2, "also_flag": "amount>90"}
OPTIONS |= {"cost_fn_column": "amount", "slice": ["country", "amount"]}
TYPES = {"id": "int8", "label": "int2", "score": "float8", "amount": "float8", "country": "text"}


def add_month(postgres, folder, seed, first_id):
    """The same rows as a table and as a file."""
    rows = payments(seed).dropna()[list(TYPES)].astype({"label": int})
    rows["id"] += first_id
    file = folder / f"{seed}.parquet"
    rows.to_parquet(file)
    return named_data(postgres.url, postgres.add_table(TYPES, rows.itertuples(index=False))), file


def test_what_counts_can_give_is_as_for_files_and_the_rest_is_left_out(postgres, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "GROUPS", 300)
    first_table, first_file = add_month(postgres, tmp_path, seed=1, first_id=0)
    table, file = add_month(postgres, tmp_path, seed=2, first_id=10_000)
    project = tmp_path / "job.misslens"
    misslens.evaluate(first_table, project=project, keep_negatives=40, **OPTIONS)
    add_run(project, table)
    change = misslens.evaluate(project, connect=postgres.url).json["change"]
    expected = misslens.evaluate(file, against=first_file, **OPTIONS).json["change"]

    for key in ("before", "cost", "errors", "parts"):
        assert not [one for one in differences(change[key], expected[key]) if "roc" not in one and "aver" not in one]
    assert not differences(change["slices"], {"country": expected["slices"]["country"]})
    assert change["held_out_test"]
    assert (change["shared_cases"], change["newly_missed"], change["score_shift"]) == (None, None, {})

    again = misslens.evaluate(table, against=file, keep_negatives=40, **OPTIONS).json["change"]
    assert again["cost"]["total"] == pytest.approx(0)
    assert f"{pd.read_parquet(file).label.sum()} positives are in both runs." in again["verdict"]
