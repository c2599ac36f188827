"""The model: layers with their weights, and the state of one stream."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any, Literal, Self, TypeAlias, TypeVar, overload

import numpy as np

from . import _core
from ._arrays import (
    Array,
    Data,
    as_floats,
    as_series,
    as_targets,
    dense_weights,
    sparse_weights,
    split_like,
)
from ._descriptions import Layer, core_options, from_core, given_options, show_call, unpack_layers
from ._inspection import LayerInfo, ModelInfo, layer_table
from ._kinds import KINDS
from ._progress import Progress, Reporting
from ._sums import Sums

FilePath: TypeAlias = "str | bytes | os.PathLike[str] | os.PathLike[bytes]"
Result = TypeVar("Result")

_NETWORK = KINDS["network"]


class Model:
    """A chain of layers, of which the last may be a readout.

    It does exactly what it is told; Forecaster and Regressor choose their settings themselves.
    Data has a row for each step and NaN for a missing value. Several series are a list of arrays,
    or a 3-D array. A call that fails changes nothing, and threads that share a model take turns.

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
    """

    _description: _core.Spec
    _engine: _core.Engine | None  # built once the widths are known

    def __init__(
        self,
        *layers: Layer,
        inputs: int | None = None,
        outputs: int | None = None,
        seed: int | None = None,
        precision: Literal["f64", "f32"] | None = None,
        standardise: bool | None = None,
    ) -> None:
        options = {
            "layers": unpack_layers(layers),
            "inputs": inputs,
            "outputs": outputs,
            "seed": seed,
            "precision": precision,
            "standardise": standardise,
        }
        self._description = _core.spec_new("network", core_options(_NETWORK, options))
        self._engine = None if inputs is None else _core.engine_new(self._description)

    @classmethod
    def _of(cls, description: _core.Spec | None, engine: _core.Engine | None) -> Self:
        model = cls.__new__(cls)
        model._description = description or _core.network(engine)  # type: ignore[arg-type]
        model._engine = engine
        return model

    # ---- Building

    def _built(self) -> _core.Engine:
        """Gives the engine to a call that has no data to take widths from."""
        if self._engine is None:
            try:
                self._call(None, None, lambda engine: None)
            except ValueError as error:
                if '"inputs" is needed' not in str(error):
                    raise
                raise ValueError(
                    "the model has seen no data yet: fit it, or state its width with inputs="
                ) from None
        assert self._engine is not None
        return self._engine

    def _call(
        self, inputs: int | None, outputs: int | None, call: Callable[[_core.Engine], Result]
    ) -> Result:
        """Calls with an engine for these widths. A new one is kept only if the call succeeds."""
        seen = self._engine
        if seen is not None:
            known_inputs, known_outputs = _core.widths(seen)
            # until a readout is fitted, its width is only a guess
            if outputs in (None, known_outputs) or ModelInfo(*_core.about(seen)).ready:
                return call(seen)
            inputs = known_inputs
        stated = dict(_core.spec_given(self._description))
        widths = {"inputs": inputs, "outputs": outputs}
        unstated = {name: width for name, width in widths.items() if width and name not in stated}
        engine = _core.engine_new(_core.spec_with(self._description, unstated))
        result = call(engine)
        if self._engine is not seen:  # another thread built one meanwhile
            return self._call(inputs, outputs, call)
        self._engine = engine
        return result

    def _series(self, inputs: Data) -> tuple[tuple[Array, ...], bool]:
        engine = self._engine
        return as_series(inputs, "the inputs", None if engine is None else _core.widths(engine)[0])

    def _examples(
        self, inputs: Data, targets: Data, last_only: bool
    ) -> tuple[tuple[Array, ...], tuple[Array, ...]]:
        series, many = self._series(inputs)
        return series, as_targets(targets, series, many, last_only)

    def _train(
        self,
        function: Callable[..., Result],
        inputs: Data,
        targets: Data,
        warmup: int,
        last_only: bool,
        progress: Progress,
    ) -> Result:
        series, wanted = self._examples(inputs, targets, last_only)
        with Reporting(progress) as report:
            return self._call(
                series[0].shape[1],
                wanted[0].shape[1],
                lambda engine: function(engine, series, wanted, warmup, last_only, report),
            )

    # ---- Training

    def fit(
        self,
        inputs: Data,
        targets: Data,
        warmup: int = 0,
        *,
        last_only: bool = False,
        progress: Progress = False,
    ) -> Self:
        """Trains the readout to put out row t of `targets` for row t of `inputs`.

        Each series starts from rest, and its first `warmup` rows are not fitted. The state is left
        at the end of the last series, ready to forecast. With `last_only`, `targets` has one row
        for each series, which is fitted at that series' last step. `progress` is True for a bar,
        or a function of a stage and a fraction, which may raise to stop the call.
        """
        self._train(_core.fit, inputs, targets, warmup, last_only, progress)
        return self

    def partial_fit(
        self,
        inputs: Data,
        targets: Data,
        warmup: int = 0,
        *,
        last_only: bool = False,
        progress: Progress = False,
    ) -> Self:
        """Fits a ridge readout to these rows and to those of all earlier calls of partial_fit.

        One series goes on from the present state, so a long one can come in pieces; several each
        start from rest. A model that standardises takes its scaling from the first call.
        """
        self._train(_core.partial_fit, inputs, targets, warmup, last_only, progress)
        return self

    def fit_scaling(
        self, inputs: Data, targets: Data, warmup: int = 0, *, last_only: bool = False
    ) -> Self:
        """Settles the widths and, if the model standardises, its scaling. It precedes sums."""
        self._train(_core.fit_scaling, inputs, targets, warmup, last_only, False)
        return self

    def sums(
        self,
        inputs: Data,
        targets: Data,
        warmup: int = 0,
        *,
        last_only: bool = False,
        progress: Progress = False,
    ) -> Sums:
        """Runs each series from rest, and gives what a ridge readout needs to know of them."""
        return Sums(*self._train(_core.sums, inputs, targets, warmup, last_only, progress))

    def solve(self, sums: Sums) -> Self:
        """Fits the ridge readout to sums from this model or from its copies."""
        _core.solve(self._built(), sums.data)
        return self

    # ---- Running

    def step(self, row: Data) -> Array:
        """Feeds one row, and gives the output as a flat array."""
        output = _core.step(self._engine, row)
        return self._step_slowly(row) if output is None else output

    def _step_slowly(self, row: Data) -> Array:
        values = as_floats(row, "the row")
        output = self._call(values.size, None, lambda engine: _core.step(engine, values))
        assert output is not None
        return output

    def _run(self, inputs: Data, features: bool, last_only: bool, progress: Progress) -> Any:
        series, many = self._series(inputs)

        def run(engine: _core.Engine) -> Any:
            if not many:
                rows = _core.run(engine, series[0], features, report)
                return rows[-1].copy() if last_only else rows
            rows = _core.run_batch(engine, series, features, last_only, report)
            return rows if last_only else split_like(rows, inputs, series)

        with Reporting(progress) as report:
            return self._call(series[0].shape[1], None, run)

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

    def forecast(self, steps: int, *, progress: Progress = False) -> Array:
        """Feeds outputs back as inputs, and gives the next `steps` rows.

        They follow the last target after a fit, and the last output after a run or a step.
        """
        with Reporting(progress) as report:
            return _core.forecast(self._built(), steps, report)

    def reset(self) -> Self:
        """Puts the state at rest."""
        if self._engine is not None:
            _core.reset(self._engine)
        return self

    # ---- Looking inside

    @property
    def info(self) -> ModelInfo:
        """The model's widths and size."""
        return ModelInfo(*_core.about(self._built()))

    @property
    def layers(self) -> tuple[LayerInfo, ...]:
        """Every layer, each before those that it contains, numbered as the model prints them."""
        return tuple(
            LayerInfo(from_core(spec), *rest) for spec, *rest in _core.layers(self._built())
        )

    def _layer_number(self, layer: int) -> int:
        number = layer if layer >= 0 else layer + len(self.layers)
        if number < 0:
            raise ValueError(f"the model has no layer {layer}")
        return number

    def weights(self, layer: int, name: str = "weights", *, sparse: bool = False) -> Any:
        """Copies out what a layer has drawn or learned, such as "input_weights" or "bias".

        `layer` indexes `layers`, so -1 is the readout. W[i, j] is the weight from j to i, and a
        vector comes flat. With `sparse`, the result is a SciPy array.
        """
        packed = _core.weights(self._built(), self._layer_number(layer), name)
        if sparse:
            return sparse_weights(packed)
        matrix = dense_weights(packed)
        return matrix[:, 0] if matrix.shape[1] == 1 and not name.endswith("weights") else matrix

    def state(self, layer: int | None = None) -> Array:
        """Copies out the present activations or voltages of one layer's neurons, or of all."""
        engine = self._built()
        if layer is not None:
            return _core.neurons(engine, self._layer_number(layer))
        numbers = [i for i, each in enumerate(self.layers) if each.neurons]
        return np.concatenate([np.empty(0), *(_core.neurons(engine, i) for i in numbers)])

    def __repr__(self) -> str:
        if self._engine is None:
            return show_call("Model", _NETWORK.first, given_options(self._description))
        return layer_table(self.info, self.layers)

    # ---- Storing

    def _network(self) -> _core.Spec:
        return self._description if self._engine is None else _core.network(self._engine)

    def to_json(self) -> str:
        """Writes the description, without drawn or fitted weights, as the command reads it."""
        return _core.spec_print(self._network())

    @classmethod
    def from_json(cls, text: str) -> Self:
        """Makes a model from a description in JSON."""
        spec = _core.spec_parse(text)
        if _core.spec_type(spec) != "network":
            spec = _core.spec_new("network", {"layers": (spec,)})
        return cls._of(spec, None)

    def save(self, path: FilePath, *, state: bool = True) -> None:
        """Writes a model file, whole or not at all. Without its `state`, it loads at rest."""
        _core.save(self._built(), os.fsencode(path), state)

    def copy(self) -> Self:
        """Gives an independent model with the same weights and state."""
        engine = self._engine
        return self._of(self._description, engine and _core.engine_copy(engine))

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def __getstate__(self) -> dict[str, Any]:
        engine = self._engine
        state = {**vars(self), "_engine": engine and _core.save_bytes(engine)}
        settled = engine is not None and self.info.ready
        state["_description"] = None if settled else given_options(self._description)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._engine = state["_engine"] and _core.load_bytes(*state["_engine"])
        if state["_description"] is None:
            self._description = _core.network(self._built())
        else:
            options = core_options(_NETWORK, state["_description"])
            self._description = _core.spec_new("network", options)


def load(path: FilePath) -> Model:
    """Reads a model file from Python, C or the command. A truncated or altered one is refused."""
    os.stat(path)  # noqa: PTH116 - raises FileNotFoundError, where the library has only OSError
    return Model._of(None, _core.load(os.fsencode(path)))
