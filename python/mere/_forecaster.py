"""Forecasting a series with settings chosen from the data."""

from __future__ import annotations

import copy
import warnings
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np

from . import _core
from ._arrays import Array, Data, as_count
from ._backtest import Backtest, Errors, Lead
from ._finetuning import finetune
from ._holder import FilePath
from ._model import Model, load
from ._progress import Progress, Reporting
from ._reports import (
    CoarseReport,
    ExportReport,
    FinetuneReport,
    Precision,
    Report,
    ShrinkReport,
    with_scores,
)
from ._shipping import coarse_grain, export, export_form, optional_count, shrink, shrink_to_fit
from ._table import Columns, DataNote, Request, Table, is_partitioned, labels_of, listed, read_table
from ._task import Forecasting, fit_task, task_arguments, task_of


class Forecaster:
    """Forecasts one series or many, with settings that it chooses from the data as `mere fit` does.

    Data is an array, a frame of pandas, Polars or Arrow, or a list of them, in its own units, with
    NaN for missing values. Results keep a frame's names and dates.

    Parameters
    ----------
    neurons : int | None
        the size of the reservoir; chosen from the data if absent
    steps : int | None
        the length of forecast to train and judge it for; by default that which the season suggests
    season : int | Sequence[int] | None
        the rows in a season, or in several; from the calendar or the data if absent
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
    shrink_report: ShrinkReport | None = None  # of a forecaster that shrink made
    coarse_report: CoarseReport | None = None  # of one that coarse_grain made
    finetune_report: FinetuneReport | None = None

    _history: Table | None = None  # what forecasts go on from
    _report: Report | None = None
    _partitions: Any = None  # the Dask DataFrame that was fitted
    _request: Request | None = None  # of a fit with nothing but its own settings
    _labels: list[Any] | None = None  # of the targets

    def __init__(
        self,
        neurons: int | None = None,
        *,
        steps: int | None = None,
        season: int | Sequence[int] | None = None,
        horizon: int = 1,
        model: Model | None = None,
        test: float = 0.0,
        seed: int | None = None,
    ) -> None:
        self.neurons = neurons
        self.steps = steps
        self.season = season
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
        known: Columns = None,
        progress: Progress = False,
    ) -> Self:
        """Chooses the settings and fits.

        `target` and `inputs` pick columns: by name in a DataFrame, and otherwise by number. The
        targets are by default all columns but those that tell the time, and the inputs the targets.
        `id` names the columns that tell the series of a long table apart, and `time` the one that
        orders the rows. Both are found where they are evident, unless they are False.
        `known` names inputs that are known ahead: numbers, categories, or "calendar".
        """
        request = Request(listed(inputs), listed(target), listed(id), listed(time), listed(known))
        # scoring many series would take longer than fitting and forecasting them
        job = partial(fit_task, progress=progress, scored=self.steps is None)
        self._fit_with(job, data, request)
        self._request = request
        return self

    def _fit_with(
        self, job: Callable[[_core.Task], tuple[Model, Any]], data: Data, request: Request
    ) -> None:
        """`job` gives the model and its report, as fit_task does."""
        if self.horizon != 1 and (request.known or self.season):
            raise ValueError("known and season are for forecasts of several steps, not a horizon")
        steps = optional_count(self.steps, "steps")
        automatic = self.horizon == 1 and self.model is None
        seek = (
            automatic
            and not self.neurons
            and request.known != []
            and bool(steps or not request.inputs)
        )
        request = replace(
            request, horizon=self.horizon, steps=steps, automatic=automatic, seek_calendar=seek
        )
        partitions = None
        if is_partitioned(data):
            from . import _partitions

            if self.test:
                raise ValueError("a Dask DataFrame is fitted whole: leave test at 0, and backtest")
            partitions, request = _partitions.by_id(data, request)
            data = _partitions.sample(partitions, request)
        table = read_table(data, request)
        _warn(*table.notes, depth=1)
        self.model_, self._report = job(self._task(table, self.test))
        table.keep()
        self._history, self._labels, self._partitions = table, table.labels, partitions
        self.shrink_report = self.coarse_report = self.finetune_report = self._request = None
        if not task_of(self.model_).get("season"):
            self._warn_of_short(table.inputs)

    def _task(self, table: Table, test: float) -> _core.Task:
        seasons = tuple(as_count(one, "season") for one in listed(self.season) or ())
        forecasting = Forecasting(
            self.steps or table.planned,
            seasons or table.seasons,
            not seasons,
            table.known,
            table.id_names,
            table.known_names,
            table.time_name,
        )
        data = table.inputs, table.targets, table.names
        return task_arguments(
            *data, self.horizon, test, self.model, self.neurons, self.seed, forecasting
        )

    @property
    def report_(self) -> Report:
        if self._report is None:
            if self._history is None:
                raise AttributeError("there is no report_ before a fit, or after loading")
            data = self._history.inputs, self._history.targets
            self._report = Report(**with_scores(_core.task_score(self._fitted(), *data, None)))
        return self._report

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

    def _reading(self, scoring: bool = False) -> Request:
        """Asks for the model's columns in new data; for all, if that has lost its names."""
        self._fitted()
        task = task_of(self.model_)
        names, known = task.get("input_names"), labels_of(task.get("known_names"))
        own_targets = known or (scoring and not task.get("autoregressive"))
        try:
            mark = float(task["missing"])
        except (KeyError, ValueError):
            mark = np.nan
        time = task.get("time_name")
        return Request(
            inputs=labels_of(names and names[: len(names) - task.get("known", 0) * bool(known)]),
            targets=labels_of(task.get("target_names")) if own_targets else None,
            id=labels_of(task.get("id_names")),
            time=[] if time == "none" else labels_of(time and [time]),
            known=known,
            names=names and tuple(names),
            mark=mark,
            purpose="score" if own_targets else "run",
        )

    def _table(self, data: Data | None, scoring: bool = False) -> Table:
        if is_partitioned(data):
            raise TypeError("only fit, forecast and predict take a Dask DataFrame")
        if data is not None:
            table = read_table(data, self._reading(scoring))
            _warn(*table.notes, depth=1)
            return table
        if self._history is None:
            raise ValueError("a model file holds no data: pass the series to forecast from")
        return self._history

    def _examples(self, data: Data) -> tuple[tuple[Array, ...], tuple[Array, ...] | None]:
        table = self._table(data, scoring=True)
        return table.inputs, table.targets

    def _on_partitions(self, data: Any, method: str, **options: Any) -> Any:
        from . import _partitions

        frame = self._partitions if data is None else _partitions.by_id(data, self._reading())[0]
        light = copy.copy(self)
        light._history = light._partitions = None
        return _partitions.mapped(frame, partial(_call, light, method, options))

    def forecast(
        self,
        steps: int | None = None,
        data: Data | None = None,
        *,
        future: Any = None,
        level: float | Sequence[float] | None = None,
        progress: Progress = False,
    ) -> Any:
        """Gives the `steps` rows after each series of `data`, or of the data that was fitted.

        `future` holds the known inputs for those rows, with any ids and times; by default they are
        the data's rows after its last target. Each `level`, in percent, adds to a target y the
        columns "y-lo-80" and "y-hi-80".
        """
        engine, levels = self._fitted(), _levels(level)
        if is_partitioned(data) or (data is None and self._partitions is not None):
            future = future.compute() if is_partitioned(future) else future
            return self._on_partitions(data, "forecast", steps=steps, future=future, level=level)
        table, task = self._table(data), task_of(self.model_)
        if future is not None and not table.known:
            raise ValueError("the forecaster has no use for a future: fit it with known=")
        usual = self.steps or (future is None and table.planned) or task.get("leads", 0)
        count = (
            usual or max(task.get("horizon", 1), 1)
            if steps is None
            else optional_count(steps, "steps")
        )
        series = tuple(table.inputs[s] for s in table.latest)
        if not task.get("season") and (rows := min(map(len, series))) <= task.get("warmup", 0):
            warnings.warn(
                f"the series has {rows} rows, and the model takes {task['warmup']} to warm "
                "up: the forecast may be far off",
                RuntimeWarning,
                stacklevel=2,
            )
        known = table.future(count, future) if table.known else None
        ids = table.ids and tuple(table.ids[s] for s in table.latest)
        about = ids, _texts(task.get("target_names")), table.handle
        with Reporting(progress) as callback:
            values, lower, upper, note = _core.forecast_series(
                engine, series, None, known, *about, count, levels, callback
            )
        _warn(note)
        labels = self._labels
        if levels.size:
            width = values.shape[1]
            labels = [
                "y" if x is None else x for x in labels or ([None] if width == 1 else range(width))
            ]
            labels += [
                f"{x}-{end}-{k:g}" for x in labels for k in levels[0] for end in ("lo", "hi")
            ]
            values = np.hstack([values, np.stack([lower, upper], axis=2).reshape(len(values), -1)])
        return table.following(values.reshape(len(series), count, -1), labels)

    def backtest(
        self,
        data: Data | None = None,
        steps: int | None = None,
        *,
        level: float | Sequence[float] | None = (80, 95),
        progress: Progress = False,
    ) -> Backtest:
        """Scores forecasts from many origins in `data`, or in the data that was fitted.

        The origins lie in the rows that `test` held out. If those very rows were all fitted, a twin
        is fitted without the last fifth of each series, and scored on that.
        """
        engine, levels, table = self._fitted(), _levels(level), self._table(data, scoring=True)
        task = task_of(self.model_)
        count = optional_count(steps, "steps") or task.get("leads", 0) or self.steps or 0
        given = table.inputs, table.targets, None, table.ids, _texts(task.get("target_names"))
        with Reporting(progress) as callback:
            found = _core.backtest_series(engine, *given, table.handle, count, levels, callback)
        if found[2] == "fitted" and self._request and self._history:
            twin = fit_task(self._task(self._history, 0.2), progress, scored=False)[0]._built()
            with Reporting(progress) as callback:
                found = _core.backtest_series(twin, *given, table.handle, count, levels, callback)
        season, origins, scored, whole, leads, coverage, note = found
        _warn(note)
        overall, *each = (Lead(Errors(*model), Errors(*naive)) for model, naive in [whole, *leads])
        held = dict(zip(levels[0].tolist(), coverage[0].tolist(), strict=True))
        return Backtest(*overall, each, held, origins, season, scored)

    def predict(self, data: Data, *, progress: Progress = False) -> Any:
        """Runs from rest, and gives for each row the estimate of the target `horizon` rows later.

        Of a frame, each estimate is labelled with the time that it is for.
        """
        engine = self._fitted()
        if is_partitioned(data):
            return self._on_partitions(data, "predict")
        table = self._table(data)
        with Reporting(progress) as callback:
            rows = _core.task_run(engine, table.inputs, callback, table.own_future)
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

    def shrink_to_fit(
        self,
        data: Data,
        *,
        flash: int | None = None,
        ram: int | None = None,
        weights: int | None = None,
        precision: Precision = "f32",
        arduino: bool = False,
        seed: int = 0,
        progress: Progress = False,
    ) -> tuple[Self, ExportReport]:
        """Gives the best forecaster whose export takes at most so many bytes, and its report."""
        limits = {"flash": flash, "ram": ram, "weights": weights}
        given = (*self._examples(data), False), limits, export_form(precision, arduino)
        engine, report = shrink_to_fit(self._fitted(), *given, seed, progress)
        return self._with_engine(engine, data), report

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

    def finetune(
        self,
        data: Data,
        *,
        steps: int = 1,
        epochs: int | None = None,
        seed: int = 0,
        force: bool = False,
        progress: Progress = False,
    ) -> Self:
        """Trains the neurons in place, as Model.finetune does, and sets `finetune_report`."""
        engine = _core.engine_copy(self._fitted())
        settings = (steps, epochs, None, None, seed, force, progress)
        report = finetune(engine, self._examples(data), "raw", *settings)
        vars(self).update(vars(self._with_engine(engine, data)), finetune_report=report)
        return self

    def _with_engine(self, engine: _core.Engine, data: Data) -> Self:
        other = type(self).__new__(type(self))
        vars(other).update(vars(self), shrink_report=None, coarse_report=None)
        other.model_ = Model._of(engine)
        other._report, other._request = other.score(data), None
        return other

    def export(
        self,
        path: FilePath,
        data: Data | None = None,
        *,
        precision: Precision | None = None,
        arduino: bool = False,
        force: bool = False,
        progress: Progress = False,
    ) -> ExportReport:
        """Writes the model as C, checked on the data if there is any, as Model.export does."""
        engine = self._fitted()
        inputs, targets = (None, None) if data is None else self._examples(data)
        form = export_form(precision, arduino)
        return export(engine, path, inputs, targets, form, 0, force, progress)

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


def _warn(*notes: str | None, depth: int = 0) -> None:
    for note in filter(None, notes):
        warnings.warn(note, DataNote, stacklevel=3 + depth)


def _texts(names: list[str] | None) -> tuple[str, ...] | None:
    return tuple(names) if names else None


def _levels(level: Any) -> Array:
    levels = np.array([listed(level) or []], dtype=np.float64)
    if not ((levels >= 1) & (levels < 100)).all():
        raise ValueError(f"level takes percentages from 1 to below 100, such as 80, not {level}")
    return levels


def _call(forecaster: Forecaster, method: str, options: dict[str, Any], data: Any) -> Any:
    return getattr(forecaster, method)(data=data, **options)
