"""Data frames, whose series and times the library finds as it does for the command."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np
import pandas as pd

from . import _core
from ._arrays import Array
from ._columns import Column, Kind, Role, as_pandas, column_of, like, numbers_like, times_like
from ._table import Request, Table, library_of, numbered, recorded


def _find(labels: list[Any], wanted: list[Any]) -> list[int]:
    places: dict[str, list[int]] = {}
    for place, label in enumerate(labels):
        places.setdefault(str(label), []).append(place)
    for name in map(str, wanted):
        if (count := len(places.get(name, ()))) != 1:
            found = f"{count} columns" if count else "no column"
            names = [str(label) for label in labels if label is not None]
            raise ValueError(f"the data has {found} {name!r}, among {names}")
    return [places[str(name)][0] for name in wanted]


def _joined(parts: list[Any]) -> Any:
    """Puts frames end to end, under the columns of the first."""
    first = parts[0]
    if first.ndim == 1:
        return pd.concat(parts).rename(first.name) if len(parts) > 1 else first
    for part in parts[1:]:
        if part.ndim == 1 or not part.columns.equals(first.columns):
            _find(list(pd.DataFrame(part).columns), list(first.columns))
    return pd.concat(parts, join="inner") if len(parts) > 1 else first


class FrameTable(Table):
    """The library's columns are the frame's, its index's levels, and the number in a list."""

    def __init__(self, data: Any, request: Request) -> None:
        self.many = isinstance(data, list | tuple)
        parts = list(data) if self.many else [data]
        self._library = library_of(parts[0])
        self._schema = None if self._library == "pandas" else getattr(parts[0], "schema", {})
        parts = [part if library_of(part) == "pandas" else as_pandas(part) for part in parts]
        if any(part.size == 0 for part in parts):
            raise ValueError("the data must not be empty")
        frame = _joined(parts)
        self.flat, self._rows, self._index = frame.ndim == 1, len(frame), frame.index
        self._labels = [frame.name] if self.flat else list(frame.columns)
        self._cells = [frame] if self.flat else [cells for _, cells in frame.items()]
        self._width = len(self._labels)
        if not all(part.index.equals(pd.RangeIndex(len(part))) for part in parts) or any(
            frame.index.names
        ):
            self._labels += frame.index.names
            self._cells += [frame.index.get_level_values(k) for k in range(frame.index.nlevels)]
        inputs, targets = (
            self._named(request.inputs, request),
            self._named(request.targets, request),
        )
        self._columns = self._convert(request, inputs or [], targets or [])
        if self.many:
            numbers = np.repeat(np.arange(len(parts), dtype=float), [len(one) for one in parts])
            self._columns.append(Column(None, Kind.NUMBERS, numbers, role=Role.ID))
        self._settings = (request.time == [], request.id == [], True, 0, request.mark)
        self._arrange()
        self._choose(request, inputs, targets)
        self._fill()
        labelling = {*self._ids, *self._found["time_columns"]}
        self._cells = [cells if k in labelling else None for k, cells in enumerate(self._cells)]

    def _named(self, wanted: list[Any] | None, request: Request) -> list[int] | None:
        if wanted is None:
            return None
        if not self.flat or wanted == self._labels[:1]:
            return _find(self._labels[: self._width], wanted)
        if request.purpose == "score" and wanted is request.targets:
            raise ValueError(f"the data has no columns {wanted}, which are the targets")
        if request.purpose == "fit" and wanted not in ([0], [-1]):
            raise ValueError(f"a Series has one column, which is not {wanted}")
        return [0]

    def _convert(self, request: Request, inputs: list[int], targets: list[int]) -> list[Column]:
        roles = dict.fromkeys(range(self._width, len(self._cells)), Role.INDEX)
        roles |= dict.fromkeys(_find(self._labels, request.time or []), Role.TIME)
        roles |= dict.fromkeys(_find(self._labels, request.id or []), Role.ID)
        if len(request.time or []) > 1:
            raise ValueError("time takes one column; for a date in parts, name that of the years")
        given, wanted = set(inputs), set(targets or [0] * self.flat)
        return [
            column_of(
                None if label is None else str(label), cells, k in given or k in wanted
            )._replace(role=roles.get(k, Role.DATA), input=k in given, target=k in wanted)
            for k, (label, cells) in enumerate(zip(self._labels, self._cells, strict=True))
        ]

    def _arrange(self) -> None:
        columns = tuple(self._columns)
        self._handle, self._roles = _core.table_arrange(columns, self._rows, *self._settings)
        self._ids = [k for k in range(len(self._labels)) if self._roles[k][0] == Role.ID]

    def _choose(self, request: Request, inputs: Any, targets: Any) -> None:
        """Columns that were not named are the numeric ones that have no other role."""
        own = range(self._width)
        rest = [k for k in own if self._roles[k] == (Role.DATA, Kind.NUMBERS)]
        rest = rest or [k for k in own if self._roles[k][0] == Role.DATA] or list(own)
        named = inputs or targets, targets
        if request.purpose == "fit" and not targets:
            apart = [k for k in rest if k not in (inputs or rest)]
            targets = apart if apart and request.horizon == 0 else rest
        inputs = inputs or targets or rest
        targets = targets or inputs
        for k in {*inputs, *targets}:
            column = self._columns[k]
            if column.problem or column.kind > Kind.NUMBERS:
                raise TypeError(
                    f"column {self._labels[k]!r} of the data must hold real numbers, not "
                    f"{column.problem or 'times'}"
                )
        self.labels = [self._labels[k] for k in targets]
        if self._labels[: self._width] in (list(own), [None]):  # they were given no names
            self.names = numbered(named[0], self._width), numbered(named[1], self._width)
        else:
            self.names = (
                tuple(recorded(self._labels[k]) for k in inputs),
                tuple(map(recorded, self.labels)),
            )
        self._chosen: tuple[list[int], ...] = inputs, targets, []

    def _fill(self) -> None:
        inputs, _, known = self._chosen
        names = tuple(recorded(self._labels[k]) for k in inputs + known)
        places = (np.array(chosen, dtype=np.intp) for chosen in self._chosen)
        self._found = _core.table_fill(self._handle, *places, names, None)
        self.inputs, targets, _, _, _, first_rows = zip(*self._found.pop("series"), strict=True)
        self.targets = None if targets[0] is None else targets
        self._first_rows = np.array(first_rows)
        self.latest, self.notes = self._found["latest"], self._found["notes"].splitlines()

    def keep(self) -> None:
        self._cells = [None if cells is None else cells.copy() for cells in self._cells]

    def __getstate__(self) -> dict[str, Any]:
        return {k: v for k, v in vars(self).items() if k not in ("_handle", "inputs", "targets")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._arrange()
        self._fill()

    def following(self, values: Array, labels: list[Any] | None) -> Any:
        steps = values.shape[1]
        ends = np.array([len(self.inputs[s]) for s in self.latest])
        rows = (ends[:, None] + np.arange(steps)).ravel()
        flat = values.reshape(-1, values.shape[2])
        return self._labelled(flat, np.repeat(self.latest, steps), rows, labels)

    def alongside(self, values: Array, lead: int, labels: list[Any] | None) -> Any:
        series, rows = self._all_rows()
        present = _core.table_places(self._handle, series, rows)[0] >= 0
        return self._labelled(values[present], series[present], rows[present] + lead, labels)

    def _all_rows(self) -> tuple[Any, Any]:
        lengths = np.array([len(one) for one in self.inputs])
        series = np.repeat(np.arange(len(lengths)), lengths)
        return series, np.arange(len(series)) - (np.cumsum(lengths) - lengths)[series]

    def _times(self, series: Any, rows: Any) -> list[Any]:
        """Gives an index for each column of the time."""
        sources, seconds, offsets, *numbers = _core.table_places(self._handle, series, rows)
        times = []
        for k, values in zip(self._found["time_columns"], numbers, strict=True):
            cells = self._cells[k]
            if self._found["as_dates"]:
                local = self._found["by_local_clock"]
                made = times_like(cells, self._columns[k], seconds, offsets, local)
            else:
                made = numbers_like(cells, values)
            # rows of the data keep their very labels, which seconds might round
            if made.dtype == cells.dtype and getattr(made, "unit", "ns") == "ns":
                own = pd.Index(cells).take(sources.astype(np.intp))
                made = made.where(sources < 0, own) if self._is_whole(k) else made
            times.append(made.rename(self._labels[k]))
        return times

    def _is_whole(self, column: int) -> bool:
        """Whether no column beside it gives the time of day."""
        parts = sum(role == Role.TIME for role, _ in self._roles)
        return self._columns[column].kind != Kind.DATES or parts == 1

    def _row_labels(self, series: Any, rows: Any) -> Any:
        """Without times, rows keep their labels, and those that follow are counted."""
        sources = _core.table_places(self._handle, series, rows)[0].astype(np.intp)
        index = self._index.get_level_values(-1)
        if index.dtype.kind not in "iu" or not (self.many or index.is_monotonic_increasing):
            own = index.take(sources[sources >= 0])
            return (
                own.append(pd.Index(rows[sources < 0])) if len(self.inputs) == 1 else pd.Index(rows)
            )
        ends = np.array([len(one) - 1 for one in self.inputs])
        last = _core.table_places(self._handle, np.arange(len(ends)), ends)[0].astype(np.intp)
        counted = index.to_numpy()[last[series]] + rows - ends[series]
        return pd.Index(np.where(sources < 0, counted, index.to_numpy()[sources]), name=index.name)

    def _labelled(self, values: Array, series: Any, rows: Any, labels: list[Any] | None) -> Any:
        first_rows = self._first_rows[series]
        keys = [pd.Index(self._cells[k], name=self._labels[k]).take(first_rows) for k in self._ids]
        keys += (times := self._times(series, rows))
        result = pd.DataFrame(values, columns=labels)
        if self._library != "pandas" or any(k < self._width for k in self._ids):
            for place, key in enumerate(keys):
                if key.name is None or key.name not in result:
                    result.insert(place, key.name or "time", key)
        else:
            keys += [] if times else [self._row_labels(series, rows)]
            result.index = keys[0] if len(keys) == 1 else pd.MultiIndex.from_arrays(keys)
        if not self.many:
            return self._finished(result)
        numbers = np.asarray(self._columns[-1].values)[first_rows]
        cuts = np.searchsorted(numbers, np.arange(numbers[-1] + 2))
        return [self._finished(result.iloc[a:b]) for a, b in itertools.pairwise(cuts)]

    def _finished(self, result: Any) -> Any:
        if self._library != "pandas":
            result = like(result, str(self._library), self._schema)
            return result.to_series() if self.flat and result.shape[1] == 1 else result
        if self.flat and result.shape[1] == 1:
            unnamed = isinstance(result.columns, pd.RangeIndex) or result.columns[0] is None
            return result.iloc[:, 0].rename(None if unnamed else result.columns[0])
        return result
