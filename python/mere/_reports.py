"""What whole jobs report. A figure that does not apply, or has no rows, is NaN."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple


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
    outputs, and `excursion` is the farthest that they stray, in ranges of the data.
    """

    scored: Literal["held out", "fitted", "other"]
    first_row: int
    test: Score
    persistence: Score
    linear: Score
    closed_loop: Score
    closed_loop_steps: int
    excursion: float
    fitted_rows: int
    missing_inputs: int
    missing_targets: int


class ShrinkEntry(NamedTuple):
    """One model's size, its NRMSE on the validation rows, and its score on any test rows."""

    neurons: int
    multiply_adds: int
    bytes: int
    validation: float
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


class ExportReport(NamedTuple):
    """What was exported, which `summary` says in words.

    `rounding` is what the precision adds to the outputs, over their standard deviation. `original`
    and `exported` are the scores on the check data, and `worse` says that they differ by over 5%.
    """

    name: str
    precision: Literal["f64", "f32"]
    constant_bytes: int
    state_bytes: int
    rounding: float
    original: Score
    exported: Score
    refitted: bool
    worse: bool
    summary: str


def with_scores(fields: dict[str, Any]) -> dict[str, Any]:
    """Names the parts of each plain tuple among a report's fields, all of which are scores."""
    return {k: Score(*v) if isinstance(v, tuple) else v for k, v in fields.items()}


def shrink_report(fields: dict[str, Any]) -> ShrinkReport:
    for name in ("original", "shrunk", "fresh"):
        *size, score = fields[name]
        fields[name] = ShrinkEntry._make([*size, Score(*score)])
    fields["points"] = tuple(ShrinkPoint(*point) for point in fields["points"])
    return ShrinkReport(**fields)
