"""Checks that ten times the rows take at most ten times as long, and measures large jobs."""

import multiprocessing
import statistics
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from common import Bench, duration, esn, print_table, sequences, series, task, times
from interfaces import write_table
from timing import Task, timed

import mere

FACTOR = 10
ROUNDS = 5  # for a job that seems to grow by more


class Growth(NamedTuple):
    ratio: float
    noise: float  # as a share
    seconds: float

    @property
    def excessive(self) -> bool:
        return self.ratio > FACTOR * (1 + self.noise)


def forecaster() -> mere.Forecaster:
    return mere.Forecaster(model=esn(50), test=0.2).fit(series(1000))


def spiking(stdp: bool = False) -> mere.Model:
    return mere.Model(mere.Spiking(50, stdp=stdp), mere.Ridge()).fit(*task(100))


def fit_with_gaps(rows: int) -> Task:
    u = series(rows, 50)
    y = np.where(np.random.default_rng(0).uniform(size=u.shape) < 0.01, np.nan, u)
    return partial(esn(50).fit, u, y)


def after_fit(method: str, rows: int, **options: object) -> Task:
    u, y = task(rows)
    return partial(getattr(esn(160).fit(u, y), method), u, y, force=True, **options)


def read_table(bench: Bench, rows: int) -> Task:
    path = bench.scratch / f"{rows}.csv"
    write_table(path, rows)
    return partial(bench.call, "table", path)


def jobs(bench: Bench) -> dict[str, tuple[int, Callable[[int], Task]]]:
    """The fewer rows of each, and what prepares it for so many."""
    feedback = mere.uniform(0.1)
    return {
        "run": (100_000, lambda n: partial(esn(777).fit(*task(100)).run, series(n))),
        "run, spiking": (10_000, lambda n: partial(spiking().run, series(n))),
        "fit": (10_000, lambda n: partial(esn(777).fit, *task(n))),
        "fit, feedback": (
            10_000,
            lambda n: partial(esn(50, feedback_weights=feedback).fit, *task(n)),
        ),
        "fit, 50 targets with gaps": (10_000, fit_with_gaps),
        "automatic fit": (100_000, lambda n: partial(mere.Forecaster(test=0.2).fit, series(n))),
        "predict": (100_000, lambda n: partial(forecaster().predict, series(n))),
        "score": (100_000, lambda n: partial(forecaster().score, series(n))),
        "forecast": (100_000, lambda n: partial(forecaster().forecast, n)),
        "classify (sequences)": (1000, lambda n: partial(mere.Classifier().fit, *sequences(n))),
        "RLS": (100_000, lambda n: partial(esn(50, mere.RLS()).fit, *task(n))),
        "LMS": (100_000, lambda n: partial(esn(50, mere.LMS()).fit, *task(n))),
        "STDP": (
            10_000,
            lambda n: partial(spiking(stdp=True).adapt, series(n)),
        ),
        "shrink": (100_000, partial(after_fit, "shrink", neurons=20)),
        "coarse-grain": (100_000, partial(after_fit, "coarse_grain")),
        "export": (100_000, partial(export_checked, bench)),
        "tune": (10_000, lambda n: partial(mere.tune, series(n), model=esn(50), trials=20)),
        "criticality": (
            10_000,
            lambda n: partial(mere.criticality, spiking(), series(n)),
        ),
        "memory capacity": (10_000, lambda n: partial(mere.memory_capacity, esn(50), 50, rows=n)),
        "read and write a table": (100_000, partial(read_table, bench)),
    }


def export_checked(bench: Bench, rows: int) -> Task:
    u, y = task(rows)
    return partial(esn(50).fit(u, y).export, bench.scratch / "model.c", u, y, precision="f32")


def measure(small: Task, large: Task) -> Growth:
    """Gives both sizes the same time in each round, since the best of many short calls would
    flatter the small one, and a model that learns must go through as many rows on either side."""
    few: list[float] = []
    many: list[float] = []
    while not many or (len(many) < ROUNDS and many[0] > FACTOR * few[0]):
        calls = timed(large, 0.1).seconds
        many.append(statistics.mean(calls))
        few.append(statistics.mean(timed(small, sum(calls)).seconds))
    noise = sum(statistics.median(rounds) / min(rounds) - 1 for rounds in (few, many))
    return Growth(min(many) / min(few), noise, min(many))


def report(bench: Bench) -> list[str]:
    measured = [
        (measure(prepare(rows), prepare(FACTOR * rows)), name, FACTOR * rows)
        for name, (rows, prepare) in jobs(bench).items()
    ]
    print(
        f"\nThe time of each job, and its growth from a tenth of the rows. A job above {FACTOR}x"
        f" is timed for {ROUNDS} rounds, and fails if the best are still above it by more than the"
        " noise shown: how far the median round is from the best, summed over both sizes."
        " Support-vector regression is left out, since its time is at least quadratic in the rows."
    )
    cells = [
        (
            name,
            f"{rows:,}",
            duration(growth.seconds),
            times(growth.ratio) + (f" ± {growth.noise:.1%}" if growth.noise else ""),
        )
        for growth, name, rows in sorted(measured, reverse=True)
    ]
    half = len(cells) // 2
    print_table(
        2 * ["Job", "Rows", "Time", "Growth"],
        (left + right for left, right in zip(cells[:half], cells[half:], strict=True)),
    )
    return [f"{name} grew {times(by.ratio)}" for by, name, _ in measured if by.excessive]


def fit_many_rows() -> Task:
    return partial(esn(1000).fit, *task(1_000_000))


def run_many_neurons() -> Task:
    return partial(mere.Model(mere.ESN(100_000)).run, [series(1000)], last_only=True)


def merge_many_neurons() -> Task:
    weights = mere.erdos_renyi(degree=100, dale=True, ei_ratio=0.8, radius=0.9)
    return lambda: mere.Model(mere.Spiking(100_000, weights=weights), inputs=1).coarse_grain()


def resident_megabytes(field: str) -> float:
    with Path("/proc/self/status").open() as status:
        return next(int(line.split()[1]) for line in status if line.startswith(field)) * 1024 / 1e6


def measure_alone(prepare: Callable[[], Task]) -> tuple[float, float]:
    job, before = prepare(), resident_megabytes("VmRSS")
    return timed(job).best, resident_megabytes("VmHWM") - before


def large_jobs() -> Iterator[tuple[str, str, str]]:
    for name, prepare in {
        "Fit 1,000 neurons to a million rows, choosing the penalty": fit_many_rows,
        "Build 100,000 neurons, and run 1,000 rows": run_many_neurons,
        "Build 100,000 spiking neurons of 100 synapses, and coarse-grain them": merge_many_neurons,
    }.items():
        # a process of its own, so that the peak is that job's
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            seconds, megabytes = pool.apply(measure_alone, (prepare,))
        yield name, duration(seconds), f"{megabytes:.0f}"


def report_sizes(_: Bench) -> None:
    print_table(["Job", "Time", "Peak MB beyond the data"], large_jobs())
