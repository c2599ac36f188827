"""Layers and initialisers: unchangeable descriptions, of which a Model is built."""

from __future__ import annotations

import inspect
import numbers
import textwrap
from collections.abc import Iterable, Mapping
from importlib.util import find_spec
from typing import Any, ClassVar, Protocol, Self, TypeAlias

import numpy as np

from . import _core
from ._arrays import Array, Data, as_count, as_floats, dense_weights, pack_weights, sparse_weights
from ._kinds import KINDS, Kind, Option


class SparseMatrix(Protocol):
    def tocsr(self) -> Any: ...


Weights: TypeAlias = "Initialiser | Data | SparseMatrix"


def _to_core(value: Any, option: Option | None, what: str) -> Any:
    """Gives the plain value that the binding takes. The library judges whether it fits."""
    if isinstance(value, np.ndarray | np.generic) and value.ndim == 0:
        value = value.item()
    if isinstance(value, type) and issubclass(value, Description):
        raise TypeError(f"{what} needs {value.__name__}(), with the parentheses")
    if option and option.type == "layers":
        return _layer_specs([value] if isinstance(value, Description | str) else value, what)
    if isinstance(value, Description):
        return value._spec
    if option is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, numbers.Real):
        return float(value)
    if option.type == "texts":
        return tuple(value)
    if not hasattr(value, "__len__"):
        wanted = "a number, an array or an initialiser" if option.type == "weights" else None
        raise TypeError(f"{what} must be {wanted or option.annotation}, not {value!r}")
    return _core.spec_of_weights(pack_weights(value, what))


def _layer_specs(layers: Any, what: str) -> tuple[_core.Spec, ...]:
    items = list(layers) if isinstance(layers, Iterable) else [layers]
    for item in items:
        if not isinstance(item, Description):
            _to_core(item, None, what)
            raise TypeError(f"{what} must hold layers, not {item!r}")
    return tuple(item._spec for item in items)


def core_options(kind: Kind, given: Mapping[str, Any]) -> dict[str, Any]:
    """Converts keyword arguments, of which None stands for one that was left out."""
    converted = {}
    for keyword, value in given.items():
        option = kind.options.get(keyword)
        if value is not None or option is None:
            name = option.name if option else keyword
            converted[name] = _to_core(value, option, f'{kind.name}: "{name}"')
    return converted


def from_core(value: Any) -> Any:
    """Gives the Python form of an option's value."""
    if isinstance(value, list):
        return tuple(from_core(item) for item in value)
    if value is None or isinstance(value, bool | int | float | str):
        return value
    name = _core.spec_type(value)
    if name == "array":
        packed = _core.spec_values(value)
        if isinstance(packed, tuple):
            return sparse_weights(packed) if find_spec("scipy") else dense_weights(packed)
        return packed[:, 0] if packed.shape[1] == 1 else packed
    description = object.__new__(CLASSES[name])
    description._spec = value
    return description


def given_options(spec: _core.Spec) -> dict[str, Any]:
    given = dict(_core.spec_given(spec))
    options = KINDS[_core.spec_type(spec)].options.values()
    return {o.keyword: from_core(given[o.name]) for o in options if o.name in given}


def show(value: Any) -> str:
    """Writes an option's value as it would be typed, with only the shape of an array."""
    if isinstance(value, tuple):
        return f"[{', '.join(map(show, value))}]"
    if isinstance(value, Description) and value._kind.name == "constant":
        return repr(value.options["value"])
    if hasattr(value, "shape"):
        return f"<{' x '.join(map(str, value.shape))} array>"
    return repr(value)


def show_call(name: str, first: Option | None, options: Mapping[str, Any]) -> str:
    words = []
    for keyword, value in options.items():
        if first is None or keyword != first.keyword:
            words.append(f"{keyword}={show(value)}")
        elif first.type == "layers":
            words.extend(map(show, value))
        else:
            unnamed = first.type == "layer" or keyword == "neurons"
            words.append(show(value) if unnamed else f"{keyword}={show(value)}")
    return f"{name}({', '.join(words)})"


def unpack_layers(layers: tuple[Any, ...]) -> Any:
    """Takes Chain([a, b]) to mean Chain(a, b)."""
    return layers[0] if len(layers) == 1 and isinstance(layers[0], list | tuple) else layers


class Description:
    """A type and its options, which read as attributes."""

    __slots__ = ("_spec",)
    _spec: _core.Spec
    _kind: ClassVar[Kind]

    def __init__(self, /, *values: Any, **options: Any) -> None:
        name, first = type(self).__name__, self._kind.first
        if values:
            several = first is not None and first.type == "layers"
            if first is None or (len(values) > 1 and not several):
                takes = f"only {first.keyword} without its name" if first else "no options"
                raise TypeError(f"{name} takes {takes}")
            if first.keyword in options:
                raise TypeError(f"{name} was given {first.keyword} twice")
            options[first.keyword] = unpack_layers(values) if several else values[0]
        self._spec = _core.spec_new(self._kind.name, core_options(self._kind, options))

    @property
    def options(self) -> dict[str, Any]:
        """The options that were given, without those left at their defaults."""
        return given_options(self._spec)

    def replace(self, /, **options: Any) -> Self:
        """Gives a description with some options changed. None restores a default."""
        return type(self)(**{**self.options, **options})

    def __repr__(self) -> str:
        return show_call(type(self).__name__, self._kind.first, self.options)

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (type(self), self.options)

    def __deepcopy__(self, memo: object) -> Self:
        return self


def _rebuild(cls: type[Description], options: dict[str, Any]) -> Description:
    return cls(**options)


class Layer(Description):
    """A description of one layer of a Model."""

    __slots__ = ()

    def __call__(self, values: Data) -> Array:
        """Applies the layer, from rest, along the last axis. A flat array is one row."""
        array = as_floats(values, "the values")
        if array.size == 0:
            raise ValueError(f"the values must not be empty, but the shape is {array.shape}")
        if array.ndim > 2:
            return np.stack([self(series) for series in array])
        rows = _core.apply(self._spec, np.atleast_2d(array))
        return rows if array.ndim == 2 else rows.reshape(-1)


class Initialiser(Description):
    """A recipe for weights, which a Model draws once it knows their shape."""

    __slots__ = ()

    def __call__(
        self, rows: int, cols: int | None = None, *, seed: int = 0, sparse: bool = False
    ) -> Any:
        """Draws a matrix, which is square unless `cols` is given; with `sparse`, as SciPy's."""
        shape = as_count(rows, "rows"), as_count(rows if cols is None else cols, "cols")
        drawn = _core.draw(self._spec, *shape, as_count(seed, "seed"), sparse)
        return sparse_weights(drawn) if sparse else drawn


class Shown(str):
    """Stands in a signature without quotes."""

    def __repr__(self) -> str:
        return str(self)


def signature_of(kind: Kind) -> inspect.Signature:
    parameter = inspect.Parameter
    parameters = []
    for option in kind.options.values():
        if option is kind.first and option.type == "layers":
            rest = parameter(option.keyword, parameter.VAR_POSITIONAL, annotation=Shown("Layer"))
            parameters.append(rest)
            continue
        parameters.append(
            parameter(
                option.keyword,
                parameter.POSITIONAL_OR_KEYWORD if option is kind.first else parameter.KEYWORD_ONLY,
                default=parameter.empty if option.required else from_core(option.default),
                annotation=Shown(option.annotation),
            )
        )
    return inspect.Signature(parameters)


def docstring_of(kind: Kind) -> str:
    lines = [kind.help[:1].upper() + kind.help[1:] + "."]
    if kind.options:
        lines += ["", "Parameters", "----------"]
    for option in kind.options.values():
        default = "" if option.default is None else f", default {show(from_core(option.default))}"
        lines.append(f"{option.keyword} : {option.annotation}{default}")
        lines += textwrap.wrap(option.help, 92, initial_indent="    ", subsequent_indent="    ")
    return "\n".join(lines)


class _OnDemand:
    """A class attribute made from the kind when it is read, so that importing stays quick."""

    def __init__(self, make: Any) -> None:
        self.make = make

    def __get__(self, instance: object, owner: type[Description]) -> Any:
        if instance is not None and self.make is signature_of:
            return None  # calling an instance has the signature of __call__
        return self.make(owner._kind)


def _option_property(option: Option) -> property:
    def read(self: Description) -> Any:
        return from_core(dict(_core.spec_given(self._spec)).get(option.name, option.default))

    return property(read, doc=option.help)


def _make_class(kind: Kind) -> type[Description]:
    members = {
        "__module__": "mere",
        "__slots__": (),
        "__doc__": _OnDemand(docstring_of),
        "__signature__": _OnDemand(signature_of),
        "_kind": kind,
        **{keyword: _option_property(option) for keyword, option in kind.options.items()},
    }
    base = Layer if kind.family == "layer" else Initialiser
    return type(kind.python_name, (base,), members)


# by the library's name for the type
CLASSES: dict[str, type[Description]] = {
    name: _make_class(kind) for name, kind in KINDS.items() if kind.has_class
}
