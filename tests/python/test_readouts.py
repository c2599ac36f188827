"""The support-vector readout, and scikit-learn's estimators as readouts."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import linear_model, svm
from sklearn.neighbors import KNeighborsRegressor

import mere

CELL = mere.ESN(21, input_weights=mere.uniform(0.5))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({"gamma": 0.3, "epsilon": 0.001}, svm.SVR(gamma=0.3, epsilon=0.001)),
        ({"gamma": 0.3, "nu": 0.3}, svm.NuSVR(gamma=0.3, nu=0.3)),
        ({"kernel": "linear", "epsilon": 0.05}, svm.SVR(kernel="linear", epsilon=0.05)),
        (
            {"kernel": "polynomial", "gamma": 0.2, "offset": 1, "epsilon": 0.05},
            svm.SVR(kernel="poly", gamma=0.2, coef0=1, epsilon=0.05),
        ),
        (
            {"kernel": "sigmoid", "gamma": 0.02, "offset": -0.5, "epsilon": 0.05},
            svm.SVR(kernel="sigmoid", gamma=0.02, coef0=-0.5, epsilon=0.05),
        ),
    ],
)
def test_svr_equals_scikit_learn_s(waves, ours, theirs):
    inputs, targets = waves[:-1], waves[1:] * [3, 1] + 5
    targets[100:150, 1] = np.nan
    model = mere.Model(CELL, mere.SVR(0.5, tolerance=1e-6, **ours)).fit(inputs, targets, warmup=20)
    x = model.reset().features(inputs)[20:]
    alone, side_by_side = model.reset().run(inputs), model.run([inputs] * 9)[-1]
    assert_allclose(side_by_side, alone, atol=1e-10)
    for y, got in zip(targets[20:].T, alone[20:].T, strict=True):
        theirs.set_params(C=0.5, tol=1e-6).fit(x[~np.isnan(y)], y[~np.isnan(y)])
        assert_allclose(got, theirs.predict(x), atol=2e-3)


def test_svr_s_defaults_suit_any_units_and_it_prints_nothing(waves, capfd):
    for scale in (1e-6, 1, 1e6):
        data = scale * (waves + 10)
        model = mere.Model(mere.Delay(2), mere.SVR()).fit(data[:499], data[1:500], warmup=2)
        assert mere.metrics.nrmse(data[500:], model.run(data[499:-1])) < 0.15
    assert capfd.readouterr() == ("", "")


def test_a_linear_estimator_equals_the_ridge_readout_and_becomes_a_model(waves):
    inputs, targets = [waves[:200], waves[300:-1]], [waves[1:201], waves[301:]]
    cell = mere.IntrinsicPlasticity(21, input_weights=mere.uniform(0.5))
    wanted = mere.Model(cell, mere.Ridge(0.01), seed=3).fit(inputs, targets, warmup=20)
    model = mere.EstimatorModel(cell, estimator=linear_model.Ridge(0.01), seed=3)
    model = pickle.loads(pickle.dumps(model.fit(inputs, targets, warmup=20)))
    assert_allclose(model.forecast(10), wanted.forecast(10), atol=1e-7)
    assert_allclose(model.step(waves[0]), wanted.step(waves[0]), atol=1e-7)
    assert_allclose(model.run(inputs)[1], wanted.run(inputs)[1], atol=1e-7)
    model.to_model().save("model.mere")
    assert_allclose(mere.load("model.mere").run(waves), wanted.reset().run(waves), atol=1e-7)


@pytest.mark.parametrize(
    "estimator", [KNeighborsRegressor(3), linear_model.PoissonRegressor(alpha=0.01), svm.SVR()]
)
def test_other_estimators_predict_for_themselves(waves, estimator):
    inputs, targets = waves[:-1], waves[1:] + 2
    targets[50] = np.nan
    model = mere.EstimatorModel(CELL, estimator=estimator).fit(inputs, targets)
    x = mere.Model(CELL).features(inputs)
    estimator.fit(np.delete(x, 50, axis=0), np.delete(targets[:, 1], 50))
    assert_allclose(model.reset().run(inputs)[:, 1], estimator.predict(x), atol=1e-6)
    with pytest.raises(TypeError, match="not a linear regressor"):
        model.to_model()


def test_a_classifier_labels_whole_series():
    series = [np.full(20 + i, (-1.0) ** i) for i in range(8)]
    labels = np.arange(8) % 2 + 3
    model = mere.EstimatorModel(CELL, estimator=linear_model.LogisticRegression())
    got = model.fit(series, labels, last_only=True).run(series, last_only=True)
    assert got[:, 0].tolist() == labels.tolist()


def test_misuse_of_an_estimator_is_named(waves):
    with pytest.raises(TypeError, match="an object such as"):
        mere.EstimatorModel(CELL, estimator=svm.SVR)
    model = mere.EstimatorModel(CELL, estimator=svm.SVR())
    with pytest.raises(ValueError, match="not fitted"):
        model.run(waves)
    with pytest.raises(ValueError, match="differ"):
        model.fit(waves, waves[1:])
    with pytest.raises(ValueError, match="place of a readout"):
        mere.EstimatorModel(CELL, mere.Ridge(), estimator=svm.SVR()).fit(waves, waves)
