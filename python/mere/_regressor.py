"""Regression over time as a scikit-learn estimator."""

from __future__ import annotations

from typing import Any, Self

import numpy as np

try:
    from sklearn.base import BaseEstimator, RegressorMixin
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError("mere.Regressor needs scikit-learn 1.6 or later") from error

from . import _core
from ._arrays import Array, Data, as_matrix
from ._model import Model
from ._task import fit_task

# NaN is a missing value
_NUMBERS = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}


class Regressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Estimates row t of y from the rows of X up to t, with settings chosen from the data.

    The rows are steps in time, so they must not be shuffled: cross-validate with TimeSeriesSplit.
    Each call starts from rest. NaN marks a missing value, in X or in y.

    Parameters
    ----------
    neurons : int | None
        the size of the reservoir; chosen from the data if absent
    model : Model | None
        the layers to fit instead, on standardised data unless the model says otherwise
    seed : int | None
        decides all that is random; the model's own, or 0, if absent

    Attributes
    ----------
    model_ : Model
        the fitted model
    report_ : Report
        its score on the fitted rows, beside simple baselines
    """

    def __init__(
        self, neurons: int | None = None, *, model: Model | None = None, seed: int | None = None
    ) -> None:
        self.neurons = neurons
        self.model = model
        self.seed = seed

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.multi_output = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def fit(self, X: Data, y: Data) -> Self:
        """Chooses the settings and fits, on all the rows."""
        labels = getattr(y, "columns", [getattr(y, "name", None)])
        checks = ({**_NUMBERS, "ensure_min_samples": 2}, {**_NUMBERS, "ensure_2d": False})
        before = dict(vars(self))
        try:
            inputs, targets = validate_data(self, X, y, validate_separately=checks)
            names = getattr(self, "feature_names_in_", None)
            self.model_, self.report_ = fit_task(
                (as_matrix(inputs, "X"),),
                (as_matrix(targets, "y"),),
                (
                    None if names is None else tuple(names),
                    None if labels[0] is None else tuple(map(str, labels)),
                ),
                horizon=0,
                test=0.0,
                model=self.model,
                neurons=self.neurons,
                seed=self.seed,
                progress=False,
            )
        except BaseException:
            self.__dict__ = before  # validation has already noted the new columns
            raise
        self._flat = targets.ndim == 1
        return self

    def predict(self, X: Data) -> Array:
        """Runs from rest, and gives an estimate for each row."""
        check_is_fitted(self)
        inputs = validate_data(self, X, reset=False, **_NUMBERS)
        rows = _core.task_run(self.model_._built(), (as_matrix(inputs, "X"),), None)
        return rows[:, 0] if self._flat else rows
