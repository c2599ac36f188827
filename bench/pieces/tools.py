"""Initialisers, generators and metrics."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from reservoirpy import datasets, mat_gen, observables
from timing import Task

import mere

Row = tuple[str, Task, Task]


def initialisers(large: bool) -> Iterator[Row]:
    n = 3000 if large else 102
    share = 10 / n
    scaled = {"sr": 0.9, "connectivity": share}
    normal = mere.normal()
    pairs = {
        "sparse uniform": (mere.sparse(0.9), partial(mat_gen.uniform, **scaled)),
        "sparse normal": (mere.sparse(0.9, entries=normal), partial(mat_gen.normal, **scaled)),
        "sparse signs": (
            mere.sparse(0.9, entries=mere.signs()),
            partial(mat_gen.bernoulli, **scaled),
        ),
        "approximate radius": (
            mere.sparse(0.9, approximate=True),
            partial(mat_gen.fast_spectral_initialization, **scaled),
        ),
        "ring": (mere.simple_cycle(1), mat_gen.ring),
        "line": (mere.delay_line(1), mat_gen.line),
        "small world": (
            mere.small_world(degree=2, mutual=True, entries=normal),
            mat_gen.small_world,
        ),
        "clusters": (mere.clustered(density=0.1, entries=normal), mat_gen.cluster),
    }
    for name, (ours, theirs) in pairs.items():
        yield name, partial(ours, n, sparse=True), partial(theirs, n, n, seed=0)
    n = 1000 if large else 100
    for name, (ours, theirs) in {
        "dense uniform": (mere.uniform(), mat_gen.uniform),
        "dense normal": (normal, mat_gen.normal),
        "orthogonal": (mere.orthogonal(), mat_gen.orthogonal),
    }.items():
        yield name, partial(ours, n), partial(theirs, n, n, seed=0)


def generators(large: bool) -> Iterator[Row]:
    steps = 10000 if large else 500
    renamed = {
        "double_scroll": datasets.doublescroll,
        "henon": datasets.henon_map,
        "logistic": datasets.logistic_map,
        "mso": datasets.mso2,
        "rabinovich_fabrikant": partial(datasets.rabinovich_fabrikant, gamma=0.87),
        # it steps by the square of h
        "lorenz96": partial(datasets.lorenz96, h=0.1),
        # it keeps a cache of its series, so each call asks for another
        "kuramoto_sivashinsky": lambda steps: datasets.kuramoto_sivashinsky(
            steps, h=0.25 + 1e-6 * np.random.default_rng().random()
        ),
    }
    same = ["lorenz", "rossler", "multiscroll", "mackey_glass", "narma"]
    for name in [*same, *renamed]:
        theirs = renamed.get(name) or getattr(datasets, name)
        yield name, partial(getattr(mere.datasets, name), steps), partial(theirs, steps)


def metrics(large: bool) -> Iterator[Row]:
    truth, predicted = np.random.default_rng(0).uniform(size=(2, 1000000 if large else 1000, 3))
    pairs: dict[str, tuple[Any, Any]] = {
        "mse": (mere.metrics.mse, observables.mse),
        "mae": (mere.metrics.mae, observables.mae),
        "r2": (mere.metrics.r2, observables.rsquare),
    }
    norms: dict[Any, str] = {"range": "minmax", "variance": "var", "quartiles": "q1q3"}
    for over, norm in norms.items():
        pairs[f"nrmse over {over}"] = (
            partial(mere.metrics.nrmse, over=over),
            partial(observables.nrmse, norm=norm),
        )
    for name, (ours, theirs) in pairs.items():
        yield (
            name,
            partial(ours, truth, predicted, columns="pooled"),
            partial(theirs, truth, predicted),
        )
