"""Readouts that learn row by row."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mere


def online():
    return mere.Model(mere.ESN(10), mere.RLS(0.1, intercept=False))


@pytest.mark.parametrize("way", ["learn", "learn_step", "learn_features"])
def test_each_row_is_predicted_before_it_is_learned(way, waves):
    u, y = waves[:40], waves[1:41, 0]
    model = online()
    z = model.features(u)
    model.reset()
    if way == "learn_step":
        predicted = [model.learn_step(*pair) for pair in zip(u, y, strict=True)]
    else:
        predicted = getattr(model, way)(u if way == "learn" else z, y)
    ridge = [
        np.linalg.solve(z[:t].T @ z[:t] + 0.1 * np.eye(10), z[:t].T @ y[:t]) for t in range(40)
    ]
    assert_allclose(np.ravel(predicted), np.sum(ridge * z, axis=1), atol=1e-9)


def test_partial_fit_goes_on_from_the_present_weights(waves):
    us, ys = np.split(waves[:-1], 3), np.split(waves[1:], 3)
    whole = online().fit(us, ys, warmup=5)
    parts = online().partial_fit(us[0], ys[0], warmup=5).partial_fit(us[1:], ys[1:], warmup=5)
    assert_allclose(parts.weights(-1), whole.weights(-1), atol=1e-9)

    before = parts.weights(-1), parts.state()
    with pytest.raises(ValueError, match="inf"):
        parts.partial_fit([us[0], np.full_like(us[1], np.inf)], ys[:2])
    assert_array_equal(parts.weights(-1), before[0])
    assert_array_equal(parts.state(), before[1])


def test_a_ridge_readout_does_not_learn_online(model, waves):
    with pytest.raises(ValueError, match="rls"):
        model.learn(waves, waves)
