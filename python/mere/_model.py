"""The model: layers with their weights, and the state of one stream."""

from __future__ import annotations

import os
from typing import Any, Literal, Self, overload

import numpy as np

from . import _core
from ._arrays import Array, Data, as_count, as_floats, as_matrix, split_like
from ._descriptions import Layer, core_options, unpack_layers
from ._finetuning import Optimiser, finetune
from ._holder import NETWORK, FilePath
from ._names import as_row, by_name, names_of
from ._progress import Progress, Reporting
from ._reports import CoarseReport, ExportReport, FinetuneReport, Precision, ShrinkReport
from ._shipping import coarse_grain, export, export_form, shrink, shrink_to_fit
from ._training import Trainable


class Model(Trainable):
    """A chain of layers, of which the last may be a readout.

    It does exactly what it is told; Forecaster and Regressor choose their settings themselves.
    Data has a row for each step and NaN for a missing value. Several series are a list of arrays,
    or a 3-D array. A model remembers the names of a data frame's columns, and finds them by name in
    later frames. A call that fails changes nothing, and threads that share a model take turns.

    Parameters
    ----------
    layers : Layer
        the layers, in order
    inputs, outputs : int | None
        the widths of a row; taken from the first data if absent
    seed : int, default 0
        decides all that is random
    precision : Literal['f64', 'f32'], default 'f64'
        the arithmetic of the layers
    standardise : bool, default False
        scale inputs and targets to mean 0 and deviation 1 when fitting
    priming : int, default 0
        from rest, first feed the first row so many times, as if it had always held
    """

    finetune_report: FinetuneReport | None = None  # of the latest finetune
    shrink_report: ShrinkReport | None = None  # of a model that shrink made
    coarse_report: CoarseReport | None = None  # of one that coarse_grain made

    def __init__(
        self,
        *layers: Layer,
        inputs: int | None = None,
        outputs: int | None = None,
        seed: int | None = None,
        precision: Literal["f64", "f32"] | None = None,
        standardise: bool | None = None,
        priming: int | None = None,
    ) -> None:
        options = {
            "layers": unpack_layers(layers),
            "inputs": inputs,
            "outputs": outputs,
            "seed": seed,
            "precision": precision,
            "standardise": standardise,
            "priming": priming,
        }
        self._description = _core.spec_new("network", core_options(NETWORK, options))
        self._engine = None if inputs is None else _core.engine_new(self._description)

    # ---- Running

    def step(self, row: Data) -> Array:
        """Feeds one row, and gives the output as a flat array."""
        output = _core.step(self._engine, row)
        return self._step_slowly(row) if output is None else output

    def _step_slowly(self, row: Data) -> Array:
        is_new, frame = self._engine is None, as_row(row, "the row")
        values = as_floats(self._matched(frame) if names_of(frame) else row, "the row")
        output = self._call(values.size, None, lambda engine: _core.step(engine, values))
        assert output is not None
        if is_new:
            self._note_names(frame)
        return output

    def _run(self, inputs: Data, features: bool, last_only: bool, progress: Progress) -> Any:
        is_new, (series, many) = self._engine is None, self._series(inputs)

        def run(engine: _core.Engine) -> Any:
            if not many:
                rows = _core.run(engine, series[0], features, False, report)
                return rows[-1].copy() if last_only else rows
            rows = _core.run_batch(engine, series, features, last_only, report)
            return rows if last_only else split_like(rows, inputs, series)

        with Reporting(progress) as report:
            result = self._call(series[0].shape[1], None, run)
        if is_new:
            self._note_names(inputs)
        return result

    @overload
    def run(self, inputs: Array, *, last_only: bool = ..., progress: Progress = ...) -> Array: ...
    @overload
    def run(self, inputs: Data, *, last_only: bool = ..., progress: Progress = ...) -> Any: ...
    def run(self, inputs: Data, *, last_only: bool = False, progress: Progress = False) -> Any:
        """Feeds a series from the present state, and gives a row of outputs for each row.

        Several series each run from rest, side by side, and leave the state as it is. With
        `last_only`, it gives only the last row of each series.
        """
        return self._run(inputs, False, last_only, progress)

    @overload
    def features(
        self, inputs: Array, *, last_only: bool = ..., progress: Progress = ...
    ) -> Array: ...
    @overload
    def features(self, inputs: Data, *, last_only: bool = ..., progress: Progress = ...) -> Any: ...
    def features(self, inputs: Data, *, last_only: bool = False, progress: Progress = False) -> Any:
        """As run, but gives what the readout sees. It needs no readout."""
        return self._run(inputs, True, last_only, progress)

    def forecast(
        self, steps: int, *, known: Data | None = None, progress: Progress = False
    ) -> Array:
        """Feeds outputs back as inputs, and gives the next `steps` rows.

        They follow the last target after a fit, and the last output after a run or a step. Any
        further inputs, such as parameters, are `known`: a row for each step, or one for all.
        """
        return self._close_loop(steps, known, False, progress)

    def forecast_spread(
        self, steps: int, *, known: Data | None = None, progress: Progress = False
    ) -> Array:
        """Gives the deviation of an ensemble's members, if each forecast alone from the state.

        The state does not move, so call this before forecast.
        """
        return self._close_loop(steps, known, True, progress)

    def run_spread(self, inputs: Data, *, progress: Progress = False) -> Array:
        """Gives the deviation of an ensemble's members, as run would drive them from the state."""
        with Reporting(progress) as report:
            return _core.run_spread(self._built(), self._rows(inputs), report)

    def _close_loop(self, steps: int, known: Any, spread: bool, progress: Progress) -> Array:
        engine, steps = self._built(), as_count(steps, "steps")
        if known is not None:
            inputs, outputs = _core.widths(engine)
            names = _core.names(engine)[0]
            known = by_name(known, names[outputs:] if names else None, "the known inputs")
            known = np.atleast_1d(as_floats(known, "the known inputs"))
            if known.shape in ((inputs - outputs,), (1, inputs - outputs)):
                known = np.broadcast_to(known, (steps, inputs - outputs))
            known = as_matrix(known, "the known inputs")
        with Reporting(progress) as report:
            return _core.forecast(engine, steps, known, spread, report)

    def reset(self) -> Self:
        """Puts the state at rest."""
        if self._engine is not None:
            _core.reset(self._engine)
        return self

    def finetune(
        self,
        inputs: Data,
        targets: Data,
        *,
        steps: int = 1,
        epochs: int | None = None,
        optimiser: Optimiser | None = None,
        warmup: int | None = None,
        seed: int = 0,
        progress: Progress = False,
    ) -> Self:
        """Trains the neurons' own weights and leaks, in place, and sets `finetune_report`.

        The model must be fitted, and the data and the state afterwards are as for fit. With `steps`
        above 1 it minimises the error of closed-loop forecasts of that length. The last fifth of
        the rows validates: without a gain there, the model stays as it is, with a warning.
        """
        data = self._examples(inputs, targets, False)
        settings = (steps, epochs, optimiser, warmup, seed, False)
        self.finetune_report = finetune(self._built(), data, "rows", *settings, progress)
        self._has_learned |= self.finetune_report.improved
        return self

    # ---- Shipping

    def shrink(
        self,
        inputs: Data,
        targets: Data,
        neurons: int | None = None,
        *,
        tolerance: float | None = None,
        warmup: int | None = None,
        seed: int = 0,
        from_fresh: bool = False,
        force: bool = False,
        progress: Progress = False,
    ) -> Self:
        """Gives a model with far fewer neurons that does the same job, with its `shrink_report`.

        It has that many `neurons`, or else the fewest whose validation error exceeds this model's
        by at most the share `tolerance` (0.05). A worse result raises ValueError, unless `force`.
        The data is as for fit, and the warm-up is by default as long as the model's memory.
        `from_fresh` tunes a fresh reservoir instead, as a control.
        """
        series, wanted = self._examples(inputs, targets, False)
        settings = (neurons, tolerance, warmup, seed, from_fresh, force)
        engine, report = shrink(self._built(), series, wanted, False, *settings, progress)
        small = self._of(engine)
        small.shrink_report = report
        return small

    def coarse_grain(
        self,
        inputs: Data | None = None,
        targets: Data | None = None,
        *,
        top: float | None = None,
        threshold: float | None = None,
        summed: bool = False,
        warmup: int | None = None,
        seed: int = 0,
        force: bool = False,
        progress: Progress = False,
    ) -> Self:
        """Gives a model whose strongly joined neurons are merged, with its `coarse_report`.

        Links merge while they exceed `threshold`, or else the weight that the share `top` (0.01) of
        the positive ones exceed. The readout is fitted to this model's outputs, on any given inputs
        or on those that it remembers from its fit, until it is saved. `summed` adds up its weights
        instead. Given targets too, the result is fitted to them and scored. A result with over
        twice the error raises ValueError, unless `force`.
        """
        if summed and inputs is not None:
            raise TypeError("a summed readout takes no data")
        series, wanted = (
            (self._series(inputs)[0], None)
            if inputs is not None and targets is None
            else self._any_examples(inputs, targets)
        )
        settings = (top, threshold, warmup, seed, force, progress, summed)
        engine, report = coarse_grain(self._built(), series, wanted, False, *settings)
        small = self._of(engine)
        small.coarse_report = report
        return small

    def shrink_to_fit(
        self,
        inputs: Data,
        targets: Data,
        *,
        flash: int | None = None,
        ram: int | None = None,
        weights: int | None = None,
        precision: Precision = "f32",
        arduino: bool = False,
        seed: int = 0,
        progress: Progress = False,
    ) -> tuple[Self, ExportReport]:
        """Gives the best model whose export takes at most so many bytes, and its report."""
        limits = {"flash": flash, "ram": ram, "weights": weights}
        form = export_form(precision, arduino)
        data = (*self._examples(inputs, targets, False), False)
        engine, report = shrink_to_fit(self._built(), data, limits, form, seed, progress)
        return self._of(engine), report

    def export(
        self,
        path: FilePath,
        inputs: Data | None = None,
        targets: Data | None = None,
        *,
        precision: Precision | None = None,
        arduino: bool = False,
        warmup: int = 0,
        force: bool = False,
        progress: Progress = False,
    ) -> ExportReport:
        """Writes the model as NAME.c, which `path` names, and NAME.h: C99 that needs only libm.

        Given data, it measures what the precision costs, and refits the exported readout if
        that helps; "i16" and "i8" need data. Code that would be worse than the model is refused,
        unless `force`. With `arduino`, it writes a library in the folder NAME.
        """
        series, wanted = self._any_examples(inputs, targets)
        form = export_form(precision, arduino)
        return export(self._built(), path, series, wanted, form, warmup, force, progress)


def load(path: FilePath) -> Model:
    """Reads a model file from Python, C or the command. A truncated or altered one is refused."""
    os.stat(path)  # noqa: PTH116 - raises FileNotFoundError, where the library has only OSError
    return Model._of(_core.load(os.fsencode(path)))
