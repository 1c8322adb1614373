import doctest
import logging
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import nearby

STORES = {"store": ["Paris", "Sydney"], "lat": [48.857, -33.869], "lon": [2.352, 151.209]}
CUSTOMERS = {"customer": ["Dev", "Ana"], "lat": [-37.814, 45.764], "lon": [144.963, 4.836]}


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_result_is_of_the_left_kind(make: Callable[[Any], Any]) -> None:
    customers = make(CUSTOMERS)
    result = nearby.join(customers, pl.DataFrame(STORES))
    assert type(result) is type(customers)
    columns = pa.table(result).to_pydict()
    assert list(columns)[:4] == ["left_id", "right_id", "distance", "left_customer"]
    assert (columns["right_id"], columns["right_store"]) == ([1, 0], ["Sydney", "Paris"])
    assert columns["distance"] == pytest.approx([713.426, 391.556], abs=1e-3)


def test_vectors_agree_with_numpy() -> None:
    numbers = np.random.default_rng(0).normal(size=(300, 8))
    distances = np.linalg.norm(numbers[:, None] - numbers, axis=2)
    np.fill_diagonal(distances, np.inf)
    result = nearby.join(pd.DataFrame({"embedding": list(numbers)}), k=3)
    assert list(result["right_id"]) == list(distances.argsort()[:, :3].flat)


def test_keywords_are_flags() -> None:
    left = pa.table({"last, first": ["NÚÑEZ, José", "-x"]})
    right = pa.table({"name": ["Nunez, Jose", "-y"]})
    result = nearby.join(
        left, right, columns="last, first", right_columns="name", within=0, ignore_case=True, ignore_accents=True
    )
    assert result["right_name"].to_pylist() == ["Nunez, Jose"]
    negative = nearby.join(pa.table({"v": [[1.0], [2.0], [3.0]]}), metric="dot", within=-5)
    assert negative["distance"].to_pylist() == [-6]
    assert len(nearby.join(pa.table({"v": [[1.0], [2.0], [3.0]]}), nearest=2)) == 6


def test_cells_come_back_as_they_went() -> None:
    large = 2**62 + 1
    left = pd.DataFrame({"name": ["tea", "xylophone"]}, index=pd.Index([10, 20], name="key"))
    when = pd.Timestamp("2024-03-01 12:30:00.25", tz="Europe/Paris")
    right = pd.DataFrame({"name": ["ten"], "key": [large], "note": ['=1+1\t"\n'], "when": [when], "zip": ["007"]})
    result = nearby.join(left, right, columns="name", within=1, unmatched=True, id="key")
    assert list(result["left_id"]) == [10, 20]
    assert result["right_id"][0] == large and result["right_id"][1] is pd.NA
    assert list(result.loc[0, ["right_note", "right_when", "right_zip"]]) == ['=1+1\t"\n', when, "007"]


def test_the_types_of_pandas_come_back() -> None:
    frame = pd.DataFrame(
        {
            "name": ["tea", "xylophone"],
            "month": pd.period_range("2020-01", periods=2, freq="M"),
            "span": pd.interval_range(0, 2),
            "took": pd.to_timedelta([1, None]),
        }
    )
    pd.testing.assert_frame_equal(nearby.dedupe(frame, columns="name", keep="first"), frame)


def test_no_match_still_has_columns() -> None:
    result = nearby.join(pd.DataFrame(STORES), within=1)
    assert len(result) == 0 and list(result)[:3] == ["left_id", "right_id", "distance"]


def test_notes_are_logged(caplog: pytest.LogCaptureFixture) -> None:
    nearby.join(pd.DataFrame({"name": ["tea", None, "ten"]}), columns="name")
    (record,) = caplog.records
    assert record.levelno == logging.WARNING and "row 1 has nothing to compare" in record.message


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"columns": "stor"}, '^left: .*"stor".*store'),
        ({"metric": "hamster"}, "hamster"),
        ({"ignore_cases": True}, "--ignore-cases"),
        ({"k": -1}, "must not be negative"),
    ],
)
def test_errors_have_the_message_of_the_command(arguments: dict[str, Any], message: str) -> None:
    with pytest.raises(nearby.Error, match=message):
        nearby.join(pd.DataFrame(STORES), **arguments)


def test_wrong_arguments() -> None:
    with pytest.raises(TypeError, match="list is not a pandas"):
        nearby.join(["tea"])
    with pytest.raises(TypeError, match="to_frame"):
        nearby.join(pd.Series(["tea"]))
    with pytest.raises(TypeError, match=r"column zip .* one type"):
        nearby.join(pd.DataFrame({"zip": [1234, "N1 9GU"]}))
    with pytest.raises(TypeError, match="output"):
        nearby.join(pd.DataFrame(STORES), output="result.csv")


LONG_JOIN = """
import numpy, pyarrow, nearby
numbers = numpy.random.default_rng(0).random(200_000 * 64)
nearby.join(pyarrow.table({"v": pyarrow.FixedSizeListArray.from_arrays(numbers, 64)}), metric="l1", index="linear")
"""


def test_ctrl_c_leaves_nothing_behind(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setenv("PYTHONPATH", str(Path(nearby.__file__).parents[1]))
    # A shell starts a job in the background with Ctrl-C ignored.
    program = f"import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n{LONG_JOIN}"
    with subprocess.Popen([sys.executable, "-c", program], stderr=subprocess.PIPE, text=True) as python:
        command = ""
        while not command and python.poll() is None:
            time.sleep(0.1)
            command = subprocess.run(["pgrep", "-P", str(python.pid), "nearby"], capture_output=True, text=True).stdout
        python.send_signal(signal.SIGINT)  # to Python alone, as a notebook does
        assert "KeyboardInterrupt" in python.communicate()[1]
    state = subprocess.run(["ps", "-o", "stat=", "-p", command.strip()], capture_output=True, text=True).stdout
    assert state.strip()[:1] in ("", "Z")
    assert not list(tmp_path.iterdir())


PEOPLE = {
    "name": ["José Núñez", "Anna Bell", "Li Wei", "Jose Nunez"],
    "street": ["12 High Street", "3 Main Road", "9 Canal Walk", "12 High St"],
    "zip": ["007", "008", "009", "007"],
}


def test_link(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    people = pl.DataFrame(PEOPLE)
    weights = {"name": 2, "street": 1}
    links = nearby.link(people[:3], people[3:], columns=weights, block="zip", unmatched=True, report="review.html")
    assert links["right_row"].to_list() == [0, None, None]
    assert "Nunez" in Path("review.html").read_text()


def test_dedupe() -> None:
    people = pa.table(PEOPLE)
    groups = nearby.dedupe(people).sort_by("row")["group"].to_pylist()
    assert groups[0] == groups[3] and len(set(groups)) == 3
    assert nearby.dedupe(people, keep="first").to_pydict() == people.slice(0, 3).to_pydict()


def test_the_manual() -> None:
    failed, tried = doctest.testfile(str(Path(__file__).parents[2] / "docs" / "python.md"), module_relative=False)
    assert tried > 0 and not failed
