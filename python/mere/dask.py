"""Fitting one ridge readout on a Dask cluster. For tuning on one, see mere.tune's `client`.

Each task runs the model over its own rows, and returns their sums and the states at its two ends.
"""

from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Iterator
from typing import Any, NamedTuple

import dask
import dask.array
import numpy as np

from . import _core
from ._arrays import Array, as_count, as_series, as_targets
from ._cluster import aligned
from ._kinds import KINDS
from ._model import Model
from ._sums import Sums

__all__ = ["fit"]

_LEAD = 2048  # rows that a chunk borrows from the one before, to forget its start
_BATCH = 65536  # rows of short series in one task
_FAN_IN = 4

_Rows = tuple[tuple[Array, ...], tuple[Array, ...]]  # the inputs and targets of some series


class _Chunk(NamedTuple):
    """Lazy _Rows: whole series or, if `first` is above 0, more of the chunk before."""

    rows: Any
    first: int = 0


class _Part(NamedTuple):
    """The sums of some chunks, and models in the states before and after them."""

    sums: Sums | None
    start: Model | None  # None if that state is no guess
    end: Model


# ---- On the workers


def _read(inputs: Any, targets: Any) -> _Rows:
    series, many = as_series(inputs, "the inputs", None)
    return series, as_targets(targets, series, many, False)


def _read_chunk(inputs: Any, targets: Any, first: int) -> _Rows:
    """Names an infinity by its place in the whole array, which the library cannot know."""
    rows = _read(inputs, targets)
    for role, block in (("inputs", inputs), ("targets", targets)):
        if block.dtype.kind == "f" and len(places := np.argwhere(np.isinf(block))):
            place = [first + int(places[0][0]), *places[0][1:].tolist()]
            raise ValueError(f"the {role} are infinite at {place}")
    return rows


def _tail(rows: _Rows, count: int) -> _Rows:
    return (rows[0][0][-count:].copy(),), (rows[1][0][-count:].copy(),)


def _driven(model: Model, rows: _Rows, from_row: int | None = None) -> Model:
    model = model.copy()
    if from_row is not None:
        _core.seek(model._built(), from_row)
    _core.drive(model._built(), aligned(rows[0][-1:]), aligned(rows[1][-1:]), 0, False, None)
    return model


def _part(model: Model, rows: _Rows, warmup: int) -> _Part:
    if max(map(len, rows[0])) <= warmup:
        return _Part(None, None, _driven(model, rows) if len(rows[0][-1]) else model)
    end = model.copy()
    sums = _core.sums_onward(end._built(), aligned(rows[0]), aligned(rows[1]), warmup, False, None)
    return _Part(Sums(*sums), None, end)


def _guessed_part(model: Model, lead: _Rows, first: int, rows: _Rows, warmup: int) -> _Part | None:
    count = len(lead[0][0])
    start = _driven(model, lead, first - count)
    if count < first:
        # where half the lead gives another state, the seam would very likely fail too
        half = (count + 1) // 2
        other = _driven(model, _tail(lead, half), first - half)
        if not _core.states_meet(start._built(), other._built()):
            return None
    return _part(start, rows, warmup)._replace(start=start)


def _join(*given: _Part | None) -> _Part | None:
    parts = [part for part in given if part is not None]
    if len(parts) < len(given) or not all(
        b.start is None or _core.states_meet(a.end._built(), b.start._built())
        for a, b in itertools.pairwise(parts)
    ):
        return None
    sums = [part.sums for part in parts if part.sums is not None]
    total = functools.reduce(operator.add, sums) if sums else None
    return _Part(total, parts[0].start, parts[-1].end)


def _survey(rows: _Rows, warmup: int) -> list[Array]:
    """Gives each column's count, mean and deviation, for inputs and for targets."""
    surveys = []
    for series in (rows[0], [one[warmup:] for one in rows[1]]):
        values = np.ma.masked_invalid(np.concatenate(series))
        known = ~np.ma.getmaskarray(values)
        surveys.append(np.array([known.sum(axis=0), *_pooled(known, values.filled(0), 0.0)]))
    return surveys


def _pooled(counts: Any, means: Array, deviations: Array | float) -> tuple[Array, Array]:
    """Gives the mean and deviation of parts together, in a unit in which no square overflows."""
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    _, exponent = np.frexp(np.maximum(np.abs(means), deviations).max(axis=0, initial=0))
    means, deviations = np.ldexp(means, -exponent), np.ldexp(deviations, -exponent)
    mean = (shares * means).sum(axis=0)
    mean += (shares * (means - mean)).sum(axis=0)  # what rounding left of a large offset
    variance = (shares * (deviations**2 + (means - mean) ** 2)).sum(axis=0)
    return np.ldexp(mean, exponent), np.ldexp(np.sqrt(variance), exponent)


# ---- On the client


def _lazy(value: Any) -> Any:
    return value if dask.is_dask_collection(value) else dask.delayed(value, traverse=False)


def _array_chunks(inputs: Any, targets: Any) -> Iterator[_Chunk]:
    inputs, targets = dask.array.asarray(inputs), dask.array.asarray(targets)
    if np.isnan([*inputs.shape, *targets.shape]).any():
        raise ValueError("the sizes of the chunks are unknown: call compute_chunk_sizes() first")
    if len(inputs) != len(targets):
        raise ValueError(f"the inputs have {len(inputs)} rows, but the targets {len(targets)}")
    sizes = inputs.chunks[0]
    blocks = [
        array.rechunk((sizes, *[-1] * (array.ndim - 1))).to_delayed().ravel()
        for array in (inputs, targets)
    ]
    first = 0
    for size, u, y in zip(sizes, *blocks, strict=True):
        if size:
            yield _Chunk(dask.delayed(_read_chunk)(u, y, first), 0 if inputs.ndim == 3 else first)
        first += size


def _chunks(inputs: Any, targets: Any) -> Iterator[_Chunk]:
    if not isinstance(inputs, list | tuple):
        yield from _array_chunks(inputs, targets)
        return
    if not isinstance(targets, list | tuple) or len(inputs) != len(targets):
        raise ValueError(f"{len(inputs)} series of inputs need a list of as many targets")
    rows = 0
    batch: tuple[list[Any], list[Any]] = ([], [])
    for index, (u, y) in enumerate(zip(inputs, targets, strict=True)):
        plain = _is_plain(u, y)
        if plain:
            batch[0].append(u)
            batch[1].append(y)
            rows += len(u)
        if batch[0] and (not plain or rows >= _BATCH or index == len(inputs) - 1):
            yield _Chunk(_lazy(_read(*batch)))
            rows, batch = 0, ([], [])
        if isinstance(u, dask.array.Array):
            yield from _array_chunks(u, y)
        elif not plain:
            yield _Chunk(dask.delayed(_read)(u, y))


def _is_plain(*series: Any) -> bool:
    return all(hasattr(one, "__array__") and not dask.is_dask_collection(one) for one in series)


def _stand_in(surveys: tuple[Array, ...]) -> Array:
    """Gives two rows with the same means and deviations as all that was surveyed."""
    mean, deviation = _pooled(*np.moveaxis(np.array(surveys), 1, 0))
    return np.array([mean - deviation, mean + deviation])


def _scaled(model: Model, chunks: list[_Chunk], warmup: int, client: Any) -> Model:
    standardises = dict(_core.spec_given(model._description)).get("standardise")
    surveys = dask.compute(
        *(
            dask.delayed(_survey)(chunk.rows, max(warmup - chunk.first, 0))
            for chunk in (chunks if standardises else chunks[:1])
        ),
        scheduler=client,
    )
    inputs, targets = map(_stand_in, zip(*surveys, strict=True))
    model = model.copy().fit_scaling(inputs, targets)
    for spec, *_ in _core.layers(model._built()):
        plastic = "epochs" in KINDS[_core.spec_type(spec)].options
        if plastic or dict(_core.spec_given(spec)).get("bounded"):
            raise ValueError(
                "plastic cells and the bounds of a readout cannot be learned in parts: call "
                "fit_scaling on a sample, and pass keep_scaling=True"
            )
    return model


def _parts(model: Any, chunks: list[_Chunk], warmup: int, guessing: bool) -> Iterator[Any]:
    state = model
    for before, chunk in zip([chunks[0], *chunks], chunks, strict=False):
        left = max(warmup - chunk.first, 0)
        if chunk.first and guessing:
            lead = dask.delayed(_tail)(before.rows, _LEAD)
            yield dask.delayed(_guessed_part)(model, lead, chunk.first, chunk.rows, left)
        else:
            state = dask.delayed(_driven)(state, before.rows) if chunk.first else model
            yield dask.delayed(_part)(state, chunk.rows, left)


def _total(parts: list[Any], client: Any) -> _Part | None:
    # a fixed tree, so that the rounding does not depend on which worker ends first
    while len(parts) > 1:
        starts = range(0, len(parts), _FAN_IN)
        parts = [dask.delayed(_join)(*parts[i : i + _FAN_IN]) for i in starts]
    total: _Part | None = parts[0].compute(scheduler=client)
    return total


def fit(
    model: Model,
    inputs: Any,
    targets: Any,
    warmup: int = 0,
    *,
    client: Any = None,
    keep_scaling: bool = False,
) -> Model:
    """Fits the model's ridge readout as Model.fit does, with the work spread over Dask's workers.

    The data is a Dask array with a row for each step, a 3-D one of many series, or a list of
    series, each an array, a Dask array, a Delayed or a Future. Without a `client`, Dask's present
    scheduler is used. A readout without a penalty chooses one as Model.solve does.

    A model that standardises takes its scaling from all the data, unless it is to `keep_scaling`
    from an earlier fit or fit_scaling.
    """
    warmup = as_count(warmup, "warmup")
    inputs = model._matched(inputs, anew=not keep_scaling)
    targets = model._matched(targets, targets=True, anew=not keep_scaling)
    chunks = list(_chunks(inputs, targets))
    if not chunks:
        raise ValueError("there are no rows to fit")
    resting = (model.copy() if keep_scaling else _scaled(model, chunks, warmup, client)).reset()
    shared = _lazy(resting)
    total = _total(list(_parts(shared, chunks, warmup, True)), client)
    total = total or _total(list(_parts(shared, chunks, warmup, False)), client)
    if total is None or total.sums is None:
        raise ValueError(f"a warmup of {warmup} rows leaves none to fit")
    model._engine = total.end.solve(total.sums)._built()
    model._note_names(inputs, targets, anew=not keep_scaling)
    return model
