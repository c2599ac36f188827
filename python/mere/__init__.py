"""Reservoir computing: train a recurrent network on a time series, shrink it, ship it as plain C.

Forecaster, Regressor, Classifier and SequenceRegressor choose their own settings.
Model builds exactly the layers that it is given, such as ESN and Ridge, whose weights are arrays or
initialisers such as sparse.
"""

import typing as _typing
from importlib import import_module as _import_module
from importlib.util import find_spec as _find_spec

from . import _core
from ._capacity import memory_capacity as memory_capacity
from ._criticality import CriticalityReport as CriticalityReport
from ._criticality import PowerLaw as PowerLaw
from ._criticality import StrengthReport as StrengthReport
from ._criticality import criticality as criticality
from ._criticality import fit_power_law as fit_power_law
from ._criticality import tune_input_strength as tune_input_strength
from ._custom import ODE as ODE
from ._custom import Custom as Custom
from ._descriptions import Initialiser as Initialiser
from ._descriptions import Layer as Layer
from ._functions import instruction_set as instruction_set
from ._functions import set_threads as set_threads
from ._functions import spectral_radius as spectral_radius
from ._functions import threads as threads
from ._inspection import LayerInfo as LayerInfo
from ._inspection import ModelInfo as ModelInfo
from ._inspection import Scaling as Scaling
from ._lyapunov import LyapunovReport as LyapunovReport
from ._lyapunov import lyapunov as lyapunov
from ._model import Model as Model
from ._model import load as load
from ._reports import CoarseReport as CoarseReport
from ._reports import ExportReport as ExportReport
from ._reports import FinetuneReport as FinetuneReport
from ._reports import Report as Report
from ._reports import Score as Score
from ._reports import ShrinkReport as ShrinkReport
from ._sums import Sums as Sums
from ._types import *  # noqa: F403

__version__ = _core.version()

# These load when first used, so that importing stays quick: the module, and any optional package.
_LAZY = {
    "EstimatorModel": ("._estimator", "sklearn"),
    "Classifier": ("._sequences", "sklearn"),
    "Backtest": ("._backtest", None),
    "DataNote": ("._table", None),
    "Forecaster": ("._forecaster", None),
    "Regressor": ("._regressor", "sklearn"),
    "Tuning": ("._tuning", None),
    "tune": ("._tuning", None),
    "dask": (".dask", "dask"),
    "conceptors": (".conceptors", None),
    "SequenceRegressor": ("._sequences", "sklearn"),
    "datasets": (".datasets", None),
    "metrics": (".metrics", None),
    "plot": (".plot", "matplotlib"),
}

if _typing.TYPE_CHECKING:
    from . import conceptors as conceptors
    from . import dask as dask
    from . import datasets as datasets
    from . import metrics as metrics
    from . import plot as plot
    from ._backtest import Backtest as Backtest
    from ._estimator import EstimatorModel as EstimatorModel
    from ._forecaster import Forecaster as Forecaster
    from ._regressor import Regressor as Regressor
    from ._sequences import Classifier as Classifier
    from ._sequences import SequenceRegressor as SequenceRegressor
    from ._table import DataNote as DataNote
    from ._tuning import Tuning as Tuning
    from ._tuning import tune as tune
else:
    _EAGER = [name for name in globals() if not name.startswith("_")]

    def _starred():
        """What `import *` gives: the estimators too, if they load, but never `dask` or `plot`."""
        try:
            __getattr__("Classifier")
            present = (None, "sklearn")
        except ImportError:
            present = (None,)
        return _EAGER + [name for name, (_, needs) in _LAZY.items() if needs in present]

    def __getattr__(name):
        if name == "__all__":
            return _starred()
        if name not in _LAZY:
            raise AttributeError(f"module 'mere' has no attribute {name!r}", name=name)
        path, needs = _LAZY[name]
        try:
            module = _import_module(path, __name__)
        except ImportError as error:
            if needs != "sklearn":
                raise
            raise ImportError(f"mere.{name} needs scikit-learn 1.6 or later") from error
        return module if path == f".{name}" else getattr(module, name)

    def __dir__():
        usable = [name for name, (_, needs) in _LAZY.items() if not needs or _find_spec(needs)]
        return list({*globals(), *usable})
