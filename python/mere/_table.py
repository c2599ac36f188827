"""A forecaster's data: columns, chosen by name or number, with the times of their rows."""

from __future__ import annotations

import re
from collections.abc import Collection, Hashable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ._arrays import Array, as_matrix, as_series, is_pandas

Columns: TypeAlias = Hashable | Sequence[Hashable]


class Selection(NamedTuple):
    """Some columns of one or several series."""

    series: tuple[Array, ...]
    labels: list[Any] | None  # pandas's, if it has any
    names: tuple[str, ...] | None  # as a model file records them


def _numbered(columns: list[Any] | None, width: int) -> tuple[str, ...] | None:
    """Names columns that have no names as the command does: by their numbers from 1."""
    return None if columns is None else tuple(str(int(column) % width + 1) for column in columns)


def recorded(label: Any) -> str:
    """Names a column by its label. Digits are quoted, so as not to be taken for its number."""
    return f"'{label}'" if str(label).isdecimal() else str(label)


def label_of(name: str) -> Any:
    """Undoes `recorded`. A column's number from 1 becomes its label in pandas, from 0."""
    if name.isdecimal():
        return int(name) - 1
    digits = re.fullmatch(r"'(\d+)'", name)
    return name if not digits else int(digits[1]) if digits[1] == str(int(digits[1])) else digits[1]


def listed(columns: Any) -> list[Any] | None:
    if columns is None:
        return None
    return list(columns) if np.ndim(columns) else [columns]


def _frame_columns(frame: Any, wanted: list[Any]) -> Any:
    names = [str(label) for label in frame.columns]
    for name in map(str, wanted):
        if (count := names.count(name)) != 1:
            found = f"{count} columns" if count else "no column"
            raise ValueError(f"the data has {found} {name!r}, among {names}")
    return frame.iloc[:, [names.index(str(name)) for name in wanted]]


def _array_columns(array: Array, wanted: list[Any]) -> Array:
    width = array.shape[1]
    for column in wanted:
        if not isinstance(column, int | np.integer) or not -width <= column < width:
            raise ValueError(f"the data's columns are numbered 0 to {width - 1}: no {column!r}")
    return np.ascontiguousarray(array[:, wanted])


class Table:
    """One or several series. Results take the form and the times of the last."""

    def __init__(self, data: Any, used: Collection[Any] = ()) -> None:
        """Numeric columns that tell the time are left out, unless they are among the `used`."""
        parts = list(data) if isinstance(data, list | tuple) else [data]
        self.pandas = bool(parts) and all(map(is_pandas, parts))
        if self.pandas:
            from ._times import with_time_index

            first = with_time_index(parts[0], used)
            # the first series decides which columns are data
            kept = getattr(first, "columns", ())
            self.parts = [first, *(with_time_index(part, kept) for part in parts[1:])]
            self.many = isinstance(data, list | tuple)
        else:
            series, self.many = as_series(data, "the data")
            self.parts = list(series)
        last = data[-1] if self.many else data
        self.flat = self.parts[-1].shape[1:] in ((), (1,)) and np.ndim(last) == 1
        self.has_names = self.pandas and self.parts[0].ndim == 2
        first = self.parts[0]
        self.width = first.shape[1] if first.ndim == 2 else 1
        # pandas labels a frame's columns 0, 1, 2 ... if they were given no names
        self.numbered = not self.has_names or list(first.columns) == list(range(self.width))

    def positions(self, names: Sequence[str] | None) -> list[int] | None:
        """Gives the columns that a model's recorded names stand for, if both go by number."""
        if not (self.numbered and names and all(name.isdecimal() for name in names)):
            return None
        columns = [int(name) - 1 for name in names]
        return columns if all(0 <= column < self.width for column in columns) else None

    def select(self, wanted: list[Any] | None) -> Selection:
        """Takes the wanted columns, or all. A DataFrame's go by name, and others by number."""
        if self.has_names:
            first = self.parts[0]
            names = list(first.columns) if wanted is None else wanted
            frames = [
                p if p is first and wanted is None else _frame_columns(p, names) for p in self.parts
            ]
            series = tuple(as_matrix(frame, "the data") for frame in frames)
            labels = list(frames[0].columns)
            if self.numbered:
                return Selection(series, labels, _numbered(wanted, self.width))
            return Selection(series, labels, tuple(map(recorded, labels)))
        series = tuple(as_matrix(part, "the data") for part in self.parts)
        name = self.parts[0].name if self.pandas else None
        if wanted is not None and wanted != [name]:
            series = tuple(_array_columns(one, wanted) for one in series)
        if name is None:
            return Selection(series, None, _numbered(wanted, self.width))
        return Selection(series, [name], (recorded(name),))

    def index(self, part: int = -1) -> Any:
        return self.parts[part].index if self.pandas else None
