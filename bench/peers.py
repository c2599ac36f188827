"""Times mere beside ReservoirPy and rclib on the same networks, and prints Markdown tables."""

import argparse
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import rclib
import reservoirpy
from numpy.typing import NDArray
from reservoirpy.nodes import Reservoir, Ridge
from timing import Task, settle, timed

Array = NDArray[np.float64]
Figures = dict[str, float]

CASES = ["100,10,10000", "300,6,5000", "1000,10,20000", "1000,100,20000", "4000,10,20000"]
PENALTY = 1e-6
WARMUP = 100
LOOP_STEPS = 2000


@dataclass
class Case:
    neurons: int
    degree: int
    series: Array
    radius: float
    leak: float
    input_scale: float

    @property
    def rows(self) -> int:
        return len(self.series) - 1

    def label(self) -> str:
        return f"{self.neurons}, {self.degree}, {self.rows}"

    def rmse(self, outputs: Array) -> float:
        return float(np.sqrt(np.mean((outputs - self.series[1:])[WARMUP:] ** 2)))


def best_time(task: Task) -> float:
    settle()
    return timed(task, 0.5).best


def time_mere(case: Case, program: Path, precision: str) -> Figures:
    settle()
    settings = [case.neurons, case.degree, precision, case.radius, case.leak, case.input_scale]
    arguments = [str(a) for a in [program, *settings, PENALTY, WARMUP, LOOP_STEPS]]
    done = subprocess.run(
        arguments, input=case.series.tobytes(), stdout=subprocess.PIPE, check=True
    )
    figures: Figures = json.loads(done.stdout)
    return figures


def time_reservoirpy(case: Case) -> Figures:
    inputs, targets = case.series[:-1], case.series[1:]

    def build() -> Any:
        reservoir = Reservoir(
            case.neurons,
            sr=case.radius,
            lr=case.leak,
            input_scaling=case.input_scale,
            input_connectivity=1.0,
            rc_connectivity=case.degree / case.neurons,
            seed=0,
        )
        reservoir.initialize(inputs)
        return reservoir

    model = build() >> Ridge(ridge=PENALTY)

    def close_loop() -> None:
        row = targets[-1]
        for _ in range(LOOP_STEPS):
            row = model.step(row)

    return {
        "build": best_time(build),
        "fit": best_time(lambda: model.fit(inputs, targets, warmup=WARMUP)),
        "run": best_time(lambda: model.run(inputs)),
        "rmse": case.rmse(model.run(inputs)),
        "loop": best_time(close_loop),
    }


def time_rclib(case: Case) -> Figures:
    inputs, targets = case.series[:-1], case.series[1:]
    model = rclib.ESN()
    model.add_reservoir(
        rclib.reservoirs.RandomSparse(
            case.neurons,
            spectral_radius=case.radius,
            sparsity=case.degree / case.neurons,
            leak_rate=case.leak,
            input_scaling=case.input_scale,
            include_bias=True,
        )
    )
    model.set_readout(rclib.readouts.Ridge(PENALTY, include_bias=True, solver="cholesky"))
    return {
        "fit": best_time(lambda: model.fit(inputs, targets, WARMUP)),
        "run": best_time(lambda: model.predict(inputs)),
        "rmse": case.rmse(model.predict(inputs)),
        "loop": best_time(lambda: model.predict_generative(targets[-1:], LOOP_STEPS)),
    }


def rows_of(case: Case, program: Path) -> dict[str, str]:
    """One row for each table."""
    peers = [time_reservoirpy(case), time_rclib(case)]
    double, single = (time_mere(case, program, precision) for precision in ("f64", "f32"))
    rows = {}
    for task, steps in (("run", case.rows), ("fit", case.rows), ("loop", LOOP_STEPS)):
        times = " | ".join(f"{1e6 * f[task] / steps:.3g}" for f in [*peers, double])
        ratio = min(f[task] for f in peers) / double[task]
        rows[task] = f"{times} | **{ratio:.1f}x** | {double[task] / single[task]:.2f}x"
    theirs, ours = peers[0]["build"], double["build"]
    rows["build"] = f"{1e3 * theirs:.3g} | {1e3 * ours:.3g} | **{theirs / ours:.1f}x**"
    rows["rmse"] = " | ".join(f"{f['rmse']:.2g}" for f in [*peers, double, single])
    return rows


def mackey_glass(command: Path, rows: int) -> Array:
    arguments = [str(command), "data", "mackey-glass", "--steps", str(rows)]
    lines = subprocess.run(
        arguments, stdout=subprocess.PIPE, text=True, check=True
    ).stdout.splitlines()
    series = np.array([[float(line.split(",")[-1])] for line in lines[1:]])
    return np.asarray((series - series.mean()) / series.std())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="mere's build folder")
    parser.add_argument("cases", nargs="*", default=CASES, metavar="NEURONS,DEGREE,ROWS")
    parser.add_argument("--radius", type=float, default=0.9)
    parser.add_argument("--leak", type=float, default=0.5)
    parser.add_argument("--input-scale", type=float, default=0.5)
    given = parser.parse_args()

    results = {}
    for text in given.cases:
        neurons, degree, rows = map(int, text.split(","))
        series = mackey_glass(given.build / "mere", rows + 1)
        case = Case(neurons, degree, series, given.radius, given.leak, given.input_scale)
        results[case.label()] = rows_of(case, given.build / "bench_engine")

    timed = ["ReservoirPy", "rclib", "mere", "Ratio to the faster", "f32 gains"]
    tables = {
        "run": ("Run, µs a step", timed),
        "fit": ("Fit, µs a step", timed),
        "loop": ("Closed loop, µs a step", timed),
        "build": ("Build, ms", ["ReservoirPy", "mere", "Ratio"]),
        "rmse": ("RMSE of the fit", ["ReservoirPy", "rclib", "mere", "mere f32"]),
    }
    print(f"ReservoirPy {reservoirpy.__version__}; cases are neurons, weights a neuron, rows.")
    for task, (title, columns) in tables.items():
        print(f"\n| {title} | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
        for label, lines in results.items():
            print(f"| {label} | {lines[task]} |")


if __name__ == "__main__":
    main()
