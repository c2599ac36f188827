"""The user's own layers."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal

from . import _core
from ._arrays import as_count
from ._descriptions import CLASSES, Layer, Weights, core_options, given_options, show_call
from ._kinds import KINDS


class _WithFunction(Layer):
    __slots__ = ()

    def _describe(self, function: Any, variables: int, options: dict[str, Any]) -> None:
        if not callable(function):
            raise TypeError(f"{type(self).__name__} needs a function, not {function!r}")
        spec = _core.custom_new(function, variables)
        self._spec = _core.spec_with(spec, core_options(self._kind, options))

    @property
    def options(self) -> dict[str, Any]:
        """The function, and the options that were given."""
        return {"function": _core.custom_function(self._spec), **given_options(self._spec)}

    def __repr__(self) -> str:
        return show_call(type(self).__name__, None, self.options)


class Custom(_WithFunction):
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
        options = {
            "inputs": inputs,
            "outputs": outputs,
            "state_size": state_size,
            "initial_state": initial_state,
        }
        self._describe(function, 0, options)


class ODE(_WithFunction):
    """A reservoir that solves dx/dt = function(x, u) for a time `dt` on each row, and puts out x.

    It is otherwise like Custom.

    Parameters
    ----------
    function : Callable
        takes x and the row of inputs, and returns dx/dt
    variables : int
        the length of x
    dt : float, default 1
        the time from one row to the next
    substeps : int | None
        the solver's steps for each row; if absent, enough to keep each within 0.25
    method : Literal['rk4', 'heun', 'euler'], default 'rk4'
        the solver
    inputs : int | None
        the width of the input, which is only checked
    initial_state : Weights | None
        x at rest; zero if absent
    """

    __slots__ = ()
    _kind = KINDS["ode"]

    def __init__(
        self,
        function: Callable[..., Any],
        variables: int,
        *,
        dt: float | None = None,
        substeps: int | None = None,
        method: Literal["rk4", "heun", "euler"] | None = None,
        inputs: int | None = None,
        initial_state: Weights | None = None,
    ) -> None:
        if as_count(variables, "variables") == 0:
            raise ValueError("an ODE needs 1 variable or more")
        options = {"dt": dt, "substeps": substeps, "method": method, "inputs": inputs}
        self._describe(function, int(variables), {**options, "initial_state": initial_state})


CLASSES["ode"] = ODE
CLASSES["custom"] = Custom
