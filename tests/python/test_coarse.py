"""Coarse-graining, from a Model and from a Forecaster."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mere


@pytest.fixture
def joined():
    """Only neurons 0 and 2 are joined strongly."""
    weights = np.full((4, 4), 0.05)
    weights[0, 2] = weights[2, 0] = 0.6
    return mere.Model(mere.ESN(4, weights=weights), mere.Ridge(1e-3))


def test_a_group_inherits_the_mean_state_and_the_summed_readout(joined, waves):
    joined.fit(waves[:-1], waves[1:])
    with pytest.warns(RuntimeWarning, match="untested"):
        small = joined.coarse_grain(threshold=0.5, summed=True)
    assert_array_equal(small.coarse_report.groups, [0, 1, 0, 2])
    members = np.eye(3)[small.coarse_report.groups]
    assert_allclose(small.state(), joined.state() @ members / members.sum(axis=0))
    assert_allclose(small.weights(-1), joined.weights(-1) @ members)
    with pytest.raises(TypeError, match="not both"):
        joined.coarse_grain(top=0.1, threshold=0.5)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_with_data_the_result_is_fitted_again(joined, waves):
    u, y = waves[:-1], waves[1:]
    small = joined.fit(u, y, warmup=20).coarse_grain(u, y, threshold=0.5, warmup=20)
    assert_allclose(small.weights(-1), small.copy().fit(u, y, warmup=20).weights(-1), atol=1e-8)

    forecaster = mere.Forecaster(model=joined, test=0.2).fit(waves)
    merged = forecaster.coarse_grain(waves, threshold=0.5)
    assert merged.model_.info.neurons == 3
    assert merged.report_.test.nrmse == pytest.approx(merged.coarse_report.retrained.test.nrmse)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("modifiers", [[], [mere.NLAT2()]])
def test_the_readout_is_fitted_to_the_originals_outputs(modifiers):
    u = np.random.default_rng(0).uniform(-1, 1, (1500, 1))
    y = np.roll(u, 3) * np.roll(u, 1)
    cell = mere.ESN(100, input_weights=mere.uniform(scale=1))
    model = mere.Model(cell, *modifiers, mere.Ridge()).fit(u[:1000], y[:1000], 50)

    def error(model):
        return np.std(model.copy().reset().run(u)[1000:] - y[1000:])

    small = model.coarse_grain()
    assert small.info.neurons < 100
    assert error(small) < 1.1 * max(error(model), error(small.copy().fit(u[:1000], y[:1000], 50)))

    stored = pickle.dumps(model)
    assert u[500].tobytes() not in stored
    loaded = pickle.loads(stored)
    with pytest.raises(ValueError, match="give data"):
        loaded.coarse_grain()
    assert_allclose(loaded.coarse_grain(u[:1000], warmup=50).weights(-1), small.weights(-1))


def test_a_broken_result_is_refused():
    x = mere.datasets.mackey_glass(1000)
    model = mere.Model(mere.ESN(60), mere.Ridge()).fit(x[:-10], x[10:], 50)
    with pytest.raises(ValueError, match="differ"):
        model.coarse_grain(threshold=0)
