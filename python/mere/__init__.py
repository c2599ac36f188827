"""Reservoir computing: train a recurrent network on a time series, shrink it, ship it as plain C.

Forecaster and Regressor choose their own settings. Model builds exactly the layers that it is
given, such as ESN and Ridge, whose weights are arrays or initialisers such as sparse.
"""

import typing as _typing

from . import _core
from ._descriptions import Initialiser as Initialiser
from ._descriptions import Layer as Layer
from ._functions import instruction_set as instruction_set
from ._functions import set_threads as set_threads
from ._functions import spectral_radius as spectral_radius
from ._functions import threads as threads
from ._inspection import LayerInfo as LayerInfo
from ._inspection import ModelInfo as ModelInfo
from ._model import Model as Model
from ._model import load as load
from ._sums import Sums as Sums
from ._types import *  # noqa: F403

__version__ = _core.version()

if not _typing.TYPE_CHECKING:
    __all__ = [name for name in sorted(globals()) if not name.startswith("_")]
