"""The sums that let a ridge readout be fitted in parts."""

from __future__ import annotations

from . import _core


class Sums:
    """All that ridge regression needs to know of some rows, from Model.sums.

    Sums add up with `+` or `sum()`, and can be pickled. Model.solve turns them into a readout.
    """

    def __init__(self, rows: int, data: bytes) -> None:
        self.rows = rows
        self.data = data

    def __repr__(self) -> str:
        return f"<Sums of {self.rows} rows>"

    def __add__(self, other: Sums) -> Sums:
        if not isinstance(other, Sums):
            return NotImplemented
        return Sums(*_core.merge_sums(self.data, other.data))

    def __radd__(self, zero: int) -> Sums:
        return self if zero == 0 else NotImplemented
