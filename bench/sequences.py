"""Scores `mere fit` on sets of sequences, and times a batch of sequences beside ReservoirPy.

The folder holds pairs of files NAME_TRAIN and NAME_TEST, as .ts or .tsv. It prints Markdown tables.
"""

import argparse
import json
import statistics
import subprocess
import time
from pathlib import Path

import numpy as np
from pieces_cells import INPUTS, Size, measure
from reservoirpy import nodes

import mere

SEEDS = 5


def score(command: str, training: Path) -> None:
    test = training.with_name(training.name.replace("_TRAIN", "_TEST"))
    reports, seconds = [], []
    for seed in range(SEEDS):
        words = [command, "fit", str(training), "--test", str(test), f"--seed={seed}", "--json"]
        start = time.perf_counter()
        reports.append(json.loads(subprocess.run(words, capture_output=True, check=True).stdout))
        seconds.append(time.perf_counter() - start)
    metric = "accuracy" if "classes" in reports[0] else "nrmse"
    scores = [report["test"][metric] for report in reports]
    print(
        f"| {training.stem.removesuffix('_TRAIN')} | {reports[0]['data']['sequences']} | "
        f"{metric} {statistics.median(scores):.3f} | {min(scores):.3f} to {max(scores):.3f} | "
        f"{statistics.median(seconds):.2f} |",
        flush=True,
    )


def time_batch(neurons: int, count: int, steps: int) -> None:
    """Both run the same weights over each sequence from rest, and read out its last state."""
    size = Size(neurons, count * steps, taps=0, order=0)
    batch = size.u.reshape(count, steps, INPUTS)
    labels = np.arange(count) % 2
    ours, theirs = size.weights()
    layers = mere.Model(mere.ESN(**ours), mere.Ridge(penalty=1), standardise=False)
    regressor = mere.SequenceRegressor(model=layers).fit(batch, labels)
    reservoir, ridge = nodes.Reservoir(**theirs), nodes.Ridge(ridge=1)
    reservoir.initialize(batch[0])

    def last_states() -> np.ndarray:
        reservoir.reset()
        return np.asarray(reservoir.run(batch))[:, -1]

    ridge.fit(last_states(), labels[:, None].astype(float))
    mine = measure(lambda: regressor.predict(batch))
    peer = measure(lambda: ridge.run(last_states()))
    np.testing.assert_allclose(mine.first, peer.first[:, 0], atol=1e-6)
    times = " | ".join(f"{1e3 * each.best:.3g}" for each in (mine, peer))
    print(f"| {neurons} | {count} x {steps} | {times} | {peer.best / mine.best:.1f}x |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="without it, only the batch is timed")
    parser.add_argument("--command", default="mere", help="the path of the command")
    given = parser.parse_args()
    if given.folder:
        print(f"| Set | Training sequences | Median of {SEEDS} seeds | Range | Seconds |")
        print("|---|---|---|---|---|")
        for training in sorted(given.folder.glob("*_TRAIN.ts*")):
            score(given.command, training)
        print()
    print("| Neurons | Sequences x steps | mere, ms | ReservoirPy | Ratio |")
    print("|---|---|---|---|---|")
    time_batch(100, 300, 20)
    time_batch(1000, 200, 100)


if __name__ == "__main__":
    main()
