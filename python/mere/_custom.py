"""The user's own layer."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from . import _core
from ._descriptions import CLASSES, Layer, Weights, core_options, given_options, show_call
from ._kinds import KINDS


class Custom(Layer):
    """Runs a Python function on each row, in order and on the calling thread.

    An exception that it raises comes out of the model's call, which then changes nothing. A model
    with such a layer can be copied, but not saved or exported.

    Parameters
    ----------
    function : Callable
        takes a row and returns the output; with a state_size, takes the row and the state and
        returns (output, state)
    inputs : int | None
        the width of the input, which is only checked
    outputs : int | None
        the width of the output; that of the input if absent
    state_size : int | None
        how many numbers the model keeps for the function from step to step
    initial_state : Weights | None
        those numbers at rest; zero if absent
    """

    __slots__ = ()
    _kind = KINDS["custom"]

    def __init__(
        self,
        function: Callable[..., Any],
        *,
        inputs: int | None = None,
        outputs: int | None = None,
        state_size: int | None = None,
        initial_state: Weights | None = None,
    ) -> None:
        if not callable(function):
            raise TypeError(f"Custom needs a function, not {function!r}")
        options = {
            "inputs": inputs,
            "outputs": outputs,
            "state_size": state_size,
            "initial_state": initial_state,
        }
        self._spec = _core.spec_with(_core.custom_new(function), core_options(self._kind, options))

    @property
    def options(self) -> dict[str, Any]:
        """The function, and the options that were given."""
        return {"function": _core.custom_function(self._spec), **given_options(self._spec)}

    def __repr__(self) -> str:
        return show_call("Custom", None, self.options)


CLASSES["custom"] = Custom
