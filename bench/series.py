"""Scores default settings on five public series, and on any pairs NAME_TRAIN and NAME_TEST."""

import json
import statistics
import subprocess
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from common import Bench, print_table
from timing import timed

SEEDS = 5
STARTS = 50
STEPS = 200


@dataclass
class Series:
    name: str
    file: str
    horizon: int = 1
    target: str | None = None


SERIES = [
    Series("Santa Fe laser", "santafe_laser.txt"),
    Series("Monthly sunspots", "monthly-sunspots.csv"),
    Series("Daily temperatures", "daily-min-temperatures.csv"),
    Series("ETTh1, OT", "ETTh1.csv", 24, "OT"),
    Series("Airline passengers", "airline-passengers.csv"),
]


def excursion(mere: Path, model: Path, table: Path, first_test_row: int) -> float:
    """How far forecasts from cut-off copies of the table get from its middle, in its ranges."""
    lines = table.read_text().strip().splitlines()
    header = int(not lines[0][-1].isdigit())
    rows = len(lines) - header
    values = [float(line.split(",")[-1]) for line in lines[header:]]
    middle, span = (max(values) + min(values)) / 2, max(values) - min(values)
    known = first_test_row - 1
    farthest = 0.0
    for end in {known + k * (rows - known) // (STARTS - 1) for k in range(STARTS)}:
        printed = subprocess.check_output(
            [mere, "forecast", model, "-", "--steps", str(STEPS)],
            input="\n".join(lines[: header + end]) + "\n",
            text=True,
            stderr=subprocess.DEVNULL,
        )
        forecast = [float(line.split(",")[-1]) for line in printed.splitlines()[1:]]
        farthest = max(farthest, *(abs(value - middle) / span for value in forecast))
    return farthest


def row_of(mere: Path, folder: Path, series: Series, model: Path) -> list[str]:
    table = folder / series.file
    words: list[str | Path] = [mere, "fit", table, "--horizon", str(series.horizon)]
    words += ["--target", series.target] if series.target else []
    reports, seconds, excursions = [], [], []
    for seed in range(SEEDS):
        fit = timed(
            partial(subprocess.check_output, [*words, "--seed", str(seed), "--json", "-o", model])
        )
        seconds.append(fit.best)
        report = json.loads(fit.first)
        reports.append(report)
        if series.horizon == 1:
            excursions.append(excursion(mere, model, table, report["test"]["first_row"]))
    scores = [report["test"]["nrmse"] for report in reports]
    loops = [report["closed_loop"]["nrmse"] for report in reports if excursions]
    return [
        f"{series.name}, {series.horizon}",
        *(f"{reports[0]['baselines'][name]['nrmse']:.3f}" for name in ("persistence", "linear")),
        f"{statistics.median(scores):.3f}",
        f"{max(scores):.3f}",
        str(statistics.median_low(report["neurons"] for report in reports)),
        f"{statistics.median(loops):.2f}" if loops else "",
        f"{max(excursions):.2f}" if excursions else "",
        f"{max(seconds):.2f}",
    ]


def row_of_sequences(bench: Bench, training: Path) -> list[str]:
    test = training.with_name(training.name.replace("_TRAIN", "_TEST"))
    words = bench.command("fit", training, "--test", test, "--json")
    fits = [timed(partial(subprocess.check_output, [*words, f"--seed={s}"])) for s in range(SEEDS)]
    reports = [json.loads(fit.first) for fit in fits]
    metric = "accuracy" if "classes" in reports[0] else "nrmse"
    scores = [report["test"][metric] for report in reports]
    return [
        training.stem.removesuffix("_TRAIN"),
        str(reports[0]["data"]["sequences"]),
        f"{metric} {statistics.median(scores):.3f}",
        f"{min(scores):.3f} to {max(scores):.3f}",
        f"{max(fit.best for fit in fits):.2f}",
    ]


def report(bench: Bench) -> None:
    assert bench.data
    print(
        f"\nTest NRMSE and neurons are medians over {SEEDS} seeds. The closed loop is scored on"
        f" 20 steps. The excursion is the farthest that {STEPS} steps from {STARTS} test starts got"
        " from the middle of the data, in its ranges, with any seed."
    )
    columns = ["Series, horizon", "Persistence", "Linear", "mere", "Worst seed", "Neurons"]
    columns += ["Closed loop", "Excursion", "Longest fit, s"]
    present = [series for series in SERIES if (bench.data / series.file).exists()]
    model = bench.scratch / "model.mere"
    print_table(columns, (row_of(bench.build / "mere", bench.data, s, model) for s in present))
    print_table(
        ["Sequences", "For training", "Median", "Range", "Longest fit, s"],
        (row_of_sequences(bench, path) for path in sorted(bench.data.glob("*_TRAIN.ts*"))),
    )
