"""Exact similarity joins and record linkage for pandas, Polars and Arrow tables.

Each function runs the command of the same name, which this package brings along. Any
further keyword is one of its flags: ``ignore_case=True`` stands for ``--ignore-case``.
For Spark, see :mod:`nearby.spark`.
"""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from . import _command, _tables
from ._command import Error, Option

__all__ = ["Error", "dedupe", "join", "link"]

Table = TypeVar("Table")
"""A pandas or Polars DataFrame, or an Arrow Table. A result is of the same kind as the first argument."""

Columns = str | Sequence[str]


def join(
    left: Table,
    right: object = None,
    *,
    columns: Columns | None = None,
    metric: str | None = None,
    k: int | None = None,
    within: float | None = None,
    **options: Option,
) -> Table:
    """Find the rows of ``right``, or else the other rows of ``left``, that are near each row of ``left``.

    ``k`` asks for the k nearest, ``within`` for all at that distance or less, and both for the
    k nearest of those. With neither, it finds the nearest. The result has ``left_id`` and
    ``right_id``, which count rows from 0, then ``distance``, and then the fields of both rows.
    """
    tables = {"left": left} if right is None else {"left": left, "right": right}
    options = {"columns": columns, "metric": metric, "nearest": k, "within": within} | options
    return _run("join", left, tables, options)


def link(
    left: Table,
    right: object,
    *,
    columns: Columns | Mapping[str, float] | None = None,
    block: Columns | None = None,
    min_score: float | None = None,
    many: bool = False,
    unmatched: bool = False,
    report: str | Path | None = None,
    **options: Option,
) -> Table:
    """Find the rows of two tables that are the same thing. It needs no other argument.

    ``columns`` may give each column a weight, and ``block`` names those that must be equal.
    The result has ``left_row`` and ``right_row``, which count from 0, then a ``score`` from
    0 to 1, and then the fields of both rows. ``report`` writes a page for checking it.
    """
    options |= _matching(columns, block, min_score, report) | {"many": many, "unmatched": unmatched}
    return _run("link", left, {"left": left, "right": right}, options)


def dedupe(
    data: Table,
    *,
    columns: Columns | Mapping[str, float] | None = None,
    block: Columns | None = None,
    min_score: float | None = None,
    keep: str | None = None,
    report: str | Path | None = None,
    **options: Option,
) -> Table:
    """Find the rows of one table that are the same thing.

    The result is every row, led by ``group`` and ``row``. With ``keep="first"`` or
    ``keep="fullest"`` it is one row of each group, with the table's own columns alone.
    """
    options |= _matching(columns, block, min_score, report) | {"keep": keep}
    return _run("dedupe", data, {"data": data}, options)


def _matching(
    columns: Columns | Mapping[str, float] | None,
    block: Columns | None,
    min_score: float | None,
    report: str | Path | None,
) -> dict[str, Option]:
    if isinstance(columns, Mapping):
        columns = [f"{name}:{weight}" for name, weight in columns.items()]
    page = None if report is None else Path(report).absolute()
    return {"columns": columns, "block": block, "min_score": min_score, "report": page}


def _run(name: str, like: Table, tables: Mapping[str, object], options: Mapping[str, Option]) -> Table:
    inputs = {role: _tables.to_arrow(table) for role, table in tables.items()}
    flags = [*_command.flags(options), "--format=arrows"]
    with _command.run([name, *inputs, *flags], inputs) as (output, notes):
        result = _tables.read(output)
    for note in notes:
        logging.getLogger(__name__).warning(note)
    return _tables.from_arrow(result, like)
