"""What a built model tells of itself."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count, takewhile
from typing import Any, NamedTuple, Self

import numpy as np

from . import _core
from ._arrays import Array, Data, dense_weights, sparse_weights
from ._descriptions import Initialiser, Layer, from_core, given_options, show_call
from ._holder import NETWORK, Holder


class ModelInfo(NamedTuple):
    """A model's size. `multiply_adds` are those of one step, and `bytes` those of the weights."""

    inputs: int
    features: int
    outputs: int
    neurons: int
    multiply_adds: int
    bytes: int
    state_size: int
    has_readout: bool
    ready: bool


class LayerInfo(NamedTuple):
    """One layer of a built model. `depth` counts the layers that contain it."""

    layer: Layer
    depth: int
    inputs: int
    outputs: int
    neurons: int


class Scaling(NamedTuple):
    """What a model took from its data, or None: its layers see (value - mean) / deviation."""

    input_means: Array | None
    input_deviations: Array | None
    output_means: Array | None
    output_deviations: Array | None


def _without_inner_layers(layer: Layer) -> str:
    """Writes the options that were given, and the defaults that are random."""
    kind, options = layer._kind, dict(layer.options)
    for keyword, option in kind.options.items():
        value = options.get(keyword, from_core(option.default))
        # the parts of a field or an ensemble have no lines of their own
        if option.type.startswith("layer") and kind.name not in ("field", "ensemble"):
            options.pop(keyword, None)
        elif isinstance(value, Initialiser) and value._kind.name != "constant":
            options[keyword] = value
    return show_call(type(layer).__name__, kind.first, options)


def _layer_table(info: ModelInfo, layers: Sequence[LayerInfo], seed: int) -> str:
    fitted = "" if not info.has_readout else ", fitted" if info.ready else ", not fitted"
    size = f"{info.neurons} neurons, {info.multiply_adds} multiply-adds a step"
    lines = [f"Model: {size}, seed {seed}{fitted}"]
    number = len(str(len(layers) - 1))
    width = max(len(str(max(each.inputs, each.outputs))) for each in layers)
    for index, each in enumerate(layers):
        widths = f"{each.inputs:>{width}} -> {each.outputs:<{width}}"
        name = "  " * each.depth + _without_inner_layers(each.layer)
        lines.append(f"  {index:>{number}}:  {widths}  {name}")
    return "\n".join(lines)


class Inspectable(Holder):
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

    @property
    def scaling(self) -> Scaling:
        """The means and deviations of a model that standardises."""
        return Scaling(*_core.scaling(self._built()))

    @property
    def parts(self) -> tuple[Self, ...]:
        """Copies of an ensemble's members or a field's sites, each a model with its state."""
        engines = (_core.part(self._built(), index) for index in count())
        return tuple(self._of(engine) for engine in takewhile(bool, engines) if engine)

    def _layer_number(self, engine: _core.Engine, layer: int) -> int:
        number = layer if layer >= 0 else layer + len(_core.layers(engine))
        if number < 0:
            raise ValueError(f"the model has no layer {layer}")
        return number

    def weights(self, layer: int, name: str = "weights", *, sparse: bool = False) -> Any:
        """Copies out what a layer has drawn or learned, such as "input_weights" or "bias".

        `layer` indexes `layers`, so -1 is the readout. W[i, j] is the weight from j to i, and a
        vector comes flat. With `sparse`, the result is a SciPy array.
        """
        packed = _core.weights(self._built(), self._layer_number(self._built(), layer), name)
        if sparse:
            return sparse_weights(packed)
        matrix = dense_weights(packed)
        return matrix[:, 0] if matrix.shape[1] == 1 and not name.endswith("weights") else matrix

    def state(self, layer: int | None = None) -> Array:
        """Copies out the present activations or voltages of one layer's neurons, or of all."""
        engine = self._built()
        if layer is not None:
            return _core.neurons(engine, self._layer_number(engine, layer))
        numbers = [i for i, each in enumerate(self.layers) if each.neurons]
        return np.concatenate([np.empty(0), *(_core.neurons(engine, i) for i in numbers)])

    def _spiking_layer(self, engine: _core.Engine, layer: int | None) -> int:
        if layer is not None:
            return self._layer_number(engine, layer)
        types = [_core.spec_type(each[0]) for each in _core.layers(engine)]
        if types.count("spiking") != 1:
            raise ValueError(f"the model has {types.count('spiking')} spiking layers, not one")
        return types.index("spiking")

    def spikes(self, layer: int | None = None) -> Array:
        """Gives 1 for each neuron of a spiking layer that fired in the last micro step, else 0.

        Here and in the methods on spikes, `layer` is needed only if several layers spike.
        """
        return _core.spikes(self._built(), self._spiking_layer(self._built(), layer))

    def spike_counts(self, layer: int | None = None) -> Array:
        """Gives how often each neuron of a spiking layer fired in the whole of the last step."""
        return _core.spike_counts(self._built(), self._spiking_layer(self._built(), layer))

    def raster(self, inputs: Data, layer: int | None = None) -> Array:
        """Runs a copy from rest, and gives spike_counts after each row. It needs no readout."""
        rows = self._rows(inputs)
        engine = self._call(rows.shape[1], None, _core.engine_copy)
        number = self._spiking_layer(engine, layer)
        _core.reset(engine)
        counts = []
        for row in rows[:, None]:
            _core.run(engine, row, True, False, None)
            counts.append(_core.spike_counts(engine, number))
        return np.array(counts)

    def firing_rate(self, inputs: Data, layer: int | None = None) -> float:
        """Runs a series from rest, and gives the mean share of neurons firing in a micro step."""
        rows = self._rows(inputs)
        return self._call(
            rows.shape[1],
            None,
            lambda engine: _core.firing_rate(engine, self._spiking_layer(engine, layer), rows),
        )

    def __repr__(self) -> str:
        try:
            seed = given_options(self._description).get("seed", 0)
            return _layer_table(self.info, self.layers, seed)
        except (ValueError, MemoryError, RuntimeError):  # it has no widths yet, or is busy
            return show_call("Model", NETWORK.first, given_options(self._description))
