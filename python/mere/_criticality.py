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
    added, and decides the `regime`. `activity_ratio` compares the spikes of successive steps, and
    is near 1 under any steady drive. `sizes` and `durations` are those of the avalanches that the
    added spikes start, of which some may be `unfinished`.
    """

    regime: Literal["subcritical", "critical", "supercritical", "saturated"]
    firing_rate: float
    activity_ratio: float
    perturbation_ratio: float
    perturbation_error: float
    window: int
    sizes: PowerLaw
    durations: PowerLaw
    unfinished: int
    summary: str


class StrengthReport(NamedTuple):
    """The weakest input strength at which the perturbation ratio crosses 1.

    `model` is a copy with that strength, whose readout must be fitted again. It is None if there is
    no crossing, and the strength is then the one that came nearest. `ratios` has the ratio at each
    of the `strengths` that were tried.
    """

    model: Model | None
    input_strength: float
    perturbation_ratio: float
    strengths: Array
    ratios: Array
    summary: str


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
    trials: int = 2000,
    window: int | None = None,
    longest: int = 100,
    seed: int = 0,
    progress: Progress = False,
) -> CriticalityReport:
    """Drives a spiking layer from rest, and adds `trials` single spikes to copies of its state.

    Each spike's effects are counted over `window` steps, by default the layer's time scale, and its
    avalanche is followed for up to `longest`. The model is left as it is, and need not be fitted.
    """
    settings = (warmup, trials, optional_count(window, "window"), longest, seed)
    fields = _measure(_core.criticality, model, inputs, layer, settings, progress)
    for name in ("sizes", "durations"):
        fields[name] = PowerLaw(*fields[name])
    return CriticalityReport(**fields)


def tune_input_strength(
    model: Model,
    inputs: Data,
    layer: int | None = None,
    *,
    warmup: int | None = None,
    trials: int = 2000,
    window: int | None = None,
    seed: int = 0,
    progress: Progress = False,
) -> StrengthReport:
    """Looks for the critical input strength, from 1/1024 to 1024 times the layer's own.

    The arguments are those of criticality, and the model is left as it is.
    """
    settings = (warmup, trials, optional_count(window, "window"), 1, seed)
    engine, *rest = _measure(_core.tune_input_strength, model, inputs, layer, settings, progress)
    return StrengthReport._make([engine and Model._of(engine), *rest])
