"""Spark in local mode, on loopback, with its files in one folder."""

import os
import sys

from pyspark.sql import SparkSession

ZONE = "America/New_York"
"""Not UTC, so that a query which leans on the session's zone gives another answer."""


def local_spark(folder, memory="1g"):
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    os.environ["PYSPARK_PYTHON"] = sys.executable
    options = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.memory": memory,
        "spark.local.dir": str(folder / "scratch"),
        "spark.sql.session.timeZone": ZONE,
        "spark.sql.shuffle.partitions": "4",
        "spark.sql.warehouse.dir": str(folder / "tables"),
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    return SparkSession.builder.master("local[2]").config(map=options).getOrCreate()
