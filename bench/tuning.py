"""Tunes one reservoir with ReservoirPy and Optuna, then with mere in a twentieth of that time.

Both get 500 neurons with 10 weights each, the same ranges, standardised data, and the last fifth
of the rows as the test. Optuna (TPE, 100 trials) also searches the ridge penalty, and validates on
the last fifth of the training rows. It runs on one thread, which is faster for it than two; mere
takes those that OMP_NUM_THREADS allows. Times are by the clock, and include the final fit.
"""

import argparse
import json
import statistics
import time
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

import mere

Array = NDArray[np.float64]

NEURONS, DEGREE, WARMUP, TRIALS, SPEEDUP = 500, 10, 100, 100, 20
RANGES = {
    "radius": (0.1, 1.5, "linear"),
    "leak": (0.05, 1.0, "log"),
    "input_scale": (0.01, 3.0, "log"),
    "bias_scale": (0.01, 2.0, "log"),
}


@dataclass
class Task:
    name: str
    inputs: Array
    targets: Array
    horizon: int


def tasks(folder: Path, rows: int) -> list[Task]:
    laser = np.loadtxt(folder / "santafe_laser.txt")[:rows].reshape(-1, 1)
    glass = np.reshape(mere.datasets.mackey_glass(rows), (-1, 1))
    drive, response = (np.reshape(part, (-1, 1)) for part in mere.datasets.narma10(rows))
    return [
        Task("Laser", laser, laser, 1),
        Task("Mackey-Glass, 84 ahead", glass, glass, 84),
        Task("NARMA-10", drive, response, 0),
    ]


def peer_error(u: Array, y: Array, fitted: int, settings: dict[str, float], seed: int) -> float:
    """Fits the first rows, and gives the NRMSE of the rest."""
    from reservoirpy.mat_gen import uniform
    from reservoirpy.nodes import Reservoir, Ridge

    reservoir = Reservoir(
        NEURONS,
        sr=settings["radius"],
        lr=settings["leak"],
        input_scaling=settings["input_scale"],
        bias=settings["bias_scale"] * np.random.default_rng(seed).uniform(-1, 1, NEURONS),
        W=uniform,
        Win=uniform,
        rc_connectivity=DEGREE / NEURONS,
        input_connectivity=1.0,
        seed=seed,
    )
    states = reservoir.run(u)
    readout = Ridge(settings["penalty"]).fit(states[:fitted], y[:fitted], warmup=WARMUP)
    errors = readout.run(states[fitted:]) - y[fitted:]
    return float(np.sqrt(np.mean(errors**2)) / np.std(y[fitted:]))


def tune_peer(task: Task, seed: int) -> tuple[float, float]:
    import optuna
    import reservoirpy.nodes  # noqa: F401 - loaded before the clock starts

    training = int(0.8 * len(task.inputs)) - task.horizon
    u, y = task.inputs[: len(task.inputs) - task.horizon], task.targets[task.horizon :]
    u, y = ((part - part[:training].mean()) / part[:training].std() for part in (u, y))

    def objective(trial: Any) -> float:
        for name, (low, high, spacing) in {**RANGES, "penalty": (1e-10, 100.0, "log")}.items():
            trial.suggest_float(name, low, high, log=spacing == "log")
        return peer_error(u[:training], y[:training], int(0.8 * training), trial.params, seed)

    warnings.filterwarnings("ignore", "An ill-conditioned matrix")
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    with threadpool_limits(1):
        start = time.perf_counter()
        study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
        study.optimize(objective, n_trials=TRIALS, catch=(np.linalg.LinAlgError,))
        return peer_error(u, y, training, study.best_params, seed), time.perf_counter() - start


def peer_results(task: Task, seeds: int, cache: Path) -> list[list[float]]:
    """The score and the seconds for each seed, which the cache keeps from run to run."""
    known = json.loads(cache.read_text()) if cache.exists() else {}
    results: list[list[float]] = known.setdefault(f"{task.name}, {len(task.inputs)} rows", [])
    while len(results) < seeds:
        results.append(list(tune_peer(task, len(results))))
        cache.write_text(json.dumps(known))
    return results[:seeds]


def tune_mere(task: Task, seed: int, seconds: float) -> tuple[float, float]:
    cell = mere.ESN(NEURONS, weights=mere.sparse(radius=0.9, degree=DEGREE))
    start = time.perf_counter()
    tuned = mere.tune(
        np.hstack([task.inputs, task.targets]),
        inputs=0,
        target=1,
        horizon=task.horizon,
        model=mere.Model(cell, mere.Ridge()),
        ranges=RANGES,
        seconds=seconds,
        seed=seed,
    )
    return tuned.report.test.nrmse, time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of santafe_laser.txt")
    parser.add_argument("cache", type=Path, help="keeps the peer's results, which take minutes")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--rows", type=int, default=10000)
    given = parser.parse_args()

    print(f"Test NRMSE and seconds, medians of {given.seeds} seeds.\n")
    print("| Task | Optuna, NRMSE | mere, NRMSE | Optuna, s | mere, s | Ratio | Reached |")
    print("|---|---|---|---|---|---|---|")
    for task in tasks(given.data, given.rows):
        theirs = peer_results(task, given.seeds, given.cache)
        goal, slow = map(statistics.median, zip(*theirs, strict=True))
        # a budget is kept only to within a trial or so
        budget = 0.95 * slow / SPEEDUP
        ours = [tune_mere(task, seed, budget) for seed in range(given.seeds)]
        score, fast = map(statistics.median, zip(*ours, strict=True))
        reached = "yes" if score <= goal and fast * SPEEDUP <= slow else "no"
        print(
            f"| {task.name} | {goal:.3g} | {score:.3g} | {slow:.1f} | {fast:.2f} "
            f"| {slow / fast:.0f} | {reached} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
