"""Forecasts of chaotic systems in Lyapunov times, their exponents, and fields beside a peer."""

import csv
import os
import subprocess
import sys
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from common import Array, Bench, duration, print_table, times
from timing import timed

import mere

FITTED, GIVEN, AHEAD = 5000, 600, 2000
LORENZ_EXPONENT, FLAME_EXPONENT = 0.906, 0.09
FLAME_ROWS, FLAME_STARTS = 2500, range(3000, 7000, 250)


def valid_rows(forecaster: mere.Forecaster, x: Array, ahead: int) -> float:
    """The median over starts that follow the fitted rows."""
    starts = range(FITTED, len(x) - ahead + 1, GIVEN)
    forecasts = (forecaster.forecast(ahead, x[s - GIVEN : s]) for s in starts)
    pairs = zip(starts, forecasts, strict=True)
    return float(np.median([mere.metrics.valid_steps(x[s : s + ahead], f) for s, f in pairs]))


def lorenz(_: Bench) -> list[str]:
    rows = []
    for seed in range(5):
        x = mere.datasets.lorenz(14000, dt=0.02, start=mere.uniform(10), discard=1000, seed=seed)
        fit = timed(partial(mere.Forecaster().fit, x[:FITTED]))
        valid = valid_rows(fit.first, x, 2500) * 0.02 * LORENZ_EXPONENT
        found = mere.lyapunov(fit.first, x[:FITTED], dt=0.02)
        rows.append((seed, valid, fit.best, *found.exponents, found.dimension))
    header = ["Orbit", "Valid Lyapunov times", "Fit, s", "λ1", "λ2", "λ3", "Dimension"]
    print_table(header, ([row[0], *(f"{value:.3f}" for value in row[1:])] for row in rows))
    valids, seconds, first, second = np.array(rows).T[1:5]
    checks = {
        "Lorenz for 25 Lyapunov times": np.median(valids) >= 25,
        "a fit of Lorenz in 3 s": seconds.max() < 3,
        "Lorenz's exponents": max(*abs(first - LORENZ_EXPONENT), *abs(second)) < 0.03,
    }
    return [name for name, holds in checks.items() if not holds]


def systems(bench: Bench) -> list[str]:
    """Takes chaos/systems.csv, with the Lyapunov times in a row of each, and chaos/NAME.npy."""
    assert bench.data
    rows = []
    with (bench.data / "chaos/systems.csv").open() as listed:
        for name, each in list(csv.reader(listed))[1:]:
            x = np.load(bench.data / f"chaos/{name}.npy")
            fit = timed(partial(mere.Forecaster().fit, x[:FITTED]))
            rows.append((name, valid_rows(fit.first, x, AHEAD) * float(each), fit.best))
    middle = np.median([row[1:] for row in rows], axis=0)
    median = ("Median", float(middle[0]), float(middle[1]))
    shown = [*rows, median] if bench.every_case else [median]
    print_table(
        ["System", "Valid Lyapunov times", "Fit"],
        ([name, f"{valid:.1f}", duration(seconds)] for name, valid, seconds in shown),
    )
    return [] if median[1] >= 12 else ["a median of 12 Lyapunov times"]


def flame(rows: int, lengths: int = 1) -> Array:
    return mere.datasets.kuramoto_sivashinsky(
        rows, points=256 * lengths, length=100 * lengths, start=mere.uniform(0.1), discard=1000
    )


def flame_times(x: Array, forecasts: list[Array]) -> float:
    pairs = zip(FLAME_STARTS, forecasts, strict=True)
    valid = [mere.metrics.valid_steps(x[s : s + len(f)], f) for s, f in pairs]
    return float(np.median(valid)) * 0.25 * FLAME_EXPONENT


def fit_field(x: Array, neurons: int, noise: float) -> mere.Model:
    """The model of docs/recipes/field.md."""
    distance = np.abs(np.r_[0:4, -16:0, 4:20] - 1.5)
    fading = mere.scaled(mere.uniform(0.1), columns=np.exp(-distance / 4.5))
    cell = mere.ESN(neurons, weights=0, input_weights=fading, bias=mere.uniform(1))
    site = cell.replace(input_noise=noise), mere.Ridge(1e-10)
    model = mere.Model(mere.Field(*site, size=4, overlap=16), standardise=True)
    return model.fit(x[:-1], x[1:])


def field_row(x: Array, rows: int, neurons: int, noise: float) -> tuple[float, float, float]:
    fit = timed(lambda: fit_field(x[: rows + 1], neurons, noise))
    model = fit.first

    def forecast(start: int) -> Array:
        return np.vstack([model.run(x[start - 1 : start]), model.forecast(599)])

    run = timed(lambda: [forecast(start) for start in FLAME_STARTS])
    return flame_times(x, run.first), fit.best, run.best / 600 / len(FLAME_STARTS)


def peer_row(x: Array, scratch: Path) -> tuple[float, float, float]:
    """JAX has threads of its own, so it gets a process of its own."""
    np.savez(scratch / "flame.npz", x=x, rows=FLAME_ROWS, starts=FLAME_STARTS)
    script = Path(__file__).with_name("chaos_peer.py")
    settings = {**os.environ, "JAX_ENABLE_X64": "1"}
    subprocess.run([sys.executable, script, scratch / "flame.npz"], env=settings, check=True)
    found = np.load(scratch / "flame.npz")
    return flame_times(x, list(found["forecasts"])), float(found["fit"]), float(found["step"])


def fields(bench: Bench) -> list[str]:
    x = flame(FLAME_STARTS.stop + 600)
    rows = {
        "mere, 3000 neurons": field_row(x, FLAME_ROWS, 3000, 1.5e-5),
        "mere, 500 neurons": field_row(x, FLAME_ROWS // 5, 500, 5e-4),
    }
    if find_spec("orc"):
        rows["OpenReservoirComputing"] = peer_row(x, bench.scratch)
    print_table(
        ["Kuramoto-Sivashinsky", "Valid Lyapunov times", "Fit", "A step"],
        ([name, f"{r[0]:.1f}", duration(r[1]), duration(r[2])] for name, r in rows.items()),
    )
    short, long = (
        timed(partial(fit_field, flame(501, lengths), 1000, 1e-4)).best for lengths in (1, 10)
    )
    print(f"\nTen times the length takes {times(long / short)} the time to fit.")
    valid, seconds, _ = rows["mere, 3000 neurons"]
    checks = {
        "a field for 7 Lyapunov times": valid >= 7,
        "a fit of a field in a minute": seconds < 60,
        "ten times a field's length": long <= 10 * short,
    }
    return [name for name, holds in checks.items() if not holds]
