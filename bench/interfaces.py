"""Times the same calls through each interface, and the command on a large table beside pandas."""

import os
import statistics
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from common import Bench, duration, esn, print_table, series, times
from timing import Task, settle, timed

import mere

CASES = [(7, 100), (777, 10_000)]  # neurons and rows
CALLS = ["Load", "Step through the rows", "Run", "Fit", "Closed loop", "Save"]  # as in calls.c
SECONDS = 0.1  # for each figure

COLUMNS = "abcdefg"
TABLE_ROWS = 1_307_000  # 200 MB
DISTINCT_ROWS = 20_000

# pandas's default parser is its fastest, though it is not exact; imports are not timed
PANDAS = """
import os, sys, time, pandas
start = time.perf_counter()
table = pandas.read_csv(sys.argv[1], parse_dates=["date"], index_col="date")
if sys.argv[2] == "write":
    table.to_csv(os.devnull, index=False)
print(time.perf_counter() - start)
"""


def write_table(path: Path, rows: int) -> None:
    values = np.random.default_rng(0).normal(scale=10, size=(DISTINCT_ROWS, len(COLUMNS)))
    lines = [",".join(map(repr, row)) for row in values.tolist()]
    start = np.datetime64("2000-01-01T00:00:00")
    with path.open("w") as file:
        file.write(",".join(["date", *COLUMNS]) + "\n")
        for first in range(0, rows, DISTINCT_ROWS):
            dates = (start + np.arange(first, min(first + DISTINCT_ROWS, rows))).astype(str)
            file.writelines(f"{d},{line}\n" for d, line in zip(dates.tolist(), lines, strict=False))


def time_command(bench: Bench, *words: object) -> float:
    return timed(partial(bench.call, *words), SECONDS, calls=3).best


def time_calls(bench: Bench, neurons: int, rows: int) -> list[list[str]]:
    """For each call, its time from C, from Python and through the command."""
    path, copy, data, description = (bench.scratch / name for name in ("a", "b", "c.npy", "d"))
    values = series(rows + 1)
    u, y, steps = values[:-1], values[1:], list(values[:-1])
    model = esn(neurons, mere.Ridge(1e-3)).fit(u, y)
    model.save(path)
    np.save(data, values)
    description.write_text(model.to_json())

    def step() -> None:
        for row in steps:
            model.step(row)

    words = [str(word) for word in (bench.build / "bench_calls", path, copy, SECONDS)]
    settle()
    c = subprocess.check_output(words, input=values.tobytes()).split()
    python: list[Task] = [
        partial(mere.load, path),
        step,
        partial(model.run, u),
        partial(model.fit, u, y),
        partial(model.forecast, rows),
        partial(model.save, copy),
    ]
    commands = {
        "Load": ["info", path],
        "Run": ["predict", path, data],
        "Fit": ["fit", data, "--model", description, "--test", 0],
        "Closed loop": ["forecast", path, data, "--steps", rows],
    }
    return [
        [
            duration(float(bare)),
            duration(timed(job, SECONDS).best),
            duration(time_command(bench, *commands[call])) if call in commands else "",
        ]
        for call, bare, job in zip(CALLS, c, python, strict=True)
    ]


def time_import(bench: Bench) -> float:
    script = (
        "import numpy, time; t = time.perf_counter(); import mere; print(time.perf_counter() - t)"
    )
    # the first run leaves compiled bytecode, as pip does when it installs
    cached = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(bench.scratch)}
    run = partial(subprocess.check_output, [sys.executable, "-c", script], env=os.environ | cached)
    return statistics.median([float(run()) for _ in range(6)][1:])


def table_jobs(bench: Bench) -> Iterator[list[str]]:
    table, description, model = (bench.scratch / name for name in ("table.csv", "d", "model"))
    write_table(table, TABLE_ROWS)
    description.write_text(esn(20).to_json())
    jobs: list[tuple[str, list[object], str | None]] = [
        ("Read all (mere also writes one column)", ["table", table, "--columns", "a"], "read"),
        ("Read and write all", ["table", table], "write"),
        ("Fit 20 neurons", ["fit", table, "--model", description, "-o", model], None),
        ("Predict with them", ["predict", model, table], None),
    ]
    for name, words, peer in jobs:
        ours = time_command(bench, *words)
        theirs = peer and float(
            subprocess.check_output([sys.executable, "-c", PANDAS, table, peer])
        )
        beside = [duration(theirs), times(theirs / ours)] if theirs else ["", ""]
        yield [name, duration(ours), *beside]


def report(bench: Bench) -> None:
    print(
        f"\nThe command starts in {duration(time_command(bench, '--version'))}, and `import mere`"
        f" takes {duration(time_import(bench))} after NumPy. The command's times include its start,"
        " its files and, for a fit, the baselines and scores."
    )
    header = ["Call"]
    for neurons, rows in CASES:
        header += [f"{neurons} neurons, {rows:,} rows: C", "Python", "Command"]
    small, large = (time_calls(bench, *case) for case in CASES)
    print_table(header, ([call, *a, *b] for call, a, b in zip(CALLS, small, large, strict=True)))
    print_table(
        ["A table of 200 MB: dates and 7 numbers", "mere", "pandas", "Ratio"], table_jobs(bench)
    )
