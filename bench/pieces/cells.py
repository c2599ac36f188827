"""Cells and feature layers. Both libraries get the same weights and data, and must agree."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from common import Array
from reservoirpy import nodes
from scipy import sparse
from timing import Task

import mere

INPUTS = 3
WARMUP = 100


@dataclass
class Size:
    neurons: int
    rows: int
    taps: int = 2  # of NVAR
    order: int = 2

    def __post_init__(self) -> None:
        self.random = np.random.default_rng(self.neurons)
        self.u = self.random.uniform(-1, 1, (self.rows, INPUTS))

    def weights(self, inputs: int = INPUTS) -> tuple[dict[str, Any], dict[str, Any]]:
        """One cell's weights, 10 recurrent ones a neuron, as mere and ReservoirPy name them."""
        w = sparse.csr_array(mere.sparse(0.9)(self.neurons, seed=inputs))
        win = self.random.uniform(-1, 1, (self.neurons, inputs)) / np.sqrt(inputs)
        if inputs > 2 * INPUTS:
            win = sparse.csr_array(mere.sparse(degree=10, scale=0.3)(self.neurons, inputs))
        bias = self.random.uniform(-0.5, 0.5, self.neurons)
        ours = {"neurons": self.neurons, "weights": w, "input_weights": win, "bias": bias}
        return ours, {"W": w.copy(), "Win": win, "bias": bias}


def running(size: Size, layers: list[Any], peer: Any) -> tuple[Task, Task]:
    model = mere.Model(*layers, inputs=INPUTS)
    peer.initialize(size.u)
    return lambda: model.run(size.u), lambda: peer.run(size.u)


def es2n(size: Size) -> tuple[Task, Task]:
    ours, theirs = size.weights()
    o = mere.orthogonal()(size.neurons)
    cell = mere.ES2N(**ours, proximity=0.5, orthogonal_weights=o)
    return running(size, [cell], nodes.ES2N(**theirs, proximity=0.5, O=o))


def nvar(size: Size) -> tuple[Task, Task]:
    monomials = mere.Polynomial(size.order, min_degree=size.order)
    layers = [mere.Delay(size.taps - 1), mere.Extend(monomials)]
    return running(size, layers, nodes.NVAR(size.taps, size.order))


def deep(size: Size) -> tuple[Task, Task]:
    ours, theirs = zip(size.weights(), size.weights(size.neurons), strict=True)
    peer = nodes.Reservoir(**theirs[0]) >> nodes.Reservoir(**theirs[1])
    return running(size, [mere.ESN(**each) for each in ours], peer)


def with_feedback(size: Size) -> tuple[mere.Model, Any, Array]:
    ours, theirs = size.weights()
    feedback = size.random.uniform(-0.1, 0.1, (size.neurons, 1))
    model = mere.Model(mere.ESN(**ours, feedback_weights=feedback), mere.Ridge(1e-2))
    reservoir = nodes.Reservoir(**{**theirs, "Win": np.hstack([theirs["Win"], feedback])})
    readout = nodes.Ridge(1e-2)
    return model, (reservoir >> readout) & (reservoir << readout), np.roll(size.u[:, :1], 1)


def feedback_fit(size: Size) -> tuple[Task, Task]:
    model, peer, y = with_feedback(size)
    return (
        lambda: model.fit(size.u, y, warmup=WARMUP).weights(-1).ravel(),
        lambda: np.ravel(peer.fit(size.u, y, warmup=WARMUP).nodes[-1].Wout),
    )


def feedback_run(size: Size) -> tuple[Task, Task]:
    model, peer, y = with_feedback(size)
    model.fit(size.u, y, warmup=WARMUP)
    peer.fit(size.u, y, warmup=WARMUP)
    return lambda: model.run(size.u), lambda: peer.run(size.u)


def intrinsic_cells(size: Size) -> tuple[Any, Any]:
    ours, theirs = size.weights()
    return mere.IntrinsicPlasticity(**ours, sigma=0.2), nodes.IPReservoir(**theirs, sigma=0.2)


def intrinsic_fit(size: Size) -> tuple[Task, Task]:
    cell, peer = intrinsic_cells(size)
    model = mere.Model(cell, inputs=INPUTS)
    return (
        lambda: model.fit_plasticity(size.u).weights(0, "gain"),
        lambda: np.copy(peer.fit(size.u).a),
    )


def intrinsic_run(size: Size) -> tuple[Task, Task]:
    cell, peer = intrinsic_cells(size)
    return running(size, [cell], peer)


def local_cells(size: Size) -> tuple[Any, Any]:
    ours, theirs = size.weights()
    return mere.LocalPlasticity(**ours), nodes.LocalPlasticityReservoir(**theirs, eta=1e-6)


def local_fit(size: Size) -> tuple[Task, Task]:
    """There is no result to compare, since ReservoirPy's fit does not advance the state."""
    cell, peer = local_cells(size)
    model = mere.Model(cell, inputs=INPUTS)
    return lambda: model.fit_plasticity(size.u) and None, lambda: peer.fit(size.u) and None


def local_run(size: Size) -> tuple[Task, Task]:
    cell, peer = local_cells(size)
    return running(size, [cell], peer)


def batch(size: Size) -> tuple[Task, Task]:
    """Both run each sequence of 20 rows from rest, and read out its last state."""
    sequences = size.u.reshape(-1, 20, INPUTS)
    labels = np.arange(len(sequences)) % 2.0
    ours, theirs = size.weights()
    layers = mere.Model(mere.ESN(**ours), mere.Ridge(penalty=1), standardise=False)
    regressor = mere.SequenceRegressor(model=layers).fit(sequences, labels)
    reservoir, ridge = nodes.Reservoir(**theirs), nodes.Ridge(ridge=1)
    reservoir.initialize(sequences[0])

    def last_states() -> Array:
        reservoir.reset()
        return np.asarray(reservoir.run(sequences))[:, -1]

    ridge.fit(last_states(), labels[:, None])
    return lambda: regressor.predict(sequences), lambda: ridge.run(last_states())[:, 0]


PIECES = {
    "batch of sequences": batch,
    "ES2N": es2n,
    "NVAR": nvar,
    "deep ESN, 2 layers": deep,
    "feedback: fit": feedback_fit,
    "feedback: run": feedback_run,
    "intrinsic plasticity: fit": intrinsic_fit,
    "intrinsic plasticity: run": intrinsic_run,
    "local plasticity: fit": local_fit,
    "local plasticity: run": local_run,
}


def sizes(name: str) -> list[Size]:
    rows = 300 if PIECES[name] is local_fit else 4000  # ReservoirPy takes milliseconds a row there
    return [Size(100, rows, taps=2, order=2), Size(1000, rows, taps=6, order=3)]
