"""Exact similarity joins of Spark DataFrames.

The command plans the join from a sample, packs rows into blocks for their cells, and joins
each cell. Spark moves the blocks, schedules the cells, and runs again what has failed.
"""

import functools
import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyspark import Broadcast, SparkContext, SparkFiles, cloudpickle
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.types import DataType, IntegralType, LongType, StringType

from . import _command
from ._command import Option

__all__ = ["join"]

# Executors then need not have this package.
cloudpickle.register_pickle_by_value(_command)  # type: ignore[no-untyped-call]

_ID = "nearby id"
_BLOCKS = "cell int, kind int, data binary"

# The sample tells a cell's size to about 6%, also where memory calls for more cells than were asked for.
_SAMPLED_PER_CELL = 256
_SAMPLED_SHARE = 1e-4
_LEAST_SAMPLE = 4096


def join(
    left: DataFrame,
    right: DataFrame | None = None,
    *,
    id: str = "id",
    columns: str | Sequence[str] | None = None,
    metric: str | None = None,
    k: int | None = None,
    within: float | None = None,
    right_id: str | None = None,
    right_columns: str | Sequence[str] | None = None,
    cells: int | None = None,
    cell_memory: int = 1000,
    executor_command: str | Path | None = None,
    **options: Option,
) -> DataFrame:
    """Find the rows of ``right``, or else the other rows of ``left``, that are near each row of ``left``.

    The result has ``left_id``, ``right_id`` and ``distance``. Its rows are those that
    :func:`nearby.join` finds in the tables sorted by id, in any order. It reads the tables at
    once to make a plan; the join itself runs when the result is used.

    ``id`` names a column of unique whole numbers or strings, and ``columns`` by default are
    all the others. ``cells`` is about the fewest tasks to make, and ``cell_memory`` the
    megabytes that each may use. ``executor_command`` is a build of the command for executors
    of another platform than the driver's. Any further keyword is a flag of the command.
    """
    if right is None and (right_id is not None or right_columns is not None):
        raise ValueError("right_id and right_columns need a right table")
    compared = _names(columns) if columns is not None else [name for name in left.columns if name != id]
    tables = [_Table.of(left, id, compared)]
    if right is not None:
        tables.append(_Table.of(right, right_id or id, compared if right_columns is None else _names(right_columns)))
    if tables[0].wire_type != tables[-1].wire_type:
        raise TypeError("one table's ids are numbers and the other's strings; cast one of them")

    spark = left.sparkSession
    cells = 2 * spark.sparkContext.defaultParallelism if cells is None else cells
    if unfit := options.keys() & {"nearest", "radius"}:
        raise TypeError(f"{unfit.pop()} is no argument; give k or within")
    k = 1 if k is None and within is None else k
    sizes = [table.rows.count() for table in tables]
    if min(sizes) == 0 or k == 0:
        pairs = spark.createDataFrame([], _pair_schema(tables))
    else:
        options |= {"metric": metric, "nearest": k, "within": within, "cells": cells, "cell_memory": cell_memory}
        plan = _plan(tables, sizes, cells, options)
        pairs = _execute(tables, plan, k, _Steps(spark.sparkContext, Path(executor_command or _command.path())))
    return pairs.withColumns(
        {"left_id": F.col("left_id").cast(tables[0].id_type), "right_id": F.col("right_id").cast(tables[-1].id_type)}
    )


def _names(columns: str | Sequence[str]) -> list[str]:
    return [columns] if isinstance(columns, str) else list(columns)


@dataclass(frozen=True)
class _Table:
    rows: DataFrame  # the id, and then the compared columns
    columns: list[str]
    id_type: DataType
    wire_type: DataType  # of the id, as the command gets it

    @staticmethod
    def of(frame: DataFrame, id: str, columns: list[str]) -> "_Table":
        def column(name: str) -> Column:  # A dot that is not part of a name leads into a struct.
            return F.col("`" + name.replace("`", "``") + "`" if name in frame.columns else name)

        id_type = frame.select(column(id)).schema[0].dataType
        if not isinstance(id_type, IntegralType | StringType):
            raise TypeError(f"the ids in {id!r} are of type {id_type.simpleString()}; cast them to bigint or string")
        if not columns:
            raise ValueError("there is no column to compare")
        wire_type = LongType() if isinstance(id_type, IntegralType) else StringType()
        has_value = F.coalesce(*(F.when(column(name).isNotNull(), True) for name in columns))
        fields = [column(name).alias(name) for name in columns]
        rows = frame.where(has_value).select(column(id).cast(wire_type).alias(_ID), *fields)
        return _Table(rows, columns, id_type, wire_type)


def _pair_schema(tables: list[_Table]) -> str:
    ids = tables[0].wire_type.simpleString()
    return f"left_id {ids}, right_id {ids}, distance double"


def _plan(tables: list[_Table], sizes: list[int], cells: int, options: Mapping[str, Option]) -> bytes:
    samples = {}
    for name, table, size in zip(("left", "right"), tables, sizes, strict=False):
        wanted = max(_SAMPLED_PER_CELL * cells, math.ceil(_SAMPLED_SHARE * size), _LEAST_SAMPLE)
        samples[f"{name} sample"] = table.rows.sample(fraction=min(wanted / size, 1.0), seed=1).toArrow()
    right_columns = tables[1].columns if len(tables) > 1 else None
    flags = _command.flags({**options, "rows": sizes, "columns": tables[0].columns, "right_columns": right_columns})
    with _command.run(["partition", "plan", *samples, *flags], samples) as (plan, _):
        return plan.read_bytes()


@functools.lru_cache(maxsize=1)
def _ship(context: SparkContext, command: Path) -> None:
    """Send the command to the executors. Spark would warn of a second time."""
    context.addFile(str(command))


class _Steps:
    """Runs the steps of ``nearby partition`` on the executors."""

    def __init__(self, context: SparkContext, command: Path) -> None:
        self.context = context
        self.name = command.name
        self.cores = int(context.getConf().get("spark.task.cpus") or 1)
        _ship(context, command.absolute())

    def apply(self, frame: DataFrame, plan: Broadcast[bytes], step: list[str], schema: str) -> DataFrame:
        name, cores = self.name, self.cores  # The task must not refer to this module.
        columns = frame.columns  # Spark would stumble over a dot in one, so they travel as numbers.

        def task(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            named = (batch.rename_columns(columns) for batch in batches)
            yield from _command.partition(SparkFiles.get(name), plan.value, step, named, cores)

        return frame.toDF(*map(str, range(len(columns)))).mapInArrow(task, schema)


def _execute(tables: list[_Table], plan: bytes, k: int | None, steps: _Steps) -> DataFrame:
    facts: dict[str, Any] = json.loads(plan)
    shared = steps.context.broadcast(plan)
    if facts["needs_counts"]:
        counts = steps.apply(tables[-1].rows, shared, ["count"], _BLOCKS)
        schema = pa.schema({"cell": pa.int32(), "kind": pa.int32(), "data": pa.binary()})
        parts = counts.repartition(facts["cells"]).toLocalIterator()  # The shuffle has all parts counted at once.
        batches = (pa.RecordBatch.from_pylist([part.asDict()], schema) for part in parts)
        (weighed,) = _command.partition(str(_command.path()), plan, ["weigh"], batches, steps.cores)
        shared = steps.context.broadcast(weighed["data"][0].as_py())

    def by_cell(blocks: DataFrame) -> DataFrame:
        return blocks.repartitionById(facts["cells"], "cell").sortWithinPartitions("cell", "kind")

    blocks = steps.apply(tables[0].rows, shared, ["route", "--side=left"], _BLOCKS)
    if len(tables) > 1:
        blocks = blocks.union(steps.apply(tables[1].rows, shared, ["route", "--side=right"], _BLOCKS))
    if facts["needs_reach"]:
        blocks = steps.apply(by_cell(blocks), shared, ["reach"], _BLOCKS)
    pairs = steps.apply(by_cell(blocks), shared, ["join"], _pair_schema(tables))
    if not facts["needs_merge"]:
        return pairs
    rank = F.row_number().over(Window.partitionBy("left_id").orderBy("distance", "right_id"))
    return pairs.withColumn("rank", rank).where(F.col("rank") <= F.lit(k)).drop("rank")
