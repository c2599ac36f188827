"""What fine-tuning gains and costs, and how well the search for criticality repeats."""

import time
from collections.abc import Iterator

import numpy as np
from common import Array, Bench, duration, print_table

import mere

ROWS, FITTED = 7200, 5200


def esn(neurons: int, radius: float, leak: float, scale: float) -> mere.Model:
    weights = mere.sparse(radius=radius, degree=10)
    cell = mere.ESN(neurons, weights=weights, leak=leak, input_weights=mere.uniform(scale=scale))
    return mere.Model(cell, mere.Ridge(), standardise=True)


def error(model: mere.Model, u: Array, y: Array, steps: int) -> float:
    """The NRMSE on the rows after the fitted ones, over forecasts of so many steps."""
    model = model.copy().reset()
    model.run(u[:FITTED])
    errors = []
    for row in range(FITTED, len(u) - steps):
        forecast = [model.step(u[row]), *(model.copy().forecast(steps - 1) if steps > 1 else [])]
        errors.append(forecast - y[row : row + steps])
    return float(np.sqrt(np.mean(np.square(errors) / y.var(axis=0))))


def regressions() -> Iterator[list[object]]:
    chaos = mere.datasets.mackey_glass(ROWS + 84)
    lorenz = mere.datasets.lorenz(ROWS + 1, dt=0.02)
    lorenz += 0.3 * np.random.default_rng(0).normal(size=lorenz.shape)
    ahead = ("Mackey-Glass, 84 ahead", chaos[:-84], chaos[84:], (1.35, 0.32, 1.12))
    noisy = ("Noisy Lorenz, forecasts of 24 steps", lorenz[:-1], lorenz[1:], (0.8, 0.8, 0.3))
    for (title, u, y, settings), neurons, steps, judged in [
        (ahead, 40, 1, 1),
        (ahead, 400, 1, 1),
        (noisy, 40, 1, 24),
        (noisy, 40, 24, 24),
    ]:
        model = esn(neurons, *settings).fit(u[:FITTED], y[:FITTED], warmup=200)
        before, start = error(model, u, y, judged), time.perf_counter()
        report = model.finetune(u[:FITTED], y[:FITTED], steps=steps).finetune_report
        took = duration(time.perf_counter() - start)
        assert report is not None
        scores = (f"{value:.3g}" for value in (before, error(model, u, y, judged)))
        yield [title, neurons, report.loss, report.optimiser, *scores, took]


def report(bench: Bench) -> None:
    header = ["Task", "Neurons", "Loss", "Optimiser", "Test NRMSE", "Fine-tuned", "Time"]
    print_table(header, regressions())


def searches() -> Iterator[list[object]]:
    u = np.random.default_rng(0).normal(size=1000)
    for radius, leak, bias in [
        (1.5, 0.2, 0),
        (1.0, 1, 0.3),
        (2.0, 1, 0),
        (0.6, 0.2, 0.1),
        (0.3, 1, 0.5),
    ]:
        weights = mere.sparse(radius=radius, density=0.3)
        model = mere.Model(mere.Spiking(100, weights=weights, leak=leak, bias=bias))
        start = time.perf_counter()
        tuned = [mere.tune_input_strength(model, u, seed=seed) for seed in range(5)]
        took = duration((time.perf_counter() - start) / 5)
        found = np.array([(t.input_strength, t.recurrent_gain) for t in tuned if t.model])
        spans = [f"{each.min():.3g} to {each.max():.3g}" for each in found.T] or ["", ""]
        yield [radius, leak, bias, len(found), *spans, took]


def report_criticality(bench: Bench) -> None:
    header = ["Radius", "Leak", "Bias", "Seeds that found one", "Input strength", "Gain", "Time"]
    print_table(header, searches())
