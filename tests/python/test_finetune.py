"""Fine-tuning, from a Model and from the estimators."""

import copy

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mere


def test_a_model_improves_in_place_and_is_ready_to_forecast():
    x = mere.datasets.mackey_glass(900)
    model = mere.Model(mere.ESN(8), mere.Ridge(), standardise=True).fit(x[:799], x[1:800], 50)

    def error():
        return np.std(model.copy().reset().run(x[:-1])[800:] - x[801:])

    before = error()
    assert model.finetune(x[:799], x[1:800], epochs=10) is model
    assert (model.finetune_report.optimiser, model.finetune_report.improved) == ("lm", True)
    assert error() < before / 3
    assert_allclose(model.copy().forecast(1)[0], model.copy().reset().run(x[:800])[-1], atol=1e-9)
    with pytest.raises(ValueError, match="optimiser"):
        model.finetune(x[:-1], x[1:], optimiser="sgd")


def test_without_a_gain_it_warns_and_changes_nothing():
    u, y = np.random.default_rng(0).normal(size=(2, 400))
    model = mere.Model(mere.ESN(5), mere.Ridge()).fit(u, y)
    weights = model.weights(-1).copy()
    with pytest.warns(RuntimeWarning, match="unchanged"):
        model.finetune(u, y)
    assert_array_equal(model.weights(-1), weights)


def test_a_classifier_learns_by_cross_entropy():
    pytest.importorskip("sklearn")
    y = np.arange(300) % 3
    x = np.sin(np.outer(0.6 + 0.7 * y, np.arange(20)) + np.arange(300)[:, None])
    tiny = mere.Classifier(model=mere.Model(mere.ESN(4), mere.Pool(), mere.Ridge()))
    untuned = copy.copy(tiny.fit(x[:200], y[:200]))
    tiny.finetune(x[:200], y[:200], epochs=80)
    assert tiny.finetune_report.loss == "cross-entropy"
    assert untuned.score(x[200:], y[200:]) < 0.9 < tiny.score(x[200:], y[200:])


def test_a_model_of_models_is_refused():
    x = mere.datasets.mackey_glass(400)
    model = mere.Model(mere.Ensemble(mere.ESN(10), mere.Ridge(1e-6), members=2)).fit(x[:-1], x[1:])
    for change in (model.finetune, model.shrink, model.coarse_grain):
        with pytest.raises(ValueError, match=r"ensemble cannot be .* as a whole"):
            change(x[:-1], x[1:])
