"""Measures the figures of docs/python.md and docs/command.md, with the package and openpyxl installed.

python bench/on_pandas.py DATA FIGURE...

DATA is the folder of workloads that the Go benchmarks write.
"""

import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

import nearby
from figures import main, places, timed, titles, vectors
from nearby import _command


def best(work: Callable[..., Any], *arguments: Any, **keywords: Any) -> float:
    return min(timed(work, *arguments, **keywords)[0] for _ in range(3))


def command(output: Path, *arguments: str | Path) -> None:
    with output.open("wb") as file:
        subprocess.run([_command.path(), *arguments], stdout=file, stderr=subprocess.DEVNULL, check=True)


def shops(data: Path, rows: int) -> pd.DataFrame:
    names = ["name", "lat", "lon"]
    frame = pd.read_table(data / "shops-1m.base.txt", names=names, nrows=rows, keep_default_na=False)
    return frame.assign(no=frame.index, opened=pd.to_datetime(frame.index % 9000, unit="D"))


def frames(data: Path, folder: Path) -> Iterator[str]:
    """Time DataFrames in and out, beside the command from Arrow files to another."""
    named = titles(data, 40_000).select(["title"])
    jobs: list[tuple[str, str, list[pa.Table], dict[str, Any]]] = [
        *(("join", "places", [places(data, rows)], {"columns": ["lat", "lon"]}) for rows in (100, 10_000, 500_000)),
        ("join", "vectors", [vectors(data, 20_000)], {"columns": "v"}),
        ("join", "titles", [named], {"columns": "title", "metric": "jaccard"}),
        *(("link", "titles", [named[:rows], named[rows // 2 :][:rows]], {}) for rows in (100, 10_000)),
        *(("dedupe", "titles", [named[:rows]], {}) for rows in (100, 10_000)),
    ]
    for function, items, tables, options in jobs:
        files = [folder / f"{i}.arrow" for i in range(len(tables))]
        for file, table in zip(files, tables, strict=True):
            with pa.ipc.new_file(file, table.schema) as writer:
                writer.write_table(table, max_chunksize=1 << 16)
        ours = best(getattr(nearby, function), *(table.to_pandas() for table in tables), **options)
        plain = best(command, folder / "output", function, *files, "--format=arrows", *_command.flags(options))
        yield f"{function} of {len(tables[0])} {items}: {ours:.3f} s, and the command {plain:.3f} s"


# The writer and the reader of each format in pandas, at their fastest, and the most rows to try.
FORMATS: dict[str, tuple[Callable[..., Any], Callable[..., Any], int]] = {
    "csv": (lambda f, to: f.to_csv(to, index=False), lambda file: pd.read_csv(file, engine="pyarrow"), 1_000_000),
    "parquet": (pd.DataFrame.to_parquet, pd.read_parquet, 1_000_000),
    "arrow": (pd.DataFrame.to_feather, pd.read_feather, 1_000_000),
    "jsonl": (
        lambda f, to: f.to_json(to, orient="records", lines=True, date_format="iso"),
        lambda file: pd.read_json(file, lines=True, engine="pyarrow"),
        1_000_000,
    ),
    "json": (lambda f, to: f.to_json(to, orient="records", date_format="iso"), pd.read_json, 1_000_000),
    "xlsx": (lambda f, to: f.to_excel(to, index=False), pd.read_excel, 10_000),
}


def formats(data: Path, folder: Path) -> Iterator[str]:
    """Time the command's reading of a table, with one scan of its places, beside that of pandas once it is loaded."""
    for rows in (10_000, 1_000_000):
        frame = shops(data, rows)
        for ending, (write, read, most) in FORMATS.items():
            if rows <= most:
                file = folder / f"shops.{ending}"
                write(frame, file)
                ours = best(command, folder / "output", "search", file, "0,0", "--index=linear")
                yield f"{rows} rows of {ending}: {ours:.3f} s, and pandas {best(read, file):.3f} s"


if __name__ == "__main__":
    main(__doc__, frames, formats)
