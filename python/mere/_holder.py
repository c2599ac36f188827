"""The part of a Model that builds its engine when the widths are known, and stores it."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any, Self, TypeAlias, TypeVar

import numpy as np

from . import _core
from ._arrays import Array, Data, as_matrix
from ._descriptions import core_options, given_options
from ._kinds import KINDS
from ._names import by_name, names_of

FilePath: TypeAlias = "str | bytes | os.PathLike[str] | os.PathLike[bytes]"
Result = TypeVar("Result")

NETWORK = KINDS["network"]


def is_ready(engine: _core.Engine) -> bool:
    """Whether it has a fitted readout, or none."""
    return _core.about(engine)[-1]


class Holder:
    _description: _core.Spec
    _engine: _core.Engine | None  # built once the widths are known
    _has_learned = False  # its layers may hold weights that the description would not draw

    @classmethod
    def _of(cls, engine: _core.Engine) -> Self:
        model = cls.__new__(cls)
        model._description, model._engine = _core.network(engine), engine
        model._has_learned = True
        return model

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
            if outputs in (None, known_outputs) or is_ready(seen):
                return call(seen)
            inputs = known_inputs
        stated = dict(_core.spec_given(self._description))
        widths = {"inputs": inputs, "outputs": outputs}
        unstated = {name: width for name, width in widths.items() if width and name not in stated}
        engine = _core.engine_new(_core.spec_with(self._start(), unstated))
        result = call(engine)
        if self._engine is not seen:  # another thread built one meanwhile
            return self._call(inputs, outputs, call)
        self._engine = engine
        return result

    def _matched(self, data: Any, *, targets: bool = False, anew: bool = False) -> Any:
        """Puts the columns of frames in the model's order or, `anew`, in that of the first."""
        if type(data) is np.ndarray:
            return data
        engine = None if anew else self._engine
        names = None if engine is None else _core.names(engine)[targets]
        return by_name(data, names, "the targets" if targets else "the inputs")

    def _rows(self, inputs: Data) -> Array:
        return as_matrix(self._matched(inputs), "the inputs")

    def _note_names(self, inputs: Any, targets: Any = None, *, anew: bool = False) -> None:
        """Remembers the names of the columns, where it has none yet, or `anew`."""
        given = names_of(inputs), names_of(targets)
        if anew or any(given):
            old = [tuple(names) if names else None for names in _core.names(self._built())]
            new = given if anew else [had or now for had, now in zip(old, given, strict=True)]
            if list(new) != old:
                _core.set_names(self._built(), *new)

    def _network(self) -> _core.Spec:
        return self._description if self._engine is None else _core.network(self._engine)

    def _start(self) -> _core.Spec:
        """Gives the description from which to build anew."""
        return self._network() if self._has_learned else self._description

    def to_json(self) -> str:
        """Writes the description, without drawn or fitted weights, as the command reads it."""
        return _core.spec_print(self._network())

    @classmethod
    def from_json(cls, text: str) -> Self:
        """Makes a model from a description in JSON."""
        spec = _core.spec_parse(text)
        if _core.spec_type(spec) != "network":
            spec = _core.spec_new("network", {"layers": (spec,)})
        model = cls.__new__(cls)
        model._description, model._engine = spec, None
        return model

    def save(self, path: FilePath, *, state: bool = True) -> None:
        """Writes a model file, whole or not at all. Without its `state`, it loads at rest."""
        _core.save(self._built(), os.fsencode(path), state)

    def copy(self) -> Self:
        """Gives an independent model with the same weights and state."""
        copy = type(self).__new__(type(self))
        vars(copy).update(vars(self))
        copy._engine = copy._engine and _core.engine_copy(copy._engine)
        return copy

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def __getstate__(self) -> dict[str, Any]:
        engine = self._engine
        state = {**vars(self), "_engine": engine and _core.save_bytes(engine)}
        settled = engine is not None and is_ready(engine)
        state["_description"] = None if settled else given_options(self._description)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._engine = state["_engine"] and _core.load_bytes(*state["_engine"])
        if state["_description"] is None:
            self._description = _core.network(self._built())
        else:
            options = core_options(NETWORK, state["_description"])
            self._description = _core.spec_new("network", options)
