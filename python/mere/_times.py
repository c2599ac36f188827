"""The time axis of pandas data: finding it, and going on from it."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from . import _core
from ._arrays import as_floats


def _as_times(values: Any) -> Any:
    """Gives an index of dates or durations, or None if the values are something else."""
    index = pd.Index(values)
    if isinstance(index, pd.DatetimeIndex | pd.PeriodIndex | pd.TimedeltaIndex):
        return index
    if index.inferred_type not in ("string", "date", "datetime"):
        return None
    try:
        # other forms are left to the user, since 01/02/03 has several readings
        return pd.to_datetime(index, format="ISO8601")
    except ValueError:
        return None


def _check_order(times: Any, what: str) -> None:
    if times.hasnans or not times.is_monotonic_increasing:
        fault = "some are missing" if times.hasnans else "sort the rows by them"
        raise ValueError(f"{what} must rise, oldest first: {fault}")


def _with_dates(table: Any) -> Any:
    times = _as_times(table.index)
    if times is None and table.ndim == 2:
        for name, column in table.items():
            if column.dtype.kind not in "biuf" and (times := _as_times(column)) is not None:
                table = table.drop(columns=name)
                break
    if times is None:
        return table
    _check_order(times, "the dates of the rows")
    return table.set_axis(times, axis=0)


def _time_columns(frame: Any) -> dict[int, str]:
    """Gives the role of each numeric column that the command would not take as data."""
    numeric = [i for i, dtype in enumerate(frame.dtypes) if dtype.kind in "biuf"]
    numbers = frame.iloc[:, numeric]
    if numbers.empty:
        return {}
    columns = as_floats(numbers.to_numpy(dtype=np.float64, na_value=np.nan).T, "the data")
    roles = _core.column_roles(tuple(map(str, numbers.columns)), columns)
    return {i: role for i, role in zip(numeric, roles, strict=True) if role != "data"}


def _as_axis(column: Any) -> Any:
    """Numbers such as 20240131 and 202401 are dates, since 32 does not follow 31."""
    index = pd.Index(column)
    if index.dtype.kind in "iu" and (form := {8: "%Y%m%d", 6: "%Y%m"}.get(len(str(index[0])))):
        with suppress(ValueError):
            return pd.to_datetime(index.astype(str), format=form)
    return index


def with_time_index(table: Any, used: Collection[Any] = ()) -> Any:
    """Makes the index of a Series or DataFrame its times, which may have been text or a column.

    Of the numeric columns that tell the time or count the rows, only those that are `used` stay.
    """
    table = _with_dates(table)
    if table.ndim == 1:
        return table
    roles, wanted = _time_columns(table), set(map(str, used))
    unused = {i for i in roles if str(table.columns[i]) not in wanted}
    axis = next((i for i, role in roles.items() if role == "time"), None)
    if axis is not None and table.index.dtype.kind in "iu":
        times = _as_axis(table.iloc[:, axis])
        if axis in unused:
            _check_order(times, f"the times in column {times.name!r}")
        # years beside months repeat, and label no row
        if table.index.name is None and times.is_unique and times.is_monotonic_increasing:
            table = table.set_axis(times, axis=0)
    return table.iloc[:, [i for i in range(table.shape[1]) if i not in unused]] if unused else table


def _commonest_step(index: Any) -> Any:
    steps = pd.Series(index[1:] - index[:-1])
    return steps[steps != steps * 0].mode().min()


def _frequency(index: Any) -> Any:
    if index.freq is not None:
        return index.freq
    # a calendar's steps, such as months, are found even if some earlier rows are absent
    for recent in (index, index[-60:], index[-12:]):
        if frequency := type(recent)(recent, freq="infer").freq:
            return frequency
    step = _commonest_step(index)
    if pd.isna(step):
        raise ValueError("the data needs two different dates, for the step between them")
    if isinstance(index, pd.TimedeltaIndex):
        return step
    if step == pd.Timedelta(days=1) and len(index) > 10 and (index.day_of_week < 5).all():
        return pd.offsets.BusinessDay()
    if step >= pd.Timedelta(days=28):
        months = int(_commonest_step(12 * index.year + index.month))
        if index.is_month_end.all():
            return pd.offsets.MonthEnd(months)
        if index.day.nunique() == 1:
            return pd.DateOffset(months=months)
    return step


def following(index: Any, count: int) -> Any:
    """Gives the labels of the rows after those of an index: dates, numbers, or else positions."""
    if isinstance(index, pd.PeriodIndex):
        return pd.period_range(index[-1], periods=count + 1, name=index.name)[1:]
    if isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex):
        make = pd.date_range if isinstance(index, pd.DatetimeIndex) else pd.timedelta_range
        return make(index[-1], periods=count + 1, freq=_frequency(index), name=index.name)[1:]
    if index.dtype.kind in "iuf" and index.is_monotonic_increasing and index[0] != index[-1]:
        step = _commonest_step(index)
        return pd.Index(index[-1] + step * np.arange(1, count + 1), name=index.name)
    return pd.RangeIndex(len(index), len(index) + count)


def labelled(rows: Any, index: Any, names: Any, flat: bool) -> Any:
    if flat:
        return pd.Series(rows[:, 0], index=index, name=names[0] if names else None)
    return pd.DataFrame(rows, index=index, columns=names)
