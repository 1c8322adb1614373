"""The tables and the command line that the measurements share."""

import argparse
import re
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa


def timed(work: Callable[..., Any], *arguments: Any, **keywords: Any) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work(*arguments, **keywords)
    return time.perf_counter() - start, result


def places(data: Path, rows: int) -> pa.Table:
    """Scatter places by some 5 km around real towns."""
    random = np.random.default_rng(rows)
    points = random.choice(np.load(data / "cities.base.npy"), rows) + random.normal(0, 0.05, (rows, 2))
    return pa.table({"id": np.arange(rows), "lat": points[:, 0].clip(-90, 90), "lon": points[:, 1]})


def vectors(data: Path, rows: int) -> pa.Table:
    numbers = np.load(data / "embed.base.npy")[:rows]
    return pa.table({"id": np.arange(rows), "v": pa.FixedSizeListArray.from_arrays(numbers.ravel(), numbers.shape[1])})


def titles(data: Path, rows: int) -> pa.Table:
    lines = (re.sub("[^a-z0-9]+", " ", line).strip() for line in (data / "titles.base.txt").read_text().splitlines())
    return pa.table({"id": np.arange(rows), "title": [line for line in lines if len(line) > 5][:rows]})


def main(description: str | None, *figures: Callable[[Path, Path], Iterator[str]]) -> None:
    """Print the lines of the figures that are asked for. Each gets the workloads' folder, and an empty one."""
    named = {figure.__name__: figure for figure in figures}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path)
    parser.add_argument("figure", choices=named, nargs="+")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for figure in arguments.figure:
            for line in named[figure](arguments.data, Path(folder)):
                print(line, flush=True)
