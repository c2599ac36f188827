"""Shrinking, coarse-graining and export, as Model and Forecaster share them."""

from __future__ import annotations

import os
import warnings
from typing import Any

from . import _core
from ._arrays import Array, as_count
from ._holder import FilePath
from ._progress import Progress, Reporting
from ._reports import (
    PRECISIONS,
    CoarseReport,
    ExportReport,
    Footprint,
    Precision,
    ShrinkReport,
    coarse_report,
    shrink_report,
    with_scores,
)


def optional_count(value: int | None, name: str) -> int:
    """Gives the library its 0 for "choose it", which users write as None."""
    if value is not None and as_count(value, name) == 0:
        raise ValueError(f"{name} must be 1 or more, or None to choose it, not {value}")
    return value or 0


def shrink(
    engine: _core.Engine,
    inputs: tuple[Array, ...],
    targets: tuple[Array, ...] | None,
    raw: bool,
    neurons: int | None,
    tolerance: float | None,
    warmup: int | None,
    seed: int,
    from_fresh: bool,
    force: bool,
    progress: Progress,
) -> tuple[_core.Engine, ShrinkReport]:
    """`raw` data has not had the model's horizon and split applied."""
    size = optional_count(neurons, "neurons")
    warmup = None if warmup is None else as_count(warmup, "warmup")
    settings = (size, tolerance, warmup, as_count(seed, "seed"), from_fresh, force)
    with Reporting(progress) as callback:
        small, fields = _core.shrink(engine, inputs, targets, raw, *settings, callback)
    return small, warned_shrink(fields, stacklevel=4)


def warned_shrink(fields: dict[str, Any], stacklevel: int) -> ShrinkReport:
    report = shrink_report(fields)
    if report.outcome != "shrunk" or report.worse:
        warnings.warn(report.summary, RuntimeWarning, stacklevel=stacklevel)
    return report


def coarse_grain(
    engine: _core.Engine,
    inputs: tuple[Array, ...] | None,
    targets: tuple[Array, ...] | None,
    raw: bool,
    top: float | None,
    threshold: float | None,
    warmup: int | None,
    seed: int,
    force: bool,
    progress: Progress,
    summed: bool = False,
) -> tuple[_core.Engine, CoarseReport]:
    if top is not None and threshold is not None:
        raise TypeError("give top or threshold, not both")
    warmup = None if warmup is None else as_count(warmup, "warmup")
    settings = (top, threshold, warmup, as_count(seed, "seed"), summed, force)
    with Reporting(progress) as callback:
        small, fields = _core.coarse_grain(engine, inputs, targets, raw, *settings, callback)
    report = coarse_report(fields)
    if report.worse:
        warnings.warn(report.summary, RuntimeWarning, stacklevel=3)
    return small, report


def export_form(precision: Precision | None, arduino: bool) -> tuple[int, bool]:
    if precision is not None and precision not in PRECISIONS:
        raise ValueError(f'precision must be "f64", "f32", "i16" or "i8", not {precision!r}')
    return -1 if precision is None else PRECISIONS.index(precision), arduino


def export(
    engine: _core.Engine,
    path: FilePath,
    inputs: tuple[Array, ...] | None,
    targets: tuple[Array, ...] | None,
    form: tuple[int, bool],
    warmup: int,
    force: bool,
    progress: Progress,
) -> ExportReport:
    warmup = as_count(warmup, "warmup")
    with Reporting(progress) as callback:
        settings = (form, inputs, targets, warmup, force)
        fields = _core.export(engine, os.fsencode(path), *settings, callback)
    return warned_export(fields, stacklevel=4)


def warned_export(fields: dict[str, Any], stacklevel: int) -> ExportReport:
    fields["precision"] = PRECISIONS[fields["precision"]]
    footprint = Footprint(*fields.pop("footprint"))
    report = ExportReport(**with_scores(fields), footprint=footprint)
    if report.worse:
        warnings.warn(report.summary, RuntimeWarning, stacklevel=stacklevel)
    return report


def shrink_to_fit(
    engine: _core.Engine,
    data: tuple[tuple[Array, ...], Any, bool],
    limits: dict[str, int | None],
    form: tuple[int, bool],
    seed: int,
    progress: Progress,
) -> tuple[_core.Engine, ExportReport]:
    """`data` ends with whether it is of whole sequences."""
    sizes = tuple(optional_count(limit, name) for name, limit in limits.items())
    with Reporting(progress) as callback:
        small, fields = _core.shrink_to_fit(
            engine, *data, sizes, form, as_count(seed, "seed"), callback
        )
    return small, warned_export(fields, stacklevel=4)
