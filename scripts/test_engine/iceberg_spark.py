"""Spark as another writer to a REST catalog. Each request is one statement: iceberg_spark.py JARS"""

import functools
import os
import sys
import tempfile
from pathlib import Path

from pyspark.sql import SparkSession

from .iceberg_requests import answer_each


@functools.cache
def session(uri: str) -> SparkSession:
    settings = {
        "spark.master": "local[2]",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.extraClassPath": str(Path(sys.argv[1]) / "*"),
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": "1",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.extensions": "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
        "spark.sql.catalog.lake": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.lake.type": "rest",
        "spark.sql.catalog.lake.uri": uri,
        "spark.sql.catalog.lake.cache-enabled": "false",
        "spark.sql.catalog.lake.rest-metrics-reporting-enabled": "false",
    }
    return SparkSession.builder.config(map=settings).getOrCreate()


def run(request: dict) -> list[list[str | None]]:
    spark = session(request["uri"])
    spark.sql("USE lake." + request["namespace"])
    return [[None if cell is None else str(cell) for cell in row] for row in spark.sql(request["code"]).collect()]


if __name__ == "__main__":
    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    with tempfile.TemporaryDirectory(prefix="lookback-test-engine-") as folder:
        os.chdir(folder)
        answer_each(run)
