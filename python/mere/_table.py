"""A forecaster's data: the series that the library takes, and the form that results should have."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from . import _core
from ._arrays import Array, as_matrix, as_series, is_pandas

Columns: TypeAlias = Hashable | Sequence[Hashable]
Names: TypeAlias = tuple[tuple[str, ...] | None, tuple[str, ...] | None]

CALENDAR = "calendar"  # among the known inputs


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
    known: list[Any] | None = None
    horizon: int = 1
    steps: int = 0
    automatic: bool = False  # the forecaster is chosen, so that known inputs may be looked for
    seek_calendar: bool = False
    names: tuple[str, ...] | None = None  # a model's, of its inputs, which include its categories
    mark: float = np.nan
    # for a fitted model, whose labels mean nothing to data that has none
    purpose: Literal["fit", "run", "score", "future"] = "fit"

    def in_order(
        self, inputs: list[int], targets: list[int], known: list[int], calendar: bool = False
    ) -> list[int]:
        """A forecaster hears its targets first, and no column twice."""
        if self.purpose != "fit" or not (known or calendar or (self.automatic and self.steps)):
            return inputs
        if set(known) & set(targets):
            raise ValueError("a column cannot be both a target and known ahead")
        return targets + [k for k in inputs if k not in targets and k not in known]


class Table:
    """One or several series. This class serves arrays, which have no times."""

    inputs: tuple[Array, ...]
    targets: tuple[Array, ...] | None  # None if they are the inputs
    names: Names  # as a model file records them
    labels: list[Any] | None = None  # pandas's, of the targets
    latest: Any  # the numbers of the series that forecasts go on from
    notes: Sequence[str] = ()
    ids: tuple[str, ...] | None = None  # of each series, as text
    handle: _core.Table | None = None
    seasons: tuple[int, ...] = ()  # that the calendar suggests

    known = 0  # the last inputs, which are known ahead
    own_future: tuple[Array, ...] | None = None  # their rows after each series, in the data itself
    planned = 0  # the fewest of those
    # as a model file records them
    id_names: tuple[str, ...] | None = None
    known_names: tuple[str, ...] | None = None
    time_name: str | None = None

    def __init__(self, data: Any, request: Request) -> None:
        if request.id or request.time:
            raise TypeError("id and time name columns of a data frame, and this data is an array")
        series, self.many = as_series(data, "the data")
        self.flat = np.ndim(data[-1] if self.many else data) == 1
        width = series[0].shape[1]
        inputs, targets, known = request.inputs, request.targets, request.known or []
        if request.purpose != "fit":
            inputs = _by_number(inputs and inputs + known, width)
            if targets and _by_number(targets, width) is None:
                raise ValueError(f"the data has no columns {targets}, which are the targets")
        elif inputs or targets or known:
            inputs, targets, known = (_places(one or [], width) for one in (inputs, targets, known))
            rest = [k for k in range(width) if k not in known]
            apart = [k for k in rest if k not in inputs]
            targets = targets or (apart if apart and request.horizon == 0 else rest)
            inputs = request.in_order(inputs or targets, targets, known) + known
        self.inputs = _array_columns(series, inputs)
        same = inputs == targets or targets is None
        self.targets = None if same else _array_columns(series, targets)
        self.names = numbered(inputs, width), numbered(targets, width)
        self.known, self.known_names = (
            len(known),
            numbered(known, width) if request.purpose == "fit" and known else None,
        )
        self.latest = np.arange(len(series))

    def keep(self) -> None:
        """Copies what the user could still change."""
        self.inputs = tuple(one.copy() for one in self.inputs)
        self.targets = self.targets and tuple(one.copy() for one in self.targets)

    def future(self, steps: int, planned: Any) -> tuple[Array, ...]:
        """Gives the known inputs for the steps after each of the latest series."""
        if planned is None:
            raise ValueError("some inputs are known ahead: pass their next rows as future=")
        shared = np.ndim(planned[0]) < 2 and len(self.inputs) == 1
        parts = [planned] if shared or not self.many else planned
        return tuple(as_matrix(part, "the future") for part in parts)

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


def _places(wanted: list[Any], width: int) -> list[int]:
    for column in wanted:
        if not isinstance(column, int | np.integer) or not -width <= column < width:
            raise ValueError(f"the data's columns are numbered 0 to {width - 1}: no {column!r}")
    return [int(column) % width for column in wanted]


def _array_columns(series: tuple[Array, ...], wanted: list[Any] | None) -> tuple[Array, ...]:
    if wanted is None:
        return series
    return tuple(np.ascontiguousarray(one[:, _places(wanted, one.shape[1])]) for one in series)


def is_partitioned(data: Any) -> bool:
    return hasattr(type(data), "map_partitions") and hasattr(data, "columns")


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
