"""Makes a function of each generator that the library lists."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

from . import _core
from ._arrays import as_count
from ._descriptions import Shown, core_options, docstring_of, signature_of
from ._kinds import Kind

_RESULT = """

It gives an array with a row for each of `steps` steps or, for a system that is driven, a pair of
them: its inputs and its outputs. `seed` decides whatever is random."""


def make_generator(kind: Kind) -> Callable[..., Any]:
    def generate(steps: int, *, seed: int = 0, **options: Any) -> Any:
        spec = _core.spec_new(kind.name, core_options(kind, options))
        rows, inputs = _core.generate(spec, as_count(steps, "steps"), as_count(seed, "seed"))
        return (rows[:, :inputs].copy(), rows[:, inputs:].copy()) if inputs else rows

    parameter = inspect.Parameter
    steps = parameter("steps", parameter.POSITIONAL_OR_KEYWORD, annotation=Shown("int"))
    seed = parameter("seed", parameter.KEYWORD_ONLY, default=0, annotation=Shown("int"))
    options = [p.replace(kind=p.KEYWORD_ONLY) for p in signature_of(kind).parameters.values()]
    summary, gap, parameters = docstring_of(kind).partition("\n\n")
    generate.__name__ = generate.__qualname__ = kind.name
    generate.__module__ = "mere.datasets"
    generate.__doc__ = summary + _RESULT + gap + parameters
    vars(generate)["__signature__"] = inspect.Signature([steps, *options, seed])
    return generate
