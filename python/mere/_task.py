"""Fitting with chosen settings, as Forecaster and Regressor share it."""

from __future__ import annotations

from typing import Any

from . import _core
from ._arrays import Array, as_count
from ._model import Model
from ._progress import Progress, Reporting
from ._reports import Report, with_scores
from ._shipping import optional_count
from ._table import Names


def description_of(model: Model | None) -> _core.Spec | None:
    if model is not None and not isinstance(model, Model):
        raise TypeError(f"model must be a mere.Model or None, not {model!r}")
    return None if model is None else model._start()


def task_arguments(
    inputs: tuple[Array, ...],
    targets: tuple[Array, ...] | None,
    names: Names,
    horizon: int,
    test: float,
    model: Model | None,
    neurons: int | None,
    seed: int | None,
) -> _core.Task:
    """Targets of None are the inputs. `names` are those of the inputs and of the targets."""
    description = description_of(model)
    horizon, seed = as_count(horizon, "horizon"), None if seed is None else as_count(seed, "seed")
    size = optional_count(neurons, "neurons")
    return inputs, targets, *names, horizon, test, description, size, seed


def fit_task(
    inputs: tuple[Array, ...],
    targets: tuple[Array, ...] | None,
    names: Names,
    *,
    horizon: int,
    test: float,
    model: Model | None,
    neurons: int | None,
    seed: int | None,
    progress: Progress,
) -> tuple[Model, Report]:
    task = task_arguments(inputs, targets, names, horizon, test, model, neurons, seed)
    with Reporting(progress) as callback:
        engine, fields = _core.task_fit(task, callback)
    return Model._of(engine), Report(**with_scores(fields))


def task_of(model: Model) -> dict[str, Any]:
    """What a model remembers of the job that it was fitted to; empty if it was fitted by hand."""
    record = dict(_core.spec_given(model._network())).get("task")
    return {} if record is None else dict(_core.spec_given(record))
