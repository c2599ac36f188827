"""Gives rows of results the ids and times that they are for, in the form of the user's data."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np
import pandas as pd

from ._arrays import Array
from ._columns import Role, Source, as_times, like, numbers_like, times_like
from ._layout import Layout, Places


class Labelling:
    def __init__(self, source: Source, layout: Layout) -> None:
        def cells(column: int) -> Any:
            return pd.Index(source.cells[column], name=source.labels[column])

        self._layout, self._form = layout, source.form
        ids = [k for k in layout.having(Role.ID) if k < len(source.cells)]
        self._ids = [cells(k).take(layout.first_rows) for k in ids]
        self._ids_are_columns = any(k < source.width for k in ids)
        self._times = [as_times(cells(k)) for k in layout.time_columns]
        self._index = None if self._times else source.index.get_level_values(-1)

    def forget_rows(self) -> None:
        """Keeps only what the rows after the data need."""
        self._times = [cells[:0].copy(deep=True) for cells in self._times]

    def times(self, places: Places) -> list[Any]:
        """Gives an index for each column of the time."""
        layout, times = self._layout, []
        for k, cells, numbers in zip(layout.time_columns, self._times, places.cells, strict=True):
            if layout.found["as_dates"]:
                clock = places.seconds, places.offsets, layout.found["by_local_clock"]
                made = times_like(cells, layout.columns[k], *clock)
            else:
                made = numbers_like(cells, numbers)
            # seconds in a double round nanoseconds, so rows of the data keep their own labels
            if made.dtype == cells.dtype and getattr(made, "unit", "ns") == "ns" and len(cells):
                whole = len(layout.having(Role.TIME)) == 1
                made = made.where((places.sources < 0) | (not whole), cells.take(places.sources))
            times.append(made.rename(cells.name))
        return times

    def _row_labels(self, places: Places) -> Any:
        """Without times, rows keep their labels, and those that follow are counted."""
        index, layout, beyond = self._index, self._layout, places.sources < 0
        assert index is not None
        if index.dtype.kind in "iu" and (self._form.many or index.is_monotonic_increasing):
            ends = layout.places(np.arange(len(layout.lengths)), layout.lengths - 1)
            labels = index.to_numpy()
            counted = (labels[ends.sources] - ends.rows)[places.series] + places.rows
            return pd.Index(np.where(beyond, counted, labels[places.sources]), name=index.name)
        if beyond.any() and len(layout.lengths) > 1:
            return pd.Index(places.rows)
        return index.take(places.sources[~beyond]).append(pd.Index(places.rows[beyond]))

    def axis(self, places: Places) -> Any:
        times = self.times(places) or [self._row_labels(places)]
        if len(times) > 1:  # such as years and months
            return pd.to_datetime(places.seconds, unit="s")
        return times[0].to_timestamp() if isinstance(times[0], pd.PeriodIndex) else times[0]

    def label(self, values: Array, places: Places, labels: list[Any] | None) -> Any:
        keys = [ids.take(places.series) for ids in self._ids] + self.times(places)
        result = pd.DataFrame(values, columns=labels, copy=False)
        if self._form.library != "pandas" or self._ids_are_columns:
            for place, key in enumerate(key for key in keys if key.name not in result):
                result.insert(place, "time" if key.name is None else key.name, key)
        else:
            keys += [] if self._times else [self._row_labels(places)]
            result.index = keys[0] if len(keys) == 1 else pd.MultiIndex.from_arrays(keys)
        if not self._form.many:
            return self._finished(result)
        numbers = np.asarray(self._layout.columns[-1].values)[self._layout.first_rows]
        cuts = np.searchsorted(numbers[places.series], np.arange(numbers[-1] + 2))
        return [self._finished(result.iloc[a:b]) for a, b in itertools.pairwise(cuts)]

    def _finished(self, result: Any) -> Any:
        flat = self._form.flat and result.shape[1] == 1
        if self._form.library != "pandas":
            result = like(result, self._form.library, self._form.schema)
            return result.to_series() if flat else result
        name = None if isinstance(result.columns, pd.RangeIndex) else result.columns[0]
        return result.iloc[:, 0].rename(name) if flat else result
