"""Matches the columns of data frames with a model's, by name."""

from __future__ import annotations

import reprlib
from collections import Counter
from collections.abc import Sequence
from typing import Any

from ._arrays import as_floats, is_pandas
from ._table import recorded


def _own_names(frame: Any) -> list[str] | None:
    """Of a frame from pandas, Polars or Arrow. Labels that only count the columns are no names."""
    attribute = next((a for a in ("column_names", "columns") if hasattr(type(frame), a)), None)
    labels = [] if attribute is None else list(getattr(frame, attribute))
    return None if labels == list(range(len(labels))) else [recorded(label) for label in labels]


def names_of(data: Any) -> tuple[str, ...] | None:
    """Gives the names of a series' columns, or of the first series', if they tell them apart."""
    names = _own_names(data[0] if isinstance(data, list | tuple) and data else data)
    if names is None or len(set(names)) < len(names) or not all(map(str.isprintable, names)):
        return None
    return tuple(names)


def _in_order(frame: Any, names: Sequence[str], what: str) -> Any:
    own = _own_names(frame)
    if own is None or own == list(names):
        return frame
    counts = Counter(own)
    for name in names:
        if counts[name] != 1:
            found = f"{counts[name]} columns" if counts[name] else "no column"
            raise ValueError(
                f"there is {found} {name!r} in {what}, among {reprlib.repr(own)}: columns are "
                "matched by name, so rename them, or pass arrays to go by position"
            )
    places = {name: place for place, name in enumerate(own)}
    if is_pandas(frame):
        return frame.iloc[:, [places[name] for name in names]]
    labels = getattr(frame, "column_names", None) or frame.columns
    return frame.select([labels[places[name]] for name in names])


def by_name(data: Any, names: Sequence[str] | None, what: str) -> Any:
    """Gives each frame in the data the named columns or, for no names, those of the first."""
    # the command calls columns that have no names by their numbers
    names = names if names and not all(map(str.isdecimal, names)) else None
    if not isinstance(data, list | tuple):
        return _in_order(data, names, what) if names else data
    if not data or not hasattr(data[0], "shape"):
        return data
    if names is None:
        names = names_of(data)
        widths = {frame.shape[1:] for frame in data if hasattr(frame, "shape")}
        if names is None or len(widths) > 1:  # which is refused when they are converted
            return data
    return [_in_order(frame, names, f"series {i} of {what}") for i, frame in enumerate(data)]


def as_row(row: Any, what: str) -> Any:
    """Gives a series of one row, which has named columns if the row was taken from a frame."""
    if is_pandas(row) and row.ndim == 1 and row.index.inferred_type == "string":
        return row.to_frame().T
    return row if _own_names(row) and len(row) == 1 else as_floats(row, what).reshape(1, -1)
