"""The automatic forecaster on competition data, beside statsforecast, and on many series."""

import json
import os
import subprocess
import sys
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import Array, Bench, duration, print_table, times
from timing import timed

import mere

# Published MASE of the best of AutoETS, AutoARIMA, AutoTheta and TiRex, and the data's frequency.
SETS = {
    "m3_yearly": (2.610, "AutoTheta", "YS"),
    "m3_quarterly": (1.119, "AutoTheta", "QS"),
    "m3_monthly": (0.831, "TiRex", "MS"),
    "tourism_monthly": (1.449, "TiRex", "MS"),
    "m4_hourly": (0.722, "TiRex", "h"),
}
# Published mean squared errors of PatchTST and FITS on ETTh1.
LONG = {96: (0.385, 0.372), 192: (0.413, 0.404), 336: (0.440, 0.427), 720: (0.456, 0.424)}
LEVELS = [80, 95]
WINDOW_STRIDE = 13


@dataclass
class Competition:
    frame: pd.DataFrame
    truth: Array  # series x steps
    scales: Array
    period: int

    @property
    def steps(self) -> int:
        return int(self.truth.shape[1])

    def column(self, forecast: pd.DataFrame, name: str) -> Array:
        ordered = forecast.sort_values(["unique_id", "ds"])
        return np.asarray(ordered[name], dtype=np.float64).reshape(self.truth.shape)

    def mase(self, forecast: pd.DataFrame, name: str = "y") -> float:
        errors = np.abs(self.column(forecast, name) - self.truth)
        return float(np.mean(errors.mean(axis=1) / self.scales))

    def coverage(self, forecast: pd.DataFrame, level: int) -> float:
        low, high = (self.column(forecast, f"y-{side}-{level}") for side in ("lo", "hi"))
        return float(100 * np.mean((low <= self.truth) & (self.truth <= high)))


def load(path: Path) -> Competition:
    """Reads a line for each series, with its `period`, `train` and `test`."""
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    period, pasts = lines[0]["period"], [np.array(line["train"], dtype=float) for line in lines]
    dates = pd.date_range("1970-01-01", periods=max(map(len, pasts)), freq=SETS[path.stem][2])
    frame = pd.DataFrame(
        {
            "unique_id": np.repeat(np.arange(len(pasts)), [len(past) for past in pasts]),
            "ds": np.concatenate([dates[: len(past)] for past in pasts]),
            "y": np.concatenate(pasts),
        }
    )
    scales = np.array([np.abs(past[period:] - past[:-period]).mean() for past in pasts])
    return Competition(frame, np.array([line["test"] for line in lines]), scales, period)


def stripped(description: Any) -> Any:
    """A description without its reservoir, and without the shares that suited it."""
    if isinstance(description, list):
        return [stripped(item) for item in description]
    if not isinstance(description, dict):
        return description
    dropped = {"direct": ["layer"], "combination": ["shares", "sharpness"]}
    gone = ["task", *dropped.get(description.get("type", ""), [])]
    return {name: stripped(value) for name, value in description.items() if name not in gone}


def without_reservoir(fitted: mere.Forecaster, steps: int) -> mere.Forecaster:
    description = stripped(json.loads(fitted.model_.to_json()))
    return mere.Forecaster(steps=steps, model=mere.Model.from_json(json.dumps(description)))


def forecast(data: Competition) -> Any:
    return mere.Forecaster(steps=data.steps).fit(data.frame, id="unique_id").forecast()


def accuracy_rows(paths: list[Path]) -> Iterator[list[str]]:
    figures = []
    for path in paths:
        data, (best, peer, _) = load(path), SETS[path.stem]
        fitted = mere.Forecaster(steps=data.steps).fit(data.frame, id="unique_id")
        result = fitted.forecast(level=LEVELS)
        plain = without_reservoir(fitted, data.steps).fit(data.frame, id="unique_id").forecast()
        scores = [data.mase(result), data.mase(plain)]
        covered = [data.coverage(result, level) for level in LEVELS]
        figures.append([*np.log(np.array(scores) / best), *covered])
        yield [
            path.stem,
            f"{best:.3f} ({peer})",
            *(f"{score:.3f}" for score in scores),
            *(f"{share:.1f}" for share in covered),
        ]
    means = np.mean(figures, axis=0)
    ratios = (f"{ratio:.3f}" for ratio in np.exp(means[:2]))
    yield ["Mean ratio, or coverage", "1", *ratios, *(f"{share:.1f}" for share in means[2:])]


def window_error(fitted: mere.Forecaster, values: Array, first: int, steps: int) -> float:
    model, errors, done = fitted.model_, [], 0
    model.reset()
    for start in range(first, len(values) - steps + 1, WINDOW_STRIDE):
        following = model.run(values[done:start])[-1:]
        ahead = np.vstack([following, model.copy().forecast(steps - 1)])
        errors.append(np.mean((ahead - values[start : start + steps]) ** 2))
        done = start
    return float(np.mean(errors))


def long_rows(path: Path) -> Iterator[list[str]]:
    training, first, end = 8640, 11520, 14400
    frame = pd.read_csv(path, index_col=0, parse_dates=True)[:end]
    frame = (frame - frame[:training].mean()) / frame[:training].std(ddof=0)
    for steps, peers in LONG.items():
        fitted = mere.Forecaster(steps=steps).fit(frame[:first])
        plain = without_reservoir(fitted, steps).fit(frame[:first])
        errors = [window_error(one, frame.to_numpy(), first, steps) for one in (fitted, plain)]
        yield [str(steps), *(f"{error:.3f}" for error in (*peers, *errors))]


def report(bench: Bench) -> None:
    assert bench.data
    paths = [bench.data / "forecasting" / f"{name}.jsonl" for name in SETS]
    header = ["Mean MASE", "Best peer", "mere", "No reservoir", "80% covers", "95% covers"]
    print_table(header, accuracy_rows([path for path in paths if path.exists()]))
    header = ["ETTh1, steps", "PatchTST", "FITS", "mere", "No reservoir"]
    print_table(header, long_rows(bench.data / "ETTh1.csv"))


def report_speed(bench: Bench) -> None:
    from statsforecast import StatsForecast
    from statsforecast.models import AutoETS, AutoTheta

    assert bench.data
    data = load(bench.data / "forecasting/m3_monthly.jsonl")
    own = timed(partial(forecast, data), calls=3)
    rows = [["mere", duration(own.best), f"{data.mase(own.first):.3f}", ""]]
    for peer in (AutoTheta, AutoETS):
        job = StatsForecast([peer(season_length=data.period)], freq="MS", n_jobs=-1)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            run = timed(partial(job.forecast, df=data.frame, h=data.steps))
        mase = f"{data.mase(run.first, peer.__name__):.3f}"
        rows.append([peer.__name__, duration(run.best), mase, times(run.best / own.best)])
    print_table(["M3 monthly", "Time", "MASE", "Ratio to mere"], rows)


def write_series(path: Path, count: int, columns: int, months: int = 120) -> None:
    """Seasonal random walks of many sizes, as a long table."""
    random = np.random.default_rng(0)
    dates = pd.date_range("2010-01-01", periods=months, freq="MS").strftime("%Y-%m-%d")
    with path.open("w") as file:
        print("id,month", *(f"y{k}" for k in range(columns)), sep=",", file=file)
        for series in range(count):
            season = np.resize(random.normal(0, 0.1, (12, columns)), (months, columns))
            walk = random.normal(0, 0.03, (months, columns)).cumsum(axis=0)
            values = np.exp(random.uniform(5, 10) + season + walk).astype(int).astype(str).tolist()
            rows = zip(dates, values, strict=True)
            file.writelines(f"s{series},{date},{','.join(row)}\n" for date, row in rows)


def peak_megabytes(words: list[str]) -> float:
    child = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        sys.exit(f"{' '.join(words)} failed")
    return usage.ru_maxrss / 1024


def scale_rows(bench: Bench) -> Iterator[list[str]]:
    path = bench.scratch / "series.csv"
    for count, columns in ((1000, 1), (10000, 1), (100000, 1), (1000, 10), (1, 200), (1, 2000)):
        write_series(path, count, columns)
        words = bench.command("forecast", path, "--id", "id", "--steps", 18)
        run = timed(partial(peak_megabytes, words))
        yield [f"{count:,}", str(columns), duration(run.best), f"{run.first:.0f}"]


def report_scale(bench: Bench) -> None:
    print_table(["Series of 120 months", "Columns", "Time", "Peak MB"], scale_rows(bench))
