"""Scores of predictions against the truth, which comes first.

Entries whose truth is NaN are left out, and several series count as one. With several columns,
`columns` says whether their scores are "averaged" (for RMSE and NRMSE, their squares are), all
entries are "pooled" as one column, or each has its score "apart".
"""

from __future__ import annotations

from typing import Any, Literal, TypeAlias

import numpy as np

from . import _core
from ._arrays import Array, Data, as_matrix, as_series

__all__ = ["accuracy", "mae", "mse", "nrmse", "r2", "rmse", "valid_steps"]

_Columns: TypeAlias = Literal["averaged", "pooled", "apart"]
_COLUMNS = ("averaged", "pooled", "apart")  # in the order of mere_columns
_METRICS = _core.metric_names()
_NRMSES = {n.removeprefix("nrmse")[1:] or "deviation": n for n in _METRICS if "nrmse" in n}


def _pair(truth: Data, predicted: Data) -> tuple[Array, Array]:
    if (
        type(truth) is np.ndarray
        and type(predicted) is np.ndarray
        and truth.ndim == predicted.ndim < 3
    ):
        return as_matrix(truth, "the truth"), as_matrix(predicted, "the prediction")
    true = as_series(truth, "the truth")[0]
    width = true[0].shape[1]
    estimated = as_series(predicted, "the prediction", width)[0]
    if len(true) == len(estimated) == 1:
        return true[0], estimated[0]
    if [one.shape for one in true] != [one.shape for one in estimated]:
        raise ValueError("the series of the truth and of the prediction differ in number or shape")
    return np.concatenate(true), np.concatenate(estimated)


def _measure(name: str, truth: Data, predicted: Data, columns: str) -> Any:
    if columns not in _COLUMNS:
        raise ValueError(f"columns must be one of {', '.join(_COLUMNS)}, not {columns!r}")
    scores = _core.measure(*_pair(truth, predicted), _METRICS.index(name), _COLUMNS.index(columns))
    return scores if columns == "apart" else float(scores[0])


def nrmse(
    truth: Data,
    predicted: Data,
    *,
    over: Literal["deviation", "range", "variance", "mean", "quartiles"] = "deviation",
    columns: _Columns = "averaged",
) -> Any:
    """RMSE over the truth's standard deviation (of the population), or over another measure."""
    if over not in _NRMSES:
        raise ValueError(f"over must be one of {', '.join(_NRMSES)}, not {over!r}")
    return _measure(_NRMSES[over], truth, predicted, columns)


def mse(truth: Data, predicted: Data, *, columns: _Columns = "averaged") -> Any:
    """The mean squared error."""
    return _measure("mse", truth, predicted, columns)


def rmse(truth: Data, predicted: Data, *, columns: _Columns = "averaged") -> Any:
    """The root of the mean squared error."""
    return _measure("rmse", truth, predicted, columns)


def mae(truth: Data, predicted: Data, *, columns: _Columns = "averaged") -> Any:
    """The mean absolute error."""
    return _measure("mae", truth, predicted, columns)


def r2(truth: Data, predicted: Data, *, columns: _Columns = "averaged") -> Any:
    """One less the mean squared error over the truth's variance."""
    return _measure("r2", truth, predicted, columns)


def accuracy(truth: Any, predicted: Any) -> float:
    """The share of rows that are right: equal labels, or the largest score in the same column."""
    flat = np.iterable(truth) and getattr(truth, "ndim", 1) == 1
    if flat and isinstance(next(iter(truth), None), str):
        codes = np.unique(np.concatenate([truth, predicted]), return_inverse=True)[1]
        truth, predicted = np.split(codes, [len(truth)])
    return _core.accuracy(*_pair(truth, predicted))


def valid_steps(truth: Data, predicted: Data, threshold: float = 0.4) -> int:
    """How many leading rows have an error, in standard deviations, within the threshold."""
    return _core.valid_steps(*_pair(truth, predicted), threshold)
