"""A class for each layer and initialiser that the library lists. The build writes their stubs."""

from ._descriptions import CLASSES as _CLASSES

globals().update({cls.__name__: cls for cls in _CLASSES.values()})
