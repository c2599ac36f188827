"""Criticality and the tuning of the input strength."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import mere


def test_a_ring_is_critical_and_its_avalanches_never_end():
    ring = mere.Model(mere.Spiking(10, weights=2 * np.roll(np.eye(10), 1, axis=0), bias=0))
    report = mere.criticality(ring, np.zeros(50), trials=30, longest=7)
    assert (report.regime, report.perturbation_ratio, report.unfinished) == ("critical", 1, 30)
    assert_array_equal(report.sizes.values, [8] * 30)
    assert np.isnan(report.sizes.exponent)


def test_a_tuned_model_is_critical_for_other_spikes_too():
    u = np.random.default_rng(0).normal(size=600)
    weights = mere.sparse(radius=2, density=0.3)
    model = mere.Model(mere.Spiking(100, weights=weights, bias=0, leak=1))
    tuning, *others = (mere.tune_input_strength(model, u, seed=seed) for seed in range(3))
    assert tuning.ratios[0] + 3 * tuning.errors[0] < 1
    for other in others:
        assert other.input_strength == pytest.approx(tuning.input_strength, rel=0.2)
    report = mere.criticality(tuning.model, u, seed=5, longest=10)
    assert report.regime == "critical"
    assert report.firing_rate == pytest.approx(tuning.model.raster(u)[100:].mean())

    pytest.importorskip("matplotlib")
    drawn = mere.plot.avalanches(report).lines[0].get_ydata()
    assert drawn[0] == pytest.approx(np.mean(report.sizes.values == 1))


def test_there_may_be_no_crossing_or_no_spikes():
    apart = mere.Model(mere.Spiking(10, weights=0))
    tuning = mere.tune_input_strength(apart, np.ones(50), trials=20)
    assert tuning.model is None
    assert "stays below 1" in tuning.summary
    with pytest.raises(ValueError, match="spiking"):
        mere.criticality(mere.Model(mere.ESN(10)), np.ones(50))
    with pytest.raises(ValueError, match="trials"):
        mere.criticality(apart, np.ones(50), trials=0)


def test_a_power_law_is_fitted_to_any_counts():
    counts = np.random.default_rng(0).zipf(2.5, 20000)
    law = mere.fit_power_law(counts)
    assert law.exponent == pytest.approx(2.5, abs=3 * law.error)
    assert mere.fit_power_law(counts, 2, 30).fitted == ((counts >= 2) & (counts <= 30)).sum()
    with pytest.raises(ValueError, match="whole numbers"):
        mere.fit_power_law([1.5, 2])
