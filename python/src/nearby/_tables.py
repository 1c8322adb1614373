"""Turns users' tables into Arrow and back. Neither pandas nor Polars need be installed."""

import sys
from pathlib import Path
from typing import Any, TypeVar, cast

import pyarrow as pa

Table = TypeVar("Table")


def _is_of(table: object, library: str, kind: str = "DataFrame") -> bool:
    return library in sys.modules and isinstance(table, getattr(sys.modules[library], kind))


def to_arrow(table: Any) -> pa.Table:
    if _is_of(table, "pandas"):
        return _from_pandas(table)
    if _is_of(table, "polars"):
        return table.to_arrow()
    if _is_of(table, "pandas", "Series") or _is_of(table, "polars", "Series"):
        raise TypeError("a Series is no table; call its to_frame()")
    if hasattr(table, "__arrow_c_stream__"):
        return pa.table(table)
    raise TypeError(
        f"{type(table).__module__}.{type(table).__name__} is not a pandas or Polars DataFrame, nor an Arrow table; "
        "for Spark, use nearby.spark.join"
    )


def _from_pandas(frame: Any) -> pa.Table:
    named = any(name is not None and name not in frame.columns for name in frame.index.names)
    try:
        return pa.Table.from_pandas(frame, preserve_index=named)
    except pa.ArrowException as error:
        cause = "; ".join(map(str, reversed(error.args)))
        raise TypeError(f'{cause}; give the column one type, as astype("string") does') from error


def read(file: Path) -> pa.Table:
    with pa.OSFile(str(file)) as source:
        return pa.ipc.open_stream(source).read_all()


def from_arrow(result: pa.Table, like: Table) -> Table:
    if _is_of(like, "pandas"):
        return cast(Table, _to_pandas(result))
    if _is_of(like, "polars"):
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
