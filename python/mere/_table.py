"""A forecaster's data: the series that the library takes, and the form that results should have."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from ._arrays import Array, as_series, is_pandas

Columns: TypeAlias = Hashable | Sequence[Hashable]
Names: TypeAlias = tuple[tuple[str, ...] | None, tuple[str, ...] | None]


class DataNote(RuntimeWarning):
    """What mere made of untidy data: the notes that the command prints."""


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
    """False lists no columns, where None leaves them to be found."""
    if columns is None or columns is False:
        return None if columns is None else []
    return list(columns) if np.ndim(columns) else [columns]


@dataclass(frozen=True)
class Request:
    """The labels of the columns to read. Those that are None are found from the data."""

    inputs: list[Any] | None = None
    targets: list[Any] | None = None
    id: list[Any] | None = None
    time: list[Any] | None = None
    horizon: int = 1
    mark: float = np.nan
    # for a fitted model, whose labels mean nothing to data that has none
    purpose: Literal["fit", "run", "score"] = "fit"


class Table:
    """One or several series. This class serves arrays, which have no times."""

    inputs: tuple[Array, ...]
    targets: tuple[Array, ...] | None  # None if they are the inputs
    names: Names  # as a model file records them
    labels: list[Any] | None = None  # pandas's, of the targets
    latest: Any  # the numbers of the series that forecasts go on from
    notes: Sequence[str] = ()

    def __init__(self, data: Any, request: Request) -> None:
        if request.id or request.time:
            raise TypeError("id and time name columns of a data frame, and this data is an array")
        series, self.many = as_series(data, "the data")
        self.flat = np.ndim(data[-1] if self.many else data) == 1
        width = series[0].shape[1]
        inputs, targets = request.inputs, request.targets
        if request.purpose != "fit":
            inputs = _by_number(inputs, width)
            if targets and _by_number(targets, width) is None:
                raise ValueError(f"the data has no columns {targets}, which are the targets")
        elif inputs is None:
            inputs = targets
        elif targets is None:
            apart = [k for k in range(width) if k not in inputs and k - width not in inputs]
            targets = apart if apart and request.horizon == 0 else None
        self.inputs = _array_columns(series, inputs)
        same = inputs == targets or (targets is None and request.purpose != "fit")
        self.targets = None if same else _array_columns(series, targets)
        self.names = numbered(inputs, width), numbered(targets, width)
        self.latest = np.arange(len(series))

    def keep(self) -> None:
        """Copies what the user could still change."""
        self.inputs, self.targets = tuple(one.copy() for one in self.inputs), None

    def following(self, values: Array, labels: list[Any] | None) -> Any:
        """Shapes values that are (latest series, steps, columns)."""
        return self._shaped(list(values))

    def alongside(self, values: Array, lead: int, labels: list[Any] | None) -> Any:
        """Shapes a row of values for each row, which is for the time `lead` rows later."""
        return self._shaped(np.split(values, np.cumsum([len(one) for one in self.inputs])[:-1]))

    def _shaped(self, parts: list[Array]) -> Any:
        parts = [part[:, 0] if self.flat and part.shape[1] == 1 else part for part in parts]
        return parts if self.many else parts[0]


def numbered(columns: list[Any] | None, width: int) -> tuple[str, ...] | None:
    """Names columns that have no names as the command does: by their numbers from 1."""
    return None if columns is None else tuple(str(int(column) % width + 1) for column in columns)


def _by_number(labels: list[Any] | None, width: int) -> list[Any] | None:
    fits = labels and all(isinstance(label, Position) and label < width for label in labels)
    return labels if fits else None


class Position(int):
    """The label of a column that had no name."""


def labels_of(names: Sequence[str] | None) -> list[Any] | None:
    if not names:
        return None
    return [Position(label_of(name)) if name.isdecimal() else label_of(name) for name in names]


def _array_columns(series: tuple[Array, ...], wanted: list[Any] | None) -> tuple[Array, ...]:
    if wanted is None:
        return series
    width = min(one.shape[1] for one in series)
    for column in wanted:
        if not isinstance(column, int | np.integer) or not -width <= column < width:
            raise ValueError(f"the data's columns are numbered 0 to {width - 1}: no {column!r}")
    return tuple(np.ascontiguousarray(one[:, wanted]) for one in series)


def library_of(data: Any) -> str | None:
    """The package that a data frame or a labelled series is from."""
    package = type(data).__module__.partition(".")[0]
    if package == "polars" or (package == "pyarrow" and hasattr(data, "column_names")):
        return package
    return "pandas" if is_pandas(data) else None


def read_table(data: Any, request: Request) -> Table:
    parts = data if isinstance(data, list | tuple) else [data]
    if not (parts and all(map(library_of, parts))):
        return Table(data, request)
    from ._frames import FrameTable

    return FrameTable(data, request)
