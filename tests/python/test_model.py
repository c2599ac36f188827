"""Model's results, against plain NumPy and the reference vectors."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mere


def given_cell(v):
    start = getattr(v, "x0", None)
    leak = v.params["leak"]
    return mere.ESN(
        len(v.W), weights=v.W, input_weights=v.Win, bias=v.bias, leak=leak, initial_state=start
    )


def plain_states(model, inputs):
    w, w_in, bias, leak = (
        model.weights(0, n) for n in ("weights", "input_weights", "bias", "leak")
    )
    states = [np.zeros(len(w))]
    for row in inputs:
        states.append((1 - leak) * states[-1] + leak * np.tanh(w @ states[-1] + w_in @ row + bias))
    return np.array(states[1:])


def test_features_match_the_reference(vector):
    v = vector("py_esn_states")
    assert_allclose(mere.Model(given_cell(v)).features(v.inputs), v.states, atol=1e-12)


def test_fit_and_forecast_match_the_reference(vector):
    v = vector("py_closed_loop")
    model = mere.Model(given_cell(v), mere.Ridge(v.params["ridge"]))
    model.fit(v.inputs, v.targets, warmup=v.params["warmup"])
    assert_allclose(model.weights(-1), v.Wout, atol=1e-8)
    assert_allclose(model.weights(-1, "bias"), v.bout, atol=1e-8)
    assert_allclose(model.forecast(v.params["steps"]), v.generated, atol=1e-8)


def test_fit_on_several_series_is_ridge_regression_on_their_states():
    random = np.random.default_rng(0)
    inputs = [random.normal(size=(rows, 2)) for rows in (40, 90, 65)]
    targets = [random.normal(size=(len(u), 3)) for u in inputs]
    model = mere.Model(mere.ESN(12, leak=0.6), mere.Ridge(0.01, intercept=False))
    model.fit(inputs, targets, warmup=5)
    states = [plain_states(model, u) for u in inputs]
    x, y = np.vstack([s[5:] for s in states]), np.vstack([t[5:] for t in targets])
    readout = np.linalg.solve(x.T @ x + 0.01 * np.eye(12), x.T @ y)
    assert_allclose(model.weights(-1), readout.T, atol=1e-8)
    assert_allclose(model.state(), states[-1][-1], atol=1e-12)
    for outputs, state in zip(model.run(inputs), states, strict=True):
        assert_allclose(outputs, state @ readout, atol=1e-8)


def test_last_only_fits_one_target_for_each_series():
    series = np.random.default_rng(0).normal(size=(40, 9, 1))
    model = mere.Model(mere.Delay(3), mere.Ridge(1e-12))
    model.fit(series, series[:, -3, 0], last_only=True)
    assert_allclose(model.run(series, last_only=True), series[:, -3], atol=1e-8)
    with pytest.raises(ValueError, match="last_only=True"):
        model.fit(series, series[:, -3, 0])


def test_run_step_and_features_go_on_from_the_state(model, waves):
    whole = model.reset().run(waves)
    model.reset().features(waves[:100])
    pieces = [model.run(waves[100:590]), [model.step(row) for row in waves[590:]]]
    assert_allclose(np.vstack(pieces), whole[100:], atol=1e-9)


def test_several_series_leave_the_state_alone(model, waves):
    before = model.state()
    outputs = model.run(np.stack([waves[:50], waves[50:100]]))
    assert_array_equal(model.state(), before)
    assert_allclose(outputs[1], model.reset().run(waves[50:100]), atol=1e-9)


def test_a_forecast_starts_after_the_last_target(waves):
    # a sum of sines is a linear recurrence
    model = mere.Model(mere.Delay(4), mere.Ridge(1e-10)).fit(waves[:-11], waves[1:-10], warmup=5)
    assert_allclose(model.forecast(10), waves[-10:], atol=1e-4)


@pytest.mark.parametrize("way", ["partial_fit", "sums"])
def test_fitting_in_parts_equals_one_fit(way, waves):
    def fresh():
        return mere.Model(mere.ESN(20), mere.Ridge(1e-3))

    u, y = waves[:-1], waves[1:, 0]
    if way == "partial_fit":
        whole = fresh().fit(u, y, warmup=20)
        parts = (
            fresh().partial_fit(u[:200], y[:200], warmup=20).copy().partial_fit(u[200:], y[200:])
        )
        assert_allclose(parts.state(), whole.state(), atol=1e-12)
    else:
        us, ys = np.split(u, 3), np.split(y, 3)
        whole = fresh().fit(us, ys, warmup=20)
        total = sum(fresh().sums(*pair, warmup=20) for pair in zip(us, ys, strict=True))
        assert total.rows == 540
        parts = fresh().fit_scaling(u, y).solve(total)
    assert_allclose(parts.weights(-1), whole.weights(-1), atol=1e-7)


def test_partial_fit_does_not_discard_a_whole_fit(model, waves):
    with pytest.raises(ValueError, match="discard"):
        model.partial_fit(waves, waves)


def test_widths_come_from_the_first_call_that_succeeds(unfitted, waves):
    with pytest.raises(ValueError, match="warm"):
        unfitted.fit(waves.T, waves.T, warmup=5)
    features = unfitted.features(waves)
    unfitted.fit(waves, waves[:, 0])
    assert unfitted.info[:3] == (2, 60, 1)
    assert_allclose(unfitted.reset().features(waves), features, atol=1e-12)
    with pytest.raises(ValueError, match="has 2 inputs, but the data has 1"):
        unfitted.run(waves[:, 0])
    with pytest.raises(ValueError, match="has 1 outputs, but the data has 2"):
        unfitted.fit(waves, waves)


def test_running_before_fitting_says_so(unfitted, waves):
    for call in (lambda: unfitted.run(waves), lambda: unfitted.step(waves[0])):
        with pytest.raises(ValueError, match="not fitted"):
            call()
    with pytest.raises(ValueError, match="seen no data yet: fit it"):
        unfitted.forecast(3)


def test_a_diverging_loop_is_an_error_that_changes_nothing():
    model = mere.Model(mere.Ridge(weights=[[1e100]], bias=0), inputs=1)
    model.step(1.0)
    with pytest.raises(FloatingPointError, match="step"):
        model.forecast(10)
    assert_allclose(model.forecast(1), [[1e200]])


def test_printing_shows_layers_and_widths(unfitted, model):
    assert (
        repr(unfitted) == "Model(ESN(30, leak=0.7), Delay(delays=1), Ridge(penalty=1e-06), seed=1)"
    )
    assert repr(model).splitlines()[1:] == [
        "  0:   2 -> 30  ESN(30, leak=0.7, weights=sparse(radius=0.9), "
        "input_weights=uniform(scale=0.1), bias=uniform(scale=0.5))",
        "  1:  30 -> 60  Delay(delays=1)",
        "  2:  60 -> 2   Ridge(penalty=1e-06)",
    ]


def test_a_stated_width_shows_before_any_data():
    assert "3 -> 20  ESN(20, inputs=3, " in repr(mere.Model(mere.ESN(20, inputs=3)))


def test_layers_that_are_not_there_are_named(model):
    with pytest.raises(ValueError, match="no layer 9"):
        model.weights(9)
    with pytest.raises(ValueError, match="no layer -9"):
        model.weights(-9)
    with pytest.raises(ValueError, match="has no neurons"):
        model.state(1)


@pytest.mark.parametrize("call", ["fit", "partial_fit", "sums"])
def test_a_series_within_the_warmup_is_refused_by_number(call):
    series = [np.ones((40, 1)), np.ones((5, 1))]
    with pytest.raises(ValueError, match="series 1 has 5"):
        getattr(mere.Model(mere.ESN(5), mere.Ridge()), call)(series, series, warmup=10)


def test_a_forecasters_model_does_not_forecast_from_rest():
    wave = 100 + np.sin(np.arange(200) / 3)
    model = mere.Forecaster().fit(wave).model_
    with pytest.raises(ValueError, match="at rest"):
        model.forecast(3)
    model.run(wave[:-1])
    assert model.forecast(1)[0, 0] == pytest.approx(100 + np.sin(200 / 3), abs=1e-3)
