"""What a built model tells of itself."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ._descriptions import Layer, show_call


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


def _without_inner_layers(layer: Layer) -> str:
    kind = layer._kind
    options = {
        k: v for k, v in layer.options.items() if not kind.options[k].type.startswith("layer")
    }
    return show_call(type(layer).__name__, kind.first, options)


def layer_table(info: ModelInfo, layers: Sequence[LayerInfo]) -> str:
    fitted = "" if not info.has_readout else ", fitted" if info.ready else ", not fitted"
    lines = [f"Model: {info.neurons} neurons, {info.multiply_adds} multiply-adds a step{fitted}"]
    number = len(str(len(layers) - 1))
    width = max(len(str(max(each.inputs, each.outputs))) for each in layers)
    for index, each in enumerate(layers):
        widths = f"{each.inputs:>{width}} -> {each.outputs:<{width}}"
        name = "  " * each.depth + _without_inner_layers(each.layer)
        lines.append(f"  {index:>{number}}:  {widths}  {name}")
    return "\n".join(lines)
