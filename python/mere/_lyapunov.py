"""Lyapunov exponents, and the Kaplan-Yorke dimension."""

from __future__ import annotations

from typing import Any, NamedTuple

from . import _core
from ._arrays import Array, Data
from ._model import Model
from ._progress import Progress, Reporting
from ._shipping import optional_count


class LyapunovReport(NamedTuple):
    """The largest exponents, falling, with their standard errors over `steps` steps.

    `dimension` is Kaplan and Yorke's, or NaN if it takes more exponents.
    """

    exponents: Array
    errors: Array
    dimension: float
    steps: int
    driven: bool


def lyapunov(
    model: Any,
    inputs: Data,
    count: int | None = None,
    *,
    dt: float = 1.0,
    steps: int | None = None,
    driven: bool | None = None,
    progress: Progress = False,
) -> LyapunovReport:
    """Gives the `count` largest exponents of a Model or a Forecaster, whose rows are `dt` apart.

    A model whose outputs are its next inputs runs on from the end of `inputs`, for `steps`, on its
    own outputs. Any other, or any with `driven`, is driven by `inputs`: exponents below 0 then show
    that its reservoir forgets. The model's state does not move.
    """
    network = model if isinstance(model, Model) else getattr(model, "model_", None)
    if not isinstance(network, Model):
        raise TypeError(f"lyapunov needs a Model or a fitted Forecaster, not {model!r}")
    if not dt > 0:
        raise ValueError(f"dt must be above 0, not {dt}")
    mode = 0 if driven is None else 2 if driven else 1
    settings = (mode, optional_count(count, "count"), optional_count(steps, "steps"), float(dt))
    rows = network._rows(inputs)
    network = network if network._engine else network.copy()  # its widths stay open
    with Reporting(progress) as report:
        found = network._call(
            rows.shape[1], None, lambda engine: _core.lyapunov(engine, rows, *settings, report)
        )
    return LyapunovReport(*found)
