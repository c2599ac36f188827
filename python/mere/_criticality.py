"""Whether a spiking layer is critical, and the input strength at which it would be."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Array, Data, as_count, as_floats
from ._holder import Result
from ._model import Model
from ._progress import Progress, Reporting
from ._shipping import optional_count


class PowerLaw(NamedTuple):
    """Whole numbers, and the law x^-exponent fitted to the `fitted` from `least` to `most`.

    The exponent is by maximum likelihood, with a standard `error`; it is NaN if there are too few
    values. `densities` and `law` are the measured and fitted probabilities in bins at `centres`.
    """

    values: NDArray[np.intp]
    exponent: float
    error: float
    least: int
    most: int
    fitted: int
    centres: Array
    densities: Array
    law: Array


class CriticalityReport(NamedTuple):
    """How activity spreads, which `summary` says in words.

    `perturbation_ratio` is the mean number of spikes that differ within `window` steps after one is
    added, over so many `trials`. It decides the `regime`, unless its standard error is too large or
    the avalanches contradict it. `activity_ratio` compares the spikes of successive steps, and is
    near 1 under any steady drive. `sizes` and `durations` are those of the avalanches that the
    added spikes start, of which some may be `unfinished`.
    """

    regime: Literal["subcritical", "critical", "supercritical", "saturated", "undecided"]
    firing_rate: float
    activity_ratio: float
    perturbation_ratio: float
    perturbation_error: float
    window: int
    sizes: PowerLaw
    durations: PowerLaw
    unfinished: int
    summary: str
    trials: int


class StrengthReport(NamedTuple):
    """The weakest input strength, or else recurrent gain, at which the ratio crosses 1.

    `model` is a copy at the crossing, whose readout must be fitted again. It is None if no crossing
    can be placed within 20%, and the figures are then those that came nearest. `ratios` and their
    standard `errors` belong to the `strengths` that were tried, and likewise for the `gains`.
    """

    model: Model | None
    input_strength: float
    perturbation_ratio: float
    strengths: Array
    ratios: Array
    summary: str
    recurrent_gain: float
    perturbation_error: float
    errors: Array
    gains: Array
    gain_ratios: Array
    gain_errors: Array


def fit_power_law(values: Data, least: int = 1, most: int | None = None) -> PowerLaw:
    """Fits a discrete power law to those of some whole numbers that lie from `least` to `most`."""
    numbers = as_floats(values, "the values").ravel()
    if not ((numbers >= 0) & (numbers <= 2**53) & (numbers == np.floor(numbers))).all():
        raise ValueError("the values must be whole numbers, 0 or more")
    limits = as_count(least, "least"), sys.maxsize if most is None else as_count(most, "most")
    return PowerLaw(*_core.fit_power_law(numbers.astype(np.uintp), *limits))


def _measure(
    function: Callable[..., Result],
    model: Model,
    inputs: Data,
    layer: int | None,
    settings: tuple[int | None, ...],
    progress: Progress,
) -> Result:
    if not isinstance(model, Model):
        raise TypeError(f"a mere.Model is needed, not {type(model).__name__}")
    rows = model._rows(inputs)
    with Reporting(progress) as callback:
        return model._call(
            rows.shape[1],
            None,
            lambda engine: function(
                engine, rows, model._spiking_layer(engine, layer), *settings, callback
            ),
        )


def criticality(
    model: Model,
    inputs: Data,
    layer: int | None = None,
    *,
    warmup: int | None = None,
    trials: int | None = None,
    window: int | None = None,
    longest: int = 100,
    seed: int = 0,
    progress: Progress = False,
) -> CriticalityReport:
    """Drives a spiking layer from rest, and adds `trials` single spikes to copies of its state.

    Each spike's effects are counted over `window` steps, by default the layer's time scale, and its
    avalanche is followed for up to `longest`. By default, trials go on until the regime is clear.
    The model is left as it is, and need not be fitted.
    """
    settings = (warmup, trials, optional_count(window, "window"), longest, seed, 0)
    fields = _measure(_core.criticality, model, inputs, layer, settings, progress)
    for name in ("sizes", "durations"):
        fields[name] = PowerLaw(*fields[name])
    return CriticalityReport(**fields)


def tune_input_strength(
    model: Model,
    inputs: Data,
    layer: int | None = None,
    *,
    move: Literal["strength", "gain"] | None = None,
    warmup: int | None = None,
    trials: int | None = None,
    window: int | None = None,
    seed: int = 0,
    progress: Progress = False,
) -> StrengthReport:
    """Looks for the critical input strength, from 1/1024 to 1024 times the layer's own.

    Without a clear crossing there, it looks for a gain on the recurrent weights instead; `move`
    allows only one of them. The rest is as for criticality, and the model is left as it is.
    """
    moves = (None, "strength", "gain")
    if move not in moves:
        raise ValueError(f'move must be "strength", "gain" or None, not {move!r}')
    settings = (warmup, trials, optional_count(window, "window"), 1, seed, moves.index(move))
    engine, *rest = _measure(_core.tune_input_strength, model, inputs, layer, settings, progress)
    return StrengthReport._make([engine and Model._of(engine), *rest])
