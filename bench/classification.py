"""The automatic classifier on sets of the UCR and UEA archives, beside aeon's classifiers.

The data folder has `classification/NAME.npz`, each with X_train and X_test (sequences, steps,
channels), y_train and y_test. A set of one channel counts as UCR's.
"""

import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from common import Array, Bench, duration, print_table, sequences, times
from timing import settle, timed

import mere

SEEDS = 3


@dataclass
class Split:
    name: str
    x: Array
    y: Array
    new_x: Array
    new_y: Array

    @property
    def archive(self) -> str:
        return "UCR" if self.x.shape[2] == 1 else "UEA"

    def accuracy(self, make: Callable[[], Any]) -> float:
        return float(np.mean(make().fit(self.x, self.y).predict(self.new_x) == self.new_y))

    def channels_first(self) -> "Split":
        x, new_x = (np.ascontiguousarray(a.swapaxes(1, 2)) for a in (self.x, self.new_x))
        return Split(self.name, x, self.y, new_x, self.new_y)


def splits(bench: Bench) -> list[Split]:
    assert bench.data
    found = []
    for path in sorted((bench.data / "classification").glob("*.npz")):
        with np.load(path) as arrays:
            x, new_x = (arrays[name].astype(float) for name in ("X_train", "X_test"))
            found.append(Split(path.stem, x, arrays["y_train"], new_x, arrays["y_test"]))
    return found


def automatic(seed: int = 0) -> mere.Classifier:
    return mere.Classifier(seed=seed, channels_first=False)


def report_accuracy(bench: Bench) -> None:
    sets = splits(bench)
    scores = {s.name: [s.accuracy(partial(automatic, k)) for k in range(SEEDS)] for s in sets}
    if bench.every_case:
        rows = ([name, *(f"{x:.4f}" for x in each)] for name, each in scores.items())
        print_table(["Set", *(f"Seed {k}" for k in range(SEEDS))], rows)
    ucr = [s.name for s in sets if s.archive == "UCR"]
    groups = {
        "UCR": ucr,
        "UCR, every third from the second": ucr[1::3],
        "UEA": [s.name for s in sets if s.archive == "UEA"],
    }
    print_table(
        ["Mean accuracy", "Sets", *(f"Seed {k}" for k in range(SEEDS))],
        (
            [title, len(names), *(f"{x:.4f}" for x in np.mean([scores[n] for n in names], axis=0))]
            for title, names in groups.items()
            if names
        ),
    )


def race(sets: list[Split], title: str, peer: Callable[[], Any]) -> list[object]:
    """Fits and predicts each set once with each, after a run in which the peer compiles."""
    turned = [s.channels_first() for s in sets]
    min(turned, key=lambda s: s.x.size).accuracy(peer)
    totals = []
    for each, make in ((sets, automatic), (turned, peer)):
        settle()
        start = time.perf_counter()
        accuracy = statistics.mean(s.accuracy(make) for s in each)
        totals.append((time.perf_counter() - start, accuracy))
    (own, own_accuracy), (other, accuracy) = totals
    scores = (f"{own_accuracy:.4f}", f"{accuracy:.4f}")
    return [title, len(sets), duration(own), duration(other), times(other / own), *scores]


def report_speed(bench: Bench) -> None:
    try:
        from aeon.classification import convolution_based as peers
    except ImportError:
        print("\naeon is not installed.")
        return
    ucr = [s for s in splits(bench) if s.archive == "UCR"]
    jobs = {"n_jobs": mere.threads(), "random_state": 0}
    rows = [race(ucr, "MiniRocket", partial(peers.MiniRocketClassifier, **jobs))]
    try:
        hydra = partial(peers.MultiRocketHydraClassifier, **jobs)
        rows.append(race(ucr[::6], "MultiRocket-Hydra", hydra))
    except ModuleNotFoundError:
        print("\nMultiRocket-Hydra needs torch.")
    header = ["Peer", "Sets", "mere", "Peer", "mere is faster by", "mere's accuracy", "Peer's"]
    print_table(header, rows)


def shrunk(s: Split) -> tuple[float, ...]:
    large = automatic().fit(s.x, s.y)
    start = time.process_time()
    small = large.shrink(s.x, s.y, force=True)
    seconds = time.process_time() - start
    assert small.shrink_report
    share = small.shrink_report.shrunk.multiply_adds / small.shrink_report.original.multiply_adds
    return large.score(s.new_x, s.new_y), small.score(s.new_x, s.new_y), share, seconds


def report_shrinking(bench: Bench) -> None:
    sets = splits(bench)
    outcomes = {s.name: shrunk(s) for s in sets}
    if bench.every_case:
        rows = ([name, *(f"{x:.3f}" for x in each)] for name, each in outcomes.items())
        print_table(["Set", "Before", "After", "Share of multiply-adds", "Processor, s"], rows)
    summary = []
    for archive in sorted({s.archive for s in sets}):
        before, after, shares, seconds = np.transpose(
            [outcomes[s.name] for s in sets if s.archive == archive]
        )
        accuracies = (f"{before.mean():.4f}", f"{after.mean():.4f}")
        sizes = (f"{shares.mean():.3f}", f"{shares.max():.3f}")
        summary.append([archive, *accuracies, *sizes, duration(seconds.max())])
    header = ["Mean accuracy", "Before", "After", "Mean share of multiply-adds", "Largest"]
    print_table([*header, "Most processor time"], summary)


def fit_many(count: int) -> None:
    x, y = sequences(count + 2000, 100)
    fit = timed(partial(automatic().fit, x[:count], y[:count]))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{duration(fit.best)}|{peak:.0f}|{fit.first.score(x[count:], y[count:]):.3f}")


def report_many(_: Bench) -> None:
    """Each size has a process of its own, so that the peak of its memory is its own."""
    words = [sys.executable, __file__]
    rows = (
        [f"{n:,}", *subprocess.check_output([*words, str(n)], text=True).strip().split("|")]
        for n in (1_000, 10_000, 25_000, 100_000)
    )
    print_table(["Sequences of 100 steps, 3 channels", "Fit", "Peak MB", "Accuracy"], rows)


if __name__ == "__main__":
    fit_many(int(sys.argv[1]))
