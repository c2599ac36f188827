"""Regressor among scikit-learn's tools."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import mere

SHUFFLE_TIME = {
    "check_methods_sample_order_invariance": "rows are steps in time",
    "check_methods_subset_invariance": "rows are steps in time",
}


@parametrize_with_checks(
    [mere.Regressor(10)], expected_failed_checks=lambda _: SHUFFLE_TIME, xfail_strict=False
)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.fixture
def lagged():
    inputs = np.random.default_rng(0).normal(size=(600, 2))
    return inputs, 5 + np.roll(inputs[:, 0], 3) - inputs[:, 1]


def test_a_search_in_several_processes_finds_the_memory(lagged):
    models = [mere.Model(mere.Delay(delays), mere.Ridge()) for delays in (1, 4)]
    search = GridSearchCV(
        make_pipeline(StandardScaler(), mere.Regressor()),
        {"regressor__model": models},
        cv=TimeSeriesSplit(2),
        n_jobs=2,
    ).fit(*lagged)
    assert search.best_index_ == 1
    assert_allclose(search.predict(lagged[0])[10:], lagged[1][10:], atol=0.05)


def test_missing_values_and_names_carry_over(lagged):
    inputs, target = pd.DataFrame(lagged[0], columns=["a", "b"]), pd.Series(lagged[1], name="c")
    regressor = mere.Regressor(10).fit(inputs, target.mask(target.index % 7 == 0))
    assert regressor.score(inputs, target) > 0.95
    regressor.model_.save("model.mere")
    assert_allclose(mere.Forecaster.load("model.mere").predict(inputs).c, regressor.predict(inputs))


def test_a_failed_fit_changes_nothing(lagged):
    regressor = mere.Regressor(10).fit(*lagged)
    before = regressor.predict(lagged[0])
    with pytest.raises(ValueError, match="rows"):
        regressor.fit(np.ones((50, 3)), np.ones(49))
    assert_allclose(regressor.predict(lagged[0]), before)
