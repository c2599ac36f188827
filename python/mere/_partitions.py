"""Forecasting the series of a Dask DataFrame, each of which lies whole in one partition.

A fit learns from a bounded sample of the series, and the sample of some partitions' samples is that
of the whole table. So the model is the one that pandas would give.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import dask
import numpy as np
import pandas as pd

from . import _core
from ._frames import FrameTable
from ._table import CALENDAR, DataNote, Request

_FAN_IN = 8
_PLACE = "mere place"


def _settled(frame: Any, request: Request) -> Request:
    """Names the columns as the first partition shows them, so that all take the same."""
    for part in frame.partitions:
        if len(first := part.compute()):
            return FrameTable(first, request).settled(request)
    raise ValueError("the data must not be empty")


def _survey(part: Any, request: Request) -> tuple[list[str], list[str]]:
    if len(part) == 0:
        return [], []
    table = FrameTable(part, request)
    return list(set(table.ids or ())), list(table.names[0] or ())


def _in_order(names: list[list[str]], request: Request) -> tuple[str, ...]:
    """Unites the names of inputs, of which a partition may lack some categories."""
    united = list(dict.fromkeys(name for part in names for name in part))
    for column in request.known or ():
        if column != CALENDAR:
            own = sorted((n for n in united if n.startswith(f"{column}=")), key=str.encode)
            united = [name for name in united if name not in own] + own
    return tuple(united)


def _numbered(part: Any, partition_info: Any = None) -> Any:
    first = partition_info["number"] << 32 if partition_info else 0
    return part.assign(**{_PLACE: first + np.arange(len(part))})


def _in_place(part: Any) -> Any:
    return part.sort_values(_PLACE).drop(columns=_PLACE)


def _shuffled(frame: Any, ids: list[Any]) -> Any:
    """Keeps the order of each series' rows, which may be all that tells their time."""
    return frame.map_partitions(_numbered).shuffle(on=ids).map_partitions(_in_place)


def by_id(frame: Any, request: Request) -> tuple[Any, Request]:
    """Gives the frame with whole series in its partitions, and how to read each of those."""
    request = _settled(frame, request)
    if not request.id:
        raise ValueError("a Dask DataFrame must hold many series: name their column with id=")
    if frame.index.name in request.id:
        frame = frame.reset_index()
    ids, names = zip(
        *dask.compute(*(dask.delayed(_survey)(part, request) for part in frame.to_delayed())),
        strict=True,
    )
    if sum(map(len, ids)) > len({one for part in ids for one in part}):
        frame = _shuffled(frame, request.id)
    return frame, replace(request, names=request.names or _in_order(list(names), request))


def _sample(request: Request, *parts: Any) -> Any:
    part = pd.concat(parts)
    if len(part) == 0:
        return part
    table = FrameTable(part, request)
    kept = _core.forecaster_sample(table.inputs, table.targets)
    rows = table.layout.every_row()
    return part.iloc[np.sort(rows.sources[kept[rows.series] & (rows.sources >= 0)])]


def sample(frame: Any, request: Request) -> Any:
    """Gathers the series that a fit to the whole frame would learn from."""
    parts = [dask.delayed(_sample)(request, part) for part in frame.to_delayed()]
    while len(parts) > 1:
        starts = range(0, len(parts), _FAN_IN)
        parts = [dask.delayed(_sample)(request, *parts[i : i + _FAN_IN]) for i in starts]
    return parts[0].compute()


def _apply(part: Any, call: Callable[[Any], Any], empty: Any) -> Any:
    return call(part) if len(part) else empty


def mapped(frame: Any, call: Callable[[Any], Any]) -> Any:
    """Gives the lazy results of a call on each partition."""
    first = next(part for part in (p.compute() for p in frame.partitions) if len(part))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DataNote)
        empty = call(first).iloc[:0]
    return frame.map_partitions(_apply, call, empty, meta=empty).clear_divisions()
