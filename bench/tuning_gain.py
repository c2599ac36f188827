"""Compares the test NRMSE of mere tune with that of mere fit on six public series."""

import argparse
import json
import subprocess
import time
from pathlib import Path

from series import SERIES, Series

AIR = Series("Air quality, 13 columns", "AirQualityUCI.csv")
ALL = [*SERIES, AIR]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder of " + ", ".join(s.file for s in ALL))
    parser.add_argument("mere", type=Path, help="the command")
    parser.add_argument("--seeds", type=int, default=3)
    given = parser.parse_args()

    print(f"Test NRMSE with default settings, for each of {given.seeds} seeds.\n")
    print("| Series, horizon | fit | tune | Worst ratio | Longest tuning, s |")
    print("|---|---|---|---|---|")
    for series in ALL:
        words = [str(given.data / series.file), "--horizon", str(series.horizon), "--json"]
        words += ["--target", series.target] if series.target else []
        words += ["--missing", "-200"] if series is AIR else []
        scores: dict[str, list[float]] = {"fit": [], "tune": []}
        longest = 0.0
        for seed in range(given.seeds):
            for command, found in scores.items():
                start = time.perf_counter()
                printed = subprocess.check_output(
                    [given.mere.resolve(), command, *words, "--seed", str(seed)]
                )
                longest = max(longest, time.perf_counter() - start)
                found.append(json.loads(printed)["test"]["nrmse"])
        worst = max(b / a for a, b in zip(*scores.values(), strict=True))
        cells = [", ".join(f"{score:.3f}" for score in found) for found in scores.values()]
        print(
            f"| {series.name}, {series.horizon} | {' | '.join(cells)} | {worst:.2f} "
            f"| {longest:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
