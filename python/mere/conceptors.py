"""Conceptors (Jaeger 2014): their algebra, and reservoirs that generate stored patterns.

A conceptor is a symmetric NumPy matrix, and several are stacked along a first axis.
"""

from __future__ import annotations

import numpy as np

from . import _core
from ._arrays import Array, Data, as_count, as_floats, as_matrix, as_series
from ._model import Model
from ._progress import Progress, Reporting

__all__ = [
    "adapt",
    "and_",
    "attenuation",
    "compare_apertures",
    "correlation",
    "filter_features",
    "fit_filtered",
    "from_correlation",
    "from_states",
    "generate",
    "morph",
    "not_",
    "or_",
    "quota",
    "set_conceptor",
    "singular_values",
    "store",
]


def _matrix(conceptor: Data) -> Array:
    return as_matrix(conceptor, "the conceptor")


def _unstack(rows: Array) -> Array:
    return rows.reshape(-1, rows.shape[1], rows.shape[1])


# ---- Algebra


def correlation(states: Data) -> Array:
    """X' X / rows, for states with a row for each step, which are not centred."""
    return _core.correlation(as_matrix(states, "the states"))


def from_correlation(matrix: Data, aperture: float) -> Array:
    """R (R + aperture^-2 I)^-1."""
    return _core.conceptor(as_matrix(matrix, "the correlation"), aperture)


def from_states(states: Data, aperture: float) -> Array:
    """The conceptor of these states' correlation."""
    return from_correlation(correlation(states), aperture)


def adapt(conceptor: Data, factor: float) -> Array:
    """Multiplies the aperture by a factor from 0 to infinity."""
    return _core.conceptor_adapt(_matrix(conceptor), factor)


def singular_values(conceptor: Data) -> Array:
    """Lists them downwards."""
    return _core.conceptor_singular_values(_matrix(conceptor))


def quota(conceptor: Data) -> float:
    """The share of the state space that it takes up: its mean singular value."""
    return _core.conceptor_quota(_matrix(conceptor))


def not_(conceptor: Data) -> Array:
    """I - C."""
    return _core.conceptor_not(_matrix(conceptor))


def and_(first: Data, second: Data, tolerance: float = 0.0) -> Array:
    """(C^-1 + B^-1 - I)^-1, or its limit where they are singular.

    An eigenvalue counts as 0 up to `tolerance` times the largest, and always up to rounding.
    """
    return _core.conceptor_combine(_matrix(first), _matrix(second), tolerance, False)


def or_(first: Data, second: Data, tolerance: float = 0.0) -> Array:
    """NOT (NOT C AND NOT B), which is the conceptor of the sum of their correlations."""
    return _core.conceptor_combine(_matrix(first), _matrix(second), tolerance, True)


def morph(conceptors: Data, weights: Data) -> Array:
    """Their weighted sum. Weights outside 0 to 1 extrapolate."""
    stack, column = as_floats(conceptors, "the conceptors"), as_matrix(weights, "the weights")
    if stack.ndim != 3 or stack.shape != (len(column), stack.shape[2], stack.shape[2]):
        raise ValueError(f"{len(column)} weights need as many square matrices, not {stack.shape}")
    return _core.conceptor_morph(_matrix(stack.reshape(-1, stack.shape[2])), column)


# ---- Generating patterns


def store(
    model: Model,
    patterns: Data,
    aperture: float | Data = 10.0,
    *,
    warmup: int = 500,
    weights_penalty: float = 1e-4,
    readout_penalty: float = 1e-2,
    start: Data | None = None,
    progress: Progress = False,
) -> tuple[Model, Array]:
    """Gives a new model that can generate each of the patterns, and their conceptors.

    `model` is one ESN, ES2N or ResESN. There is one aperture, or one for each pattern. The new
    model ignores its input and has the first conceptor. At rest its state is `start`, or random.
    """
    series, _ = as_series(
        model._matched(patterns), "the patterns", model.info.inputs if model._engine else None
    )
    apertures = as_floats(aperture, "the aperture")
    settings = (
        np.full((len(series), 1), apertures) if apertures.ndim == 0 else apertures.reshape(-1, 1),
        as_count(warmup, "warmup"),
        weights_penalty,
        readout_penalty,
        None if start is None else as_matrix(start, "the start"),
    )
    with Reporting(progress) as report:
        loaded, rows = model._call(
            series[0].shape[1],
            None,
            lambda engine: _core.store_patterns(engine, series, *settings, report),
        )
    return Model._of(loaded), _unstack(rows)


def set_conceptor(model: Model, conceptor: Data) -> Model:
    """Replaces the conceptor of a model that has one. Its state runs on."""
    _core.set_conceptor(model._built(), _matrix(conceptor))
    return model


def generate(model: Model, conceptor: Data, steps: int, *, discard: int = 200) -> Array:
    """Runs a copy from rest under that conceptor, and gives the `steps` rows after `discard`."""
    rows = as_count(discard, "discard") + as_count(steps, "steps")
    copy = set_conceptor(model.copy(), conceptor).reset()
    return copy.run(np.zeros((rows, copy.info.inputs)))[discard:]


def attenuation(model: Model, *, steps: int = 500, discard: int = 200) -> float:
    """The share of the state's energy that the model's conceptor removes, in a run from rest."""
    return _core.attenuation(model._built(), as_count(discard, "discard"), as_count(steps, "steps"))


def compare_apertures(
    model: Model, factors: Data, *, steps: int = 500, discard: int = 200
) -> tuple[float, Array]:
    """Adapts the model's conceptor by each factor: gives the best, and each one's attenuation."""
    column = as_matrix(factors, "the factors")
    best, attenuations = _core.compare_apertures(
        model._built(), column, as_count(discard, "discard"), as_count(steps, "steps")
    )
    return float(column[best, 0]), attenuations


# ---- Filtering features


def fit_filtered(
    model: Model,
    inputs: Data,
    targets: Data,
    aperture: float = 1.0,
    *,
    warmup: int = 0,
    progress: Progress = False,
) -> Array:
    """Fits the readout to several series, each seen through its own conceptor, and gives those."""

    def fit(*fitting: object) -> Array:
        return _core.fit_filtered(fitting, aperture)

    return _unstack(model._train(fit, inputs, targets, warmup, False, progress, anew=True))


def filter_features(model: Model, conceptor: Data) -> Model:
    """Gives a copy, at rest, whose readout sees the features through the conceptor."""
    return Model._of(_core.filter_features(model._built(), _matrix(conceptor)))
