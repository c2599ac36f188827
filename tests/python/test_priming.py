"""The first outputs after rest."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import mere


@pytest.mark.parametrize("rows", [1, 30, 20_000])
def test_priming_repeats_the_first_row(rows):
    layers = mere.Parallel(mere.Delay(3), mere.ESN(30, state_noise=0.01, noise_when="always"))
    u = np.random.default_rng(rows).uniform(1, 2, (rows, 1))
    wanted = mere.Model(layers).run(np.vstack([u[[0] * 7], u]))[7:]
    primed = mere.Model(layers, priming=7)
    assert_allclose(primed.run(u), wanted, atol=1e-12)
    primed.reset()
    assert_allclose([primed.step(row) for row in u[:5]], wanted[:5], atol=1e-12)
    for outputs in primed.run([u[:50]] * 20):
        assert_allclose(outputs, wanted[:50], atol=1e-12)


def test_a_regressor_answers_for_a_lone_row():
    t = np.arange(3000)
    x = np.column_stack([np.sin(t / 40) + np.sin(t / 97), np.cos(t / 61)])
    y = x[:, 0] * x[:, 1] + x[:, 0]
    regressor = mere.Regressor(200).fit(x, y)
    errors = [regressor.predict(x[k : k + 1])[0] - y[k] for k in range(200, 3000, 200)]
    assert np.abs(errors).max() < 0.5 * y.std()


def test_the_first_rows_of_a_filter_are_near_persistence():
    x = mere.datasets.mackey_glass(2500).ravel()
    model = mere.Forecaster(200, horizon=10).fit(x).model_
    starts = np.arange(500, 2400, 37)  # out of step with the period of about 50
    first = np.array([model.run([x[s : s + 5, None]])[0][:, 0] for s in starts])
    rows = starts[:, None] + np.arange(5)
    assert np.linalg.norm(first - x[rows + 10]) < 2 * np.linalg.norm(x[rows] - x[rows + 10])
