"""Times mere beside ReservoirPy and rclib, all from Python, on networks drawn from a seed."""

import argparse
import math
import statistics
from dataclasses import dataclass
from typing import Any

import numpy as np
import rclib
import reservoirpy
from numpy.typing import NDArray
from reservoirpy.nodes import Reservoir, Ridge
from timing import Task, settle, timed

import mere

Array = NDArray[np.float64]
Figures = dict[str, float]

RADIUS, INPUT_SCALE, PENALTY = 0.9, 0.5, 1e-6
WARMUP = 100
LOOP_STEPS = 1000
LARGE = 2000  # neurons; from here on a fit is nearly all Gram matrix, on every side
SIGNALS = ["chaos", "noisy sines", "noise"]


@dataclass
class Case:
    neurons: int
    degree: int
    leak: float
    rows: int
    inputs: int
    signal: str

    def __post_init__(self) -> None:
        random = np.random.default_rng(self.rows)
        shape = self.rows + 1, self.inputs
        if self.signal == "chaos":
            series = mere.datasets.mackey_glass(shape[0] * shape[1]).reshape(shape[::-1]).T
        elif self.signal == "noisy sines":
            angles = np.arange(shape[0])[:, None, None] * random.uniform(0.05, 1, (self.inputs, 3))
            series = np.sin(angles).sum(axis=2) + random.normal(0, 0.1, shape)
        else:
            series = random.uniform(-1, 1, shape)
        series = np.ascontiguousarray((series - series.mean(axis=0)) / series.std(axis=0))
        self.u, self.y = series[:-1], series[1:]

    def label(self) -> str:
        return " | ".join(str(value) for value in list(vars(self).values())[:6])

    def rmse(self, outputs: Array) -> float:
        return float(np.sqrt(np.mean((outputs - self.y)[WARMUP:] ** 2)))


def draw_cases(seed: int, count: int) -> list[Case]:
    """Sizes are log-uniform, with one case in each of `count` equal parts of the neurons' range."""
    random = np.random.default_rng(seed)

    def between(low: float, high: float, share: float) -> int:
        return round(low * math.pow(high / low, share))

    cases = []
    for k in range(count):
        neurons = between(100, 4500, (k + random.random()) / count)
        cases.append(
            Case(
                neurons,
                degree=between(5, 60, random.random()),
                leak=round(random.uniform(0.1, 1), 2),
                rows=between(max(4000, 3 * neurons), 20000, random.random()),
                inputs=int(random.choice([1, 1, 3, 8])),
                signal=str(random.choice(SIGNALS)),
            )
        )
    return cases


def given_case(text: str) -> Case:
    neurons, degree, leak, rows, inputs, signal = text.split(",")
    if signal not in SIGNALS:
        raise ValueError(signal)
    return Case(int(neurons), int(degree), float(leak), int(rows), int(inputs), signal)


def best_time(task: Task) -> float:
    settle()
    return timed(task, 0.5).best


def time_mere(case: Case) -> Figures:
    def build() -> mere.Model:
        cell = mere.ESN(
            case.neurons,
            weights=mere.sparse(radius=RADIUS, degree=case.degree),
            input_weights=mere.uniform(scale=INPUT_SCALE),
            leak=case.leak,
        )
        return mere.Model(cell, mere.Ridge(PENALTY), inputs=case.inputs, standardise=False)

    model = build()
    return {
        "build": best_time(build),
        "fit": best_time(lambda: model.fit(case.u, case.y, warmup=WARMUP)),
        "run": best_time(lambda: model.run(case.u)),
        "rmse": case.rmse(model.run(case.u)),
        "loop": best_time(lambda: model.forecast(LOOP_STEPS)),
    }


def time_reservoirpy(case: Case) -> Figures:
    def build() -> Any:
        reservoir = Reservoir(
            case.neurons,
            sr=RADIUS,
            lr=case.leak,
            input_scaling=INPUT_SCALE,
            input_connectivity=1.0,
            rc_connectivity=case.degree / case.neurons,
            seed=0,
        )
        reservoir.initialize(case.u)
        return reservoir

    model = build() >> Ridge(ridge=PENALTY)

    def close_loop() -> None:
        row = case.y[-1]
        for _ in range(LOOP_STEPS):
            row = model.step(row)

    return {
        "build": best_time(build),
        "fit": best_time(lambda: model.fit(case.u, case.y, warmup=WARMUP)),
        "run": best_time(lambda: model.run(case.u)),
        "rmse": case.rmse(model.run(case.u)),
        "loop": best_time(close_loop),
    }


def time_rclib(case: Case) -> Figures:
    model = rclib.ESN()
    model.add_reservoir(
        rclib.reservoirs.RandomSparse(
            case.neurons,
            spectral_radius=RADIUS,
            sparsity=case.degree / case.neurons,
            leak_rate=case.leak,
            input_scaling=INPUT_SCALE,
            include_bias=True,
        )
    )
    model.set_readout(rclib.readouts.Ridge(PENALTY, include_bias=True, solver="cholesky"))
    return {
        "fit": best_time(lambda: model.fit(case.u, case.y, WARMUP)),
        "run": best_time(lambda: model.predict(case.u)),
        "rmse": case.rmse(model.predict(case.u)),
        "loop": best_time(lambda: model.predict_generative(case.y[-1:], LOOP_STEPS)),
    }


def compare(case: Case) -> Figures:
    """Prints the case's row, and gives the better peer's figures over mere's."""
    peers, ours = [time_reservoirpy(case), time_rclib(case)], time_mere(case)
    ratios = {task: min(p[task] for p in peers if task in p) / ours[task] for task in ours}
    cells = [
        f"{1e6 * ours[task] / steps:.3g} | {ratios[task]:.1f}x"
        for task, steps in (("run", case.rows), ("fit", case.rows), ("loop", LOOP_STEPS))
    ]
    print(f"| {case.label()} | {' | '.join(cells)} | {1 / ratios['rmse']:.2f} |", flush=True)
    return ratios


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "cases", nargs="*", type=given_case, metavar="NEURONS,DEGREE,LEAK,ROWS,INPUTS,SIGNAL"
    )
    parser.add_argument("--seed", type=int, default=19, help="of the cases, unless they are given")
    parser.add_argument("--count", type=int, default=12)
    given = parser.parse_args()

    print(f"ReservoirPy {reservoirpy.__version__}. Times are mere's, in µs a step.\n")
    print("| Neurons | Degree | Leak | Rows | Inputs | Signal | Run | Ratio | Fit | Ratio ", end="")
    print("| Loop | Ratio | RMSE over the better peer's |\n" + "|---" * 13 + "|")
    results = [(c, compare(c)) for c in given.cases or draw_cases(given.seed, given.count)]
    summary = {
        "Run": [r["run"] for _, r in results],
        "Closed loop": [r["loop"] for _, r in results],
        f"Fit, under {LARGE} neurons": [r["fit"] for c, r in results if c.neurons < LARGE],
        "Fit, larger": [r["fit"] for c, r in results if c.neurons >= LARGE],
        "Build, beside ReservoirPy": [r["build"] for _, r in results],
    }
    print("\n| Against the faster peer | Median | Range |\n|---|---|---|")
    for name, ratios in summary.items():
        if ratios:
            spread = f"{min(ratios):.1f}x to {max(ratios):.1f}x"
            print(f"| {name} | **{statistics.median(ratios):.1f}x** | {spread} |")


if __name__ == "__main__":
    main()
