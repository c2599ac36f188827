"""Regression over time as a scikit-learn estimator."""

from __future__ import annotations

from typing import Any, Self

from sklearn.base import RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _core
from ._arrays import Array, Data, as_matrix
from ._automatic import NUMBERS, Automatic
from ._names import by_name
from ._table import recorded
from ._task import fit_task, task_arguments


class Regressor(RegressorMixin, Automatic):  # type: ignore[misc]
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

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(self, X: Data, y: Data) -> Self:
        """Chooses the settings and fits, on all the rows."""
        labels = getattr(y, "columns", [getattr(y, "name", None)])
        checks = ({**NUMBERS, "ensure_min_samples": 2}, {**NUMBERS, "ensure_2d": False})
        before = dict(vars(self))
        try:
            inputs, targets = validate_data(self, X, y, validate_separately=checks)
            names = getattr(self, "feature_names_in_", None)
            task = task_arguments(
                (as_matrix(inputs, "X"),),
                (as_matrix(targets, "y"),),
                (
                    None if names is None else tuple(map(recorded, names)),
                    None if labels[0] is None else tuple(map(recorded, labels)),
                ),
                horizon=0,
                test=0.0,
                model=self.model,
                neurons=self.neurons,
                seed=self.seed,
            )
            self.model_, self.report_ = fit_task(task, False)
        except BaseException:
            self.__dict__ = before  # validation has already noted the new columns
            raise
        self._flat = targets.ndim == 1
        return self

    def predict(self, X: Data) -> Array:
        """Runs from rest, and gives an estimate for each row."""
        check_is_fitted(self)
        X = by_name(X, _core.names(self.model_._built())[0], "X")
        inputs = validate_data(self, X, reset=False, **NUMBERS)
        rows = _core.task_run(self.model_._built(), (as_matrix(inputs, "X"),), None)
        return rows[:, 0] if self._flat else rows
