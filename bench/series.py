"""Fits five public series with default settings, and prints a Markdown table of the scores."""

import argparse
import json
import statistics
import subprocess
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from timing import timed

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


def excursion(mere: Path, model: Path, table: Path, rows: int, first_test_row: int) -> float:
    """How far forecasts from cut-off copies of the table get from its middle, in its ranges."""
    lines = table.read_text().strip().splitlines()
    header = len(lines) - rows
    values = [float(line.split(",")[-1]) for line in lines[header:]]
    middle, span = (max(values) + min(values)) / 2, max(values) - min(values)
    known = first_test_row - 1
    farthest = 0.0
    for end in {known + k * (rows - known) // (STARTS - 1) for k in range(STARTS)}:
        printed = subprocess.check_output(
            [mere, "forecast", model, "-", "--steps", str(STEPS)],
            input="\n".join(lines[: header + end]) + "\n",
            text=True,
        )
        forecast = [float(line.split(",")[-1]) for line in printed.splitlines()[1:]]
        farthest = max(farthest, *(abs(value - middle) / span for value in forecast))
    return farthest


def row_of(mere: Path, folder: Path, series: Series, seeds: int, model: Path) -> list[str]:
    table = folder / series.file
    words: list[str | Path] = [mere, "fit", table, "--horizon", str(series.horizon)]
    words += ["--target", series.target] if series.target else []
    reports, seconds, excursions = [], [], []
    for seed in range(seeds):
        fit = timed(
            partial(subprocess.check_output, [*words, "--seed", str(seed), "--json", "-o", model])
        )
        seconds.append(fit.best)
        report = json.loads(fit.first)
        reports.append(report)
        if series.horizon == 1:
            rows, first = report["data"]["rows"], report["test"]["first_row"]
            excursions.append(excursion(mere, model, table, rows, first))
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder of " + ", ".join(s.file for s in SERIES))
    parser.add_argument("mere", type=Path, help="the command")
    parser.add_argument("--seeds", type=int, default=5)
    given = parser.parse_args()

    print(
        f"Test NRMSE and neurons are medians over {given.seeds} seeds. The closed loop is scored on"
        f" 20 steps. The excursion is the farthest that {STEPS} steps from {STARTS} test starts got"
        " from the middle of the data, in its ranges, with any seed.\n"
    )
    columns = ["Series, horizon", "Persistence", "Linear", "mere", "Worst seed", "Neurons"]
    columns += ["Closed loop", "Excursion", "Longest fit, s"]
    print(f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    with tempfile.TemporaryDirectory() as scratch:
        model = Path(scratch) / "model.mere"
        for series in SERIES:
            cells = row_of(given.mere.resolve(), given.data, series, given.seeds, model)
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
