"""Runs the command. Spark sends this module to its executors, so it imports no other of the package."""

import contextlib
import itertools
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import IO

import pyarrow as pa

Option = str | float | bool | Path | Sequence[str] | Sequence[int] | None
"""The value of a flag. None and False leave the flag out."""


class Error(Exception):
    """The command has failed. The message is its own."""


def path() -> Path:
    """Return where the command lies."""
    return Path(__file__).parent / "bin" / ("nearby.exe" if sys.platform == "win32" else "nearby")


def flags(options: Mapping[str, Option]) -> list[str]:
    """Spell keyword arguments as flags."""
    spelled = []
    for name, value in options.items():
        if name in ("output", "format", "help", "version"):
            raise TypeError(f"{name} is no argument, as the result is returned")
        flag = "--" + name.replace("_", "-")
        if value is True:
            spelled.append(flag)
        elif isinstance(value, str) and (name.endswith("columns") or name in ("id", "block", "select")):
            spelled.append(f"{flag}={_listed([value])}")
        elif isinstance(value, Iterable) and not isinstance(value, str):
            spelled.append(f"{flag}={_listed(value)}")
        elif value is not None and value is not False:
            spelled.append(f"{flag}={value}")
    return spelled


def _listed(values: Iterable[object]) -> str:
    return ",".join(str(value).replace(",", "\\,") for value in values)


@contextlib.contextmanager
def run(arguments: Sequence[str], inputs: Mapping[str, pa.Table]) -> Iterator[tuple[Path, list[str]]]:
    """Run the command among files that hold some tables. Yield the file of its output, and its notes."""
    with tempfile.TemporaryDirectory(prefix="nearby-") as folder:
        for name, table in inputs.items():
            with pa.OSFile(str(Path(folder, name)), "wb") as file, pa.ipc.new_stream(file, table.schema) as writer:
                writer.write_table(table, max_chunksize=_BATCH_ROWS)
        output = Path(folder, "output")
        with output.open("wb") as file:  # After Ctrl-C, run kills the command.
            done = subprocess.run([path(), *arguments], cwd=folder, stdin=DEVNULL, stdout=file, stderr=PIPE)
        _check(done.returncode, done.stderr)
        yield output, _messages(done.stderr)


# The command starts to work on a table's first batch while the rest are still on disk.
_BATCH_ROWS = 1 << 16
# The command holds a whole batch, and Spark's may be larger than a cell's memory.
_PIPED_BYTES = 2 << 20


def partition(
    command: str, plan: bytes, step: Sequence[str], batches: Iterable[pa.RecordBatch], cores: int
) -> Iterator[pa.RecordBatch]:
    """Stream batches through one step of ``nearby partition``."""
    with tempfile.TemporaryDirectory(prefix="nearby-") as folder:
        file = Path(folder, "plan.json")
        file.write_bytes(plan)
        yield from _pipe([command, "partition", *step, str(file)], batches, cores)


def _pipe(command: Sequence[str], batches: Iterable[pa.RecordBatch], cores: int) -> Iterator[pa.RecordBatch]:
    """Stream batches through a command line. With no rows, it is not run."""
    batches = (batch for batch in batches if batch.num_rows > 0)
    first = next(batches, None)
    if first is None:
        return
    environment = os.environ | {"GOMAXPROCS": str(cores)}
    with (
        tempfile.TemporaryFile() as errors,
        subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=errors, env=environment) as process,
        ThreadPoolExecutor(1) as thread,
    ):
        assert process.stdin and process.stdout
        feeding = thread.submit(_feed, process.stdin, first.schema, itertools.chain([first], batches))
        cut_short = None
        try:
            yield from pa.ipc.open_stream(process.stdout)
        except (pa.ArrowInvalid, OSError) as error:  # The command's own message will say why.
            cut_short = error
        except BaseException:
            process.kill()
            raise
        process.stdout.close()
        feeding.result()
        process.wait()
        errors.seek(0)
        _check(process.returncode, errors.read())
        if cut_short:
            raise cut_short


def _feed(stdin: IO[bytes], schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
    # A command that has stopped reading has failed, and says why.
    with contextlib.suppress(BrokenPipeError), stdin, pa.ipc.new_stream(stdin, schema) as writer:
        for batch in batches:
            rows = max(batch.num_rows * _PIPED_BYTES // max(batch.nbytes, 1), 1)
            for start in range(0, batch.num_rows, rows):
                writer.write_batch(batch.slice(start, rows))


def _messages(stderr: bytes) -> list[str]:
    lines = stderr.decode(errors="replace").splitlines()
    return [line.removeprefix("nearby: ") for line in lines if not line.startswith("Run nearby --help")]


def _check(status: int, stderr: bytes) -> None:
    if status < 0:
        raise Error(f"the command was ended by signal {-status}, as when a machine runs out of memory")
    if status > 0:
        raise Error("\n".join(_messages(stderr)) or f"the command ended with status {status}")
