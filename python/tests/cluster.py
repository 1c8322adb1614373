"""A standalone Spark cluster on loopback: a master, and two workers of one core each."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pyspark
from pyspark.sql import SparkSession

HOST = "127.0.0.1"
WORKERS = 2
PATIENCE = 180  # seconds


@dataclass
class Cluster:
    spark: SparkSession
    workers: list[int]  # process ids

    def executors(self) -> list[int]:
        """Return the ids of the processes that the workers have started."""
        parents = ",".join(map(str, self.workers))
        listed = subprocess.run(["pgrep", "-P", parents, "java"], capture_output=True, text=True).stdout
        return [int(pid) for pid in listed.split()]


def _free_port() -> int:
    with socket.socket() as listener:
        listener.bind((HOST, 0))
        return int(listener.getsockname()[1])


def _await_master(master: subprocess.Popen[bytes], port: int, log: Path) -> None:
    deadline = time.monotonic() + PATIENCE
    while master.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex((HOST, port)) == 0:
                return
        time.sleep(0.2)
    raise RuntimeError(f"the master did not start:\n{log.read_text()}")


@contextlib.contextmanager
def _daemon(name: str, arguments: list[str], log: Path) -> Iterator[subprocess.Popen[bytes]]:
    """Run one of Spark's daemons, and in the end stop it with all that it has started."""
    launcher = Path(pyspark.__file__).parent / "bin" / "spark-class"
    command = ["bash", str(launcher), f"org.apache.spark.deploy.{name}", "--host", HOST, "--webui-port", "0"]
    with log.open("ab") as output:
        process = subprocess.Popen([*command, *arguments], stdout=output, stderr=output, process_group=0)
    try:
        yield process
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextlib.contextmanager
def start(executor_memory: str = "1g") -> Iterator[Cluster]:
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="spark-", ignore_cleanup_errors=True)))
        previous = signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the daemons are stopped then too
        stack.callback(signal.signal, signal.SIGTERM, previous)
        os.environ.update(
            SPARK_HOME=str(Path(pyspark.__file__).parent),
            SPARK_LOCAL_IP=HOST,
            SPARK_LOCAL_HOSTNAME=HOST,
            SPARK_LOCAL_DIRS=str(folder),
            SPARK_DAEMON_JAVA_OPTS="-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Dspark.master.rest.enabled=false",
            PYSPARK_PYTHON=sys.executable,
        )
        port, log = _free_port(), folder / "daemons.log"
        url = f"spark://{HOST}:{port}"
        _await_master(stack.enter_context(_daemon("master.Master", ["--port", str(port)], log)), port, log)
        workers = []
        for worker in range(WORKERS):
            resources = ["--cores", "1", "--memory", executor_memory, "--work-dir", str(folder / f"worker-{worker}")]
            workers.append(stack.enter_context(_daemon("worker.Worker", [*resources, url], log)).pid)
        settings: dict[str, bool | float | int | str | None] = {
            "spark.driver.host": HOST,
            "spark.driver.bindAddress": HOST,
            "spark.executor.memory": executor_memory,
            "spark.cores.max": WORKERS,
            "spark.scheduler.minRegisteredResourcesRatio": 1,
            "spark.scheduler.maxRegisteredResourcesWaitingTime": f"{PATIENCE}s",
            "spark.sql.shuffle.partitions": 2 * WORKERS,
            "spark.sql.warehouse.dir": str(folder / "warehouse"),
            "spark.shuffle.io.maxRetries": 0,  # A killed executor does not come back.
            "spark.ui.port": 0,
            "spark.ui.showConsoleProgress": False,
        }
        spark = SparkSession.Builder().master(url).config(map=settings).getOrCreate()
        stack.callback(spark.stop)
        yield Cluster(spark, workers)
