"""Measures the memory of a linear cycle reservoir (Rodan and Tino 2011).

With N neurons and weight r, its capacity is N - (1 - r^2N), all but the most that any reservoir of
that size can have. Usage: python memory_capacity.py [PLOT.png]
"""

import sys
from typing import Literal

import numpy as np
from matplotlib import pyplot

import mere

NEURONS = 50
WEIGHT = 0.9
LAGS = 100
ROWS = 20_000

RESERVOIRS: dict[str, tuple[mere.Initialiser, Literal["identity", "tanh"]]] = {
    "linear cycle": (mere.simple_cycle(WEIGHT), "identity"),
    "linear random": (mere.sparse(WEIGHT), "identity"),
    "tanh cycle": (mere.simple_cycle(WEIGHT), "tanh"),
}

figure, axes = pyplot.subplots(figsize=(8, 4.5), layout="constrained")
for name, (weights, activation) in RESERVOIRS.items():
    cell = mere.ESN(
        NEURONS, weights=weights, input_weights=mere.uniform(0.5), bias=0, activation=activation
    )
    capacities = mere.memory_capacity(mere.Model(cell, mere.Ridge(1e-10)), LAGS, rows=ROWS)
    print(f"{name}: {capacities.sum():.2f}")
    axes.plot(np.arange(1, LAGS + 1), capacities, label=f"{name}: {capacities.sum():.1f}")
print(f"theory for the linear cycle: {NEURONS - 1 + WEIGHT ** (2 * NEURONS):.2f}")

axes.set(xlabel="lag", ylabel="squared correlation", title=f"Memory capacity of {NEURONS} neurons")
axes.legend()
figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "memory_capacity.png")
