"""Recordings as the steps that a model of sound takes."""

from __future__ import annotations

from typing import Any

import numpy as np

from . import _core
from ._arrays import Array, as_floats

_MOST_CHANNELS = 64


def step_at(sample_rate: float) -> int:
    if not 100 <= sample_rate <= 1e6:
        raise ValueError(f"sample_rate must be from 100 to 1000000, not {sample_rate}")
    return _core.sound_step(sample_rate)


def _mono(recording: Any, what: str, channels_first: bool) -> Array:
    """Scales PCM and mixes channels as the command does when it reads a file."""
    given = np.asarray(recording)
    samples = as_floats(given, what)
    if given.dtype.kind in "iu":
        if given.dtype.itemsize > 4:
            raise ValueError(f"{what} has 64-bit integers: give floats from -1 to 1, or int16")
        samples = samples / 2.0 ** (8 * given.dtype.itemsize - 1) - (given.dtype.kind == "u")
    samples = samples.T if channels_first else samples
    if samples.ndim == 2 and samples.shape[1] <= _MOST_CHANNELS:
        samples = samples.mean(axis=1)
    if samples.ndim != 1:
        raise ValueError(
            f"{what} has the shape {given.shape}, but X must list recordings, each (samples,) or "
            "(samples, channels); channels_first=True takes (channels, samples)"
        )
    return samples


def as_steps(recordings: Any, step: int, channels_first: bool) -> tuple[Array, ...]:
    """Cuts each recording into rows of `step` samples, and drops what is left over."""
    listed = recordings.to_numpy() if hasattr(recordings, "to_numpy") else recordings
    sequences = []
    for i, recording in enumerate(listed):
        samples = _mono(recording, f"recording {i} of X", channels_first)
        if len(samples) < step:
            raise ValueError(f"recording {i} of X is shorter than one step of {step} samples")
        sequences.append(
            np.ascontiguousarray(samples[: len(samples) // step * step]).reshape(-1, step)
        )
    return tuple(sequences)
