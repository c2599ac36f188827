"""Generators of standard time series, such as lorenz, mackey_glass and narma10."""

from ._generators import make_generator as _make_generator
from ._kinds import KINDS as _KINDS

globals().update(
    {name: _make_generator(kind) for name, kind in _KINDS.items() if kind.family == "generator"}
)
