"""Turns users' tables into Arrow and back. Neither pandas nor Polars need be installed."""

import sys
from pathlib import Path
from typing import Any, TypeVar, cast

import pyarrow as pa

Table = TypeVar("Table")


def _is_frame(table: object, library: str) -> bool:
    return library in sys.modules and isinstance(table, sys.modules[library].DataFrame)


def to_arrow(table: Any) -> pa.Table:
    if _is_frame(table, "pandas"):
        named = any(name is not None and name not in table.columns for name in table.index.names)
        return pa.Table.from_pandas(table, preserve_index=named)
    if _is_frame(table, "polars"):
        return table.to_arrow()
    if hasattr(table, "__arrow_c_stream__"):
        return pa.table(table)
    raise TypeError(
        f"{type(table).__module__}.{type(table).__name__} is not a pandas or Polars DataFrame, nor an Arrow table; "
        "for Spark, use nearby.spark.join"
    )


def read(file: Path) -> pa.Table:
    with pa.OSFile(str(file)) as source:
        return pa.ipc.open_stream(source).read_all()


def from_arrow(result: pa.Table, like: Table) -> Table:
    if _is_frame(like, "pandas"):
        return cast(Table, _to_pandas(result))
    if _is_frame(like, "polars"):
        return cast(Table, sys.modules["polars"].from_arrow(result, rechunk=False))
    return cast(Table, result)


def _to_pandas(result: pa.Table) -> Any:
    """Convert as Arrow does, but keep whole numbers with gaps whole: floats would round large ids."""
    frame = result.to_pandas()
    for name, column in zip(result.column_names, result.columns, strict=True):
        if pa.types.is_integer(column.type) and column.null_count > 0:
            name_in_pandas = str(column.type).replace("uint", "UInt").replace("int", "Int")
            nullable = sys.modules["pandas"].api.types.pandas_dtype(name_in_pandas)
            frame[name] = column.to_pandas(types_mapper={column.type: nullable}.get)
    return frame
