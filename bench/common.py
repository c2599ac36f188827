"""What the sections of the benchmark share: their settings, data and tables."""

import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import mere

Array = NDArray[np.float64]


@dataclass
class Bench:
    build: Path
    scratch: Path
    data: Path | None
    spires: Path | None
    every_case: bool

    def command(self, *words: object) -> list[str]:
        return [str(word) for word in (self.build / "mere", *words)]

    def call(self, *words: object) -> None:
        subprocess.run(self.command(*words), stdout=subprocess.DEVNULL, check=True)


@cache
def series(rows: int, columns: int = 1) -> Array:
    """Standardised Mackey-Glass, or as many noisy views of the Lorenz system as are wanted."""
    if columns == 1:
        values = mere.datasets.mackey_glass(rows)
        return np.asarray((values - values.mean()) / values.std())
    random = np.random.default_rng(0)
    mixed = mere.datasets.lorenz(rows, dt=0.02, discard=100) @ random.normal(size=(3, columns))
    return np.asarray(np.tanh(mixed / 20) + 0.02 * random.normal(size=mixed.shape))


def task(rows: int, columns: int = 1) -> tuple[Array, Array]:
    """Inputs, and the first of them ten rows later."""
    values = series(rows + 10, columns)
    return values[:rows], values[10:, :1].copy()


def sequences(count: int, steps: int = 50) -> tuple[Array, NDArray[np.int64]]:
    """Noisy waves in three channels, labelled by their frequency."""
    random, labels = np.random.default_rng(0), np.arange(count) % 3
    angles = np.outer(0.2 + 0.03 * labels, np.arange(steps))[:, :, None]
    waves = np.sin(angles + random.uniform(0, 6, (count, 1, 3)))
    return waves + 0.5 * random.normal(size=waves.shape), labels


def esn(neurons: int, readout: mere.Layer | None = None, **options: Any) -> mere.Model:
    return mere.Model(mere.ESN(neurons, **options), readout or mere.Ridge())


def duration(seconds: float) -> str:
    for unit, size in (("ns", 1e-9), ("µs", 1e-6), ("ms", 1e-3)):
        if seconds < 999.5 * size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds:.3g} s"


def times(ratio: float) -> str:
    return f"{ratio:.1f}x" if ratio < 99.95 else f"{ratio:.0f}x"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
