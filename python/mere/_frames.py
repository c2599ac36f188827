"""Data frames, whose series and times the library finds as it does for the command."""

from __future__ import annotations

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ._arrays import Array, as_matrix
from ._columns import Column, Kind, Role, Source, column_of, find
from ._labelling import Labelling
from ._layout import Layout, Places, Settings
from ._table import CALENDAR, DataNote, Request, Table, library_of, recorded


class FrameTable(Table):
    """The library's columns are the frame's, its index's levels, and the number in a list."""

    def __init__(self, data: Any, request: Request) -> None:
        source = Source(data)
        self._labels = source.labels
        self._numbered = source.labels[: source.width] in (list(range(source.width)), [None])
        inputs = _named(source, request.inputs, request)
        targets = _named(source, request.targets, request)
        listed = [x for x in request.known or () if x != CALENDAR or x in source.labels]
        known = find(source.labels, listed)
        settings = Settings(
            len(source.index),
            no_time=request.time == [],
            no_id=request.id == [],
            no_known=not request.automatic or request.known is not None,
            calendar=len(listed) < len(request.known or ()),
            seek_calendar=request.seek_calendar,
            steps=request.steps,
            mark=request.mark,
        )
        self.layout = layout = Layout(_columns(source, request, inputs, targets, known), settings)
        known = layout.having(Role.KNOWN) if request.purpose == "fit" else known
        self._anonymous = self._numbered and not (inputs or targets or known or layout.calendar)
        chosen = _chosen(source, layout, request, inputs, targets, known)
        layout.fill(chosen, self._names(chosen[0] + known), request.names)
        self._labelling = Labelling(source, layout)
        self._show()
        if request.purpose == "fit":
            self._record(request)

    def _names(self, columns: list[int]) -> tuple[str, ...]:
        labels = [self._labels[k] for k in columns]
        if self._numbered:
            return tuple(str(k + 1) for k in columns)
        return tuple(map(recorded, labels))

    def _show(self) -> None:
        layout, found = self.layout, self.layout.found
        self.inputs, self.targets, self.own_future = layout.inputs, layout.targets, layout.future
        self.handle, self.ids, self.latest = layout.handle, layout.ids, found["latest"]
        self.known, self.planned = found["known"], found["planned"]
        self.notes, self.seasons = found["notes"].splitlines(), tuple(found["seasons"].tolist())
        self.labels = [self._labels[k] for k in layout.chosen[1]]
        names = tuple(found["input_names"]), self._names(layout.chosen[1])
        self.names = (None, None) if self._anonymous else names

    def _id_columns(self) -> list[int]:
        ids = self.layout.having(Role.ID)
        return [k for k in ids if k < len(self._labels) and self._labels[k] is not None]

    def _record(self, request: Request) -> None:
        layout = self.layout
        self.id_names = self._names(self._id_columns()) or None
        self.known_names = self._names(layout.chosen[2]) + (CALENDAR,) * layout.calendar or None
        if request.time is not None:
            self.time_name = self._names(layout.time_columns)[0] if request.time else "none"

    def keep(self) -> None:
        self._labelling.forget_rows()

    def __getstate__(self) -> dict[str, Any]:
        shown = "handle", "inputs", "targets", "own_future", "ids"
        return {name: value for name, value in vars(self).items() if name not in shown}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._show()

    def settled(self, request: Request) -> Request:
        """Names the columns that were found, so that other parts of the data are read alike."""
        inputs, targets, known, ids = (
            [self._labels[k] for k in one] for one in (*self.layout.chosen, self._id_columns())
        )
        known += [CALENDAR] * self.layout.calendar
        return replace(
            request, inputs=inputs, targets=targets, known=known, id=ids, seek_calendar=False
        )

    def following(self, values: Array, labels: list[Any] | None) -> Any:
        places = self.layout.following(values.shape[1])
        return self._labelling.label(values.reshape(len(places.rows), -1), places, labels)

    def alongside(self, values: Array, lead: int, labels: list[Any] | None) -> Any:
        rows = self.layout.every_row()
        present = rows.sources >= 0
        places = self.layout.places(rows.series[present], rows.rows[present] + lead)
        return self._labelling.label(values[present], places, labels)

    def axis(self, series: int) -> Any:
        """Gives the times of a series' rows, as dates or numbers."""
        rows = np.arange(self.layout.lengths[series])
        return self._labelling.axis(self.layout.places(np.full(len(rows), series), rows))

    def future(self, steps: int, planned: Any) -> tuple[Array, ...]:
        columns = self.layout.chosen[2]
        if columns and planned is None:
            if self.own_future is None or self.planned == 0:
                return super().future(steps, None)
            return tuple(self.own_future[s] for s in self.latest)
        places = self.layout.following(steps, calendar=True)
        values = places.calendar.T
        if columns:
            values = np.hstack([self._look_up(self._read_future(planned), places), values])
        return tuple(np.ascontiguousarray(values).reshape(len(self.latest), steps, -1))

    def _read_future(self, planned: Any) -> Layout:
        known = [self._labels[k] for k in self.layout.chosen[2]]
        if isinstance(planned, dict):
            planned = pd.DataFrame(planned)
        elif not library_of(planned[0] if isinstance(planned, list) and planned else planned):
            text = np.asarray(planned).dtype.kind in "OU"
            planned = pd.DataFrame(planned if text else as_matrix(planned, "future"), columns=known)
        request = Request(
            id=[self._labels[k] for k in self._id_columns()],
            time=[self._labels[k] for k in self.layout.time_columns[:1]],
            known=known,
            names=tuple(self.layout.found["input_names"]),
            purpose="future",
        )
        table = FrameTable(planned, request)
        for note in table.notes:
            if "category" in note:  # the others are about its rows, which are only looked up
                warnings.warn(note, DataNote, stacklevel=4)
        return table.layout

    def _look_up(self, future: Layout, wanted: Places) -> Array:
        """Matches rows by id and time, or by position. Without ids, all series share them."""
        given = future.every_row()
        timed = future.found["dated"] or any(future.columns[k].name for k in future.time_columns)
        if timed:
            utc = not self.layout.found["by_local_clock"] and future.found["has_offsets"]
            keys = [np.round(1e6 * (one.seconds - utc * one.offsets)) for one in (given, wanted)]
        else:
            keys = [given.rows, wanted.rows - self.layout.lengths[wanted.series]]
        ids = [
            np.array(one.ids if future.ids and self.ids else [""] * len(one.inputs), dtype=object)
            for one in (future, self.layout)
        ]
        present = given.sources >= 0
        index = pd.MultiIndex.from_arrays([ids[0][given.series][present], keys[0][present]])
        if not index.is_unique:
            raise ValueError("the future holds several series, but the data only one")
        found = index.get_indexer(pd.MultiIndex.from_arrays([ids[1][wanted.series], keys[1]]))
        if (found < 0).any():
            k = int(np.argmin(found))
            name, times = ids[1][wanted.series[k]], self._labelling.times(wanted)
            when = ", ".join(str(one[k]) for one in times) if timed else f"step {keys[1][k] + 1}"
            raise ValueError(f"the future{name and f' of series {name!r}'} has no row for {when}")
        values: Array = np.concatenate(future.inputs)[present][found]
        return values


def _named(source: Source, wanted: list[Any] | None, request: Request) -> list[int]:
    """A Series serves a model of one column, whatever its name."""
    if not wanted or not source.form.flat or wanted == source.labels[:1]:
        return find(source.labels[: source.width], wanted or [])
    if request.purpose == "score" and wanted is request.targets:
        raise ValueError(f"the data has no columns {wanted}, which are the targets")
    if request.purpose == "fit" and wanted not in ([0], [-1]):
        raise ValueError(f"a Series has one column, which is not {wanted}")
    return [0]


def _columns(
    source: Source, request: Request, inputs: list[int], targets: list[int], known: list[int]
) -> list[Column]:
    if len(request.time or ()) > 1:
        raise ValueError("time takes one column; for a date in parts, name that of the years")
    roles = dict.fromkeys(range(source.width, len(source.cells)), Role.INDEX)
    roles |= dict.fromkeys(known, Role.KNOWN)
    names = {str(label) for label in source.labels if label is not None}
    for labels, role in (request.time, Role.TIME), (request.id, Role.ID):
        # new data of one series need not have the id, nor its time under the old name
        named = [x for x in labels or () if request.purpose == "fit" or str(x) in names]
        roles |= dict.fromkeys(find(source.labels, named), role)
    given, wanted = set(inputs), {0} if source.form.flat and not known else set(targets)
    columns = []
    for k, (label, cells) in enumerate(zip(source.labels, source.cells, strict=True)):
        column = column_of(None if label is None else str(label), cells, k in given or k in wanted)
        role = roles.get(k, Role.DATA)
        columns.append(column._replace(role=role, input=k in given, target=k in wanted))
    if source.form.many:
        numbers = np.repeat(np.arange(len(source.lengths), dtype=float), source.lengths)
        columns.append(Column(None, Kind.NUMBERS, numbers, role=Role.ID))
    return columns


def _chosen(
    source: Source,
    layout: Layout,
    request: Request,
    inputs: list[int],
    targets: list[int],
    known: list[int],
) -> tuple[list[int], ...]:
    """Columns that were not named are the numeric ones that have no other role."""
    data = layout.having(Role.DATA) or [0]
    rest = [k for k in data if layout.kinds[k] == Kind.NUMBERS] or data
    if request.purpose == "fit" and not targets:
        apart = [k for k in rest if k not in inputs]
        targets = apart if apart and inputs and request.horizon == 0 else rest
    inputs = [] if request.purpose == "future" else inputs or targets or rest
    targets = targets or inputs
    inputs = request.in_order(inputs, targets, known, layout.calendar)
    for k in {*inputs, *targets, *(k for k in known if layout.kinds[k] != Kind.TEXT)}:
        if (problem := layout.columns[k].problem) or layout.kinds[k] > Kind.NUMBERS:
            raise TypeError(
                f"column {source.labels[k]!r} of the data must hold real numbers, not "
                f"{problem or 'times'}"
            )
    return inputs, targets, known
