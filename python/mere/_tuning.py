"""The search for better settings."""

from __future__ import annotations

import csv
import io
import math
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

import numpy as np

from . import _core
from ._arrays import Array, Data, as_count, as_series, as_targets
from ._forecaster import Forecaster
from ._holder import FilePath
from ._model import Model
from ._names import by_name, names_of
from ._progress import Callback, Progress, Reporting
from ._reports import Report, with_scores
from ._shipping import optional_count
from ._table import Columns, Request, listed
from ._task import task_arguments

if TYPE_CHECKING:
    from ._sequences import Classifier

Range: TypeAlias = tuple[float, float] | tuple[float, float, str] | Sequence[float]

_GOALS = ("nrmse", "valid_time", "accuracy")
_SPACINGS = {(): 0, ("linear",): 1, ("log",): 2}


class Trial(NamedTuple):
    """One validation. Only stage 2 is at full size, and a `score` of NaN is a failure.

    `start` marks the settings that the search began with, and `divergent` forecasts that left the
    data's range, which counted against the trial.
    """

    stage: int
    neurons: int
    rows: int
    start: bool
    divergent: bool
    score: float
    values: dict[str, float]


@dataclass
class Tuning:
    """What tune found: a fitted `model`, with its `report` on the test rows.

    `best` and `start` are the two trials that were compared, and `kept_start` says that the best
    was not safely better. `importance` is each setting's share of the variation in the score.
    `forecaster` wraps the model, unless the targets were given apart. A search for accuracy
    gives a `classifier` instead, and its report has no rows, since all sequences were used.
    """

    model: Model = field(repr=False)
    report: Report = field(repr=False)
    score: str
    trials: list[Trial] = field(repr=False)
    best: Trial | None
    start: Trial | None
    kept_start: bool
    interrupted: bool
    importance: dict[str, float]
    test_valid_steps: float = field(repr=False)
    forecaster: Forecaster | None = field(default=None, repr=False)
    classifier: Classifier | None = field(default=None, repr=False)

    @property
    def description(self) -> str:
        """The JSON from which Model.from_json, or `mere fit --model`, builds the model again."""
        return self.model.to_json()

    def to_csv(self, path: FilePath) -> None:
        """Writes the trials, with the columns that `mere tune --csv` has."""
        score = "valid_steps" if self.score == "valid_time" else self.score
        header = ["trial", "stage", "trial_neurons", "trial_rows", "start", "divergent", score]
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow([*header, *self.importance])
        for number, trial in enumerate(self.trials, 1):
            cells = [number, *map(int, trial[:5]), trial.score, *trial.values.values()]
            writer.writerow("" if math.isnan(cell) else cell for cell in cells)
        _core.write_whole(os.fsencode(path), text.getvalue().encode())


def _range(name: str, given: Any) -> tuple[str, float, float, int, Array | None]:
    if isinstance(given, tuple) and len(given) >= 2 and given[2:] in _SPACINGS:
        return name, given[0], given[1], _SPACINGS[given[2:]], None
    if isinstance(given, list | range | np.ndarray):
        return name, 0, 0, 0, np.array(given, dtype=np.float64).reshape(1, -1)
    raise TypeError(
        f'the range of {name!r} must be (low, high), (low, high, "log" or "linear") or a list of '
        f"values, not {given!r}"
    )


def _tuning(tuner: _core.Tuner, score: str, interrupted: bool, report: Callback | None) -> Tuning:
    engine, fields, about = _core.tuner_finish(tuner, report)
    ranges, trials, best, start, kept, steps, backtests = about
    importance = dict(ranges)

    def named(trial: Any) -> Trial:
        return Trial._make([*trial[:-1], dict(zip(importance, trial[-1][0].tolist(), strict=True))])

    return Tuning(
        model=Model._of(engine),
        report=Report(**with_scores(fields)),
        score="mase" if backtests else score,
        trials=[named(trial) for trial in trials],
        best=best and named(best),
        start=start and named(start),
        kept_start=kept,
        interrupted=interrupted,
        importance=importance,
        test_valid_steps=steps,
    )


def _search(
    tuner: _core.Tuner, client: Any, shared: Any, goal: int, report: Callback | None
) -> None:
    if client is None:
        _core.tuner_search(tuner, report)
    else:
        from ._cluster import search_on

        search_on(client, tuner, shared, goal, report)


def _tune_classifier(
    run: Callable[..., Tuning],
    data: Data,
    labels: Data | None,
    start: tuple[Model | None, int | None, int | None],
    unused: dict[str, Any],
) -> Tuning:
    from ._sequences import Classifier

    if labels is None:
        raise TypeError("a search for accuracy needs a label for each sequence")
    for name, given in unused.items():
        if given is not None:
            raise TypeError(f"{name} does not apply to a search for accuracy")
    classifier = Classifier(start[1], model=start[0], seed=start[2])
    sequences = classifier._sequences(data, reset=True)
    classifier._learn_answers(labels)
    task = task_arguments(sequences, None, (None, None), 0, 0, *start)
    tuning = run(task, None, sequences, classifier._answers(labels))
    classifier._adopt_fitted(tuning.model, data)
    tuning.classifier = classifier
    return tuning


def tune(
    data: Data,
    targets: Data | None = None,
    *,
    target: Columns = None,
    inputs: Columns = None,
    id: Columns = None,
    time: Columns = None,
    known: Columns = None,
    steps: int | None = None,
    season: int | Sequence[int] | None = None,
    horizon: int | None = None,
    test: float | None = None,
    model: Model | None = None,
    neurons: int | None = None,
    seed: int | None = None,
    ranges: Mapping[str, Range] | None = None,
    score: Literal["nrmse", "valid_time", "accuracy"] = "nrmse",
    trials: int | None = None,
    seconds: float | None = None,
    generation: int | None = None,
    client: Any = None,
    progress: Progress = False,
) -> Tuning:
    """Searches for better settings than those of `model`, or than the automatic ones, and fits.

    The data, its columns and the settings from `steps` to `seed` are as for
    Forecaster, but `test` is 0.2 by default. Given separate `targets`, the data is the inputs and
    the horizon is by default 0. For accuracy, they are sequences and labels, as for Classifier.

    `ranges` maps the names of options, such as "radius" or "spiking.threshold", to (low, high),
    to (low, high, "log" or "linear"), or to a list of values. The budget is `trials` (100), which
    gives the same result on any threads or workers, or `seconds`. Up to `generation` trials run
    side by side: here, or on the workers of a Dask `client`. Ctrl-C keeps the best so far.
    """
    if score not in _GOALS:
        raise ValueError(f"score must be one of {_GOALS}, not {score!r}")
    if seconds is not None and not seconds > 0:
        raise ValueError(f"seconds must be above 0, not {seconds!r}")
    goal = _GOALS.index(score)
    spans = tuple(_range(name, given) for name, given in (ranges or {}).items())
    count, width = optional_count(trials, "trials"), optional_count(generation, "generation")
    if client is not None and seconds and not trials and not generation:
        width = min(max(sum(client.nthreads().values()), 4), 1024)
    ahead = as_count(int(targets is None) if horizon is None else horizon, "horizon")
    held_out = 0.2 if test is None else test
    found: list[Tuning] = []

    def run(task: Any, shared: Any, *labelled: Any) -> Tuning:
        interrupted = False
        with Reporting(progress) as report:
            tuner = _core.tuner_new(
                task, spans, goal, count, seconds or 0, width, report, *labelled
            )
            try:
                _search(tuner, client, shared, goal, report)
            except KeyboardInterrupt:
                interrupted = True
            return _tuning(tuner, score, interrupted, None if interrupted else report)

    def search(task: _core.Task) -> tuple[Model, Report]:
        # workers need the data, and not the model to start from
        found.append(run(task, (*task[:6], None, 0, None, task[9])))
        return found[0].model, found[0].report

    if score == "accuracy":
        unused = {"target": target, "inputs": inputs, "horizon": horizon, "test": test}
        return _tune_classifier(
            run, data, targets, (model, neurons, seed), unused | {"client": client}
        )
    if targets is None:
        forecaster = Forecaster(
            neurons,
            steps=steps,
            season=season,
            horizon=ahead,
            model=model,
            test=held_out,
            seed=seed,
        )
        forecaster._fit_with(
            search,
            data,
            Request(listed(inputs), listed(target), listed(id), listed(time), listed(known)),
        )
        found[0].forecaster = forecaster
    elif target is None and inputs is None:
        series, many = as_series(by_name(data, None, "the inputs"), "the inputs", None)
        wanted = as_targets(by_name(targets, None, "the targets"), series, many, False)
        names = names_of(data), names_of(targets)
        search(task_arguments(series, wanted, names, ahead, held_out, model, neurons, seed))
    else:
        raise TypeError("with separate targets, there are no columns for target or inputs to pick")
    return found[0]
