"""Turns the many forms of users' data into the matrices that the library reads."""

from __future__ import annotations

import os
import reprlib
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = "NDArray[np.float64]"
Data: TypeAlias = "ArrayLike | Sequence[ArrayLike]"
# A dense matrix, or a sparse one as (rows, cols, values, columns, starts).
Packed: TypeAlias = "Array | tuple[int, int, Array, NDArray[np.uint32], NDArray[np.uintp]]"

_FLOAT64 = np.dtype(np.float64)


def is_pandas(data: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(data, pandas.DataFrame | pandas.Series)


def is_sparse(data: object) -> bool:
    sparse = sys.modules.get("scipy.sparse")
    return sparse is not None and sparse.issparse(data)


def as_count(value: Any, name: str) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be a whole number, not {reprlib.repr(value)}")
    if not 0 <= value <= sys.maxsize:
        raise ValueError(f"{name} must be 0 or more, and below 2^63, not {value}")
    return int(value)


def _check_real(dtype: Any, what: str) -> None:
    if dtype.kind not in "biufO":
        held = "text" if dtype.kind in "SU" else dtype
        raise TypeError(f"{what} must hold real numbers, not {held}")


def _from_pandas(data: Any, what: str) -> Any:
    dtypes = data.dtypes if data.ndim == 2 else [data.dtype]
    if all(dtype.kind in "biuf" for dtype in dtypes):
        return data.to_numpy(dtype=np.float64, na_value=np.nan)
    if data.ndim == 2:
        return np.column_stack([_from_pandas(column, what) for _, column in data.items()])
    what = what if data.name is None else f"column {data.name!r} of {what}"
    _check_real(data.dtype, what)
    return _to_floats(data.to_numpy(dtype=object, na_value=np.nan), what)


def _to_floats(data: Any, what: str) -> Array:
    try:
        array = np.asarray(data)
    except ValueError as error:
        raise ValueError(
            f"the rows of {what} differ in length; if they are several series, make each an array"
        ) from error
    _check_real(array.dtype, what)
    try:
        array = np.asarray(array, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise TypeError(f"{what} must hold real numbers: {error}") from None
    return array if array.flags.aligned else array.copy()


def as_floats(data: Any, what: str) -> Array:
    """Gives float64 in C order with NaN for missing values, and copies only if it must."""
    if type(data) is np.ndarray and data.dtype is _FLOAT64 and data.flags.carray:
        return data
    if type(data) is not np.ndarray:
        if data is None:
            raise TypeError(f"{what} must hold real numbers, not None")
        if isinstance(data, str | os.PathLike):
            raise TypeError(f"{what} must hold real numbers: read a file first, as with pandas")
        if is_pandas(data):
            data = _from_pandas(data, what)
        elif is_sparse(data):
            data = data.toarray()
        elif isinstance(data, np.ndarray) and hasattr(data, "mask"):
            data = np.where(data.mask, np.nan, np.asarray(data))
    return _to_floats(data, what)


def as_matrix(data: Any, what: str) -> Array:
    """Gives one series, with a row for each step. A flat one is a single column."""
    array = as_floats(data, what)
    if array.ndim not in (1, 2):
        raise ValueError(f"{what} must have 1 or 2 axes, with time first, not shape {array.shape}")
    if array.size == 0:
        raise ValueError(f"{what} must not be empty, but the shape is {array.shape}")
    return array if array.ndim == 2 else array[:, None]


def _lists_series(items: Sequence[Any], what: str, width: int | None) -> bool:
    first = items[0]
    if isinstance(first, list | tuple):
        return len(first) > 0 and np.ndim(first[0]) > 0
    if getattr(first, "ndim", 0) != 1:
        return np.ndim(first) > 1
    # flat arrays may be the rows of one series, or series of one column
    if any(np.shape(item) != first.shape for item in items):
        return True
    if width is not None or len(first) == 1:
        return width == 1 and len(first) > 1
    if len(first) > len(items):
        return True
    raise ValueError(
        f"{what} could be {len(items)} rows or {len(items)} series, each of {len(first)} values: "
        "pass numpy.array(rows) for one series, or give each series the shape (steps, 1)"
    )


def as_series(data: Any, what: str, width: int | None = None) -> tuple[tuple[Array, ...], bool]:
    """Gives the series in the data, and whether it was a collection of them, not just one."""
    if not (isinstance(data, list | tuple) and data and _lists_series(data, what, width)):
        data = as_floats(data, what)
        if data.ndim != 3 or data.size == 0:
            return (as_matrix(data, what),), False
    return tuple(as_matrix(item, f"series {i} of {what}") for i, item in enumerate(data)), True


def _roughness(series: Sequence[Array], axis: int) -> float:
    changes = np.concatenate([np.abs(np.diff(one, axis=axis)).ravel() for one in series[:16]])
    known = changes[np.isfinite(changes)]
    return float(known.mean()) if known.size else 0.0


def check_time_first(series: Sequence[Array], cure: str) -> None:
    """Refuses series that look to have a row for each channel, as aeon's and sktime's do.

    Theirs differ in width alone, or are wider than long and either have few rows or change less
    along a row than from one row to the next.
    """
    rows, width = series[0].shape
    if any(len(one) != rows for one in series):
        return
    widths = {one.shape[1] for one in series}
    ragged = len(widths) > 1 and min(widths) > rows
    few = rows == 1 or (rows <= 16 and width >= 4 * rows)
    if ragged or (
        widths == {width}
        and width > rows
        and (few or 2 * _roughness(series, 1) < _roughness(series, 0))
    ):
        raise ValueError(
            f"the sequences would have {rows} step{'s' * (rows != 1)} of "
            f"{'differing numbers of' if ragged else width} channels: they seem to have time "
            f"last, as in aeon and sktime, where mere takes (sequences, steps, channels). {cure}"
        )


def as_targets(
    data: Any, inputs: Sequence[Array], many: bool, last_only: bool
) -> tuple[Array, ...]:
    """Gives the targets of each series of inputs, which were a collection if `many`."""
    if last_only:
        rows = as_floats(data, "the targets")
        return tuple(as_matrix(rows if many else rows.reshape(1, -1), "the targets")[:, None, :])
    if not many:
        return (as_matrix(data, "the targets"),)
    items = (
        data if isinstance(data, list | tuple) else np.atleast_1d(as_floats(data, "the targets"))
    )
    if any(map(np.isscalar, items)):
        raise ValueError(
            f"there are {len(inputs)} series of inputs, but the targets are single values: give a "
            "series of targets for each, or pass last_only=True"
        )
    return tuple(as_matrix(item, f"series {i} of the targets") for i, item in enumerate(items))


def split_like(rows: Array, data: Any, series: Sequence[Array]) -> Array | list[Array]:
    """Cuts the rows of several series apart: into a 3-D array if the data was one, or a list."""
    if isinstance(data, list | tuple):
        return np.split(rows, np.cumsum([len(one) for one in series[:-1]], dtype=np.intp))
    return rows.reshape(len(series), -1, rows.shape[1])


def pack_weights(weights: Any, what: str) -> Packed:
    if not is_sparse(weights) or weights.ndim != 2:
        return as_matrix(weights, what)
    _check_real(weights.dtype, what)
    matrix = weights.tocsr(copy=True)
    matrix.sum_duplicates()
    rows, cols = matrix.shape
    columns, starts = matrix.indices.astype(np.uint32), matrix.indptr.astype(np.uintp)
    return rows, cols, as_floats(matrix.data, what), columns, starts


def dense_weights(packed: Packed) -> Array:
    if not isinstance(packed, tuple):
        return packed
    rows, cols, values, columns, starts = packed
    matrix = np.zeros((rows, cols))
    matrix[np.repeat(np.arange(rows), np.diff(starts).astype(np.intp)), columns] = values
    return matrix


def sparse_weights(packed: Packed) -> Any:
    from scipy.sparse import csr_array

    if not isinstance(packed, tuple):
        return csr_array(packed)
    rows, cols, values, columns, starts = packed
    return csr_array((values, columns.astype(np.intp), starts.astype(np.intp)), shape=(rows, cols))
