"""Stores two sines in one reservoir, and morphs between and beyond them (Jaeger 2014).

The reservoir has no input while it generates: only its conceptor changes, a little at every step.
Usage: python conceptor_morphing.py [PLOT.png]
"""

import sys

import numpy as np
from matplotlib import pyplot

import mere
from mere import conceptors

PERIODS = (8.83, 9.83)
STEPS = 400
FARTHEST = 1.5  # how far the mixture goes beyond either stored pattern


def period_of(wave: "np.typing.NDArray[np.float64]") -> float:
    """The mean time between upward crossings of zero."""
    before = np.flatnonzero((wave[:-1] < 0) & (wave[1:] >= 0))
    crossings = before + wave[before] / (wave[before] - wave[before + 1])
    return float(np.diff(crossings).mean())


patterns = [np.sin(2 * np.pi * np.arange(1500) / period) for period in PERIODS]
reservoir = mere.ESN(
    100, weights=mere.sparse(1.5), input_weights=mere.normal(1.5), bias=mere.normal(0.2)
)
model, stored = conceptors.store(mere.Model(reservoir), patterns, aperture=10)

mixtures = np.linspace(-FARTHEST, 1 + FARTHEST, 17)
periods = [
    period_of(conceptors.generate(model, conceptors.morph(stored, [1 - mu, mu]), 500)[:, 0])
    for mu in mixtures
]
for mu, period in zip(mixtures[::2], periods[::2], strict=True):
    print(f"mixture {mu:4.1f}: period {period:.2f}")

ramp = np.linspace(mixtures[0], mixtures[-1], STEPS)
conceptors.set_conceptor(model, conceptors.morph(stored, [1 - ramp[0], ramp[0]])).forecast(200)
wave = [
    conceptors.set_conceptor(model, conceptors.morph(stored, [1 - mu, mu])).forecast(1)[0]
    for mu in ramp
]

figure, (top, bottom) = pyplot.subplots(2, figsize=(11, 6), sharex=True, layout="constrained")
top.plot(ramp, wave, linewidth=1)
top.set(ylabel="output", title=f"One run of {STEPS} steps under the conceptor (1 - μ) C₁ + μ C₂")
bottom.plot(mixtures, periods, ".-", label="generated at a fixed mixture")
bottom.plot([0, 1], PERIODS, "o", markersize=10, fillstyle="none", label="the two stored sines")
bottom.set(xlabel="mixture μ", ylabel="period, in steps")
bottom.legend()
figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "conceptor_morphing.png")
