"""Spikes, and learning while running."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mere


def test_a_raster_holds_the_counts_of_each_step(waves):
    model = mere.Model(mere.Spiking(40, features="spike_counts"))
    raster = model.raster(waves[:100])
    assert 0 < raster.mean() < 1
    assert_array_equal(raster, model.features(waves[:100]))
    assert_array_equal(model.spike_counts(), raster[-1])
    assert_array_equal(model.spikes(0), raster[-1])
    assert_allclose(model.firing_rate(waves[:100]), raster.mean())


def test_spikes_need_a_spiking_layer(model):
    with pytest.raises(ValueError, match="0 spiking layers"):
        model.spikes()


def plastic(**options):
    layer = mere.Spiking(40, stdp=True, weights=abs(mere.sparse()(40)), **options)
    return mere.Model(layer, mere.Ridge(1.0))


def test_each_fit_learns_what_one_adapt_from_rest_does(waves):
    adapted, fitted = plastic(), plastic()
    adapted.adapt(waves)
    for _ in range(2):
        fitted.fit(waves, waves[:, 0], warmup=0)
        assert_array_equal(fitted.weights(0), adapted.weights(0))


def test_without_epochs_only_adapt_learns_and_a_later_fit_keeps_that(waves):
    model = plastic(stdp_epochs=0)
    model.features(waves)
    drawn = model.weights(0)
    assert model.adapt(waves).shape == (len(waves), 40)
    learned = model.weights(0)
    assert not np.array_equal(learned, drawn)
    model.fit(waves, waves[:, 0]).run(waves)
    assert_array_equal(model.weights(0), learned)
    assert model.adapt(waves).shape == (len(waves), 1)


def test_a_report_weighs_the_firing_rates_of_all_layers_by_their_neurons():
    silent, saturated = mere.Spiking(30, bias=-50), mere.Spiking(10, bias=50)
    model = mere.Model(mere.Parallel(silent, mere.ESN(5), saturated), mere.Ridge())
    report = mere.Forecaster(model=model).fit(np.sin(np.arange(200) / 5)).report_
    assert report.firing_rate == pytest.approx(0.25)


@pytest.mark.parametrize("seed", range(3))
def test_100_default_neurons_forecast_better_than_persistence(seed):
    model = mere.Model(mere.Spiking(100), mere.Ridge(), seed=seed)
    for series in mere.datasets.mackey_glass(3000), mere.datasets.lorenz(3000, dt=0.02):
        report = mere.Forecaster(model=model, test=0.2).fit(series).report_
        assert report.test.nrmse < report.persistence.nrmse
