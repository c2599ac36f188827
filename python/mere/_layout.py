"""A frame's columns as the library lays them out: sorted series, with no rows absent."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._arrays import Array
from ._columns import Column, Kind, Role


class Settings(NamedTuple):
    """The members of a mere_table."""

    rows: int
    no_time: bool
    no_id: bool
    no_known: bool
    calendar: bool
    seek_calendar: bool
    steps: int
    mark: float


class Places(NamedTuple):
    """Rows of series, which may lie past their ends."""

    series: Any
    rows: Any
    sources: Any  # the frame's row for each, or -1
    seconds: Array  # on the local clock; or the time, if that is a plain number
    offsets: Array
    cells: Array  # a row for each column of the time
    calendar: Array  # a row for each of its inputs, if those were asked for


class Layout:
    def __init__(self, columns: list[Column], settings: Settings) -> None:
        self.columns, self._settings = columns, settings
        self.handle, found, self.calendar = _core.table_arrange(tuple(columns), *settings)
        self.roles, self.kinds = zip(*found, strict=True)

    def having(self, role: int) -> list[int]:
        return [k for k, own in enumerate(self.roles) if own == role]

    def fill(self, chosen: tuple[list[int], ...], *names: tuple[str, ...] | None) -> None:
        """Copies the inputs, targets and known columns. The names are as in a mere_selection."""
        self.chosen, self._names = chosen, names
        found = _core.table_fill(self.handle, *(np.array(one, np.intp) for one in chosen), *names)
        self.inputs, targets, future, ids, first_rows = zip(*found.pop("series"), strict=True)
        self.targets = None if targets[0] is None else targets
        self.future = None if future[0] is None else future
        self.ids = None if ids[0] is None else ids
        self.first_rows = np.array(first_rows)
        self.lengths = np.array([len(one) for one in self.inputs])
        self.time_columns: list[int] = found["time_columns"].tolist()
        self.found = found

    def __getstate__(self) -> tuple[Any, ...]:
        used = {k for one in self.chosen for k in one}
        columns = [
            one if k in used or self.roles[k] != Role.DATA else Column(None, Kind.EMPTY)
            for k, one in enumerate(self.columns)
        ]
        return columns, self._settings, self.chosen, self._names

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        Layout.__init__(self, *state[:2])
        self.fill(state[2], *state[3])

    def places(self, series: Any, rows: Any, calendar: bool = False) -> Places:
        found = _core.table_places(self.handle, series, rows, calendar)
        end = 3 + len(self.time_columns)
        sources = found[0].astype(np.intp)
        return Places(series, rows, sources, found[1], found[2], found[3:end], found[end:])

    def every_row(self) -> Places:
        series = np.repeat(np.arange(len(self.lengths)), self.lengths)
        starts = np.cumsum(self.lengths) - self.lengths
        return self.places(series, np.arange(len(series)) - starts[series])

    def following(self, steps: int, calendar: bool = False) -> Places:
        """The rows after each of the latest series."""
        latest = self.found["latest"]
        rows = (self.lengths[latest, None] + np.arange(steps)).ravel()
        return self.places(np.repeat(latest, steps), rows, calendar)
