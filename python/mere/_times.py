"""The time axis of pandas data: finding it, and going on from it."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd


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


def with_time_index(table: Any) -> Any:
    """Makes the index of a Series or DataFrame its dates, which may have been text or a column."""
    times = _as_times(table.index)
    if times is None and table.ndim == 2:
        for name, column in table.items():
            if column.dtype.kind not in "biuf" and (times := _as_times(column)) is not None:
                table = table.drop(columns=name)
                break
    if times is None:
        return table
    if times.hasnans or not times.is_monotonic_increasing:
        fault = "some are missing" if times.hasnans else "sort the rows by them"
        raise ValueError(f"the dates of the rows must rise, oldest first: {fault}")
    return table.set_axis(times, axis=0)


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
