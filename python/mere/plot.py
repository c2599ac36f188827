"""Pictures of series, states and reports. They need matplotlib.

Each function draws on the axes `ax`, or on a new figure, and returns the axes.
"""

from __future__ import annotations

import itertools
import re
from typing import Any, NamedTuple

import numpy as np

try:
    from matplotlib import pyplot
    from matplotlib.dates import ConciseDateFormatter
    from matplotlib.ticker import LogFormatter, MaxNLocator
except ImportError as error:
    raise ImportError("mere.plot needs matplotlib") from error

from ._arrays import Array, Data, as_matrix
from ._criticality import CriticalityReport
from ._reports import ShrinkReport
from ._table import Request, library_of
from ._tuning import Tuning

__all__ = [
    "attractor",
    "avalanches",
    "confusion",
    "error_against_size",
    "forecast",
    "importance",
    "raster",
    "space_time",
    "states",
]

_MOST_PANELS = 8
_MOST_CLASSES = 30
_GREY = "0.6"
_BOUND = re.compile(r"-(lo|hi)-[\d.]+$")


def _axes(ax: Any, size: tuple[float, float] = (8, 3.5), **options: Any) -> Any:
    return ax or pyplot.figure(figsize=size, layout="constrained").add_subplot(**options)


class _Series(NamedTuple):
    values: Array
    times: Any = None  # these two are known only of data frames
    names: list[Any] | None = None


def _by_id(data: Any, what: str) -> dict[str, _Series]:
    """Gives the series in the data, of which only one that has no id has an empty name."""
    if not library_of(data):
        return {"": _Series(as_matrix(data, what))}
    from ._frames import FrameTable

    table = FrameTable(data, Request())
    found = {}
    for s in table.latest:
        values, name = table.inputs[s], table.ids[s] if table.ids else ""
        found[name] = _Series(values, table.axis(s), table.labels)
    return found


def _timed(data: Any, what: str) -> _Series:
    return next(iter(_by_id(data, what).values()))


def _label(name: object) -> str:
    return "" if name is None else str(name).replace("$", r"\$")


def forecast(
    predicted: Data, truth: Data | None = None, history: Data | None = None, *, ax: Any = None
) -> Any:
    """Draws a forecast and its intervals, over the truth and after the history.

    There is a panel for each series and target, up to eight; for several, `ax` and the result are
    lists of axes. It shows the end of a long history.
    """
    forecasts = _by_id(predicted, "the forecast")
    others = {
        label: _by_id(data, f"the {label}")
        for label, data in (("history", history), ("truth", truth))
        if data is not None
    }
    values, _, names = next(iter(forecasts.values()))
    targets = [k for k in range(values.shape[1]) if not (names and _BOUND.search(str(names[k])))]
    shown = list(itertools.islice(itertools.product(forecasts, targets), _MOST_PANELS))
    if ax is None:
        figure = pyplot.figure(figsize=(8, 2 + 1.3 * len(shown)), layout="constrained")
        ax = figure.subplots(len(shown), sharex=len(forecasts) == 1)
    panels = list(np.atleast_1d(ax))
    for panel, (name, column) in zip(panels, shown, strict=False):
        own = forecasts[name]
        own = own._replace(times=np.arange(len(own.values))) if own.times is None else own
        for label, series in others.items():
            if other := series.get(name) or (len(forecasts) == 1 and series.get("")):
                _draw_other(panel, own, other, column, len(targets), label)
        _draw_forecast(panel, own, column)
        target = _label(names[column]) if names else f"column {column}" * (len(shown) > 1)
        panel.set_ylabel(f"{target} of {_label(name)}" if name else target)
        if getattr(own.times, "dtype", np.dtype(int)).kind == "M":
            concise: Any = ConciseDateFormatter  # it has no annotations
            panel.xaxis.set_major_formatter(concise(panel.xaxis.get_major_locator()))
    panels[0].legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=5, frameon=False)
    panels[-1].set_xlabel(_label(getattr(own.times, "name", "step")))
    return panels if len(panels) > 1 else panels[0]


def _draw_line(panel: Any, times: Any, values: Array, label: str, colour: str) -> None:
    panel.plot(
        times, values, linewidth=1.2, marker="." * (len(values) < 5), label=label, color=colour
    )


def _draw_forecast(panel: Any, own: _Series, column: int) -> None:
    _draw_line(panel, own.times, own.values[:, column], "forecast", "C3")
    columns = {str(name): own.values[:, k] for k, name in enumerate(own.names or ())}
    prefix = f"{own.names[column]}-lo-" if own.names else ""
    levels = [name.removeprefix(prefix) for name in columns if name.startswith(prefix)]
    for k, level in enumerate(levels):
        low, high = columns[prefix + level], columns[f"{prefix[:-3]}hi-{level}"]
        label = "" if k else "intervals of " + ", ".join(f"{one}%" for one in levels)
        panel.fill_between(own.times, low, high, color="C3", alpha=0.18, linewidth=0, label=label)


def _draw_other(
    panel: Any, own: _Series, other: _Series, column: int, targets: int, label: str
) -> None:
    if own.names and other.names and own.names[column] in other.names:
        column = other.names.index(own.names[column])
    elif other.values.shape[1] != targets:
        raise ValueError(f"the {label} has {other.values.shape[1]} columns, not {targets}")
    before, times = label == "history", other.times
    if times is None or own.names is None:
        times = _positions(own.times, len(other.values), before)
    rows = slice(-max(3 * len(own.values), 100), None) if before else slice(None)
    _draw_line(panel, times[rows], other.values[rows, column], label, _GREY if before else "C0")


def _positions(times: Any, count: int, before: bool) -> Any:
    """Places rows that have no times of their own: at the forecast's, or just before them."""
    if not before and count <= len(times):
        return times[:count]
    step = (times[-1] - times[0]) / (len(times) - 1) if len(times) > 1 else 1
    return times[0] + step * (np.arange(count) - before * count)


def attractor(series: Data, truth: Data | None = None, *, delay: int = 10, ax: Any = None) -> Any:
    """Draws the path of a series' first two or three columns, over the truth's in grey.

    A single column is drawn against its own value `delay` rows earlier.
    """
    values, _, names = _timed(series, "the series")
    paths = [values] if truth is None else [values, _timed(truth, "the truth")[0]]
    labels = [_label(n) for n in names] if names else [f"column {i}" for i in range(3)]
    if values.shape[1] == 1:
        if not 0 < delay < len(values):
            raise ValueError(f"delay must be from 1 to {len(values) - 1}, not {delay}")
        paths = [np.hstack([path[delay:], path[:-delay]]) for path in paths]
        labels = ["value", f"value {delay} rows earlier"]
    ax = _axes(ax, (6, 5.5), projection="3d" if values.shape[1] > 2 else None)
    axes = "xyz" if ax.name == "3d" else "xy"
    if truth is not None:
        ax.plot(*paths[1].T[: len(axes)], color=_GREY, linewidth=0.5, label="truth")
    ax.plot(*paths[0].T[: len(axes)], color="C3", linewidth=0.5, label="model")
    ax.set(**{f"{axis}label": label for axis, label in zip(axes, labels, strict=False)})
    if ax.name == "3d":
        ax.set_box_aspect(None, zoom=0.88)  # or the third label falls off the figure
    if truth is not None:
        ax.legend(loc="upper left")
    return ax


def space_time(values: Data, truth: Data | None = None, *, dt: float = 1, ax: Any = None) -> Any:
    """Draws a field on a line, whose columns are its points, against time.

    Given the truth, it draws that, the forecast and their difference in one scale, and `ax` and the
    result are lists of three axes.
    """
    field = as_matrix(values, "the field")
    images = {"": field}
    if truth is not None:
        true = as_matrix(truth, "the truth")[: len(field)]
        if true.shape != field.shape:
            raise ValueError(f"the truth has the shape {true.shape}, not {field.shape}")
        images = {"truth": true, "forecast": field, "error": field - true}
    if ax is None:
        figure = pyplot.figure(figsize=(8, 1.5 + 1.5 * len(images)), layout="constrained")
        ax = figure.subplots(len(images), sharex=True)
    panels = list(np.atleast_1d(ax))
    low, high = np.nanquantile(next(iter(images.values())), [0.001, 0.999])
    extent = (0, len(field) * dt, 0, field.shape[1])
    for panel, (name, image) in zip(panels, images.items(), strict=True):
        middle = 0 if name == "error" else (low + high) / 2
        scale = {"vmin": middle - (high - low) / 2, "vmax": middle + (high - low) / 2}
        drawn = panel.imshow(
            image.T, aspect="auto", origin="lower", extent=extent, cmap="RdBu_r", **scale
        )
        panel.figure.colorbar(drawn, ax=panel, label=name, pad=0.01)
        panel.set_ylabel("point")
    panels[-1].set_xlabel("step" if dt == 1 else "time")
    return panels if len(panels) > 1 else panels[0]


def states(features: Data, *, ax: Any = None) -> Any:
    """Draws what Model.features gives: as lines if there are few columns, and else as an image."""
    values = as_matrix(features, "the features")
    ax = _axes(ax)
    if values.shape[1] <= 10:
        ax.plot(values, linewidth=1)
        ax.set(xlabel="step", ylabel="value")
        return ax
    # a few large entries, such as an extended input, must not wash out the rest
    limit = float(np.nanquantile(np.abs(values), 0.99)) or 1.0
    style = {"cmap": "RdBu_r", "vmin": -limit, "vmax": limit}
    image = ax.imshow(values.T, aspect="auto", origin="lower", interpolation="nearest", **style)
    ax.figure.colorbar(image, ax=ax, label="value")
    ax.set(xlabel="step", ylabel="feature")
    return ax


def raster(spikes: Data, *, ax: Any = None) -> Any:
    """Draws a mark wherever a neuron (a column) fired at a step (a row), as from Model.raster."""
    counts = as_matrix(spikes, "the spikes")
    steps, neurons = np.nonzero(counts > 0)
    ax = _axes(ax)
    size = np.clip(min(200 / counts.shape[1], 500 / len(counts)), 0.5, 4)
    ax.plot(steps, neurons, "ks", markersize=size, markeredgewidth=0, rasterized=True)
    ax.set(xlim=(-0.5, len(counts) - 0.5), ylim=(-0.5, counts.shape[1] - 0.5))
    ax.set(xlabel="step", ylabel="neuron")
    ax.yaxis.set_major_locator(MaxNLocator(integer=True))
    return ax


def avalanches(report: CriticalityReport, *, ax: Any = None) -> Any:
    """Draws the sizes and durations of avalanches that criticality found, with their power laws."""
    if not isinstance(report, CriticalityReport):
        raise TypeError("avalanches needs what mere.criticality gave")
    ax = _axes(ax, (6, 4))
    for law, name, colour in [(report.sizes, "size", "C0"), (report.durations, "duration", "C3")]:
        seen = law.densities > 0
        ax.plot(law.centres[seen], law.densities[seen], "o", color=colour, label=name)
        if np.isfinite(law.exponent):
            ax.plot(law.centres, law.law, "--", color=colour, label=f"exponent {law.exponent:.2f}")
    ax.set(xscale="log", yscale="log", xlabel="spikes or steps", ylabel="probability")
    ax.legend()
    return ax


def confusion(truth: Any, predicted: Any, *, ax: Any = None) -> Any:
    """Draws a confusion matrix of labels, shaded by the share of each true class."""
    if len(truth) != len(predicted):
        raise ValueError(f"there are {len(truth)} true labels, but {len(predicted)} predicted ones")
    classes, codes = np.unique(np.concatenate([truth, predicted]), return_inverse=True)
    counts = np.zeros((len(classes), len(classes)), int)
    np.add.at(counts, tuple(np.split(codes, 2)), 1)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    ax = _axes(ax, (6, 5.5))
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for row, column in np.argwhere(counts) if len(classes) <= _MOST_CLASSES else ():
        colour = "white" if shares[row, column] > 0.6 else "black"
        ax.text(column, row, counts[row, column], ha="center", va="center", color=colour)
    ticks = range(0, len(classes), -(-len(classes) // _MOST_CLASSES))
    names = [_label(classes[i]) for i in ticks]
    ax.set_xticks(ticks, names, rotation=90 * (max(map(len, names)) > 3))
    ax.set_yticks(ticks, names)
    ax.set(xlabel="predicted class", ylabel="true class")
    return ax


def error_against_size(shrunk: Any, *, ax: Any = None) -> Any:
    """Draws the validation error at each size that shrinking tried, from its result or report."""
    report = getattr(shrunk, "shrink_report", shrunk)
    if not isinstance(report, ShrinkReport):
        raise TypeError("error_against_size needs what shrink gave, or its shrink_report")
    ax = _axes(ax, (6, 4))
    original = report.original
    sizes = [point.neurons for point in report.points]
    ax.plot(sizes, [point.shrunk for point in report.points], "o-", color="C3", label="shrunk")
    ax.plot(sizes, [point.fresh for point in report.points], "s-", color=_GREY, label="drawn anew")
    ax.plot(original.neurons, original.validation, "o", color="C0", label="original")
    ax.axhline(original.validation, color="C0", linestyle=":", linewidth=1)
    ax.set(xscale="log", yscale="log", xlabel="neurons", ylabel="validation NRMSE")
    ax.xaxis.set_major_formatter("{x:g}")
    ax.xaxis.set_minor_formatter(LogFormatter(minor_thresholds=(2, 0.5)))
    ax.legend()
    return ax


def importance(tuning: Tuning, *, ax: Any = None) -> Any:
    """Draws which settings mattered in a search: each one's share of the variation in the score."""
    ax = _axes(ax, (6, 3.5))
    names = sorted(tuning.importance, key=tuning.importance.__getitem__)
    ax.barh([_label(name) for name in names], [tuning.importance[name] for name in names])
    ax.set_xlabel("share of the variation")
    return ax
