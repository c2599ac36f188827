"""Generators and metrics."""

import inspect

import numpy as np
import pytest
import sklearn.metrics
from numpy.testing import assert_allclose, assert_array_equal
from scipy.integrate import solve_ivp

import mere
from mere import datasets, metrics
from mere._kinds import KINDS


@pytest.mark.parametrize("name", [k.name for k in KINDS.values() if k.family == "generator"])
def test_every_generator_is_a_function(name):
    generate = getattr(datasets, name)
    assert list(inspect.signature(generate).parameters) == ["steps", *KINDS[name].options, "seed"]
    assert KINDS[name].help[1:] in generate.__doc__
    assert np.shape(generate(12))[-2] == 12


def test_lorenz_follows_its_equations():
    def slope(t, v):
        return [10 * (v[1] - v[0]), v[0] * (20 - v[2]) - v[1], v[0] * v[1] - 8 / 3 * v[2]]

    times = 0.05 * np.arange(20)
    truth = solve_ivp(slope, (0, 1), [1, 2, 3], t_eval=times, rtol=1e-11, atol=1e-11).y.T
    assert_allclose(datasets.lorenz(20, dt=0.05, rho=20, start=[1, 2, 3]), truth, atol=1e-6)
    with pytest.raises(TypeError, match='nearest is "rho"'):
        datasets.lorenz(20, roh=20)


def test_a_driven_system_gives_its_inputs_too():
    inputs, outputs = datasets.narma10(50, seed=3)
    assert inputs.shape == outputs.shape == (50, 1)
    assert_array_equal(datasets.narma10(50, seed=3)[0], inputs)
    assert not np.array_equal(datasets.narma10(50, seed=4)[0], inputs)


def test_metrics_agree_with_scikit_learn():
    truth, predicted = np.random.default_rng(0).normal(size=(2, 40, 3))
    for ours, theirs in [
        (metrics.mse, sklearn.metrics.mean_squared_error),
        (metrics.mae, sklearn.metrics.mean_absolute_error),
        (metrics.rmse, sklearn.metrics.root_mean_squared_error),
        (metrics.r2, sklearn.metrics.r2_score),
    ]:
        expected = theirs(truth, predicted, multioutput="raw_values")
        assert_allclose(ours(truth, predicted, columns="apart"), expected)
        assert_allclose(
            ours(truth, predicted, columns="pooled"), theirs(truth.ravel(), predicted.ravel())
        )


def test_metrics_take_any_form_of_series():
    truth, predicted = [1, 2, 3], np.array([[2], [3], [4]])
    assert metrics.r2(truth, predicted) == pytest.approx(-0.5)
    assert metrics.nrmse(truth, predicted) == pytest.approx(1 / np.std(truth))
    assert metrics.nrmse(truth, predicted, over="range") == pytest.approx(0.5)
    assert metrics.mae([predicted, predicted[:1]], [predicted + 1, predicted[:1]]) == 0.75
    assert metrics.accuracy([1, 2, 3, 4], [1, 2, 0, 4]) == 0.75
    assert metrics.valid_steps([1, 2, 3, 4], [1, 2, 9, 4]) == 2
    with pytest.raises(ValueError, match="3 x 1, but the prediction is 2 x 1"):
        mere.metrics.mse(truth, [1, 2])


def test_accuracy_takes_the_text_labels_that_a_classifier_gives():
    assert mere.metrics.accuracy(["a", "b", "b", "c"], np.array(["a", "b", "z", "c"])) == 0.75
