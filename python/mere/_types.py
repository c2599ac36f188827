"""A class for each layer and initialiser that the library lists. The build writes their stubs."""

from ._descriptions import CLASSES as _CLASSES

globals().update({c.__name__: c for c in _CLASSES.values() if c._kind.family != "other"})
