"""Measures the figures of docs/spark.md, with the package installed.

PYTHONPATH=tests python bench/on_spark.py DATA FIGURE...

DATA is the folder of workloads that the Go benchmarks write.
"""

import contextlib
import functools
import json
import math
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray
from pyspark.ml.feature import BucketedRandomProjectionLSH, MinHashLSH
from pyspark.ml.linalg import Vectors
from pyspark.sql import DataFrame, SparkSession

import cluster
import nearby
import nearby.spark
from figures import main, places, timed, titles, vectors
from nearby import _command

RECALL = 0.95
RUNNING = contextlib.ExitStack()


@functools.cache
def session() -> SparkSession:
    """Start the cluster for the first figure that needs it."""
    return RUNNING.enter_context(cluster.start("2g")).spark


def radius_for(rows: int) -> float:
    """Keep the pairs of a place the same at every size."""
    return 0.3 * math.sqrt(1e7 / rows)


def saved(table: pa.Table, folder: Path) -> str:
    with tempfile.NamedTemporaryFile(dir=folder, suffix=".parquet", delete=False) as file:
        pq.write_table(table, file, row_group_size=1 << 16, use_dictionary=False)
    return file.name


def shuffled(spark: SparkSession) -> int:
    """Return the bytes that the session has written to shuffles."""
    context = spark.sparkContext
    time.sleep(0.5)  # for the last task's report
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(f"{context.uiWebUrl}/api/v1/applications/{context.applicationId}/stages") as stages:
        return sum(stage["shuffleWriteBytes"] for stage in json.load(stages))


def count_pairs(frame: DataFrame, **arguments: Any) -> int:
    return nearby.spark.join(frame, **arguments).count()


def scale(data: Path, folder: Path) -> Iterator[str]:
    sizes = (100_000, 1_000_000, 10_000_000)
    jobs: list[tuple[int, dict[str, Any]]] = [(rows, {"within": radius_for(rows)}) for rows in sizes]
    jobs.append((sizes[1], {"k": 1}))
    files = {rows: saved(places(data, rows), folder) for rows in sizes}
    spark = session()
    count_pairs(spark.read.parquet(files[sizes[0]]), k=1, cells=8)  # warms Java up
    for rows, goal in jobs:
        before = shuffled(spark)
        seconds, pairs = timed(count_pairs, spark.read.parquet(files[rows]), cells=64, **goal)
        yield f"{rows} places, {goal}: {pairs} pairs, {seconds:.1f} s, {(shuffled(spark) - before) / 1e6:.1f} MB"


METER = """#!{python} -S
import os, sys
_, status, usage = os.wait4(os.posix_spawn({command!r}, sys.argv, os.environ), 0)
with open({log!r}, "a") as log:
    print(usage.ru_maxrss * 1024, file=log)
sys.exit(os.waitstatus_to_exitcode(status))
"""


def memory(data: Path, folder: Path) -> Iterator[str]:
    rows, cells = 10_000_000, 64
    table, radius = places(data, rows), radius_for(rows)
    file, meter, log = saved(table, folder), folder / "metered-nearby", folder / "peaks"
    meter.write_text(METER.format(python=sys.executable, command=str(_command.path()), log=str(log)))
    meter.chmod(0o755)
    flags = [f"--within={radius}", "--select=left_id,right_id,distance"]
    pairs = subprocess.check_output([meter, "join", file, *flags]).count(b"\n") - 1
    whole = int(log.read_text()) // 10**6
    yield f"one process: {pairs} pairs, {whole} MB"

    sample = saved(table.slice(0, 256 * cells), folder)
    for goal in (flags[0], "-k1", "-k10"):
        arguments = ["partition", "plan", sample, f"--rows={rows}", f"--cells={cells}", goal]
        plan = json.loads(subprocess.check_output([str(_command.path()), *arguments]))
        yield f"plan for {goal}: {plan['cells']} cells, {plan['copies']:.3f} copies"

    log.unlink()
    frame = session().read.parquet(file)
    pairs = count_pairs(frame, within=radius, cells=cells, cell_memory=whole // 10, executor_command=meter)
    peaks = [int(peak) // 10**6 for peak in log.read_text().split()]
    yield f"cells of {whole // 10} MB: {pairs} pairs, {len(peaks)} processes of at most {max(peaks)} MB"


def projection_settings(numbers: NDArray[Any], pairs: NDArray[Any], radius: float) -> tuple[float, int]:
    """Return the bucket length and tables that reach the recall with the fewest collisions."""
    directions = np.random.default_rng(0).normal(size=(numbers.shape[1], 200))
    projected = numbers @ (directions / np.linalg.norm(directions, axis=0))
    options = []
    for length in radius * np.geomspace(0.005, 2, 40):
        buckets = np.floor(projected / length)
        chances = (buckets[pairs[:, 0]] == buckets[pairs[:, 1]]).mean(axis=1)
        collisions = np.mean([(np.unique(table, return_counts=True)[1] ** 2).sum() for table in buckets.T])
        tables = fewest_tables(chances)
        options.append((tables * collisions, float(length), tables))
    return min(options)[1:]


def fewest_tables(chances: NDArray[Any]) -> int:
    """Return the tables that reach the recall on average, given each pair's chance to collide in one."""
    return next((tables for tables in range(1, 1000) if 1 - ((1 - chances) ** tables).mean() >= RECALL), 1000)


@dataclass
class Race:
    table: pa.Table
    goal: dict[str, Any]
    features: list[Any]  # for Spark ML, which gets them ready-made and cached
    lsh: Any
    settings: str


def vector_race(data: Path, rows: int) -> Race:
    table = vectors(data, rows)
    numbers = np.stack(table["v"].to_numpy())
    radius = float(np.median(nearby.join(table, k=1)["distance"]))
    exact = nearby.join(table, within=radius)
    length, tables = projection_settings(numbers, np.column_stack([exact["left_id"], exact["right_id"]]), radius)
    lsh = BucketedRandomProjectionLSH(inputCol="features", bucketLength=length, numHashTables=tables, seed=1)
    settings = f"vectors within {radius:.3f}, buckets of {length:.4f}"
    return Race(table, {"within": radius}, list(map(Vectors.dense, numbers)), lsh, settings)


def set_race(data: Path, rows: int) -> Race:
    table = titles(data, rows)
    goal: dict[str, Any] = {"columns": "title", "metric": "jaccard", "words": True, "within": 0.3}
    numbering: dict[str, int] = {}
    sets = [{numbering.setdefault(w, len(numbering)): 1.0 for w in t.split()} for t in table["title"].to_pylist()]
    tables = fewest_tables(1 - nearby.join(table, **goal)["distance"].to_numpy())
    lsh = MinHashLSH(inputCol="features", numHashTables=tables, seed=1)
    return Race(table, goal, [Vectors.sparse(len(numbering), words) for words in sets], lsh, "sets")


def approximate(race: Race, frame: DataFrame) -> int:
    threshold = race.goal["within"] + 1e-9  # It is exclusive there, and 1 - 7/10 rounds above 0.3.
    pairs = race.lsh.fit(frame).approxSimilarityJoin(frame, frame, threshold)
    return int(pairs.where("datasetA.id < datasetB.id").count())


def lsh(data: Path, folder: Path) -> Iterator[str]:
    """Give Spark ML more tables until it does reach the recall. A small race first warms both up."""
    spark = session()
    for make, rows in ((vector_race, 4000), (set_race, 20_000)):
        for race in (make(data, rows // 8), make(data, rows)):
            ready = spark.createDataFrame(enumerate(race.features), ["id", "features"])
            ready = ready.repartition(cluster.WORKERS).cache()
            ready.count()
            ours, exact = timed(count_pairs, spark.read.parquet(saved(race.table, folder)), **race.goal)
            theirs, found = timed(approximate, race, ready)
        while True:
            tables = race.lsh.getNumHashTables()
            yield (
                f"{rows} {race.settings}: {exact} pairs in {ours:.2f} s; "
                f"Spark ML finds {found / exact:.3f} of them with {tables} tables in {theirs:.1f} s"
            )
            if found >= RECALL * exact:
                break
            race.lsh.setNumHashTables(tables + 1)
            theirs, found = timed(approximate, race, ready)


if __name__ == "__main__":
    with RUNNING:
        main(__doc__, scale, memory, lsh)
