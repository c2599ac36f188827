"""What whole jobs report. A figure that does not apply, or has no rows, is NaN."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Score(NamedTuple):
    """Errors on some rows. NRMSE is RMSE over the standard deviation of their targets."""

    rows: int
    nrmse: float
    rmse: float
    accuracy: float


class Report(NamedTuple):
    """How well a model does on the rows from `first_row` on, beside simple baselines.

    `scored` says whether those rows were held out from the fit, were fitted, or are other data.
    `persistence` repeats the last known target, and `linear` is ridge regression on recent inputs.
    `closed_loop` scores the first `closed_loop_steps` steps of forecasts that feed on their own
    outputs, and `excursion` is the farthest that they stray, in ranges of the data. `firing_rate`
    is the share of the spiking neurons that fire in an update.
    """

    scored: Literal["held out", "fitted", "other"]
    first_row: int
    test: Score
    persistence: Score
    linear: Score
    closed_loop: Score
    closed_loop_steps: int
    excursion: float
    firing_rate: float
    fitted_rows: int
    missing_inputs: int
    missing_targets: int


class FinetuneEntry(NamedTuple):
    """One model's loss on the validation rows, and its score on any test rows."""

    validation: float
    test: Score


class FinetuneReport(NamedTuple):
    """What fine-tuning did, which `summary` says in words.

    Unless it `improved` the validation loss by more than chance, the model is unchanged. A squared
    error is given as an NRMSE. `worse` says that the result lost on held-out test rows.
    """

    improved: bool
    before: FinetuneEntry
    after: FinetuneEntry
    loss: Literal["squared error", "closed loop", "cross-entropy"]
    optimiser: Literal["lm", "lbfgs", "adam"]
    weights: int
    epochs: int
    worse: bool
    summary: str


class ShrinkEntry(NamedTuple):
    """One model's size, its validation NRMSE, and its firing rate and score on any test rows."""

    neurons: int
    multiply_adds: int
    bytes: int
    validation: float
    firing_rate: float
    test: Score


class ShrinkPoint(NamedTuple):
    """The validation NRMSE at one size, of the shrunk model and of a fresh one."""

    neurons: int
    shrunk: float
    fresh: float


class ShrinkReport(NamedTuple):
    """What shrinking did, which `summary` says in words.

    `fresh` is a random reservoir like the original at the small size, and `points` holds each size
    that was tried. `forgets` says that the result comes to the same outputs from any start, and
    `loses_loop` that its closed loop leaves the data's range where the original's does not. `worse`
    covers those two, and the validation and test errors.
    """

    outcome: Literal["shrunk", "worse", "no size", "no neurons"]
    original: ShrinkEntry
    shrunk: ShrinkEntry
    fresh: ShrinkEntry
    points: tuple[ShrinkPoint, ...]
    training_rows: int
    validation_rows: int
    attempts: int
    forgets: bool
    loses_loop: bool
    worse: bool
    summary: str


class CoarseEntry(NamedTuple):
    """One model's size, and its score if there was data. One that was not made has no neurons."""

    neurons: int
    multiply_adds: int
    bytes: int
    test: Score


class CoarseReport(NamedTuple):
    """What coarse-graining did, which `summary` says in words.

    `groups` holds, for each of the original's neurons, the one that it became. Given targets, the
    merged model is scored with its `inherited` (summed), `distilled` and `retrained` readouts,
    beside a `fresh` random reservoir of its size, on the rows from `first_row` on. If `refitted`,
    those are the data's last fifth, and each readout was fitted to the rows before it for this
    score. Without targets, `deviation` is the NRMSE between its outputs and the original's.
    """

    groups: NDArray[np.intp]
    threshold: float
    original: CoarseEntry
    inherited: CoarseEntry
    distilled: CoarseEntry
    retrained: CoarseEntry
    fresh: CoarseEntry
    first_row: int
    refitted: bool
    deviation: float
    worse: bool
    summary: str


Precision = Literal["f64", "f32", "i16", "i8"]
PRECISIONS: tuple[Precision, ...] = ("f64", "f32", "i16", "i8")  # in the order of mere_precision


class Footprint(NamedTuple):
    """What exported code takes.

    Flash is constants and machine code, and RAM is state and stack. Both are upper bounds for a
    Cortex-M, or with `arduino` for an AVR. `weight_bytes` leaves out the tables of functions.
    """

    flash_bytes: int
    ram_bytes: int
    constant_bytes: int
    state_bytes: int
    stack_bytes: int
    weight_bytes: int
    multiply_adds: int


class ExportReport(NamedTuple):
    """What was exported, which `summary` says in words.

    `rounding` is what the precision adds to the outputs, over their standard deviation. `original`
    and `exported` are the scores on the check data, and `worse` says that they differ by over 5%.
    `firing_rate` is that of a spiking model on the same data.
    """

    name: str
    precision: Precision
    constant_bytes: int
    state_bytes: int
    rounding: float
    original: Score
    exported: Score
    firing_rate: float
    refitted: bool
    worse: bool
    summary: str
    footprint: Footprint


def with_scores(fields: dict[str, Any]) -> dict[str, Any]:
    """Names the parts of each plain tuple among a report's fields, all of which are scores."""
    return {k: Score(*v) if isinstance(v, tuple) else v for k, v in fields.items()}


def _entries(fields: dict[str, Any], entry: Any) -> dict[str, Any]:
    """As with_scores, where each plain tuple is an entry that ends with a score."""
    plain = {k: v for k, v in fields.items() if isinstance(v, tuple)}
    return fields | {k: entry(*v[:-1], Score(*v[-1])) for k, v in plain.items()}


def finetune_report(fields: dict[str, Any]) -> FinetuneReport:
    return FinetuneReport(**_entries(fields, FinetuneEntry))


def shrink_report(fields: dict[str, Any]) -> ShrinkReport:
    points = tuple(ShrinkPoint(*point) for point in fields.pop("points"))
    return ShrinkReport(points=points, **_entries(fields, ShrinkEntry))


def coarse_report(fields: dict[str, Any]) -> CoarseReport:
    return CoarseReport(**_entries(fields, CoarseEntry))
