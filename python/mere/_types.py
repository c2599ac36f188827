"""A class for each layer and initialiser that the library lists. The build writes their stubs."""

from ._descriptions import make_class as _make_class
from ._kinds import KINDS as _KINDS

globals().update(
    {kind.python_name: _make_class(kind) for kind in _KINDS.values() if kind.family != "other"}
)
