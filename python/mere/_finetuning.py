"""Fine-tuning, as Model and the estimators share it."""

from __future__ import annotations

import warnings
from typing import Literal, TypeAlias, get_args

from . import _core
from ._arrays import Array, as_count
from ._progress import Progress, Reporting
from ._reports import FinetuneReport, finetune_report
from ._shipping import optional_count

Optimiser: TypeAlias = Literal["lm", "lbfgs", "adam"]


def finetune(
    engine: _core.Engine,
    data: tuple[tuple[Array, ...], tuple[Array, ...] | tuple[str, ...] | Array | None],
    form: Literal["rows", "raw", "sequences"],
    steps: int,
    epochs: int | None,
    optimiser: Optimiser | None,
    warmup: int | None,
    seed: int,
    force: bool,
    progress: Progress,
) -> FinetuneReport:
    """Changes the engine. Raw data has not had the model's horizon and split applied."""
    if optimiser is not None and optimiser not in get_args(Optimiser):
        raise ValueError(f'optimiser must be "lm", "lbfgs", "adam" or None, not {optimiser!r}')
    counts = (as_count(steps, "steps"), optional_count(epochs, "epochs"))
    warmup = None if warmup is None else as_count(warmup, "warmup")
    settings = (*counts, optimiser, warmup, as_count(seed, "seed"), force)
    with Reporting(progress) as callback:
        report = finetune_report(
            _core.finetune(engine, data[0], data[1], form, *settings, callback)
        )
    if report.worse or not report.improved:
        warnings.warn(report.summary, RuntimeWarning, stacklevel=3)
    return report
