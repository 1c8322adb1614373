import os
import signal
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pyarrow as pa
import pytest
from pyspark.errors import PythonException
from pyspark.sql import DataFrame

import cluster
import nearby
import nearby.spark

Pairs = list[tuple[Any, Any, float]]


@pytest.fixture(scope="module")
def machines() -> Iterator[cluster.Cluster]:
    with cluster.start() as started:
        yield started


def with_ids(random: np.random.Generator, **columns: Any) -> pa.Table:
    """Give rows ids that have gaps, and are in no order."""
    table = pa.table(columns)
    return table.add_column(0, "id", pa.array(7 * random.permutation(table.num_rows) - 1000))


def words(rows: int, seed: int = 0) -> pa.Table:
    random = np.random.default_rng(seed)
    texts: list[str | None] = ["".join(random.choice(list("abcdÉé"), random.integers(4, 10))) for _ in range(rows)]
    texts[:3] = [None, "", "NA"]
    table = with_ids(random, word=texts)
    return table.set_column(0, "id", table["id"].cast(pa.string()))


def hashes(rows: int, seed: int = 0) -> pa.Table:
    random = np.random.default_rng(seed)
    originals = np.random.default_rng(9).integers(-(2**63), 2**63, rows // 3)
    return with_ids(random, hash=random.choice(originals, rows) ^ (1 << random.integers(0, 63, rows)))


def places(rows: int, seed: int = 0) -> pa.Table:
    """Return places on a lattice, for ties, with a crowd of copies."""
    random = np.random.default_rng(seed)
    lat, lon = random.uniform(-60, 60, rows).round(1), random.uniform(-180, 180, rows).round(1)
    lat[:200] = lon[:200] = 0
    return with_ids(random, lon=lon, lat=lat)


def vectors(rows: int, seed: int = 0) -> pa.Table:
    random = np.random.default_rng(seed)
    numbers = random.normal(size=(rows, 48)).astype(np.float32)
    return with_ids(random, embedding=pa.array(list(numbers), pa.list_(pa.float32())))


def sorted_pairs(table: pa.Table) -> Pairs:
    return sorted(zip(*(table[name].to_pylist() for name in ("left_id", "right_id", "distance")), strict=True))


def on_one_machine(tables: list[pa.Table], **arguments: Any) -> Pairs:
    pairs = sorted_pairs(nearby.join(*(table.sort_by("id") for table in tables), id="id", **arguments))
    assert len(pairs) > 100
    return pairs


def on_spark(machines: cluster.Cluster, tables: list[pa.Table], **arguments: Any) -> DataFrame:
    frames = [machines.spark.createDataFrame(table).repartition(2) for table in tables]
    return nearby.spark.join(*frames, **arguments)


CASES = {
    "words": ([words(3000)], {"columns": "word", "within": 1, "ignore_case": True}),
    "nearest words": ([words(500, 1), words(3000)], {"columns": "word", "k": 3, "metric": "damerau"}),
    "tfidf": ([words(500, 1), words(3000)], {"columns": "word", "k": 2, "within": 0.6, "metric": "tfidf"}),
    "hashes": ([hashes(6000)], {"columns": "hash", "within": 2, "metric": "bits"}),
    "places": ([places(20_000, 1), places(20_000)], {"columns": ["lon", "lat"], "within": 50}),
    "nearest places": ([places(20_000)], {"columns": ["lon", "lat"], "k": 3}),
    "vectors": ([vectors(2000)], {"columns": "embedding", "within": 7}),
    "nearest vectors": ([vectors(2000)], {"columns": "embedding", "k": 2, "metric": "cosine"}),
}


@pytest.mark.parametrize("name", CASES)
def test_gives_the_answer_of_one_machine(machines: cluster.Cluster, name: str) -> None:
    tables, arguments = CASES[name]
    assert isinstance(arguments, dict)
    pairs = on_spark(machines, tables, cells=6, **arguments).toArrow()
    assert sorted_pairs(pairs) == on_one_machine(tables, **arguments)


def test_columns_and_ids_as_spark_has_them(machines: cluster.Cluster) -> None:
    query = machines.spark.sql
    left = query("select * from values (1s, struct('tea' as name)), (2s, null) as t(key, who)")
    right = query("select * from values (8, 'ten'), (7, 'sea'), (9, 'coffee') as t(`no.`, `a.b, c`)")
    names: dict[str, Any] = {"id": "key", "right_id": "no.", "columns": "who.name", "right_columns": "a.b, c"}
    pairs = nearby.spark.join(left, right, cells=1, **names)
    assert pairs.dtypes == [("left_id", "smallint"), ("right_id", "int"), ("distance", "double")]
    assert sorted_pairs(pairs.toArrow()) == [(1, 7, 1)]

    none = nearby.spark.join(left, right.limit(0), **names)
    assert (none.dtypes, none.count()) == (pairs.dtypes, 0)


def test_bad_input_is_named(machines: cluster.Cluster) -> None:
    def frame(rows: str) -> DataFrame:
        return machines.spark.sql(f"select * from values {rows} as t(id, lat, lon)").coalesce(1)

    with pytest.raises(nearby.Error, match="id 8: latitude 95 "):
        nearby.spark.join(frame("(7, 0, 0), (8, 95, 0)"))
    with pytest.raises(TypeError, match="cast them"):
        nearby.spark.join(frame("(0.5, 0, 0)"))
    with pytest.raises(PythonException, match="two rows of the left table have the id 7"):
        nearby.spark.join(frame("(7, 0, 0), (7, 50, 0)"), cells=1).collect()


def test_survives_a_killed_executor(machines: cluster.Cluster) -> None:
    tables, arguments = [places(60_000)], {"columns": ["lat", "lon"], "k": 2}
    cells = 12
    pairs = on_spark(machines, tables, cells=cells, **arguments)
    tracker = machines.spark.sparkContext.statusTracker()

    def is_midway() -> bool:
        stages = map(tracker.getStageInfo, tracker.getActiveStageIds())
        return any(stage and stage.numTasks >= cells and stage.numCompletedTasks >= 2 for stage in stages)

    with ThreadPoolExecutor(1) as thread:
        result = thread.submit(pairs.toArrow)
        while not is_midway():
            assert not result.done(), result.result()
            time.sleep(0.02)
        os.kill(machines.executors()[0], signal.SIGKILL)
        assert not result.done()
        assert sorted_pairs(result.result()) == on_one_machine(tables, **arguments)
