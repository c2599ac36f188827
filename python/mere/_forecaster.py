"""Forecasting a series with settings chosen from the data."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from . import _core
from ._arrays import Array, Data, as_count
from ._holder import FilePath
from ._model import Model, load
from ._progress import Progress, Reporting
from ._reports import CoarseReport, ExportReport, Report, ShrinkReport, with_scores
from ._shipping import coarse_grain, export, shrink
from ._table import Columns, Table, label_of, listed
from ._task import fit_task, task_of


class _History(NamedTuple):
    """The series that a forecast goes on from."""

    inputs: Array
    index: Any
    flat: bool


class Forecaster:
    """Forecasts a series, with settings that it chooses from the data as `mere fit` does.

    Data is an array, a pandas object or a list of either, in its own units, with NaN for missing
    values. Results keep pandas's column names and dates.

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

    _history: _History | None = None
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
        progress: Progress = False,
    ) -> Self:
        """Chooses the settings and fits.

        `target` and `inputs` pick columns: by name in a DataFrame, and otherwise by number. The
        targets are by default all columns but those that tell the time, and the inputs the targets.
        """
        settings = {name: getattr(self, name) for name in vars(Forecaster())}
        return self._fit_with(
            partial(fit_task, **settings, progress=progress), data, target, inputs
        )

    def _fit_with(
        self, job: Callable[..., tuple[Model, Report]], data: Data, target: Columns, inputs: Columns
    ) -> Self:
        """`job` takes the inputs, the targets and their names, as fit_task does."""
        columns = (listed(target if inputs is None else inputs), listed(target))
        table = Table(data, [*(columns[0] or ()), *(columns[1] or ())])
        # a time column that is named as an input is still no target
        wanted = (Table(data) if target is None and inputs is not None else table).select(
            columns[1]
        )
        given = wanted if columns[0] == columns[1] else table.select(columns[0])
        targets = None if given is wanted else wanted.series
        self.model_, self.report_ = job(given.series, targets, (given.names, wanted.names))
        self._labels = wanted.labels
        self._history = _History(given.series[-1].copy(), table.index(), table.flat)
        self.shrink_report = self.coarse_report = None
        self._warn_of_short(given.series)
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

    def _table(self, data: Data) -> Table:
        task = task_of(self.model_)
        return Table(
            data, _labels(task.get("input_names", []) + task.get("target_names", [])) or ()
        )

    def _read(self, table: Table, role: Literal["input", "target"]) -> tuple[Array, ...]:
        """Finds the model's columns in new data. If they have lost their names, all are meant."""
        task = task_of(self.model_)
        names = task.get(f"{role}_names")
        wanted = table.positions(names) or (_labels(names) if table.has_names else None)
        if role == "target" and names and wanted is None:
            raise ValueError(f"the data has no columns {_labels(names)}, which are the targets")
        series = table.select(wanted).series
        try:
            marker = float(task["missing"])
        except (KeyError, ValueError):
            return series
        return tuple(np.where(one == marker, np.nan, one) for one in series)

    def _examples(self, data: Data) -> tuple[tuple[Array, ...], tuple[Array, ...] | None]:
        table = self._table(data)
        same = task_of(self.model_).get("autoregressive")
        return self._read(table, "input"), None if same else self._read(table, "target")

    def _shaped(self, rows: Array, index: Any, flat: bool) -> Any:
        flat = flat and rows.shape[1] == 1
        if index is None:
            return rows[:, 0] if flat else rows
        from ._times import labelled

        return labelled(rows, index, self._labels, flat)

    def forecast(self, steps: int, data: Data | None = None, *, progress: Progress = False) -> Any:
        """Gives the `steps` rows after the last row of `data`, or of the data that was fitted."""
        engine, history = self._fitted(), self._history
        if data is not None:
            table = self._table(data)
            history = _History(self._read(table, "input")[-1], table.index(), table.flat)
        if history is None:
            raise ValueError("a model file holds no data: pass the series to forecast from")
        if len(history.inputs) <= (warmup := task_of(self.model_).get("warmup", 0)):
            warnings.warn(
                f"the series has {len(history.inputs)} rows, and the model takes {warmup} to warm "
                "up: the forecast may be far off",
                RuntimeWarning,
                stacklevel=2,
            )
        with Reporting(progress) as callback:
            rows = _core.task_run(engine, (history.inputs,), callback, as_count(steps, "steps"))
        return self._shaped(rows, _shifted(history.index, len(history.inputs), steps), history.flat)

    def predict(self, data: Data, *, progress: Progress = False) -> Any:
        """Runs from rest, and gives for each row the estimate of the target `horizon` rows later.

        With pandas, each estimate is labelled with the time that it is for.
        """
        engine, table = self._fitted(), self._table(data)
        series = self._read(table, "input")
        with Reporting(progress) as callback:
            rows = _core.task_run(engine, series, callback)
        horizon = task_of(self.model_).get("horizon", 0)
        parts = np.split(rows, np.cumsum([len(one) for one in series])[:-1])
        results = [
            self._shaped(part, _shifted(table.index(i), horizon, len(part)), table.flat)
            for i, part in enumerate(parts)
        ]
        return results if table.many else results[0]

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
        forecaster.model_, forecaster._labels = model, _labels(task.get("target_names"))
        return forecaster

    def __repr__(self) -> str:
        defaults = vars(Forecaster())
        given = [f"{k}={v!r}" for k in defaults if (v := getattr(self, k)) != defaults[k]]
        fitted = f"\n{self.model_!r}" if hasattr(self, "model_") else ""
        return f"{type(self).__name__}({', '.join(given)}){fitted}"


def _labels(names: list[str] | None) -> list[Any] | None:
    return names and [label_of(name) for name in names]


def _shifted(index: Any, first: int, count: int) -> Any:
    """Gives `count` labels from position `first` of an index, which is extended as needed."""
    if index is None:
        return None
    from ._times import following

    beyond = following(index, first + count - len(index))
    return beyond[first - len(index) :] if first >= len(index) else index[first:].append(beyond)
