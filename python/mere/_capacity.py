"""Memory capacity (Jaeger 2001)."""

from __future__ import annotations

from . import _core
from ._arrays import Array, Data, as_count, as_matrix
from ._model import Model
from ._progress import Progress, Reporting
from ._shipping import optional_count


def memory_capacity(
    model: Model,
    lags: int,
    *,
    rows: int | None = None,
    signal: Data | None = None,
    test_rows: int | None = None,
    seed: int = 0,
    progress: Progress = False,
) -> Array:
    """Gives how well a model recalls its input of 1 to `lags` steps ago; their sum is its capacity.

    A copy with a fresh readout is fitted to `signal`, or to `rows` (10 x lags) values drawn from
    U(-0.8, 0.8). Each result is a squared correlation on the last `test_rows`, by default a fifth.
    """
    if not isinstance(model, Model):
        raise TypeError(f"memory_capacity needs a Model, not {model!r}")
    if rows is not None and signal is not None:
        raise TypeError("give rows or a signal, not both")
    settings = (
        as_count(lags, "lags"),
        optional_count(rows, "rows"),
        None if signal is None else as_matrix(signal, "the signal"),
        optional_count(test_rows, "test_rows"),
        as_count(seed, "seed"),
    )
    model = model if model._engine else model.copy()  # its widths stay open
    with Reporting(progress) as report:
        return model._call(1, None, lambda engine: _core.memory_capacity(engine, *settings, report))
