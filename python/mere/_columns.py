"""Turns the columns of data frames into the library's, and its times back into theirs."""

from __future__ import annotations

import datetime
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from . import _core
from ._arrays import Array
from ._table import library_of

# These follow include/internal/table.h and dates.h.
Kind = IntEnum("Kind", ["EMPTY", "NUMBERS", "DATES", "CLOCK", "TEXT"], start=0)
Role = IntEnum("Role", ["DATA", "TIME", "POSITION", "ID", "KNOWN", "INDEX"], start=0)
_HAS_DAY, _HAS_MONTH, _HAS_OFFSET = 16, 32, 64


class Column(NamedTuple):
    name: str | None
    kind: int
    values: Array | None = None
    offsets: Any = None
    clues: int = 0
    codes: Any = None
    labels: tuple[str, ...] | None = None
    problem: str | None = None  # why it cannot serve as numbers
    role: int = Role.DATA
    input: bool = False
    target: bool = False


class Form(NamedTuple):
    """What the user passed, and so what results should be."""

    library: str
    schema: Any  # of Polars or Arrow
    many: bool  # a list
    flat: bool  # a Series


class Source:
    """Frames end to end. The cells are those of `width` columns, then of the index's levels."""

    def __init__(self, data: Any) -> None:
        many = isinstance(data, list | tuple)
        parts = list(data) if many else [data]
        library = str(library_of(parts[0]))
        typed = parts[0].head(0).collect() if hasattr(type(parts[0]), "collect") else parts[0]
        schema = None if library == "pandas" else getattr(typed, "schema", {})
        parts = [part if library_of(part) == "pandas" else as_pandas(part) for part in parts]
        if any(part.size == 0 for part in parts):
            raise ValueError("the data must not be empty")
        frame = _joined(parts) if len(parts) > 1 else parts[0]
        self.form = Form(library, schema, many, frame.ndim == 1)
        self.lengths, self.index = [len(part) for part in parts], frame.index
        self.labels = [frame.name] if frame.ndim == 1 else list(frame.columns)
        self.cells = [frame] if frame.ndim == 1 else [cells for _, cells in frame.items()]
        self.width = len(self.labels)
        counted = all(part.index.equals(pd.RangeIndex(len(part))) for part in parts)
        if not counted or any(frame.index.names):
            self.labels += frame.index.names
            self.cells += [frame.index.get_level_values(k) for k in range(frame.index.nlevels)]


def find(labels: list[Any], wanted: list[Any]) -> list[int]:
    """Gives the places of columns, whose labels count as text."""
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
    """The first frame decides on the columns."""
    first = parts[0]
    if any(part.ndim != first.ndim for part in parts):
        raise ValueError("a list of series must hold DataFrames or Series, not both")
    if first.ndim == 1:
        return pd.concat(parts).rename(first.name)
    for part in parts[1:]:
        if not part.columns.equals(first.columns):
            find(list(part.columns), list(first.columns))
    return pd.concat(parts, join="inner")


def _seconds(times: Any) -> Array:
    """Of naive dates from 1970, or of durations."""
    ticks = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}[times.unit]
    seconds: Array = times.asi8 % ticks / ticks  # the whole seconds stay exact
    seconds += times.asi8 // ticks
    seconds[times.isna()] = np.nan
    return seconds


def _from_times(name: str | None, times: Any) -> Column:
    if isinstance(times, pd.TimedeltaIndex):
        return Column(name, Kind.CLOCK, _seconds(times))
    times = times.to_timestamp() if isinstance(times, pd.PeriodIndex) else times
    local, clues = _seconds(times.tz_localize(None)), _HAS_DAY | _HAS_MONTH
    if times.tz is None:
        return Column(name, Kind.DATES, local, clues=clues)
    offsets = np.nan_to_num(local - _seconds(times.tz_convert(None))).round().astype(np.int32)
    return Column(name, Kind.DATES, local, offsets if offsets.any() else None, clues | _HAS_OFFSET)


def _from_objects(name: str | None, cells: Any, category: bool) -> Column:
    """Reads each distinct cell once. The column is of the kind of most of its cells."""
    codes, distinct = pd.factorize(cells)
    labels = (*(str(cell).strip() for cell in np.asarray(distinct, dtype=object)), "")
    codes[codes < 0] = len(distinct)
    codes = codes.astype(np.uint32)
    counts = np.bincount(codes, minlength=len(labels)) * np.array([bool(x) for x in labels])
    numbers = pd.to_numeric(pd.Series([*distinct, None], dtype=object), errors="coerce")
    if numbers.dtype.kind != "c" and not category:
        values = numbers.to_numpy(dtype=np.float64, na_value=np.nan)
        if 2 * counts[~np.isnan(values)].sum() >= counts.sum():
            odd = np.flatnonzero(np.isnan(values) & (counts > 0))
            problem = repr(labels[odd[0]]) if odd.size else None
            kind = Kind.NUMBERS if counts.any() else Kind.EMPTY
            return Column(name, kind, values[codes], None, 0, codes, labels, problem)
    for kind in Kind.DATES, Kind.CLOCK:
        (times, offsets), clues = _core.parse_times(labels, kind == Kind.CLOCK)
        if 2 * counts[~np.isnan(times)].sum() > counts.sum():
            shifts = offsets.astype(np.int32)[codes] if offsets.any() else None
            return Column(name, kind, times[codes], shifts, clues, codes, labels)
    return Column(name, Kind.TEXT, codes=codes, labels=labels, problem="text")


def _as_times(cells: Any) -> Any:
    """Gives an index of dates, periods or durations; None if the cells are of another type."""
    dtype = cells.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return _as_times(pd.Index(cells).astype(dtype.categories.dtype))
    if isinstance(dtype, pd.PeriodDtype):
        return pd.PeriodIndex(cells)
    if dtype.kind == "m":
        return pd.TimedeltaIndex(cells)
    return pd.DatetimeIndex(cells) if dtype.kind == "M" else None


def as_times(cells: Any) -> Any:
    """Gives pandas's own type of index for times, and other cells as they are."""
    times = _as_times(cells)
    return cells if times is None else times.rename(cells.name)


def column_of(name: str | None, cells: Any, as_numbers: bool) -> Column:
    """Of a Series or an Index. Categories are text, unless they are wanted `as_numbers`."""
    if (times := _as_times(cells)) is not None:
        return _from_times(name, times)
    if cells.dtype.kind not in "biuf":
        category = isinstance(cells.dtype, pd.CategoricalDtype) and not as_numbers
        return _from_objects(name, cells, category)
    values = np.array(cells.to_numpy(dtype=np.float64, na_value=np.nan))
    if (
        cells.dtype.kind in "iu"
        and np.abs(values[:1]) >= 2**53
        and 2 * cells.nunique() <= len(cells)
    ):
        return _from_objects(name, cells, False)  # ids that a double cannot tell apart
    return Column(name, Kind.EMPTY if np.isnan(values).all() else Kind.NUMBERS, values)


def times_like(cells: Any, column: Column, seconds: Array, offsets: Array, local: bool) -> Any:
    """Gives times of the type of the cells. If `local`, they follow their zone's clock."""
    whole = np.floor(seconds)
    micros = whole.astype(np.int64) * 10**6 + np.round((seconds - whole) * 1e6).astype(np.int64)
    own = _as_times(cells)
    if column.kind == Kind.CLOCK:
        made = pd.TimedeltaIndex(micros.view("m8[us]"))
    else:
        made = pd.DatetimeIndex(micros.view("M8[us]"))
    if isinstance(own, pd.PeriodIndex):
        return made.to_period(own.freq)
    if column.clues & _HAS_OFFSET:
        last = datetime.timedelta(seconds=offsets[-1] if len(offsets) else 0)
        zone = datetime.timezone(last) if own is None else own.tz
        if local and own is not None:
            summer = np.ones(len(made), dtype=bool)
            made = made.tz_localize(zone, ambiguous=summer, nonexistent="shift_forward")
        else:
            made = (made - offsets.astype("m8[s]")).tz_localize("UTC").tz_convert(zone)
    return made if own is None else made.as_unit(own.unit)


def numbers_like(cells: Any, numbers: Array) -> Any:
    whole = cells.dtype.kind != "f" and bool((numbers == np.round(numbers)).all())
    return pd.Index(numbers.astype(np.int64) if whole else numbers)


def as_pandas(frame: Any) -> Any:
    """Converts a frame or a series of Polars, or a table of Arrow."""
    if hasattr(frame, "column_names"):
        return frame.to_pandas()
    if hasattr(frame, "collect"):
        return as_pandas(frame.collect())
    if not hasattr(frame, "columns"):
        return as_pandas(frame.to_frame()).iloc[:, 0]
    columns = {}
    for column in frame:  # Polars's own to_pandas needs Arrow
        cells = pd.Series(column.to_numpy())
        zone = getattr(column.dtype, "time_zone", None)
        cells = cells.dt.tz_localize("UTC").dt.tz_convert(zone) if zone else cells
        columns[column.name] = cells
    return pd.DataFrame(columns, copy=False)


def like(result: Any, library: str, schema: Any) -> Any:
    """Converts a DataFrame to "polars" or "pyarrow", where dates keep the types of the schema."""
    dated = [name for name, dtype in result.dtypes.items() if dtype.kind == "M"]
    if library == "pyarrow":
        import pyarrow

        table = pyarrow.Table.from_pandas(result, preserve_index=False)
        types = {f.name: f.type for f in schema if pyarrow.types.is_temporal(f.type)}
        fields = [f.with_type(types.get(f.name, f.type)) for f in table.schema]
        return table.cast(pyarrow.schema(fields))
    import polars

    columns = []
    for name, cells in result.items():
        zone = getattr(cells.dtype, "tz", None)
        values = (cells.dt.tz_convert(None) if zone else cells).to_numpy()
        values = values.astype("M8[us]") if name in dated else values
        column = polars.Series(name, values.tolist() if values.dtype.kind == "O" else values)
        column = column.dt.replace_time_zone("UTC") if zone else column
        typed = name in dated and name in schema and schema[name].is_temporal()
        columns.append(column.cast(schema[name]) if typed else column)
    return polars.DataFrame(columns)
