"""Fitting with chosen settings, as Forecaster and Regressor share it."""

from __future__ import annotations

from typing import Any, NamedTuple

from . import _core
from ._arrays import Array, as_count
from ._model import Model
from ._progress import Progress, Reporting
from ._reports import Report, with_scores
from ._shipping import optional_count
from ._table import Names


class Forecasting(NamedTuple):
    """What mere_task_settings holds for a forecaster, and the count of known inputs."""

    steps: int = 0
    seasons: tuple[int, ...] = ()
    seasons_suggested: bool = False
    known: int = 0
    id_names: tuple[str, ...] | None = None
    known_names: tuple[str, ...] | None = None
    time_name: str | None = None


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
    forecasting: Forecasting | None = None,
) -> _core.Task:
    """Targets of None are the inputs. `names` are those of the inputs and of the targets."""
    description = description_of(model)
    horizon, seed = as_count(horizon, "horizon"), None if seed is None else as_count(seed, "seed")
    size = optional_count(neurons, "neurons")
    return (
        inputs,
        targets,
        *names,
        horizon,
        test,
        description,
        size,
        seed,
        tuple(forecasting or Forecasting()),
    )


def fit_task(task: _core.Task, progress: Progress, scored: bool = True) -> tuple[Model, Any]:
    """Gives the model, and its Report if it is to be `scored`."""
    with Reporting(progress) as callback:
        engine, fields = _core.task_fit(task, callback, scored)
    return Model._of(engine), fields and Report(**with_scores(fields))


def task_of(model: Model) -> dict[str, Any]:
    """What a model remembers of the job that it was fitted to; empty if it was fitted by hand."""
    record = dict(_core.spec_given(model._network())).get("task")
    return {} if record is None else dict(_core.spec_given(record))
