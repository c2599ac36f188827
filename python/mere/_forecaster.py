"""Forecasting a series with settings chosen from the data."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from typing import Any, Literal, Self

import numpy as np

from . import _core
from ._arrays import Array, Data, as_count
from ._holder import FilePath
from ._model import Model, load
from ._progress import Progress, Reporting
from ._reports import CoarseReport, ExportReport, Report, ShrinkReport, with_scores
from ._shipping import coarse_grain, export, shrink
from ._table import Columns, DataNote, Request, Table, labels_of, listed, read_table
from ._task import fit_task, task_of


class Forecaster:
    """Forecasts a series, with settings that it chooses from the data as `mere fit` does.

    Data is an array, a frame of pandas, Polars or Arrow, or a list of them, in its own units, with
    NaN for missing values. Results keep a frame's names and dates.

    Parameters
    ----------
    neurons : int | None
        the size of the reservoir; chosen from the data if absent
    horizon : int, default 1
        how many rows ahead the model predicts; only with 1 can it forecast any further
    model : Model | None
        the layers to fit instead, on standardised data unless the model says otherwise
    test : float, default 0
        the share at the end of each series to leave out of the fit, and to score
    seed : int | None
        decides all that is random; the model's own, or 0, if absent

    Attributes
    ----------
    model_ : Model
        the fitted model
    report_ : Report
        its score beside simple baselines: on the test rows, or else on the fitted ones
    chosen_ : str | None
        the settings that were chosen, in words
    """

    model_: Model
    report_: Report
    shrink_report: ShrinkReport | None = None  # of a forecaster that shrink made
    coarse_report: CoarseReport | None = None  # of one that coarse_grain made

    _history: Table | None = None  # what forecasts go on from
    _request = Request()
    _labels: list[Any] | None = None  # of the targets

    def __init__(
        self,
        neurons: int | None = None,
        *,
        horizon: int = 1,
        model: Model | None = None,
        test: float = 0.0,
        seed: int | None = None,
    ) -> None:
        self.neurons = neurons
        self.horizon = horizon
        self.model = model
        self.test = test
        self.seed = seed

    def fit(
        self,
        data: Data,
        *,
        target: Columns = None,
        inputs: Columns = None,
        id: Columns = None,
        time: Hashable = None,
        progress: Progress = False,
    ) -> Self:
        """Chooses the settings and fits.

        `target` and `inputs` pick columns: by name in a DataFrame, and otherwise by number. The
        targets are by default all columns but those that tell the time, and the inputs the targets.
        `id` names the columns that tell the series of a long table apart, and `time` the one that
        orders the rows. Both are found where they are evident, unless they are False.
        """
        settings = {name: getattr(self, name) for name in vars(Forecaster())}
        request = Request(listed(inputs), listed(target), listed(id), listed(time))
        return self._fit_with(partial(fit_task, **settings, progress=progress), data, request)

    def _fit_with(
        self, job: Callable[..., tuple[Model, Report]], data: Data, request: Request
    ) -> Self:
        """`job` takes the inputs, the targets and their names, as fit_task does."""
        table = _noted(read_table(data, replace(request, horizon=self.horizon)))
        self.model_, self.report_ = job(table.inputs, table.targets, table.names)
        table.keep()
        self._history, self._labels, self._request = table, table.labels, request
        self.shrink_report = self.coarse_report = None
        self._warn_of_short(table.inputs)
        return self

    def _warn_of_short(self, series: tuple[Array, ...]) -> None:
        task = task_of(self.model_)
        lead = task.get("warmup", 0) + task.get("horizon", 0)
        kept = 1 - task.get("test_fraction", 0.0)
        if short := [i for i, one in enumerate(series) if int(kept * len(one)) <= lead]:
            warnings.warn(
                f"{len(short)} of the series, the first being number {short[0]}, were not fitted: "
                f"their training rows end within the {lead} of the warm-up and the horizon",
                RuntimeWarning,
                stacklevel=4,
            )

    def _fitted(self) -> _core.Engine:
        if not hasattr(self, "model_"):
            raise ValueError("the forecaster is not fitted yet: call fit first")
        return self.model_._built()

    @property
    def chosen_(self) -> str | None:
        return task_of(self.model_).get("chosen")

    def _table(self, data: Data, scoring: bool = False) -> Table:
        """Finds the model's columns in new data. If they have lost their names, all are meant."""
        self._fitted()
        task = task_of(self.model_)
        own_targets = scoring and not task.get("autoregressive")
        try:
            mark = float(task["missing"])
        except (KeyError, ValueError):
            mark = np.nan
        request = replace(
            self._request,
            inputs=labels_of(task.get("input_names")),
            targets=labels_of(task.get("target_names")) if own_targets else None,
            mark=mark,
            purpose="score" if own_targets else "run",
        )
        return _noted(read_table(data, request))

    def _examples(self, data: Data) -> tuple[tuple[Array, ...], tuple[Array, ...] | None]:
        table = self._table(data, scoring=True)
        return table.inputs, table.targets

    def forecast(self, steps: int, data: Data | None = None, *, progress: Progress = False) -> Any:
        """Gives the `steps` rows after each series of `data`, or of the data that was fitted."""
        engine = self._fitted()
        table = self._history if data is None else self._table(data)
        if table is None:
            raise ValueError("a model file holds no data: pass the series to forecast from")
        series = [table.inputs[s] for s in table.latest]
        if (rows := min(map(len, series))) <= (warmup := task_of(self.model_).get("warmup", 0)):
            warnings.warn(
                f"the series has {rows} rows, and the model takes {warmup} to warm "
                "up: the forecast may be far off",
                RuntimeWarning,
                stacklevel=2,
            )
        count = as_count(steps, "steps")
        with Reporting(progress) as callback:
            values = [_core.task_run(engine, (one,), callback, count) for one in series]
        return table.following(np.array(values), self._labels)

    def predict(self, data: Data, *, progress: Progress = False) -> Any:
        """Runs from rest, and gives for each row the estimate of the target `horizon` rows later.

        Of a frame, each estimate is labelled with the time that it is for.
        """
        engine, table = self._fitted(), self._table(data)
        with Reporting(progress) as callback:
            rows = _core.task_run(engine, table.inputs, callback)
        return table.alongside(rows, task_of(self.model_).get("horizon", 0), self._labels)

    def score(self, data: Data, *, progress: Progress = False) -> Report:
        """Scores the test rows if this is the data that was fitted, and otherwise all of it."""
        with Reporting(progress) as callback:
            fields = _core.task_score(self._fitted(), *self._examples(data), callback)
        return Report(**with_scores(fields))

    def shrink(
        self,
        data: Data,
        neurons: int | None = None,
        *,
        tolerance: float | None = None,
        seed: int = 0,
        force: bool = False,
        progress: Progress = False,
    ) -> Self:
        """Gives a far smaller forecaster with its `shrink_report`, as Model.shrink does."""
        settings = (neurons, tolerance, None, seed, False, force)
        engine = self._fitted()
        inputs, targets = self._examples(data)
        engine, report = shrink(engine, inputs, targets, True, *settings, progress)
        small = self._with_engine(engine, data)
        small.shrink_report = report
        return small

    def coarse_grain(
        self,
        data: Data,
        *,
        top: float | None = None,
        threshold: float | None = None,
        seed: int = 0,
        force: bool = False,
        progress: Progress = False,
    ) -> Self:
        """Gives a refitted forecaster with its `coarse_report`, as Model.coarse_grain does."""
        engine = self._fitted()
        inputs, targets = self._examples(data)
        settings = (top, threshold, None, seed, force)
        engine, report = coarse_grain(engine, inputs, targets, True, *settings, progress)
        small = self._with_engine(engine, data)
        small.coarse_report = report
        return small

    def _with_engine(self, engine: _core.Engine, data: Data) -> Self:
        other = type(self).__new__(type(self))
        vars(other).update(vars(self), shrink_report=None, coarse_report=None)
        other.model_ = Model._of(engine)
        other.report_ = other.score(data)
        return other

    def export(
        self,
        path: FilePath,
        data: Data | None = None,
        *,
        precision: Literal["f64", "f32"] | None = None,
        force: bool = False,
        progress: Progress = False,
    ) -> ExportReport:
        """Writes the model as C, checked on the data if there is any, as Model.export does."""
        engine = self._fitted()
        inputs, targets = (None, None) if data is None else self._examples(data)
        return export(engine, path, inputs, targets, precision, 0, force, progress)

    def save(self, path: FilePath) -> None:
        """Writes the model file that the command reads. It holds none of the data."""
        self._fitted()
        self.model_.save(path, state=False)

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Reads a model file from save or from `mere fit`."""
        model = load(path)
        task = task_of(model)
        forecaster = cls(horizon=task.get("horizon", 0), test=task.get("test_fraction", 0.0))
        forecaster.model_, forecaster._labels = model, labels_of(task.get("target_names"))
        return forecaster

    def __repr__(self) -> str:
        defaults = vars(Forecaster())
        given = [f"{k}={v!r}" for k in defaults if (v := getattr(self, k)) != defaults[k]]
        fitted = f"\n{self.model_!r}" if hasattr(self, "model_") else ""
        return f"{type(self).__name__}({', '.join(given)}){fitted}"


def _noted(table: Table) -> Table:
    for note in table.notes:
        warnings.warn(note, DataNote, stacklevel=4)
    return table
