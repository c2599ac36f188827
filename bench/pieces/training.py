"""Ways of training. RLS has no bias here, since ReservoirPy's is not a least-squares one."""

from typing import Any

import numpy as np
from common import Array
from reservoirpy import nodes, observables
from sklearn.linear_model import Lasso, Ridge
from timing import Task

import mere

from .cells import Size

PARTS = 4


def target(size: Size) -> Array:
    return np.roll(size.u[:, :1], 1) * size.u[:, 1:2]


def learning(size: Size, model: mere.Model, peer: Any, readout: Any) -> tuple[Task, Task]:
    y = target(size)

    def ours() -> Array:
        model.learn(size.u, y)
        return np.ravel(model.weights(-1))

    def theirs() -> Array:
        peer.partial_fit(size.u, y)
        return np.array(readout.Wout).ravel()

    return ours, theirs


def online(size: Size, layer: mere.Layer, readout: Any) -> tuple[Task, Task]:
    ours, theirs = size.weights()
    model = mere.Model(mere.ESN(**ours), layer)
    return learning(size, model, nodes.Reservoir(**theirs) >> readout, readout)


def rls(size: Size) -> tuple[Task, Task]:
    return online(size, mere.RLS(1.0, intercept=False), nodes.RLS(1.0, fit_bias=False))


def lms(size: Size) -> tuple[Task, Task]:
    return online(size, mere.LMS(1 / size.neurons), nodes.LMS(1 / size.neurons))


def force(size: Size) -> tuple[Task, Task]:
    ours, theirs = size.weights()
    feedback = size.random.uniform(-0.1, 0.1, (size.neurons, 1))
    model = mere.Model(mere.ESN(**ours, feedback_weights=feedback), mere.RLS(1.0, intercept=False))
    reservoir = nodes.Reservoir(**{**theirs, "Win": np.hstack([theirs["Win"], feedback])})
    readout = nodes.RLS(1.0, fit_bias=False)
    return learning(size, model, (reservoir >> readout) & (reservoir << readout), readout)


def incremental(size: Size) -> tuple[Task, Task]:
    """Both solve after each part. ReservoirPy has no one call for it, so its sums are kept here."""
    ours, theirs = size.weights()
    parts = list(zip(np.split(size.u, PARTS), np.split(target(size), PARTS), strict=True))
    model = mere.Model(mere.ESN(**ours), mere.Ridge(1.0))
    reservoir, readout = nodes.Reservoir(**theirs), nodes.Ridge(1.0)
    readout.initialize(np.zeros((1, size.neurons)), np.zeros((1, 1)))

    def with_mere() -> Array:
        for u, y in parts:
            model.partial_fit(u, y)
        return np.ravel(model.weights(-1))

    def with_peer() -> Array:
        sums: list[Any] = []
        for u, y in parts:
            new = readout.worker(reservoir.run(u), y)
            sums = [a + b for a, b in zip(sums, new, strict=True)] if sums else list(new)
            readout.master([sums])
        return np.array(readout.Wout).ravel()

    return with_mere, with_peer


def with_estimator(size: Size, kind: Any, alpha: float) -> tuple[mere.EstimatorModel, Any]:
    ours, theirs = size.weights()
    model = mere.EstimatorModel(mere.ESN(**ours), estimator=kind(alpha=alpha))
    return model, nodes.Reservoir(**theirs) >> nodes.ScikitLearnNode(kind, alpha=alpha)


def estimator_fit(size: Size) -> tuple[Task, Task]:
    """The estimator's own time is in both figures. ReservoirPy's node ignores a warm-up."""
    (model, peer), y = with_estimator(size, Ridge, 1.0), target(size)
    return (
        lambda: np.ravel(model.fit(size.u, y).estimator_.coef_),
        lambda: np.ravel(peer.fit(size.u, y).nodes[-1].instances.coef_),
    )


def estimator_run(size: Size) -> tuple[Task, Task]:
    (model, peer), y = with_estimator(size, Lasso, 0.01), target(size)
    model.fit(size.u, y)
    peer.fit(size.u, y)
    return lambda: model.run(size.u), lambda: peer.run(size.u)


def capacity(size: Size) -> tuple[Task, Task]:
    ours, theirs = size.weights(1)
    model = mere.Model(mere.ESN(**ours), mere.Ridge(1e-2))
    peer = nodes.Reservoir(**theirs) >> nodes.Ridge(1e-2)
    signal, lags = size.u[:, :1].copy(), size.rows // 10
    return (
        lambda: mere.memory_capacity(model, lags, signal=signal),
        lambda: observables.memory_capacity(peer, lags, as_list=True, series=signal),
    )


PIECES = {
    "RLS": rls,
    "LMS": lms,
    "FORCE": force,
    f"incremental ridge, {PARTS} parts": incremental,
    "scikit-learn Ridge: fit": estimator_fit,
    "scikit-learn Lasso: run": estimator_run,
    "memory capacity, rows / 10 lags": capacity,
}


def sizes(name: str) -> list[Size]:
    slow = PIECES[name] in (rls, force)  # ReservoirPy takes milliseconds a row there
    return [Size(100, 2000), Size(1000, 300 if slow else 4000)]
