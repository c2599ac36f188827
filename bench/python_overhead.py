"""Times the same models from Python and from C, and the import, and prints Markdown tables.

Usage: PYTHONPATH=build/release/python python bench/python_overhead.py build/release
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from timing import Task, settle, timed

import mere

Array = NDArray[np.float64]

CASES = [(20, 5, 2000), (100, 10, 10000), (300, 6, 5000), (1000, 10, 5000)]
TASKS = ["step", "run", "fit", "closed loop"]
SECONDS = 0.05  # for each task in each round


def best_time(task: Task) -> float:
    return timed(task, SECONDS).best


def time_python(path: Path, series: Array) -> list[float]:
    model = mere.load(path)
    inputs, targets = series[:-1], series[1:]
    rows = list(inputs)

    def step() -> None:
        for row in rows:
            model.step(row)

    return [
        best_time(step),
        best_time(lambda: model.run(inputs)),
        best_time(lambda: model.fit(inputs, targets)),
        best_time(lambda: model.forecast(len(inputs))),
    ]


def time_c(program: Path, path: Path, series: Array) -> list[float]:
    settle()
    words = [str(word) for word in (program, path, SECONDS)]
    done = subprocess.run(words, input=series.tobytes(), stdout=subprocess.PIPE, check=True)
    return [float(word) for word in done.stdout.split()]


def print_calls(program: Path, rounds: int) -> None:
    print("| N, k, rows | Call | C, µs a row | Python, µs a row | Difference | Ratio |")
    print("|---|---|---|---|---|---|")
    for neurons, degree, rows in CASES:
        series = np.sin(0.1 * np.arange(rows + 1.0))[:, None]
        model = mere.Model.from_json(
            f'{{"layers": [{{"type": "esn", "neurons": {neurons}, "weights": {{"type": "sparse", '
            f'"radius": 0.9, "degree": {degree}}}}}, {{"type": "ridge", "penalty": 1e-6}}]}}'
        )
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "model.mere"
            model.fit(series[:-1], series[1:]).save(path)
            times = [
                (time_c(program, path, series), time_python(path, series)) for _ in range(rounds)
            ]
        for task, c, python in zip(TASKS, *(1e6 * np.min(times, axis=0) / rows), strict=True):
            figures = f"{c:.3f} | {python:.3f} | {python - c:+.3f} | {python / c:.2f}"
            print(f"| {neurons}, {degree}, {rows} | {task} | {figures} |", flush=True)


def print_import() -> None:
    script = (
        "import numpy, time; t = time.perf_counter(); import mere; print(time.perf_counter() - t)"
    )
    with tempfile.TemporaryDirectory() as folder:
        # the first run leaves compiled bytecode, as pip does when it installs
        settings = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": folder}
        words = [sys.executable, "-c", script]
        times = [float(subprocess.check_output(words, env=settings)) for _ in range(10)][1:]
    print(f"\n`import mere` after NumPy: {1e3 * statistics.median(times):.1f} ms (median of 9)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder that holds bench_python_overhead")
    parser.add_argument("--rounds", type=int, default=5, help="turns each; the best one counts")
    options = parser.parse_args()
    print_calls(options.build / "bench_python_overhead", options.rounds)
    print_import()


if __name__ == "__main__":
    main()
