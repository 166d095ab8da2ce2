"""A Spark DataFrame gives the figures of the same rows in a file."""

import threading
import time

import ibis
import numpy as np
import pandas as pd
import pytest
from pyspark.sql import functions
from sklearn.metrics import average_precision_score, confusion_matrix, roc_auc_score

import misslens
from misslens.core.errors import Cancelled
from misslens.core.progress import Progress
from misslens.reading.engine import limits
from tests.spark.session import ZONE
from tests.warehouse.tables import differences, in_file, payments

ROLES = {"label": "label", "score": "score"}
COMPARED = ("rows", "counts", "metrics", "cost", "slices", "periods", "rules")


def as_on_file(spark, rows, folder, **options):
    path = in_file(rows, folder)
    counted = misslens.evaluate(spark.read.parquet(str(path)), keep_negatives=50, **ROLES, **options).json
    whole = misslens.evaluate(path, **ROLES, **options).json
    return [one for key in COMPARED for one in differences(counted.get(key), whole.get(key), key)]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"choose": "cost", "cost_fn_column": "amount", "cost_fp": 5},
        {"threshold": 0.3, "cost_fp_column": "amount", "cost_fn": 100, "slice": ["country", "amount"]},
        {"threshold": 0.3, "time": "time", "period": "week", "where": "country!=IT"},
        {"threshold": 0.3, "time": "time", "period": "month", "cost_fp_column": "amount", "cost_fn": 90},
        {"threshold": 0.4, "also_flag": "country=DE and amount>40", "never_flag": "severity~LO and amount<9"},
        {"threshold": 0.3, "lower_is_positive": True, "strict": True, "weight": "repeats", "weight_kind": "frequency"},
    ],
)
def test_the_figures_are_those_of_the_file(spark, tmp_path, options):
    assert as_on_file(spark, payments(1), tmp_path, **options) == []


@pytest.mark.parametrize("kind", ["local", "instant", "date", "text"])
def test_days_do_not_depend_on_the_zone_of_the_session(spark, tmp_path, kind):
    """The rows span the hour that the session's clocks skipped."""
    rows = payments(2)
    rows.loc[:200, "time"] = pd.Timestamp("2025-03-09 02:30")
    times = rows["time"].astype("datetime64[us]")
    by_kind = {"local": times, "instant": times.dt.tz_localize("UTC"), "date": times.dt.date, "text": times.astype(str)}
    rows["time"] = by_kind[kind]
    options = {"threshold": 0.3, "time": "time", "period": "day", "never_flag": "hour(time)=2"}
    if kind == "date":
        options["never_flag"] = "weekday(time)=Sun"
    assert as_on_file(spark, rows, tmp_path, **options) == []


def test_grouped_scores_give_exact_counts_and_bounded_areas(spark, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "GROUPS", 200)
    rows = payments(3, rows=20_000).dropna()
    frame = spark.read.parquet(str(in_file(rows, tmp_path)))
    result = misslens.evaluate(frame, keep_negatives=50, threshold=0.123456, **ROLES).json

    label = rows["label"].to_numpy(int)
    tn, fp, fn, tp = confusion_matrix(label, rows["score"] >= 0.123456).ravel()
    assert result["counts"] == {"tp": tp, "fp": fp, "fn": fn, "tn": tn}
    warehouse = result["warehouse"]
    assert warehouse["rows_fetched"] < label.sum() + 50 + 400
    for name, oracle in (("roc_auc", roc_auc_score), ("average_precision", average_precision_score)):
        error = abs(result["metrics"][name]["value"] - oracle(label, rows["score"]))
        assert 0 < error <= warehouse[f"{name}_error"]


def test_cells_come_back_as_they_are(spark):
    """Through pandas, a long id beside a NULL would be rounded."""
    long_id = 2**62 + 1
    note = "it's ${env:HOME} \\ `x`"
    schema = "id long, label boolean, score float, `a note` string, more map<string, int>, place struct<city: string>"
    rows = [(long_id, True, 0.25, note, {"a": 1}, ("Köln",)), (None, True, float("nan"), "b", None, None)]
    rows += [(number, False, number / 100, note if number % 2 else "c", {}, ("Bonn",)) for number in range(100)]
    frame = spark.createDataFrame(rows, schema)
    options = {"threshold": 0.5, "keep_negatives": 10, "where": f'"a note"="{note}"', "with_cases": True}
    result = misslens.evaluate(frame, id="id", slice="place.city", **ROLES, **options)
    assert result.json["counts"] == {"tp": 0, "fp": 25, "fn": 1, "tn": 25}
    assert str(long_id) in result.cases.to_csv()


def test_the_session_is_left_as_it_was(spark, tmp_path):
    as_on_file(spark, payments(4), tmp_path)
    assert spark.conf.get("spark.sql.session.timeZone") == ZONE
    assert spark.catalog.listTables() == []
    assert not spark.sparkContext.getJobTags()


def test_an_ibis_table_on_spark_is_counted_there(spark, tmp_path):
    path = in_file(payments(5), tmp_path)
    session = spark.newSession()
    session.read.parquet(str(path)).createTempView("scores")
    table = ibis.pyspark.connect(session).table("scores")
    result = misslens.evaluate(table.filter(table.country == "DE"), keep_negatives=20, **ROLES).json
    assert result["warehouse"]["engine"] == "Spark"
    assert result["counts"] == misslens.evaluate(path, where="country=DE", **ROLES).json["counts"]


def test_a_frame_that_differs_at_each_reading_is_refused(spark):
    draw = functions.udf(lambda: float(np.random.default_rng().random()), "double").asNondeterministic()
    frame = spark.range(20_000).select((draw() < 0.3).alias("label"), draw().alias("score"))
    with pytest.raises(misslens.Refusal, match="keeps changing"):
        misslens.evaluate(frame, keep_negatives=50, **ROLES)


def test_an_error_in_spark_is_a_refusal(spark):
    frame = spark.range(10).selectExpr("id % 2 AS label", "raise_error('no score today') + 0.0 AS score")
    with pytest.raises(misslens.Refusal, match=r"Spark could not read.*no score today"):
        misslens.evaluate(frame, **ROLES)


def test_cancelling_stops_the_job(spark):
    endless = spark.range(10**13).selectExpr("CAST(hash(id) % 100 = 0 AS int) AS label", "hash(id, 1) AS score")
    tracker = spark.sparkContext.statusTracker()
    progress = Progress()

    def cancel_once_busy():
        seen = None
        while not (active := tracker.getActiveJobsIds()) or active != seen:
            seen = active
            time.sleep(2)
        progress.cancel()

    threading.Thread(target=cancel_once_busy, daemon=True).start()
    with pytest.raises(Cancelled), progress.watching():
        misslens.evaluate(endless, keep_negatives=10, **ROLES)
    time.sleep(2)
    still_running = tracker.getActiveJobsIds()
    spark.sparkContext.cancelAllJobs()
    assert still_running == []
