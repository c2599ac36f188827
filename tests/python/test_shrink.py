"""Shrinking, from a Model and from a Forecaster."""

import json
import pickle

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal

import mere


@pytest.fixture(scope="module")
def series():
    return mere.datasets.mackey_glass(700, discard=100)


@pytest.fixture
def big():
    return mere.Model(mere.ESN(32), mere.Ridge(1e-4), standardise=True)


def test_a_shrunk_model_is_a_new_and_ordinary_one(big, series):
    u, y = series[:-3], series[3:]
    before = big.fit(u, y, warmup=50).weights(-1)
    small = pickle.loads(pickle.dumps(big.shrink(u, y, neurons=12, tolerance=1)))
    report = small.shrink_report
    assert (report.outcome, report.original.neurons, small.info.neurons) == ("shrunk", 32, 12)
    assert mere.metrics.nrmse(y[50:], small.run(u)[50:]) < 2 * report.original.validation
    assert_array_equal(big.weights(-1), before)

    ax = mere.plot.error_against_size(small, ax=Figure().add_subplot())
    assert_allclose(ax.lines[0].get_xydata(), [[12, report.shrunk.validation]])


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("first", [33, 20])
def test_a_residual_readout_follows_its_feature_behind_the_neurons(series, first):
    u, y = series[:-1], series[1:]
    body = mere.Parallel(mere.ESN(32), mere.Identity(), mere.Identity())
    model = mere.Model(body, mere.Ridge(1e-4, residual=True, residual_from=first)).fit(u, y)
    for small in (model.shrink(u, y, 8, force=True), model.coarse_grain(u, y, top=0.1, force=True)):
        readout = json.loads(small.to_json())["layers"][-1]
        assert small.info.neurons < 32
        assert readout.get("residual", False) == (first == 33)
        assert readout.get("residual_from") == (small.info.neurons + 1 if first == 33 else None)


def test_a_worse_result_fails_unless_it_is_forced(big, series):
    big.fit(series[:-3], series[3:], warmup=50)
    with pytest.raises(ValueError, match="force=True"):
        big.shrink(series[:-3], series[3:], neurons=1)
    with pytest.warns(RuntimeWarning) as warned:
        small = big.shrink(series[:-3], series[3:], neurons=1, force=True)
    assert small.shrink_report.outcome == "worse"
    assert str(warned[0].message) == small.shrink_report.summary


def test_a_shrunk_forecaster_keeps_its_task(big, series):
    forecaster = mere.Forecaster(model=big, horizon=3, test=0.2).fit(series[:-3, 0])
    small = forecaster.shrink(series[:-3, 0], 12, tolerance=1)
    assert (small.model_.info.neurons, forecaster.model_.info.neurons) == (12, 32)
    assert small.report_.test.nrmse == pytest.approx(small.shrink_report.shrunk.test.nrmse)
    assert_allclose(small.forecast(3), series[-3:, 0], atol=0.2 * np.std(series))
